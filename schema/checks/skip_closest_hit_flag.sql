-- severity: error
-- api: d3d12
-- judges: flags
-- advice: RAY_FLAG_SKIP_CLOSEST_HIT_SHADER is not allowed in a ray query. Remove it.
SELECT id AS query_id FROM queries WHERE flags & 0x8;
