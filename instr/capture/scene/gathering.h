/* Plans the copies of a build's inputs, as steps for a compute shader that runs gather_tasks.inc.
 *
 * Like a driver, it reads no vertex past the highest that an index names.  So a count that
 * overstates its buffer does no harm, and one mesh of a large pool takes only its own room.
 */
#ifndef PIXLOG_CAPTURE_SCENE_GATHERING_H
#define PIXLOG_CAPTURE_SCENE_GATHERING_H

#include "instr/capture/scene/builds.h"

enum { GATHER_ALIGNMENT = 16, GATHER_GROUP_THREADS = 64 };

/* `count` elements of `size` bytes, `stride` apart. */
struct gpu_array {
    uint64_t address, count;
    uint32_t size, stride;
};

/* As in gather_tasks.inc, which describes them. */
enum gather_task {
    TASK_COPY,
    TASK_STAMP,
    TASK_FOLLOW_POINTERS,
    TASK_COUNT_USED,
    TASK_COPY_USED,
    TASK_COPY_CORNERS,
    TASK_NUMBER_CORNERS,
};

/* The shader's constants.  Offsets are from the addresses of a step. */
struct gather_job {
    uint32_t task, threads, bytes;
    uint32_t offset, stride, size, count;
    uint32_t index_offset, index_size;
};

struct gather_step {
    struct gather_job job;
    uint64_t source, indices; /* aligned addresses */
    uint64_t target;          /* an offset in the build's room */
};

/* The inputs are gone through once for each.  The GPU must finish a pass before the next. */
enum gather_pass { GATHER_MEASURE, GATHER_COUNT_USED, GATHER_COPY };

/* Starts as zeros, which is enough to measure. */
struct gathering {
    void (*run)(void *user, const struct gather_step *step);
    void *user;
    uint8_t *room; /* as the CPU sees it */

    enum gather_pass pass;
    uint64_t used;
    size_t steps;     /* of all passes, but for the stamp */
    bool has_counted; /* a step of GATHER_COUNT_USED has run */
};

struct gather_step gather_step_of(enum gather_task task, const struct gpu_array *source,
                                  uint64_t target);

/* Each pass starts with the build's receipt. */
void gather_start(struct gathering *gathering, enum gather_pass pass, struct scene_build *build);

/* Fills in all words but the buffers, and an array for each of those.  False if a dump cannot hold
 * the geometry, as with a micromap. */
typedef bool geometry_describer(const void *inputs, uint32_t index, uint32_t *words,
                                struct gpu_array *arrays);

/* Each returns the build's level. */
enum build_level gather_bottom(struct gathering *gathering, geometry_describer *describe,
                               const void *inputs, struct scene_build *build);
enum build_level gather_top(struct gathering *gathering, const struct gpu_array *instances,
                            bool has_pointers, struct scene_build *build);

/* The step that comes after all passes. */
struct gather_step gather_stamp(void);

#endif
