#include "decode/input/scene.h"

#include <stdlib.h>

#include "decode/base/bytes.h"
#include "instr/format/dump.h"
#include "instr/format/hash.h"

#define NO_SUCH_BUFFER "names a buffer that has not come yet"

/* Geometries may share buffers, so a small dump could otherwise ask for hours of work.  Reading so
 * many bytes of a buffer again is as much work as a primitive. */
enum { FREE_PRIMITIVES = 1 << 26, PRIMITIVES_A_BYTE = 4, BYTES_A_PRIMITIVE = 16 };

const char scene_out_of_memory[] = "out of memory";

const char *
scene_add_buffer(struct recorded_scene *scene, uint64_t offset, uint32_t size)
{
    scene->totals.buffer_bytes += size;
    return array_push(&scene->buffers, (struct scene_buffer){offset, size}) ? NULL
                                                                            : scene_out_of_memory;
}

static const char *
check_geometries(const struct recorded_scene *scene, const uint32_t *build, uint64_t *primitives)
{
    for (uint32_t i = 0; i < build[BUILD_GEOMETRIES]; i++) {
        const uint32_t *words = build + build_word_count(i);

        if (!geometry_is_valid(words))
            return "has a geometry of an unknown shape or format";
        for (unsigned role = 0; role < GEOMETRY_BUFFERS; role++) {
            if (words[GEOMETRY_VERTICES + role] > scene->buffers.count)
                return NO_SUCH_BUFFER;
        }
        if (words[GEOMETRY_TRANSFORM] &&
            scene_buffer_size(scene, words[GEOMETRY_TRANSFORM]) != TRANSFORM_BYTES)
            return "has a transform that is not twelve floats";
        *primitives +=
            geometry_primitives(words, scene_buffer_size(scene, words[GEOMETRY_VERTICES]),
                                scene_buffer_size(scene, words[GEOMETRY_INDICES]));
    }
    return *primitives > SCENE_MAX_PRIMITIVES ? "has more primitives than DXR allows" : NULL;
}

static const char *
check_build(const struct recorded_scene *scene, const uint32_t *words, uint64_t *primitives)
{
    if (words[BUILD_LEVEL] >= LEVEL_COUNT || words[BUILD_ACTION] >= ACTION_COUNT)
        return "has an unknown level or action";
    if ((words[BUILD_GEOMETRIES] && words[BUILD_LEVEL] != LEVEL_BOTTOM) ||
        (words[BUILD_INSTANCES] && words[BUILD_LEVEL] != LEVEL_TOP))
        return "has the inputs of another level";
    if (words[BUILD_SEEN] > scene->builds.count)
        return "has seen builds that come after it";
    if (words[BUILD_INSTANCES] > scene->buffers.count)
        return NO_SUCH_BUFFER;

    uint32_t size = scene_buffer_size(scene, words[BUILD_INSTANCES]);

    if (size % INSTANCE_BYTES || size / INSTANCE_BYTES > SCENE_MAX_INSTANCES)
        return "has part of an instance, or more instances than DXR allows";
    return check_geometries(scene, words, primitives);
}

struct known_mesh {
    uint32_t key[3], build;
};

/* A reader keeps only the buffers of the geometry before. */
static uint64_t
work_of_reading(const struct recorded_scene *scene, const uint32_t *build)
{
    uint64_t bytes = 0;

    for (uint32_t i = 0; i < build[BUILD_GEOMETRIES]; i++) {
        const uint32_t *buffers = build + build_word_count(i) + GEOMETRY_VERTICES;

        for (int role = 0; role < GEOMETRY_BUFFERS; role++) {
            if (!i || buffers[role] != buffers[role - GEOMETRY_WORDS])
                bytes += scene_buffer_size(scene, buffers[role]);
        }
    }
    return bytes / BYTES_A_PRIMITIVE;
}

/* Of a build that is about to be added.  False without memory. */
static bool
find_mesh(struct recorded_scene *scene, struct recorded_build *build, uint64_t primitives)
{
    const uint32_t *geometries = build->words + BUILD_WORDS, count = build->words[BUILD_GEOMETRIES];
    size_t size = sizeof *geometries * GEOMETRY_WORDS * count;
    uint64_t hash = hash_bytes(0, geometries, size);
    const uint32_t key[3] = {(uint32_t)hash, (uint32_t)(hash >> 32), count};
    bool is_new;
    struct known_mesh *known = keyed_get(&scene->meshes, sizeof *known, key, &is_new);
    struct scene_totals *totals = &scene->totals;

    if (!known)
        return false;
    if (is_new ||
        memcmp(scene->builds.items[known->build].words + BUILD_WORDS, geometries, size) != 0) {
        uint64_t reading = work_of_reading(scene, build->words),
                 work = reading > primitives ? reading : primitives;

        known->build = (uint32_t)scene->builds.count;
        build->is_past_limit =
            totals->work + work > FREE_PRIMITIVES + PRIMITIVES_A_BYTE * totals->buffer_bytes;
        totals->work += build->is_past_limit ? 0 : work;
        totals->meshes_past_limit += build->is_past_limit;
    }
    build->first_alike = known->build;
    return true;
}

static void
load_words(uint32_t *words, const uint8_t *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        words[i] = load_le32(bytes + 4 * i);
}

const char *
scene_add_build(struct recorded_scene *scene, const uint8_t *bytes, size_t size)
{
    uint32_t geometries =
        size >= 4 * build_word_count(0) ? load_le32(bytes + 4 * BUILD_GEOMETRIES) : 0;
    size_t count = build_word_count(geometries);

    if (geometries > SCENE_MAX_GEOMETRIES || size < 4 * count || size > 4 * count + LABEL_MAX_BYTES)
        return "does not hold the geometries that it counts, and a name";

    struct recorded_build build = {.words = calloc(1, size + 1)};

    if (!build.words)
        return scene_out_of_memory;
    load_words(build.words, bytes, count);
    if (size > 4 * count)
        build.name = memcpy(build.words + count, bytes + 4 * count, size - 4 * count);

    uint64_t primitives = 0;
    const char *fault = check_build(scene, build.words, &primitives);

    if (!fault && build.words[BUILD_LEVEL] == LEVEL_BOTTOM && !find_mesh(scene, &build, primitives))
        fault = scene_out_of_memory;
    if (!fault && array_push(&scene->builds, build))
        return NULL;
    free(build.words);
    return fault ? fault : scene_out_of_memory;
}

const char *
scene_add_update(struct recorded_scene *scene, const uint8_t bytes[4 * UPDATE_WORDS])
{
    if (!scene->builds.count)
        return "follows no build";

    uint32_t *update = scene->builds.items[scene->builds.count - 1].update;

    load_words(update, bytes, UPDATE_WORDS);
    return update[UPDATE_FAULT] < UPDATE_FAULT_COUNT ? NULL : "has an unknown fault";
}

const char *
scene_add_tie(const struct recorded_scene *scene, tie_list *ties, const uint8_t *bytes, size_t size)
{
    struct recorded_tie tie = {0};

    load_words(tie.words, bytes, TIE_WORDS);
    memcpy(tie.binding, bytes + sizeof tie.words, size - sizeof tie.words);

    uint32_t build = tie.words[TIE_BUILD];
    const uint32_t *last = ties->count ? ties->items[ties->count - 1].words : NULL;

    if (last && tie.words[TIE_QUERIES] < last[TIE_QUERIES])
        return "starts before the one that it follows";
    if (*tie.binding && (!last || tie.words[TIE_QUERIES] != last[TIE_QUERIES] ||
                         tie.words[TIE_SEEN] != last[TIE_SEEN]))
        return "has a binding, and follows no tie with its start and its builds";
    if (tie.words[TIE_DOUBT] >= DOUBT_COUNT || !tie.words[TIE_DOUBT] == !build)
        return "needs either a build or a known doubt";
    if (tie.words[TIE_SEEN] > scene->builds.count || build > tie.words[TIE_SEEN] ||
        (build && scene->builds.items[build - 1].words[BUILD_LEVEL] != LEVEL_TOP))
        return "names a top level or a build that has not come yet";
    return array_push(ties, tie) ? NULL : scene_out_of_memory;
}

struct recorded_tie
scene_tie_at_end(const struct recorded_scene *scene)
{
    struct recorded_tie tie = {
        .words = {[TIE_DOUBT] = DOUBT_UNRECORDED, [TIE_SEEN] = (uint32_t)scene->builds.count}};

    for (uint32_t i = 0; i < scene->builds.count; i++) {
        if (scene->builds.items[i].words[BUILD_LEVEL] != LEVEL_TOP)
            continue;

        bool is_first = tie.words[TIE_DOUBT] == DOUBT_UNRECORDED;

        tie.words[TIE_DOUBT] = is_first ? DOUBT_NONE : DOUBT_SEVERAL;
        tie.words[TIE_BUILD] = is_first ? i + 1 : 0;
    }
    return tie;
}

void
scene_release(struct recorded_scene *scene)
{
    array_for (struct recorded_build, build, &scene->builds)
        free(build->words);
    free(scene->builds.items);
    free(scene->buffers.items);
    keyed_release(&scene->meshes);
}
