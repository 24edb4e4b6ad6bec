/* Holds an update to what Direct3D 12 and Vulkan allow: only positions and instances may change,
 * and nothing may become active or inactive. */
#ifndef PIXLOG_CAPTURE_SCENE_UPDATES_H
#define PIXLOG_CAPTURE_SCENE_UPDATES_H

#include "instr/capture/scene/builds.h"
#include "instr/format/scene_writer.h"

/* Call it after the part of a build with these inputs, which the GPU has gathered.  If they are an
 * update's, `origin` is the full build that its line of updates started from; NULL if unknown. */
void put_update_fault(struct dump_writer *writer, const struct scene_build *inputs,
                      const struct scene_build *origin);

#endif
