-- Runs once, when decoding has filled the scene's tables.

-- The builds that changed a bottom level under a structure, up to the last rays that traced it.
CREATE TEMP TABLE changes (structure_id, build_id, PRIMARY KEY (structure_id, build_id)) WITHOUT ROWID;

INSERT INTO changes
SELECT s.id, b.id
FROM (SELECT structure_id, max(seen) AS seen FROM pixlog_tie GROUP BY 1) AS t
CROSS JOIN pixlog_structure AS s ON s.id = structure_id CROSS JOIN pixlog_build AS b ON b.id BETWEEN s.seen + 1 AND t.seen
WHERE b.address <> 0 AND EXISTS (SELECT 1 FROM pixlog_instance AS i WHERE (i.list_id, i.address) = (s.list_id, b.address));

UPDATE pixlog_tie AS t SET changed = (
  SELECT max(build_id) FROM changes AS c WHERE c.structure_id = +t.structure_id AND build_id <= +t.seen);

-- A site whose rays index several structures cannot have traced only the one of its tie.
INSERT INTO pixlog_mixed_site
SELECT s.segment_id, s.site_id FROM pixlog_sample AS s CROSS JOIN query_log AS q ON q.id = query_id
GROUP BY s.segment_id, s.site_id HAVING min(as_index) < max(as_index);

-- For names, a structure belongs to the frame that first traced it.
UPDATE pixlog_structure AS s SET frame = traced.frame
FROM (SELECT structure_id, min(frame) AS frame FROM segment_structures JOIN segment ON id = segment_id GROUP BY 1) AS traced
WHERE traced.structure_id = s.id;
