import { deepStrictEqual, equal, match, ok } from 'node:assert/strict';
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import type { Page } from 'playwright-core';
import {
  DATA,
  chosen,
  click,
  decode,
  go,
  open,
  pixlog,
  press,
  screenshot,
  serve,
  settled,
  sql,
  test,
  text,
  texts,
} from './harness';
import { capture, courtyard, faults, firefly, overflow, smallScene } from './traces';

async function runSql(page: Page, text: string): Promise<void> {
  await page.fill('textarea', text);
  await page.keyboard.press('Control+Enter');
}

test('the_overview_has_loss_and_then_findings', async () => {
  const page = await open(await serve(overflow()));

  match(
    await text(page, 'body'),
    /5,588 of 6,588 rays were lost \(85%\)\. Capture again with --capacity 6588.*Findings.*Frames and passes.*Sites/,
  );
  await press(page, '2');
  match(await text(page, '.loss'), /5,588 of 6,588/);
  match(await text(page, '.legend'), /not in the log: lost/);
  await go(page, { thread: '60,35' });
  match(await text(page, '.story'), /is in the trace\. Its rays may be among those that were lost/);
});

test('a_finding_leads_to_its_ray', async () => {
  const page = await open(await serve(faults(), '--allow', 'mask_zero'));
  const findings = sql(faults(), 'SELECT rule FROM findings ORDER BY severity, site_id').flat();

  deepStrictEqual(
    (await texts(page, '.findings strong')).map((rule) => rule.split(' ')[0]),
    findings,
  );
  equal(await text(page, 'h2 .badge'), '◆ 4 errors ▲ 4 warnings ✓ 1 allowed');
  await click(page, 'li:has-text("t_min_above_t_max") a:text("picture")');
  deepStrictEqual([await chosen(page, 'site'), await chosen(page, 'thread')], ['4', '4,0']);
  equal(await text(page, '.readout .value'), 'error');
  match(await text(page, '.inspector'), /t_min_above_t_max.*faults\.hlsl:16/);
  await page.goBack();
  await settled(page);
  match(await text(page, 'main'), /^Findings/);
});

test('a_thread_is_a_tree_with_values_and_source', async () => {
  const server = await serve(firefly(), '--source', `${DATA}/../doc/example`);
  const [[thread]] = sql(
    firefly(),
    "SELECT x || ',' || y FROM queries WHERE depth = 2 AND segment_id = 1",
  ) as [string[]];
  const its = `x || ',' || y = '${thread}' AND segment_id = 1`;
  const rays = sql(firefly(), `SELECT id, depth FROM queries WHERE ${its} ORDER BY ordinal`);
  const page = await open(`${server}#screen=thread&segment=1&thread=${thread}`);
  const shown = await page
    .locator('.tree > li:has(.head)')
    .evaluateAll((items) =>
      items.map((item) => [/ray (\d+)/.exec(item.textContent)![1], item.style.getPropertyValue('--level')]),
    );
  const [[pdf]] = sql(firefly(), `SELECT value FROM ray_values WHERE name = 'pdf' AND ${its}`) as [string[]];
  const [[line]] = sql(firefly(), 'SELECT line FROM sites WHERE id = 0') as [string[]];
  const code = readFileSync(`${DATA}/../doc/example/trace.hlsli`, 'utf8').split('\n')[Number(line) - 1]!;

  deepStrictEqual(shown, rays);
  equal((await texts(page, '.tree .value'))[0], `pdf = ${pdf}`);
  equal((await texts(page, '.source .this'))[0]!.replace(/^\d+ ?/, ''), code.trim());
  equal(await text(page, '.command code'), `pixlog rays firefly.db --segment 1 --thread ${thread}`);

  // The address alone brings the selection back.
  await page.focus('.head');
  await press(page, 'ArrowDown');
  await page.reload();
  await settled(page);
  match(await text(page, '.head[aria-expanded=true]'), new RegExp(`ray ${rays[1]![0]}$`));
});

test('candidates_and_rays_without_a_thread', async () => {
  const [[id, count]] = sql(courtyard(), 'SELECT id, max(candidate_count) FROM queries') as [string[]];
  const nameless = decode('nameless.db', `${DATA}/captures/courtyard/queries.bin`);
  const page = await open(`${await serve(courtyard(), nameless)}#screen=thread&query=${id}`);

  equal((await texts(page, '.details tbody tr')).length, Number(count));
  await Promise.all([page.waitForEvent('load'), page.click('a:text("B · nameless.db")')]);
  await go(page, { screen: 'thread', trace: 'b', query: id! });
  match(await text(page, '.inspector'), new RegExp(`ray ${id} .*their number is unknown`));
});

test('a_pipelines_ray_has_its_shaders', async () => {
  const rays = `a = call(1, offset=2, miss_index=1); offer(1, IGNORED, 4); offer(1, ACCEPTED); closest(1)
back(call(2, NESTED)); back(a)`;
  const page = await open(await serve(smallScene('pipeline', rays, 'pipeline_dump')));

  match(await text(page, 'main'), /Shaders that they ran.*Closest closesthit.*Any anyhit.* 2 50\.0%/);
  await go(page, { screen: 'thread', query: '1' });
  match(await text(page, '.tree'), /Closest.*hit group offset 2 and stride 0, miss index 1/);
  match(await text(page, '.tree'), /Any: ignored.*the hit Any: accepted.*unknown/);
});

test('a_trace_of_vulkan_has_its_names', async () => {
  const table = 'PIX_RAYQUERY_LOG_V1\\nsite id=0 stage=cs api=vulkan\\nEND_PIX_RAYQUERY_LOG_V1\\n';
  const statements = `table.extend(part("SITE", b"${table}"))
top(instance(bottom("wall", triangles(facing(1))), flags=1, id=77)); ray(flags=1, hit=(1, 0, 0))`;
  const page = await open(await serve(smallScene('vulkan', statements)));

  match(await text(page, 'main'), /subgroups.*tMin.*tMax.*gl_RayFlagsOpaqueEXT/);
  await go(page, { screen: 'thread', query: '1' });
  match(await text(page, '.inspector'), /tMin, tMax.*gl_RayFlagsOpaqueEXT/);
  await go(page, { screen: 'scene', instance: '0' });
  match(
    await text(page, 'main'),
    /Custom index\s*77.*VK_GEOMETRY_INSTANCE_TRIANGLE_FACING_CULL_DISABLE_BIT_KHR/,
  );
});

test('steps', async () => {
  const trace = decode('steps.db', `${DATA}/captures/stepping-0.1.0/rewritten-Od.bin`);
  const page = await open(await serve(trace));
  const told = pixlog('steps', trace).match(/(?<=^ +)\S+ = \S+/gm)!;

  await click(page, 'a:text("the steps of a thread")');
  deepStrictEqual(
    (await texts(page, '.steps .change')).map((line) => /\S+ = \S+/.exec(line)![0]),
    told,
  );
  ok(told.length > 5);
});

test('sql_pages_links_and_downloads', async () => {
  const page = await open(`${await serve(courtyard())}#screen=sql`);
  const select =
    'SELECT id - 1 AS parent_id, id, t_hit, instance_name FROM queries WHERE instance = 2 ORDER BY t_hit DESC, id';
  const [[id, thread]] = sql(
    courtyard(),
    `SELECT id, x || ',' || y FROM queries WHERE id = (SELECT id FROM (${select} LIMIT 1 OFFSET 200))`,
  ) as [string[]];

  await click(page, 'summary:has(:text-is("queries"))');
  match(await text(page, '.views'), /candidate_count Linked candidates/);
  await runSql(page, select);
  await settled(page);
  await click(page, 'a:text("Next")');
  match(await text(page, '.results .toolbar'), /^Rows 201–400, and more/);
  await click(page, '.results td:text("fence")');
  deepStrictEqual([await chosen(page, 'query'), await chosen(page, 'thread')], [id, thread]);
  match(await text(page, '.head[aria-expanded=true]'), new RegExp(`^fence.*ray ${id}$`));

  const [download] = await Promise.all([page.waitForEvent('download'), page.click('a:text("CSV")')]);

  pixlog('export', courtyard(), select, '-o', 'exported.csv');
  deepStrictEqual(readFileSync(await download.path()), readFileSync('exported.csv'));

  await runSql(page, 'SELECT id, 9007199254740993 FROM segments');
  await settled(page);
  deepStrictEqual(
    [await text(page, '.results td'), await texts(page, '.results td a')],
    ['1 9007199254740993', []],
  );
});

test('sql_mistakes_and_cancelling', async () => {
  const page = await open(`${await serve(courtyard())}#screen=sql`);

  await runSql(page, "SELECT 'é', colour FROM queries");
  await settled(page);
  match(await text(page, '.failure'), /no such column: colour/);
  equal(
    await page.$eval('textarea', (area) => area.value.slice(area.selectionStart, area.selectionEnd)),
    'colour',
  );

  await runSql(page, 'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n');
  await page.waitForSelector('.results progress');
  await page.click('a:text("Overview")');
  await page.waitForSelector('h2:text("Sites")');
  await page.click('a:text-is("SQL")');
  await click(page, 'button:text("Cancel")');
  match(await text(page, '.results'), /^Cancelled/);
});

test('two_traces_side_by_side', async () => {
  copyFileSync(courtyard(), 'after.db');
  sql('after.db', 'UPDATE query_log SET mask = 7 WHERE site_id = 0 AND x BETWEEN 100 AND 102 AND y = 45');

  const page = await open(`${await serve(courtyard(), 'after.db')}#screen=compare&site=0`);
  const readouts = () => texts(page, '.figures .readout .thread');

  equal(await text(page, '.verdict'), 'different 3 rays differ, 11,661 the same');
  deepStrictEqual(await texts(page, '.figures h2'), ['A · courtyard.db', 'B · after.db', 'Differences']);
  match(await text(page, 'section:has(> h2:text("Changes")) tbody'), /^0 mask 0xFF 0x07 3 100,45$/);
  await click(page, '.figures .legend button:has(:text-is("ray"))');
  deepStrictEqual(await readouts(), ['100,45', '100,45', '100,45']);
  match(await text(page, '.inspector'), /1 ray differs.* mask 0xFF 0x07 .* A .* B /);

  await page.locator('.figures button:text("+")').first().click();
  await page.waitForURL(/at=/);
  await settled(page);

  const [a, b] = await Promise.all(
    [0, 1].map((i) =>
      page
        .locator('.figures .threads')
        .nth(i)
        .evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL()),
    ),
  );

  equal(a, b, 'both pictures zoom');
});

test('two_frames_of_one_trace', async () => {
  const page = await open(`${await serve(firefly())}#screen=compare`);
  const { different } = JSON.parse(pixlog('diff', firefly(), '--frame', '1,2', '--json')) as {
    different: number;
  };

  match(await text(page, '.verdict'), new RegExp(`^different ${different.toLocaleString('en')} rays differ`));
  await click(page, 'text=By hit rates');
  match(await text(page, '.verdict'), /hit rates differ/);
});

test('the_scene_marks_and_picks_objects', async () => {
  const trace = smallScene(
    'pillar',
    `top(instance(bottom("pillar", triangles(facing(2))), mask=5, flags=1, id=77), instance(bottom("wall", triangles(facing(4)))))
ray(mask=2, hit=(4, 1, 0)); ray(hit=(2, 0, 0), count=3)`,
  );
  const page = await open(`${await serve(trace)}#screen=scene&thread=0,0`, {
    viewport: { width: 1200, height: 520 },
  });
  const box = (await page.locator('.stage').boundingBox())!;
  const screen = await screenshot(page);
  const pixelsOf = (isWanted: (red: number, green: number, blue: number) => boolean) =>
    screen
      .find((colour) => isWanted(colour >> 16, (colour >> 8) & 255, colour & 255))
      .filter(([x, y]) => x > box.x && x < box.x + box.width && y > box.y && y < box.y + box.height);
  const orange = pixelsOf((red, green, blue) => red > 1.8 * green && green > 1.2 * blue);
  const green = pixelsOf((red, green, blue) => green > 2 * red && green > 1.3 * blue);

  match(await text(page, '.inspector'), /mask pillar: instance mask 0x05 and ray mask 0x02 share no bit/);
  match(await text(page, '.scene .legend'), /passed through pillar \(mask\) hit wall/);
  ok(orange.length > 2000 && green.length > 2000, `${orange.length} and ${green.length} pixels are marked`);
  ok(pixelsOf((red, green, blue) => red > 230 && green < 70 && blue > 140).length > 200, 'the ray is drawn');

  await page.mouse.click(...orange[Math.floor(0.9 * orange.length)]!);
  await settled(page);
  match(
    await text(page, '.objects'),
    /^pillar Index 0 ID 77 Mask 0x05 Flags TRIANGLE_CULL_DISABLE .* passed through it.* 3 chosen rays hit it/,
  );
  await page.mouse.click(...green[Math.floor(0.1 * green.length)]!);
  await settled(page);
  match(await text(page, '.objects'), /^wall Index 1 .* 1 chosen ray hit it/);
});

test('without_a_scene_there_are_rays_and_hits', async () => {
  const page = await open(`${await serve(courtyard())}#screen=scene&where=instance = 1`, {
    viewport: { width: 700, height: 520 },
  });
  const [[count]] = sql(courtyard(), "SELECT format('%,d', count(*)) FROM queries WHERE instance = 1") as [
    string[],
  ];
  const box = (await page.locator('.stage').boundingBox())!;
  const hits = (await screenshot(page))
    .find((colour) => colour === 0xf2b04a)
    .filter(([, y]) => y > box.y && y < box.y + box.height);

  match(await text(page, '.scene .legend'), new RegExp(`500 of ${count} rays.*has no scene`));
  await page.mouse.click(...hits[0]!);
  await settled(page);
  match(await text(page, '.head[aria-expanded=true]'), /^walls at/);
});

test('dark_narrow_and_hostile_names', async () => {
  const name = '<img src=x onerror=alert(1)> стена';

  writeFileSync('hostile.csv', `instance,name\n0,${name}\n`);

  const trace = capture('faults', 'hostile.db', '--names', 'hostile.csv', '--segment', `40,8,${name}`);
  const page = await open(await serve(trace, trace), {
    viewport: { width: 380, height: 700 },
    colorScheme: 'dark',
  });
  const ground = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);

  for (const screen of ['overview', 'picture', 'thread', 'sql', 'compare']) {
    await go(page, { screen, thread: '0,0' });
    ok((await text(page, screen === 'thread' ? '.inspector' : 'main')).includes(name), screen);
    equal(await page.evaluate(() => document.documentElement.scrollWidth), 380, screen);
    equal(await page.locator('img').count(), 1);
  }
  equal(await ground(), 'rgb(20, 22, 26)');
  await click(page, '[title="Light or dark"]');
  equal(await ground(), 'rgb(244, 245, 247)');
});

test('a_trace_that_is_decoded_anew_is_shown_anew', async () => {
  const page = await open(`${await serve(capture('faults', 'changing.db'))}#query=9`);

  capture('courtyard', 'changing.db', '--force');
  await Promise.all([page.waitForEvent('load'), page.selectOption('[aria-label=Site]', '1')]);
  await settled(page);
  match(await text(page, '.sums'), /^266 rays/);
  equal(await chosen(page, 'query'), null);
});
