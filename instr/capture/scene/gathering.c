#include "instr/capture/scene/gathering.h"

#include <string.h>

enum { VERTICES, INDICES, TRANSFORM };

/* Counting has few groups, since each thread ends with an atomic in system memory. */
enum { MOST_GROUPS = 16384, MOST_COUNTING_GROUPS = 16 };

/* The shader's offsets have 32 bits. */
#define MOST_OFFSET (UINT32_MAX - 2 * INSTANCE_BYTES)

static bool
gpu_array_fits(const struct gpu_array *array)
{
    return array->count <= SCENE_MAX_BUFFER_BYTES &&
           array->count * array->size <= SCENE_MAX_BUFFER_BYTES &&
           array->count * array->stride <= MOST_OFFSET;
}

/* For vertices that indices choose from, whose count may be far too great. */
static void
limit_count(struct gpu_array *array)
{
    uint32_t step = array->stride > array->size ? array->stride : array->size;

    if (step && array->count > SCENE_MAX_BUFFER_BYTES / step)
        array->count = SCENE_MAX_BUFFER_BYTES / step;
}

static void
set_bytes(struct gather_job *job, uint64_t bytes)
{
    uint32_t most = job->task == TASK_COUNT_USED ? MOST_COUNTING_GROUPS : MOST_GROUPS;
    uint32_t groups = (uint32_t)bytes / (4 * GATHER_GROUP_THREADS) + 1;

    job->bytes = (uint32_t)bytes;
    job->threads = GATHER_GROUP_THREADS * (groups < most ? groups : most);
}

struct gather_step
gather_step_of(enum gather_task task, const struct gpu_array *source, uint64_t target)
{
    struct gather_step step;

    memset(&step, 0, sizeof step);
    step.job.task = task;
    step.job.offset = (uint32_t)(source->address % GATHER_ALIGNMENT);
    step.job.stride = source->stride;
    step.job.size = source->size;
    step.job.count = (uint32_t)source->count;
    set_bytes(&step.job, source->count * source->size);
    step.source = source->address - step.job.offset;
    step.target = target;
    return step;
}

/* It goes through the indices, with so many bytes for each. */
static struct gather_step
indexed_step(enum gather_task task, const struct gpu_array *arrays, uint32_t size, uint64_t target)
{
    struct gather_step step = gather_step_of(task, &arrays[VERTICES], target);

    step.job.index_offset = (uint32_t)(arrays[INDICES].address % GATHER_ALIGNMENT);
    step.job.index_size = arrays[INDICES].size;
    set_bytes(&step.job, arrays[INDICES].count * size);
    step.indices = arrays[INDICES].address - step.job.index_offset;
    return step;
}

struct gather_step
gather_stamp(void)
{
    const struct gpu_array word = {0, 1, sizeof(uint32_t), sizeof(uint32_t)};

    return gather_step_of(TASK_STAMP, &word, offsetof(struct receipt, has_run));
}

/* Room that starts as zeros. */
static uint8_t *
take_words(struct gathering *gathering)
{
    uint8_t *words = gathering->room ? gathering->room + gathering->used : NULL;

    gathering->used += GATHER_ALIGNMENT;
    return words ? (uint8_t *)memset(words, 0, GATHER_ALIGNMENT) : NULL;
}

void
gather_start(struct gathering *gathering, enum gather_pass pass, struct scene_build *build)
{
    gathering->pass = pass;
    gathering->used = 0;
    gathering->steps = 0;
    build->receipt = (const volatile struct receipt *)(const void *)take_words(gathering);
}

/* The step's product goes into the next free room. */
static struct gathered
take_copy(struct gathering *gathering, struct gather_step step)
{
    struct gathered copy = {gathering->room ? gathering->room + gathering->used : NULL,
                            step.job.bytes};

    gathering->steps += copy.size != 0;
    if (gathering->pass == GATHER_COPY && copy.size)
        gathering->run(gathering->user, &step);
    gathering->used +=
        ((uint64_t)copy.size + GATHER_ALIGNMENT - 1) / GATHER_ALIGNMENT * GATHER_ALIGNMENT;
    return copy;
}

static struct gathered
copy_array(struct gathering *gathering, const struct gpu_array *array)
{
    return take_copy(gathering, gather_step_of(TASK_COPY, array, gathering->used));
}

/* What a geometry left for the next, which often has the same vertices. */
struct neighbour {
    const struct gathered_geometry *geometry; /* NULL for the first */
    struct gpu_array arrays[GEOMETRY_BUFFERS];
    uint64_t count_at; /* of its used vertices; 0 if it has no such word */
};

static bool
shares(const struct neighbour *before, const struct gpu_array *arrays, unsigned role)
{
    return before->geometry && !memcmp(&arrays[role], &before->arrays[role], sizeof *arrays);
}

static struct gathered
copy_used_vertices(struct gathering *gathering, const struct gpu_array *arrays,
                   struct neighbour *before)
{
    struct gathered copy;

    if (before->count_at && shares(before, arrays, VERTICES)) {
        copy = before->geometry->buffers[VERTICES];
    } else {
        before->count_at = gathering->used;
        take_words(gathering);
        copy = take_copy(gathering,
                         gather_step_of(TASK_COPY_USED, &arrays[VERTICES], before->count_at));
    }
    gathering->steps++;
    if (gathering->pass == GATHER_COUNT_USED) {
        struct gather_step step =
            indexed_step(TASK_COUNT_USED, arrays, sizeof(uint32_t), before->count_at);

        gathering->run(gathering->user, &step);
        gathering->has_counted = true;
    }
    return copy;
}

/* Each corner gets a vertex of its own, and a new index. */
static void
copy_corners(struct gathering *gathering, const struct gpu_array *arrays, bool may_update,
             struct gathered_geometry *geometry)
{
    struct gathered none = {NULL, 0};

    geometry->words[GEOMETRY_INDEX_SIZE] = sizeof(uint32_t);
    geometry->buffers[VERTICES] = take_copy(
        gathering, indexed_step(TASK_COPY_CORNERS, arrays, arrays[VERTICES].size, gathering->used));
    geometry->buffers[INDICES] = take_copy(
        gathering, indexed_step(TASK_NUMBER_CORNERS, arrays, sizeof(uint32_t), gathering->used));
    geometry->given_indices = may_update ? copy_array(gathering, &arrays[INDICES]) : none;
}

static bool
gather_geometry(struct gathering *gathering, const struct gpu_array *arrays, bool may_update,
                struct neighbour *before, struct gathered_geometry *geometry)
{
    const struct gpu_array new_indices = {0, arrays[INDICES].count, sizeof(uint32_t), 0};
    bool is_indexed = geometry->words[GEOMETRY_INDEX_SIZE] != 0;

    if (!gpu_array_fits(&arrays[VERTICES]) || !gpu_array_fits(&arrays[INDICES]))
        return false;
    geometry->vertex_count = (uint32_t)arrays[VERTICES].count;
    if (shares(before, arrays, VERTICES) && shares(before, arrays, INDICES) &&
        is_indexed == (before->geometry->words[GEOMETRY_INDEX_SIZE] != 0)) {
        geometry->words[GEOMETRY_INDEX_SIZE] = before->geometry->words[GEOMETRY_INDEX_SIZE];
        memcpy(geometry->buffers, before->geometry->buffers, sizeof geometry->buffers);
        geometry->given_indices = before->geometry->given_indices;
    } else if (is_indexed && arrays[VERTICES].count > arrays[INDICES].count) {
        if (!gpu_array_fits(&new_indices))
            return false;
        copy_corners(gathering, arrays, may_update, geometry);
        before->count_at = 0;
    } else {
        before->count_at = is_indexed ? before->count_at : 0;
        geometry->buffers[VERTICES] = is_indexed ? copy_used_vertices(gathering, arrays, before)
                                                 : copy_array(gathering, &arrays[VERTICES]);
        geometry->buffers[INDICES] = copy_array(gathering, &arrays[INDICES]);
        geometry->given_indices = geometry->buffers[INDICES];
    }
    geometry->buffers[TRANSFORM] = shares(before, arrays, TRANSFORM)
                                       ? before->geometry->buffers[TRANSFORM]
                                       : copy_array(gathering, &arrays[TRANSFORM]);
    return true;
}

enum build_level
gather_bottom(struct gathering *gathering, geometry_describer *describe, const void *inputs,
              struct scene_build *build)
{
    bool may_update = build->allows_update || build->action == ACTION_UPDATE;
    struct neighbour before;

    memset(&before, 0, sizeof before);
    for (uint32_t i = 0; i < build->geometry_count; i++) {
        struct gathered_geometry *geometry = &build->geometries[i];
        struct gpu_array arrays[GEOMETRY_BUFFERS];

        memset(geometry, 0, sizeof *geometry);
        memset(arrays, 0, sizeof arrays);
        if (!describe(inputs, i, geometry->words, arrays))
            return LEVEL_UNKNOWN;
        if (geometry->words[GEOMETRY_INDEX_SIZE])
            limit_count(&arrays[VERTICES]);
        if (!gather_geometry(gathering, arrays, may_update, &before, geometry))
            return LEVEL_UNKNOWN;
        before.geometry = geometry;
        memcpy(before.arrays, arrays, sizeof arrays);
    }
    return LEVEL_BOTTOM;
}

enum build_level
gather_top(struct gathering *gathering, const struct gpu_array *instances, bool has_pointers,
           struct scene_build *build)
{
    if (instances->count > SCENE_MAX_INSTANCES)
        return LEVEL_UNKNOWN;
    build->instances =
        take_copy(gathering, gather_step_of(has_pointers ? TASK_FOLLOW_POINTERS : TASK_COPY,
                                            instances, gathering->used));
    return LEVEL_TOP;
}
