#include "instr/capture/hook/launches.h"

#include <inttypes.h>
#include <stdio.h>

#include "instr/capture/copy.h"
#include "instr/capture/hook/build.h"

static bool
make_room(struct launch_list *list)
{
    if (list->count < list->capacity)
        return true;

    size_t capacity = list->capacity ? 2 * list->capacity : 4;
    struct launch *items = realloc(list->items, capacity * sizeof *items);

    if (items) {
        list->items = items;
        list->capacity = capacity;
    }
    return items;
}

static void
free_text(struct launch *launch)
{
    free(launch->path);
    free(launch->owner);
    free(launch->name);
}

static bool
copy_text(struct launch *copy, const struct launch *launch, const struct markers *outer,
          const char *owner)
{
    uint32_t ended = launch->ended_outside;
    char path[PATH_BYTES];

    markers_path(outer, ended, path);
    path_append(path, launch->path ? launch->path : "");
    copy->ended_outside = outer->ended_outside + (ended > outer->depth ? ended - outer->depth : 0);
    copy->path = copy_string(path);
    copy->owner = copy_string(launch->owner && *launch->owner ? launch->owner : owner);
    copy->name = copy_string(launch->name ? launch->name : "");
    return copy->path && copy->owner && copy->name;
}

static void
hold_tickets(const struct launch_list *list, const struct launch *launch, enum ticket_use use)
{
    ticket_hold(list->tickets, launch->ticket, use);
    if (launch->live_ticket)
        ticket_hold(list->tickets, launch->live_ticket, use);
}

static void
drop_tickets(const struct launch_list *list, const struct launch *launch)
{
    ticket_drop(list->tickets, launch->ticket, list->use);
    if (launch->live_ticket)
        ticket_drop(list->tickets, launch->live_ticket, list->use);
}

bool
launch_list_add(struct launch_list *list, const struct launch *launch, const struct markers *outer,
                const char *owner)
{
    struct launch copy = *launch;

    copy.builds_before = list->build_count;
    copy.path = copy.owner = copy.name = NULL;
    if (!make_room(list) || (outer && !copy_text(&copy, launch, outer, owner))) {
        free_text(&copy);
        return false;
    }
    copy.binder = list->use == USE_RECORDED ? binder_hold(launch->binder) : NULL;
    copy.bindings = (struct bindings){0};
    if (launch->binder && !copy.binder && outer)
        launch->binder->read(launch->binder, &copy.bindings);
    hold_tickets(list, &copy, list->use);
    list->items[list->count++] = copy;
    return true;
}

bool
launch_list_add_build(struct launch_list *list, struct build *build)
{
    if (list->build_count == list->build_capacity) {
        size_t capacity = 2 * list->build_capacity + 4;
        struct build **builds = realloc(list->builds, capacity * sizeof(struct build *));

        if (!builds)
            return false;
        list->builds = builds;
        list->build_capacity = capacity;
    }
    list->builds[list->build_count++] = build_hold(build);
    return true;
}

bool
launch_list_append(struct launch_list *list, const struct launch_list *more,
                   const struct markers *outer, const char *owner)
{
    bool has_all = true;
    size_t builds = 0;

    list->tickets = more->tickets;
    for (size_t i = 0; i <= more->count; i++) {
        while (builds < (i < more->count ? more->items[i].builds_before : more->build_count))
            has_all &= launch_list_add_build(list, more->builds[builds++]);
        if (i < more->count)
            has_all &= launch_list_add(list, &more->items[i], outer, owner);
    }
    return has_all;
}

void
launch_list_set_ticket(struct launch_list *list, size_t place, uint32_t ticket)
{
    ticket_hold(list->tickets, ticket, list->use);
    ticket_drop(list->tickets, list->items[place].ticket, list->use);
    list->items[place].ticket = ticket;
}

static void
drop(struct launch_list *list, struct launch *launch)
{
    drop_tickets(list, launch);
    binder_drop(launch->binder);
    bindings_release(&launch->bindings);
    free_text(launch);
}

/* Backwards, so that the tickets are taken again in a row. */
void
launch_list_clear(struct launch_list *list)
{
    for (size_t i = list->count; i-- > 0;)
        drop(list, &list->items[i]);
    for (size_t i = 0; i < list->build_count; i++)
        build_drop(list->builds[i]);
    free(list->items);
    free(list->builds);
    *list = (struct launch_list){.tickets = list->tickets, .use = list->use};
}

void
launch_list_set_use(struct launch_list *list, enum ticket_use use)
{
    for (size_t i = 0; i < list->count; i++) {
        hold_tickets(list, &list->items[i], use);
        drop_tickets(list, &list->items[i]);
    }
    list->use = use;
}

bool
launch_list_is_used(const struct launch_list *list, enum ticket_use use)
{
    for (size_t i = 0; i < list->count; i++) {
        if (ticket_is_used(list->tickets, launch_running_ticket(&list->items[i]), use))
            return true;
    }
    return false;
}

static bool
ticket_set_has(const struct ticket_set *set, uint32_t ticket)
{
    return set->bits[ticket / 8] >> ticket % 8 & 1;
}

bool
ticket_set_add(struct ticket_set *set, uint32_t ticket)
{
    bool had_it = ticket_set_has(set, ticket);

    set->bits[ticket / 8] |= (uint8_t)(1 << ticket % 8);
    return had_it;
}

bool
launch_list_mark(const struct launch_list *list, struct ticket_set *set)
{
    bool had_any = false;

    for (size_t i = 0; i < list->count; i++)
        had_any |=
            list->items[i].ticket != IDLE_TICKET && ticket_set_has(set, list->items[i].ticket);
    for (size_t i = 0; i < list->count; i++)
        ticket_set_add(set, list->items[i].ticket);
    return had_any;
}

static bool
ends_name(const char *rest)
{
    return !*rest || strncmp(rest, PATH_SEPARATOR, strlen(PATH_SEPARATOR)) == 0;
}

/* Cuts `path` to the names that `other` starts with too. */
static void
keep_shared_names(char *path, const char *other)
{
    size_t shared = 0;

    for (size_t i = 0;; i++) {
        if (ends_name(path + i) && ends_name(other + i))
            shared = i;
        if (!path[i] || path[i] != other[i])
            break;
    }
    path[shared] = '\0';
}

/* What is left is true of both. */
static void
absorb(struct launch *launch, const struct launch *other)
{
    launch->count += launch->count < LAUNCHES_UNKNOWN ? other->count : 0;
    launch->spans_builds |= launch->builds_before != other->builds_before;
    bindings_merge(&launch->bindings, &other->bindings);
    launch->is_indirect |= other->is_indirect;
    if (memcmp(&launch->size, &other->size, sizeof launch->size) != 0)
        launch->size = (struct launch_size){0};
    keep_shared_names(launch->path, other->path);
    keep_shared_names(launch->owner, other->owner);
    keep_shared_names(launch->name, other->name);
}

bool
launch_list_merge(struct launch_list *list)
{
    uint32_t last = 0;
    size_t kept = 0;

    for (size_t i = 0; i < list->count; i++)
        last = list->items[i].ticket > last ? list->items[i].ticket : last;

    struct launch **first_with = calloc(last + 1, sizeof(struct launch *));

    if (!first_with)
        return false;
    for (size_t i = 0; i < list->count; i++) {
        struct launch *launch = &list->items[i];

        if (first_with[launch->ticket]) {
            absorb(first_with[launch->ticket], launch);
            drop(list, launch);
        } else {
            first_with[launch->ticket] = &list->items[kept];
            list->items[kept++] = *launch;
        }
    }
    list->count = kept;
    free(first_with);
    return true;
}

uint64_t
launch_list_estimate(const struct launch_list *list)
{
    enum { BYTES_A_THREAD = 1024, THREADS_IF_UNKNOWN = 1920 * 1080 };
    double bytes = 0;

    for (size_t i = 0; i < list->count; i++) {
        const struct launch *launch = &list->items[i];
        double threads = (double)launch->size.width * launch->size.height * launch->size.depth *
                         (double)(launch->count % LAUNCHES_UNKNOWN);

        bytes += (threads > 0 ? threads : THREADS_IF_UNKNOWN) * BYTES_A_THREAD;
    }
    return bytes < POOL_MAX_BYTES ? (uint64_t)bytes : POOL_MAX_BYTES;
}

/* A launch cannot be run again, so its room is given before anything is known of its rays.  A small
 * one may well loop over many samples, so it gets more for each thread. */
uint64_t
launch_list_room(const struct launch_list *list, uint64_t most_wanted)
{
    enum { LEAST = 128 << 20, SMALL = 64 << 20, SMALL_FACTOR = 16 };
    uint64_t estimate = launch_list_estimate(list);

    return larger(larger(estimate, SMALL_FACTOR * (estimate < SMALL ? estimate : SMALL)),
                  larger(LEAST, 2 * most_wanted));
}

void
launch_label(const struct launch *launch, char label[LAUNCH_LABEL_BYTES])
{
    *label = '\0';
    path_append(label, *launch->path ? launch->path : launch->owner);
    if (launch->is_named || !*launch->path)
        path_append(label, launch->name);

    size_t length = strlen(label);

    if (launch->count >= LAUNCHES_UNKNOWN)
        snprintf(label + length, LAUNCH_LABEL_BYTES - length, "%s(any number of launches)",
                 length ? " " : "");
    else if (launch->count > 1)
        snprintf(label + length, LAUNCH_LABEL_BYTES - length, "%s(%s%" PRIu64 " launches)",
                 length ? " " : "", launch->is_indirect ? "up to " : "", launch->count);
}
