-- severity: warning
-- advice: The query was left before Proceed() returned false. Finish the loop, or call Abort().
--
-- A loop may break after a commit, which only detail can show, and so may one that gathers.
-- Code that does not loop is single_proceed.
SELECT id AS query_id FROM checked_queries
WHERE outcome = 'unknown' AND kind = 'inline'
  AND coalesce(
    (SELECT candidate_count IS 0 OR loops AND NOT reads_candidates AND
            (NOT (commits_triangles OR commits_boxes) OR
             EXISTS (SELECT 1 FROM candidates WHERE query_id = checked_queries.id AND committed = 0) AND
             NOT EXISTS (SELECT 1 FROM candidates WHERE query_id = checked_queries.id AND committed))
     FROM sites WHERE sites.id = site_id AND loops IS NOT NULL),
    candidate_count IS NOT 1);
