-- `pixlog why`, for whole sites, once decode/analysis/why.c has replayed their rays.

-- How many rays of a site met an instance between TMin and their end, for each reason.
CREATE TEMP TABLE answer_passages AS
SELECT site_id, instance,
       (SELECT name FROM instances AS i WHERE (i.structure_id, i.instance) = (p.structure_id, p.instance)) AS name,
       verdict, reason, sum(rays) AS rays, min(query_id) AS example_query_id,
       (SELECT label FROM structures WHERE id = structure_id) AS structure
FROM pixlog_passages AS p
GROUP BY site_id, structure, instance, name, verdict, reason
ORDER BY site_id, verdict <> 'unexplained', verdict = 'grazing', verdict IN ('hit', 'unknown'), 6 DESC, instance, reason;

CREATE INDEX temp.answer_passages_by_site ON answer_passages (site_id);

-- A site's rays that were replayed, with a NULL `hindrance`, and those that were not.  Of the former,
-- `clear` met nothing, `stale` traced a stale structure, and `unsure` one with geometry that is not known.
-- `clear_query_id` is the first that met nothing, and `badly_updated` traced what an illegal update made.
CREATE TEMP TABLE answer_replayed AS
SELECT site_id, site_name, hindrance, rays, clear, stale, unsure, clear_query_id, badly_updated
FROM pixlog_replayed LEFT JOIN site_names USING (site_id) ORDER BY site_id, hindrance;
