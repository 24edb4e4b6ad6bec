CREATE VIEW candidates AS SELECT
  -- One row for each Proceed that returned true, and each run of an any-hit or intersection shader.
  id,               -- Place in the log, from 1.
  query_id,         -- Joins to queries.id; NULL if the link is ambiguous or orphan.
  @words(link)
    AS link,        -- exact, inferred, ambiguous or orphan.
  ordinal,          -- Within its query, from 0.  NULL if an ambiguous candidate may come before it.
  segment_id,       -- Joins to segments.id.
  @columns(candidates site_id subcall invocation)
  x,                -- As in queries.
  y,                -- As in queries.
  z,                -- As in queries.
  @columns(candidates kind t u v instance geometry primitive)
  @words(kind) = 'triangle' OR non_opaque_box
    AS non_opaque,  -- 0 only for an opaque procedural primitive; NULL in an intersection shader.
  @columns(candidates mask flags as_index)
  marks > 3
    AS has_nan,     -- 1 if a triangle's t, u or v is NaN.
  iif(flags, (SELECT names FROM flag_set WHERE flag_set.flags = log.flags),
      (SELECT names FROM flag_set AS few WHERE few.flags = 0))
    AS flag_names,  -- As in queries.
  @include(labels)
  @other_columns(candidates)
  , @include_or_null(pipeline shader)
    AS shader       -- The any-hit or intersection shader; NULL for an inline ray.
FROM candidate_log AS log;

CREATE VIEW possible_owners (
  -- One row for each query that could own an ambiguous candidate.
  candidate_id,  -- Joins to candidates.id.
  query_id       -- Joins to queries.id.
) AS
SELECT c.id, q.id
FROM candidate_log AS c
JOIN query_log AS q ON q.x = c.x AND q.y = c.y AND q.z IS c.z
WHERE c.query_id IS NULL AND c.x IS NOT NULL AND q.id BETWEEN c.first_owner AND c.last_owner
  AND (q.site_id, q.subcall, q.invocation) = (c.site_id, c.subcall, c.invocation)
UNION ALL
SELECT c.id, q.id
FROM candidate_log AS c
CROSS JOIN query_log AS q ON q.raw_identity = c.raw_identity
WHERE q.id BETWEEN c.first_owner AND c.last_owner
  AND (q.site_id, q.subcall, q.invocation) = (c.site_id, c.subcall, c.invocation)
UNION ALL
-- A pipeline's shader knows only the ray.
SELECT c.id, q.id
FROM candidate_log AS c CROSS JOIN query_log AS a ON a.id = c.first_owner
CROSS JOIN query_log AS q ON q.id BETWEEN c.first_owner AND c.last_owner
WHERE c.shader_id IS NOT NULL AND q.miss_index IS NOT NULL
  AND (q.x, q.y, q.z, q.raw_identity, q.origin_x, q.origin_y, q.origin_z, q.dir_x, q.dir_y, q.dir_z, q.t_min, q.flags & 0xFF) IS
      (a.x, a.y, a.z, a.raw_identity, a.origin_x, a.origin_y, a.origin_z, a.dir_x, a.dir_y, a.dir_z, a.t_min, a.flags & 0xFF);
