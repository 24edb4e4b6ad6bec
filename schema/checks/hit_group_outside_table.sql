-- severity: error
-- advice: A hit group's index is past the end of its table, so what runs is undefined. The index is the call's
--   offset, plus its stride times the geometry's index, plus the instance's offset. Check those, and the size and
--   stride that the launch gives the table.
--
-- A term that is not known is at least 0.
SELECT id AS query_id FROM queries
WHERE outcome <> 'miss'
  AND coalesce(table_index,
               hit_group_offset + hit_group_stride * coalesce(geometry, 0) +
               iif(instance IS NULL, 0, coalesce(
                 (SELECT i.hit_group_offset FROM query_structures AS s CROSS JOIN instances AS i USING (structure_id)
                  WHERE s.query_id = queries.id AND i.instance = queries.instance), 0)))
      >= (SELECT hit_group_records FROM segments WHERE id = segment_id)
  AND (segment_id, site_id) IN (
    SELECT segment_id, site_id FROM site_segments JOIN segments ON id = segment_id WHERE hit_group_records IS NOT NULL);

-- Such a ray often runs no shader that logs, and then only the scene shows what it may have hit.
SELECT example_query_id AS query_id, rays AS count, coalesce(i.name, 'instance ' || i.instance) AS detail
FROM obstacles AS o CROSS JOIN segments AS s ON s.id = o.segment_id
CROSS JOIN queries AS q ON q.id = example_query_id
CROSS JOIN instances AS i ON (i.structure_id, i.instance) = (o.structure_id, o.instance)
CROSS JOIN meshes AS m ON m.id = i.mesh_id
WHERE verdict = 'unknown' AND q.hit_group_offset < hit_group_records
  AND q.hit_group_offset + q.hit_group_stride * (geometries - 1) + i.hit_group_offset >= hit_group_records;
