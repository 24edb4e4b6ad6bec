/* The parts of instr/format/scene.h, as a dump has them.  Buffers stay in their file. */
#ifndef PIXLOG_INPUT_SCENE_H
#define PIXLOG_INPUT_SCENE_H

#include "decode/base/array.h"
#include "decode/base/keyed.h"
#include "decode/base/os.h"
#include "instr/format/scene.h"

struct scene_buffer {
    uint64_t offset;
    uint32_t size;
};

struct recorded_build {
    uint32_t *words;    /* its own, and then those of its geometries */
    char *name;         /* in the same allocation; NULL if it has none */
    size_t first_alike; /* the place of the first build with its geometries, and so its mesh */
    bool is_past_limit; /* of work, so that its mesh is not to be read */
    uint32_t update[UPDATE_WORDS];
};

struct recorded_tie {
    uint32_t words[TIE_WORDS];
    char binding[SCENE_MAX_BINDING_BYTES + 1];
};

typedef ARRAY(struct recorded_tie) tie_list;

#define SCENE_LIMIT_WORDS "67,108,864 primitives, and 4 more for each byte of geometry"

struct recorded_scene {
    const struct os_file *file;
    ARRAY(struct scene_buffer) buffers;
    ARRAY(struct recorded_build) builds;
    struct keyed meshes;

    /* With those of the scenes before it, since they are decoded together. */
    struct scene_totals {
        uint64_t buffer_bytes;
        uint64_t work; /* that its distinct meshes take, in primitives */
        uint32_t meshes_past_limit;
    } totals;
};

/* Each of these takes a part.  It returns NULL, or else what is wrong with the part, in words that
 * go on from its name; or `scene_out_of_memory`. */

extern const char scene_out_of_memory[];

const char *scene_add_buffer(struct recorded_scene *scene, uint64_t offset, uint32_t size);
const char *scene_add_build(struct recorded_scene *scene, const uint8_t *bytes, size_t size);
const char *scene_add_update(struct recorded_scene *scene, const uint8_t bytes[4 * UPDATE_WORDS]);
const char *scene_add_tie(const struct recorded_scene *scene, tie_list *ties, const uint8_t *bytes,
                          size_t size);

/* For a log that says nothing of what it traced: that is sure only if there is one top level. */
struct recorded_tie scene_tie_at_end(const struct recorded_scene *scene);

static inline uint32_t
scene_buffer_size(const struct recorded_scene *scene, uint32_t number)
{
    return number ? scene->buffers.items[number - 1].size : 0;
}

void scene_release(struct recorded_scene *scene);

#endif
