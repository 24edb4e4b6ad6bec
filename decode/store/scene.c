/* The scene's tables of schema/tables.sql.  A dump numbers builds and buffers within each scene,
 * and a trace goes on from one scene to the next. */
#include <stdlib.h>

#include "decode/scene/crossing.h"
#include "decode/scene/stored_mesh.h"
#include "decode/store/store.h"
#include "instr/format/hash.h"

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
    TABLE_COUNT,
};

static const char *const table_names[TABLE_COUNT] = {
    "pixlog_buffer",    "pixlog_geometry", "pixlog_mesh", "pixlog_build",
    "pixlog_structure", "pixlog_instance", "pixlog_tie",
};

/* The uses that a buffer has been stored for. */
enum { STORED_AS_BYTES = 1, STORED_AS_INSTANCES = 2 };

struct known_mesh {
    uint32_t key[3];
    const uint32_t *words; /* of the first build that had it */
    uint32_t id;
};

struct scene_writer {
    struct insert tables[TABLE_COUNT];
    struct mesh_reader reader;
    error_report *error;
    uint32_t meshes, structures;
    ARRAY(uint32_t) structure_ids; /* of each build so far */
    ARRAY(uint32_t) build_bases;   /* of each scene so far */

    /* The scene that is being written */
    const struct recorded_scene *scene;
    uint32_t buffer_base;
    uint8_t *stored; /* for each buffer */
    struct keyed known_meshes;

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

/* Builds with the same geometries share a mesh. */
static bool
store_mesh(struct scene_writer *writer, const uint32_t *build, uint32_t *id)
{
    size_t size = sizeof *build * GEOMETRY_WORDS * build[BUILD_GEOMETRIES];
    uint64_t hash = hash_bytes(0, build + BUILD_WORDS, size);
    const uint32_t key[3] = {(uint32_t)hash, (uint32_t)(hash >> 32), build[BUILD_GEOMETRIES]};
    bool is_new;
    struct known_mesh *known = keyed_get(&writer->known_meshes, sizeof *known, key, &is_new);

    if (!known)
        return fail_memory(writer->error);
    if (!is_new && memcmp(known->words + BUILD_WORDS, build + BUILD_WORDS, size) == 0) {
        *id = known->id;
        return true;
    }
    known->words = build;
    *id = known->id = ++writer->meshes;
    return store_new_mesh(writer, build, *id);
}

static bool
store_build(struct scene_writer *writer, const struct recorded_build *build)
{
    const uint32_t *words = build->words;
    int64_t scene = (int64_t)writer->build_bases.count,
            id = (int64_t)writer->structure_ids.count + 1;
    bool is_top = words[BUILD_LEVEL] == LEVEL_TOP;
    struct insert *insert = &writer->tables[TABLE_BUILD];
    uint32_t mesh = 0;

    if (!array_push(&writer->structure_ids, is_top ? ++writer->structures : 0))
        return fail_memory(writer->error);
    if (words[BUILD_LEVEL] == LEVEL_BOTTOM && !store_mesh(writer, words, &mesh))
        return false;
    insert_integer(insert, id);
    insert_integer(insert, scene);
    insert_integer(insert,
                   (int64_t)((uint64_t)words[BUILD_ADDRESS_HIGH] << 32 | words[BUILD_ADDRESS_LOW]));
    insert_integer(insert, words[BUILD_ACTION]);
    insert_integer_if(insert, mesh, mesh);
    insert_string(insert, build->name);
    if (!is_top)
        return true;
    insert = &writer->tables[TABLE_STRUCTURE];
    insert_integer(insert, writer->structures);
    insert_integer(insert, id);
    insert_integer(insert, scene);
    insert_integer(insert, (int64_t)writer->build_bases.items[scene - 1] + words[BUILD_SEEN]);
    insert_integer(insert, buffer_id(writer, words[BUILD_INSTANCES]));
    insert_integer(insert,
                   scene_buffer_size(writer->scene, words[BUILD_INSTANCES]) / INSTANCE_BYTES);
    insert_integer_if(insert, false, 0);
    return store_buffer(writer, words[BUILD_INSTANCES], STORED_AS_INSTANCES);
}

static bool
store_builds(struct scene_writer *writer, const struct recorded_scene *scene,
             struct parallel_plan plan)
{
    bool ok = (writer->stored = calloc(scene->buffers.count + 1, 1)) &&
              array_push(&writer->build_bases, (uint32_t)writer->structure_ids.count);

    writer->scene = scene;
    ok = ok || fail_memory(writer->error);
    for (size_t i = 0; ok && i < scene->builds.count; i++)
        ok = store_build(writer, &scene->builds.items[i]) &&
             observer_progress(plan.observer, plan.from, writer->error);
    writer->buffer_base += (uint32_t)scene->buffers.count;
    keyed_clear(&writer->known_meshes);
    free(writer->stored);
    return ok;
}

/* Rays that come before a log's first tie traced nothing that was recorded. */
static void
store_ties(struct scene_writer *writer, const struct ray_log *log)
{
    static const struct recorded_tie before_all = {{[TIE_DOUBT] = DOUBT_UNRECORDED}};
    const struct buffer *queries = &log->buffers[QUERIES];
    uint32_t base = writer->build_bases.items[log->scene - 1];
    struct insert *insert = &writer->tables[TABLE_TIE];

    for (size_t i = 0; i <= log->ties.count; i++) {
        const uint32_t *words = (i ? &log->ties.items[i - 1] : &before_all)->words;
        size_t end =
            min_size(i < log->ties.count ? log->ties.items[i].words[TIE_QUERIES] : UINT32_MAX,
                     queries->length);

        if (words[TIE_QUERIES] >= end)
            continue;
        insert_integer(insert, (int64_t)queries->base + words[TIE_QUERIES] + 1);
        insert_integer(insert, (int64_t)(queries->base + end));
        insert_integer_if(
            insert, words[TIE_BUILD],
            words[TIE_BUILD] ? writer->structure_ids.items[base + words[TIE_BUILD] - 1] : 0);
        insert_integer(insert, words[TIE_DOUBT]);
        insert_integer(insert, (int64_t)base + words[TIE_SEEN]);
        insert_integer_if(insert, false, 0);
    }
}

bool
store_scenes(const struct store *store, sqlite3 *db, struct parallel_plan plan, error_report *error)
{
    const struct capture *capture = store->capture;
    struct scene_writer *writer = calloc(1, sizeof *writer);
    bool ok = true;

    if (!writer)
        return fail_memory(error);
    writer->reader.db = db;
    writer->error = error;
    for (size_t i = 0; i < TABLE_COUNT; i++) {
        writer->tables[i].db = db;
        insert_into(&writer->tables[i], table_names[i]);
    }
    array_for (const struct recorded_scene, scene, &capture->scenes)
        ok = ok && store_builds(writer, scene, plan);
    array_for (const struct ray_log, log, &capture->logs) {
        if (ok && log->scene)
            store_ties(writer, log);
    }
    for (size_t i = 0; i < TABLE_COUNT; i++)
        ok = store_finish_insert(store, &writer->tables[i], ok, error);
    mesh_reader_release(&writer->reader);
    keyed_release(&writer->known_meshes);
    free(writer->structure_ids.items);
    free(writer->build_bases.items);
    free(writer);
    return ok;
}
