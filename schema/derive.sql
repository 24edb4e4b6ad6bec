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

-- The rest prepares for views/findings.sql.

UPDATE flag_set SET broken_rule = CASE
  WHEN flags & ~0x7FF THEN 'unknown_flags'
  WHEN flags & 0x8 THEN 'skip_closest_hit_flag'
  -- n & (n - 1) is n without its lowest bit.
  WHEN (flags & 0xC3) & ((flags & 0xC3) - 1) OR (flags & 0x130) & ((flags & 0x130) - 1)
    OR flags & 0x300 = 0x300 THEN 'conflicting_flags' END;

-- An empty candidate log proves nothing, unless a side table says that the shader writes to it.
INSERT INTO whole_segment
SELECT id FROM segment
WHERE has_all_candidates
  AND id NOT IN (SELECT segment_id FROM candidate_totals WHERE state >> 2 = 3)
  AND (EXISTS (SELECT 1 FROM candidate_totals) OR EXISTS (SELECT 1 FROM sites WHERE logs_candidates));

INSERT INTO cut_segment SELECT id FROM segments WHERE may_lack_candidates;

INSERT INTO whole_site
SELECT site_id, hits, coalesce(offered, 0),
       unlinked = 0 AND (SELECT count(*) FROM whole_segment) = (SELECT count(*) FROM segment),
       first_id, last_id
FROM site_totals
LEFT JOIN (SELECT site_id, sum(records) AS offered, sum(state >> 2 > 1) AS unlinked,
                  min(first_id) AS first_id, max(last_id) AS last_id
           FROM candidate_totals GROUP BY site_id) USING (site_id)
WHERE rays >= 8 AND unknown = 0 AND (SELECT min(has_all_queries) FROM segment)
  AND site_id NOT IN (SELECT id FROM sites WHERE sample_rate > 1 OR roi IS NOT NULL);

WITH topics (topic, sieve, passing) AS (
  VALUES ('numbers', 1 << 51, 1 << 51), ('stretched', 1 << 52, 1 << 52), ('mask', 0xFF00, 0),
         ('procedural', 11, 2), ('open', 8, 8),
         ('skipped hit', 0, 0), ('flags', 0, 0), ('offered', 0, 0), ('hitless', 0, 0))
INSERT INTO suspect
SELECT topic, min(first_id), max(last_id), sieve, passing
FROM topics CROSS JOIN query_totals JOIN flag_set USING (flags)
WHERE CASE topic
  WHEN 'numbers' THEN hints & 1
  WHEN 'stretched' THEN hints & 2
  WHEN 'mask' THEN mask = 0
  WHEN 'procedural' THEN state & 11 = 2 AND segment_id IN (SELECT id FROM whole_segment)
  WHEN 'open' THEN state & 8
  WHEN 'skipped hit' THEN state & 11 IN (1, 2) AND mask <> 0 AND flags & ((state & 3) << 8)
  WHEN 'flags' THEN broken_rule IS NOT NULL
  WHEN 'offered' THEN site_id IN (SELECT site_id FROM whole_site WHERE candidates >= 8)
  WHEN 'hitless' THEN site_id IN (SELECT site_id FROM whole_site WHERE hits = 0) END
GROUP BY topic;

INSERT INTO suspect (topic, first_id, last_id)
SELECT 'forbidden candidate', min(first_id), max(last_id) FROM candidate_totals
WHERE mask = 0 OR flags & iif(state & 1, 0x181, 0x200) HAVING count(*);

INSERT INTO suspect (topic, first_id, last_id)
SELECT 'ambiguous', min(first_id), max(last_id) FROM candidate_totals
WHERE state >> 2 = 2 AND site_id IN (SELECT site_id FROM whole_site WHERE hits = 0) HAVING count(*);
