-- The tables under the views.  They are laid out for size and speed and change between schema
-- versions; query the views instead.

-- A name after an at sign is expanded by decode/trace/macros.c; the fields are those of
-- instr/format/fields.def.
--
-- Decoding waits on the disk, so rows are short: they leave out the columns at their end that hold
-- their defaults, and decode/trace/columns.h says how floats are made small.  A scan pays for every
-- column before one that it reads, so the filters' come first.
CREATE TABLE query_log (
  id INTEGER PRIMARY KEY,
  segment_id INTEGER, site_id INTEGER,
  x INTEGER, y INTEGER, z INTEGER,
  marks INTEGER,   -- The packing of the identity, in two bits; then a bit for each float that is NaN.
  ordinal INTEGER,
  outcome INTEGER,
  candidate_count INTEGER,
  parent INTEGER,  -- Twice its ID less its parent's, plus 1 if it hit the same primitive.
  depth INTEGER,
  length2 REAL,    -- Rules ask for it so often that it is worth a column.
  @fields(queries)
  raw_identity INTEGER  -- Both words, only where x is NULL.
  @resolved_fields(queries)
);
CREATE INDEX query_log_by_thread ON query_log (x, y, z) WHERE x IS NOT NULL;
CREATE INDEX query_log_by_identity ON query_log (raw_identity) WHERE raw_identity IS NOT NULL;

CREATE TABLE candidate_log (
  id INTEGER PRIMARY KEY,
  segment_id INTEGER, site_id INTEGER,
  x INTEGER, y INTEGER, z INTEGER,
  marks INTEGER,
  ordinal INTEGER,
  link INTEGER,
  query_id INTEGER,
  first_owner INTEGER,  -- If ambiguous: any query with its key between these two.
  last_owner INTEGER,
  @fields(candidates)
  raw_identity INTEGER
  @resolved_fields(candidates)
);
CREATE INDEX candidate_log_by_query ON candidate_log (query_id) WHERE query_id IS NOT NULL;
CREATE INDEX candidate_log_unlinked ON candidate_log (x, y, z)
  WHERE query_id IS NULL AND x IS NOT NULL;

-- Totals, gathered while decoding, so that summaries need no scan.  NaN takes no part in them.
CREATE TABLE query_totals (
  segment_id INTEGER, site_id INTEGER, flags INTEGER, mask INTEGER, outcome TEXT, reason TEXT,
  has_nan INTEGER, records INTEGER,
  counted INTEGER,     -- Queries whose candidate_count is known.
  candidates INTEGER,  -- The sum of those counts.
  in_waves INTEGER, lanes INTEGER,  -- Queries whose wave is known, and the lanes of those waves.
  hits_parent INTEGER,
  min_length REAL, max_length REAL,  -- Of the direction.
  min_t_hit REAL, max_t_hit REAL, min_t_min REAL, max_t_min REAL, min_t_max REAL, max_t_max REAL,
  min_depth INTEGER, max_depth INTEGER,
  max_origin REAL  -- In size, along any axis.
);
CREATE INDEX pixlog_totals_by_site ON query_totals (segment_id, site_id);

CREATE TABLE candidate_totals (
  segment_id INTEGER, site_id INTEGER, flags INTEGER, mask INTEGER, kind TEXT, link TEXT,
  has_nan INTEGER, records INTEGER, committed INTEGER, of_pipeline INTEGER
);

CREATE TABLE pixlog_shader_totals (segment_id INTEGER, site_id INTEGER, shader_id INTEGER, decision TEXT, runs INTEGER);
CREATE TABLE instance_totals (site_id INTEGER, instance INTEGER, records INTEGER);

-- The prefix keeps a table from hiding one of the user's in a trace of an older version.
CREATE TABLE pixlog_site_segment (
  segment_id INTEGER, site_id INTEGER, rays INTEGER, hits INTEGER, unknown INTEGER, masked INTEGER,
  size REAL, width INTEGER, height INTEGER, continuing INTEGER, PRIMARY KEY (segment_id, site_id)
) WITHOUT ROWID;

CREATE TABLE pixlog_site_kind (
  segment_id INTEGER, site_id INTEGER, kind TEXT, candidates INTEGER, unlinked INTEGER, orphans INTEGER,
  detailed INTEGER,
  any_taken INTEGER,        -- One was committed or, without detail, is its query's hit.
  any_passed_over INTEGER,  -- Otherwise, whether the query of one missed, or hit something farther.
  of_pipeline INTEGER,
  PRIMARY KEY (segment_id, site_id, kind)
) WITHOUT ROWID;

CREATE TABLE pixlog_aim (segment_id INTEGER, site_id INTEGER, x REAL, y REAL, z REAL, radius REAL);
CREATE INDEX pixlog_aims_by_site ON pixlog_aim (segment_id, site_id);

CREATE TABLE pixlog_value_log (
  id INTEGER PRIMARY KEY, segment_id INTEGER, x INTEGER, y INTEGER, z INTEGER, query_id INTEGER,
  site_id INTEGER, v0 REAL, v1 REAL, v2 REAL, v3 REAL, nans INTEGER
);
CREATE INDEX pixlog_values_by_query ON pixlog_value_log (query_id) WHERE query_id IS NOT NULL;
CREATE INDEX pixlog_values_by_thread ON pixlog_value_log (x, y) WHERE x IS NOT NULL;

CREATE TABLE pixlog_value_site (
  site_id INTEGER, component INTEGER, name TEXT, is_float INTEGER, file TEXT, line INTEGER, col INTEGER,
  PRIMARY KEY (site_id, component)
) WITHOUT ROWID;

CREATE TABLE pixlog_sample (
  segment_id INTEGER, site_id INTEGER, rank INTEGER, query_id INTEGER,
  PRIMARY KEY (segment_id, site_id, rank)
) WITHOUT ROWID;

-- Every value of `flags` that occurs.
CREATE TABLE flag_set (flags INTEGER PRIMARY KEY, names TEXT);

CREATE TABLE segment (
  id INTEGER PRIMARY KEY, label TEXT, source TEXT,
  first_query_id INTEGER, last_query_id INTEGER,
  first_candidate_id INTEGER, last_candidate_id INTEGER,
  queries_lost INTEGER, candidates_lost INTEGER,
  has_all_queries INTEGER, has_all_candidates INTEGER,  -- Known even without counters, if there was room.
  lacks_queries INTEGER,                                -- Known even without them, if the file shows it.
  frame INTEGER, width INTEGER, height INTEGER, depth INTEGER,
  max_recursion INTEGER, miss_records INTEGER, hit_group_records INTEGER
);

CREATE TABLE site (
  id INTEGER PRIMARY KEY, stage TEXT, entry TEXT, function TEXT, file TEXT, line INTEGER, col INTEGER
);

CREATE TABLE pixlog_ray_shader (id INTEGER PRIMARY KEY, stage TEXT, name TEXT, file TEXT, line INTEGER, col INTEGER);

-- Sites of one shader share an invocation counter and a launch.  It is named by its first site.
CREATE TABLE pixlog_shader (site_id INTEGER PRIMARY KEY, shader INTEGER);

CREATE TABLE site_property (
  site_id INTEGER, key TEXT COLLATE NOCASE, value TEXT, PRIMARY KEY (site_id, key)
) WITHOUT ROWID;

CREATE TABLE emit_point (
  site_id INTEGER, emit TEXT, record TEXT, reason TEXT, file TEXT, line INTEGER, col INTEGER
);

CREATE TABLE pixlog_unlogged (what TEXT, reason TEXT);

-- One row, as in decode/trace/traits.h.  While the stamp fits the views, commands need not make their own.
CREATE TABLE pixlog_traits (api INTEGER, features INTEGER, lacks_nothing INTEGER, cleared INTEGER, stamp INTEGER);

CREATE TABLE statistic (name TEXT PRIMARY KEY, value INTEGER, meaning TEXT);

-- The names that were given.  The key is an instance's index or its ID, and frame 0 is any.
CREATE TABLE pixlog_naming (
  key INTEGER, geometry INTEGER,  -- Geometry -1 names the instance.
  is_id INTEGER, frame INTEGER, name TEXT, id INTEGER, PRIMARY KEY (key, geometry, is_id, frame)
) WITHOUT ROWID;
CREATE TABLE pixlog_name_cell (naming_id INTEGER, heading TEXT, value TEXT, PRIMARY KEY (naming_id, heading)) WITHOUT ROWID;

-- What an index is called from a segment on; from segment 0 if that never changes.
CREATE TABLE name (
  instance INTEGER, geometry INTEGER, segment_id INTEGER, name TEXT, PRIMARY KEY (instance, geometry, segment_id)
) WITHOUT ROWID;

-- The debug pass.  `shader` numbers the step tables that were given.
CREATE TABLE step (
  id INTEGER PRIMARY KEY, invocation INTEGER, shader INTEGER, instruction INTEGER, register INTEGER,
  type TEXT, bits INTEGER, number  -- The table's type letter; the float, unless it is NaN.
);
CREATE TABLE step_instruction (
  shader INTEGER, instruction INTEGER, line_id INTEGER, text TEXT, PRIMARY KEY (shader, instruction)
) WITHOUT ROWID;
CREATE TABLE step_line (
  shader INTEGER, line_id INTEGER, file TEXT, line INTEGER, function TEXT, inlined_at TEXT,
  depth INTEGER, PRIMARY KEY (shader, line_id)
) WITHOUT ROWID;
CREATE TABLE step_source (
  shader INTEGER, line_id INTEGER, source TEXT, PRIMARY KEY (shader, line_id)
) WITHOUT ROWID;
CREATE TABLE step_variable (
  shader INTEGER, register INTEGER, declared TEXT, variable TEXT, PRIMARY KEY (shader, register)
) WITHOUT ROWID;
CREATE TABLE step_static (
  shader INTEGER, first INTEGER, count INTEGER, name TEXT, PRIMARY KEY (shader, first)
) WITHOUT ROWID;
CREATE TABLE pixlog_step_thread (shader INTEGER PRIMARY KEY, x INTEGER, y INTEGER, z INTEGER);
CREATE TABLE pixlog_step_query (step_id INTEGER PRIMARY KEY, query_id INTEGER);

-- The scene, as in instr/format/scene.h.  Buffers are as they were built, in pieces.
CREATE TABLE pixlog_buffer (id INTEGER, piece INTEGER, bytes BLOB, UNIQUE (id, piece));
CREATE TABLE pixlog_geometry (
  mesh_id INTEGER, geometry INTEGER, shape INTEGER, flags INTEGER, encoding INTEGER, axes INTEGER,
  index_size INTEGER, vertices INTEGER, indices INTEGER, transform INTEGER, PRIMARY KEY (mesh_id, geometry)
) WITHOUT ROWID;
CREATE TABLE pixlog_mesh (
  id INTEGER PRIMARY KEY, low_x REAL, low_y REAL, low_z REAL, high_x REAL, high_y REAL, high_z REAL,
  slack REAL, geometries INTEGER, mirrored INTEGER, primitives INTEGER, active INTEGER,
  bad_indices INTEGER, bad_geometry INTEGER, bad_primitive INTEGER, bad_vertices INTEGER,
  inverted_boxes INTEGER, hash INTEGER
);
CREATE TABLE pixlog_build (
  id INTEGER PRIMARY KEY, scene INTEGER, address INTEGER, action INTEGER, mesh_id INTEGER, name TEXT,
  update_fault INTEGER, update_geometry INTEGER, update_element INTEGER
);
CREATE INDEX pixlog_builds_by_address ON pixlog_build (scene, address);

-- Structures with equal instances share a list of them.
CREATE TABLE pixlog_structure (
  id INTEGER PRIMARY KEY, build_id INTEGER, scene INTEGER, seen INTEGER, list_id INTEGER, instances INTEGER,
  frame INTEGER, last_seen INTEGER  -- The builds that had run by its last rays.
);
CREATE TABLE pixlog_instance (
  list_id INTEGER, instance INTEGER, instance_id INTEGER, mask INTEGER, flags INTEGER, hit_group_offset INTEGER,
  address INTEGER, fault INTEGER, m00 REAL, m01 REAL, m02 REAL, m03 REAL, m10 REAL, m11 REAL, m12 REAL, m13 REAL,
  m20 REAL, m21 REAL, m22 REAL, m23 REAL, PRIMARY KEY (list_id, instance)
) WITHOUT ROWID;
CREATE INDEX pixlog_instances_by_address ON pixlog_instance (list_id, address);

-- A run of a segment's queries, between which nothing was built.
CREATE TABLE pixlog_tie (
  first_query_id INTEGER PRIMARY KEY, last_query_id INTEGER, segment_id INTEGER, structure_id INTEGER, doubt INTEGER,
  seen INTEGER, changed INTEGER  -- The last build that changed a bottom level under the structure.
);
CREATE INDEX pixlog_ties_by_segment ON pixlog_tie (segment_id);

-- What each site traced in that run.  An `as_index` of 2^32 - 1 stands for all that have no row.
CREATE TABLE pixlog_site_tie (
  first_query_id INTEGER, site_id INTEGER, as_index INTEGER, structure_id INTEGER, doubt INTEGER, is_bound INTEGER,
  changed INTEGER, PRIMARY KEY (first_query_id, site_id, as_index)
) WITHOUT ROWID;

-- What the replay found while decoding.  A note that is not `unexplained` is of a mesh that is inside out.
CREATE TABLE pixlog_replay (segment_id INTEGER, site_id INTEGER, tried INTEGER, replayed INTEGER, sure INTEGER);
CREATE TABLE pixlog_obstacle (
  segment_id INTEGER, site_id INTEGER, structure_id INTEGER, instance INTEGER, verdict TEXT, reason TEXT,
  rays INTEGER, query_id INTEGER
);
CREATE INDEX pixlog_obstacles_by_site ON pixlog_obstacle (segment_id, site_id);
CREATE TABLE pixlog_replay_note (
  query_id INTEGER, structure_id INTEGER, instance INTEGER, geometry INTEGER, unexplained TEXT,
  has_excuse INTEGER  -- Something but the driver may be the cause.
);
