CREATE MATERIALIZED VIEW rules (
  -- What `pixlog check` looks for.  Each is a file of SQL in the folder checks.
  rule,      -- Its name.
  severity,  -- error: the shader or the driver breaks the specification.  warning: legal, but suspect.
  advice     -- What happened, and what to do.
) AS VALUES
  @rules();

CREATE VIEW checked_queries AS SELECT
  -- The columns of queries, and these, which rules about a ray's result build on.
  *,
  @judge(numbers)
    AS number_rule,  -- A rule that its origin, direction, tMin or tMax breaks; NULL if none.
  @judge(flags)
    AS flag_rule,    -- A rule that its flags break; NULL if none.
  @judge() IS NULL
    AS sound,        -- 1 if it breaks none of those.  Otherwise that is the cause of its result.
  (SELECT size FROM site_segments AS s WHERE s.segment_id = q.segment_id AND s.site_id = q.site_id)
    AS scene_size    -- As `size` in site_segments.
FROM queries AS q;

CREATE VIEW checked_candidates AS SELECT
  -- The columns of candidates, and this.
  *,
  coalesce((SELECT sound FROM checked_queries WHERE id = query_id), @judge(flags) IS NULL)
    AS sound  -- As that of its query; without a link, only its flags are judged.
FROM candidates;

CREATE VIEW query_findings (
  -- One row for each ray, or whatever else a rule is about, and each rule that it breaks.
  rule,        -- Joins to rules.rule.
  query_id,    -- Joins to queries.id; NULL for a candidate without a link, or if no ray is at fault.
  segment_id,  -- Joins to segments.id.
  site_id,     -- Joins to sites.id.
  x,           -- As in queries.
  y,           -- As in queries.
  z,           -- As in queries.
  count,       -- 1, unless the rule counts something else, such as lost rays.
  detail       -- What the rule adds, such as the fields that are NaN; else NULL.
) AS
SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL WHERE 0
@breaches();

CREATE VIEW findings (
  -- One row for each rule and each site that breaks it.  `pixlog check` is faster.
  rule,              -- Joins to rules.rule.
  severity,          -- error or warning.
  site_id,           -- Joins to sites.id; NULL if the finding is about no site.
  count,             -- Of rays; of candidates, where those break the rule.
  example_query_id,  -- The first; NULL if no linked ray breaks it.
  x,                 -- The example's thread.
  y,                 -- Likewise.
  z,                 -- Likewise.
  location,          -- file:line; NULL without debug information.
  advice,            -- As in rules.
  segment_id,        -- The example's segment.
  segment_label,     -- Its label.
  segments,          -- The number of segments that break the rule.
  detail,            -- Those of query_findings, with "; " between; the first few, if there are many.
  site_name,         -- As in site_names.
  may_be_stale       -- 1 if the example's log has no counters, so that it may be from an earlier run.
) AS
WITH pixlog_breaches AS (SELECT * FROM query_findings CROSS JOIN rules USING (rule))
@include(findings);
