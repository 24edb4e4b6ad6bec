// The commands' JSON, as far as the page reads it.

/** JSON has infinity as text. A recorded float is null if it was NaN. */
export type Real = number | string | null;

export interface Loss {
  name: string;
  kind: 'lost' | 'doubtful' | 'chosen' | 'note';
  value: number | null;
  meaning: string;
  remedy: string | null;
}

export interface Place {
  x: number | null;
  y: number | null;
  z: number | null;
}

export interface Finding extends Place {
  rule: string;
  severity: 'error' | 'warning' | 'note';
  site_id: number | null;
  site_name: string | null;
  count: number | null;
  example_query_id: number | null;
  advice: string;
  segment_id: number | null;
  segment_label: string | null;
  segments: number | null;
  detail: string | null;
  may_be_stale: number | null;
  allowed: number;
}

type Ranges<Name extends string> = Record<`${'min' | 'max'}_${Name}`, Real>;

export interface SiteTotals extends Ranges<'t_hit' | 'dir_length'> {
  kind: 'inline' | 'pipeline' | null;
  site: number;
  site_name: string | null;
  rays: number;
  hit_rate: number | null;
  least_hit_rate: number | null;
  candidates_per_ray: number | null;
  unfinished_share: number | null;
}

export interface SiteSetup extends Ranges<'t_min' | 't_max' | 'depth'> {
  site: number;
  flags: string | null;
  masks: string | null;
  wave_fullness: number | null;
  wave_coherence: number | null;
}

export interface Segment {
  segment: number;
  label: string | null;
  rays: number;
  queries_lost: number | null;
  candidates_lost: number | null;
  frame: number | null;
  launch: string | null;
}

export interface Summary {
  sites: SiteTotals[];
  setups: SiteSetup[];
  instances: { instance: number; name: string | null; candidates: number; share: number }[];
  segments: Segment[];
  shaders: {
    shader: number;
    name: string | null;
    stage: string;
    location: string | null;
    runs: number;
    accepted_share: number | null;
  }[];
  unlogged: { what: string; reason: string; count: number }[];
  losses: Loss[];
}

export interface Primitive {
  instance: number | null;
  instance_name: string | null;
  instance_id: number | null;
  geometry: number | null;
  geometry_name: string | null;
  primitive: number | null;
  front_face: number | null;
}

export interface Line extends Record<`${'origin' | 'dir'}_${'x' | 'y' | 'z'}`, Real> {
  id: number;
  t_min: Real;
  t_max: Real;
  t_hit: Real;
  outcome: 'triangle' | 'procedural' | 'miss' | 'unknown' | 'hit';
}

/** The shader of a pipeline that ran for a ray or a candidate. */
export interface Shaded {
  shader_id: number | null;
  shader: string | null;
}

export interface Ray extends Line, Place, Primitive, Shaded {
  segment_id: number;
  segment_label: string | null;
  site_id: number;
  site_location: string | null;
  site_inlined_at: string | null;
  reason: 'completed' | 'aborted' | 'retraced' | 'exited';
  mask: number | null;
  flag_names: string;
  nan_fields: string | null;
  candidate_count: number | null;
  parent_id: number | null;
  wave: number | null;
  lane: number | null;
  kind: 'inline' | 'pipeline';
  hit_group_offset: number | null;
  hit_group_stride: number | null;
  miss_index: number | null;
  recursion: number | null;
}

export interface Candidate extends Primitive, Shaded {
  id: number;
  query_id: number | null;
  site_id: number;
  link: string;
  kind: 'triangle' | 'procedural' | 'unknown';
  t: Real;
  u: Real;
  v: Real;
  committed: number | null;
  committed_t: Real;
  decision: 'unknown' | 'unreported' | 'ignored' | 'accepted' | 'ended' | null;
  is_hit?: number;
}

export interface Value {
  id: number;
  query_id: number | null;
  segment_id: number;
  name: string;
  value: Real;
  location: string | null;
}

export interface Breach extends Pick<Finding, 'rule' | 'severity' | 'advice' | 'detail' | 'may_be_stale'> {
  query_id: number;
}

export interface Crossing {
  query_id: number;
  instance: number;
  name: string | null;
  geometry: number;
  primitive: number;
  t: Real;
  verdict: string;
  reason: string;
}

export interface Rays {
  losses: Loss[];
  queries: Ray[];
  candidates: Candidate[];
  unlinked_candidates: Candidate[];
  values: Value[];
  findings: Breach[];
  passed?: Crossing[];
}
