CREATE VIEW segment_structures (
  -- One row for each segment.
  segment_id,   -- Joins to segments.id.
  structure_id  -- The one that all its rays traced; NULL if there are several, or it is not known.
) AS
SELECT id, (
  SELECT iif(count(*) = count(structure_id) AND min(structure_id) = max(structure_id), min(structure_id), NULL)
  FROM pixlog_tie WHERE segment_id = s.id)
FROM segment AS s ORDER BY id;

-- needs: scene
-- Without one, each view from here on keeps only its list of columns, so it must have such a list.
CREATE VIEW structures (
  -- One row for each build of a top-level acceleration structure that the capture could have traced.
  id,         -- From 1, in the order of the builds.
  action,     -- build, update, copy or compact.
  address,    -- On the GPU.
  name,       -- As the application gave it; else NULL.
  instances,  -- Their number, with the inactive ones.
  label       -- Its name, if the trace has top levels with other names too; else NULL.
) AS
SELECT s.id, CASE action WHEN 0 THEN 'build' WHEN 1 THEN 'update' WHEN 2 THEN 'copy' ELSE 'compact' END,
       address, name, instances,
       iif((SELECT min(name) < max(name) FROM pixlog_structure CROSS JOIN pixlog_build AS b ON b.id = build_id), name, NULL)
FROM pixlog_structure AS s CROSS JOIN pixlog_build AS b ON b.id = build_id;

CREATE VIEW structure_spans (
  -- One row for each run of a segment's queries between which nothing was built.  A ray that came without a scene has none.
  first_query_id,  -- Joins to queries.id.
  last_query_id,   -- Likewise.
  structure_id,    -- The one that all of them traced, which joins to structures.id; else NULL.
  doubt,           -- Then why: as in query_structures, or mixed if its rays differ in that.
  is_stale         -- 1 if a bottom level had changed since the structure was built.
) AS
SELECT first_query_id, last_query_id, structure_id,
@include(doubt)
       , iif(doubt, NULL, changed IS NOT NULL)
FROM pixlog_tie;

CREATE VIEW query_structures (
  -- One row for each query that came with a scene.
  query_id,      -- Joins to queries.id.
  structure_id,  -- Joins to structures.id; NULL if it traced none, or that cannot be known.
  doubt,         -- Then why: null, unrecorded, several or unordered.
  is_bound,      -- 1 if its site's binding settles this, and 0 if it is presumed.
  is_stale       -- 1 if a bottom level had changed since the structure was built.
) AS
SELECT id, structure_id,
@include(doubt)
       , is_bound, iif(doubt, NULL, changed IS NOT NULL)
FROM (SELECT q.id, x.* FROM query_log AS q
      CROSS JOIN pixlog_tie AS t ON t.first_query_id = (SELECT max(first_query_id) FROM pixlog_tie WHERE first_query_id <= q.id)
      CROSS JOIN pixlog_site_tie AS x ON
@include(site_tie)
      WHERE q.id <= t.last_query_id);

CREATE VIEW site_structures (
  -- One row for each site in each span, and for each of its indices whose binding is known.
  segment_id,      -- Joins to segments.id.
  first_query_id,  -- Joins to structure_spans.first_query_id.
  site_id,         -- Joins to sites.id.
  as_index,        -- As in queries; NULL in a site's only row.
  structure_id,    -- As in query_structures.
  doubt,           -- Likewise.
  is_stale         -- Likewise.
) AS
SELECT segment_id, first_query_id, site_id, nullif(as_index, 0xFFFFFFFF), structure_id,
@include(doubt)
       , iif(doubt, NULL, changed IS NOT NULL)
FROM (SELECT segment_id, x.* FROM pixlog_tie CROSS JOIN pixlog_site_tie AS x USING (first_query_id)) AS own
WHERE as_index <> 0xFFFFFFFF OR NOT EXISTS (
  SELECT 1 FROM pixlog_site_tie WHERE (first_query_id, site_id) = (own.first_query_id, own.site_id) AND as_index < 0xFFFFFFFF);

CREATE VIEW bad_updates (
  -- One row for each structure that an illegal update made, with the first fault against its last full build.
  address,    -- On the GPU.
  name,       -- As the application gave it; else NULL.
  mesh_id,    -- Of a bottom level, which joins to meshes.id; NULL for a top level.
  fault,      -- not_allowed or count; kind, flags, format, vertex_count, index_count, transform or indices; activated or deactivated.
  geometry,   -- Of a bottom level, for all but the first two; else NULL.
  element     -- For the last two, the primitive or the instance; else NULL.
) AS
SELECT address, name, mesh_id,
       CASE update_fault WHEN 2 THEN 'not_allowed' WHEN 3 THEN 'count' WHEN 5 THEN 'indices'
                         WHEN 4 THEN CASE update_element WHEN 0 THEN 'kind' WHEN 1 THEN 'flags' WHEN 2 THEN 'format'
                           WHEN 3 THEN 'vertex_count' WHEN 4 THEN 'index_count' ELSE 'transform' END
                         WHEN 6 THEN 'activated' ELSE 'deactivated' END,
       iif(update_fault >= 4 AND mesh_id, update_geometry, NULL), iif(update_fault >= 6, update_element, NULL)
FROM pixlog_build WHERE update_fault >= 2;

CREATE VIEW meshes (
  -- One row for each distinct thing that a bottom level was built from.
  id,                   -- From 1.
  geometries,           -- Their number.
  mirrored_geometries,  -- Those whose own transform mirrors them, which turns their faces round.
  primitives,           -- Triangles or boxes, with the inactive ones.
  active_primitives,    -- Those that a ray can hit.
  bad_indices,          -- Triangles with an index outside their vertex buffer.
  bad_geometry,         -- The first of those; else NULL.
  bad_primitive,        -- Likewise.
  bad_vertices,         -- Primitives with an infinite vertex, or a NaN that is not in x.
  inverted_boxes,       -- Boxes whose least corner is above their greatest along some axis.
  hash,                 -- Of its primitives and flags, whatever their formats; equal in any trace.
  min_x,                -- Its box, in object space; NULL if it has no active primitive.
  min_y,                -- Likewise.
  min_z,                -- Likewise.
  max_x,                -- Likewise.
  max_y,                -- Likewise.
  max_z                 -- Likewise.
) AS
SELECT id, geometries, mirrored, primitives, active, bad_indices, bad_geometry, bad_primitive, bad_vertices,
       inverted_boxes, hash, low_x, low_y, low_z, high_x, high_y, high_z
FROM pixlog_mesh;

CREATE VIEW instances (
  -- One row for each instance of each structure.
  structure_id,      -- Joins to structures.id.
  instance,          -- InstanceIndex.
  instance_id,       -- InstanceID; in Vulkan, its custom index.
  mask,              -- Its instance mask.
  flags,             -- 1 TRIANGLE_CULL_DISABLE, 2 FRONT_COUNTERCLOCKWISE, 4 FORCE_OPAQUE, 8 FORCE_NON_OPAQUE.
  hit_group_offset,  -- InstanceContributionToHitGroupIndex.
  name,              -- From `decode --names`, or else its bottom level's; NULL if it has none.
  address,           -- Of its bottom level; NULL if it is inactive.
  mesh_id,           -- Joins to meshes.id; NULL if it is inactive, or that build was not recorded.
  transform_fault,   -- not finite or singular; NULL if it can be inverted.
  determinant,       -- Below 0 if it is mirrored, which does not turn its faces round.
  m00,               -- Its transform, by row and column; NULL for NaN.
  m01,               -- Likewise.
  m02,               -- Likewise.
  m03,               -- Likewise: its place in x.
  m10,               -- Likewise.
  m11,               -- Likewise.
  m12,               -- Likewise.
  m13,               -- Likewise: its place in y.
  m20,               -- Likewise.
  m21,               -- Likewise.
  m22,               -- Likewise.
  m23                -- Likewise: its place in z.
) AS
SELECT s.id, instance, instance_id, mask, flags, hit_group_offset,
  coalesce((SELECT name FROM pixlog_naming WHERE (key, geometry, is_id) = (instance, -1, 0) AND frame IN (0, s.frame)
            ORDER BY frame DESC),
           (SELECT name FROM pixlog_naming WHERE (key, geometry, is_id) = (instance_id, -1, 1) AND frame IN (0, s.frame)
            ORDER BY frame DESC),
           (SELECT name FROM pixlog_build WHERE id = (
@include(bottom)
  ))),
  nullif(address, 0),
  (SELECT mesh_id FROM pixlog_build WHERE id = (
@include(bottom)
  )),
  CASE fault WHEN 1 THEN 'not finite' WHEN 2 THEN 'singular' END,
  m00 * (m11 * m22 - m12 * m21) - m01 * (m10 * m22 - m12 * m20) + m02 * (m10 * m21 - m11 * m20),
  m00, m01, m02, m03, m10, m11, m12, m13, m20, m21, m22, m23
FROM pixlog_structure AS s JOIN pixlog_instance AS i USING (list_id);

CREATE VIEW stale_instances (
  -- One row for each span, and each instance of its rays' structures whose bottom level had changed by then.
  first_query_id,  -- Joins to structure_spans.first_query_id.
  last_query_id,   -- As there.
  structure_id,    -- Joins to instances.structure_id.
  instance,        -- Joins to instances.instance.
  name,            -- As there.
  mesh_id          -- What those rays met.  `instances` has what the structure was built over.
) AS
SELECT first_query_id, last_query_id, structure_id, instance,
       (SELECT name FROM instances AS own WHERE (own.structure_id, own.instance) = (s.id, i.instance)), mesh_id
FROM (SELECT DISTINCT first_query_id, last_query_id, x.structure_id, x.changed
      FROM pixlog_site_tie AS x CROSS JOIN pixlog_tie USING (first_query_id) WHERE x.changed IS NOT NULL)
CROSS JOIN pixlog_structure AS s ON s.id = structure_id
CROSS JOIN pixlog_build AS b ON b.id BETWEEN s.seen + 1 AND changed
CROSS JOIN pixlog_instance AS i ON (i.list_id, i.address) = (s.list_id, b.address)
WHERE b.address <> 0 AND b.id = (
  SELECT max(id) FROM pixlog_build WHERE (scene, address) = (b.scene, b.address) AND id <= changed);

CREATE VIEW replays (
  -- One row for each site in each segment whose rays `decode` tried to replay against the scene.
  segment_id,  -- Joins to segments.id.
  site_id,     -- Joins to sites.id.
  tried,       -- All of its rays or, in a large trace, some of query_samples.
  replayed,    -- Those that are legal, and traced a known structure that was neither stale nor illegally updated.
  sure         -- Those whose structure has no geometry that is not known.
) AS
SELECT segment_id, site_id, sum(tried), sum(replayed), sum(sure) FROM pixlog_replay GROUP BY segment_id, site_id;

CREATE VIEW obstacles (
  -- What those rays met on their way and did not hit.  `pixlog why` takes all rays.
  segment_id,       -- Joins to segments.id.
  site_id,          -- Joins to sites.id.
  structure_id,     -- Joins to instances.structure_id.
  instance,         -- Joins to instances.instance.
  verdict,          -- As `pixlog why` gives it, such as mask.
  reason,           -- The same in words.
  rays,             -- Their number.
  example_query_id  -- The first.
) AS
SELECT * FROM pixlog_obstacle;
