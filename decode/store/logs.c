/* Fills query_log and candidate_log, and gathers their totals and samples on the way. */
#include "decode/store/row.h"
#include "decode/store/sample.h"
#include "decode/store/store.h"

enum { CHUNK_RECORDS = 1 << 11, OWNERS_HELD = 64 };

struct log_job {
    struct store *store;
    enum record_kind kind;
    struct sampler *sampler;
};

struct log_worker {
    struct record_reader reader;
    struct btree_rows rows;
    struct totals totals;
    struct decimal_cache decimals;
    size_t ray_count;
    struct sampled_ray rays[CHUNK_RECORDS];
    uint32_t first_owner, owner_count; /* of `owners` */
    uint8_t owners[OWNERS_HELD * QUERY_BYTES];
};

static inline struct tally *
count_record(struct log_worker *worker, const struct record *record, struct row_shape shape,
             uint32_t how)
{
    const struct tally_key key = {
        .segment = record->segment->id,
        .site = (uint16_t)record_field(record, FIELD_SITE),
        .flags = (uint16_t)record_field(record, FIELD_FLAGS),
        .mask = (uint8_t)record_field(record, FIELD_MASK),
        .has_nan = shape.nans != 0,
        .lacks_mask = !field_has_meaning(record, shape, FIELD_MASK),
        .what = (uint8_t)shape.what,
        .how = (uint8_t)how,
    };

    return tallies_count(&worker->totals.records[record->kind], key);
}

static inline bool
count_shader(struct log_worker *worker, const struct record *record, struct row_shape shape)
{
    if (!record->resolved || !field_has_meaning(record, shape, FIELD_SHADER))
        return true;

    const struct tally_key key = {
        .segment = record->segment->id,
        .site = (uint16_t)record_field(record, FIELD_SITE),
        .flags = (uint16_t)record_field(record, FIELD_SHADER),
        .what = (uint8_t)record_field(record, FIELD_DECISION),
        .how = record->kind == CANDIDATES,
    };

    return tallies_count(&worker->totals.shaders, key);
}

/* Returns the square of the direction's length. */
static inline double
measure_query(struct log_worker *worker, const struct record *query, struct row_shape shape,
              struct thread thread, float depth, struct tally *tally)
{
    const float ray[SAMPLE_FLOATS] = {
        record_float(query, FIELD_ORIGIN_X), record_float(query, FIELD_ORIGIN_Y),
        record_float(query, FIELD_ORIGIN_Z), record_float(query, FIELD_DIR_X),
        record_float(query, FIELD_DIR_Y),    record_float(query, FIELD_DIR_Z)};
    const float measures[MEASURE_COUNT] = {float_if_known(query, shape, FIELD_T_HIT),
                                           record_float(query, FIELD_T_MIN),
                                           float_if_known(query, shape, FIELD_T_MAX),
                                           depth,
                                           ray[0],
                                           ray[1],
                                           ray[2],
                                           (float)thread.x,
                                           (float)thread.y};
    double length = squared_length(ray + 3);
    struct sampled_ray *sampled = &worker->rays[worker->ray_count++];

    sampled->segment = query->segment->id;
    sampled->site = (uint16_t)record_field(query, FIELD_SITE);
    sampled->id = query->id;
    sampled->hash = sample_hash(thread.x, thread.y, ray, shape.nans);
    extent_widen(&tally->extent, measures, measures, length, length);
    if (field_has_meaning(query, shape, FIELD_WAVE)) {
        tally->sums[SUM_IN_WAVES]++;
        if (field_value(query, shape, FIELD_WAVE) == query->id)
            tally->sums[SUM_LANES] += field_value(query, shape, FIELD_WAVE_SIZE);
    }
    return length;
}

static inline bool
add_query(const struct store *store, struct log_worker *worker, const struct record *query,
          struct row_shape shape, struct thread thread, error_report *error)
{
    struct tally *tally = count_record(worker, query, shape, record_field(query, FIELD_REASON));

    if (!tally || !count_shader(worker, query, shape))
        return fail_memory(error);

    const struct site *site = &store->capture->tables.sites[record_field(query, FIELD_SITE)];
    const struct lineage *lineage = &store->join->lineages[query->id];
    uint32_t count = store->join->candidate_counts[query->id];
    bool counted = buffer_is_given(&query->segment->log->buffers[CANDIDATES]) &&
                   !(count & COUNT_DOUBTFUL) && !site->without_candidates;
    bool has_depth = shape.has_thread && lineage->depth != DEPTH_UNKNOWN && !site->samples_rays;
    double length =
        measure_query(worker, query, shape, thread, has_depth ? (float)lineage->depth : NAN, tally);

    if (counted) {
        tally->sums[SUM_COUNTED]++;
        tally->sums[SUM_CANDIDATES] += count;
    }
    if (query->segment->id > 1 && lineage->parent)
        tally->sums[SUM_CONTINUING] += lineage->parent <= query->segment[-1].end[QUERIES];

    struct btree_row cells = log_row_begin(&worker->rows, query, shape, thread, 6);

    btree_integer_if(&cells, shape.has_thread, lineage->ordinal);
    btree_integer(&cells, shape.what);
    btree_integer_if(&cells, counted, count);
    /* As a distance, it is short. */
    btree_integer_if(&cells, lineage->parent,
                     2 * ((int64_t)query->id - lineage->parent) + lineage->hits_parent);
    btree_integer_if(&cells, has_depth, lineage->depth);
    if (stored_length2(length) == 1)
        btree_integer(&cells, 1); /* sooner than btree_real() finds that out */
    else
        btree_real(&cells, length);
    log_row_end(&worker->rows, cells, query, shape, thread, &worker->decimals);
    return true;
}

/* The next candidates will have owners near this one.  NULL on failure. */
static const uint8_t *
fetch_owner(struct log_worker *worker, const struct ray_log *log, uint32_t id, error_report *error)
{
    if (id - worker->first_owner >= worker->owner_count) {
        const struct buffer *queries = &log->buffers[QUERIES];
        uint32_t slot = (id - 1 - queries->base) / OWNERS_HELD * OWNERS_HELD;
        size_t count = min_size(OWNERS_HELD, queries->length - slot);

        worker->first_owner = queries->base + slot + 1;
        worker->owner_count = 0;
        if (!records_fetch(log, QUERIES, worker->first_owner, count, worker->owners, error))
            return NULL;
        worker->owner_count = (uint32_t)count;
    }
    return worker->owners + (size_t)(id - worker->first_owner) * QUERY_BYTES;
}

static bool
compare_with_owner(struct log_worker *worker, const struct record *candidate, struct row_shape shape,
                   uint32_t owner, struct tally *tally, error_report *error)
{
    static const enum field_id object[] = {FIELD_INSTANCE, FIELD_GEOMETRY, FIELD_PRIMITIVE};
    const struct record query = {
        .bytes = fetch_owner(worker, candidate->segment->log, owner, error), .kind = QUERIES};

    if (!query.bytes)
        return false;

    bool hit = field_has_meaning(&query, basic_shape(&query), FIELD_T_HIT), same = hit;

    for (size_t i = 0; i < COUNT_OF(object); i++)
        same &= record_field(&query, object[i]) == record_field(candidate, object[i]);
    tally->sums[SUM_IS_HIT] |= same;
    tally->sums[SUM_PASSED_OVER] |=
        query_outcome(&query) == OUTCOME_MISS ||
        (hit && float_if_known(candidate, shape, FIELD_T) < record_float(&query, FIELD_T_HIT));
    return true;
}

static inline bool
add_candidate(const struct store *store, struct log_worker *worker, const struct record *candidate,
              struct row_shape shape, struct thread thread, error_report *error)
{
    const struct ownership *owner = &store->join->owners[candidate->id];
    enum link link = join_link(store->join, candidate);
    bool linked = link <= LINK_INFERRED;
    struct btree_row cells = log_row_begin(&worker->rows, candidate, shape, thread, 5);

    btree_integer_if(&cells, linked && owner->ordinal != ORDINAL_UNKNOWN, owner->ordinal);
    btree_integer(&cells, link);
    btree_integer_if(&cells, linked, owner->query);
    btree_integer_if(&cells, link == LINK_AMBIGUOUS, owner->query);
    btree_integer_if(&cells, link == LINK_AMBIGUOUS, owner->last_query);
    log_row_end(&worker->rows, cells, candidate, shape, thread, &worker->decimals);

    const struct tally_key instance = {.segment =
                                           field_has_meaning(candidate, shape, FIELD_INSTANCE)
                                               ? record_field(candidate, FIELD_INSTANCE)
                                               : UINT32_MAX,
                                       .site = (uint16_t)record_field(candidate, FIELD_SITE)};
    struct tally *tally = count_record(worker, candidate, shape, link);

    if (!tally || !tallies_count(&worker->totals.instances, instance) ||
        !count_shader(worker, candidate, shape))
        return fail_memory(error);
    tally->sums[SUM_DETAILED] += field_has_meaning(candidate, shape, FIELD_COMMITTED);
    tally->sums[SUM_COMMITTED] += shape.has_detail && record_field(candidate, FIELD_COMMITTED);
    tally->sums[SUM_OF_PIPELINE] += candidate->resolved != NULL;
    /* One hit settles its group, so a sound renderer costs few of these reads. */
    return !linked || shape.has_detail || tally->sums[SUM_IS_HIT] ||
           compare_with_owner(worker, candidate, shape, owner->query, tally, error);
}

static inline bool
add_record(const struct store *store, struct log_worker *worker, const struct record *record,
           struct row_shape shape, struct thread thread, error_report *error)
{
    return record->kind == QUERIES ? add_query(store, worker, record, shape, thread, error)
                                   : add_candidate(store, worker, record, shape, thread, error);
}

/* Each usual shape is compiled by itself, which saves a quarter of the time. */
static inline bool
add_inline_record(const struct store *store, struct log_worker *worker, const struct record *record,
                  struct thread thread, error_report *error)
{
    struct row_shape shape;

    if (has_usual_shape(record, thread, OUTCOME_MISS, false, &shape))
        return add_record(store, worker, record, shape, thread, error);
    if (has_usual_shape(record, thread, OUTCOME_TRIANGLE, false, &shape))
        return add_record(store, worker, record, shape, thread, error);
    if (has_usual_shape(record, thread, OUTCOME_MISS, true, &shape))
        return add_record(store, worker, record, shape, thread, error);
    if (has_usual_shape(record, thread, OUTCOME_TRIANGLE, true, &shape))
        return add_record(store, worker, record, shape, thread, error);
    return add_record(store, worker, record, exact_shape(record, thread), thread, error);
}

/* `kind` and `resolves` are constants, so that each use is compiled for its own case. */
static inline bool
encode_records(const struct store *store, struct log_worker *worker, enum record_kind kind,
               bool resolves, error_report *error)
{
    for (struct record record; reader_next(&worker->reader, &record);) {
        if (resolves)
            record = reader_resolve(&worker->reader, record);
        record.kind = kind;
        if (!record_is_valid(&record))
            continue;

        struct thread thread = record_thread(store->capture, &record);

        if (!(resolves ? add_record(store, worker, &record, exact_shape(&record, thread), thread, error)
                       : add_inline_record(store, worker, &record, thread, error)))
            return false;
    }
    return !worker->reader.failed;
}

static inline bool
encode_chunk(const struct log_job *job, struct log_worker *worker, size_t chunk, bool resolves,
             error_report *error)
{
    if (!btree_rows_reset(&worker->rows, CHUNK_RECORDS, BTREE_MAX_COLUMNS))
        return fail_memory(error);
    worker->ray_count = 0;
    reader_start(&worker->reader, job->store->capture, job->kind, chunk, CHUNK_RECORDS, error);
    return job->kind == QUERIES ? encode_records(job->store, worker, QUERIES, resolves, error)
                                : encode_records(job->store, worker, CANDIDATES, resolves, error);
}

FLATTEN static bool
encode_inline_rays(void *shared, void *own, size_t chunk, error_report *error)
{
    return encode_chunk(shared, own, chunk, false, error);
}

FLATTEN static bool
encode_any_rays(void *shared, void *own, size_t chunk, error_report *error)
{
    return encode_chunk(shared, own, chunk, true, error);
}

static bool
append_chunk(void *shared, void *own, size_t chunk, error_report *error)
{
    const struct log_job *job = shared;
    struct totals *totals = &job->store->totals;
    struct log_worker *worker = own;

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
release_log_worker(void *own)
{
    struct log_worker *worker = own;

    btree_rows_free(&worker->rows);
    totals_release(&worker->totals);
}

static bool
store_log(struct log_job log, struct parallel_plan plan, error_report *error)
{
    const struct parallel_job job = {
        .items = reader_chunk_count(log.store->capture, log.kind, CHUNK_RECORDS),
        .shared = &log,
        .work = log.store->capture->pipeline ? encode_any_rays : encode_inline_rays,
        .finish = append_chunk,
        .worker_size = sizeof(struct log_worker),
        .release = release_log_worker,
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
