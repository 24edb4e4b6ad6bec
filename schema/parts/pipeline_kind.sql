iif(miss_index IS NULL AND shader_id IS NULL, NULL, 'pipeline')
