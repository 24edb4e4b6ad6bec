CREATE VIEW identities (
  -- Each record's thread as it was recorded, which is all there is where x, y and z are NULL.
  record,       -- query or candidate.
  id,           -- Joins to queries.id or candidates.id.
  low,          -- The identity's first word.
  high,         -- Its second.
  state,        -- valid, invalid (the stage has none) or overflowed (it did not fit).
  helper_lane   -- 1 in a pixel shader's helper lane; NULL if the shader could not tell.
) AS
SELECT
  record, id,
  CASE bits >> 24 & 3 WHEN 0 THEN raw_identity & 0xFFFFFFFF WHEN 2 THEN y << 16 | x ELSE x END,
  CASE bits >> 24 & 3 WHEN 1 THEN z << 20 | y WHEN 2 THEN coalesce(z + 1, 0)
                      WHEN 3 THEN z << 16 | y ELSE raw_identity >> 32 & 0xFFFFFFFF END,
  CASE bits & 192 WHEN 0 THEN 'valid' WHEN 128 THEN 'overflowed' ELSE 'invalid' END,
  iif(bits & 32, NULL, bits >> 4 & 1)
FROM (SELECT 'query' AS record, id, bits, x, y, z, raw_identity FROM query_log
      UNION ALL
      SELECT 'candidate', id, bits, x, y, z, raw_identity FROM candidate_log);
