-- severity: warning
-- advice: t counts in lengths of the direction, so the ray does not end at its target. Normalize the
--   direction, or use a TMax of 1.
--
-- The direction is no unit vector, yet tMax is its length, or the hit lies past its tip.
WITH suspects AS NOT MATERIALIZED (
  SELECT * FROM checked_queries
  WHERE CASE WHEN t_hit IS NULL THEN t_max NOT BETWEEN 0.9 AND 1.12 AND t_max * t_max / length2 BETWEEN 0.9 AND 1.02
             WHEN t_hit > 1.01 THEN length2 NOT BETWEEN 0.8 AND 1.25 END
    AND sound)
SELECT id AS query_id FROM suspects
-- That is legal, so the site must show that its rays are meant to end at their tips.
WHERE (segment_id, site_id) IN (
  SELECT segment_id, site_id FROM site_segments AS here
  WHERE EXISTS (SELECT 1 FROM ray_totals WHERE segment_id = here.segment_id AND site_id = here.site_id
                AND (min_dir_length < 0.9 OR max_dir_length > 1.1)) AND (
    WITH ray AS NOT MATERIALIZED (
      SELECT rank, x, y, origin_x, origin_y, origin_z, t_hit, t_max, length2, here.size AS size,
             origin_x + dir_x AS tip_x, origin_y + dir_y AS tip_y, origin_z + dir_z AS tip_z
      FROM query_samples AS s CROSS JOIN checked_queries ON id = query_id
      WHERE s.segment_id = here.segment_id AND s.site_id = here.site_id
        AND length2 NOT BETWEEN 0.8 AND 1.25 AND sound)
    SELECT CASE
      -- Most have their length as tMax.
      WHEN (SELECT avg(t_max * t_max / length2 BETWEEN 0.9 AND 1.02) > 0.5
            FROM ray WHERE rank < 8 + min(here.rays / 32, 248)) THEN 1
      -- Or the rays of many threads all aim at one small area.
      WHEN (SELECT here.has_all_rays AND max(x) - min(x) + max(y) - min(y) >= 7 AND
                   10 * (max(tip_x) - min(tip_x) + max(tip_y) - min(tip_y) + max(tip_z) - min(tip_z)) <
                   max(origin_x) - min(origin_x) + max(origin_y) - min(origin_y) + max(origin_z) - min(origin_z)
            FROM ray WHERE rank < 8 + min(here.rays / 32, 248)) THEN 1
      -- Or those that hit meet at one of several points.
      WHEN here.hits >= 8 THEN EXISTS (
        SELECT 1 FROM ray WHERE rank < 48 + min(here.rays / 32, 2000) AND t_hit > 1.01
        GROUP BY round(1000 * tip_x / size), round(1000 * tip_y / size), round(1000 * tip_z / size)
        HAVING count(*) >= 8 AND max(x) - min(x) + max(y) - min(y) >= 7
           AND max(origin_x) - min(origin_x) + max(origin_y) - min(origin_y) +
               max(origin_z) - min(origin_z) > 0.01 * size) END));
