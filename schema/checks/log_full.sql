-- severity: warning
-- advice: The log is full and has no counters, so rays may be lost. Decode it with its counters, or
--   capture again with a larger --capacity.
SELECT id AS segment_id FROM segments WHERE may_lack_queries AND NOT lacks_queries;
