/* Items are held in slots while they are fetched, claimed, worked and finished.  A thread takes
 * whichever step is possible, so none waits for another while there is work. */
#include "decode/base/parallel.h"

#include <stdlib.h>

#include "decode/base/array.h"
#include "decode/base/os.h"

enum { SPARE_SLOTS = 3, MOST_SLOTS = OS_MAX_THREADS + SPARE_SLOTS };

struct slot {
    void *worker;
    const void *user; /* the thread that last worked in it */
    bool taken, worked, ok;
    error_report error;
};

struct run {
    const struct parallel_job *job;
    struct parallel_plan plan;
    size_t slot_count;
    struct slot slots[MOST_SLOTS], *ring[MOST_SLOTS];

    struct os_monitor
        *monitor; /* guards the rest, the ring, and each slot's `user`, `taken` and `worked` */
    size_t items, fetched, claimed, finished;
    bool fetching, finishing;
    const struct slot *failure;
};

static struct slot *
slot_of(struct run *run, size_t item)
{
    return run->ring[item % run->slot_count];
}

/* One must be free.  A thread's own is best, as its core's cache still has it; then a new one. */
static struct slot *
free_slot(struct run *run, const void *thread)
{
    struct slot *found = run->slots;

    for (struct slot *slot = run->slots; slot < run->slots + run->slot_count; slot++) {
        if (!slot->taken && slot->user == thread)
            return slot;
        if (!slot->taken && (found->taken || !slot->user))
            found = slot;
    }
    return found;
}

static void
fetch_next(struct run *run, const void *thread)
{
    const struct parallel_job *job = run->job;
    struct slot *slot = run->ring[run->fetched % run->slot_count] = free_slot(run, thread);
    bool more = true;

    slot->taken = true;
    if (job->fetch) {
        run->fetching = true;
        os_monitor_leave(run->monitor);
        more = job->fetch(job->shared, slot->worker);
        os_monitor_enter(run->monitor);
        run->fetching = false;
    }
    if (more)
        run->fetched++;
    else
        run->items = run->fetched;
}

static void
work_next(struct run *run, const void *thread)
{
    size_t item = run->claimed++;
    struct slot *slot = slot_of(run, item);

    slot->user = thread;
    os_monitor_leave(run->monitor);
    slot->ok = run->job->work(run->job->shared, slot->worker, item, &slot->error);
    os_monitor_enter(run->monitor);
    slot->worked = true;
}

static void
finish_next(struct run *run)
{
    const struct parallel_job *job = run->job;
    const struct observer *observer = run->plan.observer;
    size_t item = run->finished;
    struct slot *slot = slot_of(run, item);
    double done = parallel_part(run->plan, 0, (double)(item + 1) / (double)job->items).to;

    run->finishing = true;
    os_monitor_leave(run->monitor);
    bool ok = slot->ok &&
              (!job->finish || job->finish(job->shared, slot->worker, item, &slot->error)) &&
              (!observer || observer_progress(observer, done, &slot->error));
    os_monitor_enter(run->monitor);
    run->finishing = slot->taken = slot->worked = false;
    run->finished++;
    run->failure = ok ? NULL : slot;
}

static void
run_thread(void *shared)
{
    struct run *run = shared;
    const void *thread = &run; /* no other thread has this address */

    os_monitor_enter(run->monitor);
    while (!run->failure && run->finished < run->items) {
        bool can_fetch =
            !run->fetching && run->fetched < min_size(run->items, run->finished + run->slot_count);
        bool can_finish =
            !run->finishing && run->finished < run->claimed && slot_of(run, run->finished)->worked;
        bool can_work = run->claimed < run->fetched;

        /* With nothing to fetch, a thread takes a slot only when it is about to work in it. */
        if (can_fetch && (run->job->fetch || !(can_finish || can_work)))
            fetch_next(run, thread);
        else if (can_finish)
            finish_next(run);
        else if (can_work)
            work_next(run, thread);
        else
            os_monitor_wait(run->monitor);
    }
    os_monitor_leave(run->monitor);
}

bool
parallel_run(const struct parallel_job *job, struct parallel_plan plan, error_report *error)
{
    size_t threads = min_size(plan.threads ? plan.threads : os_core_count(), OS_MAX_THREADS);
    size_t spare_slots = threads == 1 ? 0 : job->spares_memory ? 1 : SPARE_SLOTS;
    struct run run = {
        .job = job,
        .plan = plan,
        .slot_count = min_size(threads + spare_slots, job->items),
        .monitor = os_monitor_create(),
        .items = job->items,
    };
    bool ok = run.monitor;

    for (size_t i = 0; i < run.slot_count; i++) {
        run.slots[i].worker = os_allocate_large(1, job->worker_size);
        ok = ok && run.slots[i].worker;
    }
    if (ok)
        os_run_threads((unsigned)min_size(threads, job->items), run_thread, &run);
    else
        (void)fail_memory(error);
    if (run.failure)
        *error = run.failure->error;
    for (size_t i = 0; i < run.slot_count; i++) {
        if (run.slots[i].worker && job->release)
            job->release(run.slots[i].worker);
        free(run.slots[i].worker);
    }
    os_monitor_destroy(run.monitor);
    return ok && !run.failure;
}

struct parallel_plan
parallel_part(struct parallel_plan plan, double from, double to)
{
    double start = plan.from, span = plan.to - plan.from;

    plan.from = start + span * from;
    plan.to = start + span * to;
    return plan;
}
