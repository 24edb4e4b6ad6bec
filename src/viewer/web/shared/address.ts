// The selection, which lives in the address. An empty value is no choice.
import { type Child, h } from './dom';

/** Named as the commands' options are. */
export const FILTER = ['frame', 'segment', 'site', 'where'] as const;

export type Key =
  | (typeof FILTER)[number]
  | 'screen'
  | 'trace'
  | 'theme'
  // The picture, and the part of it that is in sight.
  | 'what'
  | 'combine'
  | 'range'
  | 'mix-sizes'
  | 'at'
  // What is selected. `scope` stands in for the thread's filter: `thread` drops site and condition, and
  // a number is a segment.
  | 'thread'
  | 'query'
  | 'scope'
  | 'structure'
  | 'instance'
  | 'rays'
  | 'axes'
  | 'sql'
  | 'page'
  | 'frame-b'
  | 'segment-b'
  | 'statistical';

export type Change = Partial<Record<Key, string | number | null>>;

const current = () => new URLSearchParams(location.hash.slice(1));
const listeners: (() => void)[] = [];

export function chosen(key: Key): string {
  return current().get(key) ?? '';
}

export function choices(...keys: Key[]): Record<string, string> {
  return Object.fromEntries(keys.map((key) => [key, chosen(key)]));
}

function addressAfter(change: Change): string {
  const next = current();

  for (const [key, value] of Object.entries(change)) {
    if (value === '' || value === null) next.delete(key);
    else next.set(key, String(value));
  }
  return `#${next.toString().replaceAll('%2C', ',')}`;
}

/** A small step, such as a pan, is not worth an entry in the history. */
export function choose(change: Change, step: 'large' | 'small' = 'large'): void {
  const address = addressAfter(change);

  if (address === (location.hash || '#')) return;
  history[step === 'large' ? 'pushState' : 'replaceState'](null, '', address);
  for (const listener of listeners) listener();
}

/** Without telling anyone. */
export function forget(...keys: Key[]): void {
  history.replaceState(null, '', addressAfter(Object.fromEntries(keys.map((key) => [key, '']))));
}

/** Calls it at once, too. */
export function onChoice(listener: () => void): void {
  listeners.push(listener);
  addEventListener('hashchange', listener);
  listener();
}

/** It changes the selection as that is when it is followed. */
export function link(change: Change, ...content: Child[]): HTMLAnchorElement {
  const aim = () => (anchor.href = addressAfter(change));
  const anchor = h('a', { onfocus: aim, onpointerdown: aim }, content);

  anchor.onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    choose(change);
  };
  aim();
  return anchor;
}

export function selectThread(thread: string): Change {
  return { thread, query: '', scope: chosen('scope') === 'thread' ? 'thread' : '' };
}

/** Whatever the filter. Its thread and segment are filled in once they are known. */
export function selectRay(query: number | string): Change {
  return { query, thread: '', scope: '', structure: '' };
}
