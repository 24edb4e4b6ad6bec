/* Appends builds to a scene of the dump, with equal buffers once.  Only between hook_output_begin()
 * and hook_output_end(). */
#ifndef PIXLOG_HOOK_SCENE_STREAM_H
#define PIXLOG_HOOK_SCENE_STREAM_H

#include "instr/capture/hook/markers.h"
#include "instr/capture/scene/builds.h"
#include "instr/format/scene_writer.h"

/* Starts as zeros. */
struct scene_stream {
    uint32_t scene; /* its number in the dump; 0 before it has one */
    struct written_buffer *buffers;
    size_t buffer_slots;
    uint32_t buffer_count;
    uint64_t *moments; /* of the builds written */
    uint32_t build_count;
    size_t build_slots;
};

struct streamed_build {
    const struct scene_build *command;
    const struct scene_build *inputs; /* NULL if they are unknown */
    const struct scene_build *origin; /* likewise, as put_update_fault() takes it */
    uint64_t moment, inputs_moment;
    char name[NAME_BYTES];
};

/* Starts a scene and returns true, unless the dump's latest is this stream's. */
bool scene_stream_open(struct scene_stream *stream, struct dump_writer *writer);

/* Builds go in the order of their moments.  Returns its number, or 0 without memory. */
uint32_t scene_stream_put(struct scene_stream *stream, const struct streamed_build *build,
                          struct dump_writer *writer);

/* Says that nothing known is at the address any more.  False without memory. */
bool scene_stream_vacate(struct scene_stream *stream, uint64_t address, struct dump_writer *writer);

void scene_stream_release(struct scene_stream *stream);

#endif
