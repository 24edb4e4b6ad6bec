#include "instr/capture/hook/kept.h"

#include <stdlib.h>

#include "instr/format/bytes.h"

enum { BUCKET_BITS = 16 }; /* about as many as the shaders of a large game */

static struct kept *buckets[1 << BUCKET_BITS];
static struct system_lock table_lock;

static uint64_t
hash_of(const uint8_t *bytes, size_t size)
{
    const uint64_t odd = UINT64_C(0x9E3779B97F4A7C15);
    uint64_t hash = size * odd;

    for (size_t at = 0; at + sizeof hash <= size; at += sizeof hash)
        hash = (hash ^ hash >> 32 ^ load_le64(bytes + at)) * odd;
    return hash;
}

static struct kept **
bucket_of(uint64_t hash)
{
    return &buckets[hash >> (64 - BUCKET_BITS)];
}

static struct kept *
add(const void *bytes, size_t size, uint64_t hash)
{
    struct kept *kept = malloc(sizeof *kept + size);

    if (kept) {
        *kept = (struct kept){.next = *bucket_of(hash), .hash = hash, .size = size};
        memcpy(kept->bytes, bytes, size);
        *bucket_of(hash) = kept;
    }
    return kept;
}

struct kept *
kept_copy(const void *bytes, size_t size)
{
    uint64_t hash = hash_of(bytes, size);

    system_lock(&table_lock);
    struct kept *kept = *bucket_of(hash);

    while (kept &&
           (kept->hash != hash || kept->size != size || memcmp(kept->bytes, bytes, size) != 0))
        kept = kept->next;
    kept = kept ? kept : add(bytes, size, hash);
    if (kept)
        kept->references++;
    system_unlock(&table_lock);
    return kept;
}

struct kept *
kept_hold(struct kept *kept)
{
    if (kept) {
        system_lock(&table_lock);
        kept->references++;
        system_unlock(&table_lock);
    }
    return kept;
}

void
kept_release(struct kept *kept)
{
    if (!kept)
        return;
    system_lock(&table_lock);
    if (--kept->references == 0) {
        struct kept **link = bucket_of(kept->hash);

        while (*link != kept)
            link = &(*link)->next;
        *link = kept->next;
        free(kept);
    }
    system_unlock(&table_lock);
}
