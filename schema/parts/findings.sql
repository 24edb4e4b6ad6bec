-- Adds up `breaches`: the columns of query_findings, with those of rules.
SELECT rule, severity, site_id, count, query_id AS example_query_id, x, y, z, location, advice,
       segment_id, (SELECT label FROM segments WHERE id = segment_id) AS segment_label, segments,
       detail, site_name,
       query_id IS NOT NULL AND (SELECT queries_lost IS NULL FROM segments WHERE id = segment_id)
         AS may_be_stale
FROM (SELECT rule, severity, advice, site_id, sum(count) AS count,
             count(DISTINCT segment_id) AS segments,
             -- This picks the row that the other columns come from.
             min(coalesce(query_id, (1 << 32) + segment_id)), query_id, segment_id, x, y, z, detail
      FROM breaches GROUP BY rule, severity, site_id)
LEFT JOIN site_names USING (site_id)
