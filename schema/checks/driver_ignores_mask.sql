-- severity: error
-- advice: A ray with mask 0 met an instance. Report it to the makers of the driver.
SELECT id AS query_id FROM checked_queries
WHERE mask = 0 AND outcome IN ('triangle', 'procedural', 'hit') AND sound;

SELECT * FROM checked_candidates WHERE mask = 0 AND sound;
