-- severity: warning
-- advice: The instance mask is 0, so nothing can be hit. Set it; 0xFF selects all.
--
-- A sound ray that hits all the same is the driver's fault.
SELECT id AS query_id FROM checked_queries WHERE mask = 0 AND (instance IS NULL OR NOT sound);
