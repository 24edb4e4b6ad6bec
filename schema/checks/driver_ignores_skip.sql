-- severity: error
-- advice: A ray met the kind of geometry that its flags skip. Report it to the makers of the driver.
SELECT id AS query_id FROM checked_queries
WHERE flags & CASE outcome WHEN 'triangle' THEN 0x100 WHEN 'procedural' THEN 0x200 END
  AND mask <> 0 AND sound;

SELECT * FROM checked_candidates
WHERE flags & iif(kind = 'triangle', 0x100, 0x200) AND mask <> 0 AND sound;
