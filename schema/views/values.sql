-- needs: values
CREATE VIEW ray_values (
  -- One row for each component of each value that a shader logged with PIXLOG_VALUE.
  query_id,    -- The latest ray that its invocation logged before it; NULL if none.
  segment_id,  -- Joins to segments.id.
  x,           -- As in queries.
  y,           -- As in queries.
  z,           -- As in queries.
  name,        -- As the shader gave it.
  component,   -- From 0.
  value,       -- NULL if it was NaN.
  is_nan,      -- 1 if it was.
  id,          -- Place in the log, from 1; the same for the components of a vector.
  site_id,     -- The call's ID, which no trace call has.  Joins to site_names.site_id.
  location     -- file:line; NULL without debug information.
) AS
SELECT query_id, segment_id, x, y, z, name, component,
       iif(is_float, CASE component WHEN 0 THEN v0 WHEN 1 THEN v1 WHEN 2 THEN v2 ELSE v3 END,
           CAST(CASE component WHEN 0 THEN v0 WHEN 1 THEN v1 WHEN 2 THEN v2 ELSE v3 END AS INTEGER)),
       nans >> component & 1, id, site_id, file || coalesce(':' || line, '')
FROM pixlog_value_log CROSS JOIN pixlog_value_site USING (site_id);
