// What is under the pointer, for the tests of the viewer and of the report.
import { deepStrictEqual, equal, ok } from 'node:assert/strict';
import type { Page } from 'playwright-core';
import { type Bitmap, screenshot, settled, text } from './harness';
import { NAN_THREADS } from './traces';

const ERROR_COLOUR = 0xf03c28;

export const CANVAS = '.picture .canvas >> visible=true';

/** Returns the thread that the page reports for this pixel of the device. */
export async function pointAt(page: Page, x: number, y: number): Promise<string> {
  const ratio = await page.evaluate(() => devicePixelRatio);

  await page.mouse.move((x + 0.5) / ratio, (y + 0.5) / ratio);
  return page.evaluate(() => document.querySelector('.readout .thread')?.textContent ?? '');
}

/**
 * At pixels all over the picture, the screen must have the colour that `expected` has for the reported
 * thread. Neighbours differ in colour, so no other will do. Returns those threads.
 */
export async function checkPointing(page: Page, expected: Bitmap, count = 14): Promise<number[][]> {
  await page.locator(CANVAS).scrollIntoViewIfNeeded();
  await settled(page);

  const ratio = await page.evaluate(() => devicePixelRatio);
  const box = (await page.locator(CANVAS).boundingBox())!;
  const screen = await screenshot(page);
  const threads = [];

  for (let i = 1; threads.length < count; i++) {
    const x = Math.floor(ratio * (box.x + 3 + (box.width - 6) * ((i * 0.7548777) % 1)));
    const y = Math.floor(ratio * (box.y + 3 + (box.height - 6) * ((i * 0.5698403) % 1)));
    const thread = await pointAt(page, x, y);
    const [column, row] = thread.split(',').map(Number) as [number, number];

    ok(i < 5 * count, 'the picture is hardly anywhere');
    if (!thread) continue;
    equal(screen.at(x, y), expected.at(column, row), `pixel ${x},${y} is not thread ${thread}`);
    threads.push([column, row]);
  }
  return threads;
}

/** Of the picture of findings, zoomed out. */
export async function checkEveryNanShows(page: Page): Promise<void> {
  await page.locator(CANVAS).scrollIntoViewIfNeeded();
  // The rings around them would help a person, but may cover a neighbour.
  await page
    .locator('.picture .canvas canvas + canvas >> visible=true')
    .evaluate((rings) => (rings.style.display = 'none'));

  const box = (await page.locator(CANVAS).boundingBox())!;
  const errors = (await screenshot(page)).find((colour) => colour === ERROR_COLOUR);
  const threads = [];

  for (const [x, y] of errors.filter(([, y]) => y < box.y + box.height)) {
    threads.push(await pointAt(page, x, y));
    equal(await text(page, '.readout .value'), 'error');
    equal(await pointAt(page, x + 3, y - 2), threads.at(-1), 'a hand need only find the ring');
  }
  deepStrictEqual(threads.sort(), [...NAN_THREADS].sort());
}
