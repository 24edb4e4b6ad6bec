-- What the chosen segments and sites lack, worst first.  `kind` is lost (known to be), doubtful
-- (may be) or chosen (left out on purpose).
--
-- Commands skip this for a trace in which `decode` found nothing, so no filter may add a row.
INSERT INTO answer_losses
WITH
stat AS (
  SELECT max(value) FILTER (WHERE name = 'capacity_needed') AS capacity,
         max(value) FILTER (WHERE name = 'queries_dropped') AS queries_dropped,
         max(value) FILTER (WHERE name = 'candidates_dropped') AS candidates_dropped,
         max(value) FILTER (WHERE name = 'dumps_truncated') AS dumps_truncated,
         max(value) FILTER (WHERE name = 'invocations_lost') AS invocations_lost,
         max(name = 'invocations_lost') AS has_invocations
  FROM stats),
remedy AS (
  SELECT *,
         'Capture again with ' || coalesce('--capacity ' || capacity || ' or more', 'a larger --capacity')
           || ', or choose fewer rays with --roi or --sample-rate.' AS more_room,
         'The file is cut short or damaged: write or copy it again.' AS copy_again
  FROM stat),
kept AS (SELECT coalesce(sum(rays), 0) AS rays FROM ray_totals
         WHERE segment_id IN (SELECT id FROM chosen_segments)),
lost AS (
  SELECT sum(queries_lost) AS rays, count(*) AS segments, count(*) - count(queries_lost) AS uncounted
  FROM chosen_segments WHERE lacks_queries)
SELECT 'rays_lost', 'lost', iif(uncounted, NULL, lost.rays),
       iif(invocations_lost, format('%,d runs of hit and miss shaders were lost', invocations_lost),
       iif(uncounted, 'Rays were lost; without counters, their number is unknown',
       iif(EXISTS (SELECT 1 FROM shader_runs) OR EXISTS (SELECT 1 FROM sites WHERE kind = 'pipeline'),
           format('%,d records of rays were lost, and %,d rays kept; a pipeline''s ray takes two', lost.rays, kept.rays),
           format('%,d of %,d rays were lost (%s%%)', lost.rays, lost.rays + kept.rays,
                  CASE WHEN 100 * lost.rays < lost.rays + kept.rays THEN 'under 1'
                       WHEN 100 * kept.rays < lost.rays + kept.rays AND kept.rays THEN 'over 99'
                       ELSE format('%.0f', 100.0 * lost.rays / (lost.rays + kept.rays)) END)))),
       CASE WHEN invocations_lost THEN 'Run Microsoft''s pass with a larger maxNumEntriesInLog.'
            WHEN queries_dropped = 0 THEN copy_again ELSE more_room END
FROM lost, kept, remedy WHERE segments
UNION ALL
SELECT 'candidates_lost', 'lost', count, format('%,d candidates were lost', count),
       iif(candidates_dropped = 0, copy_again, more_room)
FROM (SELECT sum(candidates_lost) AS count FROM chosen_segments), remedy WHERE count
UNION ALL
SELECT 'values_lost', 'lost', value,
       coalesce(no_room, iif(value, format('%,d of your own values were lost', value),
                             'Your own values stop where the log became full')),
       iif(no_room IS NULL, more_room || iif(value IS NULL, ' The values may then ask for more.', ''),
           'Use `pixlog capture` or pixlog_d3d12.h, or offer room as formats.md says.')
FROM stats, remedy, (SELECT max(meaning) AS no_room FROM stats WHERE name = 'values_without_room')
WHERE name = 'values_lost' AND value IS NOT 0
UNION ALL
SELECT 'dumps_truncated', 'doubtful', dumps_truncated,
       'A dump ends early, so whole runs may be missing', copy_again
FROM remedy WHERE dumps_truncated
UNION ALL
SELECT 'not_logged', 'doubtful', count(*),
       'Could not be logged: ' || (SELECT substr(what, 1, 120) FROM unlogged LIMIT 1) ||
         iif(count(*) > 1, format(', and %,d more', count(*) - 1), ''),
       '`pixlog summary` says why.'
FROM unlogged HAVING count(*)
UNION ALL
SELECT 'log_full', 'doubtful', count(*),
       'A log is full and has no counters, so ' || iif(max(may_lack_queries), 'rays', 'candidates')
         || ' may be lost',
       iif(has_invocations, 'Decode it with its counter, as invocation-counter.bin.',
           'Decode with --query-counters and --candidate-counters.')
FROM chosen_segments, stat
WHERE (may_lack_queries AND NOT lacks_queries OR may_lack_candidates AND candidates_lost IS NULL)
  AND NOT coalesce(invocations_lost, 0)
HAVING count(*)
UNION ALL
SELECT 'sites_sampled', 'chosen', count(*),
       format('%d site%s logged one %s in %d', count(*), iif(count(*) > 1, 's', ''), sample_by,
              sample_rate), NULL
FROM chosen_sites WHERE sample_rate > 1 GROUP BY sample_rate, sample_by
UNION ALL
SELECT 'sites_in_region', 'chosen', count(*),
       format('%d site%s logged only the threads in %s', count(*), iif(count(*) > 1, 's', ''), roi), NULL
FROM chosen_sites WHERE roi IS NOT NULL GROUP BY roi;
