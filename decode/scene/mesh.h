/* The primitives of a bottom level.  They are read, and put in a hierarchy, when a ray first comes
 * near them. */
#ifndef PIXLOG_SCENE_MESH_H
#define PIXLOG_SCENE_MESH_H

#include <stdatomic.h>

#include "decode/base/os.h"
#include "decode/scene/geometry.h"
#include "decode/scene/hierarchy.h"

struct mesh {
    /* Known before it is read. */
    struct bounds bounds;
    float slack; /* as geometry_read() gives it */
    uint32_t id;
    bool is_partial; /* some of its primitives are undefined */
    bool is_in_use;  /* for its owner */

    atomic_int state;
    struct hierarchy hierarchy;
    ARRAY(struct primitive) primitives; /* the active ones */
    uint32_t *places;                   /* in the order of their indices; NULL if they are */
};

struct mesh_source {
    /* Fills `primitives`, in the order of their indices.  It is called by one thread at a time. */
    bool (*read)(void *user, struct mesh *mesh, error_report *error);
    void *user;
    struct os_monitor *monitor;
    bool is_for_many; /* rays, so that hierarchies are worth building */
};

/* Any thread may call this. */
bool mesh_prepare(struct mesh *mesh, const struct mesh_source *source, error_report *error);

/* Of a prepared mesh.  NULL if it has no such active primitive. */
const struct primitive *mesh_find(const struct mesh *mesh, uint32_t geometry, uint32_t index);

/* It can then be prepared again. */
void mesh_release(struct mesh *mesh);

#endif
