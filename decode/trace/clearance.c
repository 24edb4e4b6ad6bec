#include "decode/trace/clearance.h"

#include "decode/trace/losses.h"
#include "decode/trace/rule_totals.h"

/* Each statement reads the totals, which with more would slow decoding more than it saves. */
enum { MOST_GROUPS = 2048 };

static bool
try_to_clear(sqlite3 *db, struct rule_statement *statement, bool with_verdict, error_report *error)
{
    sqlite3_str *sql = sqlite3_str_new(db);
    int64_t found = 1;

    if (statement->view)
        rule_write_groups(sql, statement, with_verdict);
    else
        sqlite3_str_appendf(sql, "FROM (%.*s)", TEXT_ARGUMENTS(statement->sql));

    char *rows = sql_string_finish(sql, error);
    bool ok = rows && sql_integer(db, &found, error, "SELECT 1 %s", rows);

    sqlite3_free(rows);
    statement->is_cleared = !found;
    return ok;
}

/* One that reads rays is left to the reader. */
static bool
has_quick_verdict(const struct rule_statement *statement)
{
    return statement->view && statement->verdict.start && !statement->with.start &&
           !text_find(statement->verdict, "query_samples");
}

static bool
clear_rules(sqlite3 *db, rule_list *rules, struct traits *traits, error_report *error)
{
    array_for (struct rule, rule, rules) {
        array_for (struct rule_statement, statement, &rule->statements) {
            if (statement->bit && (!try_to_clear(db, statement, false, error) ||
                                   (!statement->is_cleared && has_quick_verdict(statement) &&
                                    !try_to_clear(db, statement, true, error))))
                return false;
            traits->cleared |= statement->is_cleared ? statement->bit : 0;
        }
    }
    return true;
}

bool
clearance_find(sqlite3 *db, rule_list *rules, struct traits *traits, error_report *error)
{
    int64_t losses, groups;

    if (!losses_find(db, *traits, "1", "1", error) ||
        !sql_integer(db, &losses, error, "SELECT count(*) FROM answer_losses") ||
        !sql_integer(db, &groups, error,
                     "SELECT (SELECT count(*) FROM query_totals) + count(*) FROM candidate_totals"))
        return false;
    traits->lacks_nothing = !losses;
    return groups > MOST_GROUPS || clear_rules(db, rules, traits, error);
}
