-- The rest of `pixlog summary`, which `decode` does not print.

-- Flags and masks come commonest first.  wave_fullness is the share of its waves' lanes that traced,
-- which skipped or lost rays would falsify.  wave_coherence is the mean cosine between a ray and the first
-- of its wave.
CREATE TEMP TABLE answer_setups AS
WITH
ranges AS (
  SELECT site_id, sum(rays) AS rays, min(min_t_min) AS min_t_min, max(max_t_min) AS max_t_min,
         min(min_t_max) AS min_t_max, max(max_t_max) AS max_t_max,
         min(min_depth) AS min_depth, max(max_depth) AS max_depth,
         max(may_lack_queries) AS may_lack, 1.0 * sum(in_waves) / sum(lanes) AS fullness
  FROM chosen_rays CROSS JOIN segments ON segments.id = segment_id GROUP BY site_id),
flag_lists AS (
  SELECT site_id, group_concat(names, ', ') AS flags
  FROM (SELECT site_id, names FROM chosen_rays JOIN flag_set USING (flags)
        GROUP BY site_id, flags ORDER BY site_id, sum(rays) DESC, flags) GROUP BY site_id),
mask_lists AS (
  SELECT site_id, group_concat(iif(mask IS NULL, 'unknown', format('0x%02X', mask)), ', ') AS masks
  FROM (SELECT site_id, mask FROM chosen_rays GROUP BY site_id, mask ORDER BY site_id, sum(rays) DESC, mask)
  GROUP BY site_id),
coherence AS (
  SELECT a.site_id,
         avg((a.dir_x * b.dir_x + a.dir_y * b.dir_y + a.dir_z * b.dir_z) /
             sqrt((a.dir_x * a.dir_x + a.dir_y * a.dir_y + a.dir_z * a.dir_z) *
                  (b.dir_x * b.dir_x + b.dir_y * b.dir_y + b.dir_z * b.dir_z))) AS cosine
  FROM chosen_samples AS a CROSS JOIN queries AS b ON b.id = a.wave WHERE a.wave <> a.id GROUP BY 1)
SELECT site_id AS site, rays, flags, masks, min_t_min, max_t_min, min_t_max, max_t_max, min_depth, max_depth,
       iif(may_lack OR EXISTS (SELECT 1 FROM sites WHERE id = site_id AND (sample_rate > 1 OR roi IS NOT NULL)),
           NULL, fullness) AS wave_fullness,
       round(cosine, 4) AS wave_coherence
FROM ranges LEFT JOIN flag_lists USING (site_id) LEFT JOIN mask_lists USING (site_id)
LEFT JOIN coherence USING (site_id)
ORDER BY site_id;

CREATE TEMP TABLE answer_instances AS
SELECT instance,
       (SELECT name FROM names WHERE names.instance = c.instance AND geometry IS NULL) AS name,
       sum(candidates) AS candidates, 1.0 * sum(candidates) / sum(sum(candidates)) OVER () AS share
FROM chosen_candidates AS c WHERE instance IS NOT NULL
GROUP BY instance ORDER BY candidates DESC, instance LIMIT 5;

CREATE TEMP TABLE answer_shaders AS
SELECT id AS shader, name, stage, file || coalesce(':' || line, '') AS location, runs, accepted_share
FROM ray_shaders
JOIN (SELECT shader_id AS id, sum(runs) AS runs,
             1.0 * sum(runs * (decision IN ('accepted', 'ended'))) / sum(runs * (decision <> 'unknown')) AS accepted_share
      FROM chosen_runs GROUP BY 1) USING (id)
ORDER BY id;

-- Lost rays may have been any, so a segment that has some stays whatever the filter.
CREATE TEMP TABLE answer_segments AS
SELECT id AS segment, label, coalesce(rays, 0) AS rays, queries_lost, candidates_lost, frame,
       launch_width || 'x' || launch_height || iif(launch_depth > 1, 'x' || launch_depth, '') ||
         coalesce(', recursion up to ' || max_recursion, '') || coalesce(', miss records ' || miss_records, '') ||
         coalesce(', hit groups ' || hit_group_records, '') AS launch
FROM chosen_segments
LEFT JOIN (SELECT segment_id, sum(rays) AS rays FROM chosen_rays GROUP BY 1) USING (segment_id)
WHERE rays OR may_lack_queries OR may_lack_candidates OR first_query_id IS NULL
ORDER BY id;
