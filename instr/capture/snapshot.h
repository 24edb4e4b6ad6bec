/* A finished capture, once the CPU can read its buffers: what it holds, and its dump. */
#ifndef PIXLOG_CAPTURE_SNAPSHOT_H
#define PIXLOG_CAPTURE_SNAPSHOT_H

#include "instr/capture/scene/builds.h"
#include "instr/capture/segments.h"
#include "instr/capture/shaders.h"
#include "instr/format/dump_writer.h"

/* Each log's counter of records wanted, as the GPU had it at the end of a segment.  Those of logs
 * that the layout lacks may be anything. */
struct segment_end {
    uint32_t wanted[LOG_KINDS];
};

struct snapshot {
    const struct layout *layout;
    const struct shader_set *shaders;
    const struct segment_list *segments;
    const struct build_book *book;          /* may be NULL */
    const uint8_t *buffers[BUFFER_COUNT];   /* NULL where the layout has none */
    const struct segment_end *segment_ends; /* of all but the open segment */
};

struct snapshot_counts {
    uint32_t stored[LOG_KINDS], dropped[LOG_KINDS];
    uint32_t capacity_needed;
    uint64_t step_bytes_needed; /* 0 if no step was recorded */
    bool overflowed;            /* some buffer was too small */
};

struct snapshot_counts snapshot_count(const struct snapshot *snapshot);

struct outcome snapshot_stream(const struct snapshot *snapshot, dump_sink *sink, void *user);

/* The file, whose path is UTF-8, appears whole or not at all. */
struct outcome snapshot_save(const struct snapshot *snapshot, const char *path, bool replace);

#endif
