/* Gives each pipeline ray its shaders, its result and its parent.  doc/pipelines.md has the
 * reasoning.
 */
#ifndef PIXLOG_JOIN_PIPELINE_H
#define PIXLOG_JOIN_PIPELINE_H

#include "decode/input/pipeline_rays.h"

/* Reads both logs once, and sets the capture's `pipeline`. */
bool pipeline_join(struct capture *capture, error_report *error);

#endif
