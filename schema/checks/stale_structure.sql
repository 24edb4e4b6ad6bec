-- severity: error
-- needs: scene
-- advice: A bottom level changed after the top level that these rays traced was built, so their results
--   are undefined. Build or update the top level after its bottom levels.
SELECT q.id AS query_id, detail
FROM (SELECT first_query_id, last_query_id,
             (SELECT coalesce(name, 'instance ' || instance) FROM instances AS i WHERE i.structure_id = t.structure_id
                AND address = (SELECT address FROM pixlog_build WHERE id = changed)) AS detail
      FROM pixlog_tie AS t WHERE changed IS NOT NULL LIMIT -1)
CROSS JOIN query_log AS q ON q.id BETWEEN first_query_id AND last_query_id;
