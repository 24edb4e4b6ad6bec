#include "instr/capture/scene/builds.h"

#include "instr/capture/copy.h"
#include "instr/format/hash.h"

static struct scene_build **
link_to(const struct build_book *book, uint64_t address)
{
    struct scene_build **link = &book->buckets[hash_word(0, address) & (book->bucket_count - 1)];

    while (*link && (*link)->address != address)
        link = &(*link)->next;
    return link;
}

static bool
grow_buckets(struct build_book *book)
{
    struct scene_build **old = book->buckets;
    size_t old_count = book->bucket_count, count = old_count ? 2 * old_count : 64;
    struct scene_build **buckets = (struct scene_build **)calloc(count, sizeof *buckets);

    if (!buckets)
        return false;
    book->buckets = buckets;
    book->bucket_count = count;
    for (size_t i = 0; i < old_count; i++) {
        for (struct scene_build *build; (build = old[i]) != NULL;) {
            old[i] = build->next;
            build->next = NULL;
            *link_to(book, build->address) = build;
        }
    }
    free((void *)old);
    return true;
}

struct outcome
book_draft(struct build_book *book, uint32_t geometry_count, const char *name,
           struct scene_build **build)
{
    *build = NULL;
    if (geometry_count > SCENE_MAX_GEOMETRIES)
        return went_wrong(FAILURE_ARGUMENT, "the build has more geometries than DXR allows");
    if (book->current_count == book->bucket_count && !grow_buckets(book))
        return out_of_memory;

    struct scene_build *made = (struct scene_build *)calloc(
        1, sizeof *made + geometry_count * sizeof(struct gathered_geometry));

    if (!made || (name && (made->name = copy_string(name)) == NULL)) {
        free(made);
        return out_of_memory;
    }
    made->geometries = (struct gathered_geometry *)(void *)(made + 1);
    made->geometry_count = geometry_count;
    made->holders = 1;
    *build = made;
    return went_well;
}

void
book_drop(const struct build_book *book, struct scene_build *build)
{
    while (build && --build->holders == 0) {
        struct scene_build *held = build->original ? build->original : build->origin;

        if (build->storage)
            book->release_storage(build->storage);
        free(build->name);
        free(build);
        build = held;
    }
}

static bool
is_in_capture(const struct build_book *book, const struct scene_build *build)
{
    return build->began < book->capture_ended &&
           (!build->ended || build->ended > book->capture_began);
}

static void
queue_ended(struct build_book *book, struct scene_build *build)
{
    build->next = NULL;
    *(book->first_ended ? &book->last_ended->next : &book->first_ended) = build;
    book->last_ended = build;
}

/* Each build that ends looks at a few that did before, so none waits long and no call is slow. */
static void
drop_some_ended(struct build_book *book)
{
    for (int i = 0; i < 4 && book->first_ended; i++) {
        struct scene_build *build = book->first_ended;

        book->first_ended = build->next;
        if (build->receipt->has_run && !is_in_capture(book, build))
            book_drop(book, build);
        else
            queue_ended(book, build);
    }
}

static void
end_build_at(struct build_book *book, uint64_t address, uint64_t moment)
{
    struct scene_build **link = book->buckets ? link_to(book, address) : NULL;
    struct scene_build *build = link ? *link : NULL;

    if (!build)
        return;
    *link = build->next;
    book->current_count--;
    build->ended = moment;
    queue_ended(book, build);
    drop_some_ended(book);
}

static void
inherit(struct scene_build *build, struct scene_build *source)
{
    struct scene_build *inputs = source->original ? source->original : source;

    /* A name is not worth failing for. */
    if (!build->name && source->name)
        build->name = copy_string(source->name);
    if (build->action != ACTION_UPDATE) {
        build->is_top = source->is_top;
        build->original = inputs;
    } else if (inputs->action == ACTION_BUILD) {
        build->origin = inputs;
    } else {
        inputs = build->origin = inputs->origin;
    }
    if (inputs)
        inputs->holders++;
}

/* A capture is told by a build of nothing known, which runs when the culprit does. */
static void
overwrite(struct build_book *book, uint64_t address, struct scene_build *culprit)
{
    struct scene_build *nothing = NULL;

    end_build_at(book, address, ++book->moment);
    if (book->capture_ended != UINT64_MAX)
        return;
    (void)book_draft(book, 0, NULL, &nothing);
    if (!nothing) {
        book->has_lost = true;
        return;
    }
    nothing->address = address;
    nothing->level = LEVEL_UNKNOWN;
    nothing->has_place = culprit->has_place;
    nothing->segment = culprit->segment;
    nothing->receipt = culprit->receipt;
    nothing->origin = culprit; /* whose storage has that */
    culprit->holders++;
    nothing->replaces = true;
    nothing->began = nothing->ended = book->moment;
    queue_ended(book, nothing);
}

/* What is built again in its place in every frame seldom has anything new to overwrite. */
static void
end_overwritten(struct build_book *book, struct scene_build *build)
{
    const struct scene_build *replaced = *link_to(book, build->address);

    build->replaces = replaced != NULL;
    if (replaced && replaced->extent >= build->extent &&
        !additions_may_be_within(&book->additions, replaced->additions, build->address,
                                 replaced->extent)) {
        build->extent = replaced->extent;
    } else {
        for (uint64_t at = STRUCTURE_ALIGNMENT; at < build->extent; at += STRUCTURE_ALIGNMENT) {
            if (*link_to(book, build->address + at))
                overwrite(book, build->address + at, build);
        }
    }
    if (!build->replaces)
        additions_add(&book->additions, build->address);
    build->additions = book->additions.count;
}

void
book_add(struct build_book *book, struct scene_build *build, uint64_t source)
{
    struct scene_build *before = source ? *link_to(book, source) : NULL;

    if (before)
        inherit(build, before);
    else if (build->action == ACTION_COPY || build->action == ACTION_COMPACT)
        build->is_top = true;
    end_overwritten(book, build);
    build->began = ++book->moment;
    end_build_at(book, build->address, build->began);
    *link_to(book, build->address) = build;
    book->current_count++;
}

void
book_forget(struct build_book *book, uint64_t address)
{
    end_build_at(book, address, ++book->moment);
}

void
book_begin_capture(struct build_book *book)
{
    book->capture_began = ++book->moment;
    book->capture_ended = UINT64_MAX;
}

void
book_end_capture(struct build_book *book)
{
    book->capture_ended = ++book->moment;
}

static int
compare_builds(const void *first, const void *second)
{
    uint64_t a = (*(struct scene_build *const *)first)->began;
    uint64_t b = (*(struct scene_build *const *)second)->began;

    return (a > b) - (a < b);
}

/* Only counts them if `list` is NULL. */
static size_t
list_builds(const struct build_book *book, struct scene_build **list)
{
    size_t count = 0;

    for (size_t i = 0; i <= book->bucket_count; i++) {
        struct scene_build *build = i < book->bucket_count ? book->buckets[i] : book->first_ended;

        for (; build; build = build->next) {
            if (list)
                list[count] = build;
            count += is_in_capture(book, build);
        }
    }
    return count;
}

struct scene_build **
book_list(const struct build_book *book, size_t *count)
{
    struct scene_build **list =
        (struct scene_build **)calloc(list_builds(book, NULL) + 1, sizeof *list);

    *count = list ? list_builds(book, list) : 0;
    if (list)
        qsort((void *)list, *count, sizeof *list, compare_builds);
    return list;
}

void
book_release(struct build_book *book)
{
    for (size_t i = 0; i <= book->bucket_count; i++) {
        struct scene_build *build = i < book->bucket_count ? book->buckets[i] : book->first_ended;

        for (struct scene_build *next; build; build = next) {
            next = build->next;
            book_drop(book, build);
        }
    }
    free((void *)book->buckets);
}
