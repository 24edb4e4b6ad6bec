// For tests/bench/bench.py: bench frame|scene TRACE prints seconds, as JSON.
import type { Page } from 'playwright-core';
import { newPage, open, serve, settled, tidy, withBrowser } from './harness';

const FULL_SCREEN = { viewport: { width: 1920, height: 1080 } };
const [kind, trace] = process.argv.slice(2) as [string, string];

const median = (times: number[]) => times.sort((a, b) => a - b)[times.length >> 1]!;

/** On the page's clock: from the next `event` to the frame after the one in which `slot` has its content. */
async function timeOf(page: Page, event: string, slot: string, act: () => Promise<unknown>): Promise<number> {
  const watch = await page.evaluateHandle(
    ([event, slot]) => ({
      seconds: new Promise<number>((resolve) => {
        const wait = async ({ timeStamp }: Event) => {
          do await new Promise(requestAnimationFrame);
          while (document.querySelector(slot)?.ariaBusy !== 'false');
          await new Promise(requestAnimationFrame);
          resolve((performance.now() - timeStamp) / 1000);
        };

        addEventListener(event, (event) => void wait(event), { once: true, capture: true });
      }),
    }),
    [event, slot] as const,
  );

  await act();
  return watch.evaluate(({ seconds }) => seconds);
}

async function frame(): Promise<Record<string, number>> {
  const rounds: Record<string, number[]> = {};
  const note = (name: string, seconds: number) => (rounds[name] ??= []).push(seconds);

  for (let round = 0; round < 3; round++) {
    const page = await newPage('http://127.0.0.1', FULL_SCREEN);
    const start = performance.now();

    await page.goto(await serve(trace));
    await page.waitForFunction(() => document.querySelector('.sums')?.textContent);
    note('first screen', (performance.now() - start) / 1000);
    await page.waitForFunction(
      () => document.querySelector('.overview .section .slot')?.ariaBusy === 'false',
    );
    note('findings', (performance.now() - start) / 1000);
    await settled(page);
    await page.keyboard.press('2');
    await settled(page);
    for (const what of ['candidates', 'distance', 'findings'])
      note(
        `picture ${what}`,
        await timeOf(page, 'click', '.fills', () => page.click(`.subjects a:text-is("${what}")`)),
      );
    for (let i = 0; i < 5; i++)
      note(
        'thread',
        await timeOf(page, 'pointerup', '.inspector .slot', () =>
          page.mouse.click(200 + 190 * i, 600 + round),
        ),
      );
    await tidy();
  }
  return Object.fromEntries(Object.entries(rounds).map(([name, times]) => [name, median(times)]));
}

/** Until all meshes have come, and for two seconds of turning after that. */
async function scene(): Promise<Record<string, number>> {
  const page = await open(`${await serve(trace)}#screen=thread`, FULL_SCREEN);
  const pauses = await page.evaluateHandle(() => {
    const longest = { seconds: 0 };
    let before = performance.now();

    setInterval(() => {
      longest.seconds = Math.max(longest.seconds, (-before + (before = performance.now())) / 1000);
    }, 10);
    return longest;
  });
  const start = performance.now();

  await page.keyboard.press('4');
  await page.waitForSelector('text=drag to turn');

  const loaded = (performance.now() - start) / 1000;

  for (let i = 0; i < 10; i++) await page.keyboard.press('ArrowLeft', { delay: 200 });
  return { loaded, 'longest pause': await pauses.evaluate(({ seconds }) => seconds) };
}

await withBrowser(async () => console.log(JSON.stringify(await (kind === 'scene' ? scene : frame)())));
