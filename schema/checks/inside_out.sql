-- severity: warning
-- needs: scene
-- advice: Rays from outside a mesh are culled at its near side and hit its far side. Reverse its winding,
--   or toggle its instance's FRONT_COUNTERCLOCKWISE. A geometry's transform that mirrors turns its faces
--   round; an instance's does not.
SELECT query_id, coalesce(name, 'instance ' || instance) ||
         CASE WHEN flags & 2 AND determinant < 0 THEN ', mirrored and with FRONT_COUNTERCLOCKWISE'
              WHEN flags & 2 THEN ', with FRONT_COUNTERCLOCKWISE'
              WHEN (SELECT mirrored_geometries = geometries FROM meshes WHERE id = mesh_id) THEN ', with a mirrored geometry'
              ELSE '' END AS detail
FROM pixlog_replay_note CROSS JOIN instances USING (structure_id, instance) WHERE unexplained IS NULL;
