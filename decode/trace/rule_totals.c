#include "decode/trace/rule_totals.h"

#include "decode/trace/rule_form.h"

static const struct {
    const char *view;
    const char *alike;  /* the columns that a group's records share */
    const char *ranged; /* and those that have a min_ and a max_, which are NULL if not known */
    const char *record; /* as in the columns of `segments` */
} totals[LOG_KINDS] = {
    [QUERIES] = {"ray_totals", "segment_id, site_id, flags, mask, outcome, reason, has_nan",
                 "t_min, t_max, t_hit", "query"},
    [CANDIDATES] = {"candidate_groups", "segment_id, site_id, flags, mask, kind, link, has_nan", "",
                    "candidate"},
    [USER_VALUES] = {"ray_values", "segment_id, site_id", "", NULL},
};

static bool
is_alike(const struct rule_statement *statement, struct text term)
{
    return rule_term_needs_only(term, totals[statement->kind].alike);
}

static bool
compares_ranges(const struct rule_statement *statement, struct text term, struct text *less,
                struct text *greater)
{
    return rule_term_compares(term, less, greater) &&
           rule_term_needs_only(term, totals[statement->kind].ranged);
}

bool
rule_totals_judge(const struct rule_statement *statement, struct text term)
{
    return is_alike(statement, term) ||
           compares_ranges(statement, term, &(struct text){0}, &(struct text){0});
}

/* Traces of schema 1 have no range of t_min.  Of the others, NULL means that no record has one. */
static void
write_bound(sqlite3_str *sql, struct text operand, bool is_least)
{
    const char *form = text_is(operand, "t_min")
                           ? (is_least ? "coalesce(min_%.*s, -9e999)" : "coalesce(max_%.*s, 9e999)")
                       : rule_term_needs_only(operand, "") ? "%.*s"
                       : is_least                          ? "min_%.*s"
                                                           : "max_%.*s";

    sqlite3_str_appendf(sql, form, TEXT_ARGUMENTS(operand));
}

void
rule_write_groups(sqlite3_str *sql, const struct rule_statement *statement, bool with_verdict)
{
    struct text less, greater;

    sqlite3_str_appendf(sql, "FROM %s WHERE 1", totals[statement->kind].view);
    array_for (const struct text, term, &statement->terms) {
        if (is_alike(statement, *term)) {
            sqlite3_str_appendf(sql, " AND (%.*s)", TEXT_ARGUMENTS(*term));
        } else if (compares_ranges(statement, *term, &less, &greater)) {
            /* No record has a < b unless the least a is below the greatest b. */
            sqlite3_str_appendall(sql, " AND ");
            write_bound(sql, less, true);
            sqlite3_str_appendall(sql, " < ");
            write_bound(sql, greater, false);
        }
    }
    if (with_verdict && statement->verdict.start)
        sqlite3_str_appendf(sql, " AND (segment_id, site_id) IN (%.*s)",
                            TEXT_ARGUMENTS(statement->verdict));
}

static void
write_condition(sqlite3_str *sql, const struct rule_statement *statement)
{
    const struct text whole = statement->condition, verdict = statement->verdict;
    size_t before = verdict.start ? (size_t)(verdict.start - whole.start) : whole.length;

    sqlite3_str_appendf(sql, "%.*s%s%.*s", (int)before, whole.start,
                        verdict.start ? "SELECT * FROM guilty" : "",
                        TEXT_ARGUMENTS(text_after(whole, before + verdict.length)));
}

void
rule_write_guarded(sqlite3_str *sql, const struct rule *rule,
                   const struct rule_statement *statement)
{
    const char *record = totals[statement->kind].record;

    sqlite3_str_appendf(
        sql, "SELECT * FROM (%.*s%s guilty AS MATERIALIZED (SELECT DISTINCT segment_id, site_id ",
        TEXT_ARGUMENTS(statement->with), statement->with.start ? "," : "WITH");
    rule_write_groups(sql, statement, true);
    sqlite3_str_appendf(sql,
                        ")\nSELECT %Q, %s, segment_id, site_id, x, y, z, 1, %.*s\n"
                        "FROM (SELECT first_%s_id AS first_id, last_%s_id AS last_id FROM segment "
                        "WHERE id IN (SELECT segment_id FROM guilty))\n"
                        "CROSS JOIN %.*s ON id BETWEEN first_id AND last_id WHERE ",
                        rule->name, statement->kind == QUERIES ? "id" : "query_id",
                        TEXT_ARGUMENTS(rule_detail(statement)), record, record,
                        TEXT_ARGUMENTS(statement->source));
    write_condition(sql, statement);
    sqlite3_str_appendall(sql, ")");
}
