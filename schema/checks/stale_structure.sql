-- severity: error
-- needs: scene
-- advice: A bottom level changed after the top level that these rays traced was built, so their results
--   are undefined. Build or update the top level after its bottom levels.
SELECT q.id AS query_id, detail
FROM (SELECT first_query_id, last_query_id,
             coalesce(name, 'instance ' || instance) || iif(count(*) > 1, ' and ' || (count(*) - 1) || ' more', '') AS detail,
             min(instance)
      FROM stale_instances GROUP BY first_query_id)
CROSS JOIN query_log AS q ON q.id BETWEEN first_query_id AND last_query_id;
