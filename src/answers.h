/* Answers that both a command and the viewer give, so that the two agree. */
#ifndef PIXLOG_SRC_ANSWERS_H
#define PIXLOG_SRC_ANSWERS_H

#include "src/trace.h"

/* rays */

/* Of answer_crossings: what a ray passed through, and its log does not show. */
#define IS_PASSED                                                                                  \
    "verdict IN ('mask', 'back_face', 'front_face', 'opacity', 'skipped_kind', 'unexplained')"

/* pixlog_follow_thread(), and with a scene also pixlog_explain() for each ray's way. */
bool thread_follow(struct pixlog_analysis *trace, bool *has_scene, error_report *error);
bool thread_json(struct pixlog_analysis *trace, bool has_scene, struct sink *out,
                 error_report *error);

/* `pixlog rays` with the filter of `arguments`, but for these sites.  The thread must follow. */
void thread_write_command(struct sink *out, const char *path, const struct arguments *arguments,
                          struct pixlog_paths sites);

/* diff; each after pixlog_diff() */

bool diff_json(struct pixlog_analysis *a, struct pixlog_analysis *b, struct sink *out,
               error_report *error);

/* Puts both traces' losses in answer_losses, which a picture's legend states. */
bool diff_state_both_losses(struct pixlog_analysis *a, error_report *error);

#endif
