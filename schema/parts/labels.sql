iif(instance IS NULL, NULL,
      (SELECT name FROM name WHERE name.instance = log.instance AND name.geometry = -1
       AND name.segment_id <= log.segment_id ORDER BY name.segment_id DESC))
    AS instance_name,  -- From `decode --names` or the scene; NULL if it has none.
  iif(instance IS NULL, NULL,
      (SELECT name FROM name WHERE name.instance = log.instance AND name.geometry = log.geometry
       AND name.segment_id <= log.segment_id ORDER BY name.segment_id DESC))
    AS geometry_name,  -- Likewise.
  (SELECT label FROM segment WHERE segment.id = log.segment_id)
    AS segment_label,  -- As in segments.
  (SELECT file || coalesce(':' || line, '') FROM site WHERE site.id = log.site_id)
    AS site_location,  -- file:line; NULL without debug information.
  (SELECT value FROM site_property AS p WHERE p.site_id = log.site_id AND key = 'inlinedAt')
    AS site_inlined_at -- Where that line was called from, as in sites.
