/* The methods of command lists and bundles. */
#ifndef PIXLOG_HOOK_LISTS_H
#define PIXLOG_HOOK_LISTS_H

#include "instr/capture/d3d12/hook/recording.h"

/* Takes a new list as any interface, and passes over those for video.  False without memory. */
bool list_adopt(void *object, bool is_open, ID3D12PipelineState *pipeline);

/* NULL for a list that was not adopted. */
struct recording *list_recording(void *list);

#endif
