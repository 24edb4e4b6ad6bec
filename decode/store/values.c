/* Fills pixlog_value_log and its two indexes. */
#include <stdlib.h>

#include "decode/base/sort.h"
#include "decode/input/pipeline_rays.h"
#include "decode/store/row.h"
#include "decode/store/store.h"

enum { CHUNK_RECORDS = 1 << 13, COMPONENTS = 4, VALUE_COLUMNS = 8 + COMPONENTS };

#define NO_KEY UINT64_MAX

struct value_job {
    struct store *store;
    struct sort_item *by_query, *by_thread; /* for each record; with room to sort them */
};

struct value_worker {
    struct record_reader reader;
    struct btree_rows rows;
    struct decimal_cache decimals;
    uint32_t malformed;
};

static void
put_components(struct btree_row *row, const struct record *record, const struct site *site,
               struct decimal_cache *decimals)
{
    uint32_t nans = 0;

    for (unsigned i = 0; i < COMPONENTS; i++) {
        uint32_t word = record_field(record, FIELD_VALUE_0 + i);

        if (i >= site->components)
            btree_null(row);
        else if (site->value_type == VALUE_FLOAT)
            put_decimal(row, decimals, word);
        else
            btree_integer(row,
                          site->value_type == VALUE_INT ? (int64_t)(int32_t)word : (int64_t)word);
        nans |= (uint32_t)(i < site->components && site->value_type == VALUE_FLOAT &&
                           isnan(float_from_bits(word)))
                << i;
    }
    btree_integer(row, nans);
}

/* 0 if there is none. */
static uint32_t
query_in_slot(const struct ray_log *log, uint32_t slot)
{
    bool is_offer = log->pipeline && slot & OWNER_IS_OFFER;
    const struct buffer *buffer = &log->buffers[is_offer ? CANDIDATES : QUERIES];

    slot -= is_offer ? OWNER_IS_OFFER : 0;
    if (slot >= buffer->length)
        return 0;

    uint32_t id = buffer->base + slot + 1;

    if (!log->pipeline)
        return id;
    return is_offer ? pipeline_query_of_offer(log->pipeline, id)
                    : pipeline_query_of(log->pipeline, id);
}

static void
add_value(const struct value_job *job, struct value_worker *worker, const struct record *record,
          const struct site *site)
{
    const struct capture *capture = job->store->capture;
    struct thread thread = record_thread(capture, record);
    uint32_t query = query_in_slot(record->segment->log, record_field(record, FIELD_OWNER));
    struct btree_row row = btree_table_row(&worker->rows, record->id, VALUE_COLUMNS);
    bool placed = thread.packing != PACKING_UNKNOWN;

    btree_null(&row);
    btree_integer_if(&row, query || record->segment->places_values,
                     query ? (int64_t)capture_segment_index(capture, QUERIES, query) + 1
                           : record->segment->id);
    btree_integer_if(&row, placed, thread.x);
    btree_integer_if(&row, placed, thread.y);
    btree_integer_if(&row, thread.z != THREAD_NO_Z, thread.z);
    btree_integer_if(&row, query, query);
    btree_integer(&row, record_field(record, FIELD_SITE));
    put_components(&row, record, site, &worker->decimals);
    btree_end_row(&worker->rows, row);
    if (query)
        job->by_query[record->id - 1].key = query;
    if (placed)
        job->by_thread[record->id - 1].key = (uint64_t)thread.x << 32 | thread.y;
}

static bool
encode_values(void *shared, void *own, size_t chunk, error_report *error)
{
    const struct value_job *job = shared;
    const struct capture *capture = job->store->capture;
    struct value_worker *worker = own;

    if (!btree_rows_reset(&worker->rows, CHUNK_RECORDS, VALUE_COLUMNS))
        return fail_memory(error);
    worker->malformed = 0;
    reader_start(&worker->reader, capture, USER_VALUES, chunk, CHUNK_RECORDS, error);
    for (struct record record; reader_next(&worker->reader, &record);) {
        const struct site *site = &capture->tables.sites[record_field(&record, FIELD_SITE)];

        job->by_query[record.id - 1] = job->by_thread[record.id - 1] =
            (struct sort_item){NO_KEY, record.id};
        if (record_has_type(&record) && record_has_known_version(&record) && site->components)
            add_value(job, worker, &record, site);
        else
            worker->malformed++;
    }
    return !worker->reader.failed;
}

static bool
append_values(void *shared, void *own, size_t chunk, error_report *error)
{
    struct store *store = ((const struct value_job *)shared)->store;
    const struct value_worker *worker = own;

    (void)chunk;
    store->malformed_values += worker->malformed;
    return btree_append(store->trees[TREE_VALUES], &worker->rows, error);
}

static void
release_value_worker(void *own)
{
    btree_rows_free(&((struct value_worker *)own)->rows);
}

/* A key is one column, or two of 32 bits. */
static bool
write_index(struct btree *tree, struct sort_item *items, size_t count, unsigned key_columns,
            error_report *error)
{
    struct btree_rows rows = {0};
    size_t kept = 0;
    bool ok = true;

    for (size_t i = 0; i < count; i++) {
        if (items[i].key != NO_KEY)
            items[kept++] = items[i];
    }
    sort_by_key(items, items + count, kept);
    for (size_t start = 0; ok && start < kept; start += CHUNK_RECORDS) {
        ok = btree_rows_reset(&rows, CHUNK_RECORDS, key_columns + 1) || fail_memory(error);
        for (size_t i = start; ok && i < min_size(kept, start + CHUNK_RECORDS); i++) {
            struct btree_row row = btree_index_row(&rows, key_columns + 1);

            if (key_columns == 2)
                btree_integer(&row, (uint32_t)(items[i].key >> 32));
            btree_integer(&row, (uint32_t)items[i].key);
            btree_integer(&row, items[i].index);
            btree_end_row(&rows, row);
        }
        ok = ok && btree_append(tree, &rows, error);
    }
    btree_rows_free(&rows);
    return ok;
}

bool
store_values(struct store *store, struct parallel_plan plan, error_report *error)
{
    size_t count = store->capture->length[USER_VALUES];
    struct sort_item *items = calloc(3 * count + 1, sizeof *items);
    struct value_job values = {store, items + count, items};
    const struct parallel_job job = {
        .items = reader_chunk_count(store->capture, USER_VALUES, CHUNK_RECORDS),
        .shared = &values,
        .work = encode_values,
        .finish = append_values,
        .worker_size = sizeof(struct value_worker),
        .release = release_value_worker,
    };
    bool ok = (items || fail_memory(error)) && parallel_run(&job, plan, error) &&
              write_index(store->trees[TREE_VALUES_BY_QUERY], values.by_query, count, 1, error) &&
              write_index(store->trees[TREE_VALUES_BY_THREAD], values.by_thread, count, 2, error);

    free(items);
    return ok;
}
