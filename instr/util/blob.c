#include "instr/util/context.h"

struct span
span_slice(struct context *cx, struct span span, uint64_t offset, uint64_t size, const char *what)
{
    cx_require(
        cx, offset <= span.size && size <= span.size - offset,
        "%s is damaged or truncated: it needs %llu bytes at offset %llu, and has %llu in all", what,
        (unsigned long long)size, (unsigned long long)offset, (unsigned long long)span.size);
    return (struct span){span.bytes ? span.bytes + offset : NULL, (size_t)size};
}

uint32_t
span_word(struct context *cx, struct span span, uint64_t offset, const char *what)
{
    span_slice(cx, span, offset, 4, what);
    return load_le32(span.bytes + offset);
}

void
blob_add_zeros(struct context *cx, blob *to, size_t count)
{
    vec_reserve(cx, to, to->count + count);
    memset(to->items + to->count, 0, count);
    to->count += count;
}

const char *
span_string(struct context *cx, struct span span, uint64_t offset, const char *what)
{
    const uint8_t *start = span_slice(cx, span, offset, 1, what).bytes;

    cx_require(cx, start && memchr(start, 0, span.size - (size_t)offset),
               "a string in %s has no end", what);
    return (const char *)start;
}

void
blob_add(struct context *cx, blob *to, struct span bytes)
{
    vec_reserve(cx, to, to->count + bytes.size);
    if (bytes.size)
        memcpy(to->items + to->count, bytes.bytes, bytes.size);
    to->count += bytes.size;
}

void
blob_add_words(struct context *cx, blob *to, const uint32_t *words, size_t count)
{
    vec_reserve(cx, to, to->count + 4 * count);
    for (size_t i = 0; i < count; i++, to->count += 4)
        store_le32(to->items + to->count, words[i]);
}

void
blob_align(struct context *cx, blob *to)
{
    blob_add_zeros(cx, to, -to->count % 4);
}
