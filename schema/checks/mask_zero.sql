-- severity: warning
-- advice: The instance mask is 0 for every ray of this site, so nothing can be hit. Set it; 0xFF
--   selects all.
--
-- Idle lanes may trace with mask 0, so some such rays mean nothing.  A sound ray that hits all the
-- same is the driver's fault.
SELECT id AS query_id FROM checked_queries
WHERE mask = 0 AND (outcome IN ('miss', 'unknown') OR NOT sound)
  AND (segment_id, site_id) IN (SELECT segment_id, site_id FROM site_segments WHERE masked = rays);
