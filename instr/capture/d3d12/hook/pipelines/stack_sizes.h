/* The stack size of a ray tracing pipeline.
 *
 * One that the application sets may have been measured on the plain shaders, and too little removes
 * the device.  Nothing says how much logging adds, but the default size has room for the whole of
 * the instrumented shaders.  So that is added to whatever is set, and hidden when it is read back.
 */
#ifndef PIXLOG_HOOK_STACK_SIZES_H
#define PIXLOG_HOOK_STACK_SIZES_H

#include <stdbool.h>

#include "instr/capture/d3d12/com.h"

/* For a new state object.  `parent` is what it adds to, or NULL.  False without memory. */
bool stack_size_adopt(ID3D12StateObject *object, ID3D12StateObject *parent, bool logs);

#endif
