// What `pixlog diff` answers.
import type { About } from '../about';
import type { Description } from '../picture/picture';
import { type Options, type Work, askForData } from '../server';
import { choices, chosen, link, selectThread } from '../shared/address';
import type { Loss, Real } from '../shared/answers';
import { type Child, h, section } from '../shared/dom';
import { UNKNOWN, count, counted, hex, instanceName, percent } from '../shared/format';
import { type Column, table } from '../shared/table';

interface Sites {
  site_a: number | null;
  site_b: number | null;
}

interface Change extends Sites {
  before: Real;
  after: Real;
  is_bits: number;
  all_alike: number;
  rays: number;
  example_thread: string;
}

const KINDS = ['ray', 'result', 'candidates', 'only_a', 'only_b', 'unknown', 'same'] as const;

export interface Diff {
  losses_a: Loss[];
  losses_b: Loss[];
  verdict: 'same' | 'different' | 'unknown';
  different: number;
  same: number;
  unknown: number;
  rates_compared: number;
  rates_different: number;
  instance_changes: number;
  doubts: { rule: string; meaning: string }[];
  sites: (Sites & Record<(typeof KINDS)[number], number> & { site_name: string | null })[];
  inputs: (Change & { input: string })[];
  results: (Change & { differs_in: string | null; value_before: Real; value_after: Real })[];
  lone_segments: { trace: string; segment_id: number; label: string | null; rays: number }[];
  instances: {
    change: string;
    name: string | null;
    instance_a: number | null;
    instance_b: number | null;
    before: string | null;
    after: string | null;
  }[];
  rates: (Sites & {
    object: string | null;
    rate_a: number | null;
    rate_b: number | null;
    detectable: number;
    verdict: string;
  })[];
}

/** What differs in B's filter, once `diff` has paired the sites; null if there is no B yet. */
export function optionsOfB(about: About, a: Options = {}, diff?: Diff): Options | null {
  const partner = diff?.sites.find(({ site_a }) => String(site_a) === a.site)?.site_b;

  if (about.names.length < 2 && !chosen('frame-b') && !chosen('segment-b')) return null;
  return {
    trace: about.names.length > 1 ? 'b' : '',
    frame: chosen('frame-b') || a.frame,
    segment: chosen('segment-b') || a.segment,
    site: partner ?? a.site,
  };
}

export function askForDiff(a: Options, work: Work) {
  const options = { ...a, ...choices('frame-b', 'segment-b'), trace: '', 'mix-sizes': '' };

  return askForData<{ diff: Diff; picture: Description | null }>('diff', options, work);
}

function verdictOf(diff: Diff): HTMLElement {
  const tone = { same: 'good', different: 'warning', unknown: '' }[diff.verdict];
  const figures = [
    diff.rates_compared
      ? `${count(diff.rates_different)} of ${counted(diff.rates_compared, 'hit rate')} differ`
      : `${counted(diff.different, 'ray')} differ${diff.different === 1 ? 's' : ''}, ${count(diff.same)} the same`,
    diff.unknown > 0 && `${count(diff.unknown)} unknown, since the other trace may have lost or skipped them`,
    diff.instance_changes > 0 && `${counted(diff.instance_changes, 'change')} to instances`,
    ...diff.doubts.map(({ meaning }) => `cannot tell: ${meaning}`),
    ...diff.lone_segments
      .slice(0, 8)
      .map((lone) => `segment ${lone.label ?? lone.segment_id} is only in ${lone.trace}`),
  ];

  return h(
    'p',
    `loss verdict ${tone}`,
    h('span', 'badge', diff.verdict),
    h('span', '', figures.filter(Boolean).join(' · ')),
  );
}

const siteColumn: Column<Sites> = [
  'Site',
  ({ site_a: a, site_b: b }) => (a === b ? a : `${a ?? UNKNOWN} → ${b ?? UNKNOWN}`),
];

function changeTable(diff: Diff, isThread: boolean): Child {
  const rows = [
    ...diff.inputs.map((row) => ({ ...row, what: row.input })),
    ...diff.results.map((row) =>
      row.differs_in
        ? {
            ...row,
            what: `${row.differs_in} on ${row.before}`,
            before: row.value_before,
            after: row.value_after,
          }
        : { ...row, what: 'result' },
    ),
  ];
  const value = (row: Change, value: Real) =>
    row.is_bits && value !== null ? hex(Number(value)) : (value ?? 'none');
  const example = (row: Change) => [
    link(selectThread(row.example_thread), row.example_thread),
    !row.all_alike && h('span', 'quiet', ' (others vary)'),
  ];

  return (
    rows.length > 0 &&
    table(rows, [
      siteColumn,
      ['What changed', (row) => row.what, 'name'],
      ['In A', (row) => value(row, row.before), 'name code'],
      ['In B', (row) => value(row, row.after), 'name code'],
      ['Rays', (row) => count(row.rays), 'number'],
      !isThread && ['In thread', example],
    ])
  );
}

function instanceTable({ instances }: Diff): HTMLElement {
  return table(instances, [
    ['Change', (row) => row.change],
    ['Instance', (row) => instanceName((row.instance_a ?? row.instance_b)!, row.name), 'name'],
    ['In A', (row) => row.before ?? UNKNOWN, 'name code'],
    ['In B', (row) => row.after ?? UNKNOWN, 'name code'],
  ]);
}

function rateTable({ rates }: Diff): HTMLElement {
  return table(
    rates.filter((row) => row.object === null || row.verdict === 'different'),
    [
      siteColumn,
      ['Object', (row) => row.object ?? 'any hit', 'name'],
      ['In A', (row) => percent(row.rate_a), 'number'],
      ['In B', (row) => percent(row.rate_b), 'number'],
      ['Detectable', (row) => percent(row.detectable < 1 ? row.detectable : null), 'number'],
      ['Verdict', (row) => h('span', row.verdict === 'different' ? 'badge warning' : 'badge', row.verdict)],
    ],
  );
}

function siteTable({ sites }: Diff): HTMLElement {
  const title = (kind: string) => kind.replace(/_(.)/, (_, side: string) => ` in ${side.toUpperCase()}`);

  return table(sites, [
    siteColumn,
    ['Source', (row) => row.site_name ?? UNKNOWN, 'name'],
    ...KINDS.map((kind): Column<Diff['sites'][number]> => [title(kind), (row) => count(row[kind]), 'number']),
  ]);
}

/** `pictures` come after the verdict. */
export function differences(diff: Diff, extent: 'whole' | 'of a thread', pictures?: Child): Child {
  const changes = changeTable(diff, extent === 'of a thread');

  if (extent === 'of a thread') return [verdictOf(diff), changes];
  return [
    verdictOf(diff),
    pictures,
    diff.instances.length > 0 && section('Instances', instanceTable(diff)),
    changes && section('Changes', changes),
    diff.rates.length > 0 ? section('Hit rates', rateTable(diff)) : section('Sites', siteTable(diff)),
  ];
}
