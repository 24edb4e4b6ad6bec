/* What a trace's totals can tell of a simple statement (rules.h), without a scan. */
#ifndef PIXLOG_TRACE_RULE_TOTALS_H
#define PIXLOG_TRACE_RULE_TOTALS_H

#include "decode/trace/rules.h"

/* Whether it is the same for all records of a group, or has a bound that is. */
bool rule_totals_judge(const struct rule_statement *statement, struct text term);

/* "FROM ... WHERE ...": the groups whose records may meet the terms, with segment_id and site_id.
 */
void rule_write_groups(sqlite3_str *sql, const struct rule_statement *statement, bool with_verdict);

/* Gives what rule_write_select() does without advice, but reads only the segments of those groups,
 * and only if the verdict finds one guilty.  It takes rule_has_totals(). */
void rule_write_guarded(sqlite3_str *sql, const struct rule *rule,
                        const struct rule_statement *statement);

#endif
