/* Takes the key=value arguments of data/harness/d3d12run.c, and saves the same files, plus:
 *
 *   shader=FILE.so  entry=NAME (both repeat)   what to run, for every x, y and z of size=
 *   groups=...      makes TraceRay run shaders, as data/harness/tables.h says
 *   pixel=1         integer inputs read z, not x and y
 *   pool=BYTES      u3 is a pool with so much room, which has lost=N rays already; 0 is idle
 *   helpers=1       odd columns are helper lanes
 *
 * A wave is WAVE_LANES threads of a row.  effects.bin has a hash of each invocation's outputs.
 */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "data/harness/logs.h"
#include "tests/runtime/runtime.h"

struct machine machine;
static char **arguments;

void
require(bool holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "thread %u,%u,%u: %s\n", machine.thread[0], machine.thread[1],
                machine.thread[2], what);
        exit(1);
    }
}

static const char *
value_of(const char *argument, const char *key)
{
    size_t length = strlen(key);

    return strncmp(argument, key, length) == 0 && argument[length] == '=' ? argument + length + 1
                                                                          : NULL;
}

static const char *
option(const char *key, const char *otherwise)
{
    for (char **argument = arguments; *argument; argument++)
        otherwise = value_of(*argument, key) ? value_of(*argument, key) : otherwise;
    return otherwise;
}

static uint32_t
number(const char *key, const char *otherwise)
{
    return (uint32_t)strtoul(option(key, otherwise), NULL, 0);
}

static FILE *
create(const char *name)
{
    char path[FILENAME_MAX];

    snprintf(path, sizeof path, "%s/%s", option("out", "."), name);

    FILE *file = fopen(path, "wb");

    require(file, path);
    return file;
}

static void
call_entry(void (*entry)(void *, void *))
{
    _Alignas(16) uint32_t payload[64] = {machine.thread[0]}, attributes[8] = {0};

    if (setjmp(machine.end_invocation) == 0)
        entry(payload, attributes);
    machine.effects ^= payload[0];
}

static void *loaded[32];
static size_t load_count;

/* A file that is loaded twice shares its statics, so each depth has a copy of its own. */
static void *
load_copy(const char *path)
{
    char copy[FILENAME_MAX], bytes[4096];

    snprintf(copy, sizeof copy, "%s.%ld.%zu", path, (long)getpid(), load_count);
    if (load_count && access(copy, F_OK) != 0) {
        FILE *from = fopen(path, "rb"), *to = fopen(copy, "wb");

        require(from && to, copy);
        for (size_t size; (size = fread(bytes, 1, sizeof bytes, from));)
            fwrite(bytes, 1, size, to);
        require(fclose(from) == 0 && fclose(to) == 0, copy);
    }
    return dlopen(load_count ? copy : path, RTLD_NOW);
}

/* Loading the shader anew gives each invocation fresh statics, as a GPU does. */
void *
shader_load(const char *name)
{
    require(load_count < sizeof loaded / sizeof loaded[0], "the recursion is too deep");
    for (char **argument = arguments; *argument; argument++) {
        if (!value_of(*argument, "shader"))
            continue;

        void *shader = load_copy(value_of(*argument, "shader"));

        require(shader, shader ? "" : dlerror());
        if (dlsym(shader, name))
            return dlsym(loaded[load_count++] = shader, name);
        dlclose(shader);
    }
    require(false, name);
    return NULL;
}

void
shader_unload(void)
{
    dlclose(loaded[--load_count]);
}

static void
invoke(const char *name, FILE *effects)
{
    void *entry = shader_load(name);

    memcpy(&machine.steps_id, dlsym(loaded[0], "steps_id"), sizeof machine.steps_id);
    memcpy(&machine.position_id, dlsym(loaded[0], "position_id"), sizeof machine.position_id);
    machine.effects = 0;
    wave_begin_lane(entry);
    call_entry((void (*)(void *, void *))entry);
    fwrite(&machine.effects, sizeof machine.effects, 1, effects);
    shader_unload();
}

static void
launch(const char *entry, const uint32_t size[3], FILE *effects)
{
    for (uint32_t i = 0; i < size[0] * size[1] * size[2]; i++) {
        machine.thread[0] = i % size[0];
        machine.thread[1] = i / size[0] % size[1];
        machine.thread[2] = i / size[0] / size[1];
        invoke(entry, effects);
    }
}

static void
launch_all(const uint32_t size[3], FILE *effects)
{
    for (; machine.launch[2] < number("frames", "1"); machine.launch[2]++) {
        for (char **argument = arguments; *argument; argument++) {
            if (value_of(*argument, "entry"))
                launch(value_of(*argument, "entry"), size, effects);
        }
    }
}

static void
launch_with_pool(const uint32_t size[3], FILE *effects)
{
    struct buffer *bound = &machine.buffers[HANDLE_TOOLS + 2], logs[4];
    struct buffer pool = pool_create(number("pool", "0"), number("lost", "0"));

    memcpy(logs, bound, sizeof logs);
    memcpy(bound, (struct buffer[4]){[1] = pool}, sizeof logs);
    launch_all(size, effects);
    memcpy(bound, logs, sizeof logs);
    pool_empty(pool, logs);
    free(pool.bytes);
}

/* `buffers` are the counters, and then the records. */
static void
start_log(const struct log_plan *plan, const struct buffer buffers[2])
{
    memcpy(buffers[0].bytes, plan->counters, plan->counter_bytes);
    memset(buffers[1].bytes, plan->fill, plan->record_bytes);
}

int
main(int argc, char **argv)
{
    (void)argc;
    arguments = argv + 1;

    uint32_t size[3] = {1, 1, 1};
    struct log_plan queries = plan_log(option, true), candidates = plan_log(option, false);
    char *at = (char *)option("size", "8x8");

    for (size_t axis = 0; axis < 3 && *at; axis++)
        size[axis] = (uint32_t)strtoul(at + (axis > 0), &at, 10);

    const struct {
        const char *name;
        size_t handle, size;
    } files[] = {
        {"output.bin", HANDLE_OUTPUT,
         (size_t)size[0] * size[1] * size[2] * 16 * number("pages", "1")},
        {"query-counters.bin", HANDLE_TOOLS + 2, queries.counter_bytes},
        {"queries.bin", HANDLE_TOOLS + 3, queries.record_bytes},
        {"candidate-counters.bin", HANDLE_TOOLS + 4, candidates.counter_bytes},
        {"candidates.bin", HANDLE_TOOLS + 5, candidates.record_bytes},
        {"steps.bin", HANDLE_TOOLS, number("steps", "0")},
    };
    FILE *effects = create("effects.bin");

    for (size_t i = 0; i < sizeof files / sizeof files[0]; i++)
        machine.buffers[files[i].handle] =
            (struct buffer){calloc(files[i].size + 1, 1), files[i].size};
    start_log(&queries, &machine.buffers[HANDLE_TOOLS + 2]);
    start_log(&candidates, &machine.buffers[HANDLE_TOOLS + 4]);
    machine.buffers[HANDLE_VERTICES] = scene_build();
    machine.scale = strtod(option("scale", "1"), NULL);
    machine.shift = strtod(option("shift", "0"), NULL);
    machine.pixel = number("pixel", "0");
    machine.helpers = number("helpers", "0");
    memcpy(machine.launch, size, 2 * sizeof *size);
    if (option("groups", NULL)) {
        pipeline_bind(option("miss", "Miss"), option("groups", ""), number("boxes", "0"));
        machine.pipeline_operation = pipeline_operation;
    }

    if (option("pool", NULL))
        launch_with_pool(size, effects);
    else
        launch_all(size, effects);
    for (size_t i = 0; i < sizeof files / sizeof files[0]; i++) {
        FILE *file = create(files[i].name);

        fwrite(machine.buffers[files[i].handle].bytes, 1, files[i].size, file);
        require(fclose(file) == 0, files[i].name);
    }
    require(!number("scene", "0") || scene_save(option("out", "."), number("boxes", "0")),
            "scene.bin");
    return fclose(effects) != 0;
}
