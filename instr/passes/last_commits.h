/* The commits that may be the last that a query hears of the shader, as one before a `break` is.
 * Any other is sure to be followed by a Proceed or an Abort, which logs the result. */
#ifndef PIXLOG_PASSES_LAST_COMMITS_H
#define PIXLOG_PASSES_LAST_COMMITS_H

#include "instr/dxil/shader.h"

struct last_commits {
    struct map members;  /* the commits, and their handles */
    bool any, any_mixed; /* mixed: its handle does not come straight from an allocation */
};

/* Looks at the commits among `operations`. */
struct last_commits last_commits_find(const struct dxil_shader *shader,
                                      const ir_values *operations);

bool last_commits_include(const struct last_commits *commits, const struct ir_value *commit);

/* Whether one of them may be on the query that this handle names. */
bool last_commits_touch(const struct last_commits *commits, const struct ir_value *handle);

#endif
