/* The scene's tables of schema/tables.sql.  A dump numbers builds and buffers within each scene,
 * and a trace goes on from one scene to the next. */
#include <stdlib.h>

#include "decode/scene/crossing.h"
#include "decode/scene/stored_mesh.h"
#include "decode/store/store.h"

enum { PIECE_BYTES = 1 << 20 };

_Static_assert(PIECE_BYTES % INSTANCE_BYTES == 0, "instances are read a piece at a time");

enum scene_table {
    TABLE_BUFFER,
    TABLE_GEOMETRY,
    TABLE_MESH,
    TABLE_BUILD,
    TABLE_STRUCTURE,
    TABLE_INSTANCE,
    TABLE_TIE,
    TABLE_BINDING,
    TABLE_COUNT,
};

/* For derive_scene.sql. */
static const char temporary_sql[] =
    "CREATE TEMP TABLE recorded_tie (first_query_id INTEGER PRIMARY KEY, last_query_id, "
    "structure_id, doubt, seen);"
    "CREATE TEMP TABLE recorded_binding (tie INTEGER, binding TEXT, structure_id, doubt)";

static const char *const table_names[TABLE_COUNT] = {
    "pixlog_buffer",    "pixlog_geometry", "pixlog_mesh",  "pixlog_build",
    "pixlog_structure", "pixlog_instance", "recorded_tie", "recorded_binding",
};

/* The uses that a buffer has been stored for. */
enum { STORED_AS_BYTES = 1, STORED_AS_INSTANCES = 2 };

/* 0 for what it is not. */
struct build_ids {
    uint32_t structure, mesh;
};

struct scene_writer {
    struct insert tables[TABLE_COUNT];
    struct mesh_reader reader;
    error_report *error;
    uint32_t meshes, structures;
    ARRAY(struct build_ids) build_ids; /* of each build so far */
    ARRAY(uint32_t) build_bases;       /* of each scene so far */

    /* The scene that is being written */
    const struct recorded_scene *scene;
    uint32_t buffer_base;
    uint8_t *stored; /* for each buffer */

    uint8_t piece[PIECE_BYTES];
};

static uint32_t
buffer_id(const struct scene_writer *writer, uint32_t number)
{
    return number ? writer->buffer_base + number : 0;
}

static void
insert_instance(struct insert *insert, const uint8_t *bytes)
{
    uint32_t id_and_mask = load_le32(bytes + INSTANCE_ID_AND_MASK_AT);
    struct placement placement;

    transform_read(placement.transform, bytes);
    insert_integer(insert, id_and_mask & 0xFFFFFF);
    insert_integer(insert, id_and_mask >> 24);
    insert_integer(insert, load_le32(bytes + INSTANCE_OFFSET_AND_FLAGS_AT) >> 24);
    insert_integer(insert, load_le32(bytes + INSTANCE_OFFSET_AND_FLAGS_AT) & 0xFFFFFF);
    insert_integer(insert, (int64_t)load_le64(bytes + INSTANCE_ADDRESS_AT));
    insert_integer(insert, placement_invert(&placement));
    for (int i = 0; i < 12; i++)
        insert_real_if(insert, true, placement.transform[i / 4][i % 4]);
}

static void
insert_piece(struct scene_writer *writer, uint32_t id, unsigned use, uint32_t at, uint32_t size)
{
    struct insert *insert = &writer->tables[use == STORED_AS_BYTES ? TABLE_BUFFER : TABLE_INSTANCE];

    if (use == STORED_AS_BYTES) {
        insert_integer(insert, id);
        insert_integer(insert, at / PIECE_BYTES);
        insert_blob(insert, writer->piece, size);
        return;
    }
    for (uint32_t offset = 0; offset < size; offset += INSTANCE_BYTES) {
        insert_integer(insert, id);
        insert_integer(insert, (at + offset) / INSTANCE_BYTES);
        insert_instance(insert, writer->piece + offset);
    }
}

static bool
store_buffer(struct scene_writer *writer, uint32_t number, uint8_t use)
{
    if (!number || writer->stored[number] & use)
        return true;

    const struct scene_buffer *buffer = &writer->scene->buffers.items[number - 1];

    writer->stored[number] |= use;
    for (uint32_t at = 0; at < buffer->size; at += PIECE_BYTES) {
        uint32_t size = (uint32_t)min_size(buffer->size - at, PIECE_BYTES);

        if (!os_read(writer->scene->file, buffer->offset + at, writer->piece, size, writer->error))
            return false;
        insert_piece(writer, buffer_id(writer, number), use, at, size);
    }
    return true;
}

static bool
measure_mesh(struct scene_writer *writer, uint32_t id)
{
    struct insert *insert = &writer->tables[TABLE_MESH];
    struct mesh_measures measures;

    if (!mesh_measure(&writer->reader, id, &measures, writer->error))
        return false;
    insert_integer(insert, id);
    for (int i = 0; i < 6; i++)
        insert_real_if(insert, measures.active,
                       (i < 3 ? measures.bounds.low : measures.bounds.high)[i % 3]);
    insert_real_if(insert, true, measures.slack);
    insert_integer(insert, measures.geometries);
    insert_integer(insert, measures.mirrored);
    insert_integer(insert, measures.primitives);
    insert_integer(insert, measures.active);
    insert_integer(insert, measures.bad_indices);
    insert_integer_if(insert, measures.bad_indices, measures.bad_geometry);
    insert_integer_if(insert, measures.bad_indices, measures.bad_primitive);
    insert_integer(insert, measures.bad_vertices);
    insert_integer(insert, measures.inverted_boxes);
    insert_integer(insert, (int64_t)(measures.hash >> 1));
    return true;
}

static bool
store_new_mesh(struct scene_writer *writer, const uint32_t *build, uint32_t id)
{
    struct insert *insert = &writer->tables[TABLE_GEOMETRY];

    for (uint32_t i = 0; i < build[BUILD_GEOMETRIES]; i++) {
        const uint32_t *words = build + build_word_count(i);

        insert_integer(insert, id);
        insert_integer(insert, i);
        for (size_t word = 0; word < GEOMETRY_VERTICES; word++)
            insert_integer(insert, words[word]);
        for (size_t word = GEOMETRY_VERTICES; word < GEOMETRY_WORDS; word++) {
            insert_integer(insert, buffer_id(writer, words[word]));
            if (!store_buffer(writer, words[word], STORED_AS_BYTES))
                return false;
        }
    }
    return measure_mesh(writer, id);
}

static bool
store_build(struct scene_writer *writer, const struct recorded_build *build)
{
    const uint32_t *words = build->words;
    int64_t scene = (int64_t)writer->build_bases.count, id = (int64_t)writer->build_ids.count + 1;
    size_t base = writer->build_bases.items[scene - 1];
    bool is_top = words[BUILD_LEVEL] == LEVEL_TOP;
    struct insert *insert = &writer->tables[TABLE_BUILD];
    uint32_t mesh = 0;

    if (words[BUILD_LEVEL] == LEVEL_BOTTOM) {
        if (base + build->first_alike < writer->build_ids.count)
            mesh = writer->build_ids.items[base + build->first_alike].mesh;
        else if (!build->is_past_limit && !store_new_mesh(writer, words, mesh = ++writer->meshes))
            return false;
    }
    if (!array_push(&writer->build_ids,
                    ((struct build_ids){is_top ? ++writer->structures : 0, mesh})))
        return fail_memory(writer->error);
    insert_integer(insert, id);
    insert_integer(insert, scene);
    insert_integer(insert,
                   (int64_t)((uint64_t)words[BUILD_ADDRESS_HIGH] << 32 | words[BUILD_ADDRESS_LOW]));
    insert_integer(insert, words[BUILD_ACTION]);
    insert_integer_if(insert, mesh, mesh);
    insert_string(insert, build->name);
    for (size_t i = 0; i < UPDATE_WORDS; i++)
        insert_integer(insert, build->update[i]);
    if (!is_top)
        return true;
    insert = &writer->tables[TABLE_STRUCTURE];
    insert_integer(insert, writer->structures);
    insert_integer(insert, id);
    insert_integer(insert, scene);
    insert_integer(insert, (int64_t)base + words[BUILD_SEEN]);
    insert_integer(insert, buffer_id(writer, words[BUILD_INSTANCES]));
    insert_integer(insert,
                   scene_buffer_size(writer->scene, words[BUILD_INSTANCES]) / INSTANCE_BYTES);
    insert_integer_if(insert, false, 0);
    insert_integer_if(insert, false, 0);
    return store_buffer(writer, words[BUILD_INSTANCES], STORED_AS_INSTANCES);
}

static bool
store_builds(struct scene_writer *writer, const struct recorded_scene *scene,
             struct parallel_plan plan)
{
    bool ok = (writer->stored = calloc(scene->buffers.count + 1, 1)) &&
              array_push(&writer->build_bases, (uint32_t)writer->build_ids.count);

    writer->scene = scene;
    ok = ok || fail_memory(writer->error);
    for (size_t i = 0; ok && i < scene->builds.count; i++)
        ok = store_build(writer, &scene->builds.items[i]) &&
             observer_progress(plan.observer, plan.from, writer->error);
    writer->buffer_base += (uint32_t)scene->buffers.count;
    free(writer->stored);
    return ok;
}

static void
insert_traced(struct insert *insert, const struct build_ids *builds, const uint32_t *tie)
{
    insert_integer_if(insert, tie[TIE_BUILD],
                      tie[TIE_BUILD] ? builds[tie[TIE_BUILD] - 1].structure : 0);
    insert_integer(insert, tie[TIE_DOUBT]);
}

/* Rays that come before a log's first tie traced nothing that was recorded. */
static void
store_ties(struct scene_writer *writer, const struct ray_log *log)
{
    static const struct recorded_tie before_all = {.words[TIE_DOUBT] = DOUBT_UNRECORDED};
    const struct recorded_tie *ties = log->ties.items;
    const struct buffer *queries = &log->buffers[QUERIES];
    uint32_t base = writer->build_bases.items[log->scene - 1];
    const struct build_ids *builds =
        base ? writer->build_ids.items + base : writer->build_ids.items;

    for (size_t bound = 0, next = 0; next <= log->ties.count; bound = ++next) {
        const uint32_t *words = (bound ? &ties[bound - 1] : &before_all)->words;
        int64_t first = (int64_t)queries->base + words[TIE_QUERIES] + 1;
        struct insert *insert = &writer->tables[TABLE_TIE];

        while (next < log->ties.count && *ties[next].binding)
            next++;

        size_t end = min_size(next < log->ties.count ? ties[next].words[TIE_QUERIES] : UINT32_MAX,
                              queries->length);

        if (words[TIE_QUERIES] >= end)
            continue;
        insert_integer(insert, first);
        insert_integer(insert, (int64_t)(queries->base + end));
        insert_traced(insert, builds, words);
        insert_integer(insert, (int64_t)base + words[TIE_SEEN]);
        for (insert = &writer->tables[TABLE_BINDING]; bound < next; bound++) {
            insert_integer(insert, first);
            insert_string(insert, ties[bound].binding);
            insert_traced(insert, builds, ties[bound].words);
        }
    }
}

static void
warn_of_limit(const struct capture *capture, const struct recorded_scene *last)
{
    if (last->totals.meshes_past_limit)
        observer_warn(
            &capture->observer,
            "%s: %u of the meshes are left unknown, as they pass the limit of " SCENE_LIMIT_WORDS
            "; capture fewer frames",
            os_name(last->file), last->totals.meshes_past_limit);
}

bool
store_scenes(const struct store *store, sqlite3 *db, struct parallel_plan plan, error_report *error)
{
    const struct capture *capture = store->capture;
    struct scene_writer *writer = calloc(1, sizeof *writer);

    if (!writer)
        return fail_memory(error);

    bool ok = sql_script(db, temporary_sql, error);

    writer->reader.db = db;
    writer->error = error;
    for (size_t i = 0; i < TABLE_COUNT; i++) {
        writer->tables[i].db = db;
        insert_into(&writer->tables[i], table_names[i]);
    }
    array_for (const struct recorded_scene, scene, &capture->scenes)
        ok = ok && store_builds(writer, scene, plan);
    if (ok && capture->scenes.count)
        warn_of_limit(capture, &capture->scenes.items[capture->scenes.count - 1]);
    array_for (const struct ray_log, log, &capture->logs) {
        if (ok && log->scene)
            store_ties(writer, log);
    }
    for (size_t i = 0; i < TABLE_COUNT; i++)
        ok = store_finish_insert(store, &writer->tables[i], ok, error);
    mesh_reader_release(&writer->reader);
    free(writer->build_ids.items);
    free(writer->build_bases.items);
    free(writer);
    return ok;
}
