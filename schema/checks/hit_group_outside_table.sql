-- severity: error
-- advice: A hit group's index is past the end of its table, so what runs is undefined. The index is the call's
--   offset, plus its stride times the geometry's index, plus the instance's offset. Check those, and the size and
--   stride that the launch gives the table.
--
-- A hit that runs no shader may not use the table.  A term that is not known is at least 0.
SELECT id AS query_id,
       coalesce(coalesce(instance_name, 'instance ' || instance) || coalesce(', geometry ' || geometry, '') || ', ', '') ||
       'index ' || coalesce(table_index,
                            iif(geometry + instance_offset IS NULL, 'at least ', '') || least_index || ' = ' ||
                            hit_group_offset || coalesce(' + ' || hit_group_stride || ' * ' || geometry, '') ||
                            coalesce(' + the instance''s ' || instance_offset, '') || ',') ||
       ' in a table of ' || records AS detail
FROM (
  SELECT *, hit_group_offset + hit_group_stride * coalesce(geometry, 0) + coalesce(instance_offset, 0) AS least_index
  FROM (
    SELECT *, (SELECT hit_group_records FROM segments WHERE id = segment_id) AS records,
           (SELECT i.hit_group_offset FROM query_structures AS s CROSS JOIN instances AS i USING (structure_id)
            WHERE s.query_id = queries.id AND i.instance = queries.instance) AS instance_offset
    FROM queries
    WHERE outcome NOT IN ('miss', 'unknown') AND coalesce(invoked, flags & 0x8 = 0 OR candidate_count > 0)
      AND (segment_id, site_id) IN (
        SELECT segment_id, site_id FROM site_segments JOIN segments ON id = segment_id WHERE hit_group_records IS NOT NULL)))
WHERE coalesce(table_index, least_index) >= records;
