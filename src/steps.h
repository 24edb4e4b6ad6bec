/* What `pixlog steps` and the viewer tell of a thread's steps. */
#ifndef PIXLOG_SRC_STEPS_H
#define PIXLOG_SRC_STEPS_H

#include "src/trace.h"

/* clang-format off */
#define FIRST_STEP_WHERE(condition) "id = min(iif(" condition ", id, NULL)) OVER (PARTITION BY invocation)"

/* A change is judged among all steps, so a condition after this may only choose invocations. */
#define STEPS_TOLD                                                                                 \
    "SELECT invocation, file || ':' || line || coalesce(' in ' || function, '') AS place, "        \
    "  depth, source, variable, value, is_nan, type, "                                             \
    "  variable IS NOT NULL AND "                                                                  \
    "    bits IS NOT lag(bits, 1, 'none') OVER (PARTITION BY invocation, register ORDER BY id) AS changed, " \
    "  instruction, register, text, "                                                              \
    "  CASE WHEN " FIRST_STEP_WHERE("is_nan") " "                                                  \
    "         THEN iif(certain, 'the first NaN', 'perhaps of a branch not taken') "                \
    "       WHEN " FIRST_STEP_WHERE("is_nan AND certain") " THEN 'the first NaN that is certain' END AS remark, " \
    "  inlined_at, query_id, id FROM steps"
/* clang-format on */

/* Fails if the trace has no steps, or not `invocation`, which may be NULL.  Warns of what they
 * lack. */
bool steps_check(struct pixlog_analysis *trace, const uint32_t *invocation,
                 const struct observer *observer, error_report *error);

#endif
