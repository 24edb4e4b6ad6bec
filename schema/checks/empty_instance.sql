-- severity: warning
-- needs: scene
-- advice: An instance has no geometry, so no ray can hit it. Its bottom level's address is 0, or that
--   has no active primitive.
--
-- A spare slot that is all zeros is meant to be empty.
SELECT coalesce(name, 'instance ' || instance) || coalesce(' in ' || label, '') AS detail
FROM instances CROSS JOIN (SELECT id, label FROM structures) ON id = structure_id
WHERE mask <> 0 AND (address IS NULL OR mesh_id IN (SELECT id FROM meshes WHERE NOT active_primitives))
GROUP BY label, instance, name;
