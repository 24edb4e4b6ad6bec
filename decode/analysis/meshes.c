#include "decode/analysis/analysis.h"
#include "decode/scene/stored_mesh.h"

bool
pixlog_mesh_triangles(struct pixlog_analysis *analysis, uint32_t mesh_id,
                      void (*take)(void *user, const float corners[9], bool is_of_box), void *user,
                      error_report *error)
{
    struct mesh_reader reader = {.db = analysis->db};
    struct mesh mesh = {.id = mesh_id};
    bool ok = mesh_read_stored(&reader, &mesh, error);

    mesh_reader_release(&reader);
    array_for (const struct primitive, primitive, &mesh.primitives) {
        for (unsigned i = 0; ok && i < primitive_triangles(primitive); i++) {
            float corners[9];

            primitive_triangle(primitive, i, corners);
            take(user, corners, primitive->is_box);
        }
    }
    mesh_release(&mesh);
    return ok;
}
