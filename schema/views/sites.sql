CREATE VIEW sites (
  -- One row for each TraceRayInline in a side table.  A record's site may be missing here.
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
  logs_candidates   -- 1 or 0.
) AS
SELECT id, stage, entry, function, file, line, col,
  (SELECT value FROM site_property WHERE site_id = id AND key = 'inlined'),
  (SELECT value FROM site_property WHERE site_id = id AND key = 'inlinedAt'),
  (SELECT value FROM site_property WHERE site_id = id AND key = 'binding'),
  (SELECT CAST(value AS INTEGER) FROM site_property WHERE site_id = id AND key = 'options.sampleRate'),
  (SELECT value FROM site_property WHERE site_id = id AND key = 'options.roi'),
  (SELECT CAST(value AS INTEGER) FROM site_property WHERE site_id = id AND key = 'options.candidates')
FROM site;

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
