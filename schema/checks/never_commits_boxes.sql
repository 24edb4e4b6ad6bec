-- severity: warning
-- advice: No procedural candidate of this site was committed, so those shapes never show.
--   Intersect and commit them, or use SKIP_PROCEDURAL_PRIMITIVES.
-- advice on vulkan: No AABB candidate of this site gave a hit, so those shapes never show. Intersect them and
--   call rayQueryGenerateIntersectionEXT(), or use SKIP_PROCEDURAL_PRIMITIVES.
--
-- A loop that gathers, as for transmittance, may rightly commit nothing.  And rays that leave a shape
-- are offered its box and rightly miss, so code that has a commit is trusted if any ray hit such a shape.
SELECT id AS query_id FROM checked_queries
WHERE candidate_count > 0 AND mask <> 0 AND sound
  AND EXISTS (SELECT 1 FROM candidates WHERE query_id = checked_queries.id AND kind = 'procedural')
  AND (segment_id, site_id) IN (
    SELECT segment_id, site_id FROM site_candidates JOIN site_segments USING (segment_id, site_id)
    WHERE kind = 'procedural' AND commits = 0 AND gathers IS NOT 1
      AND candidates >= 8 AND rays >= 8 AND unknown = 0 AND has_all_rays
      AND NOT (EXISTS (SELECT 1 FROM sites WHERE id = site_id AND commits_boxes) AND
               EXISTS (SELECT 1 FROM ray_totals WHERE outcome = 'procedural')));

-- An ambiguous candidate has no query to stand for it.
SELECT * FROM checked_candidates
WHERE link = 'ambiguous' AND kind = 'procedural'
  AND (segment_id, site_id) IN (
    SELECT segment_id, site_id FROM site_candidates JOIN site_segments USING (segment_id, site_id)
    WHERE kind = 'procedural' AND commits = 0 AND gathers IS NOT 1
      AND candidates >= 8 AND rays >= 8 AND unknown = 0 AND has_all_rays
      AND NOT (EXISTS (SELECT 1 FROM sites WHERE id = site_id AND commits_boxes) AND
               EXISTS (SELECT 1 FROM ray_totals WHERE outcome = 'procedural')));
