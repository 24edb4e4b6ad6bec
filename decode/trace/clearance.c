#include "decode/trace/clearance.h"

#include "decode/trace/losses.h"
#include "decode/trace/rule_totals.h"

/* Each statement reads the totals, which with more would slow decoding more than it saves. */
enum { MOST_GROUPS = 2048 };

/* A verdict that reads a sample, or whatever a suspect is, is left to the reader. */
static bool
is_cleared(sqlite3 *db, const struct rule_statement *statement, bool *cleared, error_report *error)
{
    const struct text verdict = statement->verdict;
    sqlite3_str *sql = sqlite3_str_new(db);
    int64_t found = 0;

    if (statement->view)
        rule_write_groups(sql, statement,
                          !statement->with.start && !text_find(verdict, "query_samples"));
    else
        sqlite3_str_appendf(sql, "FROM (%.*s)", TEXT_ARGUMENTS(statement->sql));

    char *groups = sql_string_finish(sql, error);
    bool ok = groups && sql_integer(db, &found, error, "SELECT 1 %s", groups);

    sqlite3_free(groups);
    *cleared = !found;
    return ok;
}

static bool
clear_rules(sqlite3 *db, struct traits *traits, error_report *error)
{
    rule_list rules = {0};
    bool ok = rules_add_builtin(&rules, *traits, error), cleared = false;

    array_for (const struct rule, rule, &rules) {
        array_for (const struct rule_statement, statement, &rule->statements) {
            ok = ok && (!statement->bit || is_cleared(db, statement, &cleared, error));
            traits->cleared |= cleared ? statement->bit : 0;
        }
    }
    rules_release(&rules);
    return ok;
}

bool
clearance_find(sqlite3 *db, struct traits *traits, error_report *error)
{
    int64_t losses, groups;

    if (!losses_find(db, *traits, "1", "1", error) ||
        !sql_integer(db, &losses, error, "SELECT count(*) FROM answer_losses") ||
        !sql_integer(db, &groups, error,
                     "SELECT (SELECT count(*) FROM query_totals) + count(*) FROM candidate_totals"))
        return false;
    traits->lacks_nothing = !losses;
    return groups > MOST_GROUPS || clear_rules(db, traits, error);
}
