CREATE VIEW candidates (
  -- One row for each Proceed that returned true.  Opaque triangles never become candidates.
  id,             -- Place in the log, from 1.
  query_id,       -- Joins to queries.id; NULL if the link is ambiguous or orphan.
  link,           -- exact, inferred, ambiguous or orphan.
  ordinal,        -- Within its query, from 0.  NULL if an ambiguous candidate may come before it.
  segment_id,     -- Joins to segments.id.
  site_id,        -- Joins to sites.id.
  subcall,        -- As in queries.
  invocation,     -- As in queries.
  x,              -- As in queries.
  y,              -- As in queries.
  z,              -- As in queries.
  kind,           -- triangle or procedural.
  t,              -- A triangle's distance; NULL for a procedural candidate, or if NaN.
  u,              -- A triangle's first barycentric, likewise.
  v,              -- Its second.
  instance,       -- InstanceIndex.
  geometry,       -- GeometryIndex.
  primitive,      -- PrimitiveIndex.
  non_opaque,     -- 0 only for an opaque procedural primitive.
  mask,           -- Of its ray.
  flags,          -- Of its ray.
  as_index,       -- As in queries; NULL too in a record that names its query instead.
  has_nan,        -- 1 if a triangle's t, u or v is NaN.
  flag_names,     -- As in queries.
  instance_name,  -- As in queries.
  geometry_name   -- As in queries.
) AS
SELECT
  id, query_id,
  CASE bits & 12 WHEN 0 THEN 'exact' WHEN 4 THEN 'inferred' WHEN 8 THEN 'ambiguous'
                 ELSE 'orphan' END,
  ordinal, segment_id, site_id, bits >> 35 & 0xFFFF, bits >> 16 & 255, x, y, z,
  iif(bits & 1, 'triangle', 'procedural'),
  t / 0x1000000, u / 0x80000000, v / 0x80000000,
  instance, geometry, primitive, bits >> 26 & 1, bits >> 8 & 255, flags, as_index,
  bits & 0x7F8000000 <> 0,
  iif(flags, (SELECT names FROM flag_set WHERE flag_set.flags = candidate_log.flags), 'NONE'),
  iif(instance IS NOT NULL AND (SELECT count(*) FROM (SELECT 1 FROM name LIMIT 1)),
      (SELECT name FROM name WHERE name.instance = candidate_log.instance AND name.geometry = -1), NULL),
  iif(instance IS NOT NULL AND (SELECT count(*) FROM (SELECT 1 FROM name LIMIT 1)),
      (SELECT name FROM name WHERE (name.instance, name.geometry) = (candidate_log.instance, candidate_log.geometry)), NULL)
FROM candidate_log;

CREATE VIEW possible_owners (
  -- One row for each query that could own an ambiguous candidate.
  candidate_id,  -- Joins to candidates.id.
  query_id       -- Joins to queries.id.
) AS
-- The mask picks the sub-call and the invocation counter out of `bits`.
SELECT c.id, q.id
FROM candidate_log AS c
JOIN query_log AS q ON q.x = c.x AND q.y = c.y AND q.z IS c.z
WHERE c.query_id IS NULL AND c.x IS NOT NULL AND q.id BETWEEN c.first_owner AND c.last_owner
  AND q.site_id = c.site_id AND q.bits & 0x7FFF800FF0000 = c.bits & 0x7FFF800FF0000
UNION ALL
SELECT c.id, q.id
FROM candidate_log AS c
CROSS JOIN query_log AS q ON q.raw_identity = c.raw_identity
WHERE q.id BETWEEN c.first_owner AND c.last_owner
  AND q.site_id = c.site_id AND q.bits & 0x7FFF800FF0000 = c.bits & 0x7FFF800FF0000;
