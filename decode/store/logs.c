/* Fills query_log and candidate_log, and gathers their totals and samples on the way. */
#include "decode/store/encode.h"

struct log_job {
    struct store *store;
    enum record_kind kind;
    struct sampler *sampler;
};

static bool
encode_chunk(void *shared, void *encoder, size_t chunk, error_report *error)
{
    const struct log_job *job = shared;

    return encoder_run(encoder, job->store->join, job->kind, chunk, error);
}

static bool
append_chunk(void *shared, void *own, size_t chunk, error_report *error)
{
    const struct log_job *job = shared;
    struct totals *totals = &job->store->totals;
    struct encoder *worker = own;

    (void)chunk;
    if (!tallies_merge(&totals->records[job->kind], &worker->totals.records[job->kind]) ||
        !tallies_merge(&totals->instances, &worker->totals.instances) ||
        !tallies_merge(&totals->shaders, &worker->totals.shaders))
        return fail_memory(error);
    return sampler_offer(job->sampler, worker->rays, worker->ray_count, error) &&
           btree_append(job->store->trees[job->kind == QUERIES ? TREE_QUERIES : TREE_CANDIDATES],
                        &worker->rows, error);
}

void
totals_release(struct totals *totals)
{
    keyed_release(&totals->records[QUERIES]);
    keyed_release(&totals->records[CANDIDATES]);
    keyed_release(&totals->instances);
    keyed_release(&totals->shaders);
}

static void
release_encoder(void *own)
{
    struct encoder *worker = own;

    btree_rows_free(&worker->rows);
    totals_release(&worker->totals);
}

static bool
store_log(struct log_job log, struct parallel_plan plan, error_report *error)
{
    const struct parallel_job job = {
        .items = reader_chunk_count(log.store->capture, log.kind, ENCODER_RECORDS),
        .shared = &log,
        .work = encode_chunk,
        .finish = append_chunk,
        .worker_size = sizeof(struct encoder),
        .release = release_encoder,
    };

    return parallel_run(&job, plan, error);
}

bool
store_logs(struct store *store, struct parallel_plan plan, error_report *error)
{
    const uint32_t *length = store->capture->length;
    double share = length[QUERIES] / (1.0 + length[QUERIES] + length[CANDIDATES]);
    struct sampler *sampler = sampler_create(store);
    bool ok = (sampler || fail_memory(error)) &&
              store_log((struct log_job){store, QUERIES, sampler}, parallel_part(plan, 0, share),
                        error) &&
              sampler_finish(sampler, error) &&
              store_log((struct log_job){store, CANDIDATES, sampler}, parallel_part(plan, share, 1),
                        error);

    sampler_free(sampler);
    return ok;
}
