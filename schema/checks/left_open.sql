-- severity: warning
-- advice: The query was left before Proceed() returned false. Finish the loop, or call Abort().
--
-- With one candidate, it is single_proceed.
SELECT id AS query_id FROM queries WHERE outcome = 'unknown' AND candidate_count IS NOT 1;
