-- `pixlog why`, for single rays, once decode/analysis/why.c has replayed them.  A LEFT JOIN of
-- `instances` would work that whole view out, so subqueries ask it.

-- One row for each ray.  `hindrance` says why it was not replayed, and is otherwise NULL.  For a ray that
-- met nothing, the rest is the object that it came nearest to, how near, and at which t.  `stale_name`
-- is an instance that makes its structure stale.  `has_bad_update` says that `bad_updates` has a part of it.
CREATE TEMP TABLE answer_explained AS
SELECT query_id, structure_id, hindrance, is_stale, unknown_instances,
       iif(is_stale, (SELECT coalesce(name, 'instance ' || instance) FROM stale_instances
                      WHERE query_id BETWEEN first_query_id AND last_query_id AND structure_id = e.structure_id), NULL) AS stale_name,
       instance AS nearest_instance,
       geometry AS nearest_geometry, primitive AS nearest_primitive,
       (SELECT name FROM instances AS i WHERE (i.structure_id, i.instance) = (e.structure_id, e.instance)) AS nearest_name,
       gap, t AS nearest_t, has_bad_update
FROM pixlog_explained AS e ORDER BY e.rowid;

-- One row for each primitive on a ray's line, nearest first.  `t` is NULL for a box that the driver
-- offered although the line does not cross it, and `front_face` wherever that is not sure.
CREATE TEMP TABLE answer_crossings AS
SELECT instance, geometry, primitive, t, verdict, reason,
       (SELECT name FROM instances AS i WHERE (i.structure_id, i.instance) = (c.structure_id, c.instance)) AS name,
       (SELECT name FROM name AS n WHERE (n.instance, n.geometry) = (c.instance, c.geometry)
        AND segment_id <= (SELECT segment_id FROM queries WHERE id = query_id) ORDER BY segment_id DESC) AS geometry_name,
       (SELECT instance_id FROM instances AS i WHERE (i.structure_id, i.instance) = (c.structure_id, c.instance)) AS instance_id,
       kind, front_face, query_id
FROM pixlog_crossings AS c ORDER BY c.rowid;

CREATE INDEX temp.answer_crossings_by_query ON answer_crossings (query_id);
