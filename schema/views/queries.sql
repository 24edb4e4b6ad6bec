CREATE VIEW queries AS SELECT
  -- One row for each TraceRayInline or TraceRay: the ray, and what became of it.
  id,                -- Place in the log, from 1.  Pipeline rays leave gaps.
  segment_id,        -- Joins to segments.id.
  @columns(queries site_id subcall invocation)
  x,                 -- The thread.  NULL if the stage is unknown or the identity invalid or cut.
  y,                 -- Likewise.
  z,                 -- Likewise; also NULL for a pixel whose sample was not recorded.
  @columns(queries origin_x origin_y origin_z dir_x dir_y dir_z t_min t_max t_hit)
  @words(outcome)
    AS outcome,      -- triangle, procedural, miss; hit if no shader of a pipeline told of what; or unknown.
  @columns(queries reason instance geometry primitive mask flags as_index)
  marks > 3
    AS has_nan,      -- 1 if a recorded float is NaN.
  candidate_count,   -- Linked candidates.  NULL if not logged, or if an ambiguous one may be its own.
  iif(flags, (SELECT names FROM flag_set WHERE flag_set.flags = log.flags),
      (SELECT names FROM flag_set AS few WHERE few.flags = 0))
    AS flag_names,   -- Such as FORCE_OPAQUE|SKIP_TRIANGLES, or NONE; see the view terms.
  @nan_fields(queries)
    AS nan_fields,   -- The columns that were NaN, separated by spaces; NULL if none.
  @include(labels)
  , ordinal          -- Among its thread's rays in this segment, as they were traced, from 0.
  , id - (parent >> 1)
    AS parent_id     -- The ray whose shader traced it, or else whose hit it starts from; NULL if none or several.
  , depth            -- The number of its ancestors; NULL if that is not known.
  , iif(parent & 1 AND geometry IS NULL, NULL, parent & 1)
    AS hits_parent   -- 1 if it hit the primitive that its parent did.
  , length2          -- The square of the direction's length; 1 where only rounding parts them.
  @other_columns(queries)
  , coalesce(@include_or_null(pipeline pipeline_kind), 'inline')
    AS kind          -- inline or pipeline.
  , @include_or_null(pipeline shader)
    AS shader        -- The closest-hit or miss shader that ran; NULL if none is known to have.
FROM query_log AS log;
