iif(instance IS NULL, NULL, coalesce(
      (SELECT name FROM name WHERE name.instance = log.instance AND name.geometry = -1
       AND name.segment_id <= log.segment_id ORDER BY name.segment_id DESC),
      @include_or_null(scene mixed_name)))
