#include "instr/capture/d3d12/hook/shaders/recursion.h"

#include "instr/api.h"
#include "instr/dxil/shader.h"

enum { PIPELINE_CONFIG = 10, PIPELINE_CONFIG1 = 12 }; /* kinds of subobject */

struct request {
    struct span library;
    uint32_t depth;
};

uint32_t
recursion_join(uint32_t depth, uint32_t other)
{
    if (depth == RECURSION_UNDECLARED)
        return other;
    return other == RECURSION_UNDECLARED || other == depth ? depth : LIMIT_UNKNOWN;
}

static void
read_configs(struct context *cx, void *data)
{
    struct request *request = data;
    struct dxil_shader shader = {.cx = cx, .container = dxbc_read(cx, request->library)};
    struct span runtime_data = dxbc_find(&shader.container, PART_RUNTIME_DATA);

    if (runtime_data.bytes)
        dxil_read_subobjects(&shader, runtime_data);
    vec_for (const struct dxil_subobject, subobject, &shader.subobjects) {
        if (subobject->kind == PIPELINE_CONFIG || subobject->kind == PIPELINE_CONFIG1)
            request->depth = recursion_join(request->depth, subobject->numbers[0]);
    }
}

uint32_t
recursion_of_library(struct span library)
{
    struct request request = {library, RECURSION_UNDECLARED};
    struct pixlog_result result;

    return api_run(read_configs, &request, library.size, 0, &result) == PIXLOG_OK ? request.depth
                                                                                  : LIMIT_UNKNOWN;
}
