// Runs tests in one headless Chromium, against the pixlog on PATH, and reports in TAP.
import { deepStrictEqual } from 'node:assert';
import { type ChildProcess, execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Browser, type BrowserContextOptions, type Page, chromium } from 'playwright-core';

export const SOURCE = process.env.PIXLOG_SOURCE!;
export const DATA = join(SOURCE, 'data');

const PATIENCE_MS = 120_000;
const tests: [string, () => Promise<void>][] = [];
const servers: ChildProcess[] = [];
const complaints: string[] = [];
let browser: Browser;

export function test(name: string, run: () => Promise<void>): void {
  tests.push([name, run]);
}

/** For what several tests use. */
export function shared<Thing>(make: () => Thing): () => Thing {
  let made: [Thing] | undefined;

  return () => (made ??= [make()])[0];
}

/** Its output. `check` and `diff` may exit with 1. */
export function pixlog(...words: string[]): string {
  const { status, stdout, stderr } = spawnSync('pixlog', words, { encoding: 'utf8', maxBuffer: Infinity });

  if (status !== 0 && status !== 1) throw new Error(`pixlog ${words.join(' ')}: ${stderr}`);
  return stdout;
}

export function decode(trace: string, ...words: string[]): string {
  pixlog('decode', '-o', trace, ...words);
  return trace;
}

/** Through the stock shell: rows of values. */
export function sql(trace: string, text: string): string[][] {
  const lines = execFileSync('sqlite3', ['-init', '/dev/null', '-batch', trace, text], { encoding: 'utf8' });

  return lines.split('\n').flatMap((line) => (line ? [line.split('|')] : []));
}

/** Returns its address. It is stopped when the test ends. */
export async function serve(...words: string[]): Promise<string> {
  const server = spawn('pixlog', ['view', '--no-open', ...words], { stdio: ['ignore', 'pipe', 'ignore'] });

  servers.push(server);
  for await (const line of server.stdout) return String(line).trim();
  throw new Error(`pixlog view ${words.join(' ')} printed no address`);
}

/** Waits until no work is running, and what it gave has been painted. */
export async function settled(page: Page): Promise<void> {
  await page.evaluate(async () => {
    for (let calm = 0; calm < 3;) {
      await new Promise(requestAnimationFrame);

      const isBusy = [...document.querySelectorAll('[aria-busy=true]')].some((slot) =>
        slot.checkVisibility(),
      );

      calm = isBusy || !document.querySelector('main') ? 0 : calm + 1;
      if (!calm) await new Promise((resolve) => setTimeout(resolve, 30));
    }
  });
}

/** A page that throws, breaks its security policy or asks for anything from elsewhere fails the test. */
export async function newPage(address: string, options: BrowserContextOptions = {}): Promise<Page> {
  const context = await browser.newContext({ viewport: { width: 1280, height: 720 }, ...options });
  const page = await context.newPage();

  page.setDefaultTimeout(PATIENCE_MS / 2);
  page.on('pageerror', (error) => complaints.push(error.message));
  page.on('console', (message) => {
    if (message.type() === 'error' && !message.text().includes('status of 400'))
      complaints.push(message.text());
  });
  page.on('request', (request) => {
    if (!request.url().startsWith(address.split('#')[0]!)) complaints.push(`it asked for ${request.url()}`);
  });
  return page;
}

export async function open(address: string, options?: BrowserContextOptions): Promise<Page> {
  const page = await newPage(address, options);

  await page.goto(address);
  await settled(page);
  return page;
}

/** Replaces the whole selection. */
export async function go(page: Page, selection: Record<string, string>): Promise<void> {
  await page.evaluate((hash) => (location.hash = hash), new URLSearchParams(selection).toString());
  await settled(page);
}

export async function click(page: Page, selector: string): Promise<void> {
  await page.locator(`${selector} >> visible=true`).first().click();
  await settled(page);
}

export async function press(page: Page, ...keys: string[]): Promise<void> {
  for (const key of keys) await page.keyboard.press(key);
  await settled(page);
}

export function chosen(page: Page, key: string): Promise<string | null> {
  return page.evaluate((key) => new URLSearchParams(location.hash.slice(1)).get(key), key);
}

/** Of those that are not hidden, with single spaces. */
export async function texts(page: Page, selector: string): Promise<string[]> {
  const all = await page.locator(`${selector} >> visible=true`).allInnerTexts();

  return all.map((text) => text.replace(/\s+/g, ' ').trim());
}

export async function text(page: Page, selector: string): Promise<string> {
  return (await texts(page, selector)).join(' ');
}

export class Bitmap {
  readonly width: number;
  readonly height: number;
  private readonly rgb: Buffer;

  constructor(png: Buffer) {
    const ppm = execFileSync('sh', ['-c', 'pngtopnm | ppmtoppm'], { input: png, maxBuffer: Infinity });
    const [header, width, height] = /^P6\s(\d+) (\d+)\s255\s/.exec(ppm.toString('latin1', 0, 32))!;

    [this.width, this.height, this.rgb] = [Number(width), Number(height), ppm.subarray(header.length)];
  }

  at(x: number, y: number): number {
    return this.rgb.readUIntBE(3 * (y * this.width + x), 3);
  }

  find(isWanted: (colour: number) => boolean): [number, number][] {
    const found: [number, number][] = [];

    for (let y = 0; y < this.height; y++)
      for (let x = 0; x < this.width; x++) if (isWanted(this.at(x, y))) found.push([x, y]);
    return found;
  }
}

/** What the user sees, in the device's pixels. */
export async function screenshot(page: Page): Promise<Bitmap> {
  return new Bitmap(await page.screenshot());
}

/** Closes the pages and stops the servers. */
export async function tidy(): Promise<void> {
  for (const context of browser.contexts()) await context.close();
  for (const server of servers.splice(0)) {
    if (server.kill()) await once(server, 'exit');
    if (server.signalCode !== 'SIGTERM')
      complaints.push(`pixlog ended with ${server.signalCode ?? server.exitCode}`);
  }
}

/** In an empty folder. */
export async function withBrowser(run: () => Promise<void>): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), 'pixlog-browser-'));
  const path = execFileSync('sh', ['-c', 'command -v "${CHROMIUM:-chromium}"'], { encoding: 'utf8' }).trim();

  // Without a GPU, WebGL is drawn in software.
  browser = await chromium.launch({ executablePath: path, args: ['--enable-unsafe-swiftshader'] });
  process.chdir(folder);
  try {
    await run();
  } finally {
    await tidy();
    await browser.close();
    rmSync(folder, { recursive: true });
  }
}

async function failureOf(run: () => Promise<void>): Promise<string | undefined> {
  const late = new Promise((_, reject) =>
    setTimeout(() => reject(new Error('timed out')), PATIENCE_MS).unref(),
  );

  try {
    await Promise.race([run(), late]).finally(tidy);
    deepStrictEqual(complaints, []);
  } catch (error) {
    return (error as Error).stack;
  } finally {
    complaints.length = 0;
  }
}

/** Those that $ONLY names, or else all. */
export async function runTests(): Promise<void> {
  const wanted = tests.filter(([name]) => !process.env.ONLY || process.env.ONLY.split(' ').includes(name));

  console.log(wanted.length ? `1..${wanted.length}` : 'Bail out! There is no such test.');
  for (const [i, [name, run]] of wanted.entries()) {
    const failure = await failureOf(run);

    console.log(`${failure ? 'not ok' : 'ok'} ${i + 1} - ${name}`);
    if (failure) console.log(failure.replace(/^/gm, '# '));
  }
}
