#include "decode/scene/stored_mesh.h"

#include <stdlib.h>

#include "instr/format/hash.h"

bool
scene_fail_damaged(sqlite3 *db, error_report *error)
{
    return fail(error, MALFORMED, "%s: its scene is damaged; decode the dump again",
                sqlite3_db_filename(db, "main"));
}

void
mesh_reader_release(struct mesh_reader *reader)
{
    sqlite3_finalize(reader->geometries);
    sqlite3_finalize(reader->pieces);
    for (size_t i = 0; i < GEOMETRY_BUFFERS; i++)
        free(reader->held[i].bytes.items);
}

static bool
hold_buffer(struct mesh_reader *reader, struct held_buffer *held, uint32_t id, error_report *error)
{
    bool ok = true;

    if (held->id == id)
        return true;
    held->id = 0;
    held->bytes.count = 0;
    sqlite3_bind_int64(reader->pieces, 1, id);
    while (ok && sql_next(reader->pieces)) {
        const void *piece = sqlite3_column_blob(reader->pieces, 0);
        size_t size = (size_t)sqlite3_column_bytes(reader->pieces, 0);

        ok = piece && array_reserve(&held->bytes, held->bytes.count + size);
        if (ok)
            memcpy(held->bytes.items + held->bytes.count, piece, size);
        held->bytes.count += size;
    }
    ok = (sqlite3_reset(reader->pieces) == SQLITE_OK || sql_fail(reader->db, error)) &&
         (ok || fail_memory(error));
    held->id = ok ? id : 0;
    held->bytes.count = ok ? held->bytes.count : 0;
    return ok;
}

/* From the current row of `geometries`. */
static bool
load_geometry(struct mesh_reader *reader, struct geometry *geometry, error_report *error)
{
    const struct held_buffer *held = reader->held;

    for (int i = 0; i < GEOMETRY_WORDS; i++)
        geometry->words[i] = sql_word(reader->geometries, i);
    if (!geometry_is_valid(geometry->words))
        return scene_fail_damaged(reader->db, error);
    for (size_t i = 0; i < GEOMETRY_BUFFERS; i++) {
        if (!hold_buffer(reader, &reader->held[i], geometry->words[GEOMETRY_VERTICES + i], error))
            return false;
    }
    geometry->vertices = held[0].bytes.items;
    geometry->vertex_bytes = held[0].bytes.count;
    geometry->indices = held[1].bytes.items;
    geometry->index_bytes = held[1].bytes.count;
    geometry->has_transform = held[2].bytes.count == TRANSFORM_BYTES;
    if (geometry->has_transform)
        transform_read(geometry->transform, held[2].bytes.items);
    return true;
}

typedef bool geometry_visitor(void *user, const struct geometry *geometry, uint32_t count);

/* A visitor fails only for lack of memory. */
static bool
visit_geometries(struct mesh_reader *reader, uint32_t id, geometry_visitor *visit, void *user,
                 error_report *error)
{
    struct geometry geometry = {0};
    uint64_t total = 0;
    bool ok = true;

    if ((!reader->pieces &&
         !(reader->pieces =
               sql_prepare(reader->db, error,
                           "SELECT bytes FROM pixlog_buffer WHERE id = ? ORDER BY piece"))) ||
        (!reader->geometries &&
         !(reader->geometries =
               sql_prepare(reader->db, error,
                           "SELECT shape, flags, encoding, axes, index_size, vertices, indices, "
                           "transform FROM pixlog_geometry WHERE mesh_id = ? ORDER BY geometry"))))
        return false;
    sqlite3_bind_int64(reader->geometries, 1, id);
    for (; ok && sql_next(reader->geometries); geometry.index++) {
        ok = load_geometry(reader, &geometry, error);

        uint64_t count =
            ok ? geometry_primitives(geometry.words, geometry.vertex_bytes, geometry.index_bytes)
               : 0;

        total += count;
        ok = ok && (total <= SCENE_MAX_PRIMITIVES || scene_fail_damaged(reader->db, error)) &&
             (visit(user, &geometry, (uint32_t)count) || fail_memory(error));
    }
    return (sqlite3_reset(reader->geometries) == SQLITE_OK || sql_fail(reader->db, error)) && ok;
}

static bool
measure_geometry(void *user, const struct geometry *geometry, uint32_t count)
{
    struct mesh_measures *measures = user;
    struct primitive primitive;

    measures->geometries++;
    measures->mirrored += geometry->has_transform && transform_determinant(geometry->transform) < 0;
    measures->primitives += count;
    measures->hash = hash_word(hash_word(measures->hash, geometry->words[GEOMETRY_SHAPE]),
                               geometry->words[GEOMETRY_FLAGS]);
    for (uint32_t i = 0; i < count; i++) {
        enum primitive_state state = geometry_read(geometry, i, &primitive, &measures->slack);

        if (state == PRIMITIVE_BAD_INDEX && !measures->bad_indices++) {
            measures->bad_geometry = geometry->index;
            measures->bad_primitive = i;
        }
        measures->bad_vertices += state == PRIMITIVE_BAD_VERTEX;
        if (state != PRIMITIVE_ACTIVE)
            continue;

        struct bounds bounds = primitive_bounds(&primitive);

        measures->active++;
        measures->inverted_boxes += primitive.was_inverted;
        bounds_add(&measures->bounds, &bounds);
        /* Hashed apart, so that one primitive need not wait for the one before. */
        measures->hash =
            hash_word(measures->hash, hash_bytes(i, &primitive, PRIMITIVE_SHAPE_BYTES));
    }
    return true;
}

bool
mesh_measure(struct mesh_reader *reader, uint32_t id, struct mesh_measures *measures,
             error_report *error)
{
    *measures = (struct mesh_measures){.bounds = no_bounds};
    return visit_geometries(reader, id, measure_geometry, measures, error);
}

static bool
add_primitives(void *user, const struct geometry *geometry, uint32_t count)
{
    struct mesh *mesh = user;
    float slack = 0;

    if (!array_reserve(&mesh->primitives, mesh->primitives.count + count))
        return false;
    for (uint32_t i = 0; i < count; i++)
        mesh->primitives.count +=
            geometry_read(geometry, i, &mesh->primitives.items[mesh->primitives.count], &slack) ==
            PRIMITIVE_ACTIVE;
    return true;
}

bool
mesh_read_stored(void *reader, struct mesh *mesh, error_report *error)
{
    return visit_geometries(reader, mesh->id, add_primitives, mesh, error);
}
