-- The size of what the rays of `here` span.  For a few sampled rays, how far each went or lies from the
-- next; the third smallest of those ignores a stray origin and a far sky.
WITH span AS (
  SELECT max(abs(a.origin_x - b.origin_x), abs(a.origin_y - b.origin_y), abs(a.origin_z - b.origin_z),
             coalesce(a.t_hit * max(abs(a.dir_x), abs(a.dir_y), abs(a.dir_z)), 0)) AS distance
  FROM pixlog_sample AS s CROSS JOIN queries AS a ON a.id = s.query_id
  CROSS JOIN queries AS b ON b.id = coalesce(
    (SELECT query_id FROM pixlog_sample AS t
     WHERE (t.segment_id, t.site_id, t.rank) = (s.segment_id, s.site_id, s.rank + 1)), a.id)
  WHERE s.segment_id = here.segment_id AND s.site_id = here.site_id AND s.rank < 9)
SELECT 4 * coalesce(max(distance), 0)
FROM (SELECT distance FROM span WHERE distance > 0 AND distance < 9e999 ORDER BY 1 LIMIT 3)
