import { type Child, h, inPortions } from './dom';

/** `style` is a class: `number`, `code`, or `name` for text that may wrap. */
export type Column<Row> = [title: string, cell: (row: Row) => Child, style?: string];

export function table<Row>(rows: Row[], columns: (Column<Row> | false)[], portion = 40): HTMLElement {
  const shown = columns.filter((column) => column !== false);
  const titles = shown.map(([title, , style]) => h('th', { scope: 'col', class: style }, title));
  const body = h('tbody');
  const more = inPortions(body, rows, portion, (row) =>
    h(
      'tr',
      '',
      shown.map(([, cell, style]) => h('td', style, cell(row))),
    ),
  );

  return h('div', 'table', h('table', '', h('thead', '', h('tr', '', titles)), body), more);
}

/** Text over a bar of this share of the cell's width. */
export function bar(share: number, text: string): HTMLElement {
  const element = h('span', 'bar', text);

  element.style.setProperty('--share', `${100 * share}%`);
  return element;
}
