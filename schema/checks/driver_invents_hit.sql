-- severity: error
-- advice: A procedural hit was never a candidate. Report it to the makers of the driver.
--
-- A pipeline's intersection shader may be in a library that logs nothing.
SELECT id AS query_id FROM checked_queries
WHERE outcome = 'procedural' AND kind = 'inline' AND candidate_count IS NOT NULL AND mask <> 0 AND flags & 0x200 = 0
  AND NOT EXISTS (
    SELECT 1 FROM candidates AS c
    WHERE c.query_id = checked_queries.id AND c.primitive = checked_queries.primitive
      AND c.instance = checked_queries.instance AND c.geometry = checked_queries.geometry)
  AND sound
  AND (segment_id, site_id) IN (
    SELECT segment_id, site_id FROM site_segments WHERE has_all_candidates);
