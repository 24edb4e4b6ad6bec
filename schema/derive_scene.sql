-- Runs once, when decoding has filled the scene's tables.

UPDATE pixlog_tie AS t SET changed = (
  SELECT max(b.id) FROM pixlog_structure AS s CROSS JOIN pixlog_build AS b ON b.id BETWEEN s.seen + 1 AND t.seen
  WHERE s.id = structure_id AND b.address <> 0
    AND EXISTS (SELECT 1 FROM pixlog_instance AS i WHERE (i.list_id, i.address) = (s.list_id, b.address)));

-- For names, a structure belongs to the frame that first traced it.
UPDATE pixlog_structure AS s SET frame = traced.frame
FROM (SELECT structure_id, min(frame) AS frame FROM segment_structures JOIN segment ON id = segment_id GROUP BY 1) AS traced
WHERE traced.structure_id = s.id;
