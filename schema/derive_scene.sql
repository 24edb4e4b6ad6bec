-- Runs once, when decoding has filled the scene's tables.  Doubts are those of instr/format/scene.h: 0 is
-- none, and 2 several.  A tie may also have 5, if its sites traced different things.

INSERT INTO pixlog_tie
SELECT max(t.first_query_id, s.first_query_id), min(t.last_query_id, s.last_query_id), s.id, structure_id, doubt, seen, NULL
FROM segment AS s CROSS JOIN recorded_tie AS t
WHERE t.first_query_id BETWEEN (SELECT max(first_query_id) FROM recorded_tie WHERE first_query_id <= s.first_query_id)
                           AND s.last_query_id
  AND t.last_query_id >= s.first_query_id;

CREATE TEMP TABLE used (segment_id INTEGER, site_id INTEGER, as_index INTEGER, PRIMARY KEY (segment_id, site_id, as_index)) WITHOUT ROWID;

INSERT OR IGNORE INTO used
SELECT s.segment_id, s.site_id, coalesce(as_index, 0xFFFFFFFF)
FROM pixlog_sample AS s CROSS JOIN query_log AS q ON q.id = query_id;

-- Each binding as an element of an array: t3,space0 is element 3 of ",space0".  One with an index is
-- the element that the index counts from.
CREATE TEMP TABLE places (binding TEXT PRIMARY KEY, array TEXT, element INTEGER, is_indexed) WITHOUT ROWID;

INSERT INTO places
SELECT binding, iif(is_register, substr(binding, instr(binding, ',')), substr(binding, 1, bracket - 1)),
       CAST(substr(binding, iif(is_register, 2, bracket + 1)) AS INTEGER), instr(binding, 'as_index') > 0
FROM (SELECT binding, binding GLOB 't[0-9]*' AS is_register, instr(binding || '[', '[') AS bracket
      FROM (SELECT binding FROM recorded_binding UNION SELECT binding FROM sites WHERE binding <> ''));

CREATE INDEX temp.recorded_bindings_by_tie ON recorded_binding (tie);

-- Where a site's binding settles it.  Launches that share a log may have bound it to different things.
INSERT INTO pixlog_site_tie
SELECT t.first_query_id, sites.id, iif(own.is_indexed, bound.element - own.element, 0xFFFFFFFF) AS as_index,
       iif(count(DISTINCT coalesce(b.structure_id, -b.doubt)) = 1, b.structure_id, NULL),
       iif(count(DISTINCT coalesce(b.structure_id, -b.doubt)) = 1, b.doubt, 2), 1, NULL
FROM pixlog_tie AS t
CROSS JOIN sites ON sites.id IN (SELECT site_id FROM used WHERE segment_id = t.segment_id)
CROSS JOIN places AS own ON own.binding = sites.binding
CROSS JOIN recorded_binding AS b ON b.tie = (SELECT max(first_query_id) FROM recorded_tie WHERE first_query_id <= t.first_query_id)
CROSS JOIN places AS bound ON bound.binding = b.binding
WHERE bound.array = own.array AND iif(own.is_indexed, bound.element >= own.element, bound.element = own.element)
GROUP BY 1, 2, 3;

-- The first build of each scene that put a top level beside its first.
CREATE TEMP TABLE rivals (scene INTEGER PRIMARY KEY, build_id);

INSERT INTO rivals
SELECT scene, min(build_id)
FROM (SELECT s.scene, build_id, address <> first_value(address) OVER (PARTITION BY s.scene ORDER BY s.id) AS is_other
      FROM pixlog_structure AS s CROSS JOIN pixlog_build AS b ON b.id = build_id)
WHERE is_other GROUP BY scene;

-- Elsewhere it is presumed, but not of a site that indexes several structures, nor of sites that have
-- different bindings for several top levels.
INSERT OR IGNORE INTO pixlog_site_tie
SELECT first_query_id, site_id, 0xFFFFFFFF, iif(has_several, NULL, structure_id), iif(has_several, 2, doubt), 0, NULL
FROM (SELECT first_query_id, site_id, structure_id, doubt, NOT doubt AND (count(*) > 1 OR (
               seen >= (SELECT r.build_id FROM pixlog_structure AS s CROSS JOIN rivals AS r USING (scene) WHERE s.id = structure_id) AND
               (SELECT count(DISTINCT binding) > 1 FROM used CROSS JOIN sites ON sites.id = used.site_id
                WHERE used.segment_id = t.segment_id))) AS has_several
      FROM pixlog_tie AS t CROSS JOIN used USING (segment_id) GROUP BY first_query_id, site_id);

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
