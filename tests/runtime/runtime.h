/* Runs DXIL on the CPU, over the courtyard scene, for the tests.  bridge.awk and llc turn a shader
 * into a shared object, whose dx.op calls come here.  Anything undefined on a GPU aborts. */
#ifndef PIXLOG_TESTS_RUNTIME_H
#define PIXLOG_TESTS_RUNTIME_H

#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { CALLER_SLOT = 23, WAVE_LANES = 8 };

/* A call's result, then its opcode and arguments.  CALLER_SLOT has the address that it returns to.
 */
union slot {
    uint32_t words[4];
    uint32_t word;
    float real, reals[4];
    double wide;
    void *pointer;
};

enum handle {
    HANDLE_OTHER, /* the scene, or the constants */
    HANDLE_OUTPUT,
    HANDLE_VERTICES,
    HANDLE_TOOLS = 10, /* plus the register */
    HANDLE_COUNT = HANDLE_TOOLS + 6,
};

struct buffer {
    uint8_t *bytes;
    size_t size;
};

struct machine {
    struct buffer buffers[HANDLE_COUNT];
    uint32_t launch[4]; /* width, height, frame */
    uint32_t thread[3];
    uint32_t steps_id;    /* of the UAV at u0 in the tools' space */
    uint32_t position_id; /* of a pixel shader's input */
    double scale, shift;  /* of every instance */
    bool pixel, helpers;
    uint32_t effects; /* a hash of everything that the shader put out, but for Output */
    jmp_buf end_invocation;

    /* With shader tables.  Otherwise TraceRay does nothing. */
    bool (*pipeline_operation)(uint32_t opcode, const union slot *arguments, union slot *result);
};

extern struct machine machine;

void require(bool holds, const char *what);
void dx_operation(union slot *slots);

struct buffer scene_build(void);
bool scene_save(const char *folder, uint32_t box_offset);

/* False if the opcode is not one of RayQuery's. */
bool query_operation(uint32_t opcode, const union slot *arguments, union slot *result);

/* The tables are as in data/harness/tables.h. */
void pipeline_bind(const char *miss_table, const char *group_table, uint32_t boxes);
bool pipeline_operation(uint32_t opcode, const union slot *arguments, union slot *result);

/* Loads a shader with fresh statics, and returns its entry point.  Loads nest. */
void *shader_load(const char *name);
void shader_unload(void);

/* With no room it is an idle ticket's first word.  The second sorts its cells into the counters and
 * the records of two logs that offer detail. */
struct buffer pool_create(uint32_t room, uint32_t lost);
void pool_empty(struct buffer buffer, const struct buffer logs[4]);

void wave_begin_lane(const void *entry);
bool wave_operation(uint32_t opcode, union slot *slots);

#endif
