/* The tables of totals in schema/tables.sql. */
#include <math.h>

#include "decode/base/number.h"
#include "decode/store/store.h"

static void
insert_group(struct insert *insert, const struct tally *tally, const char *const *how_words)
{
    insert_integer(insert, tally->key.segment);
    insert_integer(insert, tally->key.site);
    insert_integer(insert, tally->key.flags);
    insert_integer_if(insert, !tally->key.lacks_mask, tally->key.mask);
    insert_word(insert, outcome_words[tally->key.what]);
    insert_word(insert, how_words[tally->key.how]);
    insert_integer(insert, tally->key.has_nan);
    insert_integer(insert, tally->records);
}

static void
insert_extent(struct insert *insert, const struct extent *extent)
{
    bool has_length = extent->least_length <= extent->greatest_length;

    insert_real_if(insert, has_length, has_length ? sqrt(extent->least_length) : 0);
    insert_real_if(insert, has_length, has_length ? sqrt(extent->greatest_length) : 0);
    for (enum tally_measure i = 0; i < MEASURE_COUNT; i++) {
        float least = extent->least[i], greatest = extent->greatest[i];

        insert_real_if(insert, least <= greatest, decimal_of_float(least));
        insert_real_if(insert, least <= greatest, decimal_of_float(greatest));
    }
    insert_real_if(insert, extent->greatest_origin >= 0, extent->greatest_origin);
}

static void
insert_aims(struct insert *insert, const struct store *store)
{
    insert_into(insert, "pixlog_aim");
    array_for (const struct aim, aim, &store->aims) {
        insert_integer(insert, aim->segment);
        insert_integer(insert, aim->site);
        for (size_t axis = 0; axis < 3; axis++)
            insert_real_if(insert, true, aim->at[axis]);
        insert_real_if(insert, true, aim->radius);
    }
}

static void
insert_totals(struct insert *insert, const struct totals *totals)
{
    insert_into(insert, "query_totals");
    keyed_for (const struct tally, tally, &totals->records[QUERIES]) {
        insert_group(insert, tally, reason_words);
        for (size_t i = 0; i < SUM_CONTINUING; i++)
            insert_integer(insert, tally->sums[i]);
        insert_extent(insert, &tally->extent);
    }
    insert_into(insert, "candidate_totals");
    keyed_for (const struct tally, tally, &totals->records[CANDIDATES]) {
        insert_group(insert, tally, link_words);
        insert_integer(insert, tally->sums[SUM_COMMITTED]);
        insert_integer(insert, tally->sums[SUM_OF_PIPELINE]);
    }
    insert_into(insert, "pixlog_shader_totals");
    keyed_for (const struct tally, tally, &totals->shaders) {
        insert_integer(insert, tally->key.segment);
        insert_integer(insert, tally->key.site);
        insert_integer(insert, tally->key.flags);
        insert_word(insert, tally->key.how ? decision_words[tally->key.what] : NULL);
        insert_integer(insert, tally->records);
    }
    insert_into(insert, "instance_totals");
    keyed_for (const struct tally, tally, &totals->instances) {
        insert_integer(insert, tally->key.site);
        insert_integer_if(insert, tally->key.segment != UINT32_MAX, tally->key.segment);
        insert_integer(insert, tally->records);
    }
}

static void
insert_site_segments(struct insert *insert, struct store *store)
{
    keyed_for (const struct tally, tally, &store->totals.records[QUERIES]) {
        struct site_segment *group =
            keyed_get(&store->site_segments, sizeof *group,
                      (uint32_t[]){tally->key.segment, tally->key.site, 0}, &(bool){false});

        if (!group) {
            insert->result = SQLITE_NOMEM;
            return;
        }
        group->rays += tally->records;
        group->hits += outcome_is_hit(tally->key.what) ? tally->records : 0;
        group->unknown += tally->key.what == OUTCOME_UNKNOWN ? tally->records : 0;
        group->masked += tally->key.mask || tally->key.lacks_mask ? 0 : tally->records;
        group->continuing += tally->sums[SUM_CONTINUING];
        group->greatest_x = (uint32_t)max_size(group->greatest_x, tally->extent.greatest_x);
        group->greatest_y = (uint32_t)max_size(group->greatest_y, tally->extent.greatest_y);
    }
    insert_into(insert, "pixlog_site_segment");
    keyed_for (const struct site_segment, group, &store->site_segments) {
        insert_integer(insert, group->segment);
        insert_integer(insert, group->site);
        insert_integer(insert, group->rays);
        insert_integer(insert, group->hits);
        insert_integer(insert, group->unknown);
        insert_integer(insert, group->masked);
        insert_real_if(insert, true, group->size);
        insert_integer(insert, (int64_t)group->greatest_x + 1);
        insert_integer(insert, (int64_t)group->greatest_y + 1);
        insert_integer(insert, group->continuing);
    }
}

struct site_kind {
    uint32_t segment, site, kind; /* its key */
    uint32_t candidates, unlinked, orphans, sums[CANDIDATE_SUM_COUNT];
};

static bool
add_to_site_kind(struct keyed *kinds, const struct tally *tally)
{
    struct site_kind *group = keyed_get(
        kinds, sizeof *group, (uint32_t[]){tally->key.segment, tally->key.site, tally->key.what},
        &(bool){false});

    if (!group)
        return false;
    group->candidates += tally->records;
    group->unlinked += tally->key.how > LINK_INFERRED ? tally->records : 0;
    group->orphans += tally->key.how == LINK_ORPHAN ? tally->records : 0;
    for (size_t i = 0; i < CANDIDATE_SUM_COUNT; i++)
        group->sums[i] += tally->sums[i];
    return true;
}

static void
insert_site_kinds(struct insert *insert, const struct totals *totals)
{
    struct keyed kinds = {0};

    keyed_for (const struct tally, tally, &totals->records[CANDIDATES]) {
        if (!add_to_site_kind(&kinds, tally))
            insert->result = SQLITE_NOMEM;
    }
    insert_into(insert, "pixlog_site_kind");
    keyed_for (const struct site_kind, group, &kinds) {
        insert_integer(insert, group->segment);
        insert_integer(insert, group->site);
        insert_word(insert, outcome_words[group->kind]);
        insert_integer(insert, group->candidates);
        insert_integer(insert, group->unlinked);
        insert_integer(insert, group->orphans);
        insert_integer(insert, group->sums[SUM_DETAILED]);
        insert_integer(insert, group->sums[SUM_IS_HIT] || group->sums[SUM_COMMITTED]);
        insert_integer(insert, group->sums[SUM_PASSED_OVER] > 0);
        insert_integer(insert, group->sums[SUM_OF_PIPELINE] > 0);
    }
    keyed_release(&kinds);
}

void
store_totals(struct store *store, struct insert *insert)
{
    insert_totals(insert, &store->totals);
    insert_site_segments(insert, store);
    insert_site_kinds(insert, &store->totals);
    insert_aims(insert, store);
}
