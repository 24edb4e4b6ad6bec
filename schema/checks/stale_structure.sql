-- severity: error
-- needs: scene
-- advice: A bottom level changed after the top level that these rays traced was built, so their results
--   are undefined. Build or update the top level after its bottom levels.
SELECT query_id, detail
FROM (SELECT first_query_id, last_query_id, structure_id,
             coalesce(name, 'instance ' || instance) || iif(count(*) > 1, ' and ' || (count(*) - 1) || ' more', '') AS detail,
             min(instance)
      FROM stale_instances GROUP BY first_query_id, structure_id) AS stale
CROSS JOIN query_structures AS q ON query_id BETWEEN first_query_id AND last_query_id
WHERE q.structure_id = stale.structure_id;
