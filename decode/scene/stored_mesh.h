/* Reads meshes from a trace, where their buffers are as they were built. */
#ifndef PIXLOG_SCENE_STORED_MESH_H
#define PIXLOG_SCENE_STORED_MESH_H

#include "decode/base/sql.h"
#include "decode/scene/mesh.h"

/* Zero all but `db`. */
struct mesh_reader {
    sqlite3 *db;
    sqlite3_stmt *geometries, *pieces;
    struct held_buffer {
        uint32_t id;
        ARRAY(uint8_t) bytes;
    } held[GEOMETRY_BUFFERS]; /* since geometries and meshes often share one */
};

void mesh_reader_release(struct mesh_reader *reader);

struct mesh_measures {
    struct bounds bounds;
    float slack;
    uint32_t geometries, mirrored; /* the latter by their transforms */
    uint32_t primitives, active;
    uint32_t bad_indices, bad_geometry, bad_primitive; /* how many triangles, and the first */
    uint32_t bad_vertices;                             /* how many primitives */
    uint32_t inverted_boxes;
    uint64_t hash; /* of its primitives, whatever formats they came in */
};

bool mesh_measure(struct mesh_reader *reader, uint32_t id, struct mesh_measures *measures,
                  error_report *error);

/* For a mesh_source whose `user` is the reader. */
bool mesh_read_stored(void *reader, struct mesh *mesh, error_report *error);

/* Reports that the trace's scene is not as it was written, and returns false. */
bool scene_fail_damaged(sqlite3 *db, error_report *error);

#endif
