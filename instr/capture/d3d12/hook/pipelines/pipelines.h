/* What command lists need to know of root signatures and pipelines.  Each of these takes NULL, and
 * is cheap enough for every draw. */
#ifndef PIXLOG_HOOK_PIPELINES_H
#define PIXLOG_HOOK_PIPELINES_H

#include <stdbool.h>
#include <stdint.h>

#include "instr/capture/d3d12/com.h"

/* Whether the signature has the log's root parameters, which follow the application's own. */
bool root_signature_has_log(ID3D12RootSignature *signature, UINT *first_parameter);

enum { ENTRY_NAME_SIZE = 128 };

struct logging_pipeline {
    struct device_log *log;
    bool is_graphics; /* it draws, with or without a mesh shader */
    bool logs_only_pixels, is_multisampled;
    uint32_t group_size[3];      /* 0 unless just the shader whose groups a launch counts logs */
    uint32_t recursion;          /* that a state object declares, or LIMIT_UNKNOWN */
    char entry[ENTRY_NAME_SIZE]; /* of its first shader that logs; "" in a state object */
};

/* NULL unless one of its shaders logs.  Valid for as long as the object. */
const struct logging_pipeline *pipeline_logs(ID3D12PipelineState *pipeline);
const struct logging_pipeline *state_object_logs(ID3D12StateObject *object);

#endif
