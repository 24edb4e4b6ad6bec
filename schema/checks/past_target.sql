-- severity: warning
-- advice: The rays of this site aim at one point, and this one hit something behind it. Set TMax to the
--   distance of the light.
--
-- A direction of another length is for overshoot.
SELECT id AS query_id FROM checked_queries
WHERE t_hit IS NOT NULL AND length2 BETWEEN 0.8 AND 1.25 AND sound
  AND EXISTS (
    SELECT 1 FROM (
      SELECT radius,
             ((aim_x - origin_x) * dir_x + (aim_y - origin_y) * dir_y + (aim_z - origin_z) * dir_z) / length2 AS t,
             (aim_x - origin_x) * (aim_x - origin_x) + (aim_y - origin_y) * (aim_y - origin_y) +
             (aim_z - origin_z) * (aim_z - origin_z) AS distance2
      FROM aim_points AS aim
      WHERE aim.segment_id = checked_queries.segment_id AND aim.site_id = checked_queries.site_id)
    WHERE t > 0 AND t_hit > 1.01 * t + 2 * radius
      -- A camera's rays pass its pinhole early on.
      AND (flags & 4 OR parent_id IS NOT NULL OR t_hit < 3 * t)
      AND distance2 - t * t * length2 <= (1.5 * radius + 0.002 * t) * (1.5 * radius + 0.002 * t))
  -- Curved glass brings rays to a focus, which they are meant to pass.
  AND (flags & 4 OR NOT EXISTS (
    SELECT 1 FROM queries AS p
    WHERE p.id = checked_queries.parent_id
      AND (p.outcome = 'procedural' OR p.front_face = 0 OR
           p.instance = checked_queries.instance AND p.front_face <> checked_queries.front_face)))
  -- In a small region, a lens's rays seem to aim at an area.
  AND (segment_id, site_id) IN (
    SELECT segment_id, site_id FROM aim_points JOIN site_segments USING (segment_id, site_id)
    WHERE radius = 0 OR (SELECT roi FROM sites WHERE id = site_id) IS NULL);
