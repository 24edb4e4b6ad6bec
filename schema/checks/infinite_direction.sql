-- severity: warning
-- judges: numbers
-- advice: The direction is infinite. Look for a division by 0.
SELECT id AS query_id FROM queries WHERE abs(dir_x) + abs(dir_y) + abs(dir_z) = 9e999;
