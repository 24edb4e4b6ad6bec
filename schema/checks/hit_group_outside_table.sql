-- severity: error
-- needs: pipeline
-- advice: A hit group's index is past the end of its table, so what runs is undefined. The index is the call's
--   offset, plus its stride times the geometry's index, plus the instance's offset. Check those, and the size and
--   stride that the launch gives the table.
--
-- A hit that runs no shader may not use the table.  A term that is not known is at least 0.
SELECT id AS query_id,
       (SELECT coalesce(coalesce(instance_name, 'instance ' || instance) || coalesce(', geometry ' || geometry, '') || ', ', '') ||
               'index ' || coalesce(table_index,
                  iif(geometry + added IS NULL, 'at least ', '') ||
                  (hit_group_offset + hit_group_stride * coalesce(geometry, 0) + coalesce(added, 0)) || ' = ' ||
                  hit_group_offset || coalesce(' + ' || hit_group_stride || ' * ' || geometry, '') ||
                  coalesce(' + the instance''s ' || added, '') || ',') ||
               ' in a table of ' || (SELECT hit_group_records FROM segments WHERE id = segment_id)
        FROM (SELECT max(added) AS added FROM (
                SELECT query_id AS ray, instance AS placed, hit_group_offset AS added
                FROM query_structures CROSS JOIN instances USING (structure_id))
              WHERE ray = id AND placed = instance)) AS detail
FROM queries
WHERE outcome NOT IN ('miss', 'unknown') AND coalesce(invoked, flags & 0x8 = 0 OR candidate_count > 0)
  AND coalesce(table_index, hit_group_offset + hit_group_stride * coalesce(geometry, 0) + coalesce(
        (SELECT added FROM (
           SELECT query_id AS ray, instance AS placed, hit_group_offset AS added
           FROM query_structures CROSS JOIN instances USING (structure_id))
         WHERE ray = id AND placed = instance), 0))
      >= (SELECT hit_group_records FROM segments WHERE id = segment_id)
  AND (segment_id, site_id) IN (
    SELECT segment_id, site_id FROM site_segments JOIN segments ON id = segment_id WHERE hit_group_records IS NOT NULL);
