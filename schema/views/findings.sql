CREATE VIEW rules (
  -- What `pixlog check` looks for.
  rule,      -- Its name.
  severity,  -- error: the shader or the driver breaks the specification.  warning: legal, but suspect.
  advice     -- What happened, and what to do.
) AS VALUES
  ('nan_ray', 'error',
   'The ray has a NaN. Look for 0/0, normalize() of a zero vector or sqrt() of a negative number.'),
  ('negative_t_min', 'error', 'TMin is below 0. Clamp it, or move the origin back instead.'),
  ('t_min_above_t_max', 'error',
   'TMin is above TMax. They may be swapped, or an offset may exceed the distance: skip such rays.'),
  ('unknown_flags', 'error',
   'The flags have bits that no RAY_FLAG has. Check that the flags and the mask are not swapped.'),
  ('skip_closest_hit_flag', 'error',
   'RAY_FLAG_SKIP_CLOSEST_HIT_SHADER is not allowed in a ray query. Remove it.'),
  ('conflicting_flags', 'error',
   'Two flags exclude each other. Check those of the call together with those of the RayQuery type.'),
  ('hit_before_t_min', 'error',
   'A procedural hit is nearer than TMin. Compare t with RayTMin() before you commit it.'),
  ('nan_hit', 'error', 'The hit distance is NaN. Check the t that the shader commits.'),
  ('driver_ignores_mask', 'error',
   'A ray with mask 0 met an instance. Report it to the makers of the driver.'),
  ('driver_ignores_skip', 'error',
   'A ray met the kind of geometry that its flags skip. Report it to the makers of the driver.'),
  ('driver_offers_triangle', 'error',
   'A triangle was a candidate under FORCE_OPAQUE or CULL_NON_OPAQUE. Report it to the makers of the driver.'),
  ('driver_invents_hit', 'error',
   'A procedural hit was never a candidate. Report it to the makers of the driver.'),
  ('zero_direction', 'warning', 'The direction is 0. Skip the ray where its two ends are one point.'),
  ('infinite_direction', 'warning', 'The direction is infinite. Look for a division by 0.'),
  ('infinite_origin', 'warning',
   'The origin is infinite. It may come from the distance of an earlier ray that missed.'),
  ('mask_zero', 'warning', 'The instance mask is 0, so nothing can be hit. Set it; 0xFF selects all.'),
  ('self_hit', 'warning',
   'The ray hits the surface that it starts on. Move the origin along the normal, or raise TMin.'),
  ('overshoot', 'warning',
   't counts in lengths of the direction, so the ray does not end at its target. Normalize the direction, or use a TMax of 1.'),
  ('single_proceed', 'warning',
   'Proceed() returned true and was not called again. Loop until it is false, or use FORCE_OPAQUE.'),
  ('left_open', 'warning',
   'The query was left before Proceed() returned false. Finish the loop, or call Abort().'),
  ('never_commits', 'warning',
   'No candidate of this site became a hit. Commit those that count, or mark the geometry opaque.'),
  ('never_hits', 'warning',
   'No ray of this site hit. Check its mask, its TMax, the space of its rays and the bound structure.');

CREATE VIEW checked_queries (
  -- Each query's inputs, judged.  An unsound ray gets no finding about its result: this is the cause.
  id,           -- Joins to queries.id.
  number_rule,  -- The rule that its origin, direction, tMin or tMax breaks; NULL if none.
  flag_rule,    -- The rule that its flags break; NULL if none.
  length2       -- The square of the direction's length.
) AS
SELECT id,
  CASE WHEN has_nan AND nan_fields <> 't_hit' THEN 'nan_ray'
       WHEN t_min < 0 THEN 'negative_t_min'
       WHEN t_min > t_max THEN 't_min_above_t_max'
       WHEN abs(origin_x) + abs(origin_y) + abs(origin_z) = 9e999 THEN 'infinite_origin'
       ELSE CASE abs(dir_x) + abs(dir_y) + abs(dir_z) WHEN 0 THEN 'zero_direction'
                                                      WHEN 9e999 THEN 'infinite_direction' END END,
  (SELECT broken_rule FROM flag_set WHERE flag_set.flags = queries.flags),
  dir_x * dir_x + dir_y * dir_y + dir_z * dir_z
FROM queries;

CREATE VIEW query_findings (
  -- One row for each ray and each rule that it breaks.
  rule,        -- Joins to rules.rule.
  query_id,    -- Joins to queries.id; NULL for a candidate without a link.
  segment_id,  -- Joins to segments.id.
  site_id,     -- Joins to sites.id.
  x,           -- As in queries.
  y,           -- As in queries.
  z            -- As in queries.
) AS
-- `suspect` narrows each topic to the queries that totals and bits cannot clear, which in a healthy
-- trace are few.  `whole_site` has only the sites whose rays were all logged and kept.  See derive.sql.
WITH
ray AS NOT MATERIALIZED (
  SELECT topic, q.*, number_rule, flag_rule, length2,
         number_rule IS NULL AND flag_rule IS NULL AS sound
  FROM suspect
  CROSS JOIN query_log AS log ON log.id BETWEEN first_id AND last_id AND bits & sieve = passing
  CROSS JOIN queries AS q ON q.id = log.id
  CROSS JOIN checked_queries AS checked ON checked.id = log.id),

-- Within 1e-5 of the origin's magnitude, a few dozen steps of a float.
near_hit AS NOT MATERIALIZED (
  SELECT * FROM ray
  WHERE topic = 'numbers' AND t_hit * t_hit * length2 <
        1e-10 * (1 + origin_x * origin_x + origin_y * origin_y + origin_z * origin_z)
    AND t_hit >= t_min AND sound),

-- The direction is no unit vector, yet tMax is its length, or the hit is past its tip.
stretched AS NOT MATERIALIZED (
  SELECT *, t_max * t_max BETWEEN 0.9 * length2 AND 1.02 * length2 AS ends_at_length
  FROM ray WHERE topic = 'stretched' AND length2 NOT BETWEEN 0.8 AND 1.25 AND sound),
ending_at_length AS (SELECT site_id FROM stretched GROUP BY site_id HAVING avg(ends_at_length) > 0.5),

-- Rays of many threads whose tips meet are aimed at something, such as a light: at an area, if all
-- of the site's do, or at one of several points.  A sample of the rays is enough to find those.
aiming AS (
  SELECT site_id FROM stretched WHERE site_id IN (SELECT site_id FROM whole_site) GROUP BY site_id
  HAVING max(x) - min(x) + max(y) - min(y) >= 7
     AND 10 * (max(origin_x + dir_x) - min(origin_x + dir_x) + max(origin_y + dir_y) -
               min(origin_y + dir_y) + max(origin_z + dir_z) - min(origin_z + dir_z)) <
         max(origin_x) - min(origin_x) + max(origin_y) - min(origin_y) + max(origin_z) - min(origin_z)
  UNION
  SELECT site_id FROM stretched
  WHERE t_hit > 1.01 AND id % (1 + (SELECT max(id) FROM query_log) / 200000) = 0
  GROUP BY site_id, round(origin_x + dir_x, 3), round(origin_y + dir_y, 3), round(origin_z + dir_z, 3)
  HAVING max(x) - min(x) + max(y) - min(y) >= 7 AND count(*) >= 8
     AND max(origin_x) - min(origin_x) + max(origin_y) - min(origin_y) +
         max(origin_z) - min(origin_z) > 0.03),

-- With hits, it takes a candidate that was surely passed over, and none that became the hit.
never_committing AS (
  SELECT site_id FROM whole_site AS s
  WHERE candidates >= 8 AND (hits = 0 OR all_linked AND NOT EXISTS (
      SELECT 1 FROM candidates AS c CROSS JOIN queries AS q ON q.id = c.query_id
      WHERE c.id BETWEEN first_candidate_id AND last_candidate_id AND c.site_id = s.site_id
        AND (c.instance, c.geometry, c.primitive) = (q.instance, q.geometry, q.primitive))
    AND EXISTS (
      SELECT 1 FROM candidates AS c CROSS JOIN queries AS q ON q.id = c.query_id
      WHERE c.id BETWEEN first_candidate_id AND last_candidate_id AND c.site_id = s.site_id
        AND (q.outcome = 'miss' OR c.t < q.t_hit))))

SELECT number_rule, id, segment_id, site_id, x, y, z FROM ray
WHERE topic = 'numbers' AND number_rule IS NOT NULL
UNION ALL
SELECT flag_rule, id, segment_id, site_id, x, y, z FROM ray
WHERE topic = 'flags' AND flag_rule IS NOT NULL
UNION ALL
SELECT iif(instance IS NOT NULL AND sound, 'driver_ignores_mask', 'mask_zero'), id, segment_id, site_id,
       x, y, z
FROM ray WHERE topic = 'mask'
UNION ALL
SELECT iif(has_nan, 'nan_hit', 'hit_before_t_min'), id, segment_id, site_id, x, y, z FROM ray
WHERE topic = 'numbers' AND instance IS NOT NULL
  AND (has_nan OR outcome = 'procedural' AND t_hit < t_min) AND sound
UNION ALL
SELECT 'driver_ignores_skip', id, segment_id, site_id, x, y, z FROM ray
WHERE topic = 'skipped hit' AND instance IS NOT NULL
  AND flags & iif(outcome = 'triangle', 0x100, 0x200) AND mask <> 0 AND sound
UNION ALL
SELECT CASE WHEN mask = 0 THEN 'driver_ignores_mask'
            WHEN flags & iif(kind = 'triangle', 0x100, 0x200) THEN 'driver_ignores_skip'
            ELSE 'driver_offers_triangle' END, query_id, segment_id, site_id, x, y, z
FROM suspect CROSS JOIN candidates AS c ON id BETWEEN first_id AND last_id
WHERE topic = 'forbidden candidate' AND (mask = 0 OR flags & iif(kind = 'triangle', 0x181, 0x200))
  AND (SELECT broken_rule FROM flag_set WHERE flag_set.flags = c.flags) IS NULL
  AND (SELECT number_rule FROM checked_queries WHERE id = query_id) IS NULL
UNION ALL
SELECT 'driver_invents_hit', id, segment_id, site_id, x, y, z FROM ray
WHERE topic = 'procedural' AND instance IS NOT NULL AND outcome = 'procedural'
  AND candidate_count IS NOT NULL AND segment_id IN (SELECT id FROM whole_segment)
  AND NOT EXISTS (SELECT 1 FROM candidates AS c WHERE c.query_id = ray.id
                  AND (c.instance, c.geometry, c.primitive) = (ray.instance, ray.geometry, ray.primitive))
  AND sound AND mask <> 0 AND flags & 0x200 = 0
UNION ALL
SELECT iif(candidate_count = 1, 'single_proceed', 'left_open'), id, segment_id, site_id, x, y, z
FROM ray WHERE topic = 'open' AND outcome = 'unknown'
UNION ALL
-- A sound renderer has a few of these where surfaces meet, so it takes one ray in a thousand.
SELECT 'self_hit', id, segment_id, site_id, x, y, z FROM near_hit
WHERE +site_id IN (SELECT site_id FROM near_hit AS n GROUP BY site_id HAVING 1000 * count(*) >=
                   (SELECT rays FROM site_totals AS t WHERE t.site_id = n.site_id))
UNION ALL
SELECT 'overshoot', id, segment_id, site_id, x, y, z FROM stretched
WHERE (ends_at_length OR t_hit > 1.01) AND +site_id IN ending_at_length
   OR t_hit > 1.01 AND +site_id IN aiming
UNION ALL
SELECT 'never_commits', id, segment_id, site_id, x, y, z FROM ray
WHERE (SELECT count(*) FROM never_committing) AND topic = 'offered' AND candidate_count > 0
  AND +site_id IN never_committing AND sound AND mask <> 0
UNION ALL
SELECT 'never_commits', query_id, segment_id, site_id, x, y, z
FROM suspect CROSS JOIN candidates ON id BETWEEN first_id AND last_id
WHERE topic = 'ambiguous' AND link = 'ambiguous' AND +site_id IN never_committing
UNION ALL
SELECT 'never_hits', id, segment_id, site_id, x, y, z FROM ray
WHERE topic = 'hitless' AND +site_id IN (SELECT site_id FROM whole_site WHERE hits = 0 AND candidates < 8)
  AND sound AND mask <> 0;

CREATE VIEW findings (
  -- One row for each rule and each site that breaks it.  Reads the logs, so it takes time.
  rule,              -- Joins to rules.rule.
  severity,          -- error or warning.
  site_id,           -- Joins to sites.id.
  count,             -- Of rays; of candidates, where those break the rule.
  example_query_id,  -- The first; NULL if only candidates without a link break it.
  x,                 -- The example's thread.
  y,                 -- Likewise.
  z,                 -- Likewise.
  location,          -- file:line; NULL without debug information.
  advice             -- As in rules.
) AS
SELECT rule, severity, site_id, count, example, x, y, z, file || coalesce(':' || line, ''), advice
FROM (SELECT rule, site_id, count(*) AS count, min(query_id) AS example, x, y, z
      FROM query_findings GROUP BY rule, site_id)
JOIN rules USING (rule)
LEFT JOIN site ON site.id = site_id;
