/* What the public functions share. */
#ifndef PIXLOG_INSTR_API_H
#define PIXLOG_INSTR_API_H

#include "instr/util/context.h"

/* A `memory_limit` of 0 is set from the input's size. */
enum pixlog_status api_run(void (*work)(struct context *cx, void *data), void *data,
                           size_t input_size, size_t memory_limit, struct pixlog_result *result);

/* Copies the products out of the context. */
void api_return(struct context *cx, struct pixlog_result *result, struct span bytes,
                const blob *text);

#endif
