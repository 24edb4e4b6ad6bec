-- severity: warning
-- advice: The ray hits the surface that it starts on. Move the origin along the normal, to the side that
--   the ray leaves, by more than the rounding of its coordinates.
--
-- Squares are compared, so that no root is needed.
WITH suspects AS NOT MATERIALIZED (
  SELECT * FROM checked_queries
  WHERE t_hit >= t_min AND hits_parent IS NOT 0
    AND CASE WHEN hits_parent AND outcome = 'triangle' THEN
      -- It hit its parent's triangle.  So does a sound ray to a light behind that, but on the same side,
      -- and from an origin that was moved off it.  Without facing, the side that it was moved to tells.
      -- A hit shader's ray is a child wherever it starts.
      (SELECT gap_x * gap_x + gap_y * gap_y + gap_z * gap_z <= 1e-13 * reach2 OR
              (is_inline OR gap_x * gap_x + gap_y * gap_y + gap_z * gap_z <= 4e-4 * went2) AND
              coalesce(other_face, gap_x * in_x + gap_y * in_y + gap_z * in_z > 0)
       FROM (SELECT checked_queries.origin_x - p.origin_x - p.t_hit * p.dir_x AS gap_x, p.dir_x AS in_x,
                    checked_queries.origin_y - p.origin_y - p.t_hit * p.dir_y AS gap_y, p.dir_y AS in_y,
                    checked_queries.origin_z - p.origin_z - p.t_hit * p.dir_z AS gap_z, p.dir_z AS in_z,
                    p.origin_x * p.origin_x + p.origin_y * p.origin_y + p.origin_z * p.origin_z +
                    p.t_hit * p.t_hit * (p.dir_x * p.dir_x + p.dir_y * p.dir_y + p.dir_z * p.dir_z) AS reach2,
                    p.front_face <> checked_queries.front_face AS other_face,
                    p.t_hit * p.t_hit * p.length2 AS went2, p.kind = 'inline' AS is_inline
             FROM queries AS p WHERE p.id = checked_queries.parent_id))
    ELSE
      -- The hit is within 1e-5 of the origin's magnitude.  Far from the world's origin that is an
      -- ordinary distance, so it must also be within 2e-4 of the scene's size, or two steps of a float.
      t_hit * t_hit * length2 <= 1e-10 * (origin_x * origin_x + origin_y * origin_y + origin_z * origin_z)
      AND t_hit * t_hit * length2 <=
          max(4e-8 * scene_size * scene_size,
              2e-14 * (origin_x * origin_x + origin_y * origin_y + origin_z * origin_z))
    END
    AND sound)
SELECT id AS query_id FROM suspects
-- A sound renderer has a few of these where surfaces meet, so it takes one ray in a thousand.
WHERE (segment_id, site_id) IN (
  SELECT segment_id, site_id FROM site_segments AS here
  WHERE EXISTS (SELECT 1 FROM ray_totals WHERE segment_id = here.segment_id AND site_id = here.site_id
                AND hits AND (hits_parent OR coalesce(min_t_hit * min_dir_length <= 2e-5 * max_origin, 1)))
    AND (WITH sample AS NOT MATERIALIZED (
           SELECT * FROM query_samples WHERE segment_id = here.segment_id AND site_id = here.site_id)
         SELECT 1000 * count(*) > (SELECT max(rank) FROM sample)
         FROM (SELECT 1 FROM sample CROSS JOIN suspects ON id = query_id LIMIT 5)));

-- needs: detail
-- A ray that should pass through, but was moved to the side that it came from, hits the same face again.
-- So may a shadow ray, but not nearly all that a site traces; and so does a short probe, but not at its start.
SELECT id AS query_id FROM checked_queries
WHERE hits_parent AND flags & 4 = 0 AND t_hit - t_min < 0.02 * (t_max - t_min) AND sound
  AND front_face = (SELECT front_face FROM queries AS p WHERE p.id = checked_queries.parent_id)
  AND (segment_id, site_id) IN (
    SELECT segment_id, site_id FROM site_segments AS here
    WHERE hits >= 8 AND (
      SELECT sum(hits_parent AND outcome = 'triangle') >= max(8, 0.8 * count(*))
      FROM query_samples AS s CROSS JOIN queries ON id = query_id
      WHERE s.segment_id = here.segment_id AND s.site_id = here.site_id AND rank < 256 AND parent_id IS NOT NULL));
