-- severity: error
-- needs: pipeline
-- advice: The miss index is past the end of the miss table, so what runs is undefined. Check the index, and
--   the size and stride that the launch gives the table.
SELECT id AS query_id,
       (SELECT 'index ' || coalesce(table_index, miss_index) || ' in a table of ' || miss_records
        FROM segments WHERE id = segment_id) AS detail
FROM queries
WHERE outcome = 'miss' AND invoked IS NOT 0
  AND coalesce(table_index, miss_index) >= (SELECT miss_records FROM segments WHERE id = segment_id)
  AND (segment_id, site_id) IN (
    SELECT segment_id, site_id FROM site_segments JOIN segments ON id = segment_id WHERE miss_records IS NOT NULL);
