/* Which thread is this? */
#ifndef PIXLOG_PASSES_IDENTITY_H
#define PIXLOG_PASSES_IDENTITY_H

#include "instr/dxil/shader.h"

enum node_launch { LAUNCH_BROADCASTING = 1, LAUNCH_COALESCING, LAUNCH_THREAD };

/* False for a function that is no entry point, and for a node that is launched thread by thread. */
bool identity_exists(const struct dxil_shader *shader, const struct ir_function *function);

/* Reads x, y and z at the cursor, adding any inputs that they need.  An axis that the stage lacks
 * is NULL; so are a domain shader's y and z, and a pixel's z unless the shader runs per sample. */
void identity_read(struct dxil_shader *shader, struct ir_builder *b, uint32_t position_row,
                   struct ir_value *axes[3]);

/* DispatchRaysIndex(), which any function of a ray tracing shader can read. */
void identity_read_launch_index(struct ir_builder *b, struct ir_value *axes[3]);

#endif
