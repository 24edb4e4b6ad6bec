#include "decode/trace/views.h"

#include "decode/trace/macros.h"
#include "instr/format/hash.h"
#include "schema/schema.h"

#define CREATE_VIEW "CREATE VIEW "

struct maker {
    sqlite3 *db;
    rule_list rules;
    enum api api;
    bool temporary, yields_to_user, has_yielded, has_scene;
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

static bool
make_view(struct maker *maker, struct text definition)
{
    bool taken;

    if (!is_taken(maker, definition.start, &taken))
        return false;
    maker->has_yielded |= taken;
    if (taken)
        return true;

    char *sql = macros_expand(maker->db, &maker->rules, maker->api, definition, maker->error);
    bool ok = sql && sql_run(maker->db, maker->error, "CREATE %s VIEW %s",
                             maker->temporary ? "TEMP" : "", sql);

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
    bool ok = rules_add_builtin(&maker.rules, maker.has_scene, maker.api, maker.error);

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
    char *sql = macros_expand(db, NULL, API_D3D12, text_of(schema_text(name)), error);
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
schema_create(sqlite3 *db, bool has_scene, enum api api, error_report *error)
{
    int64_t stamp;

    return schema_run(db, "tables", error) &&
           make_views(
               (struct maker){.db = db, .api = api, .has_scene = has_scene, .error = error}) &&
           find_stamp(db, &stamp, error) &&
           sql_run(db, error, "INSERT INTO pixlog_stamp VALUES (%lld)", (long long)stamp);
}

bool
schema_has_scene(sqlite3 *db, bool *has_scene, error_report *error)
{
    int64_t found;
    bool ok = sql_integer(db, &found, error, "SELECT 1 FROM pixlog_build");

    *has_scene = found;
    return ok;
}

static bool
has_our_views(sqlite3 *db, bool *has, error_report *error)
{
    int64_t stored, stamp;
    bool ok = sql_integer(db, &stored, error, "SELECT stamp FROM pixlog_stamp") &&
              find_stamp(db, &stamp, error);

    *has = ok && stored == stamp;
    return ok;
}

bool
schema_api(sqlite3 *db, enum api *api, error_report *error)
{
    int64_t is_vulkan;
    bool ok =
        sql_integer(db, &is_vulkan, error,
                    "SELECT min(EXISTS (SELECT 1 FROM main.site_property WHERE site_id = id AND "
                    "key = 'api' AND value = %Q)) FROM main.site",
                    api_names[API_VULKAN]);

    *api = ok && is_vulkan ? API_VULKAN : API_D3D12;
    return ok;
}

bool
schema_overlay(sqlite3 *db, bool yields_to_user, error_report *error)
{
    bool has_scene, is_ours = false;
    enum api api;
    int64_t version;

    if (!sql_integer(db, &version, error, "PRAGMA user_version") ||
        (version == SCHEMA_VERSION && !has_our_views(db, &is_ours, error)))
        return false;
    return is_ours || (schema_has_scene(db, &has_scene, error) && schema_api(db, &api, error) &&
                       make_views((struct maker){.db = db,
                                                 .api = api,
                                                 .temporary = true,
                                                 .yields_to_user = yields_to_user,
                                                 .has_scene = has_scene,
                                                 .error = error}));
}
