-- severity: warning
-- severity on vulkan: error
-- judges: numbers
-- advice: The origin is infinite. It may come from the distance of an earlier ray that missed.
--
-- The last line only spares a sound site the test.
SELECT id AS query_id FROM queries WHERE abs(origin_x) + abs(origin_y) + abs(origin_z) = 9e999
  AND (segment_id, site_id) IN (SELECT segment_id, site_id FROM ray_totals WHERE coalesce(max_origin, 9e999) = 9e999);
