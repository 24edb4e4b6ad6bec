-- severity: warning
-- needs: scene
-- advice: An instance has the mask 0, so no ray can hit it. Set its InstanceMask; 0xFF is seen by all.
SELECT coalesce(name, 'instance ' || instance) AS detail FROM instances
WHERE mask = 0 AND address IS NOT NULL GROUP BY instance, name;
