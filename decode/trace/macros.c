#include "decode/trace/macros.h"

#include "decode/trace/columns.h"
#include "decode/trace/rule_totals.h"
#include "decode/trace/span.h"
#include "instr/format/stages.h"
#include "schema/schema.h"

struct expansion {
    sqlite3 *db;
    const rule_list *rules;
    struct traits traits;
    sqlite3_str *out;
    error_report *error;
    bool shown[FIELD_COUNT];
};

static bool expand(struct expansion *e, struct text sql);

static struct text
take_word(struct text *rest)
{
    const char *space = memchr(rest->start, ' ', rest->length);
    struct text word = {rest->start, space ? (size_t)(space - rest->start) : rest->length};

    *rest = text_trim(text_after(*rest, word.length));
    return word;
}

static enum record_kind
take_kind(struct text *rest)
{
    return text_is(take_word(rest), log_kinds[QUERIES].plural) ? QUERIES : CANDIDATES;
}

/* A view divides a scaled float, which makes it a REAL; a type would cost each read a step. */
static const char *
type_of(enum field_id id)
{
    return !field_is_float(id) ? " INTEGER" : field_scale(id) == 1 ? " REAL" : "";
}

/* @resolved_fields(KIND): the columns of pipeline rays, each after a comma. */
static bool
write_resolved_fields(struct expansion *e, struct text arguments)
{
    enum record_kind kind = take_kind(&arguments);

    for (enum field_id id = 0; id < FIELD_COUNT; id++) {
        if (field_is_in(id, kind) && field_is_resolved(id))
            sqlite3_str_appendf(e->out, ", %s%s", record_fields[id].column, type_of(id));
    }
    return true;
}

/* @fields(KIND): the other stored columns. */
static bool
write_fields(struct expansion *e, struct text arguments)
{
    enum record_kind kind = take_kind(&arguments);

    for (enum field_id id = 0; id < FIELD_COUNT; id++) {
        if (field_is_recorded(id, kind))
            sqlite3_str_appendf(e->out, "%s%s%s,\n  ", record_fields[id].column, type_of(id),
                                field_defaults_to_zero(id) ? " DEFAULT 0" : "");
    }
    return true;
}

static void
write_case(struct expansion *e, struct text column, const char *const *words)
{
    sqlite3_str_appendf(e->out, "CASE %.*s", TEXT_ARGUMENTS(column));
    for (int i = 0; words[i]; i++)
        sqlite3_str_appendf(e->out, " WHEN %d THEN %Q", i, words[i]);
    sqlite3_str_appendall(e->out, " END");
}

/* @words(COLUMN): its number as a word. */
static bool
write_words(struct expansion *e, struct text column)
{
    write_case(e, column, text_is(column, "link") ? link_words : outcome_words);
    return true;
}

static void
write_column(struct expansion *e, enum field_id id)
{
    const char *column = record_fields[id].column;
    unsigned needed = field_is_resolved(id) ? FEATURE_PIPELINE
                      : field_is_detail(id) ? FEATURE_DETAIL
                                            : 0;

    if (needed & ~e->traits.features)
        sqlite3_str_appendall(e->out, "NULL");
    else if (field_words(id))
        write_case(e, text_of(column), field_words(id));
    else
        sqlite3_str_appendf(e->out, field_scale(id) == 1 ? "%s" : "%s / %.1f", column,
                            field_scale(id));
    sqlite3_str_appendf(e->out, " AS %s", column);
    e->shown[id] = true;
}

/* @columns(KIND NAME...): these fields, for a view. */
static bool
write_columns(struct expansion *e, struct text arguments)
{
    enum record_kind kind = take_kind(&arguments);

    while (arguments.length) {
        struct text name = take_word(&arguments);

        for (enum field_id id = 0; id < FIELD_COUNT; id++) {
            if (!field_is_stored(id, kind) || !text_is(name, record_fields[id].column))
                continue;
            write_column(e, id);
            sqlite3_str_appendf(e->out, ",  -- %s%s", record_fields[id].meaning,
                                arguments.length ? "\n  " : "");
        }
    }
    return true;
}

/* @other_columns(KIND): the fields that the view has not named, so that a new one needs no edit. */
static bool
write_other_columns(struct expansion *e, struct text arguments)
{
    enum record_kind kind = take_kind(&arguments);

    for (enum field_id id = 0; id < FIELD_COUNT; id++) {
        if (!field_is_in(id, kind) || record_fields[id].role < ROLE_NOTE || e->shown[id])
            continue;
        sqlite3_str_appendall(e->out, ", ");
        write_column(e, id);
        sqlite3_str_appendf(e->out, "  -- %s\n  ", record_fields[id].meaning);
    }
    return true;
}

/* @nan_fields(KIND) */
static bool
write_nan_fields(struct expansion *e, struct text arguments)
{
    enum record_kind kind = take_kind(&arguments);

    sqlite3_str_appendall(e->out, "CASE WHEN marks > 3 THEN rtrim(''");
    for (enum field_id id = 0; id < FIELD_COUNT; id++) {
        if (field_is_in(id, kind) && field_is_float(id))
            sqlite3_str_appendf(e->out, " || iif(marks & %u, '%s ', '')", field_nan_bit(id, kind),
                                record_fields[id].column);
    }
    sqlite3_str_appendall(e->out, ") END");
    return true;
}

/* @identity(): both words, as they were recorded. */
static bool
write_identity(struct expansion *e, struct text arguments)
{
    (void)arguments;
    sqlite3_str_appendall(e->out, "CASE marks & 3");
    for (enum packing packing = PACKING_UNKNOWN + 1; packing < PACKING_COUNT; packing++) {
        sqlite3_str_appendf(e->out, " WHEN %d THEN 0", packing);
        for (size_t i = 0; i < 3; i++)
            sqlite3_str_appendf(e->out, " | (coalesce(%c + %u, 0) << %u)", "xyz"[i],
                                packed_axes[packing][i].bias, packed_axes[packing][i].shift);
    }
    sqlite3_str_appendall(e->out, " ELSE raw_identity END");
    return true;
}

/* @hexadecimal(KEY): a site's property, written as 0x and up to four digits. */
static bool
write_hexadecimal(struct expansion *e, struct text key)
{
    sqlite3_str_appendall(e->out, "(SELECT 0");
    for (int digit = 0; digit < 4; digit++)
        sqlite3_str_appendf(
            e->out,
            " + (instr('123456789abcdef', substr('000' || lower(substr(value, 3)), -%d, 1)) << %d)",
            digit + 1, 4 * digit);
    sqlite3_str_appendf(e->out, " FROM site_property WHERE site_id = id AND key = '%.*q')",
                        TEXT_ARGUMENTS(key));
    return true;
}

/* @sample_size() */
static bool
write_sample_size(struct expansion *e, struct text arguments)
{
    (void)arguments;
    sqlite3_str_appendf(e->out, "%d", SAMPLE_SIZE);
    return true;
}

/* @span_rays() */
static bool
write_span_rays(struct expansion *e, struct text arguments)
{
    (void)arguments;
    sqlite3_str_appendf(e->out, "%d", SPAN_RAYS);
    return true;
}

/* @sides_differ(A B): of two launches. */
static bool
write_sides_differ(struct expansion *e, struct text b)
{
    struct text a = take_word(&b);

    sqlite3_str_appendf(e->out, "abs(%.*s - %.*s) > %d + max(%.*s, %.*s) / %d", TEXT_ARGUMENTS(a),
                        TEXT_ARGUMENTS(b), LAUNCH_SLACK, TEXT_ARGUMENTS(a), TEXT_ARGUMENTS(b),
                        LAUNCH_SLACK_DIVISOR);
    return true;
}

/* @include(NAME): a file of schema/parts.  Its opening comment would pass for a column's. */
static bool
write_part(struct expansion *e, struct text name)
{
    char path[64];

    sqlite3_snprintf(sizeof path, path, "parts/%.*s", TEXT_ARGUMENTS(name));

    struct text part = text_of(schema_text(path));

    while (text_starts_with(part, "--"))
        text_take_line(&part);
    part.length -= part.length && part.start[part.length - 1] == '\n';
    return expand(e, part);
}

/* @include_or_null(FEATURE NAME): likewise, if the trace has the feature. */
static bool
write_part_or_null(struct expansion *e, struct text name)
{
    if (!traits_lack(e->traits, take_word(&name)))
        return write_part(e, name);
    sqlite3_str_appendall(e->out, "NULL");
    return true;
}

/* @rules(): the rows of that view. */
static bool
write_rules(struct expansion *e, struct text arguments)
{
    (void)arguments;
    array_for (const struct rule, rule, e->rules)
        sqlite3_str_appendf(e->out, "%s(%Q, %Q, %Q)", rule == e->rules->items ? "" : ",\n  ",
                            rule->name, rule->severity, rule->advice);
    return true;
}

/* @terms(): the rows of that view. */
static bool
write_terms(struct expansion *e, struct text arguments)
{
    static const char *const kinds[] = {[TERM_RAY_FLAG] = "ray flag",
                                        [TERM_INSTANCE_FLAG] = "instance flag",
                                        [TERM_WORD] = "word",
                                        [TERM_LABEL] = "label"};

    (void)arguments;
    for (const struct term *term = term_table; term < term_table + term_count; term++)
        sqlite3_str_appendf(e->out, "%s(%Q, %Q, %u, %Q, %Q)", term == term_table ? "" : ",\n  ",
                            api_names[e->traits.api], kinds[term->kind], term->bit,
                            term->names[API_D3D12], term->names[e->traits.api]);
    return true;
}

/* @judge(WHAT): the name of a broken rule whose header says that it judges this, or anything. */
static bool
write_judge(struct expansion *e, struct text what)
{
    sqlite3_str_appendall(e->out, "CASE WHEN 0 THEN NULL");
    array_for (const struct rule, rule, e->rules) {
        const struct rule_statement *statement = rule->statements.items;

        if (!rule->judges || !rule->statements.count ||
            (what.length && !text_is(what, rule->judges)))
            continue;
        if (rule->statements.count > 1 || !statement->view)
            return fail(e->error, MALFORMED, "%s: to judge inputs, it must be one simple SELECT",
                        rule->origin);
        /* Flags are also judged in candidates, whose queries may be lost. */
        if (statement->is_cleared && !text_is(what, "flags"))
            continue;
        sqlite3_str_appendall(e->out, "\n    WHEN ");
        rule_write_terms(e->out, statement);
        sqlite3_str_appendf(e->out, " THEN %Q", rule->name);
    }
    sqlite3_str_appendall(e->out, " END");
    return true;
}

/* @breaches(): every statement that is not cleared, each after UNION ALL. */
static bool
write_breaches(struct expansion *e, struct text arguments)
{
    (void)arguments;
    array_for (const struct rule, rule, e->rules) {
        array_for (const struct rule_statement, statement, &rule->statements) {
            if (statement->is_cleared)
                continue;
            sqlite3_str_appendall(e->out, "\nUNION ALL\n");
            if (rule_has_totals(statement))
                rule_write_guarded(e->out, rule, statement);
            else if (!rule_write_select(e->out, e->db, rule, statement, false, NULL, e->error))
                return false;
        }
    }
    return true;
}

static const struct macro {
    const char *name;
    bool (*write)(struct expansion *e, struct text arguments);
} macros[] = {
    {"@fields(", write_fields},
    {"@resolved_fields(", write_resolved_fields},
    {"@columns(", write_columns},
    {"@words(", write_words},
    {"@other_columns(", write_other_columns},
    {"@identity(", write_identity},
    {"@nan_fields(", write_nan_fields},
    {"@include(", write_part},
    {"@include_or_null(", write_part_or_null},
    {"@sample_size(", write_sample_size},
    {"@span_rays(", write_span_rays},
    {"@rules(", write_rules},
    {"@terms(", write_terms},
    {"@judge(", write_judge},
    {"@breaches(", write_breaches},
    {"@hexadecimal(", write_hexadecimal},
    {"@sides_differ(", write_sides_differ},
};

static bool
expand(struct expansion *e, struct text sql)
{
    for (const char *at; (at = memchr(sql.start, '@', sql.length));) {
        const struct macro *macro = macros;

        sqlite3_str_append(e->out, sql.start, (int)(at - sql.start));
        sql = text_after(sql, (size_t)(at - sql.start));
        while (macro < macros + COUNT_OF(macros) && !text_starts_with(sql, macro->name))
            macro++;
        if (macro == macros + COUNT_OF(macros))
            return fail(e->error, MALFORMED, "the schema has an unknown macro: %.20s", at);
        sql = text_after(sql, strlen(macro->name));

        struct text arguments = {sql.start, strcspn(sql.start, ")")};

        if (!macro->write(e, arguments))
            return false;
        sql = text_after(sql, arguments.length + 1);
    }
    sqlite3_str_append(e->out, sql.start, (int)sql.length);
    return true;
}

char *
macros_expand(sqlite3 *db, const rule_list *rules, struct traits traits, struct text sql,
              error_report *error)
{
    struct expansion e = {db, rules, traits, sqlite3_str_new(db), error, {0}};

    if (expand(&e, sql))
        return sql_string_finish(e.out, error);
    sqlite3_free(sqlite3_str_finish(e.out));
    return NULL;
}
