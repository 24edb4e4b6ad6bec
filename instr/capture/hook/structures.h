/* The acceleration structures that a device has now, and what each was built from.  Builds come in
 * as the GPU finishes them, and go into the dump just before the first rays that could meet them.
 * Any thread may call these. */
#ifndef PIXLOG_HOOK_STRUCTURES_H
#define PIXLOG_HOOK_STRUCTURES_H

#include "instr/capture/hook/build.h"
#include "instr/capture/hook/launches.h"
#include "instr/capture/hook/scene_stream.h"

/* Starts as zeros. */
struct structures {
    struct system_lock lock;
    struct structure **buckets; /* by address */
    size_t bucket_count, count, count_at_sweep;
    struct structure *oldest, *newest, *oldest_unwritten;
    struct structure *tops; /* or that may be */
    uint64_t moment;
    struct additions additions;
    uint64_t homes_ended; /* by the last sweep */

    atomic_bool has_lost; /* a build, so that nothing is sure about any address */
    struct scene_stream stream;

    /* The addresses of those that the dump has, and that have ended with none in their place. */
    uint64_t *vacated;
    size_t vacated_count, vacated_capacity;
};

/* The list's builds from `first` to `end` have run. */
void structures_build(struct structures *structures, const struct launch_list *list, size_t first,
                      size_t end);

/* A list that runs again gathers over the inputs of its last run, which its first launches may
 * still trace.  The first says whether it would, and the second writes what the dump lacks. */
bool structures_would_lose(struct structures *structures, const struct launch_list *list);
void structures_flush(struct structures *structures, struct dump_writer *writer);

/* Forgets those whose resources the application has released. */
void structures_sweep(struct structures *structures);

/* Writes the builds that the dump lacks, and ties the log that is about to start to them. */
void structures_put(struct structures *structures, const struct launch *launch,
                    struct dump_writer *writer);

void structures_release(struct structures *structures);

#endif
