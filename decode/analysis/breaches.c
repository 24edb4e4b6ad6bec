#include "decode/analysis/breaches.h"

#include <stdlib.h>

#include "decode/analysis/scan.h"
#include "decode/analysis/sieve.h"

#define BREACH_COLUMNS                                                                             \
    "rule, query_id, segment_id, site_id, x, y, z, count, detail, severity, advice"

struct finder {
    const struct pixlog_analysis *analysis;
    const struct breach_search *search;
    ARRAY(struct sieve) sieves;
    struct keyed groups; /* of struct suspects */
};

struct note {
    uint32_t sieve, id, segment, site, detail, thread[3];
    bool has_thread;
};

struct notes {
    ARRAY(struct note) list;
    uint32_t unsound_id;
};

static uint32_t
hash_of(sqlite3_value *value)
{
    uint32_t hash = 0;

    for (const unsigned char *c = sqlite3_value_text(value); c && *c; c++)
        hash = (hash ^ *c) * 16777619;
    return hash;
}

/* pixlog_note(part, sieve, detail, id, segment_id, site_id [, x, y, z]), which is always false. */
static void
take_note(sqlite3_context *context, int count, sqlite3_value **values)
{
    enum { PART, SIEVE, DETAIL, ID, SEGMENT, SITE, X, Y, Z };
    const struct finder *finder = sqlite3_user_data(context);
    struct notes *notes = count > SITE ? scan_part(values[PART]) : NULL;
    uint32_t numbers[Z + 1] = {0};

    for (int i = SIEVE; i < count && i <= Z; i++)
        numbers[i] = i == DETAIL ? hash_of(values[i]) : (uint32_t)sqlite3_value_int64(values[i]);
    if (!notes || numbers[SIEVE] >= finder->sieves.count)
        return;

    const struct sieve *sieve = &finder->sieves.items[numbers[SIEVE]];
    struct note note = {numbers[SIEVE],
                        numbers[ID],
                        numbers[SEGMENT],
                        numbers[SITE],
                        numbers[DETAIL],
                        {numbers[X], numbers[Y], numbers[Z]},
                        count > X && sqlite3_value_type(values[X]) != SQLITE_NULL};

    sqlite3_result_int(context, 0);
    if (sieve->judges)
        notes->unsound_id = note.id;
    if (!sieve->is_replaced && !(sieve->needs_sound && notes->unsound_id == note.id) &&
        !array_push(&notes->list, note))
        sqlite3_result_error_nomem(context);
}

static bool
insert_breach(const struct finder *finder, struct sieve *sieve, uint32_t id, uint32_t count,
              error_report *error)
{
    const struct rule_statement *statement = sieve->statement;
    struct text detail = rule_detail(statement);
    sqlite3 *db = finder->analysis->db;

    if (!sieve->insert &&
        !(sieve->insert = sql_prepare(
              db, error,
              "INSERT INTO pixlog_breaches SELECT %Q, %s, segment_id, site_id, x, y, z, ?2, %.*s, "
              "%Q, %Q "
              "FROM %s WHERE id = ?1 LIMIT 1",
              sieve->rule->name, statement->kind == QUERIES ? "id" : "query_id",
              TEXT_ARGUMENTS(detail), sieve->rule->severity, sieve->rule->advice, statement->view)))
        return false;
    sqlite3_bind_int64(sieve->insert, 1, id);
    sqlite3_bind_int64(sieve->insert, 2, count);
    sqlite3_step(sieve->insert);
    return sqlite3_reset(sieve->insert) == SQLITE_OK || sql_fail(db, error);
}

/* A total also names the other details of its rays, each of which gets a row that counts nothing.
 */
static bool
add_detail(const struct finder *finder, struct suspects *group, const struct note *note,
           error_report *error)
{
    for (uint32_t i = 0; i < group->detail_count; i++) {
        if (group->details[i] == note->detail)
            return true;
    }
    if (group->detail_count == MOST_DETAILS)
        return true;
    group->details[group->detail_count++] = note->detail;
    return group->detail_count == 1 ||
           insert_breach(finder, &finder->sieves.items[note->sieve], note->id, 0, error);
}

static bool
merge_notes(void *shared, void *part, error_report *error)
{
    struct finder *finder = shared;
    const struct breach_search *search = finder->search;
    struct notes *notes = part;

    array_for (const struct note, note, &notes->list) {
        struct sieve *sieve = &finder->sieves.items[note->sieve];
        struct suspects *group =
            sieve_group(sieve, &finder->groups, note->segment, note->site, error);

        if (!group)
            return false;
        if (!group->guilty)
            continue;
        group->first_id = group->count++ ? group->first_id : note->id;
        if (search->visit
                ? note->has_thread && !search->visit(search->user, sieve->rule, note->thread, error)
            : search->totals ? !add_detail(finder, group, note, error)
                             : !insert_breach(finder, sieve, note->id, 1, error))
            return false;
    }
    notes->list.count = 0;
    return true;
}

static void
release_notes(void *part)
{
    free(((struct notes *)part)->list.items);
}

/* Those that judge inputs go first, so that the others know which rays are sound. */
static bool
write_sieves(struct finder *finder, enum record_kind kind, sqlite3_str *sql, error_report *error)
{
    const char *noted =
        finder->search->visit ? "id, segment_id, site_id, x, y, z" : "id, segment_id, site_id";

    for (int judges = 1; judges >= 0; judges--) {
        array_for (struct sieve, sieve, &finder->sieves) {
            if (sieve->statement->kind == kind && sieve->judges == judges &&
                !sieve_write(sieve, finder->analysis, &finder->groups, noted, sql, error))
                return false;
        }
    }
    return true;
}

static bool
scan_log(struct finder *finder, enum record_kind kind, error_report *error)
{
    const struct conditions *chosen = &finder->analysis->chosen;
    sqlite3_str *sql = sqlite3_str_new(NULL);
    bool ok = write_sieves(finder, kind, sql, error);
    char *whens = sql_string_finish(sql, error);
    char *sieves = whens ? sqlite3_mprintf("CASE %sEND", whens) : NULL;
    const struct scan scan = {
        .view = rule_views[kind],
        .columns = "1",
        .filter = kind == QUERIES      ? chosen->checked
                  : kind == CANDIDATES ? chosen->owners
                                       : chosen->values,
        .scanner = {.shared = finder,
                    .part_size = sizeof(struct notes),
                    .merge = merge_notes,
                    .release = release_notes},
        .sieve = sieves,
        .note = take_note,
    };

    ok = ok && whens && (sieves || fail_memory(error)) &&
         (!*whens || scan_run(finder->analysis, &scan, error));
    sqlite3_free(whens);
    sqlite3_free(sieves);
    return ok;
}

/* A filter cannot tell whether what is about no ray, site or segment is meant, so that passes. */
static bool
run_as_written(const struct finder *finder, const struct rule *rule,
               const struct rule_statement *statement, error_report *error)
{
    const struct conditions *chosen = &finder->analysis->chosen;
    sqlite3 *db = finder->analysis->db;
    sqlite3_str *sql = sqlite3_str_new(db);
    bool totals = finder->search->totals, has_rays = false;
    bool ok = rule_write_select(sql, db, rule, statement, true, &has_rays, error);
    char *select = sql_string_finish(sql, error);

    ok = ok && select &&
         ((!totals && !has_rays) ||
          sql_run(db, error,
                  "WITH found (" BREACH_COLUMNS ") AS (%s) "
                  "INSERT INTO pixlog_breaches SELECT rule, %s, segment_id, site_id, x, y, z, %s, "
                  "detail, "
                  "severity, advice "
                  "FROM found WHERE count IS NOT 0 AND (site_id IS NULL OR %s) AND (segment_id IS "
                  "NULL OR %s) AND "
                  "(query_id IS NULL OR %s) %s",
                  select, totals ? "min(query_id)" : "query_id", totals ? "sum(count)" : "count",
                  chosen->sites, chosen->segments, chosen->owners,
                  totals ? "GROUP BY rule, severity, segment_id, site_id, detail" : ""));
    sqlite3_free(select);
    return ok;
}

static bool
is_replaced(const rule_list *rules, const struct rule *rule)
{
    for (const struct rule *later = rule + 1;
         rule->is_builtin && later < rules->items + rules->count; later++) {
        if (later->severity && text_is(text_of(later->name), rule->name))
            return true;
    }
    return false;
}

static bool
add_statement(struct finder *finder, const struct rule *rule,
              const struct rule_statement *statement, error_report *error)
{
    struct sieve sieve = {.db = finder->analysis->db,
                          .rule = rule,
                          .needs_sound = sieve_needs_sound(statement),
                          .statement = statement,
                          .number = (uint32_t)finder->sieves.count,
                          .judges = rule->is_builtin && rule->judges,
                          .is_replaced = is_replaced(finder->search->rules, rule)};
    bool usable = statement->view && rule->severity && rule->advice;

    if (statement->is_cleared || (sieve.is_replaced && !sieve.judges))
        return true;
    /* Trying ours would take longer than checking a small trace; a test does it. */
    if (usable && !rule->is_builtin && !sieve_try(&sieve, &usable, error))
        return false;
    if (!usable)
        return run_as_written(finder, rule, statement, error);
    if (array_push(&finder->sieves, sieve))
        return true;
    sieve_release(&sieve);
    return fail_memory(error);
}

static bool
add_rule(struct finder *finder, const struct rule *rule, error_report *error)
{
    error_report cause = {0};
    int64_t strange = 0;
    bool ok = true;

    array_for (const struct rule_statement, statement, &rule->statements)
        ok = ok && add_statement(finder, rule, statement, &cause);
    ok = ok && (rule->is_builtin ||
                sql_integer(finder->analysis->db, &strange, &cause,
                            "SELECT 1 FROM pixlog_breaches WHERE rule IS NULL OR advice IS NULL OR "
                            "coalesce(severity, '') NOT IN ('error', 'warning')"));
    if (strange)
        return fail(error, MALFORMED,
                    "%s: a severity is neither 'error' nor 'warning', or a rule or advice is NULL",
                    rule->origin);
    if (!ok && cause.cause == PIXLOG_DECODE_BAD_OPTION)
        return fail(error, MALFORMED, "%s: must hold only SELECTs that work on %.1500s",
                    rule->origin, cause.message);
    return ok || (*error = cause, false);
}

static bool
find(struct finder *finder, error_report *error)
{
    array_for (const struct rule, rule, finder->search->rules) {
        if (!add_rule(finder, rule, error))
            return false;
    }
    for (enum record_kind kind = 0; kind < LOG_KINDS; kind++) {
        if (!scan_log(finder, kind, error))
            return false;
    }
    keyed_for (const struct suspects, group, &finder->groups) {
        if (finder->search->totals && group->count &&
            !insert_breach(finder, &finder->sieves.items[group->sieve], group->first_id,
                           group->count, error))
            return false;
    }
    return true;
}

bool
breaches_find(const struct pixlog_analysis *analysis, const struct breach_search *search,
              error_report *error)
{
    struct finder finder = {.analysis = analysis, .search = search};

    if (!analysis_forget(analysis, "pixlog_breaches", error) ||
        !sql_script(analysis->db,
                    "CREATE TEMP TABLE pixlog_breaches (" BREACH_COLUMNS ");"
                    "CREATE INDEX temp.pixlog_breaches_by_query ON pixlog_breaches (query_id)",
                    error) ||
        !sql_begin(analysis->db, error))
        return false;

    bool ok = find(&finder, error);

    array_for (struct sieve, sieve, &finder.sieves)
        sieve_release(sieve);
    free(finder.sieves.items);
    keyed_release(&finder.groups);
    return sql_end(analysis->db, ok, error);
}

bool
breaches_read_rules(rule_list *rules, const struct pixlog_analysis *analysis,
                    struct pixlog_paths files, error_report *error)
{
    bool ok = rules_add_builtin(rules, analysis->traits, error);

    for (size_t i = 0; ok && i < files.count; i++) {
        char *text = sql_read_script(files.items[i], error);

        ok = text && rules_add(rules, files.items[i], text, analysis->traits.api, error);
        free(text);
    }
    return ok;
}
