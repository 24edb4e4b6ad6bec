-- severity: error
-- advice: No ray was logged. Check that the instrumented shaders ran, with the log bound, and that
--   the buffers were read after the GPU had finished.
--
-- Shaders that were made to log only values owe no rays.
SELECT 1 AS count FROM stats
WHERE name = 'queries' AND value = 0 AND NOT EXISTS (SELECT 1 FROM segments WHERE lacks_queries)
  AND (EXISTS (SELECT 1 FROM sites) OR NOT EXISTS (SELECT 1 FROM site_names));
