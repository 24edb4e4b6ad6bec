/* Checking shaders, and running them. */
#ifndef PIXLOG_TESTS_CAPTURE_STANDIN_SHADER_H
#define PIXLOG_TESTS_CAPTURE_STANDIN_SHADER_H

#include "tests/capture/standin/standin.h"

#include "instr/dxil/shader.h"
#include "tests/runtime/runtime.h"

/* shader.c */

/* Fails in the context if it is malformed, or is more than STANDIN_UAVS allows. */
struct dxil_shader *shader_compile(struct context *cx, struct span file);
void shader_check_layout(const struct dxil_shader *shader, const struct layout *layout);
void shader_check_linkage(const struct dxil_shader *before, const struct dxil_shader *pixel);
struct name entry_name(const struct dxil_entry *entry);

/* The root parameter's index. */
uint32_t parameter_of(const struct dxil_shader *shader, const struct layout *layout,
                      const struct dxil_resource *resource);

/* launch.c */

struct argument {
    bool is_set;
    uint64_t address;
    uint32_t constants[D3D12_MAX_ROOT_COST];
};

struct launch {
    const struct submission *submission;
    struct span code;
    const char *function; /* in a library */
    const struct layout *layout;
    const struct argument *arguments;
    const struct descriptor_heap *heap;
    bool may_write;
    uint32_t size[3]; /* in groups, if the shader has them */
};

void launch_run(struct launch launch);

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
void interpreter_invoke(struct interpreter *interpreter, const struct ir_function *entry);

#endif
