/* Launches of shaders that log: those of a command list, or of a submission. */
#ifndef PIXLOG_HOOK_LAUNCHES_H
#define PIXLOG_HOOK_LAUNCHES_H

#include "instr/capture/hook/bindings.h"
#include "instr/capture/hook/markers.h"
#include "instr/capture/hook/tickets.h"
#include "instr/capture/launch_limits.h"
#include "instr/capture/launch_size.h"

#define LAUNCHES_UNKNOWN (UINT64_C(1) << 48) /* as a count */

struct build;

struct launch {
    uint32_t ticket;
    uint32_t live_ticket; /* the one that its shaders use while it runs, if that is another */
    struct launch_size size;
    struct launch_limits limits; /* they count only if it is one launch */
    uint64_t count; /* of the launches that share the ticket, and so cannot be told apart */

    struct binder *binder;    /* of one that is recorded; may be NULL */
    struct bindings bindings; /* of one that is submitted to be captured: what its binder read */
    size_t builds_before;     /* of its list's */

    char *path;             /* of the markers */
    char *owner;            /* the name of its list or queue, for want of markers */
    char *name;             /* of its pipeline */
    uint32_t ended_outside; /* as in struct markers */
    bool is_named;          /* by the application; otherwise `name` too is for want of markers */

    bool spans_builds;   /* some ran between the launches that share the ticket */
    bool is_indirect;    /* the GPU decides how many of `count` run */
    bool fills_viewport; /* its width and height are those of the list that runs it */
};

static inline uint32_t
launch_running_ticket(const struct launch *launch)
{
    return launch->live_ticket ? launch->live_ticket : launch->ticket;
}

/* Starts as zeros, but for `use`.  It holds its tickets, and owns its text. */
/* Starts as zeros, but for `use`.  It holds its tickets and binders, and owns its text. */
struct launch_list {
    struct launch *items;
    size_t count, capacity;
    struct tickets *tickets; /* must be set before the first is added */
    enum ticket_use use;

    struct build **builds; /* of acceleration structures, which it holds too */
    size_t build_count, build_capacity;
};

/* Adds a copy of a launch that runs within `outer`, and gives it `owner` if it has none.  The
 * launch's text may be NULL.  Without `outer` the copy has no text.  False without memory. */
bool launch_list_add(struct launch_list *list, const struct launch *launch,
                     const struct markers *outer, const char *owner);

/* It runs after the launches so far.  False without memory. */
bool launch_list_add_build(struct launch_list *list, struct build *build);

/* Adds all launches and builds of `more`, as the two calls above do.  False if any is missing. */
bool launch_list_append(struct launch_list *list, const struct launch_list *more,
                        const struct markers *outer, const char *owner);

void launch_list_set_ticket(struct launch_list *list, size_t place, uint32_t ticket);

/* Leaves it empty, and fit for use. */
void launch_list_clear(struct launch_list *list);

/* A submission's launches start with USE_IDLE. */
void launch_list_set_use(struct launch_list *list, enum ticket_use use);

/* Whether any list, this one too, has this use for one of its tickets. */
bool launch_list_is_used(const struct launch_list *list, enum ticket_use use);

struct ticket_set {
    uint8_t bits[TICKET_COUNT / 8];
};

/* Adds the ticket, and returns whether the set had it before. */
bool ticket_set_add(struct ticket_set *set, uint32_t ticket);

/* Adds its launches' own tickets to the set.  Returns whether the set had any of them before. */
bool launch_list_mark(const struct launch_list *list, struct ticket_set *set);

/* Makes one of all launches that have the same ticket.  False without memory. */
bool launch_list_merge(struct launch_list *list);

/* Bytes of cells: what launches of their sizes seldom exceed, and what to give them if a turn once
 * wanted `most_wanted`. */
uint64_t launch_list_estimate(const struct launch_list *list);
uint64_t launch_list_room(const struct launch_list *list, uint64_t most_wanted);

enum { LAUNCH_LABEL_BYTES = PATH_BYTES + 64 };

void launch_label(const struct launch *launch, char label[LAUNCH_LABEL_BYTES]);

static inline uint64_t
larger(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

#endif
