-- severity: warning
-- advice: Candidates were lost, so the rules about them may be silent. Capture again with a larger
--   --capacity.
SELECT id AS segment_id, candidates_lost AS count FROM segments
WHERE candidates_lost > 0 AND NOT lacks_queries;
