CREATE VIEW queries (
  -- One row for each TraceRayInline: the ray, and what became of it.
  id,               -- Place in the log, from 1.
  segment_id,       -- Joins to segments.id.
  site_id,          -- Joins to sites.id.
  subcall,          -- The index given when the shader was instrumented.
  invocation,       -- The invocation's traces before this one, modulo 256.
  x,                -- The thread.  NULL if the stage is unknown or the identity invalid or cut.
  y,                -- Likewise.
  z,                -- Likewise; also NULL for a pixel whose sample was not recorded.
  origin_x,         -- Any float of the ray is NULL if it was NaN; see nan_fields.
  origin_y,         -- Likewise.
  origin_z,         -- Likewise.
  dir_x,            -- The direction, of any length; t counts in multiples of it.
  dir_y,            -- Likewise.
  dir_z,            -- Likewise.
  t_min,            -- Where the ray starts.
  t_max,            -- Where it ends.  NULL on a hit, whose tMax is not recorded.
  t_hit,            -- NULL without a hit.
  outcome,          -- triangle, procedural, miss, or unknown if the result was not read.
  reason,           -- How the query ended: completed, aborted, retraced or exited.
  instance,         -- InstanceIndex of the hit; NULL without one.
  geometry,         -- GeometryIndex of the hit.
  primitive,        -- PrimitiveIndex of the hit.
  mask,             -- The ray's instance mask.
  flags,            -- The call's ray flags, OR the template's.
  as_index,         -- Index of the acceleration structure; NULL if constant or unknown.
  has_nan,          -- 1 if a recorded float is NaN.
  candidate_count,  -- Linked candidates.  NULL if not logged, or if an ambiguous one may be its own.
  flag_names,       -- Such as FORCE_OPAQUE|SKIP_TRIANGLES, or NONE.
  nan_fields,       -- The columns that were NaN, separated by spaces; NULL if none.
  instance_name,    -- From `names`; NULL if it has none.
  geometry_name     -- Likewise.
) AS
SELECT
  id, segment_id, site_id, bits >> 35 & 0xFFFF, bits >> 16 & 255, x, y, z,
  origin_x / 0x2000000, origin_y / 0x2000000, origin_z / 0x2000000,
  dir_x / 0x80000000, dir_y / 0x80000000, dir_z / 0x80000000,
  t_min / 0x2000000000,
  CASE WHEN bits & 3 = 0 THEN t / 0x1000000 END,
  CASE WHEN instance IS NOT NULL THEN t / 0x1000000 END,
  CASE bits & 11 WHEN 0 THEN 'miss' WHEN 1 THEN 'triangle' WHEN 2 THEN 'procedural'
                 ELSE 'unknown' END,
  CASE bits & 12 WHEN 0 THEN 'completed' WHEN 4 THEN 'aborted' WHEN 8 THEN 'retraced'
                 ELSE 'exited' END,
  instance, geometry, primitive, bits >> 8 & 255, flags, as_index,
  bits & 0x7F8000000 <> 0,
  candidate_count,
  iif(flags, (SELECT names FROM flag_set WHERE flag_set.flags = query_log.flags), 'NONE'),
  CASE WHEN bits & 0x7F8000000 THEN rtrim(
    iif(bits >> 27 & 1, 'origin_x ', '') || iif(bits >> 28 & 1, 'origin_y ', '') ||
    iif(bits >> 29 & 1, 'origin_z ', '') || iif(bits >> 30 & 1, 't_min ', '') ||
    iif(bits >> 31 & 1, 'dir_x ', '') || iif(bits >> 32 & 1, 'dir_y ', '') ||
    iif(bits >> 33 & 1, 'dir_z ', '') || iif(bits >> 34 & 1, iif(bits & 3, 't_hit', 't_max'), ''))
  END,
  iif(instance IS NOT NULL AND (SELECT count(*) FROM (SELECT 1 FROM name LIMIT 1)),
      (SELECT name FROM name WHERE name.instance = query_log.instance AND name.geometry = -1), NULL),
  iif(instance IS NOT NULL AND (SELECT count(*) FROM (SELECT 1 FROM name LIMIT 1)),
      (SELECT name FROM name WHERE (name.instance, name.geometry) = (query_log.instance, query_log.geometry)), NULL)
FROM query_log;
