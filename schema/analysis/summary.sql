-- `pixlog summary`.  The chosen_ views hold what passes the filter: rows of segments and sites, and
-- rows like those of ray_totals, instance_candidates and shader_runs, and a sample of queries.

-- The hit rate is of the rays that finished.  A pipeline hides results of one kind, as by a null miss shader, so
-- there the others give no rate, and only `least_hit_rate` is known.
CREATE TEMP TABLE answer_sites AS
WITH
total AS (
  SELECT site_id, sum(rays) AS rays, sum(hits) AS hits, sum(unfinished) AS unfinished,
         sum(counted) AS counted, sum(candidates) AS linked,
         max(segment_id IN (SELECT id FROM segments WHERE candidates_lost > 0)) AS lacks_candidates,
         max(segment_id IN (SELECT id FROM segments WHERE queries_lost > 0)) AS lacks_queries,
         min(min_t_hit) AS min_t_hit, max(max_t_hit) AS max_t_hit,
         min(min_dir_length) AS min_dir_length, max(max_dir_length) AS max_dir_length
  FROM chosen_rays GROUP BY site_id),
offered AS (SELECT site_id, sum(candidates) AS offered FROM chosen_candidates
            WHERE NOT linked_only GROUP BY site_id)
SELECT site_id AS site, location, coalesce(rays, 0) AS rays,
       iif(unfinished AND kind = 'pipeline', NULL, 1.0 * hits / (rays - unfinished)) AS hit_rate,
       CASE WHEN lacks_candidates THEN NULL WHEN counted = rays THEN 1.0 * linked / rays
            WHEN NOT lacks_queries THEN 1.0 * offered / rays END AS candidates_per_ray,
       1.0 * unfinished / rays AS unfinished_share,
       min_t_hit, max_t_hit, min_dir_length, max_dir_length, site_name, kind,
       1.0 * hits / rays AS least_hit_rate
FROM (SELECT site_id FROM chosen_sites UNION SELECT site_id FROM total)
LEFT JOIN total USING (site_id)
LEFT JOIN offered USING (site_id)
LEFT JOIN site_names USING (site_id)
LEFT JOIN (SELECT id AS site_id, kind FROM sites) USING (site_id)
ORDER BY site_id;

CREATE TEMP TABLE answer_unlogged AS SELECT * FROM unlogged;

CREATE TEMP TABLE answer_totals AS
SELECT (SELECT coalesce(sum(rays), 0) FROM answer_sites) AS rays,
       (SELECT coalesce(sum(candidates), 0) FROM chosen_candidates) AS candidates,
       NOT EXISTS (SELECT 1 FROM chosen_sites WHERE logs_candidates IS NOT 0)
         AND EXISTS (SELECT 1 FROM chosen_sites) AS without_candidates,
       (SELECT max(linked_only) FROM chosen_candidates) AS linked_only,
       (SELECT value FROM stats WHERE name = 'steps') AS steps;
