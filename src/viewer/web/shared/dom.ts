// Makes elements. A string is always text, never markup.

export type Child = Node | string | number | false | null | undefined | Child[];

type Properties<Element> = Partial<Omit<Element, 'style' | 'children'>> & { class?: string };

function flatten(children: Child[]): (Node | string)[] {
  return children.flatMap((child) => {
    if (Array.isArray(child)) return flatten(child);
    if (typeof child === 'number') return String(child);
    return child ? [child] : [];
  });
}

/** `properties` may be only the class. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: string | Properties<HTMLElementTagNameMap[Tag]> = '',
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  const { class: className, ...rest } = typeof properties === 'string' ? { class: properties } : properties;

  if (className) element.className = className;
  fill(element, children);
  return Object.assign(element, rest);
}

export function fill(element: Element, ...children: Child[]): void {
  const fragment = document.createDocumentFragment();

  for (const node of flatten(children)) fragment.append(node);
  element.replaceChildren(fragment);
}

export function button(label: Child, onclick: () => void, title = ''): HTMLButtonElement {
  return h('button', { type: 'button', onclick, title }, label);
}

export function labelled(label: string, control: HTMLElement): HTMLLabelElement {
  control.ariaLabel = label;
  return h('label', 'field', h('span', '', label), control);
}

export function section(title: Child, ...content: Child[]): HTMLElement {
  return h('section', 'section', h('h2', '', title), content);
}

export function note(...content: Child[]): HTMLElement {
  return h('p', 'note', content);
}

/** Pairs of a term and its value. Those without a value are left out. */
export function facts(...pairs: [string, Child][]): HTMLElement {
  const given = pairs.filter(([, value]) => value === 0 || value);

  return h(
    'dl',
    'facts',
    given.map(([term, value]) => [h('dt', '', term), h('dd', '', value)]),
  );
}

/** Fills `list` with the first items. The result adds the next few, for as long as there are more. */
export function inPortions<Item>(list: Element, items: Item[], size: number, make: (item: Item) => Child) {
  let shown = 0;
  const showMore = () => {
    list.append(...flatten(items.slice(shown, (shown += size)).map(make)));
    more.textContent = `Show more (${(items.length - shown).toLocaleString('en')} left)`;
    more.hidden = shown >= items.length;
  };
  const more = h('button', { type: 'button', class: 'more', onclick: showMore });

  showMore();
  return more;
}

/** A command for the terminal, with a button that copies it. */
export function commandBox(command: string): HTMLElement {
  const code = h('code', '', command);
  const copy = button('Copy', () => {
    getSelection()?.selectAllChildren(code);
    // A report on a plain web server has no clipboard, but the text is then ready for Ctrl-C.
    void navigator.clipboard?.writeText(command).then(() => (copy.textContent = 'Copied'));
  });

  return h('div', 'command', code, copy);
}
