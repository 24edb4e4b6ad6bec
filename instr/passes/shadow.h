/* Makes an integer travel wherever another goes.
 *
 * A value's shadow is the shadow of the source that it came from, or 0.  A pointer's shadow is a
 * place in one static array, which holds the shadows of what was stored.  Functions pass shadows
 * through that array too, so no signature changes; DXIL has no recursion.
 */
#ifndef PIXLOG_PASSES_SHADOW_H
#define PIXLOG_PASSES_SHADOW_H

#include "instr/dxil/shader.h"

struct shadows;

struct shadows *shadows_create(struct dxil_shader *shader);

/* Takes words of the array, and returns the place of the first. */
uint32_t shadows_reserve(struct shadows *shadows, uint32_t words);

void shadows_set_source(struct shadows *shadows, const struct ir_value *source, uint32_t shadow);

/* Asks for a value's shadow. */
void shadows_want(struct shadows *shadows, struct ir_value *value);

/* Adds the array and the code for all that was asked.  Returns the array. */
struct ir_value *shadows_build(struct shadows *shadows);

struct ir_value *shadow_of(const struct shadows *shadows, const struct ir_value *value);

#endif
