/* The resources that hold acceleration structures, by address: for their names, and their end. */
#ifndef PIXLOG_HOOK_HOMES_H
#define PIXLOG_HOOK_HOMES_H

#include "instr/capture/d3d12/com.h"
#include "instr/capture/hook/build.h"

void homes_intercept_device(ID3D12Device *device);

/* Gives a build that has its address its home, the name of a resource that starts there, and
 * its source, which may be 0. */
void homes_describe(ID3D12Device *device, UINT64 source, struct build *build);

#endif
