/* Finds equal contents quickly.  It is no defence against contents that were made to collide. */
#ifndef PIXLOG_FORMAT_HASH_H
#define PIXLOG_FORMAT_HASH_H

#include "instr/format/bytes.h"

static inline uint64_t
hash_word(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    return (hash ^ hash >> 32) + 1;
}

static inline uint64_t
hash_bytes(uint64_t hash, const void *start, size_t size)
{
    const uint8_t *bytes = (const uint8_t *)start;
    size_t at = 0;

    for (; at + 8 <= size; at += 8)
        hash = hash_word(hash, load_le64(bytes + at));
    for (; at < size; at++)
        hash = hash_word(hash, bytes[at]);
    return hash_word(hash, size);
}

#endif
