-- `pixlog diff`, from the tables that decode/analysis/diff fills.  That also makes answer_changes,
-- with a column for each kind of change, and answer_both_losses.

-- The rules that --allow accepts at each site.
CREATE TEMP TABLE pixlog_accepted AS
SELECT key, rule FROM pixlog_site_keys JOIN pixlog_allowed ON coalesce(site_id = iif(side, site_b, site_a), site_id IS NULL);

-- `before` and `after` are those of the example, and of every ray if all_alike is 1.  If is_bits
-- is 1, they are sets of bits.
CREATE TEMP TABLE answer_inputs AS
SELECT site_a, site_b, field AS input, rays, old AS before, new AS after, is_bits, all_alike, example_thread
FROM pixlog_inputs JOIN pixlog_site_keys USING (key) ORDER BY key, rays DESC, input;

-- Where the object is the same, `differs_in` is the column that is not, with its values as above.
CREATE TEMP TABLE answer_results AS
SELECT site_a, site_b, before, after, field AS differs_in, old AS value_before, new AS value_after,
       is_bits, all_alike, rays, example_thread
FROM pixlog_results JOIN pixlog_site_keys USING (key) ORDER BY key, rays DESC, before, after;

CREATE TEMP TABLE answer_lone_segments AS
SELECT iif(side, 'B', 'A') AS trace, id AS segment_id, label, rays FROM pixlog_lone_segments ORDER BY side, id;

-- `change` is added, removed, moved, mask, flags, instance_id, hit_group_offset or geometry.  `before` and `after` are in words: for the
-- first two, its place.  `structures` counts the pairs of structures in which it changed so.
-- `top_level` names them, if that tells them from others.
CREATE TEMP TABLE answer_instance_changes AS
SELECT change, name, instance_a, instance_b, before, after, min(structure_a) AS structure_a, structure_b,
       count(*) AS structures, change IN (SELECT rule FROM pixlog_allowed WHERE site_id IS NULL) AS allowed,
       top_level
FROM pixlog_instance_changes GROUP BY change, top_level, name, instance_a, instance_b, before, after
ORDER BY change = 'moved', change = 'geometry', change, instance_a, instance_b, structure_a;

-- Of a statistical comparison.  `object` is NULL in the row for all of a site's hits, and 'unknown'
-- in that for results that were not read.  `detectable` is the least change of the rate that is
-- found 9 times in 10.  `verdict` is as below.
CREATE TEMP TABLE answer_rates AS
SELECT site_a, site_b, site_name, instance, object, rays_a, hits_a, rays_b, hits_b,
       1.0 * hits_a / rays_a AS rate_a, 1.0 * hits_b / rays_b AS rate_b, detectable,
       CASE WHEN differs THEN 'different' WHEN detectable > 0.25 THEN 'unknown' ELSE 'same' END AS verdict,
       iif((key, iif(differs, 'hit_rate', 'too_few_rays')) IN pixlog_accepted, 1, 0) AS allowed
FROM pixlog_rates JOIN pixlog_site_keys USING (key)
ORDER BY key, object IS NOT NULL, abs(rate_a - rate_b) DESC, instance;
UPDATE answer_rates SET allowed = 0 WHERE verdict = 'same';

-- Why the traces cannot be called the same, even where nothing differs.
CREATE TEMP TABLE answer_doubts AS
SELECT *, rule IN (SELECT rule FROM pixlog_allowed WHERE site_id IS NULL) AS allowed FROM (
  SELECT 'rays_lost' AS rule, 'rays were lost, and any of those may differ' AS meaning
  WHERE (SELECT max(lacks_queries) FROM pixlog_sides)
  UNION ALL
  SELECT 'candidates_lost', 'candidates were lost, so their numbers were not compared'
  WHERE (SELECT max(lacks_candidates) FROM pixlog_sides)
  UNION ALL
  SELECT 'dumps_truncated', 'a dump ends early, and what is missing may differ'
  WHERE 'dumps_truncated' IN (SELECT name FROM answer_both_losses)
  UNION ALL
  SELECT 'not_logged', 'part of a program could not be logged, and its rays may differ'
  WHERE 'not_logged' IN (SELECT name FROM answer_both_losses)
  UNION ALL
  SELECT 'log_full', 'a log is full and has no counters, and what it may have lost may differ'
  WHERE (SELECT max(is_full) FROM pixlog_sides)
  UNION ALL
  SELECT 'threads_unknown', sum(threadless) || ' rays have no thread, and were not compared'
  FROM pixlog_sides HAVING sum(threadless)
  UNION ALL
  SELECT 'results_hidden', 'no shader told the results of some rays of a pipeline, and any of those may differ'
  WHERE EXISTS (SELECT 1 FROM pixlog_counts WHERE is_hidden AND rays)
  UNION ALL
  SELECT 'sites_ambiguous',
         format('lines have moved, and no ray shows which of A''s sites (%s) is which of B''s (%s); '
                  || 'pair them with --map A=B',
                group_concat(id, ', ') FILTER (WHERE NOT side), group_concat(id, ', ') FILTER (WHERE side))
  FROM pixlog_ambiguous WHERE family IN (SELECT ambiguous_in FROM pixlog_site_keys) GROUP BY family
  UNION ALL
  SELECT 'no_rays', 'no ray was compared'
  WHERE NOT EXISTS (SELECT 1 FROM pixlog_counts WHERE rays AND kind <> 'unknown')
    AND NOT EXISTS (SELECT 1 FROM pixlog_rates))
UNION ALL
SELECT 'too_few_rays',
       format('site %d has %d rays in A and %d in B, too few to find %s', site_a, rays_a, rays_b,
              iif(detectable < 1, format('a change of under %.0f points', 100 * detectable), 'any change')),
       allowed
FROM answer_rates WHERE object IS NULL AND verdict = 'unknown';

-- `verdict` is same, different or unknown.  What --allow accepts counts as `allowed`.  `rounded` is
-- the part of `same` that is so only within the tolerance.  All count rays, but for the last five.
-- A comparison of rates is one of frames that may differ, so instances do not decide it.
CREATE TEMP TABLE answer_verdict AS
WITH
counted AS (SELECT *, iif((key, kind) IN pixlog_accepted, 1, 0) AS is_allowed FROM pixlog_counts),
rays AS (
  SELECT coalesce(sum(rays * (is_difference AND NOT is_allowed)), 0) AS different,
         coalesce(sum(rays * is_allowed), 0) AS allowed,
         coalesce(sum(rays * (kind = 'same')), 0) AS same, coalesce(sum(rounded), 0) AS rounded,
         coalesce(sum(rays * (kind = 'unknown')), 0) AS unknown
  FROM counted),
rates AS (
  SELECT count(*) AS rates_compared,
         count(*) FILTER (WHERE verdict = 'different' AND NOT allowed) AS rates_different,
         count(*) FILTER (WHERE verdict = 'different' AND allowed) AS rates_allowed
  FROM answer_rates),
scenes AS (
  SELECT count(*) FILTER (WHERE NOT allowed) AS instance_changes, count(*) FILTER (WHERE allowed) AS instance_changes_allowed
  FROM answer_instance_changes)
SELECT CASE WHEN different OR rates_different OR instance_changes AND NOT rates_compared THEN 'different'
            WHEN EXISTS (SELECT 1 FROM answer_doubts AS d WHERE NOT d.allowed) THEN 'unknown'
            ELSE 'same' END AS verdict, *
FROM rays, rates, scenes;
