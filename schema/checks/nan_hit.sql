-- severity: error
-- advice: The hit distance is NaN. Check the t that the shader commits.
SELECT id AS query_id FROM checked_queries WHERE has_nan AND nan_fields GLOB '*t_hit*' AND sound;
