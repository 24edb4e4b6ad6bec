iif(EXISTS (SELECT 1 FROM pixlog_tie AS few WHERE doubt = 5), (  /* A segment may trace several top levels. */
        SELECT iif(count(name) = count(*) AND min(name) = max(name), min(name), NULL)
        FROM site_structures AS x LEFT JOIN pixlog_structure AS s ON s.id = x.structure_id
        LEFT JOIN pixlog_instance AS i ON (i.list_id, i.instance) = (s.list_id, log.instance)
        LEFT JOIN pixlog_build AS bottom ON bottom.id = (
@include(bottom)
        )
        WHERE (x.segment_id, x.site_id) = (log.segment_id, log.site_id) AND coalesce(x.as_index = log.as_index, 1)), NULL)
