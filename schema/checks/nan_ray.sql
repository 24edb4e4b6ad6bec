-- severity: error
-- judges: numbers
-- advice: The ray has a NaN. Look for 0/0, normalize() of a zero vector or sqrt() of a negative
--   number.
SELECT id AS query_id, nan_fields AS detail FROM queries
WHERE has_nan AND (nan_fields GLOB '*_[xyz]*' OR nan_fields GLOB '*t_m*');
