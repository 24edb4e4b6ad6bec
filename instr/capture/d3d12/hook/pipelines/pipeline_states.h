/* Pipeline state objects, from a device or a library, and their cached blobs. */
#ifndef PIXLOG_HOOK_PIPELINE_STATES_H
#define PIXLOG_HOOK_PIPELINE_STATES_H

#include "instr/capture/d3d12/hook/pipelines/recipe.h"

void intercept_pipeline_states(ID3D12Device *device);

/* A whole hook: makes the pipeline that the application asks of `source`. */
HRESULT pipeline_make(const struct source *source, enum form form, const void *native, REFIID iid,
                      void **made);

/* Whether it is what the application would have without the hook. */
bool pipeline_is_plain(ID3D12PipelineState *pipeline);

/* Of one that is not.  Gives E_NOTIMPL if its description was not understood. */
HRESULT pipeline_make_twin(ID3D12PipelineState *pipeline, ID3D12PipelineState **twin);

#endif
