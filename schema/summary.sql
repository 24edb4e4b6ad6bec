-- `pixlog summary`: one statement for each section.  The command first makes three temporary views
-- of what passes its filters.  To run this file on a whole trace, they are:
--
--   CREATE TEMP VIEW chosen_rays AS SELECT * FROM ray_totals;
--   CREATE TEMP VIEW chosen_candidates AS SELECT *, 0 AS linked_only FROM instance_candidates;
--   CREATE TEMP VIEW chosen_sites AS SELECT id AS site_id FROM sites;

-- Sites.  The hit rate is of the rays that finished.
WITH
total AS (
  SELECT site_id, sum(rays) AS rays, sum(hits) AS hits, sum(unfinished) AS unfinished,
         sum(counted) AS counted, sum(candidates) AS linked,
         max(candidates_lost > 0) AS lacks_candidates, max(queries_lost > 0) AS lacks_queries,
         min(min_t_hit) AS min_t_hit, max(max_t_hit) AS max_t_hit,
         min(min_dir_length) AS min_dir_length, max(max_dir_length) AS max_dir_length
  FROM chosen_rays JOIN segments ON segments.id = segment_id GROUP BY site_id),
offered AS (SELECT site_id, sum(candidates) AS offered FROM chosen_candidates
            WHERE NOT linked_only GROUP BY site_id)
SELECT site_id AS site, file || coalesce(':' || line, '') AS location, coalesce(rays, 0) AS rays,
       1.0 * hits / (rays - unfinished) AS hit_rate,
       CASE WHEN lacks_candidates THEN NULL WHEN counted = rays THEN 1.0 * linked / rays
            WHEN lacks_queries IS NOT 1 THEN 1.0 * offered / rays END AS candidates_per_ray,
       1.0 * unfinished / rays AS unfinished_share,
       min_t_hit, max_t_hit, min_dir_length, max_dir_length
FROM (SELECT site_id FROM chosen_sites UNION SELECT site_id FROM total)
LEFT JOIN total USING (site_id)
LEFT JOIN offered USING (site_id)
LEFT JOIN sites ON sites.id = site_id
ORDER BY site_id;

-- The instances that cause most candidates.
SELECT instance,
       (SELECT name FROM names WHERE names.instance = c.instance AND geometry IS NULL) AS name,
       sum(candidates) AS candidates, 1.0 * sum(candidates) / sum(sum(candidates)) OVER () AS share
FROM chosen_candidates AS c
GROUP BY instance ORDER BY candidates DESC, instance LIMIT 5;

-- Segments.
SELECT segment_id AS segment, label, sum(rays) AS rays, queries_lost, candidates_lost
FROM chosen_rays JOIN segments ON segments.id = segment_id
GROUP BY segment_id ORDER BY segment_id;

-- What was lost, left out or cannot be told, in the whole trace.
SELECT name, value, meaning FROM stats
WHERE value > 0 AND name NOT IN ('queries', 'candidates', 'capacity_needed', 'links_exact', 'steps',
                                 'step_invocations', 'step_bytes_needed')
   OR name = 'capacity_needed' AND (SELECT sum(value) FROM stats WHERE name LIKE '%dropped') > 0
UNION ALL
SELECT 'queries_dropped', NULL, 'Unknown: the counters were not given'
FROM stats WHERE name = 'queries_dropped' AND value IS NULL AND EXISTS (SELECT 1 FROM segments)
UNION ALL
SELECT 'sites_sampled', count(*), 'Sites that logged one trace in ' || sample_rate
FROM sites WHERE sample_rate > 1 GROUP BY sample_rate
UNION ALL
SELECT 'sites_in_region', count(*), 'Sites that logged only the threads in ' || roi
FROM sites WHERE roi IS NOT NULL GROUP BY roi
UNION ALL
SELECT 'sites_without_candidates', count(*), 'Sites that logged no candidates'
FROM sites WHERE logs_candidates = 0 HAVING count(*)
UNION ALL
SELECT 'sites_without_options', count(*), 'Sites whose side table does not say if they were sampled'
FROM sites WHERE sample_rate IS NULL HAVING count(*);
