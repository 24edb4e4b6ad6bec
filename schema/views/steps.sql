-- needs: steps
CREATE VIEW steps (
  -- One row for each instruction that the selected thread ran, or for each register that it set.
  id,           -- In the order that they ran, one invocation after another.
  invocation,   -- From 0.  Several can match, as when a pixel is shaded twice.
  instruction,  -- Its number in the side table.
  register,     -- NULL if it set none, or stored outside its array.
  value,        -- NULL if none, unknown or NaN.  Unsigned unless a variable is signed; text from 2^63.
  variable,     -- Such as local.rest[1].weights[1].  NULL for a temporary, or if it is not certain.
  file,         -- NULL where the compiler kept no line.
  line,         -- Likewise.
  is_nan,       -- 1 if the value is NaN.
  bits,         -- The value as it was recorded; a half as a float.
  type,         -- As declared, such as int32 or bool32; else float32, float64, uint32 or uint64.
  function,     -- That holds the line.
  inlined_at,   -- Where that was called from, innermost first, with " < " between.
  depth,        -- The number of those calls.
  source,       -- The line's text.
  text,         -- The instruction, before it was instrumented.  NULL for Microsoft's pass.
  certain,      -- 1 if the source ran it too; 0 if the optimizer may have taken it from a branch that was not.
  query_id      -- For a TraceRayInline, joins to queries.id; NULL unless both passes ran and leave no doubt.
) AS
-- The pass marks what is certain with "! ".  Tables of 0.1.0 have no marks, and are certain throughout only
-- if they come from -Od.
WITH judged AS NOT MATERIALIZED (
  SELECT step.*, line_id, iif(text GLOB '! *', substr(text, 3), text) AS text,
    text IS NOT NULL AND (text GLOB '! *' OR (
      shader IN (SELECT shader FROM step_line) AND
      (SELECT value FROM stats WHERE name = 'step_buffers_optimized') IS 0)) AS certain
  FROM step LEFT JOIN step_instruction USING (shader, instruction)
)
SELECT id, invocation, instruction, step.register,
  CASE WHEN type IN ('f', 'd') THEN number
       WHEN declared = 'int32' THEN bits - (bits >> 31 << 32)
       WHEN declared = 'int16' AND bits < 0x10000 THEN bits - (bits >> 15 << 16)
       WHEN bits < 0 AND declared IS NOT 'int64' THEN format('%u', bits)
       ELSE bits END,
  coalesce(variable, (SELECT name || iif(count > 1, '{' || (step.register - first) || '}', '')
                      FROM (SELECT * FROM step_static AS s WHERE s.shader = step.shader
                            AND first <= step.register ORDER BY first DESC LIMIT 1)
                      WHERE step.register < first + count)),
  file, line, coalesce(type IN ('f', 'd') AND number IS NULL, 0), bits,
  coalesce(declared, CASE type WHEN 'f' THEN 'float32' WHEN 'd' THEN 'float64'
                               WHEN '3' THEN 'uint32' WHEN '6' THEN 'uint64' END),
  function, inlined_at, depth, source, text, certain,
  (SELECT query_id FROM pixlog_step_query WHERE step_id = step.id)
FROM judged AS step
LEFT JOIN step_line USING (shader, line_id)
LEFT JOIN step_source USING (shader, line_id)
LEFT JOIN step_variable AS named ON named.shader = step.shader AND named.register = step.register
  AND (certain OR text IS NOT 'dbg.value');
