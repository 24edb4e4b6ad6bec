import { type Child, h, inPortions } from '../shared/dom';
import { count, counted, cssColour, short } from '../shared/format';
import { describeLayout } from './layout';
import type { Description, KeyEntry } from './picture';

const SHORT_KEY = 12;
const PORTION = 24;

export function swatch(colour: number): HTMLElement {
  const element = h('span', 'swatch');

  element.style.background = cssColour(colour);
  return element;
}

function rampOf({ ramp, least, greatest }: Description): Child {
  if (!ramp) return null;

  const strip = h('span', 'strip');

  strip.style.background = `linear-gradient(to right, ${ramp.map(cssColour).join()})`;
  return h('li', 'ramp', short(least), strip, short(greatest));
}

function title({ name, meaning, combine, layout, threadless }: Description): HTMLElement {
  const isOneRay = combine === 'first' || combine === 'last';
  const manner = meaning ?? (isOneRay ? `of its ${combine} ray` : `the ${combine} over its rays`);

  return h(
    'p',
    'title',
    h('strong', '', name),
    ` · for each thread, ${manner} · `,
    h('span', 'extent', describeLayout(layout)),
    threadless > 0 && ` · ${counted(threadless, 'ray')} without a thread left out`,
  );
}

/** `visit` selects the next thread of an entry. */
export function legend(about: Description, visit: (entry: KeyEntry) => void): Child {
  const itemOf = (entry: KeyEntry) => {
    const content = [swatch(entry.colour), h('span', 'label', entry.label)];

    if (entry.kind === 'remark') return h('li', 'quiet', content);
    if (!entry.threads) return null;
    return h(
      'li',
      '',
      h(
        'button',
        { type: 'button', title: 'Select the next such thread', onclick: () => visit(entry) },
        content,
        h('span', 'quiet', `(${count(entry.threads)})`),
      ),
    );
  };
  // In a long key, values come last, and those that most threads have are their first.
  const isLong = about.key.length > SHORT_KEY;
  const entries = isLong
    ? [...about.key].sort(
        (a, b) => Number(a.kind === 'value') - Number(b.kind === 'value') || b.threads - a.threads,
      )
    : about.key;
  const list = h('ul', { ariaLabel: 'Legend' }, rampOf(about));
  const more = inPortions(list, entries, PORTION, itemOf);
  const apart = about.losses.filter(({ name }) => name === 'other_launch_size');

  return [title(about), apart.map(({ meaning }) => h('p', 'apart', `${meaning}.`)), list, more];
}
