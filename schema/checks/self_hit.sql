-- severity: warning
-- advice: The ray hits the surface that it starts on. Move the origin along the normal, or raise
--   TMin.
--
-- The hit is within 1e-5 of the origin's magnitude, about a hundred steps of a float.  Far from the
-- world's origin that is an ordinary distance, so the hit must also be within 1e-3 of the scene's
-- size, or within two steps.  Both sides of each comparison are squared.
WITH suspects AS NOT MATERIALIZED (
  SELECT * FROM checked_queries
  WHERE t_hit >= t_min
    AND t_hit * t_hit * length2 <=
        1e-10 * (origin_x * origin_x + origin_y * origin_y + origin_z * origin_z)
    AND t_hit * t_hit * length2 <=
        max(1e-6 * scene_size * scene_size,
            2e-14 * (origin_x * origin_x + origin_y * origin_y + origin_z * origin_z))
    AND sound)
SELECT id AS query_id FROM suspects
-- A sound renderer has a few of these where surfaces meet, so it takes one ray in a thousand.
WHERE (segment_id, site_id) IN (
  SELECT segment_id, site_id FROM site_segments AS here
  WHERE (WITH sample AS NOT MATERIALIZED (
           SELECT * FROM query_samples WHERE segment_id = here.segment_id AND site_id = here.site_id)
         SELECT 1000 * count(*) > (SELECT max(rank) FROM sample)
         FROM (SELECT 1 FROM sample CROSS JOIN suspects ON id = query_id LIMIT 100)));
