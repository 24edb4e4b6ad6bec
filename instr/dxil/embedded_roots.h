/* The root signatures inside a shader: its own, or in a library its entry points' and subobjects.
 */
#ifndef PIXLOG_DXIL_EMBEDDED_ROOTS_H
#define PIXLOG_DXIL_EMBEDDED_ROOTS_H

#include "instr/container/root_signature.h"
#include "instr/dxil/shader.h"

/* Adds the UAVs to every global one, and returns whether any grew.  Call it after the passes.
 *
 * A signature with no place for them fails a shader that writes to a buffer.  In any other shader
 * it stays as it is, since no instrumented stage can share it. */
bool dxil_extend_root_signatures(struct dxil_shader *shader, const struct root_uavs *uavs);

/* Its DENY_*_SHADER_ROOT_ACCESS flag, or 0. */
uint32_t root_flag_denying(enum dxil_stage stage);

#endif
