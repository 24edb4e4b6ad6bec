-- severity: warning
-- advice: No ray of this site hit. Check its mask, its TMax, the space of its rays and the bound
--   structure.
--
-- With more candidates, it is never_commits or never_commits_boxes.
SELECT id AS query_id FROM checked_queries
WHERE outcome = 'miss' AND mask <> 0 AND t_min < t_max AND sound
  AND (segment_id, site_id) IN (
    SELECT segment_id, site_id FROM site_segments AS here
    WHERE hits = 0 AND rays >= 8 AND unknown = 0 AND has_all_rays AND NOT EXISTS (
      SELECT 1 FROM site_candidates
      WHERE segment_id = here.segment_id AND site_id = here.site_id AND candidates >= 8));
