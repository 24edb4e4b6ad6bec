CREATE MATERIALIZED VIEW sites (
  -- One row for each trace call in a side table.  A record's site may be missing here.
  -- A shader of a pipeline stands in for the calls of its rays that were not logged.
  id,        -- The site ID in its records.
  stage,     -- cs, ps, raygeneration, ...
  entry,     -- The shader's entry point; NULL if the table does not say.
  function,  -- The function that holds the call, after inlining.
  file,      -- NULL without debug information.
  line,      -- Likewise.
  col,       -- Likewise.

  source_function,  -- The function that the call is written in, if that was inlined.
  inlined_at,       -- Where it was called from, innermost first, with " < " between.
  binding,          -- The acceleration structure: t3,space0, t3+as_index,space0 or heap[as_index].
  sample_rate,      -- One trace in so many was logged.  From here on, NULL for Microsoft's pass.
  roi,              -- The region that was logged, as X0,Y0,Z0,X1,Y1,Z1; NULL if all was.
  logs_candidates,  -- 1 or 0.
  sample_by,        -- What sampling chose by: thread or ray.  NULL if all were logged.
  callers,          -- The functions that hold the calls of inlined_at.  From here on, NULL if not told.
  template_flags,   -- The ray flags in the RayQuery's type.
  query_flags,      -- Its RAYQUERY_FLAGs, such as 1 to allow opacity micromaps.
  loops,            -- 1 if Proceed can run again after it returned true.
  commits_triangles,  -- 1 if the code can commit a triangle.
  commits_boxes,      -- Likewise, a procedural primitive.
  reads_candidates,   -- 1 if it uses its candidates for more than deciding on a commit.
  api,                -- d3d12 or vulkan; never NULL.
  kind                -- inline or pipeline.
) AS
SELECT id, stage, entry, function, file, line, col,
  (SELECT value FROM site_property WHERE site_id = id AND key = 'inlined'),
  (SELECT value FROM site_property WHERE site_id = id AND key = 'inlinedAt'),
  (SELECT value FROM site_property WHERE site_id = id AND key = 'binding'),
  (SELECT CAST(value AS INTEGER) FROM site_property WHERE site_id = id AND key = 'options.sampleRate'),
  (SELECT value FROM site_property WHERE site_id = id AND key = 'options.roi'),
  (SELECT CAST(value AS INTEGER) FROM site_property WHERE site_id = id AND key = 'options.candidates'),
  (SELECT coalesce(
     (SELECT lower(value) FROM site_property WHERE site_id = id AND key = 'sampleBy'),
     (SELECT lower(value) FROM site_property WHERE site_id = id AND key = 'options.sampleBy'), 'ray')
   FROM site_property WHERE site_id = id AND key = 'options.sampleRate' AND CAST(value AS INTEGER) > 1),
  (SELECT value FROM site_property WHERE site_id = id AND key = 'callers'),
  @hexadecimal(templateFlags), @hexadecimal(queryFlags),
  (SELECT value = '1' FROM site_property WHERE site_id = id AND key = 'loops'),
  (SELECT value = '1' FROM site_property WHERE site_id = id AND key = 'commitsTriangles'),
  (SELECT value = '1' FROM site_property WHERE site_id = id AND key = 'commitsBoxes'),
  (SELECT value = '1' FROM site_property WHERE site_id = id AND key = 'readsCandidates'),
  coalesce((SELECT value FROM site_property WHERE site_id = id AND key = 'api'), 'd3d12'),
  iif(id IN (SELECT id FROM pixlog_ray_shader) OR
      EXISTS (SELECT 1 FROM site_property WHERE site_id = id AND key = 'kind' AND value = 'pipeline'),
      'pipeline', 'inline')
FROM site;

CREATE VIEW ray_shaders (
  -- One row for each closest-hit, miss, any-hit and intersection shader in a side table.
  id,     -- From the same range as those of sites.
  stage,  -- closesthit, miss, anyhit or intersection.
  name,   -- In its library.
  file,   -- Of its first statement; NULL without debug information.
  line    -- Likewise.
) AS
SELECT id, stage, name, file, line FROM pixlog_ray_shader;

CREATE MATERIALIZED VIEW site_names (
  -- What the commands call each site: its line, and whatever tells it from others on that line.
  site_id,    -- Joins to sites.id.
  location,   -- file:line; NULL without debug information.
  site_name   -- Such as "common.hlsli:41 from shade.hlsl:12:5 in Primary (cs)"; NULL if none is known.
) AS
WITH place AS (
  SELECT id, stage,
         iif(file IS NULL AND api = 'vulkan', coalesce(nullif(function, 'unknown'), entry), entry) AS entry,
         inlined_at, file || coalesce(':' || line, '') AS location,
         substr(inlined_at, 1, instr(inlined_at || ' < ', ' < ') - 1) AS caller
  FROM sites
  UNION ALL
  SELECT site_id, NULL, NULL, NULL, file || coalesce(':' || line, ''), NULL
  FROM pixlog_value_site WHERE component = 0)
SELECT id, location, nullif(ltrim(
  coalesce(location, '') ||
  coalesce(' from ' || CASE WHEN count(*) OVER same_chain = count(*) OVER same_line THEN NULL
                            WHEN count(*) OVER same_chain = count(*) OVER same_caller THEN caller
                            ELSE inlined_at END, '') ||
  iif(min(entry) OVER same_line < max(entry) OVER same_line OR location IS NULL AND count(location) OVER (),
      coalesce(' in ' || entry, ''), '') ||
  iif(min(stage) OVER same_line < max(stage) OVER same_line, coalesce(' (' || stage || ')', ''), '')), '')
FROM place
WINDOW same_line AS (PARTITION BY location),
       same_caller AS (PARTITION BY location, caller),
       same_chain AS (PARTITION BY location, inlined_at);

CREATE VIEW site_properties (
  -- Every key of a site's line in its side table, and of that table's options, as written.
  site_id,  -- Joins to sites.id.
  key,      -- An option's key starts with "options.".
  value     -- Text.
) AS
SELECT site_id, key, value FROM site_property;

CREATE VIEW emit_points (
  -- The places in the shader where a site's records can be written.
  site_id,  -- Joins to sites.id.
  emit,     -- The operation: allocate, trace, proceedTrue, proceedFalse, abort, return, ...
  record,   -- query or candidate.
  reason,   -- As in queries.
  file,     -- NULL without debug information.
  line,     -- Likewise.
  col       -- Likewise.
) AS
SELECT site_id, emit, record, reason, file, line, col FROM emit_point;
