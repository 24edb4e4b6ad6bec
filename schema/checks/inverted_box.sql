-- severity: error
-- api: vulkan
-- needs: scene
-- advice: An AABB's minimum is above its maximum, which Vulkan forbids. Swap them, or make it inactive with a
--   NaN in minX.
SELECT inverted_boxes AS count,
       coalesce(name, 'instance ' || instance, 'a bottom level without instances') AS detail
FROM meshes LEFT JOIN (
  SELECT mesh_id, min(instance) AS instance, name FROM instances
  WHERE mesh_id IN (SELECT id FROM meshes WHERE inverted_boxes) GROUP BY mesh_id) ON mesh_id = id
WHERE inverted_boxes;
