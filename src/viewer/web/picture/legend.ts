import { type Child, h } from '../shared/dom';
import { count, counted, cssColour, short } from '../shared/format';
import { describeLayout } from './layout';
import type { Description, KeyEntry } from './picture';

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
  const entries = about.key.map((entry) => {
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
  });

  const apart = about.losses.filter(({ name }) => name === 'other_launch_size');

  return [
    title(about),
    apart.map(({ meaning }) => h('p', 'apart', `${meaning}.`)),
    h('ul', { ariaLabel: 'Legend' }, rampOf(about), entries),
  ];
}
