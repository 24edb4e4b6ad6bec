-- severity: warning
-- advice: No ray of this site hit. Check its mask, its TMax, the space of its rays and the bound
--   structure.
--
-- With more candidates, it is never_commits or never_commits_boxes.
SELECT id AS query_id FROM checked_queries
WHERE outcome = 'miss' AND mask <> 0 AND t_min < t_max AND sound
  AND (segment_id, site_id) IN (
    SELECT segment_id, site_id FROM site_segments AS here
    WHERE hits = 0 AND rays >= 8 AND unknown = 0 AND has_all_rays AND NOT EXISTS (
      SELECT 1 FROM site_candidates
      WHERE segment_id = here.segment_id AND site_id = here.site_id AND candidates >= 8) AND NOT EXISTS (
      SELECT 1 FROM replays
      WHERE segment_id = here.segment_id AND site_id = here.site_id AND sure = tried AND tried >= min(rays, 1024)));

-- needs: scene
-- Where the scene is known, it takes something in their way or beyond TMax, and names the commonest.
SELECT example_query_id AS query_id, here.rays AS count,
       coalesce((SELECT name FROM instances AS i WHERE (i.structure_id, i.instance) = (o.structure_id, o.instance)),
                'instance ' || instance) || ' for ' || o.rays || ' of them: ' || reason AS detail
FROM (SELECT *, row_number() OVER (PARTITION BY segment_id, site_id
                                   ORDER BY verdict = 'beyond_t_max', rays DESC, instance) AS rank
      FROM obstacles AS met WHERE verdict <> 'grazing' AND (segment_id, site_id) IN (
        SELECT segment_id, site_id FROM site_segments WHERE hits = 0)
        -- A mask that selects some instances leaves the others out on purpose, unless many rays meet one.
        AND (verdict <> 'mask' OR
             4 * rays >= (SELECT tried FROM replays WHERE segment_id = met.segment_id AND site_id = met.site_id) OR
             NOT EXISTS (SELECT 1 FROM instances WHERE structure_id = met.structure_id
                         AND mask & (SELECT mask FROM queries WHERE id = met.example_query_id)))) AS o
CROSS JOIN replays USING (segment_id, site_id) CROSS JOIN site_segments AS here USING (segment_id, site_id)
WHERE rank = 1 AND sure = tried AND tried >= min(here.rays, 1024)
  AND here.rays >= 8 AND masked < here.rays AND unknown = 0 AND has_all_rays AND NOT EXISTS (
    SELECT 1 FROM site_candidates
    WHERE segment_id = here.segment_id AND site_id = here.site_id AND candidates >= 8);
