#include "decode/trace/rule_form.h"

#include <stdlib.h>

#include "decode/base/bytes.h"

static bool
is_word_character(char c)
{
    return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || (c >= '0' && c <= '9') || c == '_' ||
           c == '$' || c & 0x80;
}

/* Up to and with `closing`, which is looked for from `skip` on; all of it if that never comes. */
static size_t
length_through(struct text text, size_t skip, const char *closing)
{
    const char *end = text_find(text_after(text, skip), closing);

    return end ? (size_t)(end - text.start) + strlen(closing) : text.length;
}

/* Cuts off a word, a comment, something in quotes, or one character. */
static struct text
take_token(struct text *rest)
{
    struct text token = {rest->start, 1};
    char first = rest->start[0];

    if (first == '-' && text_starts_with(*rest, "--"))
        token.length = length_through(*rest, 2, "\n");
    else if (first == '/' && text_starts_with(*rest, "/*"))
        token.length = length_through(*rest, 2, "*/");
    else if (first == '\'' || first == '"' || first == '`' || first == '[')
        token.length = length_through(*rest, 1, (char[]){(char)(first == '[' ? ']' : first), 0});
    while (is_word_character(first) && token.length < rest->length &&
           is_word_character(rest->start[token.length]))
        token.length++;
    *rest = text_after(*rest, token.length);
    return token;
}

/* Likewise, but all from a "(" to its ")" is one. */
static struct text
take_group(struct text *rest)
{
    struct text group = {rest->start, 0};
    size_t depth = 0;

    do {
        struct text token = take_token(rest);

        depth += token.start[0] == '(';
        depth -= depth && token.start[0] == ')';
        group.length += token.length;
    } while (depth && rest->length);
    return group;
}

/* Comments and blanks become one space, and none after a "(". */
static char *
squeeze(struct text rest)
{
    char *sql = calloc(1, rest.length + 1), *end = sql;

    while (sql && rest.length) {
        struct text token = take_token(&rest);

        if (!text_starts_with(token, "--") && !text_starts_with(token, "/*") &&
            !strchr(" \t\r\n\f", token.start[0]))
            end = (char *)memcpy(end, token.start, token.length) + token.length;
        else if (end > sql && end[-1] != ' ' && end[-1] != '(')
            *end++ = ' ';
    }
    return sql;
}

static bool
take_phrase(struct text *rest, const char *phrase)
{
    bool found = text_starts_with(*rest, phrase);

    if (found)
        *rest = text_after(*rest, strlen(phrase));
    return found;
}

/* What is between the parentheses that `rest` starts with; no text if it does not. */
static struct text
take_inside(struct text *rest)
{
    struct text group = text_starts_with(*rest, "(") ? take_group(rest) : (struct text){0};

    return group.length >= 2 ? (struct text){group.start + 1, group.length - 2} : (struct text){0};
}

static bool
has_keyword(struct text rest, const char *const *words, size_t count)
{
    while (rest.length) {
        struct text group = take_group(&rest);

        for (size_t i = 0; i < count; i++) {
            if (text_is(group, words[i]))
                return true;
        }
    }
    return false;
}

/* Up to the next AND that belongs to no BETWEEN or CASE. */
static struct text
take_term(struct text *rest)
{
    const char *start = rest->start, *end = start;
    size_t cases = 0, betweens = 0;

    for (; rest->length; end = rest->start) {
        struct text group = take_group(rest);

        cases += text_is(group, "CASE");
        cases -= cases && text_is(group, "END");
        betweens += !cases && text_is(group, "BETWEEN");
        if (!cases && text_is(group, "AND") && betweens-- == 0)
            break;
    }
    return text_trim((struct text){start, (size_t)(end - start)});
}

/* Clears the view if there is more to `rest` than a condition. */
static bool
add_terms(struct rule_statement *statement, struct text rest)
{
    static const char *const clauses[] = {"GROUP", "HAVING", "WINDOW", "ORDER",
                                          "LIMIT", "UNION",  "EXCEPT", "INTERSECT"};

    if (!rest.length || has_keyword(rest, clauses, COUNT_OF(clauses)))
        statement->view = NULL;
    if (has_keyword(rest, (const char *[]){"OR"}, 1))
        return array_push(&statement->terms, rest);
    while (rest.length) {
        struct text term = take_term(&rest), after = term, verdict = {0};

        if (!statement->verdict.start && take_phrase(&after, "(segment_id, site_id) IN "))
            verdict = take_inside(&after);
        if (verdict.start && !after.length)
            statement->verdict = verdict;
        else if (!array_push(&statement->terms, term))
            return false;
    }
    return true;
}

static bool
take_view(struct rule_statement *statement, struct text *rest)
{
    static const char *const plain[LOG_KINDS] = {"queries", "candidates", "ray_values"};
    struct text name = rest->length ? take_token(rest) : *rest;

    for (enum record_kind kind = 0; kind < LOG_KINDS; kind++) {
        if (text_is(name, plain[kind]) || text_is(name, rule_views[kind])) {
            statement->view = rule_views[kind];
            statement->kind = kind;
        }
    }
    return statement->view && take_phrase(rest, " WHERE ");
}

static bool
take_head(struct rule_statement *statement, struct text *rest, enum record_kind *kind)
{
    *kind = take_phrase(rest, "SELECT *") ? CANDIDATES : QUERIES;
    if (*kind == QUERIES && !take_phrase(rest, "SELECT id AS query_id"))
        return false;
    if (take_phrase(rest, ", ") && rest->length) {
        statement->detail =
            text_starts_with(*rest, "(SELECT ") ? take_group(rest) : take_token(rest);
        if (!take_phrase(rest, " AS detail"))
            return false;
    }
    return take_phrase(rest, " FROM ");
}

static bool
read_form(struct rule_statement *statement)
{
    struct text rest = statement->sql, suspects = {0};
    enum record_kind kind;
    bool simple = true;

    if (take_phrase(&rest, "WITH suspects AS NOT MATERIALIZED ")) {
        suspects = take_inside(&rest);
        statement->with = (struct text){statement->sql.start, statement->sql.length - rest.length};
        simple = take_phrase(&suspects, "SELECT * FROM ") && take_view(statement, &suspects);
        rest = text_trim(rest);
    }
    simple = simple && take_head(statement, &rest, &kind);
    statement->source = (struct text){rest.start, strcspn(rest.start, " ")};
    simple = simple &&
             (statement->with.start ? take_phrase(&rest, "suspects WHERE ")
                                    : take_view(statement, &rest)) &&
             (kind == QUERIES) == (statement->kind == QUERIES);
    statement->condition = rest;
    if (!simple)
        statement->view = NULL;
    return !simple || ((!statement->with.start || add_terms(statement, suspects)) &&
                       add_terms(statement, rest));
}

bool
rule_read_statements(struct rule *rule, struct text text)
{
    rule->sql = squeeze(text);
    for (struct text rest = text_of(rule->sql); rest.length;) {
        struct text sql = {rest.start, 0}, token;

        while (rest.length && !text_is(token = take_token(&rest), ";"))
            sql.length += token.length;
        sql = text_trim(sql);
        if (sql.length && (!array_push(&rule->statements, (struct rule_statement){.sql = sql}) ||
                           !read_form(&rule->statements.items[rule->statements.count - 1])))
            return false;
    }
    return rule->sql;
}

bool
rule_term_compares(struct text term, struct text *less, struct text *greater)
{
    struct text left = take_token(&term);
    bool rises = take_phrase(&term, " < ");

    if ((!rises && !take_phrase(&term, " > ")) || !term.length)
        return false;

    struct text right = take_token(&term);

    *less = rises ? left : right;
    *greater = rises ? right : left;
    return !term.length && is_word_character(left.start[0]) && is_word_character(right.start[0]);
}

static bool
is_listed(struct text word, const char *names)
{
    for (struct text rest = text_of(names), name; text_take_item(&rest, &name);) {
        if (name.length == word.length &&
            !sqlite3_strnicmp(name.start, word.start, (int)word.length))
            return true;
    }
    return false;
}

bool
rule_term_needs_only(struct text term, const char *columns)
{
    while (term.length) {
        struct text token = take_token(&term);
        char first = token.start[0];
        bool is_name = is_word_character(first) && (first < '0' || first > '9') &&
                       !text_starts_with(term, "(") &&
                       !sqlite3_keyword_check(token.start, (int)token.length);

        if (strchr("\"`[", first) || text_is(token, "SELECT") ||
            (is_name && !is_listed(token, columns)))
            return false;
    }
    return true;
}

bool
rule_names_table(const struct rule *rule, const char *name)
{
    bool is_qualified = false;

    for (struct text rest = text_of(rule->sql); rest.length;) {
        struct text token = take_token(&rest);

        if (token.length > 2 && strchr("\"`[", token.start[0]))
            token = (struct text){token.start + 1, token.length - 2};
        if (!is_qualified && text_is(token, name) && !text_starts_with(rest, "."))
            return true;
        is_qualified = text_is(token, ".");
    }
    return false;
}
