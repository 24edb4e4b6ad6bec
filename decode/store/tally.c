#include "decode/store/tally.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static inline uint32_t *
find_slot(const struct tallies *tallies, struct tally_key key)
{
    const uint64_t golden = UINT64_C(0x9E3779B97F4A7C15);
    uint64_t hash = ((uint64_t)key.site_and_flags << 32 | key.detail) * golden;

    hash = (hash ^ hash >> 32 ^ key.segment) * golden >> 32;
    for (;; hash++) {
        uint32_t *slot = &tallies->slots[hash & (tallies->slot_count - 1)];

        if (!*slot || memcmp(&tallies->groups.items[*slot - 1].key, &key, sizeof key) == 0)
            return slot;
    }
}

static bool
grow_slots(struct tallies *tallies)
{
    size_t count = max_size(256, 2 * tallies->slot_count);
    uint32_t *slots = calloc(count, sizeof *slots);

    if (!slots)
        return false;
    free(tallies->slots);
    tallies->slots = slots;
    tallies->slot_count = count;
    for (uint32_t i = 0; i < tallies->groups.count; i++)
        *find_slot(tallies, tallies->groups.items[i].key) = i + 1;
    return true;
}

static bool
add_group(struct tallies *tallies, struct tally_key key, uint32_t id)
{
    struct tally tally = {.key = key, .first_id = id};

    for (size_t i = 0; i < MEASURE_COUNT; i++) {
        tally.least[i] = INFINITY;
        tally.greatest[i] = -INFINITY;
    }
    return array_push(&tallies->groups, tally);
}

struct tally *
tallies_count(struct tallies *tallies, struct tally_key key, uint32_t id)
{
    if (2 * tallies->groups.count >= tallies->slot_count && !grow_slots(tallies))
        return NULL;

    uint32_t *slot = find_slot(tallies, key);

    if (!*slot) {
        if (!add_group(tallies, key, id))
            return NULL;
        *slot = (uint32_t)tallies->groups.count;
    }

    struct tally *tally = &tallies->groups.items[*slot - 1];

    tally->records++;
    tally->last_id = id;
    return tally;
}

bool
tallies_merge(struct tallies *tallies, struct tallies *later)
{
    array_for (const struct tally, part, &later->groups) {
        struct tally *whole = tallies_count(tallies, part->key, part->first_id);

        if (!whole)
            return false;
        whole->records += part->records - 1;
        whole->last_id = part->last_id;
        for (size_t i = 0; i < SUM_COUNT; i++)
            whole->sums[i] += part->sums[i];
        tally_widen(whole, part->least, part->greatest);
    }
    later->groups.count = 0;
    if (later->slots)
        memset(later->slots, 0, later->slot_count * sizeof *later->slots);
    return true;
}

void
tallies_release(struct tallies *tallies)
{
    free(tallies->groups.items);
    free(tallies->slots);
}
