// A thread's rays, each under its parent.
import type { About } from '../about';
import type { Options } from '../server';
import { FILTER, chosen } from '../shared/address';
import type { Loss, Ray, Value } from '../shared/answers';
import { type Child, commandBox, fill, h, inPortions, note } from '../shared/dom';
import { advice, severityBadge } from '../shared/findings';
import { counted, instanceName, short } from '../shared/format';
import { candidateTable, floats, rayDetails, shaderName } from './ray';
import type { Story } from './selection';
import { swatch } from '../picture/legend';

const DEEPEST_LEVEL = 8;

function groupBy<Row>(rows: Row[], keyOf: (row: Row) => unknown): Map<unknown, Row[]> {
  const groups = new Map<unknown, Row[]>();

  for (const row of rows) {
    if (!groups.get(keyOf(row))?.push(row)) groups.set(keyOf(row), [row]);
  }
  return groups;
}

function valueLines(values: Value[] = []): Child {
  return [...groupBy(values, ({ id }) => id).values()].map((parts) =>
    h(
      'p',
      { class: 'code value', title: parts[0]!.location ?? '' },
      h('span', 'quiet', `${parts[0]!.name} = `),
      floats(parts.map(({ value }) => value)),
    ),
  );
}

export function outcomeColours(about: About): Record<string, number> {
  return about.subjects.find(({ name }) => name === 'outcome')!.swatches;
}

function headline(about: About, ray: Ray): Child {
  const site = about.sites.find(({ site_id }) => site_id === ray.site_id)?.site_name;
  // The end of a site's name is what tells it from others.
  const place = site
    ?.split(/ from | < /)
    .at(-1)
    ?.match(/([^/\\]*?:\d+)[^/\\]*$/)?.[1];
  const result =
    ray.instance === null
      ? ray.outcome
      : [instanceName(ray.instance, ray.instance_name), ' at t ', floats([ray.t_hit], short)];

  return [
    swatch(outcomeColours(about)[ray.outcome]!),
    h('strong', '', result),
    shaderName(ray) && h('span', 'quiet', shaderName(ray)),
    Boolean(ray.candidate_count) && h('span', 'quiet', counted(ray.candidate_count!, 'candidate')),
    h(
      'span',
      { class: 'quiet identity', title: site ?? '' },
      `${place ?? `site ${ray.site_id}`} · ray ${ray.id}`,
      Boolean(ray.z) && ` · z ${ray.z}`,
    ),
  ];
}

function absence(losses: Loss[]): string {
  const doubt = losses.length ? ' Its rays may be among those that were lost or left out.' : '';

  return `No ray of this thread ${FILTER.some(chosen) ? 'passes the filter' : 'is in the trace'}.${doubt}`;
}

export class RayTree {
  readonly element: HTMLElement;
  private readonly rows = new Map<number, { ray: Ray; head: HTMLElement; details: HTMLElement }>();
  private readonly more: HTMLButtonElement;
  private openId?: number;

  constructor(
    private readonly about: About,
    private readonly story: Story,
    private readonly trace: Options,
    private readonly onSelect: (ray: Ray) => void,
  ) {
    const { rays, tree, command } = story;
    const list = h('ul', { class: 'tree', onkeydown: (event) => this.type(event) });

    this.more = inPortions(list, tree, 100, this.rowMaker());
    this.element = h(
      'div',
      'story',
      tree.length ? list : note(absence(rays.losses)),
      this.more,
      rays.unlinked_candidates.length > 0 && [
        note('Candidates that no ray is known to own:'),
        candidateTable(about, rays.unlinked_candidates),
      ],
      command && commandBox(command),
    );
  }

  private rowMaker(): (row: Story['tree'][number]) => Child {
    const { about } = this;
    const { queries, values, findings, passed = [] } = this.story.rays;
    const rays = groupBy(queries, ({ id }) => id);
    const valuesOf = groupBy(values, (value) => value.query_id ?? -value.segment_id);
    const findingsOf = groupBy(findings, ({ query_id }) => query_id);
    const passedBy = groupBy(passed, ({ query_id }) => query_id);
    let segment: number | undefined;

    return ({ query_id: id, segment_id, level }) => {
      const ray = rays.get(id)?.[0];
      const starts = segment !== (segment = segment_id) && about.segments.length > 1;
      const details = h('div', 'details');
      const objects = passedBy
        .get(id)
        ?.map((row) => `${instanceName(row.instance, row.name)} (${row.verdict})`);
      const head =
        ray && h('button', { class: 'head', onclick: () => this.onSelect(ray) }, headline(about, ray));
      const item = h(
        'li',
        '',
        head,
        ray &&
          !level &&
          ray.parent_id !== null &&
          h(
            'p',
            'quiet',
            `from ${(ray.recursion ?? 0) > 1 ? 'a shader' : 'the hit'} of ray ${ray.parent_id}`,
          ),
        objects && h('p', 'passed', `passed through ${[...new Set(objects)].join(', ')}`),
        valueLines(valuesOf.get(id ?? -segment_id)),
        findingsOf
          .get(id)
          ?.map((breach) => h('div', 'breach', severityBadge(breach.severity, breach.rule), advice(breach))),
        details,
      );

      if (ray && head)
        this.rows.set(ray.id, { ray, head: Object.assign(head, { ariaExpanded: 'false' }), details });
      item.style.setProperty('--level', String(Math.min(level, DEEPEST_LEVEL)));
      return [starts && h('li', 'segment', this.segmentName(segment_id)), item];
    };
  }

  private segmentName(id: number): string {
    const { label, frame } = this.about.segments.find((segment) => segment.id === id) ?? {};

    return [label, frame && `frame ${frame}`, `segment ${id}`].filter(Boolean).join(' · ');
  }

  /** Shows the details of this ray alone. */
  open(id: number | undefined): void {
    if (id === this.openId) return;

    const before = this.rows.get(this.openId ?? 0);

    while (id && !this.rows.has(id) && !this.more.hidden) this.more.click();
    if (before) {
      before.head.ariaExpanded = 'false';
      fill(before.details);
    }

    const row = this.rows.get((this.openId = id) ?? 0);
    const candidates = this.story.rays.candidates.filter(({ query_id }) => query_id === id);

    if (!row) return;
    row.head.ariaExpanded = 'true';
    fill(row.details, rayDetails(this.about, row.ray, candidates, this.trace));
    requestAnimationFrame(() => {
      // Where the whole page scrolls, the picture must stay under the pointer.
      if (document.documentElement.scrollHeight <= innerHeight) row.head.scrollIntoView({ block: 'nearest' });
    });
  }

  private type(event: KeyboardEvent): void {
    const rows = [...this.rows.values()];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const place = rows.findIndex(({ head }) => head === event.target);
    const next = step && place >= 0 && rows[place + step];

    if (!next) return;
    event.preventDefault();
    next.head.focus();
    this.onSelect(next.ray);
  }
}
