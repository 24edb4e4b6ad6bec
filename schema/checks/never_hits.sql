-- severity: warning
-- advice: No ray of this site hit. Check its mask, its TMax, the space of its rays and the bound
--   structure.
--
-- With more candidates, it is never_commits.
SELECT id AS query_id FROM checked_queries
WHERE mask <> 0 AND sound
  AND (segment_id, site_id) IN (
    SELECT segment_id, site_id FROM site_segments
    WHERE hits = 0 AND candidates < 8 AND rays >= 8 AND unknown = 0 AND has_all_rays);
