-- severity: error
-- needs: scene
-- advice: A primitive has an infinite vertex, or a NaN that is not in x, so the build is undefined. Only a
--   NaN in x makes a primitive inactive.
SELECT bad_vertices AS count,
       coalesce(name, 'instance ' || instance, 'a bottom level without instances') AS detail
FROM meshes LEFT JOIN (
  SELECT mesh_id, min(instance) AS instance, name FROM instances
  WHERE mesh_id IN (SELECT id FROM meshes WHERE bad_vertices) GROUP BY mesh_id) ON mesh_id = id
WHERE bad_vertices;
