-- severity: warning
-- advice: Hits pile up just past the start, so these rays most likely hit the surface that they start on.
--   Move the origin along the normal, to the side that the ray leaves; TMin alone fails at grazing angles.
--
-- This is for rays without a parent, as from a G-buffer, and for procedural shapes.  Where the parent hit a
-- triangle, or the hit is within rounding, it is for self_hit.  Near is within 0.2% of the scene's size and
-- 2% of TMax.
WITH suspects AS NOT MATERIALIZED (
  SELECT * FROM checked_queries
  WHERE t_hit >= t_min AND (parent_id IS NULL OR hits_parent AND outcome = 'procedural')
    -- A shadow ray to a light behind the surface rightly hits its front.
    AND coalesce(front_face = 0, flags & 4 = 0)
    AND t_hit - t_min < 0.02 * coalesce(t_max, 9e999)
    AND (t_hit - t_min) * (t_hit - t_min) * length2 < 4e-6 * scene_size * scene_size
    -- Beyond rounding, as self_hit has it, so that no ray is reported twice.
    AND t_hit * t_hit * length2 >
        min(1e-10 * (origin_x * origin_x + origin_y * origin_y + origin_z * origin_z),
            max(4e-8 * scene_size * scene_size,
                2e-14 * (origin_x * origin_x + origin_y * origin_y + origin_z * origin_z)))
    AND sound)
SELECT id AS query_id FROM suspects
-- It takes one ray in a hundred, far more than in the next band, and nearly all from behind, unlike leaves.
WHERE (segment_id, site_id) IN (
  SELECT segment_id, site_id FROM site_segments AS here
  WHERE hits >= 8
    AND EXISTS (SELECT 1 FROM ray_totals WHERE segment_id = here.segment_id AND site_id = here.site_id
                AND (min_t_hit - coalesce(max_t_min, min_t_hit)) * min_dir_length < 0.002 * here.size)
    AND (SELECT sum(bands < 1 AND EXISTS (SELECT 1 FROM suspects WHERE id = ray)) >=
                max(8, count(*) / 100, 4 * sum(bands BETWEEN 1 AND 4))
                AND coalesce(avg(iif(bands < 1, front_face, NULL)), 0) < 0.1
                -- Shadow rays from the dark half of a shape hit it too, so there it takes nearly all.
                AND (sum(bands < 1 AND parent_id IS NULL) >= 8 OR sum(bands < 1) > 0.8 * count(parent_id))
         FROM (SELECT id AS ray, front_face, parent_id, (t_hit - t_min) * (t_hit - t_min) /
                      min(4e-6 * here.size * here.size / length2, 4e-4 * coalesce(t_max, longest) * coalesce(t_max, longest))
                        AS bands  -- squared
               FROM (SELECT coalesce(max(max_t_max), 9e999) AS longest FROM ray_totals
                     WHERE segment_id = here.segment_id AND site_id = here.site_id)
               CROSS JOIN query_samples AS s CROSS JOIN checked_queries ON id = query_id
               WHERE s.segment_id = here.segment_id AND s.site_id = here.site_id AND rank < 1024
                 AND (parent_id IS NULL OR
                      (SELECT outcome FROM queries AS p WHERE p.id = checked_queries.parent_id) = 'procedural'))));
