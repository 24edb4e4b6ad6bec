-- severity: warning
-- needs: scene
-- advice: The rays traced a null acceleration structure, so they miss everything. That is legal, but is often a
--   descriptor that was never written, or an index that is off.
SELECT query_id, binding AS detail
FROM (SELECT DISTINCT first_query_id, last_query_id FROM site_structures AS x CROSS JOIN structure_spans USING (first_query_id)
      WHERE x.doubt = 'null')
CROSS JOIN query_structures ON query_id BETWEEN first_query_id AND last_query_id
CROSS JOIN queries AS q ON q.id = query_id LEFT JOIN sites ON sites.id = site_id
WHERE doubt = 'null';
