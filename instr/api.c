#include "instr/api.h"

#include <stdlib.h>

enum pixlog_status
api_run(void (*work)(struct context *cx, void *data), void *data, size_t input_size,
        size_t memory_limit, struct pixlog_result *result)
{
    /* Dense bitcode grows a hundredfold as IR, and tenfold again when each step is recorded. */
    enum { BASE = 128 << 20, GROWTH = 2048 };

    if (!memory_limit)
        memory_limit =
            input_size < (SIZE_MAX - BASE) / GROWTH ? BASE + GROWTH * input_size : SIZE_MAX;
    *result = (struct pixlog_result){0};

    enum pixlog_status status = cx_run(work, data, memory_limit, result);

    if (status != PIXLOG_OK)
        pixlog_result_free(result);
    return status;
}

static void *
export_copy(struct context *cx, struct span from)
{
    void *copy = calloc(1, from.size + 1);

    if (!copy)
        cx_fail(cx, NO_MEMORY, "out of memory");
    return from.size ? memcpy(copy, from.bytes, from.size) : copy;
}

void
api_return(struct context *cx, struct pixlog_result *result, struct span bytes, const blob *text)
{
    result->bytes = export_copy(cx, bytes);
    result->size = bytes.size;
    result->text = export_copy(cx, blob_span(text));
}

void
pixlog_result_free(struct pixlog_result *result)
{
    free(result->bytes);
    free(result->text);
    result->bytes = result->text = NULL;
    result->size = 0;
}
