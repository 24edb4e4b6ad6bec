-- severity: error
-- api: d3d12
-- judges: flags
-- advice: RAY_FLAG_SKIP_CLOSEST_HIT_SHADER is not allowed in a ray query. Remove it.
--
-- Flags are judged in candidates too, where only the shader tells of a pipeline.
SELECT id AS query_id FROM queries WHERE flags & 0x8 AND kind <> 'pipeline' AND shader_id IS NULL;
