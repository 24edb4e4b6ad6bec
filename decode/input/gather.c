/* Puts the surveyed files together into logs. */
#include <stdlib.h>

#include "decode/base/file_map.h"
#include "decode/input/dump.h"
#include "decode/input/invocations.h"
#include "decode/input/survey.h"

#define SEVERAL_LOGS SIZE_MAX

enum { LARGEST_COUNTERS = 1 << 20 };

/* That of a dump which holds nothing else. */
struct lone_scene {
    const struct input *input;
    size_t number;
};

struct gather {
    struct capture *capture;
    const struct pixlog_decode_options *options;
    error_report *error;

    struct survey survey;
    bool by_folder;           /* the raw buffers come from several runs */
    struct file_map raw_logs; /* of each run: a place in capture->logs from 1, or SEVERAL_LOGS */
    ARRAY(struct lone_scene) lone_scenes;
};

static bool
read_side_tables(struct gather *gather)
{
    struct capture *capture = gather->capture;

    array_for (const char *, path, &gather->survey.side_tables) {
        size_t size;
        char *text = os_read_all(*path, SIDE_TABLE_MAX_BYTES, &size, gather->error);

        if (!text || !side_tables_add(&capture->tables, text, size, *path, &capture->observer,
                                      gather->error))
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

static void
count_runs(struct gather *gather)
{
    size_t seen[CONTENT_DUMP + 1] = {0};

    array_for (struct input, input, &gather->survey.inputs) {
        if (input->content == CONTENT_ZEROS && fits_step_table(gather->capture, input->file))
            input->content = CONTENT_STEPS;
        seen[input->content]++;
    }
    gather->by_folder =
        gather->survey.saved_runs > 1 || seen[CONTENT_QUERIES] > 1 ||
        seen[CONTENT_CANDIDATES] > 1 ||
        seen[CONTENT_QUERIES] + seen[CONTENT_CANDIDATES] + seen[CONTENT_ZEROS] > RECORD_KINDS;
}

static struct os_identity
run_of(const struct gather *gather, const char *path)
{
    struct os_identity folder = {0};

    if (gather->by_folder)
        os_identify_folder_of(path, &folder);
    return folder;
}

/* The one raw log that a file can belong to, or NULL. */
static struct ray_log *
find_raw_log(const struct gather *gather, const char *path)
{
    size_t place = file_map_get(&gather->raw_logs, run_of(gather, path));

    return place && place != SEVERAL_LOGS ? &gather->capture->logs.items[place - 1] : NULL;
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
    struct os_identity run = run_of(gather, os_name(file));
    size_t place =
        file_map_get(&gather->raw_logs, run) ? SEVERAL_LOGS : gather->capture->logs.count + 1;

    if (!file_map_set(&gather->raw_logs, run, place, gather->error))
        return NULL;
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
    return true;
}

/* Candidates join their queries.  An unwritten buffer takes the place that is left. */
static bool
add_companion(struct gather *gather, const struct os_file *file, enum content content)
{
    const char *path = os_name(file);
    struct ray_log *log = find_raw_log(gather, path);

    if (!log && (file_map_get(&gather->raw_logs, run_of(gather, path)) ||
                 (gather->by_folder && content == CONTENT_CANDIDATES)))
        return fail_unpaired(gather, path);
    if (!log && !(log = add_raw_log(gather, file)))
        return false;

    enum record_kind kind =
        content == CONTENT_CANDIDATES || log->buffers[QUERIES].file ? CANDIDATES : QUERIES;

    if (log->buffers[kind].file)
        return fail_unpaired(gather, path);
    return attach_records(gather, log, kind, file);
}

/* A dump that was packed from the buffers beside it would count each ray twice. */
static bool
add_dump(struct gather *gather, const struct input *input)
{
    struct capture *capture = gather->capture;
    size_t others = capture->logs.count + capture->streams.count, scenes = capture->scenes.count;

    if (!dump_read(capture, input->file, gather->error))
        return false;
    if (capture->logs.count + capture->streams.count == others &&
        capture->scenes.count == scenes + 1)
        return array_push(&gather->lone_scenes, ((struct lone_scene){input, scenes + 1})) ||
               fail_memory(gather->error);
    return !input->is_in_run ||
           fail(gather->error, BAD_OPTION,
                "%s: may hold the same rays as the saved buffers beside it; name it alone, or move "
                "it out of their folder",
                os_name(input->file));
}

static bool
is_beside(const char *path, const struct input *input)
{
    struct os_identity folder;

    return os_identify_folder_of(path, &folder) && folder.device == input->folder.device &&
           folder.number == input->folder.number;
}

/* A scene that comes alone is that of the logs without one: of its folder's, if that is a run. */
static bool
lend_scene(struct gather *gather, const struct lone_scene *lone)
{
    struct recorded_tie tie = scene_tie_at_end(&gather->capture->scenes.items[lone->number - 1]);

    array_for (struct ray_log, log, &gather->capture->logs) {
        if (lone->input->is_in_run && !is_beside(log->name, lone->input))
            continue;
        if (log->borrows_scene)
            return fail(gather->error, BAD_OPTION,
                        "%s: is a second scene for the rays of %s; keep each run's files in a "
                        "folder of their own",
                        os_name(lone->input->file), log->name);
        if (log->scene)
            continue;
        log->scene = lone->number;
        log->borrows_scene = true;
        if (!array_push(&log->ties, tie))
            return fail_memory(gather->error);
    }
    return true;
}

static bool
add_invocations(struct gather *gather, const struct os_file *file)
{
    struct ray_log *log = capture_add_log(gather->capture, os_name(file), gather->error);

    return log && invocations_attach(log, file, 0, os_size(file), gather->error);
}

static bool
add_log_or_stream(struct gather *gather, const struct input *input)
{
    const struct os_file *file = input->file;
    enum content content = input->content;

    if (!os_size(file) && gather->survey.inputs.count == 1)
        return fail(gather->error, MALFORMED, "%s: offset 0: the file is empty", os_name(file));
    if (content == CONTENT_DUMP)
        return add_dump(gather, input);
    if (content == CONTENT_STEPS)
        return capture_add_stream(gather->capture, file, 0, os_size(file), gather->error);
    if (content == CONTENT_INVOCATIONS)
        return add_invocations(gather, file);
    if (content != CONTENT_QUERIES)
        return true;

    struct ray_log *log = add_raw_log(gather, file);

    return log && attach_records(gather, log, QUERIES, file);
}

static bool
add_logs(struct gather *gather)
{
    count_runs(gather);
    array_for (const struct input, input, &gather->survey.inputs) {
        if (!add_log_or_stream(gather, input))
            return false;
    }
    for (enum content content = CONTENT_CANDIDATES; content <= CONTENT_ZEROS; content++) {
        array_for (const struct input, input, &gather->survey.inputs) {
            if (input->content == content && !add_companion(gather, input->file, content))
                return false;
        }
    }
    array_for (const struct lone_scene, lone, &gather->lone_scenes) {
        if (!lend_scene(gather, lone))
            return false;
    }
    return true;
}

/* Zeros are what a log holds when its counters say 0. */
static void
warn_of_unwritten_buffers(const struct gather *gather)
{
    array_for (const struct input, input, &gather->survey.inputs) {
        const struct ray_log *log =
            input->unwritten ? find_raw_log(gather, os_name(input->file)) : NULL;

        for (enum record_kind kind = 0; log && kind < RECORD_KINDS; kind++) {
            const struct buffer *buffer = &log->buffers[kind];

            if (buffer->file == input->file && (!buffer->counted || buffer->stored))
                observer_warn(&gather->capture->observer,
                              "%s: starts with no record; taken as the %s log",
                              os_name(input->file), record_noun(kind));
        }
    }
}

/* Only the counters tell whether something other than records ends a buffer. */
static void
warn_of_cut_records(const struct gather *gather)
{
    array_for (const struct ray_log, log, &gather->capture->logs) {
        for (enum record_kind kind = 0; kind < RECORD_KINDS; kind++) {
            const struct buffer *buffer = &log->buffers[kind];

            if (buffer->truncated && !buffer->offset)
                observer_warn(
                    &gather->capture->observer,
                    "%s: truncated inside the record at offset %llu; every whole record is kept",
                    os_name(buffer->file), (unsigned long long)buffer->slots * record_size(kind));
        }
    }
}

/* Options describe raw buffers or, when there are none, a dump's only log. */
static struct ray_log *
log_for_option(const struct gather *gather, const char *path)
{
    if (!gather->raw_logs.count && gather->capture->logs.count == 1)
        return gather->capture->logs.items;
    return find_raw_log(gather, path);
}

/* Engines often round a buffer's size up. */
static size_t
size_before_zeros(const char *bytes, size_t size)
{
    while (size && !bytes[size - 1])
        size--;
    return size;
}

static bool
add_counters(struct gather *gather, const char *path, enum record_kind kind)
{
    struct ray_log *log = log_for_option(gather, path);
    size_t size;

    if (!log || log->invocations.file)
        return fail_unpaired(gather, path);
    if (log->buffers[kind].counted)
        return fail(gather->error, BAD_OPTION, "%s: %s has its %s counters already", path,
                    log->name, record_noun(kind));

    char *bytes = os_read_all(path, LARGEST_COUNTERS, &size, gather->error);

    if (!bytes)
        return false;

    bool ok =
        size >= COUNTER_BYTES &&
                size_before_zeros(bytes, size) <= counters_size((uint8_t *)bytes, size)
            ? log_set_raw_counters(log, kind, (uint8_t *)bytes, size, path, gather->error)
            : fail(gather->error, MALFORMED,
                   "%s: offset 0: a counter buffer is two 32-bit words, and this is %zu bytes",
                   path, size);

    free(bytes);
    return ok;
}

/* The only one, or else the only one in the counter's folder. */
static struct invocation_log *
find_invocations(const struct gather *gather, const char *counter)
{
    const struct input *only = NULL, *near = NULL;
    size_t count = 0, near_count = 0;

    array_for (const struct input, input, &gather->survey.inputs) {
        if (input->content != CONTENT_INVOCATIONS)
            continue;
        only = count++ ? NULL : input;
        if (is_beside(counter, input))
            near = near_count++ ? NULL : input;
    }

    const struct input *chosen = only ? only : near;

    array_for (struct ray_log, log, &gather->capture->logs) {
        if (chosen && log->invocations.file == chosen->file)
            return &log->invocations;
    }
    return NULL;
}

static bool
add_invocation_counter(struct gather *gather, const char *path)
{
    struct invocation_log *log = find_invocations(gather, path);
    size_t size;

    if (!log || log->counted)
        return fail(
            gather->error, BAD_OPTION,
            "%s: cannot tell which invocation log this counts; keep each log and its counter "
            "in a folder of their own",
            path);

    char *bytes = os_read_all(path, LARGEST_COUNTERS, &size, gather->error);

    if (!bytes)
        return false;
    log->counted = size >= INVOCATION_COUNTER_BYTES &&
                   size_before_zeros(bytes, size) <= INVOCATION_COUNTER_BYTES;
    if (log->counted)
        log->wanted = load_le32((uint8_t *)bytes);
    free(bytes);
    return log->counted || fail(gather->error, MALFORMED,
                                "%s: offset 0: an invocation log's counter is one 32-bit word, and "
                                "this is %zu bytes",
                                path, size);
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
        return fail(gather->error, BAD_OPTION, "\"%s\" is not a stage; use one of %s", name,
                    stage_list().text);
    array_for (struct ray_log, log, &gather->capture->logs)
        log->stage = stage ? stage : log->stage;
    return true;
}

static bool
apply_options(struct gather *gather)
{
    const struct pixlog_decode_options *options = gather->options;
    struct capture *capture = gather->capture;

    capture->names = options->names;
    capture->name_count = options->name_count;
    capture->name_details = options->name_details;
    capture->name_headings = options->name_headings;
    for (enum record_kind kind = 0; kind < RECORD_KINDS; kind++) {
        array_for (const char *, path, &gather->survey.counters[kind]) {
            if (!add_counters(gather, *path, kind))
                return false;
        }
    }
    array_for (const char *, path, &gather->survey.invocation_counters) {
        if (!add_invocation_counter(gather, *path))
            return false;
    }
    warn_of_unwritten_buffers(gather);
    warn_of_cut_records(gather);
    return add_marks(gather) && add_stage(gather);
}

struct capture *
capture_open(const struct pixlog_decode_options *options, error_report *error)
{
    struct gather gather = {
        .capture = calloc(1, sizeof *gather.capture),
        .options = options,
        .error = error,
    };
    bool ok = gather.capture || fail_memory(error);

    if (ok)
        gather.capture->observer =
            (struct observer){options->warn, options->progress, options->user};
    ok = ok && survey_take(&gather.survey, gather.capture, options, error) &&
         read_side_tables(&gather) && add_logs(&gather) && apply_options(&gather) &&
         capture_settle(gather.capture, error);
    survey_release(&gather.survey);
    free(gather.raw_logs.slots);
    free(gather.lone_scenes.items);
    if (ok)
        return gather.capture;
    capture_free(gather.capture);
    return NULL;
}
