-- Runs once, when decoding has filled the scene's tables.  Doubts are those of instr/format/scene.h: 0 is
-- none, and 2 several.  A tie may also have 5, if its sites traced different things.

INSERT INTO pixlog_tie
SELECT max(t.first_query_id, s.first_query_id), min(t.last_query_id, s.last_query_id), s.id, structure_id, doubt, seen, NULL
FROM segment AS s CROSS JOIN recorded_tie AS t
WHERE t.first_query_id BETWEEN (SELECT max(first_query_id) FROM recorded_tie WHERE first_query_id <= s.first_query_id)
                           AND s.last_query_id
  AND t.last_query_id >= s.first_query_id;

-- The first build of each scene that put a top level beside its first.
CREATE TEMP TABLE rivals (scene INTEGER PRIMARY KEY, build_id);

INSERT INTO rivals
SELECT scene, min(build_id)
FROM (SELECT s.scene, build_id, address <> first_value(address) OVER (PARTITION BY s.scene ORDER BY s.id) AS is_other
      FROM pixlog_structure AS s CROSS JOIN pixlog_build AS b ON b.id = build_id)
WHERE is_other GROUP BY scene;

-- The indices of each site.  A sample may lack a rare one.
CREATE TEMP TABLE used (segment_id INTEGER, site_id INTEGER, as_index INTEGER, PRIMARY KEY (segment_id, site_id, as_index)) WITHOUT ROWID;

INSERT OR IGNORE INTO used
SELECT s.segment_id, s.site_id, coalesce(as_index, 0xFFFFFFFF)
FROM pixlog_sample AS s CROSS JOIN query_log AS q ON q.id = query_id;

INSERT OR IGNORE INTO used
SELECT DISTINCT s.id, site_id, as_index
FROM segment AS s CROSS JOIN query_log AS q ON q.id BETWEEN first_query_id AND last_query_id
WHERE s.id IN (SELECT segment_id FROM used WHERE as_index <> 0xFFFFFFFF)
  AND last_query_id - first_query_id >= @sample_size() AND as_index IS NOT NULL;

-- Each binding as an element of an array: t3,space0 is element 3 of ",space0".  One with an index is
-- the element that the index counts from.
CREATE TEMP TABLE places (binding TEXT PRIMARY KEY, array TEXT, element INTEGER, is_indexed) WITHOUT ROWID;

INSERT INTO places
SELECT binding, iif(is_register, substr(binding, instr(binding, ',')), substr(binding, 1, bracket - 1)),
       CAST(substr(binding, iif(is_register, 2, bracket + 1)) AS INTEGER), instr(binding, 'as_index') > 0
FROM (SELECT binding, binding GLOB 't[0-9]*' AS is_register, instr(binding || '[', '[') AS bracket
      FROM (SELECT binding FROM recorded_binding UNION SELECT binding FROM sites WHERE binding <> ''));

CREATE TEMP TABLE bound (tie INTEGER, array TEXT, element INTEGER, structure_id, doubt, PRIMARY KEY (tie, array, element)) WITHOUT ROWID;

-- Launches that share a log may have bound different things in one place.
INSERT INTO bound
SELECT tie, array, element, iif(count(DISTINCT coalesce(structure_id, -doubt)) = 1, structure_id, NULL),
       iif(count(DISTINCT coalesce(structure_id, -doubt)) = 1, doubt, 2)
FROM recorded_binding CROSS JOIN places USING (binding) GROUP BY 1, 2, 3;

-- Where a site's binding settles it.
INSERT OR IGNORE INTO pixlog_site_tie
SELECT t.first_query_id, site_id, iif(is_indexed, as_index, 0xFFFFFFFF), b.structure_id, b.doubt, 1, NULL
FROM pixlog_tie AS t CROSS JOIN used USING (segment_id) CROSS JOIN sites ON sites.id = site_id
CROSS JOIN places AS own USING (binding)
CROSS JOIN bound AS b ON (tie, b.array, b.element) = (
  (SELECT max(first_query_id) FROM recorded_tie WHERE first_query_id <= t.first_query_id),
  own.array, own.element + iif(is_indexed, as_index, 0))
WHERE NOT is_indexed OR as_index <> 0xFFFFFFFF;

-- Elsewhere it is presumed, but not of a site that indexes several structures, nor of sites that have
-- different bindings for several top levels.
INSERT OR IGNORE INTO pixlog_site_tie
SELECT first_query_id, site_id, 0xFFFFFFFF, iif(has_several, NULL, structure_id), iif(has_several, 2, doubt), 0, NULL
FROM (SELECT first_query_id, site_id, structure_id, doubt, NOT doubt AND (count(*) > 1 OR (
               seen >= (SELECT r.build_id FROM pixlog_structure AS s CROSS JOIN rivals AS r USING (scene) WHERE s.id = structure_id) AND
               (SELECT count(DISTINCT binding) > 1 FROM used CROSS JOIN sites ON sites.id = used.site_id
                WHERE used.segment_id = t.segment_id))) AS has_several
      FROM pixlog_tie AS t CROSS JOIN used USING (segment_id) GROUP BY first_query_id, site_id);

-- Nor of one index of a site, if another is bound.
UPDATE pixlog_site_tie AS own SET structure_id = NULL, doubt = 2
WHERE NOT is_bound AND NOT doubt AND EXISTS (
  SELECT 1 FROM pixlog_site_tie AS x WHERE (x.first_query_id, x.site_id) = (own.first_query_id, own.site_id) AND x.is_bound);

UPDATE pixlog_tie AS t SET (structure_id, doubt) = (iif(kinds = 1, all_sites.structure_id, NULL), iif(kinds = 1, all_sites.doubt, 5))
FROM (SELECT t.first_query_id, x.structure_id, x.doubt, count(DISTINCT coalesce(x.structure_id, -x.doubt)) AS kinds
      FROM pixlog_tie AS t CROSS JOIN used AS q USING (segment_id) CROSS JOIN pixlog_site_tie AS x ON
@include(site_tie)
      GROUP BY 1) AS all_sites
WHERE all_sites.first_query_id = t.first_query_id;

-- For names, a structure belongs to the frame that first traced it.
UPDATE pixlog_structure AS s SET (frame, last_seen) = (traced.frame, traced.seen)
FROM (SELECT x.structure_id, min(frame) AS frame, max(seen) AS seen
      FROM pixlog_site_tie AS x CROSS JOIN pixlog_tie USING (first_query_id) CROSS JOIN segment ON id = segment_id
      GROUP BY 1) AS traced
WHERE traced.structure_id = s.id;

-- The builds that changed a bottom level under a structure, up to the last rays that traced it.
CREATE TEMP TABLE changes (structure_id, build_id, PRIMARY KEY (structure_id, build_id)) WITHOUT ROWID;

INSERT INTO changes
SELECT s.id, b.id
FROM pixlog_structure AS s CROSS JOIN pixlog_build AS b ON b.id BETWEEN s.seen + 1 AND last_seen
WHERE b.address <> 0 AND EXISTS (SELECT 1 FROM pixlog_instance AS i WHERE (i.list_id, i.address) = (s.list_id, b.address));

UPDATE pixlog_tie AS t SET changed = (
  SELECT max(build_id) FROM changes AS c WHERE c.structure_id = +t.structure_id AND build_id <= +t.seen);

UPDATE pixlog_site_tie AS x SET changed = (
  SELECT max(build_id) FROM changes AS c WHERE c.structure_id = +x.structure_id
  AND build_id <= +(SELECT seen FROM pixlog_tie WHERE first_query_id = x.first_query_id));
