#include "src/output/ply.h"

#include <float.h>
#include <stdlib.h>

#include "decode/base/bytes.h"

enum { HEADER_SIZE = 400 };

/* Blender reads the vertex numbers of an edge as floats, whatever their type, and a ray has two. */
enum { MOST_RAYS = (1 << FLT_MANT_DIG) / 2 };

/* Always the same size, since it is written again once the count is known. */
static void
make_header(char header[HEADER_SIZE + 1], unsigned long long rays)
{
    static const char end[] = "\nend_header\n";
    int length = snprintf(header, HEADER_SIZE,
                          "ply\nformat binary_little_endian 1.0\nelement vertex %llu\n"
                          "property float x\nproperty float y\nproperty float z\n"
                          "property uchar red\nproperty uchar green\nproperty uchar blue\n"
                          "element edge %llu\nproperty int vertex1\nproperty int vertex2\n"
                          "comment pixlog rays",
                          2 * rays, rays);

    memset(header + length, '.', (size_t)(HEADER_SIZE - length));
    memcpy(header + HEADER_SIZE + 1 - sizeof end, end, sizeof end);
}

static bool
write_ray(sqlite3_stmt *row, double reach, struct sink *sink)
{
    uint8_t vertices[2][LINE_END_BYTES];
    struct line_end ends[2];

    if (!ray_line_read(row, reach, ends))
        return false;
    line_end_store(vertices[0], &ends[0]);
    line_end_store(vertices[1], &ends[1]);
    sink_write(sink, vertices, sizeof vertices);
    return true;
}

/* Returns how many rays it wrote. */
static uint32_t
write_vertices(sqlite3_stmt *rays, double reach, struct sink *sink, uint64_t *skipped)
{
    uint32_t count = 0;

    while (!sink->failed && sqlite3_step(rays) == SQLITE_ROW) {
        if (!write_ray(rays, reach, sink))
            ++*skipped;
        else if (++count > MOST_RAYS)
            sink->failed = !fail(&sink->error, UNSUPPORTED,
                                 "Blender would misread a .ply of more than %d rays; export them "
                                 "in parts, with --site, --segment or --where",
                                 MOST_RAYS);
    }
    return count;
}

static void
write_edges(uint32_t rays, struct sink *sink)
{
    for (uint32_t vertex = 0; !sink->failed && vertex < 2 * rays; vertex++) {
        uint8_t index[4];

        store_le32(index, vertex);
        sink_write(sink, index, sizeof index);
    }
}

/* The header comes first and is known last.  A file can be patched. */
static uint32_t
start_file(sqlite3_stmt *rays, double reach, struct sink *sink, uint64_t *skipped)
{
    char header[HEADER_SIZE + 1];

    sink_repeat(sink, ' ', HEADER_SIZE);

    uint32_t count = write_vertices(rays, reach, sink, skipped);

    sink_flush(sink);
    make_header(header, count);
    sink->failed =
        sink->failed || !os_write(sink->output.file, 0, header, HEADER_SIZE, &sink->error);
    return count;
}

/* A stream cannot, so its vertices wait in memory. */
static uint32_t
start_stream(sqlite3_stmt *rays, double reach, struct sink *sink, uint64_t *skipped)
{
    char header[HEADER_SIZE + 1];
    struct sink held = {0};
    uint32_t count = write_vertices(rays, reach, &held, skipped);

    make_header(header, count);
    sink->failed = !sink_is_well(&held, &sink->error) ||
                   !output_append(&sink->output, header, HEADER_SIZE, &sink->error) ||
                   !output_append(&sink->output, held.bytes.items, held.bytes.count, &sink->error);
    free(held.bytes.items);
    return count;
}

uint64_t
ply_write(sqlite3_stmt *rays, double reach, struct sink *sink)
{
    uint64_t skipped = 0;

    write_edges((sink->stream ? start_stream : start_file)(rays, reach, sink, &skipped), sink);
    return skipped;
}
