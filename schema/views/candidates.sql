CREATE VIEW candidates AS SELECT
  -- One row for each Proceed that returned true.  Opaque triangles never become candidates.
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
    AS non_opaque,  -- 0 only for an opaque procedural primitive.
  @columns(candidates mask flags as_index)
  nans <> 0
    AS has_nan,     -- 1 if a triangle's t, u or v is NaN.
  iif(flags, (SELECT names FROM flag_set WHERE flag_set.flags = log.flags),
      (SELECT names FROM flag_set WHERE flag_set.flags = 0))
    AS flag_names,  -- As in queries.
  @include(labels)
  @other_columns(candidates)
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
  AND (q.site_id, q.subcall, q.invocation) = (c.site_id, c.subcall, c.invocation);
