#include "decode/analysis/sieve.h"

#include "decode/trace/columns.h"
#include "decode/trace/rule_totals.h"

#define VERDICTS                                                                                   \
    "%.*s SELECT * FROM (WITH verdict (segment_id, site_id) AS (%.*s) SELECT * FROM verdict) "

static bool
is_soundness(const struct rule_statement *statement, struct text term)
{
    return statement->kind == QUERIES && text_is(term, "sound");
}

static bool
prepare_verdict(struct sieve *sieve, error_report *error)
{
    const struct rule_statement *statement = sieve->statement;

    return sieve->verdict ||
           (sieve->verdict =
                sql_prepare(sieve->db, error, VERDICTS "WHERE segment_id = ?1 AND site_id = ?2",
                            TEXT_ARGUMENTS(statement->with), TEXT_ARGUMENTS(statement->verdict)));
}

bool
sieve_needs_sound(const struct rule_statement *statement)
{
    array_for (const struct text, term, &statement->terms) {
        if (is_soundness(statement, *term))
            return true;
    }
    return false;
}

bool
sieve_try(struct sieve *sieve, bool *usable, error_report *error)
{
    const struct rule_statement *statement = sieve->statement;
    struct text detail = rule_detail(statement);
    sqlite3_str *sql = sqlite3_str_new(sieve->db);
    error_report cause;

    rule_write_terms(sql, statement);

    char *terms = sql_string_finish(sql, error);
    bool ok = terms;

    *usable = ok && sql_is_valid(sieve->db, &ok, error, "SELECT %.*s FROM %s WHERE %s",
                                 TEXT_ARGUMENTS(detail), statement->view, terms);
    sqlite3_free(terms);
    if (*usable && statement->verdict.start) {
        *usable = prepare_verdict(sieve, &cause);
        ok = *usable || cause.cause == PIXLOG_DECODE_BAD_OPTION || (*error = cause, false);
    }
    return ok;
}

void
sieve_release(struct sieve *sieve)
{
    sqlite3_finalize(sieve->verdict);
    sqlite3_finalize(sieve->insert);
}

struct suspects *
sieve_group(struct sieve *sieve, struct keyed *groups, uint32_t segment, uint32_t site,
            error_report *error)
{
    bool is_new;
    struct suspects *group =
        keyed_get(groups, sizeof *group, (uint32_t[]){sieve->number, segment, site}, &is_new);

    if (!group) {
        (void)fail_memory(error);
    } else if (is_new && sieve->statement->verdict.start && !sieve->has_all_verdicts) {
        if (!prepare_verdict(sieve, error))
            return NULL;
        sqlite3_bind_int64(sieve->verdict, 1, segment);
        sqlite3_bind_int64(sieve->verdict, 2, site);
        group->guilty = sql_next(sieve->verdict);
        if (sqlite3_reset(sieve->verdict) != SQLITE_OK && !sql_fail(sieve->db, error))
            return NULL;
    } else if (is_new) {
        group->guilty = !sieve->has_all_verdicts;
    }
    return group;
}

static bool
can_be_met(const struct sieve *sieve, const struct pixlog_analysis *analysis, bool *possible,
           error_report *error)
{
    sqlite3_str *sql = sqlite3_str_new(analysis->db);
    int64_t found = 0;

    rule_write_groups(sql, sieve->statement, false);

    char *groups = sql_string_finish(sql, error);
    bool ok =
        groups && sql_integer(analysis->db, &found, error, "SELECT 1 %s AND %s AND %s", groups,
                              sieve->statement->kind == USER_VALUES ? "1" : analysis->chosen.sites,
                              analysis->chosen.segments);

    sqlite3_free(groups);
    *possible = found;
    return ok;
}

/* The first terms that the totals can judge are quick to test. */
static size_t
count_quick_terms(const struct rule_statement *statement)
{
    size_t count = 0;

    while (count < statement->terms.count &&
           rule_totals_judge(statement, statement->terms.items[count]))
        count++;
    return count;
}

/* Reading the samples of many small groups is dearer than the scan that it might save. */
static bool
are_verdicts_cheap(const struct sieve *sieve, sqlite3 *db, bool *cheap, error_report *error)
{
    int64_t few = 1;
    bool ok = !text_find(sieve->statement->verdict, "query_samples") ||
              sql_integer(db, &few, error,
                          "SELECT sum(min(rays, %d)) < 8 * %d + sum(rays) / 16 FROM site_segments",
                          SAMPLE_SIZE, SAMPLE_SIZE);

    *cheap = few;
    return ok;
}

/* Writes the guilty sites as a list. */
static bool
reach_all_verdicts(struct sieve *sieve, const struct pixlog_analysis *analysis,
                   struct keyed *groups, sqlite3_str *sites, error_report *error)
{
    sqlite3_stmt *guilty = sql_prepare(
        analysis->db, error, VERDICTS "WHERE %s AND %s ORDER BY site_id",
        TEXT_ARGUMENTS(sieve->statement->with), TEXT_ARGUMENTS(sieve->statement->verdict),
        analysis->chosen.sites, analysis->chosen.segments);
    int64_t last = -1;
    bool ok = true;

    sieve->has_all_verdicts = true;
    while (ok && sql_next(guilty)) {
        uint32_t site = (uint32_t)sqlite3_column_int64(guilty, 1);
        struct suspects *group =
            sieve_group(sieve, groups, (uint32_t)sqlite3_column_int64(guilty, 0), site, error);

        if ((ok = group))
            group->guilty = true;
        if (site != last)
            sqlite3_str_appendf(sites, last < 0 ? "%u" : ",%u", site);
        last = site;
    }
    return sql_finish(guilty, error) && ok;
}

/* Opens the sieve's WHEN, unless no site is guilty. */
static bool
write_sites(struct sieve *sieve, const struct pixlog_analysis *analysis, struct keyed *groups,
            sqlite3_str *sql, bool *possible, error_report *error)
{
    sqlite3_str *list = sqlite3_str_new(analysis->db);
    bool ok = reach_all_verdicts(sieve, analysis, groups, list, error);
    char *sites = sql_string_finish(list, error);

    int64_t has_innocent = 0;

    *possible = sites && *sites;
    ok = ok &&
         (!*possible || sql_integer(analysis->db, &has_innocent, error,
                                    "SELECT 1 FROM ray_totals WHERE site_id NOT IN (%s)", sites));
    if (*possible)
        sqlite3_str_appendf(sql, has_innocent ? "WHEN site_id IN (%s) AND " : "WHEN ", sites);
    sqlite3_free(sites);
    return ok && sites;
}

static void
write_terms(const struct rule_statement *statement, size_t count, sqlite3_str *sql)
{
    for (const struct text *term = statement->terms.items; count--; term++) {
        if (!is_soundness(statement, *term))
            sqlite3_str_appendf(sql, "(%.*s) AND ", TEXT_ARGUMENTS(*term));
    }
}

bool
sieve_write(struct sieve *sieve, const struct pixlog_analysis *analysis, struct keyed *groups,
            const char *noted, sqlite3_str *sql, error_report *error)
{
    const struct rule_statement *statement = sieve->statement;
    bool possible = true, cheap = false;
    bool has_thread = is_condition(analysis->chosen.thread);

    /* One thread's rays are fewer than the totals. */
    if (!has_thread && (!can_be_met(sieve, analysis, &possible, error) ||
                        (possible && statement->verdict.start &&
                         !are_verdicts_cheap(sieve, analysis->db, &cheap, error)) ||
                        (cheap && !write_sites(sieve, analysis, groups, sql, &possible, error))))
        return false;
    if (!possible)
        return true;
    if (!cheap)
        sqlite3_str_appendall(sql, "WHEN ");
    /* The inner CASE decides.  The terms before it only spare most rows the cost of its NULL. */
    write_terms(statement, has_thread ? 0 : count_quick_terms(statement), sql);
    sqlite3_str_appendall(sql, "CASE WHEN ");
    write_terms(statement, statement->terms.count, sql);
    sqlite3_str_appendf(sql, "1 THEN pixlog_note(?3, %u, %.*s, %s) END THEN 0\n", sieve->number,
                        TEXT_ARGUMENTS(rule_detail(statement)), noted);
    return true;
}
