/* How a pixel shader's inputs meet the outputs of the stage before it.
 *
 * Direct3D makes no pipeline unless each input is in the same row and columns as the output of its
 * name.  Only a mesh shader is linked by names alone.
 */
#ifndef PIXLOG_DXIL_LINKAGE_H
#define PIXLOG_DXIL_LINKAGE_H

#include "instr/dxil/signature.h"

/* A container with only the shader's stage and outputs; empty if no pixel shader can follow it. */
struct span dxil_extract_outputs(struct context *cx, struct span file);

/* Otherwise the rasterizer supplies this pixel shader input when the stage before does not. */
bool dxil_must_be_written(const struct dxil_element *input);

/* The row of SV_Position in those of the shader's previous stages that fit `inputs`, or
 * PIXLOG_ANY_ROW if they are all mesh shaders.  Fails if none fits, or they disagree: the inputs
 * alone cannot tell, since any number of outputs that they omit may come first. */
uint32_t dxil_position_row(const struct dxil_shader *shader, const struct dxil_signature *inputs);

#endif
