#include "instr/capture/shaders.h"

#include "instr/capture/copy.h"
#include "instr/format/dump.h"
#include "instr/format/side_table.h"
#include "instr/format/steps.h"
#include "instr/format/table_fields.h"

#define NOT_A_TABLE "the text is not a whole side table in UTF-8"
#define NO_CANDIDATE_BUFFER "the shader writes candidates, and the log has no buffer for them"

/* One pipeline on its way into the set.  Each admit_ function returns why not, or NULL. */
struct admission {
    struct shader_set *set;
    const struct layout *layout;
    uint32_t stated_capacity;

    uint64_t agreed_capacity;
    unsigned bound_buffers;
    bool saw_whole_table, has_detail, has_values;

    /* Of the table being read */
    bool gave_capacity, omits_candidates;
};

struct table_line {
    struct table_text kind, fields;
};

static const char *
line_after(const char *line)
{
    line += strcspn(line, "\r\n");
    return line + strspn(line, "\r\n \t");
}

static struct table_line
split_line(const char *line)
{
    struct table_line split = {{NULL, 0}, {line, strcspn(line, "\r\n")}};
    struct table_text no_value;

    table_next_field(&split.fields, &split.kind, &no_value);
    return split;
}

/* What follows `prefix`, or NULL. */
static const char *
after_prefix(const char *line, const char *prefix)
{
    return strncmp(line, prefix, strlen(prefix)) == 0 ? line + strlen(prefix) : NULL;
}

static uint64_t
number_field(struct table_text fields, const char *key, uint64_t otherwise)
{
    const char *digits = table_field(fields, key).start;

    return digits ? strtoull(digits, NULL, 10) : otherwise;
}

static void
bind_buffers_before(struct admission *admission, unsigned end)
{
    unsigned count = layout_count_buffers(admission->layout, end);

    if (count > admission->bound_buffers)
        admission->bound_buffers = count;
}

/* Shaders of two capacities would leave gaps in the log, which old records could fill. */
static const char *
admit_capacity(struct admission *admission, uint64_t capacity)
{
    if (capacity > admission->layout->capacity)
        return "the shader's capacity is above the log's, so it would write out of bounds";
    if (admission->agreed_capacity && capacity != admission->agreed_capacity)
        return "the shader's capacity differs from that of another shader in this log";
    admission->agreed_capacity = capacity;
    return NULL;
}

static const char *
admit_options(struct admission *admission, struct table_text fields)
{
    const struct layout *layout = admission->layout;
    unsigned buffers = layout_count_buffers(layout, BUFFER_COUNT);
    uint64_t capacity = number_field(fields, "capacity", 0);
    const char *refusal = capacity ? admit_capacity(admission, capacity) : NULL;

    admission->gave_capacity = capacity != 0;
    admission->omits_candidates = !number_field(fields, "candidates", 1);
    admission->has_detail |= number_field(fields, "detail", 0) != 0;
    if (refusal)
        return refusal;
    if (number_field(fields, "space", layout->space) != layout->space)
        return "the shader's register space is not the log's";
    if (number_field(fields, "candidates", 0) && !layout->candidates)
        return NO_CANDIDATE_BUFFER;
    if (number_field(fields, "parameters", buffers) != buffers)
        return "the step buffer is another root parameter in the shader than in the log; give the "
               "shader both passes and the log's `candidates`, or give the log a capacity of 0";
    return NULL;
}

/* Where the set keeps the line of this site or value; NULL if the line has no possible ID. */
static const char **
site_slot(struct shader_set *set, struct table_text fields)
{
    uint64_t id = number_field(fields, "id", UINT64_MAX);

    return id <= UINT16_MAX ? &set->site_lines[id] : NULL;
}

static const char *
claim_site(struct shader_set *set, const char *line, struct table_text fields)
{
    const char **slot = site_slot(set, fields);

    if (!slot)
        return NOT_A_TABLE;
    if (!*slot)
        *slot = line;
    else if (!table_fields_equal(split_line(*slot).fields, fields))
        return "another shader has one of these site or value IDs; give each its own site_base";
    return NULL;
}

static void
give_up_sites(struct shader_set *set, const char *text)
{
    for (const char *line = text; *line; line = line_after(line)) {
        const char **slot = site_slot(set, split_line(line).fields);

        if (slot && *slot == line)
            *slot = NULL;
    }
}

static const char *
admit_site(struct admission *admission, const char *line, struct table_text fields)
{
    const char *refusal = NULL;

    if (!admission->gave_capacity)
        refusal = admission->stated_capacity
                      ? admit_capacity(admission, admission->stated_capacity)
                      : "the table does not give its capacity; use pixlog_d3d12_add_pix_shader()";
    bind_buffers_before(admission,
                        record_buffer(admission->omits_candidates ? QUERIES : CANDIDATES) + 1);
    return refusal ? refusal : claim_site(admission->set, line, fields);
}

/* Without room the shader would run, but not even count the values that it lost. */
static const char *
admit_value(struct admission *admission, const char *line, struct table_text fields)
{
    const char *refusal = admit_site(admission, line, fields);

    admission->has_values = true;
    if (!refusal && !layout_offers_detail(admission->layout))
        return "the shader logs values, and the log has no room for them: it declines detail, or "
               "its capacity is too large for detail";
    return refusal;
}

static const char *
admit_steps(struct admission *admission, const char *counter_offset)
{
    uint32_t size = admission->layout->step_bytes;

    if (!size || strtoull(counter_offset, NULL, 10) != step_counter_offset(size))
        return "the shader's step buffer size is not the log's step_bytes";
    bind_buffers_before(admission, BUFFER_COUNT);
    admission->saw_whole_table = true;
    return NULL;
}

static const char *
admit_line(struct admission *admission, const char *line)
{
    struct table_line split = split_line(line);
    const char *counter_offset = after_prefix(line, STEP_TABLE_COUNTER);

    if (counter_offset)
        return admit_steps(admission, counter_offset);
    if (table_text_is(split.kind, "options"))
        return admit_options(admission, split.fields);
    if (table_text_is(split.kind, "site") || table_text_is(split.kind, "shader"))
        return admit_site(admission, line, split.fields);
    if (table_text_is(split.kind, "value"))
        return admit_value(admission, line, split.fields);
    if (table_text_is(split.kind, "annotation") && !admission->layout->candidates &&
        table_text_is(table_field(split.fields, "record"), log_kinds[CANDIDATES].noun))
        return NO_CANDIDATE_BUFFER;
    if (after_prefix(line, "END_" SIDE_TABLE_FAMILY)) {
        admission->gave_capacity = admission->omits_candidates = false;
        admission->saw_whole_table = true;
    }
    return NULL;
}

/* A shader with nothing to log has an empty table. */
static const char *
admit_tables(struct admission *admission, const char *text)
{
    for (const char *line = text; *line; line = line_after(line)) {
        const char *refusal = admit_line(admission, line);

        if (refusal)
            return refusal;
    }
    return admission->saw_whole_table || !*text ? NULL : NOT_A_TABLE;
}

static void
free_tables(struct kept_tables *tables)
{
    if (tables)
        free(tables->text);
    free(tables);
}

struct outcome
shader_set_add(struct shader_set *set, const struct layout *layout, const char *text,
               uint32_t stated_capacity, unsigned *bound_buffers)
{
    if (!text)
        return went_wrong(FAILURE_ARGUMENT, "the side table is NULL");
    if (strlen(text) > SIDE_TABLE_MAX_BYTES)
        return went_wrong(FAILURE_ARGUMENT, "the side table is too large for a dump");

    struct kept_tables *tables = (struct kept_tables *)calloc(1, sizeof *tables);

    if (!tables || (tables->text = copy_string(text)) == NULL) {
        free_tables(tables);
        return out_of_memory;
    }

    struct admission admission;

    memset(&admission, 0, sizeof admission);
    admission.set = set;
    admission.layout = layout;
    admission.stated_capacity = stated_capacity;
    admission.agreed_capacity = set->capacity;

    const char *refusal = admit_tables(&admission, tables->text);

    if (refusal) {
        give_up_sites(set, tables->text);
        free_tables(tables);
        return went_wrong(FAILURE_MISMATCH, refusal);
    }
    tables->next = set->tables;
    set->tables = tables;
    set->capacity = admission.agreed_capacity;
    set->has_detail |= admission.has_detail;
    set->has_values |= admission.has_values;
    *bound_buffers = admission.bound_buffers;
    return went_well;
}

void
shader_set_release(struct shader_set *set)
{
    while (set->tables) {
        struct kept_tables *tables = set->tables;

        set->tables = tables->next;
        free_tables(tables);
    }
}
