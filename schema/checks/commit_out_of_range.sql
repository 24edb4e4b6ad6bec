-- severity: error
-- needs: detail
-- advice: A procedural hit was committed outside TMin to the current t. Drivers differ in what they
--   make of that: compare t with RayTMin() and CommittedRayT() first.
-- advice on vulkan: rayQueryGenerateIntersectionEXT() was given a t outside TMin to the committed t, which
--   Vulkan forbids. Compare it with both first.
--
-- A pipeline refuses such a report itself.  The last line only spares a site without such commits the test.
SELECT * FROM checked_candidates
WHERE kind = 'procedural' AND committed AND shader_id IS NULL
  AND (committed_t IS NULL OR committed_t > current_t OR
       committed_t < (SELECT t_min FROM queries WHERE queries.id = query_id))
  AND sound
  AND (segment_id, site_id) IN (SELECT segment_id, site_id FROM candidate_groups WHERE kind = 'procedural' AND commits);
