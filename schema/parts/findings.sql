-- Adds up `pixlog_breaches`: the columns of query_findings, with those of rules.
SELECT rule, severity, site_id, count, query_id AS example_query_id, x, y, z, location, advice,
       segment_id, (SELECT label FROM segments WHERE id = segment_id) AS segment_label, segments,
       iif(length(details) > 101, substr(details, 1, 97) || '...', rtrim(details, char(30))) AS detail, site_name,
       query_id IS NOT NULL AND (SELECT queries_lost IS NULL FROM segments WHERE id = segment_id)
         AS may_be_stale
FROM (SELECT rule, severity, advice, site_id, sum(count) AS count,
             count(DISTINCT segment_id) AS segments,
             replace(substr(group_concat(DISTINCT detail || char(30)), 1, 200), char(30) || ',', '; ') AS details,
             -- This picks the row that the other columns come from.
             min(coalesce(query_id, (1 << 32) + segment_id)), query_id, segment_id, x, y, z
      FROM (SELECT * FROM pixlog_breaches ORDER BY query_id) GROUP BY rule, severity, site_id)
LEFT JOIN site_names USING (site_id)
