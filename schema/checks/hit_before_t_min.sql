-- severity: error
-- advice: A procedural hit is nearer than TMin. Compare t with RayTMin() before you commit it.
SELECT id AS query_id FROM checked_queries
WHERE t_hit < t_min AND outcome = 'procedural' AND sound;
