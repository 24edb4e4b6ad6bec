-- `pixlog rays`, once answer_queries has the thread's rays in order and answer_values its values.

CREATE INDEX temp.answer_queries_by_id ON answer_queries (id);
CREATE INDEX temp.answer_queries_by_parent ON answer_queries (parent_id);
CREATE INDEX temp.answer_values_by_query ON answer_values (query_id, segment_id);

-- Each ray follows its parent, if that is in the same segment.  A row without a query stands for the
-- values that came before any ray.
CREATE TEMP TABLE answer_tree AS
WITH RECURSIVE
roots AS (
  SELECT id, segment_id, rowid AS place FROM answer_queries AS q
  WHERE NOT EXISTS (SELECT 1 FROM answer_queries WHERE id = +q.parent_id AND segment_id = q.segment_id)
  UNION ALL
  SELECT DISTINCT NULL, segment_id, 0 FROM answer_values WHERE query_id IS NULL),
tree (query_id, segment_id, place, level) AS (
  SELECT *, 0 FROM roots
  UNION ALL
  SELECT id, q.segment_id, q.rowid, level + 1
  FROM tree CROSS JOIN answer_queries AS q ON parent_id = +query_id AND q.segment_id = tree.segment_id
  ORDER BY 4 DESC, 2, 3)
SELECT query_id, segment_id, level FROM tree;

-- A triangle can be offered twice, and a box may hold several hits: only detail says which was taken.
CREATE TEMP TABLE answer_candidates AS
SELECT c.*,
       (c.kind, c.instance, c.geometry, c.primitive) IS (outcome, q.instance, q.geometry, q.primitive)
         AND committed IS NOT 0 AND (c.shader_id IS NULL OR c.t IS q.t_hit) AS is_hit
FROM answer_queries AS q CROSS JOIN candidates AS c ON c.query_id = q.id
ORDER BY q.rowid, c.id;

CREATE INDEX temp.answer_candidates_by_query ON answer_candidates (query_id);

CREATE TEMP TABLE answer_breaches AS
SELECT query_id, rule, severity, advice, detail,
       (SELECT queries_lost IS NULL FROM segments WHERE id = q.segment_id) AS may_be_stale
FROM answer_queries AS q CROSS JOIN pixlog_breaches ON query_id = +q.id
GROUP BY q.rowid, severity, rule;

CREATE INDEX temp.answer_breaches_by_query ON answer_breaches (query_id);
