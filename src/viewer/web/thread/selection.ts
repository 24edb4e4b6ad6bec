// The rays of the selected thread, for every screen that shows them.
import { type Options, type Work, ask } from '../server';
import { FILTER, choices, choose, chosen } from '../shared/address';
import type { Crossing, Place, Ray, Rays, Real } from '../shared/answers';
import { threadOf } from '../shared/format';

export interface Story {
  rays: Rays;
  /** Each ray follows its parent. A row without a query stands for the values before any ray. */
  tree: { query_id: number | null; segment_id: number; level: number }[];
  command?: string;
}

export interface Why {
  explained: {
    structure_id: number | null;
    hindrance: string | null;
    is_stale: number | null;
    unknown_instances: number | null;
    nearest_instance: number | null;
    nearest_name: string | null;
    nearest_t: Real;
    gap: Real;
  }[];
  crossings: Crossing[];
}

export function hasSelection(): boolean {
  return Boolean(chosen('thread') || chosen('query'));
}

export function storyOptions(): Options {
  const scope = chosen('scope');

  if (!chosen('thread')) return choices('query');
  if (scope === 'thread') return choices('thread', 'frame', 'segment', 'mix-sizes');
  if (scope) return { ...choices('thread'), segment: scope, 'mix-sizes': 1 };
  return choices('thread', ...FILTER, 'mix-sizes');
}

/** A ray that is selected alone gets its thread, if that is known. The address then asks anew. */
export async function askForStory(options: Options, work: Work): Promise<Story> {
  if (options.thread) return ask<Story>('thread', options, work);

  const answer = await ask<Story & { place: [Place & { segment_id: number }] }>('ray', options, work);
  const [place] = answer.place;

  if (!threadOf(place)) return answer;
  choose({ thread: threadOf(place), scope: place.segment_id }, 'small');
  return ask<Story>('thread', storyOptions(), work);
}

/** By default the first that breaks a rule, or else the first. */
export function selectedRay({ queries, findings }: Rays): Ray | undefined {
  const find = (id?: number) => queries.find((ray) => ray.id === id);

  return find(Number(chosen('query'))) ?? find(findings[0]?.query_id) ?? queries[0];
}

/** Crossings that follow each other on one object, and for one reason, belong together. */
export function runsOf(crossings: Crossing[]): Crossing[][] {
  const runs: Crossing[][] = [];

  for (const crossing of crossings) {
    const run = runs.at(-1);

    if (run?.[0]?.instance === crossing.instance && run[0].reason === crossing.reason) run.push(crossing);
    else runs.push([crossing]);
  }
  return runs;
}
