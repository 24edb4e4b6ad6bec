#include "instr/capture/hook/scene_stream.h"

#include <stdlib.h>

#include "instr/capture/hook/settings.h"
#include "instr/capture/scene/updates.h"
#include "instr/format/hash.h"

/* The contents are gone by the time that others come, so two hashes stand for them. */
struct written_buffer {
    uint64_t hashes[2];
    uint32_t number; /* 0 for a free slot */
};

void
scene_stream_release(struct scene_stream *stream)
{
    free(stream->buffers);
    free(stream->moments);
    *stream = (struct scene_stream){0};
}

bool
scene_stream_open(struct scene_stream *stream, struct dump_writer *writer)
{
    static uint32_t latest_scene;

    if (stream->scene && stream->scene == latest_scene)
        return false;
    scene_stream_release(stream);
    stream->scene = ++latest_scene;
    dump_put_scene(writer);
    return true;
}

static struct written_buffer *
slot_for(const struct scene_stream *stream, const uint64_t hashes[2])
{
    size_t at = hashes[0] % stream->buffer_slots;

    while (stream->buffers[at].number &&
           memcmp(stream->buffers[at].hashes, hashes, sizeof stream->buffers->hashes) != 0)
        at = (at + 1) % stream->buffer_slots;
    return &stream->buffers[at];
}

static bool
reserve_buffers(struct scene_stream *stream, size_t more)
{
    struct scene_stream old = *stream;

    if (2 * (old.buffer_count + more) <= old.buffer_slots)
        return true;
    stream->buffer_slots = 4 * (old.buffer_count + more);
    stream->buffers = calloc(stream->buffer_slots, sizeof *stream->buffers);
    if (!stream->buffers) {
        *stream = old;
        return false;
    }
    for (size_t i = 0; i < old.buffer_slots; i++) {
        if (old.buffers[i].number)
            *slot_for(stream, old.buffers[i].hashes) = old.buffers[i];
    }
    free(old.buffers);
    return true;
}

static bool
reserve_build(struct scene_stream *stream)
{
    if (stream->build_count < stream->build_slots)
        return true;

    size_t slots = 2 * stream->build_slots + 16;
    uint64_t *moments = realloc(stream->moments, slots * sizeof *moments);

    if (moments) {
        stream->moments = moments;
        stream->build_slots = slots;
    }
    return moments;
}

static uint32_t
put_buffer(struct scene_stream *stream, struct gathered contents, struct dump_writer *writer)
{
    if (!contents.size)
        return 0;

    uint64_t first = hash_bytes(0, contents.bytes, contents.size);
    const uint64_t hashes[2] = {first, hash_bytes(~first, contents.bytes, contents.size)};
    struct written_buffer *slot = slot_for(stream, hashes);

    if (!slot->number) {
        *slot = (struct written_buffer){{hashes[0], hashes[1]}, ++stream->buffer_count};
        dump_put(writer, contents.bytes, (size_t)dump_open_scene_buffer(writer, contents.size));
    }
    return slot->number;
}

/* A geometry often has the very bytes of the one before it, which need no second look. */
static void
put_geometries(struct scene_stream *stream, const struct scene_build *inputs, uint32_t *words,
               struct dump_writer *writer)
{
    for (uint32_t i = 0; i < words[BUILD_GEOMETRIES]; i++) {
        const struct gathered_geometry *geometry = &inputs->geometries[i];
        uint32_t *own = words + build_word_count(i);

        memcpy(own, geometry->words, sizeof geometry->words);
        for (int role = 0; role < GEOMETRY_BUFFERS; role++) {
            struct gathered contents = geometry->buffers[role];
            bool repeats = i && contents.bytes == geometry[-1].buffers[role].bytes &&
                           contents.size == geometry[-1].buffers[role].size;

            own[GEOMETRY_VERTICES + role] = repeats ? own[GEOMETRY_VERTICES + role - GEOMETRY_WORDS]
                                                    : put_buffer(stream, contents, writer);
        }
    }
}

static uint32_t
count_builds_before(const struct scene_stream *stream, uint64_t moment)
{
    uint32_t count = stream->build_count;

    for (uint32_t low = 0; low < count;) {
        uint32_t middle = low + (count - low) / 2;

        if (stream->moments[middle] < moment)
            low = middle + 1;
        else
            count = middle;
    }
    return count;
}

uint32_t
scene_stream_put(struct scene_stream *stream, const struct streamed_build *build,
                 struct dump_writer *writer)
{
    const struct scene_build *command = build->command, *inputs = build->inputs;
    enum build_level level = inputs ? inputs->level : LEVEL_UNKNOWN;
    uint32_t geometries = level == LEVEL_BOTTOM ? inputs->geometry_count : 0;
    uint32_t *words = calloc(build_word_count(geometries), sizeof *words);

    if (!words || !reserve_build(stream) ||
        !reserve_buffers(stream, 1 + (size_t)GEOMETRY_BUFFERS * geometries)) {
        free(words);
        return 0;
    }
    words[BUILD_LEVEL] = level;
    words[BUILD_ACTION] = command->action;
    words[BUILD_ADDRESS_LOW] = (uint32_t)command->address;
    words[BUILD_ADDRESS_HIGH] = (uint32_t)(command->address >> 32);
    words[BUILD_GEOMETRIES] = geometries;
    words[BUILD_INSTANCES] = level == LEVEL_TOP ? put_buffer(stream, inputs->instances, writer) : 0;
    words[BUILD_SEEN] = count_builds_before(stream, build->inputs_moment);
    put_geometries(stream, inputs, words, writer);
    dump_put_build(writer, words, build->name);
    if (inputs)
        put_update_fault(writer, inputs, build->origin);
    hook_count(SEEN_MESHES, level == LEVEL_BOTTOM);
    free(words);
    stream->moments[stream->build_count++] = build->moment;
    return stream->build_count;
}

bool
scene_stream_vacate(struct scene_stream *stream, uint64_t address, struct dump_writer *writer)
{
    const struct scene_build nothing = {.address = address};
    uint64_t latest = stream->build_count ? stream->moments[stream->build_count - 1] : 0;

    return scene_stream_put(stream, &(struct streamed_build){.command = &nothing, .moment = latest},
                            writer);
}
