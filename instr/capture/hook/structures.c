#include "instr/capture/hook/structures.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "instr/format/hash.h"

/* What one run of a build gathered.  The build's next run gathers over it. */
struct run {
    struct build *build; /* NULL if unknown */
    uint64_t moment;
};

/* The result of a run, for as long as it is at its address. */
struct structure {
    struct structure *next, *older, *newer; /* the first has the same hash */
    struct structure *next_top;
    struct build *command;
    uint64_t moment;
    uint64_t extent, additions; /* no other started within that, when there had been so many */
    struct run inputs;          /* the command's, or those that it copies */
    struct run origin; /* if those are an update's: the full build that its line started from */
    uint32_t number;   /* in the dump */
    bool may_be_top, is_written;
};

static struct run
hold_run(struct run run)
{
    build_hold(run.build);
    return run;
}

static const struct scene_build *
gathered_by(struct run run)
{
    return run.build && run.build->latest_run == run.moment ? &run.build->gathered : NULL;
}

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
    if (structure->may_be_top) {
        structure->next_top = all->tops;
        all->tops = structure;
    }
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
    for (struct structure **link = &all->tops; structure->may_be_top && *link;
         link = &(*link)->next_top) {
        if (*link == structure) {
            *link = structure->next_top;
            break;
        }
    }
    build_drop(structure->command);
    build_drop(structure->inputs.build);
    build_drop(structure->origin.build);
    free(structure);
}

static void
vacate(struct structures *all, struct structure *structure)
{
    if (structure->is_written && all->vacated_count == all->vacated_capacity) {
        uint64_t *more = realloc(all->vacated, (2 * all->vacated_count + 16) * sizeof *more);

        if (more) {
            all->vacated = more;
            all->vacated_capacity = 2 * all->vacated_count + 16;
        } else {
            all->has_lost = true;
        }
    }
    if (structure->is_written && all->vacated_count < all->vacated_capacity)
        all->vacated[all->vacated_count++] = structure->command->gathered.address;
    forget(all, structure);
}

static void
sweep(struct structures *all)
{
    uint64_t ended = homes_ended();

    if (ended == all->homes_ended)
        return;
    all->homes_ended = ended;
    for (struct structure *each = all->oldest, *newer; each; each = newer) {
        newer = each->newer;
        if (home_has_ended(each->command->home))
            vacate(all, each);
    }
}

/* What was deserialized, or copied from nothing known, may be of either level. */
static void
find_inputs(const struct structures *all, struct structure *made, bool is_gathered_over)
{
    const struct scene_build *gathered = &made->command->gathered;
    const struct structure *source = find(all, made->command->source);

    if (gathered->action == ACTION_BUILD || gathered->action == ACTION_UPDATE) {
        made->may_be_top = gathered->is_top;
        if (!is_gathered_over && gathered->receipt && gathered->receipt->has_run)
            made->inputs.build = build_hold(made->command);
        if (source && source->inputs.build)
            made->origin =
                hold_run(source->inputs.build->gathered.action == ACTION_BUILD ? source->inputs
                                                                               : source->origin);
    } else if (source) {
        made->may_be_top = source->may_be_top;
        made->inputs = hold_run(source->inputs);
        made->origin = hold_run(source->origin);
    }
}

/* By whichever takes fewer steps. */
static void
vacate_within(struct structures *all, uint64_t address, uint64_t extent)
{
    if (extent / STRUCTURE_ALIGNMENT > all->count) {
        for (struct structure *each = all->oldest, *newer; each; each = newer) {
            newer = each->newer;
            if (each->command->gathered.address - address - 1 < extent - 1)
                vacate(all, each);
        }
        return;
    }
    for (uint64_t at = STRUCTURE_ALIGNMENT; at < extent; at += STRUCTURE_ALIGNMENT) {
        struct structure *inside = find(all, address + at);

        if (inside)
            vacate(all, inside);
    }
}

/* What is built again in its place in every frame seldom has anything new to overwrite. */
static void
forget_overwritten(struct structures *all, struct structure *made)
{
    uint64_t address = made->command->gathered.address;
    struct structure *replaced = find(all, address);

    if (replaced && replaced->extent >= made->extent &&
        !additions_may_be_within(&all->additions, replaced->additions, address, replaced->extent))
        made->extent = replaced->extent;
    else
        vacate_within(all, address, made->extent);
    if (replaced)
        forget(all, replaced);
    else
        additions_add(&all->additions, address);
    made->additions = all->additions.count;
}

static void
run_build(struct structures *all, struct build *build, size_t place)
{
    struct structure *made = make_room(all) ? malloc(sizeof *made) : NULL;

    build->latest_run = ++all->moment;
    if (!made) {
        all->has_lost = true;
        return;
    }
    *made = (struct structure){.command = build_hold(build),
                               .moment = all->moment,
                               .extent = build->gathered.extent,
                               .inputs.moment = all->moment,
                               .may_be_top = true};
    find_inputs(all, made, place < build->last_place);
    build_leave_source(build);
    if (home_has_ended(build->home))
        all->homes_ended = 0; /* the last sweep came too soon for it */
    forget_overwritten(all, made);
    add(all, made);
}

void
structures_build(struct structures *structures, const struct launch_list *list, size_t first,
                 size_t end)
{
    system_lock(&structures->lock);
    for (size_t i = 0; !first && end && i < list->build_count; i++)
        list->builds[i]->last_place = i;
    for (size_t i = first; i < end; i++)
        run_build(structures, list->builds[i], i);
    if (structures->count > structures->count_at_sweep + structures->count_at_sweep / 8) {
        sweep(structures);
        structures->count_at_sweep = structures->count;
    }
    system_unlock(&structures->lock);
}

static void
read_own_name(const struct build *build, char name[NAME_BYTES])
{
    home_read_name(build->home, name);
    if (!*name && build->gathered.name)
        snprintf(name, NAME_BYTES, "%s", build->gathered.name);
}

/* A copy without a name has its original's. */
static void
read_name(const struct structure *structure, char name[NAME_BYTES])
{
    read_own_name(structure->command, name);
    if (!*name && structure->inputs.build)
        read_own_name(structure->inputs.build, name);
}

/* A copy loses its inputs if their build runs again before the copy is written. */
static void
put_unwritten(struct structures *all, struct dump_writer *writer)
{
    for (struct structure *each = all->oldest_unwritten; each; each = each->newer) {
        struct streamed_build build = {&each->command->gathered,  gathered_by(each->inputs),
                                       gathered_by(each->origin), each->moment,
                                       each->inputs.moment,       ""};

        each->is_written = true;
        read_name(each, build.name);
        each->number = scene_stream_put(&all->stream, &build, writer);
        if (!each->number)
            all->has_lost = true;
        if (!build.inputs || build.inputs->level != LEVEL_TOP)
            each->number = 0; /* no rays can be tied to it */
    }
    all->oldest_unwritten = NULL;
}

/* For a site whose binding says nothing: the one that the launch binds, or else the only one. */
static enum tie_doubt
presume_top(const struct structures *all, const struct bindings *bindings, uint32_t *number)
{
    const struct structure *top = NULL;
    bool has_null = false;

    for (size_t i = 0; i < bindings->count; i++) {
        const struct structure *bound = find(all, bindings->items[i].address);

        has_null |= !bindings->items[i].address;
        if (!bound || !bound->may_be_top)
            continue;
        if (top && top != bound)
            return DOUBT_SEVERAL;
        top = bound;
    }
    if (!top && has_null)
        return DOUBT_UNRECORDED;
    if (!top && all->tops && all->tops->next_top)
        return DOUBT_SEVERAL;
    top = top ? top : all->tops;
    *number = top ? top->number : 0;
    return *number ? DOUBT_NONE : DOUBT_UNRECORDED;
}

static void
put_binding(const struct structures *all, const char *name, uint64_t address,
            struct dump_writer *writer)
{
    const struct structure *bound = find(all, address);
    uint32_t tie[TIE_WORDS] = {
        [TIE_BUILD] = bound ? bound->number : 0, [TIE_SEEN] = all->stream.build_count};

    if (!tie[TIE_BUILD])
        tie[TIE_DOUBT] = address == ADDRESS_UNKNOWN ? DOUBT_SEVERAL
                         : address                  ? DOUBT_UNRECORDED
                                                    : DOUBT_NULL;
    dump_put_tie(writer, tie, name);
}

/* A shader that makes a structure from an address logs these bits of it as its index. */
static void
put_address(const struct structures *all, uint64_t address, struct dump_writer *writer)
{
    char name[SCENE_MAX_BINDING_BYTES + 1];

    snprintf(name, sizeof name, "address[%" PRIu32 "]", (uint32_t)(address / STRUCTURE_ALIGNMENT));
    put_binding(all, name, address, writer);
}

static void
put_bindings(const struct structures *all, const struct bindings *bindings,
             struct dump_writer *writer)
{
    for (size_t i = 0; i < bindings->count; i++)
        put_binding(all, bindings->items[i].name, bindings->items[i].address, writer);
    if (!bindings->has_addresses)
        return;
    put_address(all, 0, writer);
    for (const struct structure *top = all->tops; top; top = top->next_top) {
        if (top->number)
            put_address(all, top->command->gathered.address, writer);
    }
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
    if (scene_stream_open(&all->stream, writer)) {
        all->oldest_unwritten = all->oldest;
        all->vacated_count = 0;
        for (struct structure *each = all->oldest; each; each = each->newer)
            each->is_written = false;
    }
    sweep(all);
    for (; all->vacated_count; all->vacated_count--) {
        if (!scene_stream_vacate(&all->stream, all->vacated[all->vacated_count - 1], writer))
            all->has_lost = true;
    }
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
        tie[TIE_DOUBT] = structures->has_lost ? DOUBT_UNRECORDED
                         : launch->spans_builds
                             ? DOUBT_UNORDERED
                             : presume_top(structures, &launch->bindings, &tie[TIE_BUILD]);
        dump_put_tie(writer, tie, "");
        if (!structures->has_lost && !launch->spans_builds)
            put_bindings(structures, &launch->bindings, writer);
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
    free(structures->vacated);
    free(structures->buckets);
    scene_stream_release(&structures->stream);
}
