#include "decode/trace/upgrade.h"

#include <stdlib.h>

#include "decode/base/number.h"
#include "decode/join/ordinal.h"
#include "decode/trace/columns.h"
#include "decode/trace/span.h"
#include "decode/trace/views.h"

enum { BLOCK_COLUMNS = 16 };

/* Ordinals are worked out when first asked for, a few columns of threads at a time. */
struct upgrade {
    size_t id_count;
    uint32_t *ordinals;
    bool *has_ordinal;
    struct ordinal_worker worker;
    struct traced sites[SITE_ID_COUNT];
};

static void
report(sqlite3_context *context, const error_report *error)
{
    sqlite3_result_error(context, error->message, -1);
    if (error->cause == PIXLOG_DECODE_CANCELLED)
        sqlite3_result_error_code(context, SQLITE_INTERRUPT);
}

static float
float_of(sqlite3_value *value)
{
    return sqlite3_value_type(value) == SQLITE_NULL ? NAN : (float)sqlite3_value_double(value);
}

static void
decimal_function(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count;
    sqlite3_result_double(context, decimal_of_float(float_of(values[0])));
}

static void
length2_function(sqlite3_context *context, int count, sqlite3_value **values)
{
    const float direction[] = {float_of(values[0]), float_of(values[1]), float_of(values[2])};

    (void)count;
    sqlite3_result_double(context, stored_length2(squared_length(direction)));
}

static void
sample_hash_function(sqlite3_context *context, int count, sqlite3_value **values)
{
    float ray[SAMPLE_FLOATS];

    (void)count;
    for (size_t i = 0; i < SAMPLE_FLOATS; i++)
        ray[i] = float_of(values[2 + i]);
    sqlite3_result_int64(context, sample_hash((uint32_t)sqlite3_value_int64(values[0]),
                                              (uint32_t)sqlite3_value_int64(values[1]), ray, true));
}

struct span {
    size_t count;
    struct span_ray rays[SPAN_RAYS];
};

static void
size_step(sqlite3_context *context, int count, sqlite3_value **values)
{
    struct span *span = sqlite3_aggregate_context(context, sizeof *span);
    uint64_t rank = (uint64_t)sqlite3_value_int64(values[0]);

    (void)count;
    if (!span) {
        sqlite3_result_error_nomem(context);
    } else if (rank < SPAN_RAYS) {
        span->rays[rank] =
            (struct span_ray){{float_of(values[1]), float_of(values[2]), float_of(values[3])},
                              {float_of(values[4]), float_of(values[5]), float_of(values[6])},
                              float_of(values[7])};
        span->count = rank < span->count ? span->count : rank + 1;
    }
}

static void
size_final(sqlite3_context *context)
{
    const struct span *span = sqlite3_aggregate_context(context, 0);

    sqlite3_result_double(context, span ? span_size(span->rays, span->count) : 0);
}

static void
fill_function(sqlite3_context *context, int count, sqlite3_value **values)
{
    sqlite3 *db = sqlite3_context_db_handle(context);
    const unsigned char *table = sqlite3_value_text(values[0]);
    error_report error;
    int64_t filled;

    (void)count;
    if (sql_integer(db, &filled, &error, "SELECT 1 FROM temp.\"%w\"", table) &&
        (filled || sql_run(db, &error, "INSERT INTO temp.\"%w\" SELECT * FROM temp.\"%w_source\"",
                           table, table)))
        sqlite3_result_int(context, 1);
    else
        report(context, &error);
}

static bool
start_ordinals(struct upgrade *upgrade, sqlite3 *db, error_report *error)
{
    int64_t last;

    if (!sql_integer(db, &last, error, "SELECT max(id) FROM main.query_log"))
        return false;

    sqlite3_stmt *sites = sql_prepare(
        db, error,
        "SELECT site_id, shader, site_id NOT IN (SELECT site_id FROM main.site_property WHERE key "
        "= 'options.written' AND value = 'trace') FROM temp.pixlog_shader");

    for (size_t i = 0; i < SITE_ID_COUNT; i++)
        upgrade->sites[i].logged_at_end = true;
    while (sql_next(sites))
        upgrade->sites[(uint16_t)sqlite3_column_int(sites, 0)] =
            (struct traced){.counter_owner = (uint16_t)sqlite3_column_int(sites, 1),
                            .logged_at_end = sqlite3_column_int(sites, 2)};
    if (!sql_finish(sites, error))
        return false;
    free(upgrade->ordinals);
    free(upgrade->has_ordinal);
    upgrade->ordinals = calloc((uint32_t)last + (size_t)1, sizeof *upgrade->ordinals);
    upgrade->has_ordinal = calloc((uint32_t)last + (size_t)1, sizeof *upgrade->has_ordinal);
    if (!upgrade->ordinals || !upgrade->has_ordinal)
        return fail_memory(error);
    upgrade->id_count = (uint32_t)last + (size_t)1;
    return true;
}

static bool
number_queries(struct upgrade *upgrade)
{
    if (!ordinals_sort(&upgrade->worker))
        return false;
    for (uint32_t i = 0; i < upgrade->worker.queries.count; i++)
        upgrade->ordinals[upgrade->worker.queries.items[i].id] = i;
    upgrade->worker.queries.count = 0;
    return true;
}

static bool
order_block(struct upgrade *upgrade, sqlite3 *db, int64_t first_x, error_report *error)
{
    enum { X, Y, Z, SEGMENT, ID, SITE, SUBCALL, INVOCATION };
    sqlite3_stmt *rows = sql_prepare(
        db, error,
        "SELECT x, y, coalesce(z, -1), segment_id, id, site_id, subcall, invocation FROM "
        "temp.query_log WHERE x BETWEEN %lld AND %lld ORDER BY x, y, z, id",
        (long long)first_x, (long long)first_x + BLOCK_COLUMNS - 1);
    int64_t before[ID] = {0}, row[INVOCATION + 1];
    bool ok = true;

    upgrade->worker.queries.count = 0;
    while (ok && sql_next(rows)) {
        for (int i = 0; i <= INVOCATION; i++)
            row[i] = sqlite3_column_int64(rows, i);
        if ((uint64_t)row[ID] >= upgrade->id_count)
            continue;

        struct traced query = upgrade->sites[(uint16_t)row[SITE]];

        query.id = (uint32_t)row[ID];
        query.counter_owner |= (uint32_t)row[SUBCALL] << 16;
        query.site = (uint16_t)row[SITE];
        query.counter = (uint8_t)row[INVOCATION];
        ok = (memcmp(before, row, sizeof before) == 0 || number_queries(upgrade)) &&
             array_push(&upgrade->worker.queries, query);
        memcpy(before, row, sizeof before);
        upgrade->has_ordinal[query.id] = true;
    }
    ok = sql_finish(rows, error) && ((ok && number_queries(upgrade)) || fail_memory(error));
    upgrade->id_count = ok ? upgrade->id_count : 0;
    return ok;
}

static void
ordinal_function(sqlite3_context *context, int count, sqlite3_value **values)
{
    struct upgrade *upgrade = sqlite3_user_data(context);
    sqlite3 *db = sqlite3_context_db_handle(context);
    uint64_t id = (uint64_t)sqlite3_value_int64(values[0]);
    int64_t x = (uint32_t)sqlite3_value_int64(values[1]);
    error_report error;

    (void)count;
    if ((!upgrade->id_count && !start_ordinals(upgrade, db, &error)) ||
        (id < upgrade->id_count && !upgrade->has_ordinal[id] &&
         !order_block(upgrade, db, x - x % BLOCK_COLUMNS, &error)))
        report(context, &error);
    else if (id < upgrade->id_count)
        sqlite3_result_int64(context, upgrade->ordinals[id]);
}

static void
free_upgrade(void *own)
{
    struct upgrade *upgrade = own;

    ordinal_worker_release(&upgrade->worker);
    free(upgrade->ordinals);
    free(upgrade->has_ordinal);
    free(upgrade);
}

bool
trace_upgrade(sqlite3 *db, int version, error_report *error)
{
    const int flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC;
    struct upgrade *upgrade = calloc(1, sizeof *upgrade);
    char name[32];

    /* SQLite frees `upgrade` even if it fails. */
    if (!upgrade ||
        sqlite3_create_function_v2(db, "pixlog_ordinal", 2, flags, upgrade, ordinal_function, NULL,
                                   NULL, free_upgrade) ||
        sqlite3_create_function(db, "pixlog_decimal", 1, flags, NULL, decimal_function, NULL,
                                NULL) ||
        sqlite3_create_function(db, "pixlog_length2", 3, flags, NULL, length2_function, NULL,
                                NULL) ||
        sqlite3_create_function(db, "pixlog_sample_hash", 2 + SAMPLE_FLOATS, flags, NULL,
                                sample_hash_function, NULL, NULL) ||
        sqlite3_create_function(db, "pixlog_size", 8, flags, NULL, NULL, size_step, size_final) ||
        sqlite3_create_function(db, "pixlog_fill", 1, flags, NULL, fill_function, NULL, NULL))
        return fail_memory(error);
    return schema_run(db, sqlite3_snprintf(sizeof name, name, "migrations/%d", version), error);
}
