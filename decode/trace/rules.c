#include "decode/trace/rules.h"

#include <stdlib.h>

#include "decode/base/bytes.h"
#include "decode/base/os.h"
#include "decode/trace/rule_form.h"
#include "schema/schema.h"

static char **
header_entry(struct rule *rule, struct text key)
{
    return text_is(key, "severity") ? &rule->severity
           : text_is(key, "advice") ? &rule->advice
           : text_is(key, "judges") ? &rule->judges
           : text_is(key, "api")    ? &rule->api
                                    : NULL;
}

/* A key such as "advice on vulkan" starts its entry anew for that API, and has none for others. */
static char **
entry_for_api(struct rule *rule, struct text key, enum api api)
{
    const char *on = text_find(key, " on ");
    size_t length = on ? (size_t)(on - key.start) : key.length;
    char **entry = header_entry(rule, (struct text){key.start, length});

    if (!entry || !on)
        return entry;
    if (!text_is(text_after(key, length + strlen(" on ")), api_names[api]))
        return NULL;
    sqlite3_free(*entry);
    *entry = NULL;
    return entry;
}

/* Of the comments before the SQL, those like "-- key: value".  An indented one continues that. */
static bool
read_header(struct rule *rule, struct text rest, enum api api)
{
    char **entry = NULL;

    while (rest.length) {
        struct text line = text_trim(text_take_line(&rest));

        if (!line.length)
            continue;
        if (!text_starts_with(line, "--"))
            break;
        line = text_after(line, 2);

        const char *colon = memchr(line.start, ':', line.length);
        struct text key = {line.start, colon ? (size_t)(colon - line.start) : 0};
        char **named = entry_for_api(rule, text_trim(key), api);

        if (named)
            line = text_after(line, key.length + 1);
        entry = named ? named : text_starts_with(line, "  ") ? entry : NULL;
        line = text_trim(line);
        if (entry && !(*entry = sqlite3_mprintf(*entry ? "%z %.*s" : "%z%.*s", *entry,
                                                TEXT_ARGUMENTS(line))))
            return false;
    }
    return true;
}

static bool
check_severity(struct rule *rule, error_report *error)
{
    if (!rule->severity)
        return true;
    for (char *c = rule->severity; *c; c++)
        *c = (char)(*c >= 'A' && *c <= 'Z' ? *c | 0x20 : *c);
    return strcmp(rule->severity, "error") == 0 || strcmp(rule->severity, "warning") == 0 ||
           fail(error, MALFORMED, "%s: the severity is error or warning, not \"%.40s\"",
                rule->origin, rule->severity);
}

static void
drop_statements(struct rule *rule)
{
    array_for (struct rule_statement, statement, &rule->statements)
        free(statement->terms.items);
    rule->statements.count = 0;
}

static bool
check_api(struct rule *rule, enum api api, error_report *error)
{
    for (enum api named = 0; rule->api && named < API_COUNT; named++) {
        if (!text_is(text_of(rule->api), api_names[named]))
            continue;
        if (named != api)
            drop_statements(rule);
        return true;
    }
    return !rule->api || fail(error, MALFORMED, "%s: the api is %s or %s, not \"%.40s\"",
                              rule->origin, api_names[API_D3D12], api_names[API_VULKAN], rule->api);
}

/* `statements` is the part of `text` to take those from. */
static bool
add_rule(rule_list *rules, const char *origin, struct text text, struct text statements,
         enum api api, error_report *error)
{
    const char *base = os_base_name(origin), *dot = strrchr(base, '.');

    if (!array_push(rules, (struct rule){.origin = origin}))
        return fail_memory(error);

    struct rule *rule = &rules->items[rules->count - 1];

    rule->name = sqlite3_mprintf(
        "%.*s", (int)(dot && dot > base ? (size_t)(dot - base) : strlen(base)), base);
    if (!rule->name || !read_header(rule, text, api) || !rule_read_statements(rule, statements))
        return fail_memory(error);
    return check_severity(rule, error) &&
           (rule->statements.count || statements.length < text.length ||
            fail(error, MALFORMED, "%s: has no SELECT", origin)) &&
           check_api(rule, api, error);
}

bool
rules_add(rule_list *rules, const char *origin, const char *text, enum api api, error_report *error)
{
    struct text body = text_of(text);

    if (text_starts_with(body, "\xEF\xBB\xBF"))
        body = text_after(body, 3);
    return add_rule(rules, origin, body, body, api, error);
}

static bool
add_translated(rule_list *rules, const struct schema_file *file, struct traits traits,
               error_report *error)
{
    size_t size = terms_translate(NULL, 0, traits.api, file->text) + 1;
    char *text = malloc(size);

    if (!text)
        return fail_memory(error);
    terms_translate(text, size, traits.api, file->text);

    bool ok = add_rule(rules, file->name, text_of(text), traits_needed_part(traits, text_of(text)),
                       traits.api, error);

    free(text);
    return ok;
}

bool
rules_add_builtin(rule_list *rules, struct traits traits, error_report *error)
{
    for (const struct schema_file *file = schema_files; file->name; file++) {
        if (text_starts_with(text_of(file->name), "checks/") &&
            !add_translated(rules, file, traits, error))
            return false;
    }

    uint64_t bit = 1;

    array_for (struct rule, rule, rules) {
        rule->is_builtin = true;
        array_for (struct rule_statement, statement, &rule->statements) {
            if (!rule_has_totals(statement) && (statement->view || traits.features & FEATURE_SCENE))
                continue;
            statement->bit = bit;
            statement->is_cleared = traits.cleared & bit;
            bit <<= 1;
        }
    }
    return true;
}

void
rules_release(rule_list *rules)
{
    array_for (struct rule, rule, rules) {
        drop_statements(rule);
        free(rule->statements.items);
        free(rule->sql);
        sqlite3_free(rule->name);
        sqlite3_free(rule->severity);
        sqlite3_free(rule->advice);
        sqlite3_free(rule->judges);
        sqlite3_free(rule->api);
    }
    free(rules->items);
}

void
rule_write_terms(sqlite3_str *sql, const struct rule_statement *statement)
{
    sqlite3_str_appendall(sql, statement->terms.count ? "" : "1");
    array_for (const struct text, term, &statement->terms)
        sqlite3_str_appendf(sql, term == statement->terms.items ? "(%.*s)" : " AND (%.*s)",
                            TEXT_ARGUMENTS(*term));
}

static const char *const places[] = {"segment_id", "site_id", "x", "y", "z"};

/* A simple statement's columns are known without the cost of preparing it. */
static bool
has_column(const struct rule_statement *statement, sqlite3_stmt *prepared, const char *name)
{
    if (prepared)
        return sql_column(prepared, name) >= 0;
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        if (strcmp(name, places[i]) == 0)
            return statement->kind != QUERIES;
    }
    return strcmp(name, "query_id") == 0 ||
           (strcmp(name, "detail") == 0 && statement->detail.start);
}

static bool
write_heading(sqlite3_str *sql, const struct rule *rule, sqlite3_stmt *prepared, const char *name,
              const char *from_header, error_report *error)
{
    if (prepared && sql_column(prepared, name) >= 0)
        sqlite3_str_appendf(sql, strcmp(name, "severity") == 0 ? ", lower(r.%s)" : ", r.%s", name);
    else if (from_header)
        sqlite3_str_appendf(sql, ", %Q", from_header);
    else
        return fail(error, MALFORMED, "%s: needs a line \"-- %s: ...\" at its top, or a column %s",
                    rule->origin, name, name);
    return true;
}

bool
rule_write_select(sqlite3_str *sql, sqlite3 *db, const struct rule *rule,
                  const struct rule_statement *statement, bool with_advice, bool *has_rays,
                  error_report *error)
{
    sqlite3_stmt *prepared = NULL;

    if (!statement->view && !(prepared = sql_prepare(db, error, "SELECT * FROM (%.*s)",
                                                     TEXT_ARGUMENTS(statement->sql))))
        return false;

    bool has_query = has_column(statement, prepared, "query_id");

    sqlite3_str_appendf(
        sql, has_column(statement, prepared, "rule") ? "SELECT r.rule" : "SELECT %Q", rule->name);
    sqlite3_str_appendall(sql, has_query ? ", r.query_id" : ", NULL");
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        bool own = has_column(statement, prepared, places[i]);

        sqlite3_str_appendf(sql,
                            has_query ? (own ? ", coalesce(r.%s, q.%s)" : ", q.%s")
                            : own     ? ", r.%s"
                                      : ", NULL",
                            places[i], places[i]);
    }
    sqlite3_str_appendall(sql, has_column(statement, prepared, "count") ? ", r.count" : ", 1");
    sqlite3_str_appendall(sql, has_column(statement, prepared, "detail") ? ", r.detail" : ", NULL");

    bool ok =
        !with_advice || (write_heading(sql, rule, prepared, "severity", rule->severity, error) &&
                         write_heading(sql, rule, prepared, "advice", rule->advice, error));

    sqlite3_str_appendf(sql, "\nFROM (%.*s) AS r%s", TEXT_ARGUMENTS(statement->sql),
                        has_query ? "\nLEFT JOIN query_log AS q ON q.id = r.query_id" : "");
    sqlite3_finalize(prepared);
    if (has_rays)
        *has_rays = has_query;
    return ok;
}
