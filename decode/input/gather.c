/* Sorts the files that a user named into logs. */
#include <stdlib.h>

#include "decode/input/dump.h"
#include "decode/input/probe.h"

struct gather {
    struct capture *capture;
    const struct pixlog_decode_options *options;
    error_report *error;

    enum content *contents; /* of each input */
    ARRAY(size_t) raw_logs; /* places in capture->logs */
    bool by_folder;         /* the raw buffers come from several runs */
};

static bool
read_side_tables(struct gather *gather)
{
    struct pixlog_paths paths = gather->options->side_tables;
    struct capture *capture = gather->capture;

    for (size_t i = 0; i < paths.count; i++) {
        size_t size;
        char *text = os_read_all(paths.items[i], SIDE_TABLE_MAX_BYTES, &size, gather->error);

        if (!text || !side_tables_add(&capture->tables, text, size, paths.items[i],
                                      &capture->observer, gather->error))
            return false;
    }
    return true;
}

static bool
fits_step_table(const struct capture *capture, const struct os_file *file)
{
    array_for (const struct step_table, table, &capture->tables.steps) {
        if (table->size == os_size(file))
            return true;
    }
    return false;
}

static bool
open_inputs(struct gather *gather)
{
    struct pixlog_paths inputs = gather->options->inputs;
    size_t seen[CONTENT_DUMP + 1] = {0};

    for (size_t i = 0; i < inputs.count; i++) {
        if (!array_reserve(&gather->capture->files, i + 1))
            return fail_memory(gather->error);
        for (size_t earlier = 0; earlier < i; earlier++) {
            if (os_same_file(inputs.items[earlier], inputs.items[i]))
                return fail(gather->error, BAD_OPTION, "%s: is given twice", inputs.items[i]);
        }

        struct os_file *file = os_open(inputs.items[i], gather->error);

        if (!file)
            return false;
        gather->capture->files.items[gather->capture->files.count++] = file;
        if (!probe_file(file, &gather->contents[i], gather->error))
            return false;
        if (gather->contents[i] == CONTENT_ZEROS && fits_step_table(gather->capture, file))
            gather->contents[i] = CONTENT_STEPS;
        seen[gather->contents[i]]++;
    }
    gather->by_folder = seen[CONTENT_QUERIES] > 1 || seen[CONTENT_CANDIDATES] > 1 ||
                        inputs.count - seen[CONTENT_DUMP] - seen[CONTENT_STEPS] > RECORD_KINDS;
    return true;
}

/* The raw logs that a file may belong to: how many, and the last of them. */
static size_t
find_raw_logs(const struct gather *gather, const char *path, struct ray_log **found)
{
    size_t count = 0;

    array_for (const size_t, index, &gather->raw_logs) {
        struct ray_log *log = &gather->capture->logs.items[*index];

        if (!gather->by_folder || os_same_folder(log->name, path)) {
            *found = log;
            count++;
        }
    }
    return count;
}

static bool
fail_unpaired(const struct gather *gather, const char *path)
{
    return fail(gather->error, BAD_OPTION,
                "%s: cannot tell which query buffer this belongs to; keep each run's files in a "
                "folder of their own, or `pixlog pack` each run first",
                path);
}

static struct ray_log *
add_raw_log(struct gather *gather, const struct os_file *file)
{
    if (!array_push(&gather->raw_logs, gather->capture->logs.count)) {
        (void)fail_memory(gather->error);
        return NULL;
    }
    return capture_add_log(gather->capture, os_name(file), gather->error);
}

static bool
attach_records(struct gather *gather, struct ray_log *log, enum record_kind kind,
               const struct os_file *file)
{
    struct buffer *buffer = &log->buffers[kind];
    uint64_t slots = os_size(file) / record_size(kind);

    if (slots > LOG_MAX_CAPACITY)
        return fail(gather->error, UNSUPPORTED,
                    "%s: offset %llu: larger than the %u %s records that a log can hold",
                    os_name(file), (unsigned long long)LOG_MAX_CAPACITY * record_size(kind),
                    LOG_MAX_CAPACITY, record_noun(kind));
    buffer->file = file;
    buffer->slots = (uint32_t)slots;
    buffer->truncated = os_size(file) % record_size(kind) != 0;
    if (buffer->truncated)
        observer_warn(&gather->capture->observer,
                      "%s: truncated inside the record at offset %llu; every whole record is kept",
                      os_name(file), (unsigned long long)slots * record_size(kind));
    return true;
}

/* Candidates join their queries.  An unwritten buffer takes the place that is left. */
static bool
add_companion(struct gather *gather, const struct os_file *file, enum content content)
{
    struct ray_log *log = NULL;
    size_t found = find_raw_logs(gather, os_name(file), &log);

    if (found > 1 || (!found && gather->by_folder && content == CONTENT_CANDIDATES))
        return fail_unpaired(gather, os_name(file));
    if (!log && !(log = add_raw_log(gather, file)))
        return false;

    enum record_kind kind =
        content == CONTENT_CANDIDATES || log->buffers[QUERIES].file ? CANDIDATES : QUERIES;

    if (log->buffers[kind].file)
        return fail_unpaired(gather, os_name(file));
    if (content == CONTENT_ZEROS && !os_size(file) && gather->options->inputs.count == 1)
        return fail(gather->error, MALFORMED, "%s: offset 0: the file is empty", os_name(file));
    if (content == CONTENT_ZEROS)
        observer_warn(&gather->capture->observer, "%s: starts with no record; taken as the %s log",
                      os_name(file), record_noun(kind));
    return attach_records(gather, log, kind, file);
}

static bool
add_logs(struct gather *gather)
{
    struct os_file *const *files = gather->capture->files.items;
    size_t count = gather->capture->files.count;

    for (size_t i = 0; i < count; i++) {
        if (gather->contents[i] == CONTENT_DUMP &&
            !dump_read(gather->capture, files[i], gather->error))
            return false;
        if (gather->contents[i] == CONTENT_STEPS &&
            !capture_add_stream(gather->capture, files[i], 0, os_size(files[i]), gather->error))
            return false;
        if (gather->contents[i] == CONTENT_QUERIES) {
            struct ray_log *log = add_raw_log(gather, files[i]);

            if (!log || !attach_records(gather, log, QUERIES, files[i]))
                return false;
        }
    }
    for (enum content content = CONTENT_CANDIDATES; content <= CONTENT_ZEROS; content++) {
        for (size_t i = 0; i < count; i++) {
            if (gather->contents[i] == content && !add_companion(gather, files[i], content))
                return false;
        }
    }
    return true;
}

/* Options describe raw buffers or, when there are none, a dump's only log. */
static struct ray_log *
log_for_option(const struct gather *gather, const char *path)
{
    struct ray_log *log = NULL;

    if (!gather->raw_logs.count && gather->capture->logs.count == 1)
        return gather->capture->logs.items;
    return find_raw_logs(gather, path, &log) == 1 ? log : NULL;
}

static bool
add_counters(struct gather *gather, const char *path, enum record_kind kind)
{
    enum { LARGEST = 1 << 20 };
    struct ray_log *log = log_for_option(gather, path);
    size_t size, used;

    if (!log)
        return fail_unpaired(gather, path);
    if (log->buffers[kind].counted)
        return fail(gather->error, BAD_OPTION, "%s: %s has its %s counters already", path,
                    log->name, record_noun(kind));

    char *bytes = os_read_all(path, LARGEST, &size, gather->error);

    if (!bytes)
        return false;
    /* Engines often round a buffer's size up. */
    for (used = size; used > COUNTER_BYTES && !bytes[used - 1];)
        used--;

    bool ok = used == COUNTER_BYTES ? buffer_set_counters(&log->buffers[kind], (uint8_t *)bytes,
                                                          path, 0, gather->error)
                                    : fail(gather->error, MALFORMED,
                                           "%s: offset 0: a counter buffer is two 32-bit words, "
                                           "and this is %zu bytes",
                                           path, size);

    free(bytes);
    return ok;
}

static bool
add_marks(struct gather *gather)
{
    const struct pixlog_decode_options *options = gather->options;
    struct ray_log *log = gather->capture->logs.items;

    if (options->segment_count && (gather->capture->logs.count != 1 || log->marks.count))
        return fail(gather->error, BAD_OPTION,
                    "segments can be added to one log only, and only if it has none");
    for (size_t i = 0; i < options->segment_count; i++) {
        const struct pixlog_segment *segment = &options->segments[i];
        const uint32_t end[] = {segment->queries, segment->candidates};

        if (!log_add_mark(log, end, text_of(segment->label), gather->error))
            return false;
    }
    return true;
}

static bool
add_stage(struct gather *gather)
{
    const char *name = gather->options->stage;
    const struct stage *stage = stage_find(text_of(name));

    if (name && !stage)
        return fail(gather->error, BAD_OPTION, "\"%s\" is not a stage; use one of " STAGE_NAMES,
                    name);
    array_for (struct ray_log, log, &gather->capture->logs)
        log->stage = stage ? stage : log->stage;
    return true;
}

static bool
apply_options(struct gather *gather)
{
    const struct pixlog_decode_options *options = gather->options;
    const struct pixlog_paths counters[] = {options->query_counters, options->candidate_counters};
    struct capture *capture = gather->capture;

    capture->names = options->names;
    capture->name_count = options->name_count;
    for (enum record_kind kind = 0; kind < RECORD_KINDS; kind++) {
        for (size_t i = 0; i < counters[kind].count; i++) {
            if (!add_counters(gather, counters[kind].items[i], kind))
                return false;
        }
    }
    return add_marks(gather) && add_stage(gather);
}

struct capture *
capture_open(const struct pixlog_decode_options *options, error_report *error)
{
    struct gather gather = {
        .capture = calloc(1, sizeof *gather.capture),
        .contents = calloc(options->inputs.count, sizeof *gather.contents),
        .options = options,
        .error = error,
    };
    bool ok = (gather.capture && gather.contents) || fail_memory(error);

    if (ok)
        gather.capture->observer =
            (struct observer){options->warn, options->progress, options->user};
    ok = ok && read_side_tables(&gather) && open_inputs(&gather) && add_logs(&gather) &&
         apply_options(&gather) && capture_settle(gather.capture, error);
    free(gather.contents);
    free(gather.raw_logs.items);
    if (ok)
        return gather.capture;
    capture_free(gather.capture);
    return NULL;
}
