-- severity: error
-- needs: pipeline
-- advice: TraceRay() was called deeper than the pipeline declares, which may remove the device. Count the
--   depth in the payload and stop in time, or raise MaxTraceRecursionDepth. A shadow ray counts too.
--
-- The last line only spares other launches the test.
SELECT id AS query_id,
       (SELECT 'depth ' || recursion || ', declared ' || max_recursion FROM segments WHERE id = segment_id) AS detail
FROM queries
WHERE recursion > (SELECT max_recursion FROM segments WHERE id = segment_id)
  AND (segment_id, site_id) IN (
    SELECT segment_id, site_id FROM site_segments JOIN segments ON id = segment_id WHERE max_recursion IS NOT NULL);
