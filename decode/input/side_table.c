#include "decode/input/side_table.h"

#include <stdlib.h>
#include <string.h>

#include "decode/input/fields.h"
#include "instr/format/hash.h"

struct parser {
    struct side_tables *tables;
    const char *origin;
    const struct observer *observer;
    error_report *error;
    struct text rest;
    size_t line;
};

/* What is known of the table being read. */
struct table {
    struct text options;
    struct site previous;
    uint64_t sites;
};

static bool
read_site_id(const struct parser *parser, struct text fields, const char *key, uint16_t *id)
{
    struct text value = fields_get(fields, key);
    uint64_t number;

    if (!text_to_number(value, SITE_ID_COUNT - 1, &number))
        return fail(parser->error, MALFORMED,
                    "%s: side table line %zu: expected %s= and a site ID from 0 to 65535, found "
                    "\"%.*s\"",
                    parser->origin, parser->line, key, (int)min_size(value.length, 40),
                    value.length ? value.start : "");
    *id = (uint16_t)number;
    parser->tables->id_limit = (uint32_t)max_size(parser->tables->id_limit, *id + 1U);
    return true;
}

static bool
merge_site(const struct parser *parser, struct site *known, const struct site *site, uint16_t id)
{
    if (!fields_equal(known->fields, site->fields))
        return fail(parser->error, MALFORMED,
                    "%s: side table line %zu: site %u differs from site %u in %s, line %zu. Every "
                    "shader numbers its sites from 0, so their records cannot be told apart: "
                    "instrument each shader with its own --site-base (traceSiteBase in "
                    "Microsoft's pass)",
                    parser->origin, parser->line, id, id, known->origin, known->line);
    if (!fields_equal(known->options, site->options))
        known->options = (struct text){0};
    known->without_candidates |= site->without_candidates;
    known->writes_at_trace |= site->writes_at_trace;
    known->samples_rays |= site->samples_rays;
    known->has_detail &= site->has_detail;
    if (known->thread_filter != site->thread_filter)
        known->thread_filter = 0;
    return true;
}

static bool
samples_rays(struct text options, struct text fields)
{
    struct text by = fields_get(fields, "sampleBy").start ? fields_get(fields, "sampleBy")
                                                          : fields_get(options, "sampleBy");
    uint64_t rate;

    return text_to_number(fields_get(options, "sampleRate"), UINT32_MAX, &rate) && rate > 1 &&
           !text_is(by, "thread");
}

static bool
read_value(struct parser *parser, const struct table *table, struct text fields)
{
    struct text type = fields_get(fields, "type");
    struct site value = {
        .fields = fields,
        .options = table->options,
        .origin = parser->origin,
        .line = parser->line,
        .stage = stage_find(fields_get(fields, "stage")),
        .value_type = text_is(type, "float") ? VALUE_FLOAT
                      : text_is(type, "int") ? VALUE_INT
                                             : VALUE_UNSIGNED,
    };
    uint64_t components, capacity;
    uint16_t id;

    if (!read_site_id(parser, fields, "id", &id))
        return false;
    if (!text_to_number(fields_get(fields, "components"), 4, &components) || !components ||
        (value.value_type == VALUE_UNSIGNED && !text_is(type, "uint") && !text_is(type, "bool")))
        return fail(parser->error, MALFORMED,
                    "%s: side table line %zu: a value needs components= from 1 to 4, and type= "
                    "float, int, uint or bool",
                    parser->origin, parser->line);
    value.components = (uint8_t)components;
    if (text_to_number(fields_get(table->options, "capacity"), UINT32_MAX, &capacity) && capacity &&
        (!parser->tables->value_capacity || capacity < parser->tables->value_capacity))
        parser->tables->value_capacity = (uint32_t)capacity;
    if (parser->tables->sites[id].fields.start)
        return merge_site(parser, &parser->tables->sites[id], &value, id);
    parser->tables->sites[id] = value;
    return true;
}

static uint32_t
thread_filter(struct text options)
{
    struct text rate = fields_get(options, "sampleRate"), region = fields_get(options, "roi");
    uint64_t hash = hash_bytes(hash_bytes(0, rate.start, rate.length), region.start, region.length);

    return options.start ? (uint32_t)hash | 1 : 0;
}

static struct site
site_of_line(const struct parser *parser, const struct table *table, struct text fields)
{
    return (struct site){
        .fields = fields,
        .options = table->options,
        .origin = parser->origin,
        .line = parser->line,
        .stage = stage_find(fields_get(fields, "stage")),
        .without_candidates = text_is(fields_get(table->options, "candidates"), "0"),
        .writes_at_trace = text_is(fields_get(table->options, "written"), "trace"),
        .has_detail = text_is(fields_get(table->options, "detail"), "1"),
        .samples_rays = samples_rays(table->options, fields),
        .thread_filter = thread_filter(table->options),
    };
}

static bool
read_shader(struct parser *parser, const struct table *table, struct text fields)
{
    struct site shader = site_of_line(parser, table, fields);
    uint16_t id;

    if (!read_site_id(parser, fields, "id", &id))
        return false;
    shader.is_shader = parser->tables->have_pipeline = true;
    shader.shader = id;
    if (parser->tables->sites[id].fields.start)
        return merge_site(parser, &parser->tables->sites[id], &shader, id);
    parser->tables->sites[id] = shader;
    return true;
}

static bool
read_site(struct parser *parser, struct table *table, struct text fields)
{
    struct site site = site_of_line(parser, table, fields);
    uint16_t id;

    if (!read_site_id(parser, fields, "id", &id))
        return false;
    bool same_entry = table->sites++ && text_equal(fields_get(fields, "entry"),
                                                   fields_get(table->previous.fields, "entry"));
    struct site *known = &parser->tables->sites[id];

    site.shader = same_entry ? table->previous.shader : id;
    table->previous = site;
    if (known->fields.start)
        return merge_site(parser, known, &site, id);
    *known = site;
    parser->tables->site_count++;
    parser->tables->have_pipeline |= text_is(fields_get(fields, "kind"), "pipeline");
    parser->tables->share_a_pool |= text_is(fields_get(table->options, "pooled"), "1");
    return true;
}

static bool
read_annotation(struct parser *parser, struct text fields)
{
    struct emit_point point = {.fields = fields};

    return read_site_id(parser, fields, "site", &point.site) &&
           (array_push(&parser->tables->emit_points, point) || fail_memory(parser->error));
}

static void
check_summary(const struct parser *parser, const struct table *table, struct text fields)
{
    uint64_t promised;

    if (text_to_number(fields_get(fields, "sites"), UINT32_MAX, &promised) &&
        promised != table->sites)
        observer_warn(parser->observer,
                      "%s: side table line %zu: the summary counts %u sites, but the table has %u",
                      parser->origin, parser->line, (unsigned)promised, (unsigned)table->sites);
}

static bool
read_line(struct parser *parser, struct table *table, struct text fields)
{
    struct text kind, value;

    if (!fields_next(&fields, &kind, &value))
        return true;
    if (text_is(kind, "site"))
        return read_site(parser, table, fields);
    if (text_is(kind, "value"))
        return read_value(parser, table, fields);
    if (text_is(kind, "shader"))
        return read_shader(parser, table, fields);
    if (text_is(kind, "annotation"))
        return read_annotation(parser, fields);
    if (text_is(kind, "options"))
        table->options = fields;
    else if (text_is(kind, "summary"))
        check_summary(parser, table, fields);
    return true;
}

/* The version that a table's first line names, or no text for any other line.  Another tool's
 * output may come first on the same line. */
static struct text
opening_version(struct text line)
{
    size_t family = strlen(SIDE_TABLE_FAMILY), digits = line.length;

    while (digits > 0 && line.start[digits - 1] >= '0' && line.start[digits - 1] <= '9')
        digits--;
    if (digits < family || digits == line.length || text_starts_with(line, "END_") ||
        !text_starts_with(text_after(line, digits - family), SIDE_TABLE_FAMILY))
        return (struct text){0};
    return text_after(line, digits);
}

static bool
read_table(struct parser *parser)
{
    struct table table = {0};
    size_t first_line = parser->line;

    while (parser->rest.length) {
        struct text rest = parser->rest, whole = text_take_line(&rest), line = text_trim(whole);
        bool ends = text_starts_with(line, SIDE_TABLE_END);

        if (ends) /* Another table may follow with no line break between. */
            rest = text_after(parser->rest,
                              (size_t)(line.start - whole.start) + strlen(SIDE_TABLE_END));
        else if (whole.length == parser->rest.length || opening_version(line).start)
            break;
        parser->rest = rest;
        if (ends)
            return true;
        parser->line++;
        if (!read_line(parser, &table, line))
            return false;
    }
    observer_warn(parser->observer,
                  "%s: the side table at line %zu is cut off before " SIDE_TABLE_END
                  "; its whole lines were read",
                  parser->origin, first_line);
    return true;
}

static bool
read_tables(struct parser *parser)
{
    size_t step_count = parser->tables->steps.count;
    bool in_steps = false;

    if (text_is_utf16(parser->rest))
        return fail(parser->error, MALFORMED,
                    "%s: is UTF-16 text, as \">\" writes in Windows PowerShell; save it as UTF-8, "
                    "for example with \"| Out-File -Encoding utf8\"",
                    parser->origin);
    if (!step_tables_add(&parser->tables->steps, parser->rest, parser->origin, parser->error))
        return false;

    bool found = parser->tables->steps.count > step_count;

    while (parser->rest.length) {
        struct text line = text_trim(text_take_line(&parser->rest)),
                    version = opening_version(line);

        parser->line++;
        /* A step table quotes the shader's source, which could say anything. */
        in_steps = in_steps ? !text_is(line, STEP_TABLE_END) : text_is(line, STEP_TABLE_BEGIN);
        if (!version.start || in_steps)
            continue;
        if (!text_is(version, "1"))
            return fail(parser->error, UNSUPPORTED,
                        "%s: line %zu: side table version %.*s is unknown; this pixlog reads 1",
                        parser->origin, parser->line, (int)min_size(version.length, 10),
                        version.start);
        found = true;
        if (!read_table(parser))
            return false;
    }
    return found || fail(parser->error, MALFORMED,
                         "%s: is not a side table: it has no line " SIDE_TABLE_BEGIN
                         " or " STEP_TABLE_COUNTER,
                         parser->origin);
}

bool
side_tables_add(struct side_tables *tables, char *text, size_t size, const char *origin,
                const struct observer *observer, error_report *error)
{
    struct parser parser = {tables, origin, observer, error, {text, size}, 0};

    if (!array_push(&tables->files, parser.rest)) {
        free(text);
        return fail_memory(error);
    }
    return read_tables(&parser);
}

enum api
side_tables_api(const struct side_tables *tables)
{
    enum api api = API_D3D12;

    for (const struct site *site = tables->sites; site < tables->sites + tables->id_limit; site++) {
        if (!site->fields.start || site->components)
            continue;
        if (!text_equal(fields_get(site->fields, "api"), text_of(api_names[API_VULKAN])))
            return API_D3D12;
        api = API_VULKAN;
    }
    return api;
}

void
side_tables_release(struct side_tables *tables)
{
    array_for (struct text, file, &tables->files)
        free((char *)file->start);
    free(tables->files.items);
    free(tables->emit_points.items);
    step_tables_release(&tables->steps);
}
