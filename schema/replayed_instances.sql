-- The instances of structure ?1 for decode/scene/stored.c, with their bottom levels as build ?2 left them, if
-- that came later.
SELECT instance_id, mask, flags, i.address <> 0, bottom.mesh_id, max(top.update_fault, coalesce(bottom.update_fault, 0)),
       m00, m01, m02, m03, m10, m11, m12, m13, m20, m21, m22, m23
FROM (SELECT build_id, scene, list_id, max(seen, ?2) AS seen, NULL AS last_seen FROM pixlog_structure WHERE id = ?1) AS s
CROSS JOIN pixlog_build AS top ON top.id = build_id CROSS JOIN pixlog_instance AS i USING (list_id)
LEFT JOIN pixlog_build AS bottom ON bottom.id = (
@include(bottom)
)
ORDER BY instance;
