#include "instr/capture/hook/structures.h"

#include <stdlib.h>

#include "instr/format/hash.h"

/* One run of a build, for as long as its result is at its address. */
struct structure {
    struct structure *next, *older, *newer; /* the first has the same hash */
    struct build *command;
    struct build *inputs; /* the command, or the build that it copies; NULL if unknown */
    uint64_t moment, inputs_moment;
    uint32_t number; /* in the dump */
    bool may_be_top;
};

static struct structure **
link_to(const struct structures *all, uint64_t address)
{
    struct structure **link = &all->buckets[hash_word(0, address) % all->bucket_count];

    while (*link && (*link)->command->gathered.address != address)
        link = &(*link)->next;
    return link;
}

static struct structure *
find(const struct structures *all, uint64_t address)
{
    return all->count ? *link_to(all, address) : NULL;
}

static bool
make_room(struct structures *all)
{
    if (all->count < all->bucket_count)
        return true;

    struct structure **buckets = calloc(2 * all->count + 16, sizeof(struct structure *));

    if (!buckets)
        return false;
    free(all->buckets);
    all->buckets = buckets;
    all->bucket_count = 2 * all->count + 16;
    for (struct structure *each = all->oldest; each; each = each->newer) {
        each->next = NULL;
        *link_to(all, each->command->gathered.address) = each;
    }
    return true;
}

static void
add(struct structures *all, struct structure *structure)
{
    uint64_t address = structure->command->gathered.address;

    *link_to(all, address) = structure;
    structure->older = all->newest;
    *(all->newest ? &all->newest->newer : &all->oldest) = structure;
    all->newest = structure;
    if (!all->oldest_unwritten)
        all->oldest_unwritten = structure;
    all->count++;
    all->top_count += structure->may_be_top;
    all->sum_of_tops += structure->may_be_top ? address : 0;
}

static void
forget(struct structures *all, struct structure *structure)
{
    uint64_t address = structure->command->gathered.address;

    *link_to(all, address) = structure->next;
    *(structure->older ? &structure->older->newer : &all->oldest) = structure->newer;
    *(structure->newer ? &structure->newer->older : &all->newest) = structure->older;
    if (all->oldest_unwritten == structure)
        all->oldest_unwritten = structure->newer;
    all->count--;
    all->top_count -= structure->may_be_top;
    all->sum_of_tops -= structure->may_be_top ? address : 0;
    build_drop(structure->command);
    build_drop(structure->inputs);
    free(structure);
}

static void
sweep(struct structures *all)
{
    for (struct structure *each = all->oldest, *newer; each; each = newer) {
        newer = each->newer;
        if (each->command->home && each->command->home->is_gone)
            forget(all, each);
    }
    all->count_at_sweep = all->count;
}

/* What was deserialized, or copied from nothing known, may be of either level. */
static void
find_inputs(const struct structures *all, struct structure *made)
{
    const struct scene_build *gathered = &made->command->gathered;
    const struct structure *source = find(all, made->command->source);

    if (gathered->action == ACTION_BUILD || gathered->action == ACTION_UPDATE) {
        made->may_be_top = gathered->is_top;
        if (gathered->receipt && gathered->receipt->has_run)
            made->inputs = build_hold(made->command);
    } else if (source) {
        made->may_be_top = source->may_be_top;
        made->inputs = build_hold(source->inputs);
        made->inputs_moment = source->inputs_moment;
    }
}

static void
run_build(struct structures *all, struct build *build)
{
    struct structure *made = make_room(all) ? malloc(sizeof *made) : NULL;
    struct structure *replaced = find(all, build->gathered.address);

    build->latest_run = ++all->moment;
    if (!made) {
        all->has_lost = true;
        return;
    }
    *made = (struct structure){.command = build_hold(build),
                               .moment = all->moment,
                               .inputs_moment = all->moment,
                               .may_be_top = true};
    find_inputs(all, made);
    if (replaced)
        forget(all, replaced);
    add(all, made);
}

void
structures_build(struct structures *structures, const struct launch_list *list, size_t first,
                 size_t end)
{
    system_lock(&structures->lock);
    for (size_t i = first; i < end; i++)
        run_build(structures, list->builds[i]);
    if (structures->count > structures->count_at_sweep + structures->count_at_sweep / 8)
        sweep(structures);
    system_unlock(&structures->lock);
}

/* A copy loses its inputs if their build runs again before the copy is written. */
static void
put_unwritten(struct structures *all, struct dump_writer *writer)
{
    for (struct structure *each = all->oldest_unwritten; each; each = each->newer) {
        struct streamed_build build = {&each->command->gathered, NULL, each->moment,
                                       each->inputs_moment};

        if (each->inputs && each->inputs->latest_run == each->inputs_moment)
            build.inputs = &each->inputs->gathered;
        each->number = scene_stream_put(&all->stream, &build, writer);
        if (!each->number)
            all->has_lost = true;
        if (!build.inputs || build.inputs->level != LEVEL_TOP)
            each->number = 0; /* no rays can be tied to it */
    }
    all->oldest_unwritten = NULL;
}

/* The one that the launch has among its root arguments, or else the only one that there is. */
static enum tie_doubt
find_top(const struct structures *all, const struct launch *launch, uint32_t *number)
{
    const struct structure *top = NULL;

    for (size_t i = 0; i < LAUNCH_VIEWS; i++) {
        const struct structure *viewed = find(all, launch->views[i]);

        if (!viewed || !viewed->may_be_top)
            continue;
        if (top && top != viewed)
            return DOUBT_SEVERAL;
        top = viewed;
    }
    if (!top && launch->has_null_view)
        return DOUBT_UNRECORDED; /* tracing that is a legal miss */
    if (!top && all->top_count > 1)
        return DOUBT_SEVERAL;
    top = top ? top : find(all, all->sum_of_tops);
    *number = top ? top->number : 0;
    return *number ? DOUBT_NONE : DOUBT_UNRECORDED;
}

void
structures_sweep(struct structures *structures)
{
    system_lock(&structures->lock);
    sweep(structures);
    system_unlock(&structures->lock);
}

bool
structures_would_lose(struct structures *structures, const struct launch_list *list)
{
    bool would = false;

    system_lock(&structures->lock);
    for (size_t i = list->count ? list->items[0].builds_before : 0; i < list->build_count; i++)
        would |= list->builds[i]->latest_run != 0;
    system_unlock(&structures->lock);
    return would;
}

static void
flush(struct structures *all, struct dump_writer *writer)
{
    if (scene_stream_open(&all->stream, writer))
        all->oldest_unwritten = all->oldest;
    if (all->top_count > 1 || all->oldest_unwritten == all->oldest)
        sweep(all);
    put_unwritten(all, writer);
}

void
structures_flush(struct structures *structures, struct dump_writer *writer)
{
    system_lock(&structures->lock);
    flush(structures, writer);
    system_unlock(&structures->lock);
}

void
structures_put(struct structures *structures, const struct launch *launch,
               struct dump_writer *writer)
{
    uint32_t tie[TIE_WORDS] = {0};

    system_lock(&structures->lock);
    if (structures->moment) {
        flush(structures, writer);
        tie[TIE_SEEN] = structures->stream.build_count;
        tie[TIE_DOUBT] = structures->has_lost   ? DOUBT_UNRECORDED
                         : launch->spans_builds ? DOUBT_UNORDERED
                                                : find_top(structures, launch, &tie[TIE_BUILD]);
        dump_put_tie(writer, tie);
    }
    system_unlock(&structures->lock);
}

void
structures_release(struct structures *structures)
{
    for (struct structure *each = structures->oldest, *newer; each; each = newer) {
        newer = each->newer;
        forget(structures, each);
    }
    free(structures->buckets);
    scene_stream_release(&structures->stream);
}
