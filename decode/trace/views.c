#include "decode/trace/views.h"

#include "decode/trace/macros.h"
#include "schema/schema.h"

#define CREATE_VIEW "CREATE VIEW "

struct maker {
    sqlite3 *db;
    rule_list rules;
    bool temporary, yields_to_user, has_yielded, has_scene;
    bool stored_will_do; /* every stored view so far is the same as ours */
    error_report *error;
};

static bool
is_taken(struct maker *maker, const char *name, bool *taken)
{
    int64_t found = 0;
    bool ok = !maker->yields_to_user || sql_integer(maker->db, &found, maker->error,
                                                    "SELECT 1 FROM main.sqlite_schema WHERE name = "
                                                    "'%.*q' COLLATE NOCASE AND " USERS_OWN_OBJECT,
                                                    (int)strcspn(name, " "), name);

    *taken = found;
    return ok;
}

/* SQLite keeps a view's text up to its semicolon. */
static bool
is_stored(const struct maker *maker, const char *sql, bool *stored)
{
    int64_t found = 0;
    bool ok = sql_integer(
        maker->db, &found, maker->error,
        "SELECT 1 FROM main.sqlite_schema WHERE name = '%.*q' AND sql = '" CREATE_VIEW "%.*q'",
        (int)strcspn(sql, " "), sql, (int)(strrchr(sql, ';') - sql), sql);

    *stored = found;
    return ok;
}

static bool
make_view(struct maker *maker, struct text definition)
{
    bool taken;

    if (!is_taken(maker, definition.start, &taken))
        return false;
    maker->has_yielded |= taken;
    maker->stored_will_do &= !taken;
    if (taken)
        return true;

    char *sql = macros_expand(maker->db, &maker->rules, definition, maker->error);
    bool ok = sql && (!maker->stored_will_do || is_stored(maker, sql, &maker->stored_will_do)) &&
              (maker->stored_will_do || sql_run(maker->db, maker->error, "CREATE %s VIEW %s",
                                                maker->temporary ? "TEMP" : "", sql));

    sqlite3_free(sql);
    return ok;
}

/* One at a time, since a macro may look at the views before. */
static bool
make_file(struct maker *maker, const char *text)
{
    for (const char *at = strstr(text, CREATE_VIEW); at;) {
        const char *start = at + strlen(CREATE_VIEW);

        at = strstr(start, CREATE_VIEW);
        if (!make_view(maker, (struct text){start, at ? (size_t)(at - start) : strlen(start)}))
            return false;
    }
    return true;
}

static bool
make_views(struct maker maker)
{
    bool ok = rules_add_builtin(&maker.rules, maker.has_scene, maker.error);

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
    char *sql = macros_expand(db, NULL, text_of(schema_text(name)), error);
    bool ok = sql && sql_script(db, sql, error);

    sqlite3_free(sql);
    return ok;
}

bool
schema_create(sqlite3 *db, bool has_scene, error_report *error)
{
    return schema_run(db, "tables", error) &&
           make_views((struct maker){.db = db, .has_scene = has_scene, .error = error});
}

bool
schema_has_scene(sqlite3 *db, bool *has_scene, error_report *error)
{
    int64_t found;
    bool ok = sql_integer(db, &found, error, "SELECT 1 FROM pixlog_build");

    *has_scene = found;
    return ok;
}

bool
schema_overlay(sqlite3 *db, bool yields_to_user, error_report *error)
{
    bool has_scene;
    int64_t version;

    /* A stored view cannot see the temporary ones that present an older trace. */
    return sql_integer(db, &version, error, "PRAGMA user_version") &&
           schema_has_scene(db, &has_scene, error) &&
           make_views((struct maker){.db = db,
                                     .temporary = true,
                                     .yields_to_user = yields_to_user,
                                     .has_scene = has_scene,
                                     .stored_will_do = version == SCHEMA_VERSION,
                                     .error = error});
}
