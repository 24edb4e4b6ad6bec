/* A lane is the hook's view of a queue: its submissions with launches that log or with builds,
 * until they finish.
 *
 * An idle submission runs freely, and is followed by a signal so that its tickets can be reused.  A
 * captured one takes a turn with the pool.  Its queue stops at a gate on either side:
 *
 *   queue     Signal, Wait               the lists    Signal, Wait
 *   thread            lock, switch on, open                   switch off, write, unlock, open
 *
 * Turns go in the order in which queues arrive, not that of submission.  One that has arrived is
 * past all of the application's waits, so none can hold the pool while it waits for another.  And
 * the application sees its own next signal only when the rays are in the file.
 */
#ifndef PIXLOG_HOOK_LANES_H
#define PIXLOG_HOOK_LANES_H

#include "instr/capture/d3d12/hook/memory/device_log.h"

/* NULL without memory. */
struct lane *lane_create(struct device_log *log);

/* Takes NULL.  It does not wait: a lane with turns to come ends after the last. */
void lane_release(struct lane *lane);

/* Executes the lists, which have these launches, and takes over the launches.  `frame` is 0 if they
 * are idle.  No other thread may make the queue wait meanwhile. */
void lane_submit(struct lane *lane, ID3D12CommandQueue *queue, ID3D12CommandList *const *lists,
                 UINT count, struct launch_list launches, uint32_t frame);

#endif
