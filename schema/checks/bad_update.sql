-- severity: error
-- needs: scene
-- advice: An update changed what only a full build may, so rays that trace the structure have undefined results.
--   Build it anew. To hide an instance for a while, give it mask 0; to hide a triangle, make it degenerate.
SELECT count(*) AS count,
       coalesce(name, iif(mesh_id, 'a bottom level', 'a top level')) || ': ' || CASE fault
         WHEN 'not_allowed' THEN 'its build allowed no updates'
         WHEN 'count' THEN 'another number of ' || iif(mesh_id, 'geometries', 'instances')
         WHEN 'transform' THEN 'geometry ' || geometry || ' gained or lost its transform'
         ELSE iif(element IS NULL, 'geometry ' || geometry || ' changed its ' || replace(fault, '_', ' '),
                  iif(mesh_id, 'geometry ' || geometry || ', primitive ', 'instance ') || element || ' became ' ||
                  iif(fault = 'activated', 'active', 'inactive')) END AS detail
FROM bad_updates GROUP BY 2;
