// All that is known of one ray.
import type { About } from '../about';
import { type Options, ask } from '../server';
import { link } from '../shared/address';
import type { Candidate, Crossing, Primitive, Ray, Real, Shaded } from '../shared/answers';
import { type Child, facts, h, note } from '../shared/dom';
import { counted, exact, hex, instanceName, short } from '../shared/format';
import { table } from '../shared/table';
import { heading, term } from '../shared/terms';
import { Slot } from '../slot';
import { type Why, runsOf } from './selection';

interface SourcePlace {
  path: string;
  line: number;
  first_line: number;
  /** Empty if the file was not found. */
  lines: string[];
}

export function shaderName({ shader, shader_id }: Shaded): string | false {
  return shader_id !== null && (shader ?? `shader ${shader_id}`);
}

function endingOf({ kind, reason, outcome }: Ray): string {
  if (kind === 'pipeline') {
    if (reason === 'exited') return 'the call never returned';
    if (outcome === 'hit') return 'what it hit was not logged';
    return outcome === 'unknown' ? 'no shader that logs settles its result' : '';
  }
  return {
    completed: '',
    aborted: `after ${term('Abort()')}`,
    retraced: 'traced again before it finished',
    exited: 'left before it finished',
  }[reason];
}

/** With a comma between, and any NaN marked. */
export function floats(values: Real[], format = exact): Child {
  return values.map((value, i) => [
    i > 0 && ', ',
    value === null ? h('strong', 'nan', 'NaN') : format(value),
  ]);
}

function objectLink(about: About, instance: number, name: string | null): Child {
  const text = instanceName(instance, name);

  return about.has_scene ? link({ screen: 'scene', instance }, text) : text;
}

function primitiveOf(about: About, row: Primitive): Child {
  if (row.instance === null) return null;

  const parts = [
    row.instance_name !== null && `instance ${row.instance}`,
    row.instance_id !== null && `${term('ID')} ${row.instance_id}`,
    row.geometry !== null && `geometry ${row.geometry}${row.geometry_name ? ` (${row.geometry_name})` : ''}`,
    `primitive ${row.primitive}`,
    row.front_face !== null && (row.front_face ? 'front face' : 'back face'),
  ];

  return [
    objectLink(about, row.instance, row.instance_name),
    h('span', 'quiet', ` ${parts.filter(Boolean).join(', ')}`),
  ];
}

const DECISIONS = {
  unknown: 'decision unknown',
  unreported: 'reported nothing',
  ignored: 'ignored',
  accepted: 'accepted',
  ended: 'ended the search',
};

function commitOf(candidate: Candidate): Child {
  const { committed, kind } = candidate;
  const at = committed && kind === 'procedural' ? [' at t ', floats([candidate.committed_t], short)] : '';

  return [
    candidate.is_hit ? h('span', 'badge good', 'the hit') : committed === 0 ? 'not committed' : null,
    !candidate.is_hit && committed === 1 && 'committed',
    !candidate.is_hit && committed === null && h('span', 'quiet', 'unknown'),
    at,
  ];
}

function fateOf(candidate: Candidate): Child {
  const { decision, is_hit, link } = candidate;

  return [
    decision
      ? [
          Boolean(is_hit) && [h('span', 'badge good', 'the hit'), ' '],
          `${shaderName(candidate)}: ${DECISIONS[decision]}`,
        ]
      : commitOf(candidate),
    link !== 'exact' && h('span', 'quiet', ` (${link})`),
  ];
}

export function candidateTable(about: About, candidates: Candidate[]): HTMLElement {
  const where = (row: Candidate) =>
    row.kind === 'triangle' &&
    (row.u !== null || !row.decision) &&
    h('span', 'quiet', ', barycentrics ', floats([row.u, row.v], short));

  return table(candidates, [
    [
      't',
      (row) =>
        row.kind === 'triangle' || row.t !== null
          ? floats([row.t], (t) => short(t, 6))
          : row.kind === 'procedural' && 'box',
      'number',
    ],
    ['Candidate', (row) => [primitiveOf(about, row), where(row)], 'name'],
    ['Fate', fateOf],
  ]);
}

function whyOf(about: About, { explained: [ray], crossings }: Why): Child {
  if (!ray) return null;
  if (ray.hindrance) return note(`Not replayed: ${ray.hindrance}.`);

  const tone = (verdict: string) => ({ hit: 'good', unexplained: 'error' })[verdict] ?? '';
  const fate = (run: Crossing[]) => {
    const { instance, name, verdict, reason, geometry, primitive } = run[0]!;
    const extent =
      run.length > 1 ? `${run.length} primitives` : `geometry ${geometry}, primitive ${primitive}`;

    return [
      h('span', `badge ${tone(verdict)}`, verdict),
      ' ',
      objectLink(about, instance, name),
      `: ${reason} `,
      h('span', 'quiet', `(${extent})`),
    ];
  };

  return [
    crossings.length
      ? table(runsOf(crossings), [
          ['t', (run) => short(run[0]!.t, 6), 'number'],
          ['On its line, nearest first', fate, 'name'],
        ])
      : note('Nothing lies on its line.'),
    ray.nearest_instance !== null &&
      note(
        `The nearest that it comes is ${short(ray.gap)} from `,
        objectLink(about, ray.nearest_instance, ray.nearest_name),
        `, at t ${short(ray.nearest_t, 6)}.`,
      ),
    Boolean(ray.is_stale) &&
      note('A bottom level changed after the top level was built, so the result is undefined.'),
    Boolean(ray.unknown_instances) &&
      note(`It may also cross ${counted(ray.unknown_instances!, 'instance')} that were not recorded.`),
  ];
}

function excerpt({ path, line, first_line, lines }: SourcePlace): Child {
  const numbered = lines.map((text, i) =>
    h('div', first_line + i === line ? 'this' : '', h('span', 'quiet', first_line + i), text),
  );

  return lines.length > 0 && [note(path, ', as it is now'), h('pre', 'source', numbered)];
}

function later(doing: string, make: Parameters<Slot['show']>[1]): HTMLElement {
  const slot = new Slot(doing);

  slot.show(doing, make);
  return slot.element;
}

/** `trace` says which of two the ray is from. */
export function rayDetails(about: About, ray: Ray, candidates: Candidate[], trace: Options): Child {
  const code = (...content: Child[]) => h('code', '', content);
  const hasTMax =
    ray.t_max !== null || (ray.instance === null && ray.t_hit === null) || ray.nan_fields?.includes('t_max');
  const places = [ray.site_location ?? [], ray.site_inlined_at?.split(' < ') ?? []].flat();

  return [
    facts(
      ['Site', ray.site_id],
      ['Source', places.length > 0 && places.map((at, i) => h('div', 'code', i > 0 && 'from ', at))],
      ['Origin', code(floats([ray.origin_x, ray.origin_y, ray.origin_z]))],
      ['Direction', code(floats([ray.dir_x, ray.dir_y, ray.dir_z]))],
      [
        `${term('TMin')}, ${term('TMax')}`,
        code(
          floats([ray.t_min]),
          ', ',
          hasTMax ? floats([ray.t_max]) : h('span', 'quiet', 'not recorded for a hit'),
        ),
      ],
      [
        'Mask, flags',
        code(ray.mask === null ? 'unknown' : hex(ray.mask), ', ', ray.flag_names.replaceAll('|', ' | ')),
      ],
      [
        'Shader tables',
        ray.kind === 'pipeline' &&
          (ray.miss_index === null
            ? 'its call was not logged'
            : `hit group offset ${ray.hit_group_offset} and stride ${ray.hit_group_stride}, miss index ${ray.miss_index}`),
      ],
      ['Recursion', ray.recursion !== null && ray.recursion],
      ['Shader', shaderName(ray)],
      [
        'Hit',
        (ray.instance !== null || ray.t_hit !== null) && [
          code('t ', floats([ray.t_hit])),
          ray.instance !== null && ' on ',
          primitiveOf(about, ray),
        ],
      ],
      ['Ended', endingOf(ray)],
      [heading('wave'), ray.wave !== null && `${ray.wave}, lane ${ray.lane}`],
      ['Candidates', ray.candidate_count === null ? 'their number is unknown' : !candidates.length && 'none'],
    ),
    candidates.length > 0 && candidateTable(about, candidates),
    about.has_scene &&
      later('Replaying', async (work) => whyOf(about, await ask('why', { ...trace, query: ray.id }, work))),
    about.has_sources &&
      later('Reading the source', async (work) => {
        const answer = await ask<{ places: SourcePlace[] }>('source', { ...trace, site: ray.site_id }, work);

        return answer.places.some(({ lines }) => lines.length)
          ? answer.places.map(excerpt)
          : note('Its source is in none of the folders of --source.');
      }),
  ];
}
