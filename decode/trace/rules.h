/* A rule: a file of schema/checks, or one of a user's.  doc/rules.md has the format. */
#ifndef PIXLOG_TRACE_RULES_H
#define PIXLOG_TRACE_RULES_H

#include "decode/base/array.h"
#include "decode/base/sql.h"
#include "decode/trace/traits.h"
#include "instr/format/logs.h"

/* One of its statements.  Most have a simple form, whose parts are kept so that the statements of
 * all rules can share one scan:
 *
 *   [WITH suspects AS NOT MATERIALIZED (SELECT * FROM view WHERE term AND ...)]
 *   SELECT id AS query_id [, column AS detail] FROM view-or-suspects
 *   WHERE term AND ... [AND (segment_id, site_id) IN (verdict)]
 *
 * The view is queries or checked_queries.  With SELECT *, it is candidates, checked_candidates or
 * ray_values.
 */
struct rule_statement {
    struct text sql;

    const char *view; /* NULL if it is not simple */
    enum record_kind kind;
    struct text with, detail, verdict;
    struct text source, condition; /* of the main SELECT; the verdict is a part of the condition */
    ARRAY(struct text) terms;

    uint64_t bit; /* if it is one of the first 64 built-in ones that `decode` may clear; else 0 */
    bool is_cleared;
};

static const char *const rule_views[LOG_KINDS] = {"checked_queries", "checked_candidates",
                                                  "ray_values"};

struct rule {
    const char *origin; /* the file, for messages */
    bool is_builtin;
    char *name, *severity, *advice, *judges, *api; /* NULL if the header does not say */
    char *sql;                                     /* without comments */
    ARRAY(struct rule_statement) statements;
};

typedef ARRAY(struct rule) rule_list;

/* Release the list even after a failure.  `origin` must outlive it.  A rule of another API has no
 * statements. */
bool rules_add(rule_list *rules, const char *origin, const char *text, enum api api,
               error_report *error);

/* To an empty list, without the statements that need a feature which the trace lacks. */
bool rules_add_builtin(rule_list *rules, struct traits traits, error_report *error);

void rules_release(rule_list *rules);

/* "(term) AND (term)" */
void rule_write_terms(sqlite3_str *sql, const struct rule_statement *statement);

/* The statement as it was written, with the columns of query_findings; `with_advice` adds severity
 * and advice.  `has_rays` says whether it gives a query_id, and may be NULL. */
bool rule_write_select(sqlite3_str *sql, sqlite3 *db, const struct rule *rule,
                       const struct rule_statement *statement, bool with_advice, bool *has_rays,
                       error_report *error);

static inline bool
rule_has_totals(const struct rule_statement *statement)
{
    return statement->view && statement->kind != USER_VALUES;
}

static inline struct text
rule_detail(const struct rule_statement *statement)
{
    return statement->detail.start ? statement->detail : text_of("NULL");
}

#endif
