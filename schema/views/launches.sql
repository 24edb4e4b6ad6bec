CREATE VIEW launches (
  -- The size of the launch that each site's rays came from, in each segment.
  segment_id,  -- Joins to segments.id.
  site_id,     -- Joins to sites.id.
  rays,        -- Rows in queries.
  width,       -- As the application gave it; else as far as the rays of the site's shader reach.
  height,      -- Likewise.
  is_given,    -- 1 if the application gave it.
  is_grid,     -- 1 for compute and ray generation shaders, whose threads start at 0, 0.
  continues    -- 1 if the shader's rays start from the hits of other shaders in the same threads.
) AS
SELECT segment_id, s.site_id, rays,
       coalesce(segment.width, max(s.width) OVER of_shader),
       coalesce(segment.height, max(s.height) OVER of_shader), segment.width IS NOT NULL,
       stage IN ('cs', 'raygeneration') IS TRUE,
       (4 * sum(continuing) OVER of_shader > sum(rays) OVER of_shader OR
        min(min_depth) OVER of_shader > 0) IS TRUE
FROM pixlog_site_segment AS s CROSS JOIN segment ON segment.id = segment_id
LEFT JOIN site ON site.id = s.site_id
LEFT JOIN pixlog_shader USING (site_id)
LEFT JOIN (SELECT segment_id, site_id, min(min_depth) AS min_depth FROM query_totals GROUP BY 1, 2)
  USING (segment_id, site_id)
WINDOW of_shader AS (PARTITION BY segment_id, shader);
