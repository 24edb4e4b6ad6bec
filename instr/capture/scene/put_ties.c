/* A build's place among the rays is the count of queries that the GPU saw when it got there. */
#include <stdlib.h>
#include <string.h>

#include "instr/capture/scene/parts.h"

/* The queries before `from` came before the build, and those from `to` on after it. */
struct build_place {
    uint32_t from, to;
};

/* On another queue, it is only known to belong with the segment that was open.  If its address is
 * new, no ray can have traced what was there before. */
static struct build_place
place_of(const struct scene_build *build, const struct timeline *timeline)
{
    struct build_place place = {0, 0};

    if (build->began < timeline->book->capture_began)
        return place;
    if (build->has_place && build->receipt->has_run) {
        place.from = place.to = build->receipt->queries & ~timeline->first_wanted;
    } else {
        place.from = build->segment ? timeline->segments[build->segment - 1].end : 0;
        place.to = build->replaces ? timeline->segments[build->segment].end : place.from;
    }
    return place;
}

/* Where builds ran in another order than they were recorded in, the rays between are in doubt. */
static void
place_builds(struct build_list list, const struct timeline *timeline, struct build_place *places)
{
    for (size_t i = 0; i < list.count; i++) {
        places[i] = place_of(list.builds[i], timeline);
        if (i && places[i].to < places[i - 1].to)
            places[i].to = places[i - 1].to;
    }
    for (size_t i = list.count; i-- > 1;) {
        if (places[i - 1].from > places[i].from)
            places[i - 1].from = places[i].from;
    }
}

/* The builds that have run at some point, and which of them may be traced. */
struct sweep {
    struct build_list list;
    size_t done;
    uint32_t *tops; /* their places in the list */
    size_t top_count;
};

static void
pass_build(struct sweep *sweep)
{
    const struct scene_build *build = sweep->list.builds[sweep->done];

    for (size_t i = 0; i < sweep->top_count; i++) {
        if (sweep->list.builds[sweep->tops[i]]->address == build->address)
            sweep->tops[i] = sweep->tops[--sweep->top_count];
    }
    if (build->is_top)
        sweep->tops[sweep->top_count++] = (uint32_t)sweep->done;
    sweep->done++;
}

/* Fills in the tie's doubt and build. */
static void
choose_top(const struct sweep *sweep, uint64_t address, uint32_t *tie)
{
    tie[TIE_DOUBT] = !address && sweep->top_count > 1 ? DOUBT_SEVERAL : DOUBT_UNRECORDED;
    for (size_t i = 0; tie[TIE_DOUBT] == DOUBT_UNRECORDED && i < sweep->top_count; i++) {
        const struct scene_build *top = sweep->list.builds[sweep->tops[i]];

        if ((!address || top->address == address) && level_of(top) == LEVEL_TOP) {
            tie[TIE_DOUBT] = DOUBT_NONE;
            tie[TIE_BUILD] = sweep->tops[i] + 1;
        }
    }
}

static void
sweep_log(struct dump_writer *writer, struct sweep *sweep, const struct build_place *places,
          const struct timeline *timeline)
{
    const struct traced_segment *segment = timeline->segments;
    uint32_t before[TIE_WORDS] = {0};

    for (uint32_t at = 0; segment < timeline->segments + timeline->segment_count;) {
        uint32_t tie[TIE_WORDS] = {0}, next = UINT32_MAX;

        if (segment->end <= at) {
            segment++;
            continue;
        }
        while (sweep->done < sweep->list.count && places[sweep->done].to <= at)
            pass_build(sweep);

        bool is_unordered = sweep->done < sweep->list.count && places[sweep->done].from <= at;

        if (sweep->done < sweep->list.count)
            next = is_unordered ? places[sweep->done].to : places[sweep->done].from;
        if (is_unordered || timeline->book->has_lost)
            tie[TIE_DOUBT] = is_unordered ? DOUBT_UNORDERED : DOUBT_UNRECORDED;
        else
            choose_top(sweep, segment->structure, tie);
        tie[TIE_SEEN] = (uint32_t)sweep->done;
        tie[TIE_QUERIES] = before[TIE_QUERIES];
        if (memcmp(tie, before, sizeof tie) != 0) {
            tie[TIE_QUERIES] = at;
            dump_put_tie(writer, tie, "");
            memcpy(before, tie, sizeof tie);
        }
        at = next < segment->end ? next : segment->end;
    }
}

bool
put_ties(struct dump_writer *writer, struct build_list list, const struct timeline *timeline)
{
    struct build_place *places = (struct build_place *)calloc(list.count + 1, sizeof *places);
    struct sweep sweep = {list, 0, (uint32_t *)calloc(list.count + 1, sizeof(uint32_t)), 0};
    bool ok = places && sweep.tops;

    if (ok) {
        place_builds(list, timeline, places);
        sweep_log(writer, &sweep, places, timeline);
    }
    free(sweep.tops);
    free(places);
    return ok;
}
