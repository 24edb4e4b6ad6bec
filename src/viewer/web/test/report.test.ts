import { deepStrictEqual, equal, match, ok } from 'node:assert/strict';
import { execSync } from 'node:child_process';
import { statSync, writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import type { BrowserContextOptions, Page } from 'playwright-core';
import { chosen, click, go, newPage, open, pixlog, press, settled, sql, test, text, texts } from './harness';
import { CANVAS, checkEveryNanShows, checkPointing, pointAt } from './pointing';
import { FIREFLY, capture, courtyard, drawn, faults, fullFrame, overflow } from './traces';

function report(trace: string, ...options: string[]): string {
  pixlog('report', trace, '-o', 'report.html', '--force', ...options);
  return pathToFileURL('report.html').href;
}

async function openReport(address: string, options?: BrowserContextOptions): Promise<Page> {
  const page = await open(address, options);

  await page.locator(CANVAS).scrollIntoViewIfNeeded();
  return page;
}

test('the_report_at_1080p', async () => {
  const page = await openReport(report(fullFrame(), '--site', '0'));
  const instances = drawn(fullFrame(), 'instance', '--site', '0');

  ok(statSync('report.html').size < 1e6);
  await checkEveryNanShows(page);
  await go(page, { what: 'distance', thread: FIREFLY });
  await page.mouse.move(0, 0);
  match(await text(page, '.readout .value'), /^between 8\.9\d+ and 9$/);
  await go(page, { what: 'instance' });
  await checkPointing(page, instances);
  await go(page, { what: 'instance', at: '1915,1075,20' });
  ok((await checkPointing(page, instances)).some(([x]) => x! > 1915));
  await page.locator(CANVAS).focus();
  await press(page, 'End', 'End');
  equal(await chosen(page, 'thread'), '1919,1075');
});

test('the_reports_command_is_for_the_clicked_pixel', async () => {
  const where = "outcome <> 'miss' OR y > 40";
  const page = await openReport(`${report(courtyard(), '--where', where, '--segment', '1')}#site=2`);
  const box = (await page.locator(CANVAS).boundingBox())!;
  const [left, top] = [Math.round(box.x + box.width / 2), Math.round(box.y + 0.8 * box.height)];

  for (const across of [0, 50, 100]) {
    const thread = await pointAt(page, left + across, top);

    await page.mouse.click(left + across, top);
    await pointAt(page, left - 90, top - 30);

    const { queries } = JSON.parse(String(execSync(`${await text(page, '.command code')} --json`))) as {
      queries: { id: number }[];
    };

    ok((await text(page, '.command code')).includes("--segment 1 --site 2 --where 'outcome <>"));
    equal(queries.length, 1);
    deepStrictEqual(
      [[String(queries[0]!.id)]],
      sql(courtyard(), `SELECT id FROM queries WHERE site_id = 2 AND x || ',' || y = '${thread}'`),
    );
  }
});

test('the_small_reports_pixel_is_the_thread', async () => {
  const trace = capture('courtyard', 'checked.db');

  sql(trace, 'UPDATE query_log SET instance = (x + 16 * y) % 251');

  const page = await openReport(`${report(trace, '--site', '0')}#what=instance`, {
    viewport: { width: 531, height: 600 },
  });

  await checkPointing(page, drawn(trace, 'instance', '--site', '0'), 40);
});

test('the_reports_legend_has_the_instances_that_matter', async () => {
  const nameOf = (instance: number) => `Уровень_01/Props/Furniture/Tables/</script><b>${instance}`;
  const last = Array.from({ length: 24 }, (_, i) => 120 + i);

  writeFileSync('long.csv', `instance,name\n${last.map((i) => `${i},${nameOf(i)}\n`).join('')}`);

  const trace = capture('courtyard', 'long.db', '--names', 'long.csv');

  sql(trace, 'UPDATE query_log SET instance = x; DELETE FROM query_log WHERE x < 120 AND y > 40');

  const page = await openReport(`${report(trace, '--site', '0')}#what=instance`);

  const [[commonest]] = sql(
    trace,
    'SELECT instance FROM queries WHERE site_id = 0 AND instance GROUP BY 1 ORDER BY count(*) DESC, 1',
  ) as [string[]];

  equal(
    (await texts(page, '.legend .label')).find((label) => /^\d/.test(label)),
    `${commonest} ${nameOf(Number(commonest))}`,
  );

  // One that few threads have is named too.
  await go(page, { what: 'instance', thread: '70,35' });
  equal(await text(page, '.readout .value'), '70');
});

test('the_report_starts_with_loss', async () => {
  const address = report(overflow());
  const loss = /5,588 of 6,588 rays were lost \(85%\)\. Capture again with --capacity 6588/;
  const page = await open(address);
  const plain = await newPage(address, { javaScriptEnabled: false });

  match((await texts(page, 'main > :nth-child(2)'))[0]!, loss);
  match((await texts(page, '.findings li'))[0]!, /error rays_lost/);
  match((await texts(page, '.legend .label')).at(-1)!, /^not in the log: lost/);
  await plain.goto(address);
  match(await text(plain, 'pre'), loss);
});

test('the_reports_findings_come_first', async () => {
  const page = await open(report(faults()), { viewport: { width: 400, height: 700 } });
  const lookOf = (selector: string) =>
    page.$eval(selector, (badge) => getComputedStyle(badge).backgroundColor);
  const edges = await page.$$eval('.advice', (all) =>
    all.map((advice) => advice.getBoundingClientRect().right + advice.scrollWidth - advice.clientWidth),
  );

  equal(await text(page, 'h2 .badge'), '◆ 4 errors ▲ 5 warnings');
  ok((await page.locator('.findings li').first().boundingBox())!.y < 200);
  ok((await lookOf('li > .badge.error')) !== (await lookOf('li > .badge.warning')));
  ok(edges.length === 9 && edges.every((right) => right <= 400));
  equal(await page.evaluate(() => document.documentElement.scrollWidth), 400);

  await press(page, 'Tab', 'Tab', 'Enter');
  await settled(page);
  equal(await text(page, '.readout'), 'Selected 4,0 error');
  await press(page, 'ArrowDown');
  equal(await text(page, '.command code'), 'pixlog rays faults.db --site 4 --thread 4,1');
  await click(page, 'td a:text("faults.hlsl:12")');
  equal(await chosen(page, 'site'), '0');
});
