iif(instance IS NULL, NULL,
      (SELECT name FROM name WHERE name.instance = log.instance AND name.geometry = log.geometry
       AND name.segment_id <= log.segment_id ORDER BY name.segment_id DESC))
