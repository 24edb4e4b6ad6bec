/* pixlog_scan().  Looking up each row's labels would slow an export, so "*" does
 * that once for all the rows that share them. */
#include <stdlib.h>

#include "decode/analysis/scan.h"
#include "decode/base/keyed.h"
#include "decode/trace/views.h"

enum { KEYS = 3, LABELS = 4, MOST_COLUMNS = 100, MOST_KNOWN = 1 << 12 };

static const char *const key_names[KEYS] = {"segment_id", "site_id", "flags"};
static const char *const label_names[LABELS] = {"segment_label", "site_location", "site_inlined_at",
                                                "flag_names"};

struct labeller {
    const struct pixlog_scanner *scanner;
    const char *view;
    int column_count, id_column, key_columns[KEYS], label_columns[LABELS];
};

struct labels {
    uint32_t key[KEYS];
    sqlite3_value *values[LABELS];
};

struct labelled_part {
    const struct pixlog_scanner *scanner;
    sqlite3_stmt *lookup;
    struct keyed known; /* of struct labels */
    bool has_failed;
    error_report error;
    max_align_t inner[];
};

static void
forget_labels(struct keyed *known)
{
    keyed_for (struct labels, labels, known) {
        for (size_t i = 0; i < LABELS; i++)
            sqlite3_value_free(labels->values[i]);
    }
    keyed_clear(known);
}

static bool
look_up(const struct labeller *labeller, struct labelled_part *part, sqlite3_value *id,
        struct labels *labels)
{
    sqlite3 *db = scan_connection(part);

    if (!part->lookup &&
        !(part->lookup = sql_prepare(db, &part->error, "SELECT %s, %s, %s, %s FROM %s WHERE id = ?",
                                     label_names[0], label_names[1], label_names[2], label_names[3],
                                     labeller->view)))
        return false;
    sqlite3_bind_int64(part->lookup, 1, sqlite3_value_int64(id));
    sqlite3_step(part->lookup);

    bool has_all = true;

    for (int i = 0; i < LABELS; i++)
        has_all &=
            (labels->values[i] = sqlite3_value_dup(sqlite3_column_value(part->lookup, i))) != NULL;
    return (sqlite3_reset(part->lookup) == SQLITE_OK || sql_fail(db, &part->error)) &&
           (has_all || fail_memory(&part->error));
}

static void
add_labelled_row(const void *shared, void *own, sqlite3_value **bare)
{
    const struct labeller *labeller = shared;
    struct labelled_part *part = own;
    sqlite3_value *row[MOST_COLUMNS];
    uint32_t key[KEYS];
    bool is_new;

    part->scanner = labeller->scanner;
    if (part->has_failed)
        return;
    if (part->known.count == MOST_KNOWN)
        forget_labels(&part->known);
    for (size_t i = 0; i < KEYS; i++)
        key[i] = (uint32_t)sqlite3_value_int64(bare[labeller->key_columns[i]]);

    struct labels *labels = keyed_get(&part->known, sizeof *labels, key, &is_new);

    part->has_failed = !(labels || fail_memory(&part->error)) ||
                       (is_new && !look_up(labeller, part, bare[labeller->id_column], labels));
    if (part->has_failed)
        return;
    memcpy((void *)row, (void *)bare, (size_t)labeller->column_count * sizeof(sqlite3_value *));
    for (size_t i = 0; i < LABELS; i++)
        row[labeller->label_columns[i]] = labels->values[i];
    labeller->scanner->add_row(labeller->scanner->shared, part->inner, row);
}

static bool
merge_labelled(void *shared, void *own, error_report *error)
{
    const struct pixlog_scanner *scanner = ((const struct labeller *)shared)->scanner;
    struct labelled_part *part = own;

    part->scanner = scanner;
    if (part->has_failed)
        *error = part->error;
    return !part->has_failed && scanner->merge(scanner->shared, part->inner, error);
}

static void
release_labelled(void *own)
{
    struct labelled_part *part = own;

    if (part->scanner && part->scanner->release)
        part->scanner->release(part->inner);
    forget_labels(&part->known);
    keyed_release(&part->known);
    sqlite3_finalize(part->lookup);
}

/* Lists the view's columns, with NULL for each label.  False if it lacks one that is needed. */
static bool
find_columns(struct labeller *labeller, sqlite3_stmt *all, sqlite3_str *list)
{
    bool has_all = (labeller->id_column = sql_column(all, "id")) >= 0;

    for (size_t i = 0; i < KEYS; i++)
        has_all &= (labeller->key_columns[i] = sql_column(all, key_names[i])) >= 0;
    for (size_t i = 0; i < LABELS; i++)
        has_all &= (labeller->label_columns[i] = sql_column(all, label_names[i])) >= 0;
    labeller->column_count = sqlite3_column_count(all);
    for (int column = 0; column < labeller->column_count; column++) {
        bool is_label = false;

        for (size_t i = 0; i < LABELS; i++)
            is_label |= labeller->label_columns[i] == column;
        sqlite3_str_appendall(list, column ? ", " : "");
        sqlite3_str_appendf(list, is_label ? "NULL" : "\"%w\"", sqlite3_column_name(all, column));
    }
    return has_all && labeller->column_count <= MOST_COLUMNS;
}

static bool
scan_all_columns(const struct pixlog_analysis *analysis, struct scan scan, error_report *error)
{
    const struct pixlog_scanner scanner = scan.scanner;
    struct labeller labeller = {.scanner = &scanner, .view = scan.view};
    sqlite3_stmt *all = sql_prepare(analysis->db, error, "SELECT * FROM %s", scan.view);
    sqlite3_str *list = sqlite3_str_new(NULL);
    bool has_labels = find_columns(&labeller, all, list);
    char *columns = sql_string_finish(list, error);

    if (has_labels) {
        scan.columns = columns;
        scan.scanner =
            (struct pixlog_scanner){&labeller, sizeof(struct labelled_part) + scanner.part_size,
                                    add_labelled_row, merge_labelled, release_labelled};
    }

    bool ok = sql_finish(all, error) && columns && scan_run(analysis, &scan, error);

    sqlite3_free(columns);
    return ok;
}

bool
pixlog_can_scan(const char *source)
{
    return text_is(text_of(source), "queries") || text_is(text_of(source), "candidates");
}

bool
pixlog_scan(struct pixlog_analysis *analysis, const char *source, const char *columns,
            const struct pixlog_scanner *scanner, error_report *error)
{
    const struct scan scan = {
        .view = source, .columns = columns, .filter = analysis->chosen.rays, .scanner = *scanner};
    bool is_users = false;

    if (!pixlog_can_scan(source))
        return fail(error, BAD_OPTION, "only queries and candidates can be scanned");
    if (analysis->options.for_users_sql &&
        !schema_is_users(analysis->db, text_of(source), &is_users, error))
        return false;
    if (is_users) /* No shortcut holds for what has taken our view's place. */
        return scan_rows(sql_prepare(analysis->db, error, "SELECT %s\nFROM %s WHERE %s ORDER BY id",
                                     columns, source, scan.filter),
                         scanner, error);
    return strcmp(columns, "*") == 0 ? scan_all_columns(analysis, scan, error)
                                     : scan_run(analysis, &scan, error);
}
