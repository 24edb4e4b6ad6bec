@include_or_null(names instance_name)
    AS instance_name,  -- From `decode --names` or the scene; NULL if it has none.
  @include_or_null(names geometry_name)
    AS geometry_name,  -- Likewise.
  (SELECT label FROM segment WHERE segment.id = log.segment_id)
    AS segment_label,  -- As in segments.
  (SELECT file || coalesce(':' || line, '') FROM site WHERE site.id = log.site_id)
    AS site_location,  -- file:line; NULL without debug information.
  (SELECT value FROM site_property AS p WHERE p.site_id = log.site_id AND key = 'inlinedAt')
    AS site_inlined_at -- Where that line was called from, as in sites.
