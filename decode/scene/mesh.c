#include "decode/scene/mesh.h"

#include <stdlib.h>

enum { MESH_UNREAD, MESH_BUSY, MESH_READY };
enum { LEAF_PRIMITIVES = 4 };

/* Moves each primitive to its place, a cycle at a time, so that no second copy is needed. */
static void
reorder(struct primitive *primitives, struct item *items, uint32_t count)
{
    for (uint32_t start = 0; start < count; start++) {
        struct primitive held = primitives[start];
        uint32_t place = start;

        for (uint32_t from; (from = items[place].index) != start && from != place; place = from) {
            primitives[place] = primitives[from];
            items[place].index = place;
        }
        primitives[place] = held;
        items[place].index = place;
    }
}

static bool
build(struct mesh *mesh, error_report *error)
{
    uint32_t count = (uint32_t)mesh->primitives.count;
    struct item *items = malloc(count * sizeof *items);
    bool ok = items && (mesh->places = malloc(count * sizeof *mesh->places));

    for (uint32_t i = 0; ok && i < count; i++)
        items[i] = (struct item){primitive_bounds(&mesh->primitives.items[i]), i};
    ok = ok && hierarchy_build(&mesh->hierarchy, items, count, LEAF_PRIMITIVES);
    for (uint32_t i = 0; ok && i < count; i++)
        mesh->places[items[i].index] = i;
    if (ok)
        reorder(mesh->primitives.items, items, count);
    free(items);
    return ok || fail_memory(error);
}

/* Building needs no lock, so threads build different meshes at once. */
static bool
read_and_build(struct mesh *mesh, const struct mesh_source *source, error_report *error)
{
    atomic_store(&mesh->state, MESH_BUSY);

    bool ok = source->read(source->user, mesh, error);

    os_monitor_leave(source->monitor);
    mesh->hierarchy.count = (uint32_t)mesh->primitives.count;
    if (ok && source->is_for_many && mesh->primitives.count > LEAF_PRIMITIVES)
        ok = build(mesh, error);
    os_monitor_enter(source->monitor);
    if (ok)
        atomic_store(&mesh->state, MESH_READY);
    else
        mesh_release(mesh);
    return ok;
}

bool
mesh_prepare(struct mesh *mesh, const struct mesh_source *source, error_report *error)
{
    if (atomic_load_explicit(&mesh->state, memory_order_acquire) == MESH_READY)
        return true;
    os_monitor_enter(source->monitor);
    while (atomic_load(&mesh->state) == MESH_BUSY)
        os_monitor_wait(source->monitor);

    bool ok = atomic_load(&mesh->state) == MESH_READY || read_and_build(mesh, source, error);

    os_monitor_leave(source->monitor);
    return ok;
}

const struct primitive *
mesh_find(const struct mesh *mesh, uint32_t geometry, uint32_t index)
{
    uint64_t wanted = (uint64_t)geometry << 32 | index;

    for (size_t low = 0, high = mesh->primitives.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const struct primitive *primitive =
            &mesh->primitives.items[mesh->places ? mesh->places[middle] : middle];
        uint64_t key = (uint64_t)primitive->geometry << 32 | primitive->index;

        if (key == wanted)
            return primitive;
        if (key < wanted)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

void
mesh_release(struct mesh *mesh)
{
    free(mesh->hierarchy.nodes.items);
    free(mesh->primitives.items);
    free(mesh->places);
    mesh->hierarchy = (struct hierarchy){0};
    memset(&mesh->primitives, 0, sizeof mesh->primitives);
    mesh->places = NULL;
    atomic_store(&mesh->state, MESH_UNREAD);
}
