/* Takes the key=value arguments of data/harness/d3d12run.c, and saves the same files, plus:
 *
 *   shader=FILE.so  entry=NAME (repeats)   what to run, for every x, y and z of size=
 *   pixel=1         integer inputs read z, not x and y
 *   helpers=1       odd columns are helper lanes
 *   wanted=N        both logs start full, with N records wanted
 *
 * effects.bin has a hash of each invocation's outputs.
 */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

/* Loading the shader anew gives each invocation fresh statics, as a GPU does. */
static void
invoke(const char *name, FILE *effects)
{
    void *shader = dlopen(option("shader", ""), RTLD_NOW);
    void *entry = shader ? dlsym(shader, name) : NULL;

    if (!entry) {
        require(false, dlerror());
        return;
    }
    memcpy(&machine.steps_id, dlsym(shader, "steps_id"), sizeof machine.steps_id);
    memcpy(&machine.position_id, dlsym(shader, "position_id"), sizeof machine.position_id);
    machine.effects = 0;
    call_entry((void (*)(void *, void *))entry);
    fwrite(&machine.effects, sizeof machine.effects, 1, effects);
    dlclose(shader);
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

int
main(int argc, char **argv)
{
    (void)argc;
    arguments = argv + 1;

    uint32_t size[3] = {1, 1, 1}, capacity = number("capacity", "65536");
    char *at = (char *)option("size", "8x8");

    for (size_t axis = 0; axis < 3 && *at; axis++)
        size[axis] = (uint32_t)strtoul(at + (axis > 0), &at, 10);

    const struct {
        const char *name;
        size_t handle, size;
    } files[] = {
        {"output.bin", HANDLE_OUTPUT, (size_t)size[0] * size[1] * size[2] * 16},
        {"query-counters.bin", HANDLE_TOOLS + 2, 8},
        {"queries.bin", HANDLE_TOOLS + 3, (size_t)capacity * 64},
        {"candidate-counters.bin", HANDLE_TOOLS + 4, 8},
        {"candidates.bin", HANDLE_TOOLS + 5, (size_t)capacity * 48},
        {"steps.bin", HANDLE_TOOLS, number("steps", "0")},
    };
    const uint32_t counters[] = {number("wanted", "0"), option("wanted", NULL) ? capacity : 0};
    FILE *effects = create("effects.bin");

    for (size_t i = 0; i < sizeof files / sizeof files[0]; i++)
        machine.buffers[files[i].handle] =
            (struct buffer){calloc(files[i].size + 1, 1), files[i].size};
    memcpy(machine.buffers[HANDLE_TOOLS + 2].bytes, counters, sizeof counters);
    memcpy(machine.buffers[HANDLE_TOOLS + 4].bytes, counters, sizeof counters);
    machine.buffers[HANDLE_VERTICES] = scene_build();
    machine.pixel = number("pixel", "0");
    machine.helpers = number("helpers", "0");
    memcpy(machine.launch, size, 2 * sizeof *size);

    for (; machine.launch[2] < number("frames", "1"); machine.launch[2]++) {
        for (char **argument = arguments; *argument; argument++) {
            if (value_of(*argument, "entry"))
                launch(value_of(*argument, "entry"), size, effects);
        }
    }
    for (size_t i = 0; i < sizeof files / sizeof files[0]; i++) {
        FILE *file = create(files[i].name);

        fwrite(machine.buffers[files[i].handle].bytes, 1, files[i].size, file);
        require(fclose(file) == 0, files[i].name);
    }
    return fclose(effects) != 0;
}
