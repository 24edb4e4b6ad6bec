/* The markers that PIXLOG_VALUE() leaves; include/pixlog.hlsli is their specification.
 *
 * Before any pass runs, each becomes one call of a function that has no body, with the value's
 * words as its arguments.  Passes may copy such a call.  After the last pass they all go.
 */
#ifndef PIXLOG_PASSES_VALUE_MARKERS_H
#define PIXLOG_PASSES_VALUE_MARKERS_H

#include "instr/dxil/shader.h"

enum { VALUE_WORDS = 4 };

struct user_value {
    const char *name, *type;
    uint32_t components;
};

struct value_markers {
    struct map value_of_callee;
};

struct value_markers value_markers_lower(struct dxil_shader *shader);

/* One more, at the cursor.  A pass names its own so that no identifier can be the same. */
void value_markers_add(struct value_markers *markers, struct ir_builder *b, struct user_value value,
                       struct ir_value *const *components, const struct ir_location *location);

bool value_marker_is_callee(const struct ir_function *function);

/* NULL for any instruction but such a call. */
const struct user_value *value_marked_by(const struct value_markers *markers,
                                         const struct ir_value *instr);

void value_markers_remove(struct dxil_shader *shader, const struct value_markers *markers);

#endif
