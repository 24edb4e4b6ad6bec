-- severity: warning
-- advice: Values of your own were lost, and one of those may be the wild one. Capture again with
--   more room for them.
SELECT value AS count FROM stats WHERE name = 'values_lost' AND value IS NOT 0;
