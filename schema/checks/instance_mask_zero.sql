-- severity: warning
-- needs: scene
-- advice: An instance has the mask 0, so no ray can hit it. Set its InstanceMask; 0xFF is seen by all.
SELECT coalesce(name, 'instance ' || instance) || coalesce(' in ' || label, '') AS detail
FROM instances CROSS JOIN (SELECT id, label FROM structures) ON id = structure_id
WHERE mask = 0 AND address IS NOT NULL GROUP BY label, instance, name;
