-- severity: error
-- needs: scene
-- advice: A triangle has an index that is not below its geometry's VertexCount, so the build is
--   undefined. Check that count, the index format and the buffers' offsets.
-- advice on vulkan: A triangle has an index above its geometry's maxVertex, so the build is undefined.
--   Check that, indexType, and the build range's primitiveOffset and firstVertex.
SELECT bad_indices AS count,
       coalesce(name, 'instance ' || instance, 'a bottom level without instances') ||
         ', geometry ' || bad_geometry || ', primitive ' || bad_primitive AS detail
FROM meshes LEFT JOIN (
  SELECT mesh_id, min(instance) AS instance, name FROM instances
  WHERE mesh_id IN (SELECT id FROM meshes WHERE bad_indices) GROUP BY mesh_id) ON mesh_id = id
WHERE bad_indices;
