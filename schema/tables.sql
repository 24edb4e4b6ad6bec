-- The tables under the views.  They are laid out for size and speed and change between schema
-- versions; query the views instead.

-- In both logs, `bits` holds the small fields:
--   0-1    0 nothing, 1 triangle, 2 procedural
--   2-3    a query's reason; a candidate's link (exact, inferred, ambiguous, orphan)
--   4, 5   helper lane; helper state unknown
--   6, 7   identity invalid; identity overflowed
--   8-15   instance mask
--   16-23  invocation counter
--   24-25  packing of the identity: 0 unknown, 1 dispatch, 2 pixel, 3 domain
--   26     a candidate is non-opaque
--   27-34  which of the record's floats are NaN, in record order
--   35-50  sub-call
--   51-52  hints for the checks: its numbers are odd; its direction is far from unit length
--
-- Decoding waits on the disk, so two things keep rows short.  Floats are stored times a power of
-- two, which is exact and makes most of them whole numbers, of 4 bytes rather than 8.  And columns
-- that are often NULL come last, where a row can leave them out.
CREATE TABLE query_log (
  id INTEGER PRIMARY KEY,
  site_id INTEGER,
  segment_id INTEGER,
  bits INTEGER,
  flags INTEGER,
  x INTEGER, y INTEGER, z INTEGER,
  candidate_count INTEGER,
  origin_x REAL, origin_y REAL, origin_z REAL,  -- Times 2^25.
  t_min REAL,                                   -- Times 2^37.
  dir_x REAL, dir_y REAL, dir_z REAL,           -- Times 2^31.
  t REAL,                                       -- The hit's distance, or else tMax; times 2^24.
  instance INTEGER, geometry INTEGER, primitive INTEGER,
  as_index INTEGER,
  raw_identity INTEGER                          -- Both words, only where x is NULL.
);
CREATE INDEX query_log_by_thread ON query_log (x, y, z) WHERE x IS NOT NULL;
CREATE INDEX query_log_by_identity ON query_log (raw_identity) WHERE raw_identity IS NOT NULL;

CREATE TABLE candidate_log (
  id INTEGER PRIMARY KEY,
  site_id INTEGER,
  segment_id INTEGER,
  bits INTEGER,
  flags INTEGER,
  x INTEGER, y INTEGER, z INTEGER,
  query_id INTEGER,
  ordinal INTEGER,
  first_owner INTEGER,  -- If ambiguous: any query with its key between these two.
  last_owner INTEGER,
  t REAL,               -- Times 2^24.
  u REAL, v REAL,       -- Times 2^31.
  instance INTEGER, geometry INTEGER, primitive INTEGER,
  as_index INTEGER,
  raw_identity INTEGER
);
CREATE INDEX candidate_log_by_query ON candidate_log (query_id) WHERE query_id IS NOT NULL;
CREATE INDEX candidate_log_unlinked ON candidate_log (x, y, z)
  WHERE query_id IS NULL AND x IS NOT NULL;

-- Totals, gathered while decoding, so that summaries need no scan.  `state` is bits 0-3 of `bits`.
-- NaN takes no part in a minimum, maximum or sum.
CREATE TABLE query_totals (
  segment_id INTEGER, site_id INTEGER, flags INTEGER, mask INTEGER, state INTEGER, has_nan INTEGER,
  hints INTEGER, records INTEGER, first_id INTEGER, last_id INTEGER,
  counted INTEGER,          -- Queries whose candidate_count is known.
  candidates INTEGER,       -- The sum of those counts.
  min_t REAL, max_t REAL,
  min_length REAL, max_length REAL  -- Of the direction.
);

CREATE TABLE candidate_totals (
  segment_id INTEGER, site_id INTEGER, flags INTEGER, mask INTEGER, state INTEGER, has_nan INTEGER,
  hints INTEGER, records INTEGER, first_id INTEGER, last_id INTEGER
);

CREATE TABLE instance_totals (
  site_id INTEGER, instance INTEGER,
  records INTEGER, first_id INTEGER, last_id INTEGER  -- Of candidates.
);

-- Every value of `flags` that occurs.
CREATE TABLE flag_set (flags INTEGER PRIMARY KEY, names TEXT, broken_rule TEXT);

CREATE TABLE segment (
  id INTEGER PRIMARY KEY, label TEXT, source TEXT,
  first_query_id INTEGER, last_query_id INTEGER,
  first_candidate_id INTEGER, last_candidate_id INTEGER,
  queries_lost INTEGER, candidates_lost INTEGER,
  has_all_queries INTEGER, has_all_candidates INTEGER  -- Known even without counters, if there was room.
);

CREATE TABLE site (
  id INTEGER PRIMARY KEY, stage TEXT, entry TEXT, function TEXT, file TEXT, line INTEGER, col INTEGER
);

CREATE TABLE site_property (
  site_id INTEGER, key TEXT COLLATE NOCASE, value TEXT, PRIMARY KEY (site_id, key)
) WITHOUT ROWID;

CREATE TABLE emit_point (
  site_id INTEGER, emit TEXT, record TEXT, reason TEXT, file TEXT, line INTEGER, col INTEGER
);

CREATE TABLE statistic (name TEXT PRIMARY KEY, value INTEGER, meaning TEXT);

CREATE TABLE name (
  instance INTEGER, geometry INTEGER,  -- Geometry -1 names the instance.
  name TEXT, PRIMARY KEY (instance, geometry)
) WITHOUT ROWID;

-- What the checks need to know of the whole trace; derive.sql fills these.
CREATE TABLE suspect (
  topic TEXT PRIMARY KEY, first_id INTEGER, last_id INTEGER,
  sieve INTEGER DEFAULT 0, passing INTEGER DEFAULT 0  -- Only queries whose bits & sieve = passing.
);
CREATE TABLE whole_segment (id INTEGER PRIMARY KEY);  -- Every candidate was logged and kept.
CREATE TABLE cut_segment (id INTEGER PRIMARY KEY);    -- Some candidates may have been lost.
CREATE TABLE whole_site (
  site_id INTEGER PRIMARY KEY, hits INTEGER, candidates INTEGER, all_linked INTEGER,
  first_candidate_id INTEGER, last_candidate_id INTEGER
);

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
