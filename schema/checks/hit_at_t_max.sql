-- severity: warning
-- needs: detail
-- advice: The ray hits at its very end, so rounding decides whether its target shadows itself. Shorten
--   TMax a little, or leave the target out of the mask.
--
-- Within 1e-5 of TMax, or a few steps of a float at the origin's place.
WITH suspects AS NOT MATERIALIZED (
  SELECT * FROM checked_queries
  WHERE t_hit > 0.999 * t_max
    AND (t_hit > 0.99999 * t_max OR (t_max - t_hit) * (t_max - t_hit) * length2 <
         1e-13 * (origin_x * origin_x + origin_y * origin_y + origin_z * origin_z))
    AND sound)
SELECT id AS query_id FROM suspects
-- A few do so by chance, so it takes one ray in a thousand.
WHERE (segment_id, site_id) IN (
  SELECT segment_id, site_id FROM site_segments AS here
  WHERE EXISTS (SELECT 1 FROM ray_totals WHERE segment_id = here.segment_id AND site_id = here.site_id
                                           AND max_t_hit > 0.999 * min_t_max)
    AND (WITH sample AS NOT MATERIALIZED (
           SELECT * FROM query_samples WHERE segment_id = here.segment_id AND site_id = here.site_id)
         SELECT 1000 * count(*) > (SELECT max(rank) FROM sample)
         FROM (SELECT 1 FROM sample CROSS JOIN suspects ON id = query_id LIMIT 5)));
