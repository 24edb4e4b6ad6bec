iif(instance IS NULL, NULL, coalesce(
      (SELECT name FROM name WHERE name.instance = log.instance AND name.geometry = -1
       AND name.segment_id <= log.segment_id ORDER BY name.segment_id DESC),
      iif(EXISTS (SELECT 1 FROM pixlog_tie WHERE doubt = 5), (  -- A segment may trace several top levels.
        SELECT iif(count(name) = count(*) AND min(name) = max(name), min(name), NULL)
        FROM site_structures AS x LEFT JOIN pixlog_structure AS s ON s.id = x.structure_id
        LEFT JOIN pixlog_instance AS i ON (i.list_id, i.instance) = (s.list_id, log.instance)
        LEFT JOIN pixlog_build AS bottom ON bottom.id = (
@include(bottom)
        )
        WHERE (x.segment_id, x.site_id) = (log.segment_id, log.site_id) AND coalesce(x.as_index = log.as_index, 1)), NULL)))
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
