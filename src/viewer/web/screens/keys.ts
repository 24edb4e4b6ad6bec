import { button, facts, h } from '../shared/dom';

const KEYS: [string, string][] = [
  ['1 to 6', 'Go to a screen, and into its picture or editor'],
  ['/', 'Filter by a condition'],
  ['t', 'Type a thread'],
  ['Esc', 'Leave a field; select nothing'],
  [
    'Arrows',
    'Picture: move the selected thread, by 10 with Shift. Rays: the next. Scene: turn, or pan with Shift',
  ],
  ['Home, End', 'Picture: the first or last thread of the row'],
  ['+  -  0', 'Zoom in, zoom out, show all'],
  ['Enter', 'Scene: pick the object in the middle. Legend: the next thread of that colour'],
  ['Ctrl-Enter', 'Run SQL'],
  ['?', 'These keys'],
];

export function keysDialog(): HTMLDialogElement {
  const dialog: HTMLDialogElement = h(
    'dialog',
    { ariaLabel: 'Keys' },
    h('h2', '', 'Keys'),
    facts(...KEYS),
    button('Close', () => dialog.close()),
  );

  return dialog;
}
