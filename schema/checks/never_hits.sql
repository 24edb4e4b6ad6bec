-- severity: warning
-- needs: scene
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
      WHERE segment_id = here.segment_id AND site_id = here.site_id AND sure AND sure = replayed));

-- Where the scene is known, it takes something in their way, and names the commonest.
WITH blocked AS MATERIALIZED (
  SELECT segment_id, site_id, first_query_id, last_query_id, (
    SELECT coalesce((SELECT name FROM instances AS i WHERE (i.structure_id, i.instance) = (o.structure_id, o.instance)),
                    'instance ' || instance) || ': ' || reason
    FROM (SELECT * FROM obstacles WHERE segment_id = here.segment_id AND site_id = here.site_id AND verdict <> 'grazing'
          ORDER BY rays DESC, instance LIMIT 1) AS o) AS detail
  FROM replays CROSS JOIN site_segments AS here USING (segment_id, site_id)
  CROSS JOIN segments ON segments.id = segment_id
  WHERE sure AND sure = replayed AND hits = 0 AND rays >= 8 AND unknown = 0 AND has_all_rays AND NOT EXISTS (
    SELECT 1 FROM site_candidates
    WHERE segment_id = here.segment_id AND site_id = here.site_id AND candidates >= 8))
SELECT id AS query_id, detail FROM blocked CROSS JOIN checked_queries AS q
WHERE detail IS NOT NULL AND id BETWEEN first_query_id AND last_query_id AND q.site_id = blocked.site_id
  AND mask <> 0 AND t_min < t_max AND sound;
