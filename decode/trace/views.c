#include "decode/trace/views.h"

#include "decode/trace/macros.h"
#include "instr/format/hash.h"
#include "schema/schema.h"

#define RULE_VIEWS "views/findings"

struct maker {
    sqlite3 *db;
    const rule_list *rules; /* only for the views that hold them */
    struct traits traits;
    bool temporary, yields_to_user, has_yielded;
    error_report *error;
};

bool
schema_is_users(sqlite3 *db, struct text name, bool *is_users, error_report *error)
{
    int64_t found;
    bool ok = sql_integer(db, &found, error,
                          "SELECT 1 FROM main.sqlite_schema WHERE name = '%.*q' COLLATE NOCASE "
                          "AND " USERS_OWN_OBJECT,
                          TEXT_ARGUMENTS(name));

    *is_users = found;
    return ok;
}

/* As in "name (\n  column,\n  ...\n) AS", with one column on each line. */
static struct text
head_of(const char *definition)
{
    return (struct text){definition,
                         (size_t)(strstr(definition, "\n) AS") - definition) + strlen("\n) AS")};
}

static char *
without_rows(struct text head, error_report *error)
{
    sqlite3_str *sql = sqlite3_str_new(NULL);
    const char *before = " SELECT";

    sqlite3_str_append(sql, head.start, (int)head.length);
    while (head.length) {
        struct text line = text_take_line(&head);

        if (text_starts_with(line, "  ") && !text_starts_with(line, "  --")) {
            sqlite3_str_appendf(sql, "%s NULL", before);
            before = ",";
        }
    }
    sqlite3_str_appendall(sql, " WHERE 0");
    return sql_string_finish(sql, error);
}

/* Its rows go in a table, with an index on the first column. */
static bool
materialize(const struct maker *maker, struct text name, const char *definition)
{
    const struct text head = head_of(definition);
    const char *select = definition + head.length, *column = definition;

    do
        column = strstr(column, "\n  ") + strlen("\n  ");
    while (*column == '-');
    return sql_run(maker->db, maker->error,
                   "CREATE TABLE pixlog_%.*s AS WITH %.*s (%.*s) SELECT * FROM %.*s",
                   TEXT_ARGUMENTS(name), TEXT_ARGUMENTS(head), (int)(strrchr(select, ';') - select),
                   select, TEXT_ARGUMENTS(name)) &&
           sql_run(maker->db, maker->error, "CREATE INDEX pixlog_%.*s_key ON pixlog_%.*s (%.*s)",
                   TEXT_ARGUMENTS(name), TEXT_ARGUMENTS(name), (int)strcspn(column, ","), column) &&
           sql_run(maker->db, maker->error, "CREATE VIEW %.*s SELECT * FROM pixlog_%.*s",
                   TEXT_ARGUMENTS(head), TEXT_ARGUMENTS(name));
}

static bool
make_view(struct maker *maker, struct text statement, bool has_rows)
{
    const char *start = strstr(statement.start, "VIEW ") + strlen("VIEW ");
    const struct text name = {start, strcspn(start, " ")};
    const struct text definition = text_after(statement, (size_t)(start - statement.start));
    bool taken = false;

    if (maker->yields_to_user && !schema_is_users(maker->db, name, &taken, maker->error))
        return false;
    maker->has_yielded |= taken;
    if (taken)
        return true;

    char *sql =
        has_rows ? macros_expand(maker->db, maker->rules, maker->traits, definition, maker->error)
                 : without_rows(head_of(start), maker->error);
    bool ok = sql && (!maker->temporary && text_starts_with(statement, "CREATE MATERIALIZED")
                          ? materialize(maker, name, sql)
                          : sql_run(maker->db, maker->error, "CREATE %s VIEW %s",
                                    maker->temporary ? "TEMP" : "", sql));

    sqlite3_free(sql);
    return ok;
}

/* One at a time, since a macro may look at the views before. */
static bool
make_file(struct maker *maker, const char *text)
{
    const char *end_of_needed = text + traits_needed_part(maker->traits, text_of(text)).length;

    for (const char *start = strstr(text, "CREATE "), *next; start; start = next) {
        next = strstr(start + 1, "CREATE ");
        if (!make_view(maker, (struct text){start, next ? (size_t)(next - start) : strlen(start)},
                       start < end_of_needed))
            return false;
    }
    return true;
}

static bool
make_plain_views(struct maker *maker)
{
    for (const struct schema_file *file = schema_files; file->name; file++) {
        if (text_starts_with(text_of(file->name), "views/") &&
            strcmp(file->name, RULE_VIEWS) != 0 && !make_file(maker, file->text))
            return false;
    }
    return true;
}

static bool
make_all_rule_views(struct maker maker)
{
    rule_list rules = {0};

    maker.rules = &rules;

    bool ok = rules_add_builtin(&rules, maker.traits, maker.error) &&
              make_file(&maker, schema_text(RULE_VIEWS));

    rules_release(&rules);
    return ok;
}

bool
schema_run_for(sqlite3 *db, struct traits traits, const char *name, error_report *error)
{
    char *sql = macros_expand(db, NULL, traits,
                              traits_needed_part(traits, text_of(schema_text(name))), error);
    bool ok = sql && sql_script(db, sql, error);

    sqlite3_free(sql);
    return ok;
}

bool
schema_run(sqlite3 *db, const char *name, error_report *error)
{
    return schema_run_for(db, (struct traits){.features = ALL_FEATURES}, name, error);
}

/* It changes with the sources of the views, and with any change to the stored ones. */
static bool
find_stamp(sqlite3 *db, int64_t *stamp, error_report *error)
{
    sqlite3_stmt *views = sql_prepare(
        db, error,
        "SELECT sql FROM main.sqlite_schema WHERE type = 'view' AND NOT " USERS_OWN_OBJECT);
    uint64_t hash = view_sources_checksum;

    while (sql_next(views)) {
        const unsigned char *sql = sqlite3_column_text(views, 0);

        hash = hash_bytes(hash, sql, (size_t)sqlite3_column_bytes(views, 0));
    }
    *stamp = (int64_t)(hash >> 1);
    return sql_finish(views, error);
}

bool
schema_create_plain_views(sqlite3 *db, struct traits traits, error_report *error)
{
    return make_plain_views(&(struct maker){.db = db, .traits = traits, .error = error});
}

bool
schema_create_rule_views(sqlite3 *db, const rule_list *rules, struct traits traits,
                         error_report *error)
{
    int64_t stamp;

    return make_file(&(struct maker){.db = db, .rules = rules, .traits = traits, .error = error},
                     schema_text(RULE_VIEWS)) &&
           find_stamp(db, &stamp, error) &&
           sql_run(db, error, "INSERT INTO pixlog_traits VALUES (%d, %u, %d, %lld, %lld)",
                   traits.api, traits.features, traits.lacks_nothing, (long long)traits.cleared,
                   (long long)stamp);
}

static bool
read_traits(sqlite3 *db, struct traits *traits, bool *fits, error_report *error)
{
    enum { API, FEATURES, LACKS_NOTHING, CLEARED, STAMP };
    int64_t stamp;

    if (!find_stamp(db, &stamp, error))
        return false;

    sqlite3_stmt *row = sql_prepare(
        db, error, "SELECT api, features, lacks_nothing, cleared, stamp FROM pixlog_traits");

    *traits = (struct traits){.api = API_D3D12, .features = ALL_FEATURES};
    *fits = false;
    if (!row && error->cause == PIXLOG_DECODE_BAD_OPTION)
        return fail(error, MALFORMED,
                    "%s: lacks a table or column of pixlog's; decode its dump again",
                    sqlite3_db_filename(db, "main"));
    if (sql_next(row)) {
        *fits = sqlite3_column_int64(row, STAMP) == stamp;
        *traits = (struct traits){sql_word(row, API) % API_COUNT, sql_word(row, FEATURES),
                                  *fits && sqlite3_column_int(row, LACKS_NOTHING),
                                  *fits ? (uint64_t)sqlite3_column_int64(row, CLEARED) : 0};
    }
    return sql_finish(row, error);
}

bool
schema_overlay(sqlite3 *db, bool yields_to_user, struct traits *traits, error_report *error)
{
    bool fits;

    if (!read_traits(db, traits, &fits, error))
        return false;

    struct maker maker = {.db = db,
                          .traits = *traits,
                          .temporary = true,
                          .yields_to_user = yields_to_user,
                          .error = error};

    /* The rules would take a user's table for our view, so then the stored ones stand. */
    return fits || (make_plain_views(&maker) && (maker.has_yielded || make_all_rule_views(maker)));
}
