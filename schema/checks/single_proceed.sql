-- severity: warning
-- advice: Proceed() returned true and was not called again, so the search stopped early. Loop until it
--   is false. One call is enough only where triangles are opaque and SKIP_PROCEDURAL_PRIMITIVES is set.
--
-- Where the side table does not say whether the code loops, one candidate suggests that it does not.
SELECT id AS query_id FROM queries
WHERE reason <> 'completed' AND reason <> 'aborted' AND kind = 'inline'
  AND coalesce((SELECT NOT loops AND candidate_count IS NOT 0 FROM sites WHERE sites.id = site_id),
               candidate_count = 1 AND outcome = 'unknown');
