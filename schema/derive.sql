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
INSERT INTO flag_set (flags, names)
SELECT flags, coalesce((SELECT group_concat(name, '|') FROM flag WHERE flags & bit), 'NONE')
FROM (SELECT flags FROM query_totals UNION SELECT flags FROM candidate_totals);

-- A side table repeats an annotation for each copy that the compiler made of its code.
DELETE FROM emit_point
WHERE rowid NOT IN (
  SELECT min(rowid) FROM emit_point GROUP BY site_id, emit, record, reason, file, line, col);

INSERT INTO pixlog_site_segment
SELECT segment_id, site_id, sum(rays), sum(hits), sum(unknown),
       max(coalesce(max(max_x) - min(min_x), 0), coalesce(max(max_y) - min(min_y), 0),
           coalesce(max(max_z) - min(min_z), 0), coalesce(max(farthest), 0)),
       sum(offered), sum(unlinked), sum(orphans), max(any_is_hit), max(any_passed_over)
FROM (SELECT segment_id, site_id, records AS rays,
             records * (outcome IN ('triangle', 'procedural')) AS hits,
             records * (outcome = 'unknown') AS unknown, max_t_hit * max_length AS farthest,
             min_x, max_x, min_y, max_y, min_z, max_z,
             0 AS offered, 0 AS unlinked, 0 AS orphans, 0 AS any_is_hit, 0 AS any_passed_over
      FROM query_totals
      UNION ALL
      SELECT segment_id, site_id, 0, 0, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
             records, records * (link IN ('ambiguous', 'orphan')), records * (link = 'orphan'),
             any_is_hit, any_passed_over
      FROM candidate_totals)
GROUP BY segment_id, site_id;

-- In a full log, a candidate without a query shows that queries were dropped.
UPDATE segment SET lacks_queries = 1
WHERE NOT has_all_queries AND id IN (SELECT segment_id FROM candidate_totals WHERE link = 'orphan');

WITH links (name, meaning) AS (
  VALUES ('exact', 'Candidates whose query is certain'),
         ('inferred', 'Candidates linked by record order, or although queries were lost'),
         ('ambiguous', 'Candidates that several queries could own'),
         ('orphan', 'Candidates that no stored query can own'))
INSERT INTO statistic
SELECT 'queries', coalesce(sum(records), 0), 'Rows in queries' FROM query_totals
UNION ALL
SELECT 'candidates', coalesce(sum(records), 0), 'Rows in candidates' FROM candidate_totals
UNION ALL
SELECT 'links_' || name,
       (SELECT coalesce(sum(records), 0) FROM candidate_totals WHERE link = name), meaning
FROM links
UNION ALL
SELECT 'queries_unknown_site', coalesce(sum(records), 0), 'Queries whose site no side table has'
FROM query_totals WHERE site_id NOT IN (SELECT id FROM site)
UNION ALL
SELECT 'candidates_unknown_site', coalesce(sum(records), 0),
       'Candidates whose site no side table has'
FROM candidate_totals WHERE site_id NOT IN (SELECT id FROM site);
