CREATE VIEW site_segments (
  -- One row for each site in each segment where it has records.  Rules judge each on its own.
  segment_id,          -- Joins to segments.id.
  site_id,             -- Joins to sites.id.
  rays,                -- Rows in queries.
  hits,                -- Of those, the ones that hit.
  unknown,             -- And the ones whose result was not read.
  size,                -- Of what the rays span: how far their origins spread, or their hits lie.
  candidates,          -- Rows in candidates.
  unlinked,            -- Of those, the ambiguous ones and the orphans.
  has_all_rays,        -- 1 if none can have been lost, sampled out or outside a region.
  has_all_candidates,  -- 1 if all were logged and kept, and so were their queries.
  commits              -- 1 if a candidate became a hit; 0 if none did, and one could have; else NULL.
) AS
SELECT segment_id, site_id, rays, hits, unknown, size, candidates, unlinked,
  has_all_queries AND NOT EXISTS (
    SELECT 1 FROM sites WHERE sites.id = site_id AND (sample_rate > 1 OR roi IS NOT NULL)),
  -- An empty candidate log proves nothing, unless a side table says that the shader writes to it.
  has_all_candidates AND NOT orphans AND
    coalesce((SELECT logs_candidates FROM sites WHERE sites.id = site_id),
             (SELECT value > 0 FROM statistic WHERE name = 'candidates')),
  CASE WHEN any_is_hit THEN 1
       WHEN candidates AND NOT hits AND NOT unknown THEN 0
       WHEN any_passed_over AND has_all_candidates AND NOT unlinked THEN 0 END
FROM pixlog_site_segment CROSS JOIN segment ON segment.id = segment_id;

CREATE VIEW query_samples (
  -- Up to @sample_size() rays of each site in each segment, picked by a hash of the thread and the ray.
  segment_id,  -- Joins to segments.id.
  site_id,     -- Joins to sites.id.
  rank,        -- From 0.  Those below any rank are a fair sample too.
  query_id     -- Joins to queries.id.
) AS
SELECT segment_id, site_id, rank, query_id FROM pixlog_sample;
