/* Divides the threads into ranges, so that each can be joined by itself in bounded memory.
 *
 * A sample of the logs picks the ranges.  One pass then lists each range's records in a scratch
 * file.  A query is only named there, since its whole ray is needed later anyway.
 */
#ifndef PIXLOG_JOIN_THREADS_H
#define PIXLOG_JOIN_THREADS_H

#include "decode/base/parallel.h"
#include "decode/join/entry.h"

struct listed_query {
    uint32_t id;
    enum outcome outcome; /* which may rest on its detail, or on a pipeline's other records */
};

struct threads;

/* Also counts each segment's malformed records, and joins a pipeline's.  The scratch file goes
 * beside `path`. */
struct threads *threads_partition(struct capture *capture, const char *path,
                                  struct parallel_plan plan, error_report *error);
void threads_free(struct threads *threads);

size_t threads_range_count(const struct threads *threads);
size_t threads_range_size(const struct threads *threads, size_t range, enum record_kind kind);

/* Gives a range's listed queries, or the entries of its candidates, in log order.  Any thread may
 * call this. */
bool threads_read(const struct threads *threads, size_t range, enum record_kind kind, void *items,
                  error_report *error);

#endif
