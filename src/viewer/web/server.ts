// Questions to the program. src/viewer/routes.c lists them.
import { chosen, forget } from './shared/address';

/** As a command's options. Empty ones are left out, and `trace` is by default the chosen one. */
export type Options = Record<string, string | number | null | undefined>;

export interface Work {
  signal?: AbortSignal;
  /** Names it to the server, which tells its progress. */
  job?: string;
  warn?: (message: string) => void;
  /** For work of many requests, whose progress only the page knows. */
  advance?: (fraction: number) => void;
}

export interface Reply<Answer> {
  answer: Answer & { warnings: string[] };
  /** Arrays, where there are too many numbers for JSON. */
  data: ArrayBuffer;
}

export class Refusal extends Error {
  constructor(
    message: string,
    /** Of a mistake in SQL, in bytes. */
    readonly offset?: number,
  ) {
    super(message);
  }
}

const KEPT_BYTES = 200e6;
let version: string | undefined;
const kept = new Map<string, Reply<unknown>>();

export function addressOf(route: string, options: Options): string {
  const given = Object.entries<Options[string]>({ trace: chosen('trace'), ...options });
  const pairs = given.flatMap(([name, value]) => (value || value === 0 ? [[name, String(value)]] : []));

  return `${route}?${new URLSearchParams(pairs).toString()}`;
}

/** The latest come last. */
function keep(address: string, reply: Reply<unknown>): void {
  let bytes = 0;

  kept.delete(address);
  kept.set(address, reply);
  for (const [key, { data }] of [...kept].reverse()) {
    if ((bytes += data.byteLength) > KEPT_BYTES) kept.delete(key);
  }
}

/** If a trace was decoded anew, the page starts again, and never goes on from here. */
async function keepToOneVersion(given: string | null): Promise<void> {
  if (!given || given === (version ??= given)) return;
  // Another capture numbers its rays and structures in another way.
  forget('query', 'scope', 'structure');
  location.reload();
  await new Promise(() => undefined);
}

async function download(route: string, options: Options, { signal, job }: Work): Promise<Reply<unknown>> {
  const response = await fetch(addressOf(route, { ...options, job }), { signal }).catch(() => {
    signal?.throwIfAborted();
    throw new Error('pixlog does not answer. If `pixlog view` has ended, start it again.');
  });

  await keepToOneVersion(response.headers.get('Pixlog-Version'));
  if (!response.ok) {
    const offset = response.headers.get('Pixlog-Offset');

    const message = (await response.text()).replace(
      /; `pixlog views`.*/,
      '. The SQL screen lists the views and their columns.',
    );

    throw new Refusal(message, offset ? Number(offset) : undefined);
  }

  const data = await response.arrayBuffer();
  const json = new Uint8Array(data, Number(response.headers.get('Pixlog-Data-Bytes')));

  return { answer: JSON.parse(new TextDecoder().decode(json)) as { warnings: string[] }, data };
}

export async function askAnew<Answer>(route: string, options: Options, work: Work = {}) {
  return (await download(route, options, work)) as Reply<Answer>;
}

/** Recent replies are kept, so that going back costs nothing. */
export async function askForData<Answer>(route: string, options: Options, work: Work = {}) {
  const address = addressOf(route, options);
  const reply = kept.get(address) ?? (await download(route, options, work));

  keep(address, reply);
  work.signal?.throwIfAborted();
  for (const warning of reply.answer.warnings) work.warn?.(warning);
  return reply as Reply<Answer>;
}

export async function ask<Answer>(route: string, options: Options, work: Work = {}): Promise<Answer> {
  return (await askForData<Answer>(route, options, work)).answer;
}
