import { deepStrictEqual, equal, match, ok } from 'node:assert/strict';
import type { Page } from 'playwright-core';
import {
  SOURCE,
  chosen,
  click,
  go,
  open,
  press,
  screenshot,
  serve,
  settled,
  shared,
  sql,
  test,
  text,
  texts,
} from './harness';
import { CANVAS, checkEveryNanShows, checkPointing, pointAt } from './pointing';
import {
  FIREFLY,
  NAN_THREADS,
  capture,
  courtyard,
  drawn,
  firefly,
  fullFrame,
  originOf,
  smallScene,
} from './traces';

const origins = shared(() => drawn(fullFrame(), 'origin', '--site', '0'));

async function turnWheel(page: Page, pixels: number): Promise<void> {
  await page.mouse.wheel(0, pixels);
  await settled(page);
}

test('the_pixel_is_the_thread_at_1080p', async () => {
  const page = await open(`${await serve(fullFrame())}#screen=picture&what=origin&site=0`, {
    viewport: { width: 1920, height: 1080 },
  });
  const spans = [];

  // About 0.7, 1.2, 3.8 and 30 pixels for each thread.
  for (const pixels of [0, -200, -400, -700]) {
    await page.mouse.move(700, 500);

    const before = (await pointAt(page, 700, 500)).split(',').map(Number);

    if (pixels) await turnWheel(page, pixels);

    const after = (await pointAt(page, 700, 500)).split(',').map(Number);
    const columns = (await checkPointing(page, origins())).map(([x]) => x!);

    ok(Math.hypot(after[0]! - before[0]!, after[1]! - before[1]!) < 3, 'zooming keeps its place');
    spans.push(Math.max(...columns) - Math.min(...columns));
  }
  ok(spans[0]! > 1500 && spans[3]! < 60, `the zooms show ${spans.join()} columns`);

  const [x, y] = (await pointAt(page, 300, 400)).split(',').map(Number) as [number, number];

  equal(await text(page, '.readout .value'), originOf(x, y).join(', '));
  await page.mouse.down();
  await page.mouse.move(600, 520, { steps: 2 });
  await page.mouse.up();
  equal(await pointAt(page, 600, 520), `${x},${y}`, 'the picture follows a drag');
  equal(await chosen(page, 'thread'), null);
  await page.mouse.click(600, 520);
  await settled(page);
  equal(await chosen(page, 'thread'), `${x},${y}`);
  match(await text(page, '.inspector .details'), new RegExp(`Origin ${originOf(x, y).join(', ')} `));
});

test('the_pixel_is_the_thread_on_a_scaled_display', async () => {
  const page = await open(`${await serve(courtyard())}#screen=picture&what=direction&site=0`, {
    viewport: { width: 1001, height: 613 },
    deviceScaleFactor: 1.5,
  });
  const expected = drawn(courtyard(), 'direction', '--site', '0');

  await checkPointing(page, expected, 40);
  await go(page, { screen: 'picture', what: 'direction', site: '0', at: '100.3,40.7,11.37' });
  await checkPointing(page, expected, 20);
});

test('one_bad_pixel_shows_in_4k', async () => {
  const page = await open(`${await serve(fullFrame())}#screen=picture&what=findings&mix-sizes=1`);

  match(await text(page, '.legend .title'), /x 0–3839, y 0–2159/);
  await checkEveryNanShows(page);
  await click(page, '.legend button:has-text("error")');
  equal(await chosen(page, 'thread'), NAN_THREADS[2]);
  match(await text(page, '.inspector .breach'), /nan_ray/);

  // An outlier that is no error, amid noise.
  await go(page, { screen: 'picture', what: 't_hit', 'mix-sizes': '1' });

  const box = (await page.locator(CANVAS).boundingBox())!;
  const isYellow = (colour: number) =>
    colour >> 16 > 240 && ((colour >> 8) & 255) > 220 && (colour & 255) < 128;
  const bright = (await screenshot(page)).find(isYellow).filter(([, y]) => y < box.y + box.height);

  equal(bright.length, 1);
  equal(await pointAt(page, ...bright[0]!), FIREFLY);
  equal(await text(page, '.readout .value'), '9');
});

test('every_kind_of_picture_is_that_of_image', async () => {
  const page = await open(`${await serve(firefly())}#screen=picture&segment=1`);
  const kinds = await texts(page, '[aria-label=Pictures] a');
  const check = (what: string, ...options: string[]) =>
    checkPointing(page, drawn(firefly(), what, '--segment', '1', ...options), 3);

  equal(
    kinds.join(' '),
    'instance rays candidates outcome distance primitive direction origin findings pdf throughput .x .y .z',
  );
  for (const kind of ['rays', 'candidates', 'outcome', 'distance', 'primitive', 'findings']) {
    await click(page, `[aria-label=Pictures] a:text-is("${kind}")`);
    await check(kind);
  }
  await page.fill('[name=what]', 't_hit + id');
  await press(page, 'Enter');
  await page.selectOption('[aria-label=Combine]', 'max');
  await page.fill('[name=range]', '0,9000');
  await press(page, 'Enter');
  await check('t_hit + id', '--combine', 'max', '--range', '0,9000');

  const [[x, y, value]] = sql(
    firefly(),
    "SELECT x, y, max(value) FROM ray_values WHERE name = 'throughput' AND segment_id = 1",
  ) as [string[]];

  await page.mouse.move(0, 0);
  await go(page, { screen: 'picture', segment: '1', what: 'value:throughput', thread: `${x},${y}` });
  equal(Number(await text(page, '.readout .value')), Number(Number(value).toPrecision(7)));
  await go(page, { screen: 'picture', what: 'colour' });
  match(await text(page, '.failure'), /no such column: colour/);
});

test('legends_are_text_with_names', async () => {
  const page = await open(`${await serve(courtyard())}#screen=picture&site=0`);
  const counts = sql(
    courtyard(),
    `SELECT coalesce(instance || ' ' || instance_name, 'miss or unknown') || ' ' || format('(%,d)', count(*))
     FROM queries WHERE site_id = 0 GROUP BY instance ORDER BY instance NULLS LAST`,
  );

  deepStrictEqual(await texts(page, '.legend li'), counts.flat());
});

test('lines_tiles_and_sparse_threads', async () => {
  const tiled = capture('courtyard', 'tiled.db');

  sql(tiled, 'UPDATE query_log SET z = 2 + y / 27, y = y % 27, x = x * 1000');
  for (const trace of [smallScene('line', 'ray(count=1000)'), tiled]) {
    const page = await open(`${await serve(trace)}#screen=picture&what=x %2B 1e6 * y %2B 1e9 * z`);
    const box = (await page.locator(CANVAS).boundingBox())!;
    let found = 0;

    for (let i = 1; i < 24; i++) {
      const thread = await pointAt(
        page,
        box.x + box.width * (0.25 + i / 48),
        box.y + box.height * ((i * 0.38) % 1),
      );
      const [x = 0, y = 0, z = 0] = thread.split(',').map(Number);

      if (thread && ++found) equal(await text(page, '.readout .value'), String(x + 1e6 * y + 1e9 * z));
    }
    ok(found > 5);
  }
});

test('a_picture_by_keyboard', async () => {
  const page = await open(await serve(courtyard(), '--source', `${SOURCE}/data/shaders`));

  await press(page, '2');
  await press(page, 'ArrowRight');
  equal(await chosen(page, 'thread'), '72,40');
  await press(page, 'Shift+ArrowDown', 'ArrowLeft', '+', '+');
  equal(await chosen(page, 'thread'), '71,50');
  await press(page, 'End');
  equal(await text(page, '.readout .thread'), '143,50');
  await page.waitForURL(/at=143\.5,50\.5,/);
  await press(page, '/');
  await page.keyboard.type('x < 10');
  await press(page, 'Enter', 'Escape', 'Escape');
  match(await text(page, '.legend .title'), /x 0–9,/);
  equal(await chosen(page, 'thread'), null);
});
