/* Checking shaders, and running them. */
#ifndef PIXLOG_TESTS_CAPTURE_STANDIN_SHADER_H
#define PIXLOG_TESTS_CAPTURE_STANDIN_SHADER_H

#include "tests/capture/standin/standin.h"

#include "instr/dxil/shader.h"
#include "tests/runtime/runtime.h"

/* shader.c */

/* Fails in the context if it is malformed, or is more than STANDIN_UAVS allows. */
struct dxil_shader *shader_compile(struct context *cx, struct span file);
void shader_check_layout(const struct dxil_shader *shader, const struct layout *layout,
                         const struct layout *local);
void shader_check_linkage(const struct dxil_shader *before, const struct dxil_shader *pixel);
struct name entry_name(const struct dxil_entry *entry);

/* `local` may be NULL, here and above. */
bool is_local(const struct layout *local, const struct dxil_resource *resource);

/* The root parameter's index. */
uint32_t parameter_of(const struct dxil_shader *shader, const struct layout *layout,
                      const struct dxil_resource *resource);

/* launch.c */

struct argument {
    bool is_set;
    uint64_t address;
    uint32_t constants[D3D12_MAX_ROOT_COST];
};

/* In a shader table.  Its local root arguments are one set of constants. */
struct record {
    const struct export *export; /* NULL for a null shader */
    const uint32_t *constants;
};

struct launch {
    const struct submission *submission;
    struct span code; /* unless `record` has it */
    const struct layout *layout;
    const struct argument *arguments;
    const struct descriptor_heap *heap;
    bool may_write;
    uint32_t size[3]; /* in groups, if the shader has them */

    /* Of a ray tracing pipeline */
    const struct state_object *object;
    const D3D12_DISPATCH_RAYS_DESC *tables;
    struct record record;
    uint64_t stack_bytes; /* that the callers leave */
};

void launch_run(struct launch launch);

struct ray;
struct running;
union value;

void launch_invoke(struct running *caller, struct record record, const struct ray *ray,
                   const union value *arguments);

/* interpreter.c */

union value {
    union slot slot;
    uint64_t bits; /* an integer has no bits beyond its width */
    float real;
    void *pointer;
};

/* `values` is the result, and then the arguments of that call of a dx.op function. */
typedef void operation_handler(void *data, const struct ir_value *call, union value *values);

struct interpreter *interpreter_new(struct ir_module *module, operation_handler *handler,
                                    void *data);
void interpreter_invoke(struct interpreter *interpreter, const struct ir_function *entry,
                        const union value *arguments);

/* rays.c */

struct ray {
    uint32_t query;
    bool is_settled; /* so its hit is no longer a candidate */
};

/* `in` is a call's opcode and its arguments.  False if it does not ask about the ray, or that is
 * NULL. */
bool ray_operation(const struct ray *ray, const union value *in, union value *out);
void ray_trace(struct running *caller, const struct launch *launch, const union value *in);

struct record table_record(const struct launch *launch,
                           const D3D12_GPU_VIRTUAL_ADDRESS_RANGE_AND_STRIDE *table, uint64_t index);

#endif
