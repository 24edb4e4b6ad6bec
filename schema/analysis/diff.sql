-- `pixlog diff`, from the tables that decode/analysis/diff fills.

CREATE TEMP TABLE answer_changes AS
SELECT site_a, site_b, location, same, ray, result, candidates, only_a, only_b,
       skipped + lost AS unknown, example_threads, site_name
FROM pixlog_changes JOIN pixlog_site_keys USING (key) ORDER BY key;

-- `before` and `after` are those of the example, and of every ray if all_alike is 1.
CREATE TEMP TABLE answer_inputs AS
SELECT site_a, site_b, input, rays, before, after, all_alike, example_thread
FROM pixlog_inputs JOIN pixlog_site_keys USING (key) ORDER BY key, rays DESC, input;

-- `differs_in` is the column that does, where the object is the same.
CREATE TEMP TABLE answer_results AS
SELECT site_a, site_b, before, after, differs_in, rays, example_thread
FROM pixlog_results JOIN pixlog_site_keys USING (key) ORDER BY key, rays DESC, before, after;

-- Why the traces cannot be called the same, even where no ray differs.
CREATE TEMP TABLE answer_doubts AS
SELECT *, rule IN (SELECT rule FROM allowances WHERE site_id IS NULL) AS allowed FROM (
  SELECT 'rays_lost' AS rule, 'rays were lost, and any of those may differ' AS meaning
  WHERE (SELECT max(lacks_queries) FROM pixlog_sides) OR (SELECT sum(lost) FROM pixlog_changes)
  UNION ALL
  SELECT 'candidates_lost', 'candidates were lost, so their numbers were not compared'
  WHERE (SELECT max(lacks_candidates) FROM pixlog_sides)
  UNION ALL
  SELECT 'threads_unknown', sum(threadless) || ' rays have no thread, and were not compared'
  FROM pixlog_sides HAVING sum(threadless)
  UNION ALL
  SELECT 'no_rays', 'no ray was compared'
  WHERE NOT (SELECT max(lacks_queries OR is_filtered) FROM pixlog_sides)
    AND NOT EXISTS (SELECT 1 FROM pixlog_changes
                    WHERE same + lost + candidates + result + ray + only_a + only_b));

-- `verdict` is same, different or unknown.  What --allow accepts counts as `allowed`.
CREATE TEMP TABLE answer_verdict AS
WITH
kinds (rule) AS (VALUES ('ray'), ('result'), ('candidates'), ('only_a'), ('only_b')),
counted AS (
  SELECT CASE rule WHEN 'ray' THEN ray WHEN 'result' THEN result WHEN 'candidates' THEN candidates
                   WHEN 'only_a' THEN only_a ELSE only_b END AS rays,
         EXISTS (SELECT 1 FROM allowances AS a
                 WHERE a.rule = kinds.rule AND coalesce(a.site_id, site_a) IS site_a) AS allowed
  FROM answer_changes, kinds),
total AS (
  SELECT coalesce(sum(rays * (NOT allowed)), 0) AS different, coalesce(sum(rays * allowed), 0) AS allowed
  FROM counted)
SELECT CASE WHEN different THEN 'different'
            WHEN EXISTS (SELECT 1 FROM answer_doubts AS d WHERE NOT d.allowed) THEN 'unknown'
            ELSE 'same' END AS verdict,
       different, allowed,
       (SELECT coalesce(sum(same), 0) FROM answer_changes) AS same,
       (SELECT coalesce(sum(unknown), 0) FROM answer_changes) AS unknown
FROM total;
