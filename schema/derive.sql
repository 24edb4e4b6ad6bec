-- Runs once, when decoding has filled the tables.

WITH flag (bit, name) AS (
  VALUES (0x1, 'FORCE_OPAQUE'), (0x2, 'FORCE_NON_OPAQUE'),
         (0x4, 'ACCEPT_FIRST_HIT_AND_END_SEARCH'), (0x8, 'SKIP_CLOSEST_HIT_SHADER'),
         (0x10, 'CULL_BACK_FACING_TRIANGLES'), (0x20, 'CULL_FRONT_FACING_TRIANGLES'),
         (0x40, 'CULL_OPAQUE'), (0x80, 'CULL_NON_OPAQUE'),
         (0x100, 'SKIP_TRIANGLES'), (0x200, 'SKIP_PROCEDURAL_PRIMITIVES'),
         (0x400, 'FORCE_OMM_2_STATE'),
         (0x800, '0x800'), (0x1000, '0x1000'), (0x2000, '0x2000'), (0x4000, '0x4000'),
         (0x8000, '0x8000'))
INSERT INTO flag_set
SELECT flags, coalesce((SELECT group_concat(name, '|') FROM flag WHERE flags & bit), 'NONE')
FROM (SELECT flags FROM query_totals UNION SELECT flags FROM candidate_totals);

-- A side table repeats an annotation for each copy that the compiler made of its code.
DELETE FROM emit_point
WHERE rowid NOT IN (
  SELECT min(rowid) FROM emit_point GROUP BY site_id, emit, record, reason, file, line, col);

WITH link (state, name, meaning) AS (
  VALUES (0, 'exact', 'Candidates whose query is certain'),
         (1, 'inferred', 'Candidates linked by record order, or although queries were lost'),
         (2, 'ambiguous', 'Candidates that several queries could own'),
         (3, 'orphan', 'Candidates that no stored query can own'))
INSERT INTO statistic
SELECT 'queries', coalesce(sum(records), 0), 'Rows in queries' FROM query_totals
UNION ALL
SELECT 'candidates', coalesce(sum(records), 0), 'Rows in candidates' FROM candidate_totals
UNION ALL
SELECT 'links_' || name,
       (SELECT coalesce(sum(records), 0) FROM candidate_totals AS t WHERE t.state >> 2 = link.state),
       meaning
FROM link
UNION ALL
SELECT 'queries_unknown_site', coalesce(sum(records), 0), 'Queries whose site no side table has'
FROM query_totals WHERE site_id NOT IN (SELECT id FROM site)
UNION ALL
SELECT 'candidates_unknown_site', coalesce(sum(records), 0),
       'Candidates whose site no side table has'
FROM candidate_totals WHERE site_id NOT IN (SELECT id FROM site);
