#include "decode/trace/ray_reader.h"

#include <stdlib.h>

#include "decode/base/array.h"
#include "decode/trace/pages.h"

_Static_assert(SLOT_COUNT <= 64, "a ray has a bit for each slot");

struct source {
    size_t column;
    enum ray_slot slot;
    bool defaults_to_zero;
    double unscale; /* 0 for an integer */
    uint32_t nan_bit;
};

struct ray_reader {
    sqlite3 *db;
    sqlite3_stmt *lookup;
    struct source sources[SLOT_COUNT];
    size_t source_count, marks_column, parent_column;
    struct table_cursor cursor; /* its root is 0 if the pages cannot be used */
};

static bool
read_page(void *file, uint8_t *bytes, uint32_t size, uint64_t offset)
{
    sqlite3_file *own = file;

    return own->pMethods->xRead(own, bytes, (int)size, (sqlite3_int64)offset) == SQLITE_OK;
}

static void
add_source(struct ray_reader *reader, const char *name, struct source source)
{
    source.column = (size_t)sql_column(reader->lookup, name);
    if (source.column < PAGES_MAX_COLUMNS)
        reader->sources[reader->source_count++] = source;
}

static void
find_sources(struct ray_reader *reader)
{
    static const char *const own[] = {"segment_id",     "x", "y", "z", "ordinal", "outcome",
                                      "candidate_count"};

    for (enum ray_slot slot = 0; slot < COUNT_OF(own); slot++)
        add_source(reader, own[slot], (struct source){.slot = slot});
    for (enum field_id id = 0; id < FIELD_COUNT; id++) {
        if (field_has_slot(id))
            add_source(reader, record_fields[id].column,
                       (struct source){0, field_slots[id], field_defaults_to_zero(id),
                                       field_is_float(id) ? 1 / field_scale(id) : 0,
                                       field_is_float(id) ? field_nan_bit(id, QUERIES) : 0});
    }
    reader->marks_column = (size_t)sql_column(reader->lookup, "marks");
    reader->parent_column = (size_t)sql_column(reader->lookup, "parent");
}

/* Not in an older trace, whose table is behind a view, nor if some pages are in a write-ahead log.
 */
static bool
find_pages(struct ray_reader *reader, error_report *error)
{
    int64_t root, page_size;

    if (!sql_integer(reader->db, &root, error,
                     "SELECT rootpage FROM main.sqlite_schema WHERE name = 'query_log' AND "
                     "name NOT IN (SELECT name FROM temp.sqlite_schema) AND "
                     "'wal' NOT IN (SELECT * FROM main.pragma_journal_mode)") ||
        !sql_integer(reader->db, &page_size, error, "PRAGMA main.page_size"))
        return false;
    reader->cursor.read = read_page;
    reader->cursor.root = (uint32_t)root;
    reader->cursor.page_size = (uint32_t)page_size;
    return sqlite3_file_control(reader->db, "main", SQLITE_FCNTL_FILE_POINTER,
                                &reader->cursor.file) == SQLITE_OK ||
           sql_fail(reader->db, error);
}

struct ray_reader *
ray_reader_open(sqlite3 *db, error_report *error)
{
    struct ray_reader *reader = calloc(1, sizeof *reader);

    if (!reader) {
        (void)fail_memory(error);
        return NULL;
    }
    reader->db = db;
    if (sql_begin(db, error) && find_pages(reader, error) &&
        (reader->lookup = sql_prepare(db, error, "SELECT * FROM query_log WHERE id = ?"))) {
        find_sources(reader);
        return reader;
    }
    ray_reader_close(reader);
    return NULL;
}

void
ray_reader_close(struct ray_reader *reader)
{
    if (!reader)
        return;
    sqlite3_finalize(reader->lookup);
    sqlite3_exec(reader->db, "COMMIT", NULL, NULL, NULL);
    free(reader);
}

static bool
look_up(struct ray_reader *reader, uint32_t id, struct table_row *row, error_report *error)
{
    sqlite3_stmt *lookup = reader->lookup;

    sqlite3_bind_int64(lookup, 1, id);

    bool found = sql_next(lookup);

    row->count = found ? min_size((size_t)sqlite3_column_count(lookup), PAGES_MAX_COLUMNS) : 0;
    row->nulls = 0;
    for (size_t i = 0; i < row->count; i++) {
        row->nulls |= (uint64_t)(sqlite3_column_type(lookup, (int)i) == SQLITE_NULL) << i;
        row->values[i] = sqlite3_column_double(lookup, (int)i);
    }
    return (sqlite3_reset(lookup) == SQLITE_OK || sql_fail(reader->db, error)) &&
           (found || fail(error, MALFORMED, "%s: is damaged: query %u is only in its index",
                          sqlite3_db_filename(reader->db, "main"), id));
}

static inline uint32_t
word_of(double value)
{
    return value >= 0 && value <= UINT32_MAX ? (uint32_t)value : 0;
}

bool
ray_read(struct ray_reader *reader, uint32_t id, struct stored_ray *ray, error_report *error)
{
    struct table_row row;

    if (!table_find(&reader->cursor, id, &row) && !look_up(reader, id, &row, error))
        return false;

    uint32_t marks =
        reader->marks_column < row.count ? word_of(row.values[reader->marks_column]) : 0;

    *ray = (struct stored_ray){.word[SLOT_ID] = id};
    if (reader->parent_column < row.count && !(row.nulls >> reader->parent_column & 1))
        ray->word[SLOT_PARENT] = word_of(id - floor(row.values[reader->parent_column] / 2));
    for (const struct source *source = reader->sources;
         source < reader->sources + reader->source_count; source++) {
        bool present = source->column < row.count,
             has_value = present && !(row.nulls >> source->column & 1);

        if (has_value)
            ray->word[source->slot] =
                source->unscale != 0
                    ? float_to_bits((float)(row.values[source->column] * source->unscale))
                    : word_of(row.values[source->column]);
        else if (marks & source->nan_bit)
            ray->word[source->slot] = float_to_bits(NAN);
        else if (present || !source->defaults_to_zero)
            continue;
        ray->known |= UINT64_C(1) << source->slot;
    }
    return true;
}
