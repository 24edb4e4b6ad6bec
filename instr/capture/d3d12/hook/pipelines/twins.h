/* A library keeps each pipeline that it stores or loads, and gives that same object for its name
 * again, even after the application has released it.  Under capture the library has the plain twin,
 * so this makes the application's pipeline last as long as that. */
#ifndef PIXLOG_HOOK_TWINS_H
#define PIXLOG_HOOK_TWINS_H

#include "instr/capture/d3d12/com.h"

void twin_link(ID3D12PipelineState *twin, ID3D12PipelineState *pipeline, ID3D12Device *device);

/* A new reference to the twin's pipeline, or NULL. */
ID3D12PipelineState *twin_take_pipeline(ID3D12PipelineState *twin);

#endif
