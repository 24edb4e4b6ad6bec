-- What is worth knowing of the chosen segments and sites, but is no loss.
CREATE TEMP TABLE answer_notes AS
SELECT name, value, meaning FROM stats
WHERE value > 0 AND name NOT IN ('queries', 'candidates', 'capacity_needed', 'links_exact', 'steps',
                                 'step_invocations', 'step_bytes_needed', 'dumps_truncated', 'values_lost',
                                 'values_without_room')
   OR name = 'capacity_needed' AND
      EXISTS (SELECT 1 FROM stats WHERE name IN ('queries_dropped', 'candidates_dropped') AND value > 0)
UNION ALL
SELECT 'queries_dropped', NULL, 'Unknown: the counters were not given'
WHERE EXISTS (SELECT 1 FROM segments)
  AND NOT EXISTS (SELECT 1 FROM stats WHERE name IN ('queries_dropped', 'invocations_lost') AND value IS NOT NULL)
UNION ALL
SELECT 'sites_without_candidates', count(*), 'Sites that logged no candidates, so that the rules about those are silent'
FROM chosen_sites WHERE logs_candidates = 0 HAVING count(*)
UNION ALL
SELECT 'sites_without_options', count(*), 'Sites whose side table does not say if they were sampled'
FROM chosen_sites WHERE sample_rate IS NULL HAVING count(*);

-- needs: scene
INSERT INTO answer_notes
SELECT 'scene_meshes', count(*), 'Meshes that the trace holds, for `pixlog why`' FROM meshes HAVING count(*)
UNION ALL
SELECT 'scene_sampled', tried,
       format('The rules about the scene replayed a sample of %,d of the %,d rays, and count only those; `pixlog why` replays all', tried, rays)
FROM (SELECT sum(tried) AS tried FROM replays WHERE segment_id IN (SELECT id FROM chosen_segments)),
     (SELECT sum(rays) AS rays FROM ray_totals WHERE segment_id IN (SELECT id FROM chosen_segments))
WHERE tried < rays
UNION ALL
SELECT 'scene_unknown', count,
       format('It is not known which structure %,d of the rays traced; `pixlog why` says why', count)
FROM (SELECT sum(iif(doubt = 'mixed', (SELECT count(*) FROM query_structures AS q WHERE q.doubt <> 'null' AND
                                       query_id BETWEEN t.first_query_id AND t.last_query_id),
                     t.last_query_id - t.first_query_id + 1)) AS count
      FROM chosen_segments AS s CROSS JOIN structure_spans AS t ON t.first_query_id BETWEEN s.first_query_id AND s.last_query_id
      WHERE doubt <> 'null')
WHERE count;
