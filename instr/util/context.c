#include "instr/util/context.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#if defined(__SANITIZE_ADDRESS__) || defined(PIXLOG_FUZZING)
enum { CHUNK_BYTES = 0 }; /* so that the sanitizer sees the ends of each allocation */
#else
enum { CHUNK_BYTES = 64 << 10 };
#endif

struct chunk {
    struct chunk *next;
    uint64_t memory[];
};

struct context {
    struct chunk *chunks;
    uint8_t *next;
    size_t room, allowance;

    jmp_buf escape;
    const char *blamed;
    enum pixlog_status status;
    struct pixlog_result *result;
};

static void
run_until_failure(struct context *cx, void (*work)(struct context *, void *), void *data)
{
    if (setjmp(cx->escape) == 0)
        work(cx, data);
}

enum pixlog_status
cx_run(void (*work)(struct context *cx, void *data), void *data, size_t memory_limit,
       struct pixlog_result *result)
{
    struct context cx = {.allowance = memory_limit, .result = result};

    run_until_failure(&cx, work, data);
    while (cx.chunks) {
        struct chunk *chunk = cx.chunks;

        cx.chunks = chunk->next;
        free(chunk);
    }
    return cx.status;
}

void
cx_blame(struct context *cx, const char *name)
{
    cx->blamed = name;
}

_Noreturn void
cx_raise(struct context *cx, enum pixlog_status status, const char *format, ...)
{
    char *message = cx->result->message;
    size_t room = sizeof cx->result->message;
    size_t used = cx->blamed ? (size_t)snprintf(message, room, "%.200s: ", cx->blamed) : 0;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(message + used, room - used, format, arguments);
    va_end(arguments);
    cx->status = status;
    longjmp(cx->escape, 1);
}

static uint8_t *
add_chunk(struct context *cx, size_t size)
{
    struct chunk *chunk = calloc(1, sizeof *chunk + size);

    if (!chunk)
        cx_fail(cx, NO_MEMORY, "out of memory");
    chunk->next = cx->chunks;
    cx->chunks = chunk;
    return (uint8_t *)chunk->memory;
}

void *
cx_alloc(struct context *cx, size_t count, size_t size)
{
    enum { ALIGNMENT = sizeof *cx->chunks->memory };

    if (cx->allowance < ALIGNMENT || count > (cx->allowance - ALIGNMENT) / size)
        cx_fail(cx, NO_MEMORY, "needs more memory than its size allows");

    size_t bytes = count * size / ALIGNMENT * ALIGNMENT + ALIGNMENT;

    cx->allowance -= bytes;
    if (bytes > CHUNK_BYTES / 4)
        return add_chunk(cx, count * size);
    if (bytes > cx->room) {
        cx->next = add_chunk(cx, CHUNK_BYTES);
        cx->room = CHUNK_BYTES;
    }
    cx->room -= bytes;
    cx->next += bytes;
    return cx->next - bytes;
}

void *
cx_copy(struct context *cx, const void *from, size_t count, size_t size)
{
    void *copy = cx_alloc(cx, count, size);

    return count ? memcpy(copy, from, count * size) : copy;
}

void *
cx_grow(struct context *cx, void *items, size_t *capacity, size_t wanted, size_t size)
{
    size_t grown = wanted > 2 * *capacity + 4 ? wanted : 2 * *capacity + 4;
    void *moved = cx_alloc(cx, grown, size);

    if (items)
        memcpy(moved, items, *capacity * size);
    *capacity = grown;
    return moved;
}

static void
print_list(struct context *cx, blob *to, const char *format, va_list arguments)
{
    enum { USUAL_SIZE = 48 };
    va_list again;

    vec_reserve(cx, to, to->count + USUAL_SIZE);
    va_copy(again, arguments);
    size_t size =
        (size_t)vsnprintf((char *)to->items + to->count, to->capacity - to->count, format, again);
    va_end(again);

    if (to->count + size >= to->capacity) {
        vec_reserve(cx, to, to->count + size + 1);
        vsnprintf((char *)to->items + to->count, size + 1, format, arguments);
    }
    to->count += size;
}

void
blob_print(struct context *cx, blob *to, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    print_list(cx, to, format, arguments);
    va_end(arguments);
}

char *
cx_format(struct context *cx, const char *format, ...)
{
    blob text = {0};
    va_list arguments;

    va_start(arguments, format);
    print_list(cx, &text, format, arguments);
    va_end(arguments);
    return (char *)text.items;
}
