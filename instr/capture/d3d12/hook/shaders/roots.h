/* Gives root signatures the log's parameters, in whichever container they come.
 *
 * Equal signatures grow alike wherever they are met, so one that the application sets on a list
 * still equals the one inside its shaders.
 */
#ifndef PIXLOG_HOOK_ROOTS_H
#define PIXLOG_HOOK_ROOTS_H

#include "instr/util/context.h"

/* Far from pixlog's default, which the application may use itself. */
enum { FIRST_LOG_SPACE = 900000 };

/* What some global root signatures have in common.  Zeros stand for none. */
struct root_summary {
    bool has_any;
    const char *obstacle; /* why shaders cannot log through them all; or else: */
    uint32_t space, flags;
    uint32_t first_parameter; /* of the log, in the first of them */

    /* Bit N is set if a local signature beside them binds in space FIRST_LOG_SPACE + N. */
    uint32_t local_spaces;
};

void root_summary_add(struct root_summary *all, const struct root_summary *more);

/* NULL if shaders can log through them. */
const char *root_summary_obstacle(const struct root_summary *roots);

#define NO_ROOT "its pipeline has no global root signature"
#define UNKNOWN_ROOT                                                                               \
    {                                                                                              \
        .has_any = true, .obstacle = "pixlog cannot read its root signature"                       \
    }

/* Each of these fills `result` either way; free it with pixlog_result_free(). */

/* Extends the global signatures of a blob or a shader, and adds them to `summary`.  Returns
 * whether any grew, and then gives the new container. */
bool roots_extend(struct span container, const struct pixlog_options *options,
                  struct root_summary *summary, struct pixlog_result *result);

/* Gives the one signature that Direct3D would make of the container, in a blob of its own: the
 * subobject of this name, or without a name the container's own or its only global one. */
bool roots_extract(struct span container, const char *name, struct pixlog_result *result);

/* Returns whether roots_extend() could have made this blob, and then gives it as it was, with
 * the summary that it had. */
bool roots_restore(struct span extended, const struct pixlog_options *options,
                   struct root_summary *summary, struct pixlog_result *result);

/* Returns whether the shader had a signature of its own, and then gives it without. */
bool roots_remove(struct span shader, struct pixlog_result *result);

#endif
