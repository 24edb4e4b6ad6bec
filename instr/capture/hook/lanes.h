/* A lane is the hook's view of a queue: its submissions with launches that log or with builds,
 * until they finish.  It has two counters on the GPU, for its progress and for its gate.
 *
 * An idle submission runs freely, and is followed by a signal so that its tickets can be reused.  A
 * captured one takes a turn with the pool.  Its queue stops at the gate on either side:
 *
 *   queue     signal, wait            the commands    signal, wait
 *   thread            lock, switch on, open                   switch off, write, unlock, open
 *
 * Turns go in the order in which queues arrive, not that of submission.  One that has arrived is
 * past all of the application's waits, so none can hold the pool while it waits for another.  And
 * the application sees its own next signal only when the rays are in the file.
 */
#ifndef PIXLOG_HOOK_LANES_H
#define PIXLOG_HOOK_LANES_H

#include "instr/capture/hook/harvest.h"
#include "instr/capture/hook/structures.h"

struct lane;

/* In bytes of cells. */
struct room {
    uint64_t wanted;
    bool is_chosen; /* by the user, so the turn gets no more */
    bool is_short;  /* the pool's answer: it has less, for want of memory */
};

/* What the turn gets, of the bytes that the pool has. */
static inline uint32_t
room_granted(const struct room *room, uint64_t at_hand)
{
    return (uint32_t)(room->is_chosen && room->wanted < at_hand ? room->wanted : at_hand);
}

/* What a graphics API does for its lanes. */
struct lane_calls {
    uint64_t (*read_progress)(struct lane *lane);
    void (*await_progress)(struct lane *lane, uint64_t value); /* or the loss of the device */
    void (*open_gate)(struct lane *lane, uint64_t value);

    /* The launches run between these two, and nothing else that has one of their tickets.  The
     * second fills `harvest`, which must then be released, or returns false. */
    bool (*switch_on)(struct lane *lane, const struct launch_list *launches, struct room *room);
    bool (*switch_off)(struct lane *lane, const struct launch_list *launches,
                       struct harvest *harvest);

    void (*destroy)(struct lane *lane);
    void (*mark_thread)(bool is_ours); /* as a lane's thread starts and ends; may be NULL */
};

/* Those of a device.  Starts as zeros, but for the structures. */
struct lanes {
    struct structures *structures;

    struct system_lock pool_lock; /* held for the whole of a turn */
    uint64_t most_wanted;         /* bytes of cells, by any turn so far */
    atomic_bool may_shrink;       /* a turn has had the pool */

    struct system_lock lock; /* of the lanes, and all that is in them */
    struct lane *first;
    uint64_t submissions;
};

struct backlog {
    struct submission *first, *last;
};

/* Starts as zeros.  An API's own lane begins with it. */
struct lane {
    struct lane *next;
    struct lanes *all;
    const struct lane_calls *calls;
    uint64_t last_value, reached;
    struct backlog free_runs;
    struct backlog turns; /* a thread serves these for as long as there are any */
    bool is_released;
};

void lane_join(struct lane *lane, struct lanes *all, const struct lane_calls *calls);

/* Takes NULL.  It does not wait: a lane with turns to come is destroyed after the last. */
void lane_release(struct lane *lane);

/* Values of both counters.  With a turn, the queue must signal each and then wait for it.  Without,
 * it only signals the second; and nothing if that is 0. */
struct passage {
    bool takes_turn;
    uint64_t arrived, finished;
};

/* Call it just before the commands with these launches are submitted.  It takes over the launches.
 * `frame` is 0 if they are idle. */
struct passage lane_admit(struct lane *lane, struct launch_list launches, uint32_t frame);

/* What a turn that is being put together has so far.  Starts as zeros. */
struct turn_plan {
    struct ticket_set tickets;
    uint64_t estimate;
};

enum turn_fit {
    TURN_FITS,
    TURN_IS_FULL, /* the pool may have no room for these too */
    TURN_REPEATS, /* a launch, whose runs could then not be told apart */
};

enum turn_fit turn_plan_add(struct turn_plan *plan, const struct launch_list *launches);

#endif
