-- Runs last, if names depend on more than an instance's index.  It works out what each index is called
-- in each segment.

-- The segments at which the frame or the structure changes.
CREATE TEMP TABLE stages (segment_id INTEGER PRIMARY KEY, frame, structure_id);

INSERT INTO stages
SELECT id, coalesce(frame, 0), structure_id FROM segment JOIN segment_structures ON segment_id = id
WHERE first_query_id IS NOT NULL;

DELETE FROM stages WHERE segment_id IN (
  SELECT segment_id FROM (SELECT *, (lag(frame) OVER before, lag(structure_id) OVER before) = (frame, structure_id) AS is_same
                          FROM stages WINDOW before AS (ORDER BY segment_id))
  WHERE is_same);

-- The instances of each: from its structure, or else from what its records name.
CREATE TEMP TABLE members (segment_id, instance, instance_id, own_name, PRIMARY KEY (segment_id, instance)) WITHOUT ROWID;

INSERT INTO members
SELECT segment_id, instance, instance_id, (SELECT name FROM pixlog_build WHERE id = (
@include(bottom)
))
FROM stages CROSS JOIN pixlog_structure AS s ON s.id = structure_id CROSS JOIN pixlog_instance AS i USING (list_id);

INSERT INTO members
SELECT segment_id, instance, iif(min(instance_id) = max(instance_id), min(instance_id), NULL), NULL
FROM (SELECT segment_id, instance, instance_id FROM query_log
      UNION ALL SELECT segment_id, instance, instance_id FROM candidate_log)
WHERE (SELECT 1 FROM stages WHERE structure_id IS NULL) AND instance IS NOT NULL
  AND segment_id IN (SELECT segment_id FROM stages WHERE structure_id IS NULL)
GROUP BY segment_id, instance;

-- Of several names, the one for an index goes before that for an ID, and one for its frame before others.
CREATE TEMP TABLE called (instance, geometry, segment_id, name, PRIMARY KEY (instance, geometry, segment_id)) WITHOUT ROWID;

INSERT OR IGNORE INTO called
SELECT instance, geometry, segment_id, name
FROM members CROSS JOIN stages USING (segment_id)
CROSS JOIN pixlog_naming AS n ON (is_id = 0 AND key = instance OR is_id = 1 AND key = instance_id) AND n.frame IN (0, stages.frame)
ORDER BY is_id, n.frame DESC;

INSERT OR IGNORE INTO called SELECT instance, -1, segment_id, own_name FROM members;

INSERT OR IGNORE INTO called
SELECT instance, geometry, segment_id, NULL
FROM (SELECT DISTINCT instance, geometry FROM called WHERE geometry >= 0) JOIN members USING (instance);

-- An index with one name throughout has it from segment 0, and so is in `names`.
DELETE FROM name WHERE (instance, geometry) IN (SELECT instance, geometry FROM called);

INSERT INTO name
SELECT instance, geometry, 0, min(name) FROM called
GROUP BY instance, geometry HAVING count(name) = count(*) AND min(name) = max(name);

INSERT INTO name
SELECT * FROM called WHERE (instance, geometry) IN (
  SELECT instance, geometry FROM called
  GROUP BY instance, geometry HAVING count(name) AND (count(name) < count(*) OR min(name) <> max(name)));
