#include <stdlib.h>

#include "instr/capture/scene/parts.h"
#include "instr/capture/scene/updates.h"
#include "instr/format/hash.h"

struct written_buffer {
    struct gathered contents;
    uint64_t hash;
    uint32_t number; /* 0 for a free slot */
};

struct buffer_set {
    struct dump_writer *writer;
    struct written_buffer *slots;
    size_t slot_count; /* more than can be needed */
    uint32_t count;
    struct written_buffer latest[GEOMETRY_BUFFERS]; /* geometries often share one */
};

/* The buffer's number.  It is written if it is the first with its contents. */
static uint32_t
put_buffer(struct buffer_set *set, struct gathered contents, unsigned role)
{
    struct written_buffer *latest = &set->latest[role];

    if (!contents.size || !contents.bytes)
        return 0;
    if (contents.bytes == latest->contents.bytes && contents.size == latest->contents.size)
        return latest->number;

    uint64_t hash = hash_bytes(0, contents.bytes, contents.size);
    struct written_buffer *slot = &set->slots[hash % set->slot_count];

    while (slot->number && (slot->hash != hash || slot->contents.size != contents.size ||
                            memcmp(slot->contents.bytes, contents.bytes, contents.size) != 0))
        slot = slot + 1 < set->slots + set->slot_count ? slot + 1 : set->slots;
    if (!slot->number) {
        slot->contents = contents;
        slot->hash = hash;
        slot->number = ++set->count;
        dump_put(set->writer, contents.bytes,
                 (size_t)dump_open_scene_buffer(set->writer, contents.size));
    }
    latest->contents = contents;
    return latest->number = slot->number;
}

static uint32_t
builds_before(struct build_list list, uint64_t moment)
{
    size_t low = 0;

    for (size_t high = list.count; low < high;) {
        size_t middle = low + (high - low) / 2;

        if (list.builds[middle]->began < moment)
            low = middle + 1;
        else
            high = middle;
    }
    return (uint32_t)low;
}

static void
put_build(struct buffer_set *set, struct build_list list, const struct scene_build *build,
          uint32_t *words)
{
    const struct scene_build *inputs = inputs_of(build);
    enum build_level level = level_of(build);

    words[BUILD_LEVEL] = level;
    words[BUILD_ACTION] = build->action;
    words[BUILD_ADDRESS_LOW] = (uint32_t)build->address;
    words[BUILD_ADDRESS_HIGH] = (uint32_t)(build->address >> 32);
    words[BUILD_GEOMETRIES] = level == LEVEL_BOTTOM ? inputs->geometry_count : 0;
    words[BUILD_INSTANCES] = level == LEVEL_TOP ? put_buffer(set, inputs->instances, 0) : 0;
    words[BUILD_SEEN] = builds_before(list, inputs->began);
    for (uint32_t i = 0; i < words[BUILD_GEOMETRIES]; i++) {
        uint32_t *own = words + build_word_count(i);

        memcpy(own, inputs->geometries[i].words, sizeof inputs->geometries[i].words);
        for (unsigned role = 0; role < GEOMETRY_BUFFERS; role++)
            own[GEOMETRY_VERTICES + role] =
                put_buffer(set, inputs->geometries[i].buffers[role], role);
    }
    dump_put_build(set->writer, words, build->name);
    if (level != LEVEL_UNKNOWN)
        put_update_fault(set->writer, inputs,
                         inputs->origin && inputs->origin->receipt->has_run ? inputs->origin
                                                                            : NULL);
}

bool
put_builds(struct dump_writer *writer, struct build_list list)
{
    struct buffer_set set;
    uint32_t most_geometries = 0;

    memset(&set, 0, sizeof set);
    set.writer = writer;
    for (size_t i = 0; i < list.count; i++) {
        uint32_t count = inputs_of(list.builds[i])->geometry_count;

        set.slot_count += 2 * (1 + (size_t)GEOMETRY_BUFFERS * count);
        most_geometries = count > most_geometries ? count : most_geometries;
    }
    set.slots = (struct written_buffer *)calloc(++set.slot_count, sizeof *set.slots);

    uint32_t *words = (uint32_t *)calloc(build_word_count(most_geometries), sizeof *words);
    bool ok = set.slots && words;

    if (ok)
        dump_put_scene(writer);
    for (size_t i = 0; ok && i < list.count; i++)
        put_build(&set, list, list.builds[i], words);
    free(words);
    free(set.slots);
    return ok;
}
