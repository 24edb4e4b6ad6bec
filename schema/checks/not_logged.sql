-- severity: warning
-- advice: Part of the program ran without logging, so its rays were not checked. `pixlog summary` says
--   which part, and why.
SELECT count(*) AS count FROM unlogged HAVING count(*);
