-- severity: warning
-- advice: No candidate of this site became a hit. Commit those that count, or mark the geometry
--   opaque.
SELECT id AS query_id FROM checked_queries
WHERE candidate_count > 0 AND mask <> 0 AND sound
  AND (segment_id, site_id) IN (
    SELECT segment_id, site_id FROM site_segments
    WHERE commits = 0 AND candidates >= 8 AND rays >= 8 AND unknown = 0 AND has_all_rays);

-- An ambiguous candidate has no query to stand for it.
SELECT * FROM checked_candidates
WHERE link = 'ambiguous'
  AND (segment_id, site_id) IN (
    SELECT segment_id, site_id FROM site_segments
    WHERE commits = 0 AND candidates >= 8 AND rays >= 8 AND unknown = 0 AND has_all_rays);
