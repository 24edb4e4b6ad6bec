// The list of a structure's instances, and all that is known of the picked one.
import { type Work, ask } from '../server';
import { choose, chosen, link, selectRay } from '../shared/address';
import type { Real } from '../shared/answers';
import { type Child, button, facts, h, note, section } from '../shared/dom';
import { count, counted, hex, instanceName, short } from '../shared/format';
import { heading, termsOfKind } from '../shared/terms';
import { Slot } from '../slot';
import { floats } from '../thread/ray';

interface Instance extends Record<`m${0 | 1 | 2}${0 | 1 | 2 | 3}`, Real> {
  instance: number;
  name: string | null;
  instance_id: number;
  mask: number;
  flags: number;
  address: number | null;
  transform_fault: string | null;
  determinant: number | null;
  primitives: number | null;
}

interface ObjectAnswer {
  instances: Instance[];
  obstacles: { site_id: number; reason: string; rays: number; example_query_id: number }[];
}

function flagNames(flags: number): string {
  const named = termsOfKind('instance flag').filter(({ bit }) => flags & bit);
  const others = named.reduce((rest, { bit }) => rest - bit, flags);

  return [...named.map(({ name }) => name), ...(others ? [hex(others)] : [])].join(' | ') || 'none';
}

function describe(row: Instance): Child {
  const absence = row.address === null ? 'none: it is inactive' : 'not recorded';

  return facts(
    ['Index', row.instance],
    [heading('ID'), row.instance_id],
    ['Mask', h('code', '', hex(row.mask))],
    ['Flags', h('code', '', flagNames(row.flags))],
    ['Place', floats([row.m03, row.m13, row.m23], short)],
    ['Transform', row.transform_fault ?? ((row.determinant ?? 0) < 0 && 'mirrored')],
    ['Primitives', row.primitives === null ? absence : count(row.primitives)],
  );
}

export interface ObjectActions {
  frame(instance: number): void;
  toggle(instance: number): void;
  isHidden(instance: number): boolean;
}

export class Objects {
  private readonly picked = new Slot('Reading the instance');
  private readonly hits = new Slot('Finding its rays');
  private readonly list = new Slot('Listing instances');
  private readonly search = h('input', {
    type: 'search',
    placeholder: 'Name or index',
    ariaLabel: 'Find an instance',
  });
  readonly element = h(
    'div',
    'objects',
    this.picked.element,
    this.hits.element,
    h('h2', '', 'Instances'),
    this.search,
    this.list.element,
  );

  private structure = 0;

  constructor(private readonly actions: ObjectActions) {
    this.search.oninput = () => this.update(this.structure);
  }

  update(structure: number): void {
    const [instance, search] = [chosen('instance'), this.search.value.trim()];

    this.structure = structure;
    this.picked.show([structure, instance], async (work) => instance && this.details(instance, work));
    this.list.show([structure, search], async (work) => {
      const answer = await ask<{ instances: Instance[]; is_cut: boolean }>(
        'instances',
        { structure, search },
        work,
      );
      const links = answer.instances.map(({ instance, name, mask }) =>
        link({ instance }, instanceName(instance, name), h('span', 'quiet code', hex(mask))),
      );

      return [h('div', 'list', links), answer.is_cut && note('There are more; search for them.')];
    });
  }

  /** `hits` gives the number of rays that hit the picked instance, and some of them. */
  showHits(inputs: unknown, hits?: (work: Work) => Promise<{ total: number; rays: { id: number }[] }>): void {
    this.hits.show(inputs, async (work) => {
      if (!hits) return null;

      const { total, rays } = await hits(work);
      const examples = rays
        .slice(0, 3)
        .map(({ id }, i) => [i ? ', ' : ', such as ', link(selectRay(id), id)]);

      return h('p', 'section', `${counted(total, 'chosen ray')} hit it`, examples, '.');
    });
  }

  private async details(instance: string, work: Work): Promise<Child> {
    const options = { structure: this.structure, instance };
    const { instances, obstacles } = await ask<ObjectAnswer>('instance', options, work);
    const [row] = instances;

    if (!row) return note(`This structure has no instance ${instance}.`);

    const verb = () => (this.actions.isHidden(row.instance) ? 'Show' : 'Hide');
    const toggle = button(verb(), () => {
      this.actions.toggle(row.instance);
      toggle.textContent = verb();
    });

    return section(
      instanceName(row.instance, row.name),
      describe(row),
      h(
        'div',
        'tabs',
        button('Zoom to', () => this.actions.frame(row.instance)),
        toggle,
        button('✕', () => choose({ instance: '' }), 'Pick nothing'),
      ),
      obstacles.map(({ site_id, reason, rays, example_query_id: id }) =>
        h(
          'p',
          'obstacle',
          `Site ${site_id}: at least ${counted(rays, 'ray')} passed through it, such as `,
          link(selectRay(id), id),
          h('span', 'quiet', reason),
        ),
      ),
    );
  }
}
