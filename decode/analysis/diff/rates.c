#include "decode/analysis/diff/rates.h"

#include <stdlib.h>

#include "decode/analysis/diff/proportions.h"

/* The object that stands for every hit.  It alone has the sums of the site's rays. */
#define ANY_HIT UINT32_MAX

struct object_rate {
    uint32_t site_key, object, unused;
    uint32_t batch_hits;
    struct proportion sides[SIDES];
};

static void
end_batch(struct rates *rates)
{
    double rays = rates->batch_rays;

    array_for (const size_t, place, &rates->batch_objects) {
        struct object_rate *rate = (struct object_rate *)rates->objects.items + *place;
        struct proportion *sums = &rate->sides[rates->batch.side];
        double hits = rate->batch_hits;

        sums->hits += hits;
        sums->hits_squared += hits * hits;
        sums->products += hits * rays;
        if (rate->object == ANY_HIT) {
            sums->rays += rays;
            sums->rays_squared += rays * rays;
        }
        rate->batch_hits = 0;
    }
    rates->batch_objects.count = rates->batch_rays = 0;
}

static bool
count_object(struct rates *rates, uint32_t object, bool is_hit)
{
    bool is_new;
    struct object_rate *rate = keyed_get(&rates->objects, sizeof *rate,
                                         (uint32_t[]){rates->batch.site_key, object, 0}, &is_new);

    if (!rate)
        return false;

    bool is_first = object == ANY_HIT ? !rates->batch_rays : !rate->batch_hits;

    rate->batch_hits += is_hit;
    return !is_first || array_push(&rates->batch_objects,
                                   (size_t)(rate - (struct object_rate *)rates->objects.items));
}

bool
rates_add(struct rates *rates, const struct match *match)
{
    enum side side = match->rays[SIDE_A] ? SIDE_A : SIDE_B;
    const uint32_t *word = match->rays[side]->word;
    const struct rate_batch batch = {
        side, match->site_key, word[SLOT_SEGMENT], {word[SLOT_X], word[SLOT_Y], word[SLOT_Z]}};
    uint32_t object = object_of(match->rays[side]);

    if (memcmp(&batch, &rates->batch, sizeof batch) != 0)
        end_batch(rates);
    rates->batch = batch;
    /* An instance is one object, whatever kind of primitive was hit. */
    if (object_is_hit(object))
        object = OUTCOME_TRIANGLE << INSTANCE_BITS | word[SLOT_INSTANCE];

    bool ok = count_object(rates, ANY_HIT, outcome_is_hit(word[SLOT_OUTCOME])) &&
              (word[SLOT_OUTCOME] == OUTCOME_MISS || count_object(rates, object, true));

    rates->batch_rays++;
    return ok;
}

static void
write_rate(struct writer *writer, const struct rates *rates, const struct object_rate *rate,
           double limit)
{
    const struct object_rate *site =
        keyed_find(&rates->objects, sizeof *rate, (uint32_t[]){rate->site_key, ANY_HIT, 0});
    struct insert *insert = &writer->insert;
    struct proportion pair[SIDES];

    insert_integer(insert, rate->site_key);
    insert_integer_if(insert, object_is_hit(rate->object), object_instance(rate->object));
    if (rate == site)
        insert_string(insert, NULL);
    else
        write_object(writer, rate->sides[SIDE_A].hits > 0 ? SIDE_A : SIDE_B, rate->site_key, 0,
                     rate->object);
    for (enum side side = 0; side < SIDES; side++) {
        pair[side] = rate->sides[side];
        pair[side].rays = site->sides[side].rays;
        pair[side].rays_squared = site->sides[side].rays_squared;
        insert_integer(insert, (int64_t)pair[side].rays);
        insert_integer(insert, (int64_t)pair[side].hits);
    }

    struct judgement judgement = proportions_judge(pair, limit);

    insert_integer(insert, judgement.differs);
    insert_real_if(insert, true, judgement.detectable);
}

bool
rates_store(struct rates *rates, struct pixlog_analysis *const traces[SIDES], bool has_maps,
            error_report *error)
{
    double limit = proportions_limit(rates->objects.count);
    struct writer writer;

    if (!analysis_forget(traces[SIDE_A], "pixlog_rates", error) ||
        !sql_run(traces[SIDE_A]->db, error,
                 "CREATE TEMP TABLE pixlog_rates (key INTEGER, instance, object, rays_a, hits_a, "
                 "rays_b, "
                 "hits_b, differs, detectable)"))
        return false;
    if (!writer_start(&writer, traces, has_maps, error))
        return writer_finish(&writer, false, error);
    end_batch(rates);
    insert_into(&writer.insert, "pixlog_rates");
    keyed_for (const struct object_rate, rate, &rates->objects)
        write_rate(&writer, rates, rate, limit);
    return writer_finish(&writer, true, error);
}

void
rates_release(struct rates *rates)
{
    keyed_release(&rates->objects);
    free(rates->batch_objects.items);
}
