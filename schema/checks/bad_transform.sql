-- severity: warning
-- severity on vulkan: error
-- needs: scene
-- advice: An instance's transform cannot be inverted, so no ray can hit it. It is three rows of four
--   floats, with the translation last in each row.
SELECT coalesce(name, 'instance ' || instance) || coalesce(' in ' || label, '') || ' is ' || transform_fault AS detail
FROM instances CROSS JOIN (SELECT id, label FROM structures) ON id = structure_id
WHERE transform_fault IS NOT NULL AND address IS NOT NULL AND mask <> 0 GROUP BY label, instance, name, transform_fault;
