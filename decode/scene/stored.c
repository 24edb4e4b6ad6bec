#include "decode/scene/stored.h"

#include <stdlib.h>

/* Launches often take turns between a few structures. */
enum { KEPT_STRUCTURES = 4 };

struct kept_structure {
    uint32_t id, changed;
    struct structure structure;
};

struct stored_scene {
    struct mesh_reader reader;
    struct mesh_source source;
    ARRAY(struct mesh) meshes; /* by ID */
    ARRAY(struct tie) ties;
    struct kept_structure kept[KEPT_STRUCTURES];
    size_t loads;
};

static bool
load_meshes(struct stored_scene *scene, error_report *error)
{
    enum { ID, LOW, HIGH = LOW + 3, SLACK = HIGH + 3, BAD_INDICES };
    sqlite3_stmt *rows =
        sql_prepare(scene->reader.db, error,
                    "SELECT id, low_x, low_y, low_z, high_x, high_y, high_z, slack, "
                    "bad_indices + bad_vertices FROM pixlog_mesh ORDER BY id");
    bool ok = true;

    while (ok && sql_next(rows)) {
        struct mesh mesh = {.id = sql_word(rows, ID),
                            .slack = sql_float(rows, SLACK),
                            .is_partial = sql_word(rows, BAD_INDICES)};

        for (int axis = 0; axis < 3; axis++) {
            mesh.bounds.low[axis] = sql_float(rows, LOW + axis);
            mesh.bounds.high[axis] = sql_float(rows, HIGH + axis);
        }
        ok = array_push(&scene->meshes, mesh) || fail_memory(error);
    }
    return sql_finish(rows, error) && ok;
}

static bool
load_ties(struct stored_scene *scene, error_report *error)
{
    sqlite3_stmt *rows = sql_prepare(scene->reader.db, error,
                                     "SELECT first_query_id, last_query_id, structure_id, doubt, "
                                     "changed FROM pixlog_tie ORDER BY 1");
    bool ok = true;

    while (ok && sql_next(rows)) {
        struct tie tie = {sql_word(rows, 0), sql_word(rows, 1), sql_word(rows, 2),
                          sql_word(rows, 3), sql_word(rows, 4)};

        ok = (sql_word(rows, 3) < DOUBT_COUNT && !tie.doubt != !tie.structure_id)
                 ? array_push(&scene->ties, tie) || fail_memory(error)
                 : scene_fail_damaged(scene->reader.db, error);
    }
    return sql_finish(rows, error) && ok;
}

struct stored_scene *
stored_scene_open(sqlite3 *db, bool is_for_many, error_report *error)
{
    struct stored_scene *scene = calloc(1, sizeof *scene);

    if (scene) {
        scene->reader.db = db;
        scene->source = (struct mesh_source){mesh_read_stored, &scene->reader, os_monitor_create(),
                                             is_for_many};
    }
    if (((scene && scene->source.monitor) || fail_memory(error)) && load_meshes(scene, error) &&
        load_ties(scene, error))
        return scene;
    stored_scene_close(scene);
    return NULL;
}

void
stored_scene_close(struct stored_scene *scene)
{
    if (!scene)
        return;
    for (size_t i = 0; i < KEPT_STRUCTURES; i++)
        structure_release(&scene->kept[i].structure);
    array_for (struct mesh, mesh, &scene->meshes)
        mesh_release(mesh);
    free(scene->meshes.items);
    free(scene->ties.items);
    mesh_reader_release(&scene->reader);
    if (scene->source.monitor)
        os_monitor_destroy(scene->source.monitor);
    free(scene);
}

static int
compare_with_tie(const void *key, const void *item)
{
    const uint32_t *query = key;
    const struct tie *tie = item;

    return (*query > tie->last_query) - (*query < tie->first_query);
}

const struct tie *
stored_scene_tie(const struct stored_scene *scene, uint32_t query_id)
{
    return scene->ties.count ? bsearch(&query_id, scene->ties.items, scene->ties.count,
                                       sizeof *scene->ties.items, compare_with_tie)
                             : NULL;
}

static bool
load_structure(struct stored_scene *scene, const struct tie *tie, struct structure *structure,
               error_report *error)
{
    enum { ID, MASK, FLAGS, IS_ACTIVE, MESH, TRANSFORM };
    sqlite3_stmt *rows = sql_prepare(
        scene->reader.db, error,
        "SELECT instance_id, mask, flags, address <> 0, (SELECT mesh_id FROM pixlog_build AS b "
        "  WHERE (b.scene, b.address) = (s.scene, i.address) AND b.id <= max(s.seen, %u) "
        "  ORDER BY b.id DESC), m00, m01, m02, m03, m10, m11, m12, m13, m20, m21, m22, m23 "
        "FROM pixlog_structure AS s CROSS JOIN pixlog_instance AS i USING (list_id) "
        "WHERE s.id = %u ORDER BY instance",
        tie->changed, tie->structure_id);
    bool ok = true;

    structure->source = &scene->source;
    while (ok && sql_next(rows)) {
        uint32_t mesh = sql_word(rows, MESH);
        bool is_active = sql_word(rows, IS_ACTIVE),
             has_mesh = is_active && mesh && mesh <= scene->meshes.count;
        struct instance instance = {.mesh = has_mesh ? &scene->meshes.items[mesh - 1] : NULL,
                                    .id = sql_word(rows, ID),
                                    .mask = (uint8_t)sql_word(rows, MASK),
                                    .flags = (uint8_t)sql_word(rows, FLAGS),
                                    .is_unknown = is_active && !has_mesh};

        for (int i = 0; i < 12; i++)
            instance.placement.transform[i / 4][i % 4] = sql_float(rows, TRANSFORM + i);
        structure->unknown_count += instance.is_unknown || (has_mesh && instance.mesh->is_partial);
        ok = array_push(&structure->instances, instance) || fail_memory(error);
    }
    return sql_finish(rows, error) && ok && structure_arrange(structure, error);
}

/* A mesh that moves is another in each frame, and they need not all be held at once. */
static void
release_unused_meshes(struct stored_scene *scene)
{
    for (size_t i = 0; i < KEPT_STRUCTURES; i++) {
        array_for (const struct instance, instance, &scene->kept[i].structure.instances) {
            if (instance->mesh)
                instance->mesh->is_in_use = true;
        }
    }
    array_for (struct mesh, mesh, &scene->meshes) {
        if (!mesh->is_in_use)
            mesh_release(mesh);
        mesh->is_in_use = false;
    }
}

const struct structure *
stored_scene_structure(struct stored_scene *scene, const struct tie *tie, error_report *error)
{
    for (struct kept_structure *kept = scene->kept; kept < scene->kept + KEPT_STRUCTURES; kept++) {
        if (kept->id == tie->structure_id && kept->changed == tie->changed)
            return &kept->structure;
    }

    struct kept_structure *oldest = &scene->kept[scene->loads++ % KEPT_STRUCTURES];

    structure_release(&oldest->structure);
    oldest->id = 0;
    if (!load_structure(scene, tie, &oldest->structure, error))
        return NULL;
    if (scene->loads > KEPT_STRUCTURES)
        release_unused_meshes(scene);
    oldest->id = tie->structure_id;
    oldest->changed = tie->changed;
    return &oldest->structure;
}
