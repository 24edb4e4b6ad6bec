-- severity: error
-- judges: numbers
-- advice: TMin is below 0. Clamp it, or move the origin back instead.
SELECT id AS query_id FROM queries WHERE t_min < 0;
