CREATE VIEW identities (
  -- Each record's thread as it was recorded, which is all there is where x, y and z are NULL.
  record,       -- query or candidate.
  id,           -- Joins to queries.id or candidates.id.
  low,          -- The identity's first word.
  high,         -- Its second.
  state,        -- valid, invalid (the stage has none) or overflowed (it did not fit).
  helper_lane   -- 1 in a pixel shader's helper lane; NULL if the shader could not tell.
) AS
SELECT record, id, identity & 0xFFFFFFFF, identity >> 32 & 0xFFFFFFFF,
       CASE WHEN invalid THEN 'invalid' WHEN overflowed THEN 'overflowed' ELSE 'valid' END,
       iif(helper_unknown, NULL, helper)
FROM (SELECT 'query' AS record, id, @identity() AS identity,
             invalid, overflowed, helper, helper_unknown
      FROM query_log
      UNION ALL
      SELECT 'candidate', id, @identity(), invalid, overflowed, helper, helper_unknown
      FROM candidate_log);
