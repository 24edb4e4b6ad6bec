-- severity: warning
-- severity on vulkan: error
-- judges: numbers
-- advice: The direction is infinite. Look for a division by 0.
--
-- The last line only spares a sound site the test.
SELECT id AS query_id FROM queries WHERE abs(dir_x) + abs(dir_y) + abs(dir_z) = 9e999
  AND (segment_id, site_id) IN (SELECT segment_id, site_id FROM ray_totals WHERE max_dir_length = 9e999);
