/* The methods of command lists and bundles. */
#ifndef PIXLOG_HOOK_LISTS_H
#define PIXLOG_HOOK_LISTS_H

#include "instr/capture/d3d12/hook/commands/recording.h"

/* Takes a new list as any interface, and passes over those for video.  False without memory. */
bool list_adopt(void *object, bool is_open, ID3D12PipelineState *pipeline);

/* NULL for a list that was not adopted. */
struct recording *list_recording(void *list);

/* The start and the end of each method's hook, as enter.h has them. */
struct recording *list_enter(void *list);
void list_leave(void *list, struct recording *recording);

/* scene_commands.c */
bool list_intercept_for_scene(ID3D12GraphicsCommandList *list);

#endif
