// The lines that a thread ran, and the variables that each changed, as `pixlog steps` has them.
import { type Options, type Work, ask } from '../server';
import { link, selectRay } from '../shared/address';
import type { Real } from '../shared/answers';
import { type Child, button, h } from '../shared/dom';
import { exact } from '../shared/format';
import { Slot } from '../slot';

interface Step {
  invocation: number;
  place: string | null;
  inlined_at: string | null;
  depth: number | null;
  source: string | null;
  variable: string | null;
  register: number | null;
  value: Real;
  is_nan: number;
  type: string | null;
  text: string | null;
  query_id: number | null;
  /** Whether its value is news. */
  is_shown: number;
  remark: string | null;
}

const DEEPEST = 8;

function valueOf({ value, is_nan, type }: Step): Child {
  if (is_nan) return h('strong', 'nan', 'NaN');
  if (value === null) return 'unknown';
  return type?.startsWith('bool') ? String(Boolean(value)) : exact(value);
}

function stepLines(step: Step, before?: Step): Child {
  const starts = step.invocation !== before?.invocation;
  const moves = starts || step.place !== before.place || step.inlined_at !== before.inlined_at;
  const line = (style: string, ...content: Child[]) => {
    const element = h('div', style, content);

    element.style.setProperty('--level', String(Math.min(step.depth ?? 0, DEEPEST)));
    return element;
  };

  return [
    starts && line('quiet', `Invocation ${step.invocation}`),
    moves && step.place && line('line', step.source, h('span', 'quiet', step.place)),
    step.query_id !== null &&
      line('change', 'traces ', link(selectRay(step.query_id), `ray ${step.query_id}`)),
    Boolean(step.is_shown) &&
      line(
        'change',
        step.register !== null && [`${step.variable ?? `r${step.register}`} = `, valueOf(step), ' '],
        step.remark && h('span', 'badge error', step.remark),
        !step.variable && step.text && h('span', 'quiet', ` ; ${step.text}`),
      ),
  ];
}

/** Null if there are none. With a thread, they are those of the invocations that traced its rays. */
export async function stepList(options: Options, work: Work, skip = 0, last?: Step): Promise<Child> {
  const { steps, is_cut } = await ask<{ steps: Step[]; is_cut: boolean }>(
    'steps',
    { ...options, skip },
    work,
  );
  const rest = new Slot('Reading steps');
  const more = button('Show more steps', () => {
    more.remove();
    rest.show(skip, (work) => stepList(options, work, skip + steps.length, steps.at(-1)));
  });
  const lines = steps.map((step, i) => stepLines(step, steps[i - 1] ?? last));

  return steps.length ? [h('div', 'steps code', lines), is_cut && [more, rest.element]] : null;
}
