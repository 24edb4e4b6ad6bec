/* The file is a JSON chunk and a binary one, and its header has their sizes, so both wait in
 * memory. Mesh N has buffer view N and accessor N.  The rays come last, with one more accessor for
 * colours. */
#include "src/output/glb.h"

#include <stdlib.h>

#include "decode/base/bytes.h"
#include "decode/base/number.h"
#include "decode/base/sql.h"

enum { GL_LINES = 1, GL_UNSIGNED_BYTE = 5121, GL_FLOAT = 5126 };
enum { CORNER_BYTES = 12, PADDED_END_BYTES = 16, FILE_HEADER_BYTES = 12, CHUNK_HEADER_BYTES = 8 };

enum list { LIST_NODES, LIST_MESHES, LIST_ACCESSORS, LIST_VIEWS, LISTS };

static const char *const list_names[LISTS] = {"nodes", "meshes", "accessors", "bufferViews"};

struct glb {
    struct sink lists[LISTS], binary;
    size_t counts[LISTS];

    /* The points of the mesh that is being added */
    size_t start, points;
    float low[3], high[3];
};

static struct sink *
add_item(struct glb *glb, enum list list)
{
    sink_string(&glb->lists[list], glb->counts[list]++ ? ",{" : "{");
    return &glb->lists[list];
}

static void
write_floats(struct sink *sink, const char *key, const float *values, size_t count)
{
    char text[NUMBER_MAX_LENGTH];

    sink_format(sink, ",\"%s\":", key);
    for (size_t i = 0; i < count; i++) {
        sink_string(sink, i ? "," : "[");
        sink_write(sink, text, number_float(text, values[i]));
    }
    sink_string(sink, "]");
}

static void
add_point(struct glb *glb, const struct line_end *point, size_t size)
{
    uint8_t bytes[PADDED_END_BYTES] = {0};

    for (int axis = 0; axis < 3; axis++) {
        glb->low[axis] = glb->points ? fminf(glb->low[axis], point->at[axis]) : point->at[axis];
        glb->high[axis] = glb->points ? fmaxf(glb->high[axis], point->at[axis]) : point->at[axis];
    }
    glb->points++;
    line_end_store(bytes, point);
    sink_write(&glb->binary, bytes, size);
}

static void
add_triangle(void *user, const float corners[9], bool is_of_box)
{
    (void)is_of_box;
    for (const float *at = corners; at < corners + 9; at += 3)
        add_point(user, &(struct line_end){.at = {at[0], at[1], at[2]}}, CORNER_BYTES);
}

/* Makes a mesh of the points since the last one.  glTF allows no empty one. */
static bool
end_mesh(struct glb *glb, bool is_rays)
{
    size_t number = glb->counts[LIST_MESHES], size = glb->binary.bytes.count - glb->start;

    if (!glb->points)
        return false;
    sink_format(add_item(glb, LIST_VIEWS),
                "\"buffer\":0,\"byteOffset\":%zu,\"byteLength\":%zu,\"byteStride\":%d}", glb->start,
                size, is_rays ? PADDED_END_BYTES : CORNER_BYTES);

    struct sink *out = add_item(glb, LIST_ACCESSORS);

    sink_format(out, "\"bufferView\":%zu,\"count\":%zu,\"type\":\"VEC3\",\"componentType\":%d",
                number, glb->points, GL_FLOAT);
    write_floats(out, "min", glb->low, 3);
    write_floats(out, "max", glb->high, 3);
    sink_string(out, "}");
    out = add_item(glb, LIST_MESHES);
    sink_format(out, "\"primitives\":[{\"attributes\":{\"POSITION\":%zu", number);
    if (is_rays) {
        sink_format(out, ",\"COLOR_0\":%zu},\"mode\":%d}]}", number + 1, GL_LINES);
        sink_format(add_item(glb, LIST_ACCESSORS),
                    "\"bufferView\":%zu,\"count\":%zu,\"type\":\"VEC3\",\"componentType\":%d,"
                    "\"byteOffset\":%d,"
                    "\"normalized\":true}",
                    number, glb->points, GL_UNSIGNED_BYTE, CORNER_BYTES);
    } else {
        sink_string(out, "}}]}");
    }
    glb->start += size;
    glb->points = 0;
    return true;
}

/* Of the latest mesh. */
static struct sink *
add_node(struct glb *glb, const char *name)
{
    struct sink *out = add_item(glb, LIST_NODES);

    sink_format(out, "\"mesh\":%zu,\"name\":", glb->counts[LIST_MESHES] - 1);
    json_write_text(out, text_of(name));
    return out;
}

static bool
add_instances(struct glb *glb, const struct glb_contents *contents, error_report *error)
{
    enum { MESH, NAME, INSTANCE, INSTANCE_ID, MASK, FLAGS, MATRIX };
    sqlite3_stmt *rows = sql_prepare(
        pixlog_analysis_db(contents->trace), error,
        "SELECT mesh_id, coalesce(name, 'instance') || ' ' || instance, instance, instance_id, "
        "mask, "
        "flags, "
        "m00, m10, m20, 0, m01, m11, m21, 0, m02, m12, m22, 0, m03, m13, m23, 1 FROM instances "
        "WHERE structure_id = %lld AND mesh_id IS NOT NULL AND transform_fault IS NULL ORDER BY "
        "mesh_id, instance",
        (long long)contents->structure_id);
    bool ok = true, has_mesh = false;

    for (uint32_t mesh = 0; ok && sql_next(rows); mesh = sql_word(rows, MESH)) {
        float matrix[16];

        if (sql_word(rows, MESH) != mesh) {
            ok = pixlog_mesh_triangles(contents->trace, sql_word(rows, MESH), add_triangle, glb,
                                       error);
            has_mesh = end_mesh(glb, false);
        }
        if (!has_mesh)
            continue;

        struct sink *out = add_node(glb, sql_text(rows, NAME));

        for (int i = 0; i < 16; i++)
            matrix[i] = sql_float(rows, MATRIX + i);
        write_floats(out, "matrix", matrix, 16);
        sink_format(out,
                    ",\"extras\":{\"instance\":%u,\"instance_id\":%u,\"mask\":%u,\"flags\":%u}}",
                    sql_word(rows, INSTANCE), sql_word(rows, INSTANCE_ID), sql_word(rows, MASK),
                    sql_word(rows, FLAGS));
    }
    return sql_finish(rows, error) && ok;
}

static void
add_rays(struct glb *glb, const struct glb_contents *contents, uint64_t *skipped)
{
    while (!glb->binary.failed && sql_next(contents->rays)) {
        struct line_end ends[2];

        if (ray_line_read(contents->rays, contents->reach, ends)) {
            add_point(glb, &ends[0], PADDED_END_BYTES);
            add_point(glb, &ends[1], PADDED_END_BYTES);
        } else {
            ++*skipped;
        }
    }
    if (end_mesh(glb, true))
        sink_string(add_node(glb, "rays"), "}");
}

static void
write_json(const struct glb *glb, struct sink *json)
{
    sink_string(json, "{\"asset\":{\"version\":\"2.0\",\"generator\":\"pixlog\"}");
    for (enum list list = 0; list < LISTS && glb->counts[list]; list++) {
        sink_format(json, ",\"%s\":[", list_names[list]);
        sink_write(json, glb->lists[list].bytes.items, glb->lists[list].bytes.count);
        sink_string(json, "]");
    }
    for (size_t i = 0; i < glb->counts[LIST_NODES]; i++)
        sink_format(json, i ? ",%zu" : ",\"scene\":0,\"scenes\":[{\"nodes\":[%zu", i);
    if (glb->counts[LIST_NODES])
        sink_format(json, "]}],\"buffers\":[{\"byteLength\":%zu}]", glb->binary.bytes.count);
    sink_string(json, "}");
    sink_repeat(json, ' ', -json->bytes.count % 4);
}

static bool
write_chunks(const struct sink *json, const struct sink *binary, struct sink *sink,
             error_report *error)
{
    const struct sink *const chunks[] = {json, binary};
    size_t count = binary->bytes.count ? 2 : 1;
    uint64_t size =
        FILE_HEADER_BYTES + count * CHUNK_HEADER_BYTES + json->bytes.count + binary->bytes.count;
    uint8_t header[FILE_HEADER_BYTES] = "glTF\2";

    if (size > UINT32_MAX)
        return fail(
            error, UNSUPPORTED,
            "a .glb cannot pass 4 GiB; choose fewer rays, with --site, --segment or --where");
    store_le32(header + 8, (uint32_t)size);

    bool ok = output_append(&sink->output, header, FILE_HEADER_BYTES, error);

    for (size_t i = 0; ok && i < count; i++) {
        store_le32(header, (uint32_t)chunks[i]->bytes.count);
        store_le32(header + 4, i ? FOURCC('B', 'I', 'N', 0) : FOURCC('J', 'S', 'O', 'N'));
        ok = output_append(&sink->output, header, CHUNK_HEADER_BYTES, error) &&
             output_append(&sink->output, chunks[i]->bytes.items, chunks[i]->bytes.count, error);
    }
    return ok;
}

bool
glb_write(const struct glb_contents *contents, struct sink *sink, uint64_t *skipped,
          error_report *error)
{
    struct glb glb = {0};
    struct sink json = {0};
    bool ok = add_instances(&glb, contents, error);

    if (ok) {
        add_rays(&glb, contents, skipped);
        write_json(&glb, &json);
    }
    for (enum list list = 0; list < LISTS; list++) {
        ok = ok && sink_is_well(&glb.lists[list], error);
        free(glb.lists[list].bytes.items);
    }
    ok = ok && sink_is_well(&json, error) && sink_is_well(&glb.binary, error) &&
         write_chunks(&json, &glb.binary, sink, error);
    free(json.bytes.items);
    free(glb.binary.bytes.items);
    return ok;
}
