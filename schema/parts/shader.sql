iif(shader_id IS NULL, NULL, (SELECT name FROM pixlog_ray_shader AS s WHERE s.id = log.shader_id))
