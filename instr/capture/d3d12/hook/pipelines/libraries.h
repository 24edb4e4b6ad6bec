/* Pipeline libraries.  They hold only plain pipelines, so serializing one needs no hook. */
#ifndef PIXLOG_HOOK_LIBRARIES_H
#define PIXLOG_HOOK_LIBRARIES_H

#include "instr/capture/d3d12/com.h"

void intercept_libraries(ID3D12Device *device);

#endif
