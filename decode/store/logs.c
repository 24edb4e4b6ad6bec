/* Records to rows of query_log and candidate_log, in the column order of schema/tables.sql. */
#include <math.h>

#include "decode/store/store.h"

enum { CHUNK_RECORDS = 1 << 13, QUERY_COLUMNS = 22, CANDIDATE_COLUMNS = 20 };

enum {
    BITS_STATE = 0xF,
    BITS_LINK_SHIFT = 2,
    BITS_MASK_SHIFT = 8,
    BITS_INVOCATION_SHIFT = 16,
    BITS_PACKING_SHIFT = 24,
    BITS_NON_OPAQUE_SHIFT = 26,
    BITS_NAN_SHIFT = 27,
    BITS_SUBCALL_SHIFT = 35,
    BITS_HINTS_SHIFT = 51,
};

struct log_job {
    struct store *store;
    enum record_kind kind;
};

struct log_worker {
    struct record_reader reader;
    struct btree_rows rows;
    struct totals totals;
};

static const double query_scales[QUERY_TAIL] = {0x1p25, 0x1p25, 0x1p25, 0x1p37,
                                                0x1p31, 0x1p31, 0x1p31, 0x1p24};
static const double candidate_scales[CANDIDATE_KIND] = {0x1p24, 0x1p31, 0x1p31};

/* The columns that the two logs share, at the start and the end of a row. */
enum hint { HINT_ODD = 1, HINT_STRETCHED = 2 };

struct common {
    uint32_t hints;
    struct thread thread;
    uint32_t segment, structure;
    uint32_t state, nans;
    bool non_opaque, has_primitive;
};

static inline uint32_t
read_floats(const struct record *record, double *floats, unsigned count)
{
    uint32_t nans = 0;

    for (unsigned i = 0; i < count; i++) {
        floats[i] = float_from_bits(record_head(record, i));
        nans |= (uint32_t)(isnan(floats[i]) != 0) << i;
    }
    return nans;
}

/* Of the last five: instance, geometry, primitive, as_index and raw_identity. */
static inline unsigned
columns_left_out(const struct common *common)
{
    if (common->thread.packing == PACKING_UNKNOWN)
        return 0;
    if (common->structure != STRUCTURE_UNKNOWN)
        return 1;
    return common->has_primitive ? 2 : 5;
}

static inline struct btree_row
begin_row(struct btree_rows *rows, unsigned columns, const struct record *record,
          const struct common *common)
{
    const struct thread *thread = &common->thread;
    uint64_t bits =
        (record_tail(record, TAIL_STATE) >> FIELD_STATUS.shift & ~(uint32_t)BITS_STATE) |
        common->state | record_field(record, FIELD_MASK) << BITS_MASK_SHIFT |
        record_field(record, FIELD_INVOCATION) << BITS_INVOCATION_SHIFT |
        (uint32_t)thread->packing << BITS_PACKING_SHIFT |
        (uint32_t)common->non_opaque << BITS_NON_OPAQUE_SHIFT |
        (uint64_t)common->nans << BITS_NAN_SHIFT | (uint64_t)common->hints << BITS_HINTS_SHIFT |
        (uint64_t)record_field(record, FIELD_SUBCALL) << BITS_SUBCALL_SHIFT;
    struct btree_row row = btree_table_row(rows, record->id, columns - columns_left_out(common));

    btree_null(&row);
    btree_integer(&row, record_field(record, FIELD_SITE));
    btree_integer(&row, common->segment);
    btree_integer(&row, (int64_t)bits);
    btree_integer(&row, record_field(record, FIELD_FLAGS));
    btree_integer_if(&row, thread->packing != PACKING_UNKNOWN, thread->x);
    btree_integer_if(&row, thread->packing != PACKING_UNKNOWN, thread->y);
    btree_integer_if(&row, thread->z != THREAD_NO_Z, thread->z);
    return row;
}

static inline void
end_row(struct btree_rows *rows, struct btree_row row, const struct record *record,
        const struct common *common)
{
    unsigned left_out = columns_left_out(common);

    if (left_out < 5) {
        btree_integer_if(&row, common->has_primitive, record_field(record, FIELD_INSTANCE));
        btree_integer_if(&row, common->has_primitive, record_field(record, FIELD_GEOMETRY));
        btree_integer_if(&row, common->has_primitive, record_tail(record, TAIL_PRIMITIVE));
    }
    if (left_out < 2)
        btree_integer_if(&row, common->structure != STRUCTURE_UNKNOWN, common->structure);
    if (left_out < 1)
        btree_integer(&row, (int64_t)common->thread.raw);
    btree_end_row(rows, row);
}

static inline struct tally *
count_record(struct tallies *tallies, const struct record *record, const struct common *common)
{
    struct tally_key key = {
        common->segment,
        record_tail(record, TAIL_SITE),
        record_field(record, FIELD_MASK) | common->state << DETAIL_STATE_SHIFT |
            (uint32_t)(common->nans != 0) << DETAIL_NAN_SHIFT | common->hints << DETAIL_HINTS_SHIFT,
    };

    return tallies_count(tallies, key, record->id);
}

static inline double
squared_length(const double *v)
{
    return v[0] * v[0] + v[1] * v[1] + v[2] * v[2];
}

/* A sieve for schema/views/findings.sql: it must pass every ray that those rules could flag.  Any
 * NaN fails a comparison. */
static inline uint32_t
hints_of(const double *ray, double length2, bool hit)
{
    double t = ray[QUERY_T], t_min = ray[QUERY_T_MIN], origin2 = squared_length(ray + QUERY_ORIGIN);
    bool plain = t_min >= 0 && t >= t_min && length2 > 0 && length2 + origin2 < INFINITY &&
                 (!hit || t * t * length2 > 2e-10 * (1 + origin2));

    return (plain ? 0U : HINT_ODD) | (length2 < 0.81 || length2 > 1.24 ? HINT_STRETCHED : 0U);
}

static inline uint32_t
segment_id(const struct capture *capture, const struct record *record)
{
    return (uint32_t)(record->segment - capture->segments.items) + 1;
}

static inline bool
add_query(const struct store *store, struct log_worker *worker, const struct record *record)
{
    const struct capture *capture = store->capture;
    uint32_t status = record_field(record, FIELD_STATUS);
    uint32_t reason = record_field(record, FIELD_REASON);
    uint32_t count = store->join->candidate_counts[record->id];
    bool counted = record->segment->log->buffers[CANDIDATES].file && !(count & COUNT_DOUBTFUL) &&
                   !capture->tables.sites[record_field(record, FIELD_SITE)].without_candidates;
    double ray[QUERY_TAIL];
    struct common common = {
        .thread = record_thread(capture, record),
        .segment = segment_id(capture, record),
        .structure = record_tail(record, TAIL_STRUCTURE),
        .state = status | reason << FIELD_STATUS.width,
        .nans = read_floats(record, ray, QUERY_TAIL),
        .has_primitive = status != STATUS_NOTHING && reason <= REASON_ABORTED,
    };
    const double measures[MEASURE_COUNT] = {ray[QUERY_T], squared_length(ray + QUERY_DIRECTION)};

    common.hints = hints_of(ray, measures[MEASURE_LENGTH], common.has_primitive);

    struct btree_row row = begin_row(&worker->rows, QUERY_COLUMNS, record, &common);

    btree_integer_if(&row, counted, count);
    for (unsigned i = 0; i < QUERY_TAIL; i++)
        btree_real(&row, ray[i] * query_scales[i]);
    end_row(&worker->rows, row, record, &common);

    struct tally *tally = count_record(&worker->totals.records[QUERIES], record, &common);

    if (!tally)
        return false;
    tally->sums[SUM_COUNTED] += counted;
    tally->sums[SUM_CANDIDATES] += counted ? count : 0;
    tally_widen(tally, measures, measures);
    return true;
}

static inline bool
add_candidate(const struct store *store, struct log_worker *worker, const struct record *record)
{
    const struct ownership *owner = &store->join->owners[record->id];
    enum link link = join_link(store->join, record);
    uint32_t kind = record_head(record, CANDIDATE_KIND);
    bool triangle = kind & STATUS_TRIANGLE, linked = link <= LINK_INFERRED;
    bool keyed = record_field(record, FIELD_VERSION) == CANDIDATE_VERSION_KEYED;
    double floats[CANDIDATE_KIND] = {NAN, NAN, NAN};
    const struct common common = {
        .thread = record_thread(store->capture, record),
        .segment = segment_id(store->capture, record),
        .structure = keyed ? record_tail(record, TAIL_STRUCTURE) : STRUCTURE_UNKNOWN,
        .state = (kind & field_max(FIELD_STATUS)) | (uint32_t)link << BITS_LINK_SHIFT,
        .nans = triangle ? read_floats(record, floats, CANDIDATE_KIND) : 0,
        .non_opaque = triangle || kind & CANDIDATE_NON_OPAQUE,
        .has_primitive = true,
    };
    struct btree_row row = begin_row(&worker->rows, CANDIDATE_COLUMNS, record, &common);

    btree_integer_if(&row, linked, owner->query);
    btree_integer_if(&row, linked && owner->ordinal != ORDINAL_UNKNOWN, owner->ordinal);
    btree_integer_if(&row, link == LINK_AMBIGUOUS, owner->query);
    btree_integer_if(&row, link == LINK_AMBIGUOUS, owner->last_query);
    for (unsigned i = 0; i < CANDIDATE_KIND; i++)
        btree_real(&row, floats[i] * candidate_scales[i]);
    end_row(&worker->rows, row, record, &common);

    struct tally_key instance = {0, record_field(record, FIELD_SITE),
                                 record_field(record, FIELD_INSTANCE)};

    return count_record(&worker->totals.records[CANDIDATES], record, &common) &&
           tallies_count(&worker->totals.instances, instance, record->id);
}

FLATTEN static bool
encode_chunk(void *shared, void *own, size_t chunk, error_report *error)
{
    const struct log_job *job = shared;
    struct log_worker *worker = own;
    enum record_kind kind = job->kind;

    if (!btree_rows_reset(&worker->rows, CHUNK_RECORDS, QUERY_COLUMNS))
        return fail_memory(error);
    reader_start(&worker->reader, job->store->capture, kind, chunk, CHUNK_RECORDS, error);
    for (struct record record; reader_next(&worker->reader, &record);) {
        if (record_is_valid(&record, kind) &&
            !(kind == QUERIES ? add_query(job->store, worker, &record)
                              : add_candidate(job->store, worker, &record)))
            return fail_memory(error);
    }
    return !worker->reader.failed;
}

static bool
append_chunk(void *shared, void *own, size_t chunk, error_report *error)
{
    const struct log_job *job = shared;
    struct totals *totals = &job->store->totals;
    struct log_worker *worker = own;

    (void)chunk;
    if (!tallies_merge(&totals->records[job->kind], &worker->totals.records[job->kind]) ||
        !tallies_merge(&totals->instances, &worker->totals.instances))
        return fail_memory(error);
    return btree_append(job->store->trees[job->kind == QUERIES ? TREE_QUERIES : TREE_CANDIDATES],
                        &worker->rows, error);
}

void
totals_release(struct totals *totals)
{
    tallies_release(&totals->records[QUERIES]);
    tallies_release(&totals->records[CANDIDATES]);
    tallies_release(&totals->instances);
}

static void
release_log_worker(void *own)
{
    struct log_worker *worker = own;

    btree_rows_free(&worker->rows);
    totals_release(&worker->totals);
}

static bool
store_log(struct store *store, enum record_kind kind, struct parallel_plan plan,
          error_report *error)
{
    const struct parallel_job job = {
        .items = reader_chunk_count(store->capture, kind, CHUNK_RECORDS),
        .shared = &(struct log_job){store, kind},
        .work = encode_chunk,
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

    return store_log(store, QUERIES, parallel_part(plan, 0, share), error) &&
           store_log(store, CANDIDATES, parallel_part(plan, share, 1), error);
}
