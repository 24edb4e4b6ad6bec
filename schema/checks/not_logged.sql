-- severity: warning
-- advice: Part of the program could not be logged, so any rays of it were not checked. `pixlog summary` says
--   which part, and why.
SELECT count(*) AS count FROM unlogged HAVING count(*);
