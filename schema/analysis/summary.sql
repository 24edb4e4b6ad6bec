-- `pixlog summary`.  The chosen_ views hold what passes the filter: rows of segments and sites, and
-- rows like those of ray_totals and instance_candidates.

-- The hit rate is of the rays that finished.
CREATE TEMP TABLE answer_sites AS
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
SELECT site_id AS site, location, coalesce(rays, 0) AS rays,
       1.0 * hits / (rays - unfinished) AS hit_rate,
       CASE WHEN lacks_candidates THEN NULL WHEN counted = rays THEN 1.0 * linked / rays
            WHEN lacks_queries IS NOT 1 THEN 1.0 * offered / rays END AS candidates_per_ray,
       1.0 * unfinished / rays AS unfinished_share,
       min_t_hit, max_t_hit, min_dir_length, max_dir_length, site_name
FROM (SELECT site_id FROM chosen_sites UNION SELECT site_id FROM total)
LEFT JOIN total USING (site_id)
LEFT JOIN offered USING (site_id)
LEFT JOIN site_names USING (site_id)
ORDER BY site_id;

CREATE TEMP TABLE answer_instances AS
SELECT instance,
       (SELECT name FROM names WHERE names.instance = c.instance AND geometry IS NULL) AS name,
       sum(candidates) AS candidates, 1.0 * sum(candidates) / sum(sum(candidates)) OVER () AS share
FROM chosen_candidates AS c
GROUP BY instance ORDER BY candidates DESC, instance LIMIT 5;

-- Lost rays may have been any, so a segment that has some stays whatever the filter.
CREATE TEMP TABLE answer_segments AS
SELECT id AS segment, label, coalesce(rays, 0) AS rays, queries_lost, candidates_lost
FROM chosen_segments
LEFT JOIN (SELECT segment_id, sum(rays) AS rays FROM chosen_rays GROUP BY 1) USING (segment_id)
WHERE rays OR may_lack_queries OR may_lack_candidates OR first_query_id IS NULL
ORDER BY id;

CREATE TEMP TABLE answer_totals AS
SELECT (SELECT coalesce(sum(rays), 0) FROM answer_sites) AS rays,
       (SELECT coalesce(sum(candidates), 0) FROM chosen_candidates) AS candidates,
       (SELECT max(linked_only) FROM chosen_candidates) AS linked_only,
       (SELECT value FROM stats WHERE name = 'steps') AS steps;
