-- severity: warning
-- needs: scene
-- advice: An instance points at no bottom level that was recorded, so `why` cannot see it. Either the
--   address is wrong, or that structure was not reported, was deserialized or has opacity micromaps.
SELECT coalesce(name, 'instance ' || instance) || coalesce(' in ' || label, '') AS detail
FROM instances CROSS JOIN (SELECT id, label FROM structures) ON id = structure_id
WHERE address IS NOT NULL AND mask <> 0 AND mesh_id IS NULL GROUP BY label, instance, name;
