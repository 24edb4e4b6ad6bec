-- severity: warning
-- needs: pipeline
-- advice: No shader told what became of the ray, and it has an index past the end of a shader table; the detail says
--   which. What runs is undefined if it used that one: the miss index for a miss, the hit group for a hit. Check the
--   call's indices, the instances' offsets, and each table's size and stride.
--
-- A ray with FORCE_OPAQUE and SKIP_CLOSEST_HIT_SHADER needs no hit group for a triangle.
SELECT id AS query_id,
       (SELECT iif(miss_index >= miss_records, 'miss index ' || miss_index || ' in a table of ' || miss_records,
                   'hit group offset ' || hit_group_offset || ' in a table of ' || hit_group_records)
        FROM segments WHERE id = segment_id) AS detail
FROM queries
WHERE outcome = 'unknown'
  AND (SELECT miss_index >= miss_records OR hit_group_offset >= hit_group_records AND flags & 0x9 <> 0x9
       FROM segments WHERE id = segment_id)
  AND (segment_id, site_id) IN (
    SELECT segment_id, site_id FROM site_segments JOIN segments ON id = segment_id
    WHERE coalesce(miss_records, hit_group_records) IS NOT NULL);

-- needs: scene
-- The scene shows what it may have hit.
SELECT example_query_id AS query_id, rays AS count,
       format('%s, geometry %d: index %d in a table of %d', coalesce(i.name, 'instance ' || i.instance), geometries - 1,
              q.hit_group_offset + q.hit_group_stride * (geometries - 1) + i.hit_group_offset, hit_group_records) AS detail
FROM obstacles AS o CROSS JOIN segments AS s ON s.id = o.segment_id
CROSS JOIN queries AS q ON q.id = example_query_id
CROSS JOIN instances AS i ON (i.structure_id, i.instance) = (o.structure_id, o.instance)
CROSS JOIN meshes AS m ON m.id = i.mesh_id
WHERE verdict IN ('unknown', 'hit') AND q.instance IS NULL AND q.flags & 0x9 <> 0x9 AND q.hit_group_offset < hit_group_records
  AND q.hit_group_offset + q.hit_group_stride * (geometries - 1) + i.hit_group_offset >= hit_group_records;
