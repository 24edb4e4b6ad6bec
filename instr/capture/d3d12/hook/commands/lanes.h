/* The lanes of hook/lanes.h, with fences as their counters. */
#ifndef PIXLOG_HOOK_D3D12_LANES_H
#define PIXLOG_HOOK_D3D12_LANES_H

#include "instr/capture/d3d12/hook/memory/device_log.h"

/* NULL without memory. */
struct lane *lane_create(struct device_log *log);

/* Executes the lists, which have these launches, and takes over the launches.  `frame` is 0 if they
 * are idle.  No other thread may make the queue wait meanwhile. */
void lane_submit(struct lane *lane, ID3D12CommandQueue *queue, ID3D12CommandList *const *lists,
                 UINT count, struct launch_list launches, uint32_t frame);

#endif
