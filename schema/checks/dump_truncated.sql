-- severity: error
-- advice: A dump ends early, so whole runs may be missing. Write or copy it again.
SELECT value AS count FROM stats WHERE name = 'dumps_truncated' AND value > 0;
