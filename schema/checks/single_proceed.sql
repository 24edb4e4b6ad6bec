-- severity: warning
-- advice: Proceed() returned true and was not called again. Loop until it is false, or use
--   FORCE_OPAQUE.
SELECT id AS query_id FROM queries WHERE candidate_count = 1 AND outcome = 'unknown';
