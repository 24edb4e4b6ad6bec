import { type About, framesOf } from '../about';
import { type Choice, menu, textField, toolbar } from '../controls';
import { FILTER, choose, chosen } from '../shared/address';
import { button } from '../shared/dom';
import type { Screen } from '../slot';

const ALL: Choice = ['', 'all'];

export function frameChoices(about: About): Choice[] {
  return framesOf(about).map((frame) => [frame, String(frame)]);
}

/** A label that several segments have chooses all of them. */
export function passChoices(about: About, frame: string): Choice[] {
  if (about.segments.length < 2) return [];

  const segments = about.segments.filter((segment) => !frame || String(segment.frame) === frame);
  const counts = new Map<string, number>();

  for (const { label } of about.segments) if (label) counts.set(label, (counts.get(label) ?? 0) + 1);
  return [
    ...[...counts].flatMap(([label, count]): Choice[] =>
      count > 1 && !/^\d+$/.test(label) ? [[label, label]] : [],
    ),
    ...segments.map(({ id, label }): Choice => [id, `${id}: ${label ?? 'unlabelled'}`]),
  ];
}

export function filterBar(about: About): Screen {
  const also = { scope: '' };
  const sites = about.sites.map(({ site_id: id, site_name }): Choice => [id, `${id}: ${site_name ?? '?'}`]);
  const where = textField('Where', 'where', "SQL on queries, such as outcome = 'miss'", also);
  const clear = button('Clear', () => choose(Object.fromEntries(FILTER.map((key) => [key, '']))));

  where.element.classList.add('wide');
  return toolbar(
    menu('Frame', 'frame', () => [ALL, ...frameChoices(about)], also),
    menu('Pass', 'segment', () => [ALL, ...passChoices(about, chosen('frame'))], also),
    menu('Site', 'site', () => [ALL, ...sites], also),
    where,
    { element: clear, update: () => (clear.disabled = !FILTER.some(chosen)) },
  );
}
