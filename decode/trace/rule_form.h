/* Just enough of SQL's grammar to find a rule's statements, and the parts of the simple ones. */
#ifndef PIXLOG_TRACE_RULE_FORM_H
#define PIXLOG_TRACE_RULE_FORM_H

#include "decode/trace/rules.h"

/* Fills the rule's `sql` and `statements`.  False if memory runs out. */
bool rule_read_statements(struct rule *rule, struct text text);

/* Whether it has this word, with no "main." or the like before it. */
bool rule_names_table(const struct rule *rule, const char *name);

/* Whether the term can be worked out from these columns, which have commas between them. */
bool rule_term_needs_only(struct text term, const char *columns);

/* Whether the term is "a < b" or "b > a", where each is a name or a whole number. */
bool rule_term_compares(struct text term, struct text *less, struct text *greater);

#endif
