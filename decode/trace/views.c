#include "decode/trace/views.h"

#include "decode/trace/macros.h"
#include "instr/format/hash.h"
#include "schema/schema.h"

#define CREATE_VIEW "CREATE VIEW "

struct maker {
    sqlite3 *db;
    rule_list rules;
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

/* Keeps the list of columns, which has one on each line, and gives no rows. */
static char *
without_rows(struct text definition, error_report *error)
{
    sqlite3_str *sql = sqlite3_str_new(NULL);
    int columns = 0;

    for (struct text line; definition.length && !text_starts_with(definition, ") AS");) {
        line = text_take_line(&definition);
        sqlite3_str_appendf(sql, "%.*s\n", TEXT_ARGUMENTS(line));
        columns += text_starts_with(line, "  ") && !text_starts_with(line, "  --");
    }
    sqlite3_str_appendall(sql, ") AS SELECT NULL");
    while (--columns > 0)
        sqlite3_str_appendall(sql, ", NULL");
    sqlite3_str_appendall(sql, " WHERE 0");
    return sql_string_finish(sql, error);
}

static bool
make_view(struct maker *maker, struct text definition, bool has_rows)
{
    const struct text name = {definition.start, strcspn(definition.start, " ")};
    bool taken = false;

    if (maker->yields_to_user && !schema_is_users(maker->db, name, &taken, maker->error))
        return false;
    maker->has_yielded |= taken;
    if (taken)
        return true;

    char *sql =
        has_rows ? macros_expand(maker->db, &maker->rules, maker->traits, definition, maker->error)
                 : without_rows(definition, maker->error);
    bool ok = sql && sql_run(maker->db, maker->error, "CREATE %s VIEW %s",
                             maker->temporary ? "TEMP" : "", sql);

    sqlite3_free(sql);
    return ok;
}

/* One at a time, since a macro may look at the views before. */
static bool
make_file(struct maker *maker, const char *text)
{
    const char *end_of_needed = text + traits_needed_part(maker->traits, text_of(text)).length;

    for (const char *at = strstr(text, CREATE_VIEW); at;) {
        const char *start = at + strlen(CREATE_VIEW);

        at = strstr(start, CREATE_VIEW);
        if (!make_view(maker, (struct text){start, at ? (size_t)(at - start) : strlen(start)},
                       start < end_of_needed))
            return false;
    }
    return true;
}

static bool
make_views(struct maker maker)
{
    bool ok = rules_add_builtin(&maker.rules, maker.traits, maker.error);

    for (const struct schema_file *file = schema_files; ok && file->name; file++) {
        /* The rules would take the user's table for our view, so the stored ones stand. */
        bool misled = maker.has_yielded && strcmp(file->name, "views/findings") == 0;

        if (text_starts_with(text_of(file->name), "views/") && !misled)
            ok = make_file(&maker, file->text);
    }
    rules_release(&maker.rules);
    return ok;
}

bool
schema_run(sqlite3 *db, const char *name, error_report *error)
{
    char *sql = macros_expand(db, NULL, (struct traits){.features = ALL_FEATURES},
                              text_of(schema_text(name)), error);
    bool ok = sql && sql_script(db, sql, error);

    sqlite3_free(sql);
    return ok;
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
schema_create_views(sqlite3 *db, struct traits traits, error_report *error)
{
    int64_t stamp;

    return make_views((struct maker){.db = db, .traits = traits, .error = error}) &&
           find_stamp(db, &stamp, error) &&
           sql_run(db, error, "INSERT INTO pixlog_traits VALUES (%d, %u, %lld)", traits.api,
                   traits.features, (long long)stamp);
}

bool
schema_overlay(sqlite3 *db, bool yields_to_user, struct traits *traits, error_report *error)
{
    sqlite3_stmt *row = sql_prepare(db, error, "SELECT api, features, stamp FROM pixlog_traits");
    int64_t stored = -1, stamp;

    *traits = (struct traits){API_D3D12, ALL_FEATURES};
    if (sql_next(row)) {
        *traits = (struct traits){sql_word(row, 0) % API_COUNT, sql_word(row, 1)};
        stored = sqlite3_column_int64(row, 2);
    }
    return sql_finish(row, error) && find_stamp(db, &stamp, error) &&
           (stamp == stored || make_views((struct maker){.db = db,
                                                         .traits = *traits,
                                                         .temporary = true,
                                                         .yields_to_user = yields_to_user,
                                                         .error = error}));
}
