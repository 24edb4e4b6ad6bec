/* The small tables of schema/tables.sql. */
#include "decode/base/insert.h"
#include "decode/input/fields.h"
#include "decode/store/store.h"
#include "instr/format/demangle.h"

static void
insert_name(struct insert *insert, struct text mangled)
{
    char readable[DEMANGLED_MAX];

    if (mangled.start)
        demangle(mangled.start, mangled.length, readable);
    insert_string(insert, mangled.start ? readable : NULL);
}

static void
insert_location(struct insert *insert, struct text fields)
{
    struct location location = location_parse(fields_get(fields, "debug"));

    insert_text(insert, location.file);
    insert_integer_if(insert, location.line, (int64_t)location.line);
    insert_integer_if(insert, location.column, (int64_t)location.column);
}

static void
insert_properties(struct insert *insert, uint32_t site, const char *prefix, struct text fields)
{
    for (struct text key, value; fields_next(&fields, &key, &value);) {
        char name[256];

        sqlite3_snprintf(sizeof name, name, "%s%.*s", prefix, TEXT_ARGUMENTS(key));
        insert_integer(insert, site);
        insert_string(insert, name);
        insert_text(insert, value);
    }
}

static void
insert_sites(struct insert *insert, const struct side_tables *tables)
{
    insert_into(insert, "site");
    for (uint32_t id = 0; id < tables->id_limit; id++) {
        const struct site *site = &tables->sites[id];

        if (!site->fields.start || site->components)
            continue;
        insert_integer(insert, id);
        insert_text(insert,
                    site->stage ? text_of(site->stage->name) : fields_get(site->fields, "stage"));
        insert_name(insert, fields_get(site->fields, "entry"));
        insert_name(insert, fields_get(site->fields, "function"));
        insert_location(insert, site->fields);
    }
    insert_into(insert, "pixlog_shader");
    for (uint32_t id = 0; id < tables->id_limit; id++) {
        if (!tables->sites[id].fields.start || tables->sites[id].components)
            continue;
        insert_integer(insert, id);
        insert_integer(insert, tables->sites[id].shader);
    }
    insert_into(insert, "site_property");
    for (uint32_t id = 0; id < tables->id_limit; id++) {
        if (tables->sites[id].components)
            continue;
        insert_properties(insert, id, "", tables->sites[id].fields);
        insert_properties(insert, id, "options.", tables->sites[id].options);
    }
}

/* All of GLSL's entry points are "main", so those go by their files. */
static struct text
name_of_shader(const struct site *shader)
{
    struct text entry = fields_get(shader->fields, "entry");
    struct text file = location_parse(fields_get(shader->fields, "debug")).file;
    size_t start = file.length;

    if (!text_is(entry, "main") || !file.start)
        return entry;
    while (start && file.start[start - 1] != '/' && file.start[start - 1] != '\\')
        start--;
    return text_after(file, start);
}

static void
insert_ray_shaders(struct insert *insert, const struct side_tables *tables)
{
    insert_into(insert, "pixlog_ray_shader");
    for (uint32_t id = 0; tables->have_pipeline && id < tables->id_limit; id++) {
        const struct site *shader = &tables->sites[id];

        if (!shader->is_shader)
            continue;
        insert_integer(insert, id);
        insert_text(insert, fields_get(shader->fields, "stage"));
        insert_name(insert, name_of_shader(shader));
        insert_location(insert, shader->fields);
    }
}

static void
insert_value_sites(struct insert *insert, const struct side_tables *tables)
{
    insert_into(insert, "pixlog_value_site");
    for (uint32_t id = 0; id < tables->id_limit; id++) {
        const struct site *site = &tables->sites[id];

        for (uint32_t component = 0; component < site->components; component++) {
            insert_integer(insert, id);
            insert_integer(insert, component);
            insert_text(insert, fields_get(site->fields, "name"));
            insert_integer(insert, site->value_type == VALUE_FLOAT);
            insert_location(insert, site->fields);
        }
    }
}

static void
insert_reason(struct insert *insert, struct text reason)
{
    for (const char *const *word = reason_words; *word; word++)
        reason = text_is(reason, *word) ? text_of(*word) : reason;
    insert_text(insert, reason);
}

static void
insert_emit_points(struct insert *insert, const struct side_tables *tables)
{
    insert_into(insert, "emit_point");
    array_for (const struct emit_point, point, &tables->emit_points) {
        insert_integer(insert, point->site);
        insert_text(insert, fields_get(point->fields, "emit"));
        insert_text(insert, fields_get(point->fields, "record"));
        insert_reason(insert, fields_get(point->fields, "reason"));
        insert_location(insert, point->fields);
    }
}

static void
insert_segments(struct insert *insert, const struct capture *capture)
{
    insert_into(insert, "segment");
    for (size_t i = 0; i < capture->segments.count; i++) {
        const struct segment *segment = &capture->segments.items[i];

        insert_integer(insert, (int64_t)i + 1);
        insert_string(insert, segment->label);
        insert_string(insert, os_base_name(segment->log->name));
        for (enum record_kind kind = 0; kind < RECORD_KINDS; kind++) {
            uint32_t before = i ? segment[-1].end[kind] : 0;

            insert_integer_if(insert, segment->end[kind] > before, before + 1);
            insert_integer_if(insert, segment->end[kind] > before, segment->end[kind]);
        }
        for (enum record_kind kind = 0; kind < RECORD_KINDS; kind++)
            insert_integer_if(insert, segment->log->buffers[kind].counted,
                              (int64_t)segment->lost[kind] + segment->malformed[kind]);
        for (enum record_kind kind = 0; kind < RECORD_KINDS; kind++)
            insert_integer(insert, buffer_is_given(&segment->log->buffers[kind]) &&
                                       !segment->cut[kind] && !segment->maybe_cut[kind] &&
                                       !segment->malformed[kind]);
        insert_integer(insert, segment->cut[QUERIES] || segment->malformed[QUERIES]);
        for (size_t word = 0; word < COUNT_OF(segment->launch); word++)
            insert_integer_if(insert, segment->launch[word], segment->launch[word]);
        for (size_t word = 0; word < LIMIT_WORDS; word++)
            insert_integer_if(
                insert, segment->limits.are_given && segment->limits.words[word] != LIMIT_UNKNOWN,
                segment->limits.words[word]);
    }
}

static void
insert_names(struct insert *insert, const struct capture *capture)
{
    const struct pixlog_name_detail *details = capture->name_details;

    insert_into(insert, "pixlog_naming");
    for (size_t i = 0; i < capture->name_count; i++) {
        const struct pixlog_name *name = &capture->names[i];

        insert_integer(insert, name->instance);
        insert_integer(insert,
                       name->geometry == PIXLOG_WHOLE_INSTANCE ? -1 : (int64_t)name->geometry);
        insert_integer(insert, details && details[i].is_instance_id);
        insert_integer(insert, details ? details[i].frame : 0);
        insert_string(insert, name->name);
        insert_integer(insert, (int64_t)i);
    }
    insert_into(insert, "pixlog_name_cell");
    for (size_t i = 0; details && i < capture->name_count; i++) {
        for (size_t cell = 0; details[i].cells && cell < capture->name_headings.count; cell++) {
            if (!details[i].cells[cell])
                continue;
            insert_integer(insert, (int64_t)i);
            insert_string(insert, capture->name_headings.items[cell]);
            insert_string(insert, details[i].cells[cell]);
        }
    }
}

static void
insert_unlogged(struct insert *insert, const struct capture *capture)
{
    insert_into(insert, "pixlog_unlogged");
    array_for (const struct unlogged, unlogged, &capture->unlogged) {
        insert_string(insert, unlogged->what);
        insert_string(insert, unlogged->reason);
    }
}

static void
insert_statistic(struct insert *insert, const char *subject, const char *what, bool known,
                 int64_t value, const char *meaning)
{
    char name[64];

    insert_string(insert, sqlite3_snprintf(sizeof name, name, "%s_%s", subject, what));
    insert_integer_if(insert, known, value);
    insert_string(insert, meaning);
}

static void
insert_losses(struct insert *insert, const struct capture *capture, enum record_kind kind)
{
    const char *subject = log_kinds[kind].plural;
    int64_t dropped = 0, stale = 0, truncated = 0, malformed = 0;
    bool counted = capture->logs.count > 0;

    array_for (const struct ray_log, log, &capture->logs) {
        const struct buffer *buffer = &log->buffers[kind];

        counted &= buffer->counted;
        dropped += buffer->wanted - buffer->stored;
        stale += buffer->stale;
        truncated += (int64_t)buffer->stored - buffer->length;
    }
    array_for (const struct segment, segment, &capture->segments)
        malformed += segment->malformed[kind];
    insert_statistic(insert, subject, "dropped", counted, dropped, "Did not fit in the log");
    insert_statistic(insert, subject, "truncated", counted, truncated,
                     "Stored by the GPU, but missing from the file");
    insert_statistic(insert, subject, "stale", counted, stale,
                     "Left in the buffer by an earlier run, and ignored");
    insert_statistic(insert, subject, "malformed", true, malformed,
                     "Slots that hold no valid record; their IDs are skipped");
}

/* Only for a trace that has Microsoft's invocation log. */
static void
insert_lost_invocations(struct insert *insert, const struct capture *capture)
{
    bool any = false, counted = true;
    int64_t lost = 0;

    array_for (const struct ray_log, log, &capture->logs) {
        const struct invocation_log *own = &log->invocations;

        if (!own->file)
            continue;
        any = true;
        counted &= own->counted;
        lost +=
            (int64_t)own->wanted - log->buffers[QUERIES].length - log->buffers[CANDIDATES].length;
    }
    if (any)
        insert_statistic(insert, "invocations", "lost", counted, lost,
                         "Runs of hit and miss shaders that Microsoft's log lacks");
}

/* Room for values is offered with that for detail, so rays without either show that there was none.
 */
static bool
lacks_room_for_values(const struct capture *capture)
{
    array_for (const struct ray_log, log, &capture->logs) {
        if (log->buffers[QUERIES].detail_slots || log->buffers[USER_VALUES].wanted)
            return false;
    }
    return capture->tables.value_capacity && capture->length[QUERIES];
}

static void
insert_statistics(struct insert *insert, const struct store *store)
{
    const struct capture *capture = store->capture;
    bool counted = capture->logs.count > 0 && !capture->tables.share_a_pool;
    size_t needed = 0;
    int64_t broken = 0, values_lost = store->malformed_values;
    uint32_t value_capacity = capture->tables.value_capacity;
    bool values_stopped = false, lacks_room = lacks_room_for_values(capture);

    insert_into(insert, "statistic");
    insert_losses(insert, capture, QUERIES);
    insert_losses(insert, capture, CANDIDATES);
    insert_lost_invocations(insert, capture);
    array_for (const struct ray_log, log, &capture->logs) {
        for (enum record_kind kind = 0; kind < RECORD_KINDS; kind++)
            counted &= log->buffers[kind].counted || !log->buffers[kind].file;
        counted &= !log->invocations.file;
        values_stopped |= value_capacity && log->buffers[QUERIES].length >= value_capacity;
        needed = max_size(needed, capture_capacity_needed(capture, log));
        values_lost += log->buffers[USER_VALUES].wanted - log->buffers[USER_VALUES].length;
    }
    insert_statistic(insert, "capacity", "needed", counted, (int64_t)needed,
                     "The smallest capacity at which nothing is dropped");
    if (lacks_room)
        insert_statistic(insert, "values", "without_room", true, 1,
                         "The shaders log values, but the buffers offered no room for them");
    insert_statistic(insert, "values", "lost", !values_stopped && !lacks_room, values_lost,
                     "Of the user's own: dropped, truncated or malformed");
    insert_statistic(insert, "dumps", "truncated", true, (int64_t)capture->truncated_dumps,
                     "Files that end before their last part");
    for (uint32_t id = 1; id <= capture->length[CANDIDATES]; id++)
        broken += store->join->evidence[id] == EVIDENCE_BROKEN;
    insert_statistic(insert, "links", "broken", true, broken,
                     "Orphans that name a query of another site, thread or counter");
}

int
store_catalog(struct store *store, sqlite3 *db)
{
    struct insert insert = {.db = db};

    insert_sites(&insert, &store->capture->tables);
    insert_ray_shaders(&insert, &store->capture->tables);
    insert_value_sites(&insert, &store->capture->tables);
    insert_emit_points(&insert, &store->capture->tables);
    insert_segments(&insert, store->capture);
    insert_names(&insert, store->capture);
    insert_unlogged(&insert, store->capture);
    store_totals(store, &insert);
    insert_statistics(&insert, store);
    store_steps(store->capture, &insert);
    return insert_finish(&insert);
}
