-- severity: warning
-- advice: Hits pile up just past TMin, so these rays most likely hit the surface that they start on. Move
--   the origin along the normal; TMin alone fails at grazing angles.
--
-- This is for rays without a parent, as from a G-buffer.  With one, self_hit knows.
WITH suspects AS NOT MATERIALIZED (
  SELECT * FROM checked_queries WHERE t_hit < 2 * t_min AND parent_id IS NULL AND t_hit >= t_min AND sound)
SELECT id AS query_id FROM suspects
-- Far more hits than in the next band, and a TMin that is a bias rather than a near plane.
WHERE (segment_id, site_id) IN (
  SELECT segment_id, site_id FROM site_segments AS here
  WHERE hits >= 8
    AND EXISTS (SELECT 1 FROM ray_totals WHERE segment_id = here.segment_id AND site_id = here.site_id
                                           AND coalesce(min_t_hit < 2 * max_t_min, hits))
    AND (
    SELECT sum(t_hit < 2 * t_min) >= max(8, count(*) / 1000, 4 * sum(t_hit BETWEEN 2 * t_min AND 3 * t_min))
       AND max(t_min * t_min * length2) < 1e-4 * here.size * here.size
    FROM query_samples AS s CROSS JOIN checked_queries ON id = query_id
    WHERE s.segment_id = here.segment_id AND s.site_id = here.site_id AND parent_id IS NULL));
