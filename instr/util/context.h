/* The memory and the failure of one library call.
 *
 * Everything is allocated from the context and freed with it, so a failure needs no cleaning up:
 * cx_fail() jumps straight back to cx_run().  No other code checks for errors.
 */
#ifndef PIXLOG_UTIL_CONTEXT_H
#define PIXLOG_UTIL_CONTEXT_H

#include "instr/format/bytes.h"
#include "instr/format/compiler.h"
#include "instr/include/pixlog_instr.h"

struct context;

/* Calls `work` with a new context, and returns its failure, if any, with result->message. */
enum pixlog_status cx_run(void (*work)(struct context *cx, void *data), void *data,
                          size_t memory_limit, struct pixlog_result *result);

_Noreturn void cx_raise(struct context *cx, enum pixlog_status status, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Starts the message of any failure with this name, until it is set to NULL again. */
void cx_blame(struct context *cx, const char *name);

#define cx_fail(cx, status, ...) cx_raise(cx, PIXLOG_##status, __VA_ARGS__)
#define cx_require(cx, condition, ...) ((condition) ? (void)0 : cx_fail(cx, MALFORMED, __VA_ARGS__))

/* Zeroed memory. */
void *cx_alloc(struct context *cx, size_t count, size_t size) RETURNS_NONNULL;
void *cx_copy(struct context *cx, const void *from, size_t count, size_t size) RETURNS_NONNULL;
char *cx_format(struct context *cx, const char *format, ...) PRINTF_LIKE(2, 3) RETURNS_NONNULL;

#define cx_new(cx, type) ((type *)cx_alloc(cx, 1, sizeof(type)))
#define cx_array(cx, type, count) ((type *)cx_alloc(cx, count, sizeof(type)))

/* Growable arrays.  A zeroed one is empty. */

#define VEC(type)                                                                                  \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

void *cx_grow(struct context *cx, void *items, size_t *capacity, size_t wanted,
              size_t size) RETURNS_NONNULL;

/* The common case is inline, which saves a twentieth of instrumenting. */
static inline void *
cx_reserve(struct context *cx, void *items, size_t *capacity, size_t wanted, size_t size)
{
    return items && wanted <= *capacity ? items : cx_grow(cx, items, capacity, wanted, size);
}

#define vec_reserve(cx, vec, wanted)                                                               \
    ((vec)->items = cx_reserve(cx, (vec)->items, &(vec)->capacity, wanted, sizeof *(vec)->items))

/* The item must not itself push to `vec`. */
#define vec_push(cx, vec, ...)                                                                     \
    (vec_reserve(cx, vec, (vec)->count + 1), (vec)->items[(vec)->count] = (__VA_ARGS__),           \
     (void)(vec)->count++)

#define vec_for(type, item, vec)                                                                   \
    for (type *item = (vec)->items; item && item < (vec)->items + (vec)->count; item++)

/* Bytes */

struct span {
    const uint8_t *bytes;
    size_t size;
};

typedef VEC(uint8_t) blob;

static inline struct span
blob_span(const blob *from)
{
    return (struct span){from->items, from->count};
}

static inline struct span
string_span(const char *string)
{
    return (struct span){(const uint8_t *)string, strlen(string)};
}

static inline bool
span_equal(struct span a, struct span b)
{
    return a.size == b.size && (!a.size || memcmp(a.bytes, b.bytes, a.size) == 0);
}

/* These fail, naming `what`, outside the span. */
struct span span_slice(struct context *cx, struct span span, uint64_t offset, uint64_t size,
                       const char *what);
uint32_t span_word(struct context *cx, struct span span, uint64_t offset, const char *what);
const char *span_string(struct context *cx, struct span span, uint64_t offset, const char *what);

void blob_add(struct context *cx, blob *to, struct span bytes);
void blob_add_words(struct context *cx, blob *to, const uint32_t *words, size_t count);
void blob_add_zeros(struct context *cx, blob *to, size_t count);
void blob_align(struct context *cx, blob *to); /* to a word */

/* Keeps a NUL after the end, so the blob is a string too. */
void blob_print(struct context *cx, blob *to, const char *format, ...) PRINTF_LIKE(3, 4);

static inline const char *
blob_string(const blob *text)
{
    return text->items ? (const char *)text->items : "";
}

#define WORDS(...) (const uint32_t[]){__VA_ARGS__}, COUNT_OF(((const uint32_t[]){__VA_ARGS__}))

#endif
