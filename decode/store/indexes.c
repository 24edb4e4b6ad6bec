/* The indexes of the two logs. */
#include <stdlib.h>

#include "decode/store/store.h"

enum { THREAD_TREES = 3, THREAD_COLUMNS = 4, OWNER_BATCH = 1 << 14 };

struct thread_job {
    struct store *store;
    struct threads *threads;
};

struct thread_worker {
    struct thread_range range;
    struct join_worker join;
    struct btree_rows rows[THREAD_TREES]; /* from TREE_QUERIES_BY_THREAD on */
};

static struct btree_rows *
rows_for(struct thread_worker *worker, enum big_tree tree)
{
    return &worker->rows[tree - TREE_QUERIES_BY_THREAD];
}

static inline void
add_thread_row(struct btree_rows *rows, const struct entry *entry)
{
    struct btree_row row = btree_index_row(rows, THREAD_COLUMNS);
    struct thread thread = entry_thread(entry);

    btree_integer(&row, thread.x);
    btree_integer(&row, thread.y);
    btree_integer_if(&row, thread.z != THREAD_NO_Z, thread.z);
    btree_integer(&row, entry->id);
    btree_end_row(rows, row);
}

static inline void
add_pair_row(struct btree_rows *rows, int64_t key, uint32_t id)
{
    struct btree_row row = btree_index_row(rows, 2);

    btree_integer(&row, key);
    btree_integer(&row, id);
    btree_end_row(rows, row);
}

static inline void
index_thread(struct thread_worker *worker, const struct join *join, struct thread_entries thread)
{
    const struct entry *candidates = thread.items + thread.query_count;
    bool is_known = entry_is_known(thread.items);

    for (const struct entry *query = thread.items; query < candidates; query++) {
        if (is_known)
            add_thread_row(rows_for(worker, TREE_QUERIES_BY_THREAD), query);
        else
            add_pair_row(rows_for(worker, TREE_QUERIES_BY_IDENTITY),
                         (int64_t)entry_thread(query).raw, query->id);
    }
    for (const struct entry *entry = candidates; entry < thread.items + thread.count; entry++) {
        if (is_known && !join_is_linked(join, entry->id))
            add_thread_row(rows_for(worker, TREE_UNLINKED_BY_THREAD), entry);
    }
}

FLATTEN static bool
join_range(void *shared, void *own, size_t index, error_report *error)
{
    const struct thread_job *job = shared;
    struct join *join = job->store->join;
    struct thread_worker *worker = own;
    struct thread_range *range = &worker->range;

    if (!range_load(range, join->capture, job->threads, index, error))
        return false;
    for (size_t i = 0; i < THREAD_TREES; i++) {
        if (!btree_rows_reset(&worker->rows[i], range->count, THREAD_COLUMNS))
            return fail_memory(error);
    }
    for (struct thread_entries thread = {0}; range_next_thread(range, &thread);) {
        if (!join_thread(join, &worker->join, range, &thread, error))
            return false;
        index_thread(worker, join, thread);
    }
    return true;
}

static bool
append_range(void *shared, void *own, size_t index, error_report *error)
{
    struct store *store = ((const struct thread_job *)shared)->store;
    struct thread_worker *worker = own;

    (void)index;
    join_merge(store->join, &worker->join);
    for (size_t i = 0; i < THREAD_TREES; i++) {
        if (!btree_append(store->trees[TREE_QUERIES_BY_THREAD + i], &worker->rows[i], error))
            return false;
    }
    return true;
}

static void
release_thread_worker(void *own)
{
    struct thread_worker *worker = own;

    range_release(&worker->range);
    join_worker_release(&worker->join);
    for (size_t i = 0; i < THREAD_TREES; i++)
        btree_rows_free(&worker->rows[i]);
}

bool
store_thread_indexes(struct store *store, struct parallel_plan plan, error_report *error)
{
    struct threads *threads =
        threads_partition(store->capture, os_name(store->file), parallel_part(plan, 0, 0.4), error);

    if (!threads)
        return false;
    join_doubt_pipeline(store->join);

    const struct parallel_job job = {
        .items = threads_range_count(threads),
        .shared = &(struct thread_job){store, threads},
        .work = join_range,
        .finish = append_range,
        .worker_size = sizeof(struct thread_worker),
        .release = release_thread_worker,
        .spares_memory = true,
    };
    bool ok = parallel_run(&job, parallel_part(plan, 0.4, 1), error);

    threads_free(threads);
    return ok;
}

/* A counting sort.  Returns how many candidates are linked. */
static uint32_t
sort_by_owner(struct join *join, uint32_t *sorted)
{
    const struct capture *capture = join->capture;
    uint32_t *next = join->candidate_counts, total = 0;

    for (uint32_t query = 1; query <= capture->length[QUERIES]; query++) {
        uint32_t count = next[query] & ~COUNT_DOUBTFUL;

        next[query] = total;
        total += count;
    }
    for (uint32_t id = 1; id <= capture->length[CANDIDATES]; id++) {
        if (join_is_linked(join, id))
            sorted[next[join->owners[id].query]++] = id;
    }
    return total;
}

struct owner_job {
    const struct store *store;
    const uint32_t *sorted;
    size_t count;
};

static bool
encode_owners(void *shared, void *rows, size_t batch, error_report *error)
{
    const struct owner_job *job = shared;

    if (!btree_rows_reset(rows, OWNER_BATCH, 2))
        return fail_memory(error);
    for (size_t i = batch * OWNER_BATCH; i < min_size(job->count, (batch + 1) * OWNER_BATCH); i++)
        add_pair_row(rows, job->store->join->owners[job->sorted[i]].query, job->sorted[i]);
    return true;
}

static bool
append_owners(void *shared, void *rows, size_t batch, error_report *error)
{
    const struct owner_job *job = shared;

    (void)batch;
    return btree_append(job->store->trees[TREE_CANDIDATES_BY_QUERY], rows, error);
}

static void
release_rows(void *rows)
{
    btree_rows_free(rows);
}

bool
store_owner_index(struct store *store, struct parallel_plan plan, error_report *error)
{
    uint32_t *sorted =
        os_allocate_large((size_t)store->capture->length[CANDIDATES] + 1, sizeof *sorted);
    size_t count =
        sorted && store->capture->length[CANDIDATES] ? sort_by_owner(store->join, sorted) : 0;
    const struct parallel_job job = {
        .items = (count + OWNER_BATCH - 1) / OWNER_BATCH,
        .shared = &(struct owner_job){store, sorted, count},
        .work = encode_owners,
        .finish = append_owners,
        .worker_size = sizeof(struct btree_rows),
        .release = release_rows,
    };
    bool ok = (sorted || fail_memory(error)) && parallel_run(&job, plan, error);

    free(sorted);
    return ok;
}
