// The traces that the tests look at.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { Bitmap, DATA, SOURCE, decode, shared } from './harness';

export const [WIDTH, HEIGHT] = [1920, 1080];
export const NAN_THREADS = [
  '1919,1079', '1919,3', '0,0', '0,701', '7,1079', '333,222', '961,541', '1204,77', '1500,1001', '1777,650',
]; // prettier-ignore
export const FIREFLY = '1001,333';

/** No two threads have the same, and each is one step of a picture's colours. */
export const originOf = (x: number, y: number) => [
  x % 208,
  y % 208,
  20 * Math.floor(x / 208) + Math.floor(y / 208),
];

function part(tag: string, data: Buffer): Buffer[] {
  const head = Buffer.alloc(16);

  head.write(tag);
  head.writeUInt32LE(data.length, 8);
  return [head, data];
}

/**
 * Laid out from doc/formats.md. Site 0 is a 1080p frame whose neighbours hit different instances, at
 * noisy distances. Site 1 has one ray, in the last corner of a 4K frame.
 */
export const fullFrame = shared(() => {
  const count = WIDTH * HEIGHT + 1;
  const records = new ArrayBuffer(64 * count);
  const [floats, words] = [new Float32Array(records), new Uint32Array(records)];
  const at = (thread: string) =>
    16 * thread.split(',').reduce((sum, n, i) => sum + Number(n) * (i ? WIDTH : 1), 0);
  const put = (i: number, x: number, y: number, site: number) => {
    floats.set([...originOf(x, y), 0, 0, 0, 1, 5 + ((x * 7 + y * 13) % 11) / 10], 16 * i);
    words.set([x, y, (0xff << 24) | ((x + 16 * y) % 251), 0, 1 << 24, site, 0xffffffff, 0x11], 16 * i + 8);
  };

  for (let i = 0; i < count - 1; i++) put(i, i % WIDTH, Math.floor(i / WIDTH), 0);
  put(count - 1, 3839, 2159, 1);
  for (const thread of NAN_THREADS) floats[at(thread) + 4] = NaN;
  floats[at(FIREFLY) + 7] = 9;
  writeFileSync(
    'frame.bin',
    Buffer.concat([
      Buffer.from('PIXLOG\r\n\x01\0\0\0\0\0\0\0', 'latin1'),
      ...part('STAG', Buffer.from('cs')),
      ...part('QCNT', Buffer.from(new Uint32Array([count, count]).buffer)),
      ...part('QREC', Buffer.from(records)),
      ...part('END ', Buffer.alloc(0)),
    ]),
  );
  return decode('frame.db', 'frame.bin');
});

export function capture(name: string, trace = `${name}.db`, ...options: string[]): string {
  return decode(trace, `${DATA}/captures/${name}`, ...options);
}

export const faults = shared(() => capture('faults'));
export const overflow = shared(() => capture('overflow'));
export const courtyard = shared(() => capture('courtyard', 'courtyard.db', '--names', `${DATA}/names.csv`));
export const firefly = shared(() => decode('firefly.db', `${DATA}/firefly.bin`));

/** As tests/cli/small_dump.py takes them, or another script there. */
export function smallScene(name: string, statements: string, script = 'small_dump'): string {
  execFileSync('python3', [`${SOURCE}/tests/cli/${script}.py`, `${name}.bin`, statements]);
  return decode(`${name}.db`, `${name}.bin`);
}

/** One pixel for each thread, as `pixlog image` draws it. */
export function drawn(trace: string, what: string, ...options: string[]): Bitmap {
  const words = ['image', trace, what, '--scale', '1', '--no-legend', '-o', '-', ...options];

  return new Bitmap(
    execFileSync('pixlog', words, { maxBuffer: Infinity, stdio: ['ignore', 'pipe', 'ignore'] }),
  );
}
