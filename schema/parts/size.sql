-- The size of what the rays of `here` span, from a few sampled ones: how far each lies from the next, or how
-- far it went.  Taking the third smallest ignores a stray origin and a far sky.
WITH span AS MATERIALIZED (
  SELECT max(abs(a.origin_x - b.origin_x), abs(a.origin_y - b.origin_y), abs(a.origin_z - b.origin_z)) AS apart,
         a.t_hit * max(abs(a.dir_x), abs(a.dir_y), abs(a.dir_z)) AS went
  FROM pixlog_sample AS s CROSS JOIN queries AS a ON a.id = s.query_id
  LEFT JOIN queries AS b ON b.id = (SELECT query_id FROM pixlog_sample AS t
                                    WHERE (t.segment_id, t.site_id, t.rank) = (s.segment_id, s.site_id, s.rank + 1))
  WHERE s.segment_id = here.segment_id AND s.site_id = here.site_id AND s.rank < 9)
SELECT max(
  (SELECT 4 * coalesce(max(apart), 0) FROM (SELECT apart FROM span WHERE apart > 0 AND apart < 9e999 ORDER BY 1 LIMIT 3)),
  (SELECT coalesce(max(went), 0) FROM (SELECT went FROM span WHERE went > 0 AND went < 9e999 ORDER BY 1 LIMIT 3)))
