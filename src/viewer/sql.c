/* The user's own SQL, which can read the trace and do nothing else. */
#include <ctype.h>
#include <stdlib.h>

#include "src/output/rows.h"
#include "src/viewer/request.h"

enum {
    PAGE_ROWS = 200,
    SHOWN_BYTES = 2000, /* of a value on the page */
    PAGE_BYTES = 32 << 20,
    VALUE_BYTES = 1 << 20, /* a row may have 2,000 */
    DOWNLOAD_BYTES = 1 << 18,
};

/* Whose `id` a statement reads. */
struct ids {
    bool of_rays, of_others;
};

static bool
is_one_of(const char *word, const char *list)
{
    for (struct text rest = text_of(list), item; text_take_item(&rest, &item);) {
        if (text_is(item, word))
            return true;
    }
    return false;
}

static int
authorize(void *own, int action, const char *first, const char *second, const char *database,
          const char *view)
{
    struct ids *ids = own;

    (void)database;
    if (ids && action == SQLITE_READ && !view && strcmp(second, "id") == 0)
        *(is_one_of(first, "queries,checked_queries") ? &ids->of_rays : &ids->of_others) = true;
    switch (action) {
    case SQLITE_SELECT:
    case SQLITE_READ:
    case SQLITE_FUNCTION:
    case SQLITE_RECURSIVE: return SQLITE_OK;
    case SQLITE_PRAGMA: return is_one_of(first, "table_info,table_xinfo") ? SQLITE_OK : SQLITE_DENY;
    /* SQLite asks this as it sets up a function that gives a table, such as json_each. */
    case SQLITE_UPDATE: return is_one_of(first, "sqlite_master") ? SQLITE_OK : SQLITE_DENY;
    default: return SQLITE_DENY;
    }
}

static bool
fail_to_read(error_report *error)
{
    return fail(error, BAD_OPTION, "the page's SQL can only read this trace, with one SELECT");
}

/* The request keeps the statement. */
static bool
prepare(struct request *request, struct ids *ids, error_report *error)
{
    const char *sql = option_text(&request->arguments, "sql");
    struct pixlog_analysis *trace = request_open(request, request->trace, NULL, true, error);

    if (!trace)
        return false;

    sqlite3 *db = pixlog_analysis_db(trace);

    sqlite3_limit(db, SQLITE_LIMIT_LENGTH, VALUE_BYTES);
    sqlite3_set_authorizer(db, authorize, ids);
    request->rows = sql_prepare(db, error, "%s", sql ? sql : "");
    request->mistake = sqlite3_error_offset(db);

    bool is_refused = request->rows ? !sqlite3_stmt_readonly(request->rows) ||
                                          !sqlite3_column_count(request->rows)
                                    : sqlite3_errcode(db) == SQLITE_AUTH;

    /* SQLite may prepare it again, when `ids` is gone. */
    sqlite3_set_authorizer(db, authorize, NULL);
    return (!is_refused || fail_to_read(error)) && request->rows;
}

static bool
finish(struct request *request, error_report *error)
{
    sqlite3_stmt *rows = request->rows;

    request->rows = NULL;
    return sql_finish(rows, error);
}

static bool
is_in_word(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

/* SQLite does not say where a view's column comes from.  A name that is given follows AS, or the
 * end of an expression. */
static bool
may_give_name_id(const char *sql)
{
    for (const char *at = sql; (at = text_find(text_of(at), "id")); at++) {
        const char *end = at, *start;
        char word[16];

        if (at == sql || is_in_word(at[-1]) || is_in_word(at[2]))
            continue;
        while (end > sql && strchr(" \t\r\n\"'`[", end[-1]))
            end--;
        for (start = end; start > sql && is_in_word(start[-1]);)
            start--;
        snprintf(word, sizeof word, "%.*s", (int)(end - start), start);
        if (*word ? !is_one_of(word, "select,distinct,where,and,or,not,on,by,when,having")
                  : end > sql && !strchr(".,(=<>+-", end[-1]))
            return true;
    }
    return false;
}

static bool
leads_to_ray(sqlite3_stmt *rows, const char *name, struct ids ids)
{
    const char *ending = text_find(text_of(name), "query_id");

    if (is_one_of(name, "id"))
        return ids.of_rays && !ids.of_others && !may_give_name_id(sqlite3_sql(rows));
    return is_one_of(name, "parent_id") || (ending && is_one_of(ending, "query_id"));
}

static void
write_columns(struct sink *json, sqlite3_stmt *rows, struct ids ids)
{
    for (int i = 0; i < sqlite3_column_count(rows); i++) {
        const char *name = sqlite3_column_name(rows, i);

        sink_format(json, "%c{\"is_ray\":%s,\"name\":", i ? ',' : '[',
                    name && leads_to_ray(rows, name, ids) ? "true" : "false");
        json_write_printable(json, text_of(name));
        sink_string(json, "}");
    }
    sink_string(json, "]");
}

/* Numbers are strings, since JavaScript would round the large ones. */
static void
write_cell(struct sink *json, struct value value)
{
    if (value.type == SQLITE_NULL) {
        sink_string(json, "null");
        return;
    }

    bool is_cut =
        (value.type == SQLITE_TEXT || value.type == SQLITE_BLOB) && value.text.length > SHOWN_BYTES;

    if (is_cut)
        value.text.length = SHOWN_BYTES;
    if (value.type == SQLITE_TEXT) {
        sink_string(json, "{\"text\":");
        json_write_printable(json, value.text);
        sink_string(json, is_cut ? ",\"is_cut\":true}" : "}");
    } else {
        sink_string(json, "\"");
        value_write_plain(json, &value, "Inf");
        sink_string(json, is_cut ? "...\"" : "\"");
    }
}

/* What value_read() asks for each value, once for each column.  Free it. */
static bool *
find_floats(sqlite3_stmt *rows, error_report *error)
{
    bool *is_float = calloc((size_t)sqlite3_column_count(rows), sizeof *is_float);

    for (int i = 0; is_float && i < sqlite3_column_count(rows); i++)
        is_float[i] = pixlog_column_is_float(rows, i);
    if (!is_float)
        (void)fail_memory(error);
    return is_float;
}

/* Returns whether more rows follow. */
static bool
write_page(struct sink *json, sqlite3_stmt *rows, const bool *is_float, uint64_t skip)
{
    size_t count = 0;
    bool has_row;

    sink_string(json, "[");
    while ((has_row = sql_next(rows)) && count < PAGE_ROWS && json->bytes.count < PAGE_BYTES) {
        if (skip) {
            skip--;
            continue;
        }
        sink_string(json, count++ ? ",\n" : "");
        for (int i = 0; i < sqlite3_column_count(rows); i++) {
            struct value value;

            value_take(&value, rows, i, is_float[i]);
            sink_string(json, i ? "," : "[");
            write_cell(json, value);
        }
        sink_string(json, "]");
    }
    sink_string(json, "]");
    return has_row;
}

bool
answer_sql(struct request *request, error_report *error)
{
    struct ids ids = {0};
    uint32_t page = 1;
    bool *is_float;

    if (!option_number(&request->arguments, "page", 1, UINT32_MAX, &page, error) ||
        !prepare(request, &ids, error) || !(is_float = find_floats(request->rows, error)))
        return false;

    uint64_t skip = (page - 1) * (uint64_t)PAGE_ROWS;

    write_columns(request_member(request, "columns"), request->rows, ids);

    bool is_cut = write_page(request_member(request, "rows"), request->rows, is_float, skip);

    sink_format(request_member(request, "first_row"), "%llu, \"is_cut\": %s",
                (unsigned long long)skip + 1, is_cut ? "true" : "false");
    free(is_float);
    return finish(request, error) &&
           (request->json.bytes.count < PAGE_BYTES ||
            fail(error, UNSUPPORTED, "these rows are too wide for the page; select fewer columns"));
}

/* Adds rows to `data` until it is full or they end. */
static bool
add_rows(struct request *request, error_report *error)
{
    sqlite3_stmt *rows = request->rows;
    size_t columns = (size_t)sqlite3_column_count(rows);
    struct value *values = calloc(columns, sizeof *values);
    bool *is_float = values ? find_floats(rows, error) : NULL;
    bool ok = is_float || fail_memory(error);

    while (ok && !request->has_ended && request->data.bytes.count < DOWNLOAD_BYTES) {
        int result = sqlite3_step(rows);

        request->has_ended = result != SQLITE_ROW;
        for (size_t i = 0; !request->has_ended && i < columns; i++)
            value_take(&values[i], rows, (int)i, is_float[i]);
        if (!request->has_ended)
            csv_write_row(&request->data, (struct row){values, columns});
        ok = (result == SQLITE_ROW || result == SQLITE_DONE ||
              sql_fail(sqlite3_db_handle(rows), error)) &&
             sink_is_well(&request->data, error);
    }
    free(is_float);
    free(values);
    return ok;
}

bool
answer_csv(struct request *request, error_report *error)
{
    if (!prepare(request, NULL, error))
        return false;
    sink_string(&request->data, CSV_BYTE_ORDER_MARK);
    csv_write_names(&request->data, request->rows);
    return add_rows(request, error);
}

bool
request_continue(struct request *request, error_report *error)
{
    request->data.bytes.count = 0;
    return add_rows(request, error);
}
