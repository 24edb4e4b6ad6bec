-- severity: error
-- advice: Rays were lost, and nothing is known of them. If the log was full, capture again with a
--   larger --capacity, or choose fewer rays with --roi or --sample-rate.
SELECT id AS segment_id, queries_lost AS count FROM segments WHERE lacks_queries;
