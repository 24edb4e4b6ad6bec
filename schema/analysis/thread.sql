-- `pixlog rays`, once answer_queries has the thread's rays in order.

-- A triangle can be offered twice, and a box may hold several hits: no row says which was taken.
CREATE TEMP TABLE answer_candidates AS
SELECT c.*,
       (c.kind, c.instance, c.geometry, c.primitive) IS (outcome, q.instance, q.geometry, q.primitive)
         AS is_hit
FROM answer_queries AS q CROSS JOIN candidates AS c ON c.query_id = q.id
ORDER BY q.rowid, c.id;

CREATE TEMP TABLE answer_breaches AS
SELECT query_id, rule, severity, advice, detail,
       (SELECT queries_lost IS NULL FROM segments WHERE id = q.segment_id) AS may_be_stale
FROM answer_queries AS q CROSS JOIN breaches ON query_id = q.id
GROUP BY q.rowid, severity, rule;
