-- Runs once, when decoding has filled the tables.

WITH terms (api, kind, bit, term, name) AS (VALUES @terms()),
flag (bit, name) AS (
  SELECT bit, name FROM terms WHERE kind = 'ray flag'
  UNION ALL
  SELECT column1, format('0x%X', column1) FROM (VALUES (0x800), (0x1000), (0x2000), (0x4000), (0x8000)))
INSERT INTO flag_set (flags, names)
SELECT flags, (SELECT group_concat(name, '|') FROM flag WHERE flags & bit OR flags = bit)
FROM (SELECT flags FROM query_totals UNION SELECT flags FROM candidate_totals);

INSERT INTO name SELECT key, geometry, 0, name FROM pixlog_naming WHERE NOT is_id AND NOT frame;

-- A pipeline's shader is a site only for records whose call was not logged.
DELETE FROM site
WHERE id IN (SELECT id FROM pixlog_ray_shader WHERE id NOT IN (SELECT site_id FROM query_totals)
                                                AND id NOT IN (SELECT site_id FROM candidate_totals));
DELETE FROM pixlog_shader WHERE site_id NOT IN (SELECT id FROM site);
DELETE FROM site_property WHERE site_id NOT IN (SELECT id FROM site);

-- A side table repeats an annotation for each copy that the compiler made of its code.
DELETE FROM emit_point
WHERE rowid NOT IN (
  SELECT min(rowid) FROM emit_point GROUP BY site_id, emit, record, reason, file, line, col);

-- In a full log, a candidate without a query shows that queries were dropped.  A pipeline's may
-- be of a call that was never logged.
UPDATE segment SET lacks_queries = 1
WHERE NOT has_all_queries AND id IN (SELECT segment_id FROM candidate_totals WHERE link = 'orphan' AND NOT of_pipeline);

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

-- needs: steps
-- The Nth step at a trace call is the thread's Nth ray there, if both were seen equally often.  Where
-- a thread's invocations can overlap, that takes a single invocation.
WITH
call AS (
  SELECT site_id, CAST(value AS INTEGER) AS instruction, stage
  FROM site_property JOIN site ON site.id = site_id WHERE key = 'instruction'),
stepped AS (
  SELECT step.id AS step_id, shader, site_id, row_number() OVER (at_call ORDER BY step.id) AS number,
         count(*) OVER at_call AS total,
         stage IN ('cs', 'raygeneration') OR min(invocation) OVER at_call = max(invocation) OVER at_call AS in_order
  FROM call CROSS JOIN step USING (instruction) WINDOW at_call AS (PARTITION BY shader, site_id)),
traced AS (
  SELECT q.id AS query_id, shader, site_id, row_number() OVER (at_call ORDER BY segment_id, ordinal) AS number,
         count(*) OVER at_call AS total
  FROM pixlog_step_thread AS t CROSS JOIN query_log AS q ON q.x = t.x AND q.y = t.y AND coalesce(q.z, 0) = t.z
  WINDOW at_call AS (PARTITION BY shader, site_id))
INSERT INTO pixlog_step_query
SELECT step_id, query_id FROM stepped JOIN traced USING (shader, site_id, number, total) WHERE in_order;
