CREATE VIEW site_segments (
  -- One row for each site in each segment where it has rays.  Rules judge each on its own.
  segment_id,          -- Joins to segments.id.
  site_id,             -- Joins to sites.id.
  rays,                -- Rows in queries.
  hits,                -- Of those, the ones that hit.
  unknown,             -- And the ones whose result was not read.
  masked,              -- And the ones with mask 0.
  size,                -- Of what the rays span: roughly how far their origins spread, or their hits lie.
  width,               -- The greatest x of their threads, plus 1.
  height,              -- Likewise, y.
  continuing,          -- Rays whose parent is in an earlier segment.
  has_all_rays,        -- 1 if none can have been lost, sampled out or outside a region.
  has_all_candidates   -- 1 if all were logged and kept, and so were their queries.
) AS
SELECT segment_id, site_id, rays, hits, unknown, masked, size, s.width, s.height, continuing,
  has_all_queries AND NOT EXISTS (
    SELECT 1 FROM sites WHERE sites.id = site_id AND (sample_rate > 1 OR roi IS NOT NULL)),
  -- An empty candidate log proves nothing, unless a side table says that the shader writes to it.
  has_all_candidates AND
    coalesce((SELECT logs_candidates FROM sites WHERE sites.id = site_id),
             (SELECT value > 0 FROM statistic WHERE name = 'candidates')) AND
    NOT EXISTS (SELECT 1 FROM pixlog_site_kind AS k
                WHERE k.segment_id = s.segment_id AND k.site_id = s.site_id AND orphans)
FROM pixlog_site_segment AS s CROSS JOIN segment ON segment.id = segment_id;

CREATE VIEW site_candidates (
  -- One row for each kind of candidate that a site met in a segment.
  segment_id,  -- Joins to segments.id.
  site_id,     -- Joins to sites.id.
  kind,        -- triangle or procedural.
  candidates,  -- Linked or not.
  commits,     -- 1 if one was committed; 0 if none was, though one could have been; else NULL.
  gathers      -- As reads_candidates in sites.
) AS
SELECT segment_id, site_id, k.kind, candidates,
  CASE WHEN any_taken THEN 1
       -- A pipeline accepts triangles unseen where it has no any-hit shader, and one may only gather.
       WHEN k.of_pipeline THEN NULL
       WHEN NOT iif(k.kind = 'triangle', commits_triangles, commits_boxes) THEN 0
       WHEN NOT hits AND NOT unknown THEN 0
       WHEN has_all_candidates AND (detailed = candidates OR any_passed_over AND NOT unlinked) THEN 0 END,
  reads_candidates
FROM pixlog_site_kind AS k CROSS JOIN site_segments USING (segment_id, site_id)
LEFT JOIN sites ON sites.id = site_id;

CREATE VIEW aim_points (
  -- The points that a site's rays pass through in a segment, such as lamps, as a sample shows them.
  segment_id,  -- Joins to segments.id.
  site_id,     -- Joins to sites.id.
  aim_x,       -- In the space of the rays.
  aim_y,       -- Likewise.
  aim_z,       -- Likewise.
  radius       -- 0 for a point; else how far from it they pass, as with an area light.
) AS
SELECT segment_id, site_id, x, y, z, radius FROM pixlog_aim;

CREATE VIEW query_samples (
  -- Up to @sample_size() rays of each site in each segment, picked by a hash of the thread and the ray.
  segment_id,  -- Joins to segments.id.
  site_id,     -- Joins to sites.id.
  rank,        -- From 0.  Those below any rank are a fair sample too.
  query_id     -- Joins to queries.id.
) AS
SELECT segment_id, site_id, rank, query_id FROM pixlog_sample;
