-- severity: warning
-- judges: numbers
-- advice: The origin is infinite. It may come from the distance of an earlier ray that missed.
SELECT id AS query_id FROM queries WHERE abs(origin_x) + abs(origin_y) + abs(origin_z) = 9e999;
