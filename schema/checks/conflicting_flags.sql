-- severity: error
-- judges: flags
-- advice: Two flags exclude each other. In a query, check those of the call together with those of
--   the RayQuery type.
-- advice on vulkan: Two flags exclude each other. Remove one.
--
-- A ray may have one flag about opacity, one that culls or skips triangles, and one that skips a
-- kind.  n & (n - 1) is n without its lowest bit.
SELECT id AS query_id, flag_names AS detail FROM queries
WHERE (flags & 0xC3) & ((flags & 0xC3) - 1) OR (flags & 0x130) & ((flags & 0x130) - 1)
   OR flags & 0x300 = 0x300;
