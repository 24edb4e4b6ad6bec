-- severity: error
-- judges: flags
-- advice: The flags have bits that no RAY_FLAG has. Check that the flags and the mask are not
--   swapped.
SELECT id AS query_id FROM queries WHERE flags & ~0x7FF;
