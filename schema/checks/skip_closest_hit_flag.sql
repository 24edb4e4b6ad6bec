-- severity: error
-- api: d3d12
-- judges: flags
-- advice: Direct3D does not allow SKIP_CLOSEST_HIT_SHADER in a ray query. Remove it.
--
-- Flags are judged in candidates too, where only the shader tells of a pipeline.
SELECT id AS query_id FROM queries WHERE flags & 0x8 AND kind <> 'pipeline' AND shader_id IS NULL;
