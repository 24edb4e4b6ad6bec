/* Detail: what a record has no place for.  Without it, none of these adds code. */
#ifndef PIXLOG_PASSES_RAY_DETAIL_H
#define PIXLOG_PASSES_RAY_DETAIL_H

#include "instr/passes/ray_point.h"

/* At an allocation or a trace: the query has no detail yet. */
void detail_forget(struct point *at);

/* These go where the record itself is written. */
void detail_log_trace(struct point *at, const struct trace_site *site,
                      const struct reservation *own);
void detail_log_call(struct point *at, const struct trace_site *site,
                     const struct reservation *own);
void detail_write(struct point *at, const struct record *detail, const struct reservation *own);
void detail_log_hit(struct point *at, struct ir_value *status);
void detail_log_candidate(struct point *at, struct ir_value *status, const struct reservation *own);

/* These go just after the call. */
void detail_log_commit(struct point *at, struct ir_value *commit);
void detail_log_proceed(struct point *at);

/* Adds to a retrace's changes the result that a commit logged. */
void detail_keep_result(struct point *at, struct record *changes);

#endif
