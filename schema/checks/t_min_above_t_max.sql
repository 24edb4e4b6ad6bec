-- severity: error
-- judges: numbers
-- advice: TMin is above TMax. They may be swapped, or an offset may exceed the distance: skip such
--   rays.
SELECT id AS query_id FROM queries WHERE t_min > t_max;
