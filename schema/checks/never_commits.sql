-- severity: warning
-- advice: No triangle candidate of this site was committed. Commit those that count, or mark the
--   geometry opaque.
-- advice on vulkan: No triangle candidate of this site was confirmed. Call rayQueryConfirmIntersectionEXT() for
--   those that count, or give the geometry VK_GEOMETRY_OPAQUE_BIT_KHR.
--
-- A loop that gathers, as for transmittance, may rightly commit nothing.
SELECT id AS query_id FROM checked_queries
WHERE candidate_count > 0 AND mask <> 0 AND sound
  AND EXISTS (SELECT 1 FROM candidates WHERE query_id = checked_queries.id AND kind = 'triangle')
  AND (segment_id, site_id) IN (
    SELECT segment_id, site_id FROM site_candidates JOIN site_segments USING (segment_id, site_id)
    WHERE kind = 'triangle' AND commits = 0 AND gathers IS NOT 1
      AND candidates >= 8 AND rays >= 8 AND unknown = 0 AND has_all_rays);

-- An ambiguous candidate has no query to stand for it.
SELECT * FROM checked_candidates
WHERE link = 'ambiguous' AND kind = 'triangle'
  AND (segment_id, site_id) IN (
    SELECT segment_id, site_id FROM site_candidates JOIN site_segments USING (segment_id, site_id)
    WHERE kind = 'triangle' AND commits = 0 AND gathers IS NOT 1
      AND candidates >= 8 AND rays >= 8 AND unknown = 0 AND has_all_rays);
