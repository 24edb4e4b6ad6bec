CREATE VIEW segments (
  -- One row for each launch, or whatever span the application marked.  Without marks, a whole log.
  id,                  -- From 1.
  label,               -- NULL if it was given none.
  source,              -- The name of the file that it came from.
  first_query_id,      -- Its queries' IDs run from here; NULL if it has none.
  last_query_id,       -- To here.
  first_candidate_id,  -- Likewise, for its candidates.
  last_candidate_id,   -- Likewise.
  queries_lost,        -- Dropped, truncated or malformed; NULL if that cannot be counted.
  candidates_lost,     -- Likewise; NULL too if candidates were not logged.
  may_lack_queries,    -- 1 if some were lost, or the log is full and has no counters.
  may_lack_candidates, -- Likewise.
  lacks_queries,       -- 1 if some are known to be lost, even where they cannot be counted.
  frame,               -- From 1; NULL if the capture does not say.
  launch_width,        -- In threads, if the application gave it; else NULL.
  launch_height,       -- Likewise.
  launch_depth,        -- Likewise.
  max_recursion,       -- As its ray tracing pipeline declares it; NULL if the capture does not say.
  miss_records,        -- In its miss table, likewise.
  hit_group_records    -- In its hit group table, likewise.
) AS
SELECT id, label, source, first_query_id, last_query_id, first_candidate_id, last_candidate_id,
       queries_lost, candidates_lost, coalesce(queries_lost > 0, NOT has_all_queries),
       coalesce(candidates_lost > 0, NOT has_all_candidates AND first_candidate_id IS NOT NULL),
       lacks_queries, frame, width, height, depth, max_recursion, miss_records, hit_group_records
FROM segment;

CREATE VIEW stats (
  -- How much was decoded, linked and lost.
  name,    -- Such as queries_dropped.
  value,   -- NULL if it cannot be known, as without counters.
  meaning  -- A line of explanation.
) AS
SELECT name, value, meaning FROM statistic;

CREATE VIEW unlogged (
  -- What `pixlog capture` could not log.  It was left unchanged, and any rays of it are not in the trace.
  what,    -- A shader, pipeline or launch.
  reason,  -- In words.
  count    -- How often that was reported.
) AS
SELECT what, reason, count(*) FROM pixlog_unlogged GROUP BY what, reason ORDER BY min(rowid);

CREATE VIEW site_totals (
  -- One row for each site that is in a side table or has records.  Needs no scan of the logs.
  site_id,          -- Joins to sites.id.
  location,         -- file:line; NULL without debug information.
  rays,             -- Rows in queries.
  hits,             -- Of triangles and procedural primitives.
  misses,           -- Rays known to have hit nothing.
  unknown,          -- Rays whose result was not read.
  candidates,       -- Rows in candidates, linked or not.  NULL if candidates were not logged.
  min_t_hit,        -- NULL without hits.
  max_t_hit,        -- Likewise.
  min_dir_length,   -- NULL without rays.
  max_dir_length    -- Likewise.
) AS
WITH rays AS (
  SELECT site_id, sum(records) AS rays,
         sum(records) FILTER (WHERE outcome IN ('triangle', 'procedural', 'hit')) AS hits,
         sum(records) FILTER (WHERE outcome = 'miss') AS misses,
         sum(records) FILTER (WHERE outcome = 'unknown') AS unknown,
         min(min_t_hit) AS min_t_hit, max(max_t_hit) AS max_t_hit,
         min(min_length) AS min_length, max(max_length) AS max_length, sum(counted) AS counted
  FROM query_totals GROUP BY site_id),
offered AS (SELECT site_id, sum(records) AS candidates FROM candidate_totals GROUP BY site_id),
ids AS (SELECT id AS site_id FROM site UNION SELECT site_id FROM rays
        UNION SELECT site_id FROM offered)
SELECT site_id, file || coalesce(':' || line, ''),
       coalesce(rays, 0), coalesce(hits, 0), coalesce(misses, 0), coalesce(unknown, 0),
       coalesce(candidates, iif(counted = 0, NULL, 0)), min_t_hit, max_t_hit, min_length, max_length
FROM ids
LEFT JOIN site ON site.id = site_id
LEFT JOIN rays USING (site_id)
LEFT JOIN offered USING (site_id);

CREATE VIEW ray_totals (
  -- Totals for groups of like rays, several to a site.  Needs no scan of the logs.
  segment_id,      -- Joins to segments.id.
  site_id,         -- Joins to sites.id.
  rays,            -- Rows in queries.
  hits,            -- Of those, the ones that hit.
  unfinished,      -- And the ones whose result was not read.
  counted,         -- And the ones that have a candidate_count.
  candidates,      -- The sum of those counts.
  min_t_hit,       -- NULL without hits.
  max_t_hit,       -- Likewise.
  min_dir_length,  -- NULL if every direction has a NaN.
  max_dir_length,  -- Likewise.
  flags,           -- The same for all of the group, and as in queries.
  mask,            -- Likewise.
  outcome,         -- Likewise.
  reason,          -- Likewise.
  has_nan,         -- Likewise.
  min_t_min,       -- NULL if none is known.
  max_t_min,       -- Likewise.
  min_t_max,       -- Likewise.
  max_t_max,       -- Likewise.
  min_depth,       -- Likewise.
  max_depth,       -- Likewise.
  in_waves,        -- Rays whose wave is known.
  lanes,           -- The sum of the sizes of the waves whose first ray is in the group.
  max_origin,      -- The greatest size of a coordinate of an origin; NULL if that is not known.
  hits_parent      -- Rays that hit the primitive that their parent did.
) AS
SELECT segment_id, site_id, records, records * (outcome IN ('triangle', 'procedural', 'hit')),
       records * (outcome = 'unknown'), counted, candidates, min_t_hit, max_t_hit,
       min_length, max_length, flags, mask, outcome, reason, has_nan,
       min_t_min, max_t_min, min_t_max, max_t_max, min_depth, max_depth, in_waves, lanes, max_origin, hits_parent
FROM query_totals;

CREATE VIEW candidate_groups (
  -- Totals for groups of like candidates.  Needs no scan of the logs.
  segment_id,  -- Joins to segments.id.
  site_id,     -- Joins to sites.id.
  candidates,  -- Rows in candidates.
  flags,       -- The same for all of the group, and as in candidates.
  mask,        -- Likewise.
  kind,        -- Likewise.
  link,        -- Likewise.
  has_nan,     -- Likewise.
  commits      -- Of the candidates, those that are known to have been committed.
) AS
SELECT segment_id, site_id, records, flags, mask, kind, link, has_nan, committed FROM candidate_totals;

CREATE VIEW instance_candidates (
  -- How many candidates each instance gave each site.  Needs no scan of the logs.
  site_id,    -- Joins to sites.id.
  instance,   -- InstanceIndex; NULL if the log does not say.
  candidates  -- Linked or not.
) AS
SELECT site_id, instance, records FROM instance_totals;

CREATE VIEW shader_runs (
  -- How often each site's rays ran each shader of a pipeline.  Needs no scan of the logs.
  segment_id,  -- Joins to segments.id.
  site_id,     -- Joins to sites.id.
  shader_id,   -- Joins to ray_shaders.id.
  decision,    -- As in candidates; NULL for a closest-hit or miss shader.
  runs         -- Rows in queries or candidates.
) AS
SELECT segment_id, site_id, shader_id, decision, runs FROM pixlog_shader_totals;
