/* Follows root arguments to the acceleration structures in each register. */
#ifndef PIXLOG_HOOK_ROOT_BINDER_H
#define PIXLOG_HOOK_ROOT_BINDER_H

#include "instr/capture/d3d12/hook/commands/recording.h"

/* Both are NULL without a scene, or without memory.  `is_for_pixels` if only those log. */
struct binder *root_binder_create(const struct recording *recording, enum bind_point point,
                                  bool is_for_pixels);

/* Of a launch in a bundle that `caller` executes, whose arguments it may go on using. */
struct binder *root_binder_inherit(const struct binder *in_bundle, const struct recording *caller);

#endif
