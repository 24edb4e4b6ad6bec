/* Commands, as list.c records them and gpu.c runs them. */
#ifndef PIXLOG_TESTS_CAPTURE_STANDIN_COMMANDS_H
#define PIXLOG_TESTS_CAPTURE_STANDIN_COMMANDS_H

#include "tests/capture/standin/shader.h"

enum bind_point { COMPUTE, GRAPHICS, BIND_POINTS };

struct gpu;

struct command {
    void (*run)(struct gpu *gpu, const struct command *command);
    enum bind_point point;
    void *objects[3];
    uint64_t numbers[4];
    uint32_t words[D3D12_MAX_ROOT_COST];
};

/* What a list holds from one Reset to the next.  Its allocator owns the commands, and the rest is
 * never freed. */
struct recording {
    struct allocator *allocator;
    struct command *commands;
    size_t count;
    bool is_discarded, is_pending;
    struct recording *older;
};

/* list.c */

extern ID3D12GraphicsCommandList6Vtbl list_methods; /* no list has this table, but a copy */

/* That of a closed list of that type. */
struct recording *recording_of(const void *object, D3D12_COMMAND_LIST_TYPE type);

/* list_tables.c */

struct own_table {
    ID3D12GraphicsCommandList6Vtbl methods;
    unsigned openings;
};

const void *list_table(struct own_table *own, bool is_open);

/* gpu.c */

struct gpu {
    const struct submission *submission;
    bool is_suspended; /* this alone outlasts a list */
    struct list_state {
        const void *pipeline; /* or state object */
        struct bindings {
            const struct root *root;
            struct argument arguments[MAX_PARAMETERS];
        } bindings[BIND_POINTS];
        const struct descriptor_heap *heap;
        uint32_t viewport[2];
        bool has_topology, forbids_writes, is_predicated_off;
    } state;
};

void gpu_execute(const struct submission *submission, struct recording **recordings, size_t count);

/* The bytes of a buffer object, from an offset. */
uint8_t *gpu_access(struct gpu *gpu, const void *buffer, uint64_t offset, uint64_t size,
                    D3D12_RESOURCE_STATES state);

/* The comments give a command's objects, and then its numbers. */
typedef void command_runner(struct gpu *gpu, const struct command *command);

command_runner gpu_clear_state;
command_runner gpu_set_pipeline;  /* a pipeline, a state object or NULL */
command_runner gpu_set_root;      /* the root signature */
command_runner gpu_set_address;   /* parameter, its type, address */
command_runner gpu_set_constants; /* parameter, first word, count; and `words` */
command_runner gpu_set_heap;      /* the heap */
command_runner gpu_set_viewport;  /* width, height */
command_runner gpu_set_topology;
command_runner gpu_set_predicate; /* the buffer or NULL; offset, operation */
command_runner gpu_begin_pass;    /* flags */
command_runner gpu_end_pass;      /* flags */
command_runner gpu_transition;    /* the buffer; before, after */
command_runner gpu_copy;          /* to, from; their offsets, size */
command_runner gpu_dispatch;      /* groups in x, y, z */
command_runner gpu_dispatch_mesh; /* likewise */
command_runner gpu_dispatch_rays; /* its description is in `words` */
command_runner gpu_draw;          /* vertices, instances */
command_runner gpu_call_bundle;   /* its recording */

/* indirect.c */
command_runner
    gpu_execute_indirect; /* signature, arguments, count; their offsets, greatest count */

#endif
