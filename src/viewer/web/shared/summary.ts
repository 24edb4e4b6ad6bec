// The tables of `pixlog summary`.
import type { Change } from './address';
import type { Segment, SiteTotals, Summary } from './answers';
import { type Child, section } from './dom';
import { UNKNOWN, count, counted, instanceName, percent, range, short } from './format';
import { bar, table } from './table';
import { heading, term } from './terms';

/** Makes text lead to the rays that `filter` chooses, where that can be done. */
export type Lead = (filter: Change, text: Child) => Child;

const sum = (rows: { rays: number }[]) => rows.reduce((total, row) => total + row.rays, 0);

export function totals({ sites, segments }: Summary): string {
  const frames = new Set(segments.map((segment) => segment.frame).filter((frame) => frame !== null));

  return [
    counted(sum(sites), 'ray'),
    frames.size > 0 && counted(frames.size, 'frame'),
    `${count(segments.length)} ${segments.length === 1 ? 'pass' : 'passes'}`,
    counted(sites.length, 'site'),
  ]
    .filter(Boolean)
    .join(' · ');
}

function segmentTable(segments: Segment[], lead: Lead): HTMLElement {
  const all = sum(segments) || 1;
  const has = (column: keyof Segment) => segments.some((segment) => segment[column]);

  return table(segments, [
    has('frame') && ['Frame', ({ frame }) => (frame ? lead({ frame, segment: '' }, frame) : UNKNOWN)],
    ['Segment', (row) => row.segment],
    ['Pass', (row) => lead({ frame: '', segment: row.segment }, row.label ?? 'unlabelled'), 'name'],
    has('launch') && ['Launch', (row) => row.launch ?? UNKNOWN],
    ['Rays', (row) => bar(row.rays / all, count(row.rays)), 'number'],
    ['Rays lost', (row) => count(row.queries_lost), 'number'],
    ['Candidates lost', (row) => count(row.candidates_lost), 'number'],
  ]);
}

function hitBar({ kind, hit_rate, least_hit_rate }: SiteTotals): Child {
  return hit_rate === null && least_hit_rate !== null && kind === 'pipeline'
    ? bar(least_hit_rate, `${percent(least_hit_rate)} or more`)
    : bar(hit_rate ?? 0, percent(hit_rate));
}

function siteTable(sites: SiteTotals[], lead: Lead): HTMLElement {
  const all = sum(sites) || 1;

  return table(sites, [
    ['Site', (row) => row.site],
    ['Source', (row) => lead({ site: row.site }, row.site_name ?? `site ${row.site}`), 'name'],
    sites.some(({ kind }) => kind === 'pipeline') && ['Kind', (row) => row.kind ?? UNKNOWN],
    ['Rays', (row) => bar(row.rays / all, count(row.rays)), 'number'],
    ['Hit', hitBar, 'number'],
    ['Candidates a ray', (row) => short(row.candidates_per_ray, 3), 'number'],
    ['Unfinished', (row) => percent(row.unfinished_share), 'number'],
    ['t of hits', (row) => range(row.min_t_hit, row.max_t_hit)],
    ['|direction|', (row) => range(row.min_dir_length, row.max_dir_length)],
  ]);
}

export function summarySections(summary: Summary, lead: Lead): Child {
  const { segments, sites, setups, shaders, instances, unlogged } = summary;
  const notes = summary.losses.filter((loss) => loss.kind === 'note');

  return [
    unlogged.length > 0 &&
      section(
        'Not logged',
        table(unlogged, [
          ['What', (row) => row.what, 'name'],
          ['Reason', (row) => row.reason, 'name'],
          ['Times', (row) => count(row.count), 'number'],
        ]),
      ),
    segments.length > 0 && section('Frames and passes', segmentTable(segments, lead)),
    sites.length > 0 && section('Sites', siteTable(sites, lead)),
    setups.length > 0 &&
      section(
        `Their inputs, paths and ${term('waves')}`,
        table(setups, [
          ['Site', (row) => row.site],
          ['Flags', (row) => row.flags?.replaceAll('|', ' | '), 'name'],
          ['Masks', (row) => row.masks, 'name'],
          [term('TMin'), (row) => range(row.min_t_min, row.max_t_min)],
          [term('TMax'), (row) => range(row.min_t_max, row.max_t_max)],
          ['Depth', (row) => range(row.min_depth, row.max_depth)],
          [`${heading('waves')} full`, (row) => percent(row.wave_fullness), 'number'],
          ['Coherence', (row) => short(row.wave_coherence, 2), 'number'],
        ]),
      ),
    shaders.length > 0 &&
      section(
        'Shaders that they ran',
        table(shaders, [
          ['Shader', (row) => row.shader],
          ['Name', (row) => row.name, 'name'],
          ['Stage', (row) => row.stage],
          ['Source', (row) => row.location, 'name'],
          ['Runs', (row) => count(row.runs), 'number'],
          ['Accepted', (row) => row.accepted_share !== null && percent(row.accepted_share), 'number'],
        ]),
      ),
    instances.length > 0 &&
      section(
        'Instances that cause most candidates',
        table(instances, [
          ['Instance', (row) => row.instance],
          ['Name', (row) => instanceName(row.instance, row.name), 'name'],
          ['Candidates', (row) => count(row.candidates), 'number'],
          ['Share', (row) => bar(row.share, percent(row.share)), 'number'],
        ]),
      ),
    notes.length > 0 &&
      section(
        'Notes',
        table(notes, [
          ['Name', (row) => row.name, 'code'],
          ['Value', (row) => count(row.value), 'number'],
          ['Meaning', (row) => row.meaning, 'name'],
        ]),
      ),
  ];
}
