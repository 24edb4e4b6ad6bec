#include "decode/analysis/allow.h"

/* A place is a whole element of the site's chain, with or without its folder and its column. */
static bool
add_sites(const struct pixlog_analysis *analysis, struct text rule, const char *site,
          error_report *error)
{
    if (!sql_run(
            analysis->db, error,
            "WITH given (word) AS (SELECT trim(%Q)) "
            "INSERT INTO pixlog_allowances SELECT '%.*q', site_id FROM given, "
            "(SELECT site_id FROM site_totals UNION SELECT site_id FROM site_names) "
            "LEFT JOIN sites ON id = site_id LEFT JOIN site_names USING (site_id) "
            "WHERE word IN (CAST(site_id AS TEXT), site_name) OR instr(word, ':') AND instr("
            "replace(replace(replace(' < ' || location || ':' || coalesce(col, '') || "
            "coalesce(' < ' || inlined_at, '') || ' < ', ' < ', ':/'), '\\', '/'), './', '/'), "
            "'/' || replace(replace(word, '\\', '/'), './', '') || ':')",
            site, TEXT_ARGUMENTS(rule)))
        return false;
    if (!sqlite3_changes(analysis->db))
        observer_warn(&analysis->observer,
                      "%s: has no site \"%s\", so --allow %.*s:%s allows nothing", analysis->path,
                      site, TEXT_ARGUMENTS(rule), site);
    return true;
}

bool
allowances_read(const struct pixlog_analysis *analysis, struct pixlog_paths given,
                const char *known, error_report *error)
{
    bool ok =
        analysis_forget(analysis, "pixlog_allowances", error) &&
        sql_run(analysis->db, error,
                "CREATE TEMP TABLE pixlog_allowances (rule TEXT COLLATE NOCASE, site_id INTEGER)");

    for (size_t i = 0; ok && i < given.count; i++) {
        const char *colon = strchr(given.items[i], ':');
        struct text rule = text_trim((struct text){given.items[i], strcspn(given.items[i], ":")});
        int64_t exists = 1;

        ok = (!known ||
              sql_integer(analysis->db, &exists, error, "SELECT '%.*q' COLLATE NOCASE IN (%s)",
                          TEXT_ARGUMENTS(rule), known)) &&
             (exists || fail(error, BAD_OPTION,
                             "--allow %s: there is no such rule; `pixlog help check` lists them",
                             given.items[i])) &&
             (colon ? add_sites(analysis, rule, colon + 1, error)
                    : sql_run(analysis->db, error,
                              "INSERT INTO pixlog_allowances VALUES ('%.*q', NULL)",
                              TEXT_ARGUMENTS(rule)));
    }
    return ok;
}
