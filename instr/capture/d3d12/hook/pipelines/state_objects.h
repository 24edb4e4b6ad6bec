/* State objects: ray tracing pipelines, collections, and additions to either. */
#ifndef PIXLOG_HOOK_STATE_OBJECTS_H
#define PIXLOG_HOOK_STATE_OBJECTS_H

#include "instr/capture/d3d12/com.h"

void intercept_state_objects(ID3D12Device *device);

#endif
