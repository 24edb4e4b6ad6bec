#include "decode/scene/stored.h"

#include <stdlib.h>

#include "decode/trace/macros.h"
#include "schema/schema.h"

/* Launches often take turns between a few structures. */
enum { KEPT_STRUCTURES = 4 };

struct kept_structure {
    struct kept_structure *next; /* the latest first */
    uint32_t id, changed;
    bool is_in_use;
    struct structure structure;
};

struct stored_scene {
    struct mesh_reader reader;
    struct mesh_source source;
    ARRAY(struct mesh) meshes; /* by ID */
    ARRAY(struct tie) ties;
    struct kept_structure *kept;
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
    sqlite3_stmt *rows = sql_prepare(
        scene->reader.db, error,
        "SELECT first_query_id, last_query_id, site_id, as_index, x.structure_id, x.doubt, "
        "x.changed, is_bound "
        "FROM pixlog_site_tie AS x CROSS JOIN pixlog_tie USING (first_query_id) ORDER BY 1, 3, 4");
    bool ok = true;

    while (ok && sql_next(rows)) {
        struct tie tie = {sql_word(rows, 0), sql_word(rows, 1), sql_word(rows, 2),
                          sql_word(rows, 3), sql_word(rows, 4), sql_word(rows, 5),
                          sql_word(rows, 6), sql_word(rows, 7)};

        ok = (sql_word(rows, 5) < DOUBT_COUNT && !tie.doubt != !tie.structure_id)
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

static void
drop_structure(struct kept_structure **link)
{
    struct kept_structure *kept = *link;

    *link = kept->next;
    structure_release(&kept->structure);
    free(kept);
}

void
stored_scene_close(struct stored_scene *scene)
{
    if (!scene)
        return;
    while (scene->kept)
        drop_structure(&scene->kept);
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
    const struct tie *ray = key, *tie = item;

    if (ray->first_query < tie->first_query || ray->first_query > tie->last_query)
        return ray->first_query < tie->first_query ? -1 : 1;
    if (ray->site != tie->site)
        return ray->site < tie->site ? -1 : 1;
    return (ray->as_index > tie->as_index) - (ray->as_index < tie->as_index);
}

const struct tie *
stored_scene_tie(const struct stored_scene *scene, uint32_t query_id, uint32_t site,
                 uint32_t as_index)
{
    const struct tie ray = {.first_query = query_id, .site = site, .as_index = as_index};
    const struct tie *tie = scene->ties.count ? bsearch(&ray, scene->ties.items, scene->ties.count,
                                                        sizeof *tie, compare_with_tie)
                                              : NULL;

    return tie || as_index == (uint32_t)ANY_INDEX
               ? tie
               : stored_scene_tie(scene, query_id, site, (uint32_t)ANY_INDEX);
}

static bool
load_structure(struct stored_scene *scene, const struct tie *tie, struct structure *structure,
               error_report *error)
{
    enum { ID, MASK, FLAGS, IS_ACTIVE, MESH, UPDATE, TRANSFORM };
    sqlite3 *db = scene->reader.db;
    char *sql = macros_expand(db, NULL, (struct traits){.features = ALL_FEATURES},
                              text_of(schema_text("replayed_instances")), error);
    sqlite3_stmt *rows = sql ? sql_prepare(db, error, "%s", sql) : NULL;
    bool ok = true;

    sqlite3_free(sql);
    if (!rows)
        return false;
    sqlite3_bind_int64(rows, 1, tie->structure_id);
    sqlite3_bind_int64(rows, 2, tie->changed);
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
        if (sql_word(rows, UPDATE) > structure->update_fault)
            structure->update_fault = sql_word(rows, UPDATE);
        structure->unknown_count += instance.is_unknown || (has_mesh && instance.mesh->is_partial);
        ok = array_push(&structure->instances, instance) || fail_memory(error);
    }
    return sql_finish(rows, error) && ok && structure_arrange(structure, error);
}

/* A mesh that moves is another in each frame, and they need not all be held at once. */
static void
release_unused_meshes(struct stored_scene *scene)
{
    for (const struct kept_structure *kept = scene->kept; kept; kept = kept->next) {
        array_for (const struct instance, instance, &kept->structure.instances) {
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

void
stored_scene_trim(struct stored_scene *scene)
{
    struct kept_structure **link = &scene->kept;

    for (size_t count = 0; *link && (count < KEPT_STRUCTURES || (*link)->is_in_use); count++) {
        (*link)->is_in_use = false;
        link = &(*link)->next;
    }
    if (!*link)
        return;
    while (*link)
        drop_structure(link);
    release_unused_meshes(scene);
}

const struct structure *
stored_scene_structure(struct stored_scene *scene, const struct tie *tie, error_report *error)
{
    struct kept_structure **link = &scene->kept, *kept;

    while (*link && ((*link)->id != tie->structure_id || (*link)->changed != tie->changed))
        link = &(*link)->next;

    bool is_new = !*link;

    if (!(kept = is_new ? calloc(1, sizeof *kept) : *link)) {
        (void)fail_memory(error);
        return NULL;
    }
    *link = kept->next;
    kept->next = scene->kept;
    scene->kept = kept;
    kept->id = tie->structure_id;
    kept->changed = tie->changed;
    kept->is_in_use = true;
    if (!is_new || load_structure(scene, tie, &kept->structure, error))
        return &kept->structure;
    drop_structure(&scene->kept);
    return NULL;
}
