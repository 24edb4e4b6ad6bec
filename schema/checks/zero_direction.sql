-- severity: warning
-- judges: numbers
-- advice: The direction is 0. Skip the ray where its two ends are one point, or refract() fails.
--
-- An idle lane may trace a zeroed RayDesc, whose range is empty, or use mask 0.
-- The last line only spares a sound site the test.
SELECT id AS query_id FROM queries
WHERE dir_x = 0 AND dir_y = 0 AND dir_z = 0 AND t_min IS NOT t_max AND mask <> 0
  AND (segment_id, site_id) IN (SELECT segment_id, site_id FROM ray_totals WHERE min_dir_length = 0);
