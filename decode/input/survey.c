#include "decode/input/survey.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "decode/base/file_map.h"
#include "decode/base/output.h"
#include "decode/input/dump.h"

enum { HEAD_BYTES = 1 << 16 };

/* How a file came to be looked at. */
enum origin {
    NAMED,    /* by itself, so it must be of use */
    IN_RUN,   /* among the files of a saved run */
    FOR_TABLE /* beside those, in case it is their side table */
};

enum { BY_OPTION = 1, AS_INPUT };           /* how a file was given */
enum { SAVED_RUN = 1, HAS_RAW_BUFFER = 2 }; /* bits, of a folder */

struct surveyor {
    struct survey *survey;
    struct capture *capture;
    const struct pixlog_decode_options *options;
    error_report *error;

    struct file_map files, folders;
    path_list runs_named_by_counters; /* one file of each */
    enum origin origin;
};

/* What the start of a file shows. */
struct look {
    bool is_known; /* to probe_file(), which set one of the next two */
    enum content content;
    error_report complaint;
    bool is_text, is_side_table, has_counters_shape, starts_as_dump;
};

static bool
name_has(const char *name, const char *word)
{
    return text_find(text_of(name), word);
}

/* RECORD_KINDS unless it mentions exactly one. */
static enum record_kind
kind_in_name(const char *name)
{
    bool queries = name_has(name, "quer"), candidates = name_has(name, "candidate");

    return queries == candidates ? RECORD_KINDS : queries ? QUERIES : CANDIDATES;
}

static bool
is_bin(const char *name)
{
    const char *extension = strrchr(name, '.');

    return extension && text_is(text_of(extension), ".bin");
}

static bool
has_counters_name(const char *name)
{
    return name_has(name, "counter") && kind_in_name(name) != RECORD_KINDS;
}

static bool
is_invocation_counter(const char *name)
{
    return name_has(name, "invocation") && name_has(name, "count");
}

/* Engines often round a buffer's size up, so zeros may follow. */
static bool
has_counters_shape(const struct os_file *file, struct text head)
{
    struct buffer unused;
    error_report ignored;

    if (os_size(file) < COUNTER_BYTES || os_size(file) > head.length)
        return false;
    for (size_t i = counters_size((const uint8_t *)head.start, head.length); i < head.length; i++) {
        if (head.start[i])
            return false;
    }
    return buffer_set_counters(&unused, (const uint8_t *)head.start, "", 0, &ignored);
}

static struct text
drop_nuls(char *bytes, size_t size)
{
    size_t kept = 0;

    for (size_t i = 0; i < size; i++) {
        if (bytes[i])
            bytes[kept++] = bytes[i];
    }
    return (struct text){bytes, kept};
}

static bool
take_look(struct look *look, const struct os_file *file, error_report *error)
{
    char bytes[HEAD_BYTES];
    struct text head = {bytes, os_size(file) < HEAD_BYTES ? (size_t)os_size(file) : HEAD_BYTES};

    *look = (struct look){0};
    if (!os_read(file, 0, bytes, head.length, error))
        return false;
    look->is_known = probe_file(file, &look->content, &look->complaint);
    look->is_text = head.length && !memchr(bytes, 0, head.length);
    look->has_counters_shape = has_counters_shape(file, head);
    look->starts_as_dump = text_starts_with(head, "PIXLOG");

    /* A side table in UTF-16 must be seen, so that it is refused with advice. */
    if (look->is_text || text_is_utf16(head)) {
        head = drop_nuls(bytes, head.length);
        look->is_side_table = text_find(head, SIDE_TABLE_FAMILY) ||
                              text_find(head, STEP_TABLE_BEGIN) ||
                              text_find(head, STEP_TABLE_COUNTER);
    }
    return true;
}

static bool
add_path(struct surveyor *surveyor, path_list *list, const char *path)
{
    return array_push(list, path) || fail_memory(surveyor->error);
}

static size_t
folder_bits(const struct surveyor *surveyor, const char *file)
{
    struct os_identity folder;

    return os_identify_folder_of(file, &folder) ? file_map_get(&surveyor->folders, folder) : 0;
}

static bool
mark_folder(struct surveyor *surveyor, struct os_identity folder, size_t bit)
{
    size_t bits = file_map_get(&surveyor->folders, folder);

    surveyor->survey->saved_runs += bit == SAVED_RUN && !(bits & bit);
    return file_map_set(&surveyor->folders, folder, bits | bit, surveyor->error);
}

static bool
add_input(struct surveyor *surveyor, const struct os_file *file, enum content content,
          bool unwritten)
{
    struct input input = {file, {0}, content, unwritten, false};

    os_identify_folder_of(os_name(file), &input.folder);
    return (content == CONTENT_DUMP || mark_folder(surveyor, input.folder, HAS_RAW_BUFFER)) &&
           (array_push(&surveyor->survey->inputs, input) || fail_memory(surveyor->error));
}

/* Other files of a run, such as what the shader itself wrote, may be all zeros too. */
static bool
add_zeros(struct surveyor *surveyor, const struct os_file *file, const char *name)
{
    enum record_kind kind = kind_in_name(name);

    if (name_has(name, "invocation"))
        return add_input(surveyor, file, CONTENT_INVOCATIONS, false);
    if (kind != RECORD_KINDS)
        return add_input(surveyor, file, kind == QUERIES ? CONTENT_QUERIES : CONTENT_CANDIDATES,
                         true);
    if (surveyor->origin == NAMED)
        return add_input(surveyor, file, CONTENT_ZEROS, true);
    if (name_has(name, "step"))
        return add_input(surveyor, file, CONTENT_STEPS, true);
    observer_warn(&surveyor->capture->observer,
                  "%s: passed over: it starts with zeros, and its name does not say which buffer "
                  "it is",
                  os_name(file));
    return true;
}

/* Passing over a damaged log would lose its rays. */
static bool
add_stranger(struct surveyor *surveyor, const struct os_file *file, const struct look *look)
{
    const char *name = os_base_name(os_name(file));

    if (surveyor->origin == NAMED || look->starts_as_dump || kind_in_name(name) != RECORD_KINDS ||
        name_has(name, "invocation") || look->complaint.cause != PIXLOG_DECODE_MALFORMED) {
        *surveyor->error = look->complaint;
        return false;
    }
    observer_warn(&surveyor->capture->observer,
                  "%s: passed over: it is no buffer that pixlog knows", os_name(file));
    return true;
}

/* Pictures, notes and exports lie beside a run's buffers, and so does what its shader wrote. */
static bool
is_bystander(const char *name, const struct look *look)
{
    bool is_dump = look->is_known && look->content == CONTENT_DUMP;
    bool has_records = look->is_known && !look->is_text &&
                       (look->content == CONTENT_QUERIES || look->content == CONTENT_CANDIDATES ||
                        look->content == CONTENT_INVOCATIONS);
    bool has_steps = look->is_known && look->content == CONTENT_STEPS && name_has(name, "step");

    if (text_is(text_of(name), "output.bin"))
        return !is_dump;
    return !is_bin(name) && !is_dump && !has_records && !has_steps && !look->has_counters_shape &&
           look->complaint.cause != PIXLOG_DECODE_SYSTEM;
}

static bool
sort_file(struct surveyor *surveyor, const struct os_file *file, const struct look *look)
{
    struct survey *survey = surveyor->survey;
    const char *path = os_name(file), *name = os_base_name(path);
    bool is_zeros = look->is_known && look->content == CONTENT_ZEROS;

    if (look->is_side_table)
        return add_path(surveyor, &survey->side_tables, path);
    if (surveyor->origin == FOR_TABLE || (surveyor->origin == IN_RUN && is_bystander(name, look)))
        return true;
    if (is_invocation_counter(name))
        return add_path(surveyor, &survey->invocation_counters, path);
    if (has_counters_name(name) && (look->has_counters_shape || !look->is_known))
        return add_path(surveyor, &survey->counters[kind_in_name(name)], path);
    if (look->has_counters_shape && (!look->is_known || name_has(name, "counter")))
        return fail(surveyor->error, BAD_OPTION,
                    "%s: looks like a counter buffer, and its name does not say whose; pass it "
                    "with --query-counters or --candidate-counters",
                    path);
    if (is_zeros)
        return add_zeros(surveyor, file, name);
    return look->is_known ? add_input(surveyor, file, look->content, false)
                          : add_stranger(surveyor, file, look);
}

static bool
add_file(struct surveyor *surveyor, const char *path)
{
    struct capture *capture = surveyor->capture;
    struct os_identity identity;
    struct look look;

    if (os_identify(path, &identity) && !identity.name) {
        size_t given = file_map_get(&surveyor->files, identity);

        if (given == BY_OPTION || (given && surveyor->origin == FOR_TABLE))
            return true;
        if (given)
            return fail(surveyor->error, BAD_OPTION, "%s: is given twice", path);
        if (!file_map_set(&surveyor->files, identity, AS_INPUT, surveyor->error))
            return false;
    }
    if (!array_reserve(&capture->files, capture->files.count + 1))
        return fail_memory(surveyor->error);

    struct os_file *file = os_open(path, surveyor->error);

    if (!file)
        return false;
    capture->files.items[capture->files.count++] = file;
    return take_look(&look, file, surveyor->error) && sort_file(surveyor, file, &look);
}

static bool
add_entry(void *surveyor, const char *path)
{
    enum os_path_kind kind = os_path_kind(path);

    /* A link to a buffer that is gone gets its error. */
    if (kind == OS_REGULAR || (kind == OS_SPECIAL && is_bin(os_base_name(path))))
        return add_file(surveyor, path);
    return true;
}

static bool
add_folder(struct surveyor *surveyor, const char *path)
{
    size_t before = surveyor->survey->inputs.count + surveyor->survey->side_tables.count;
    struct os_identity folder;

    surveyor->origin = IN_RUN;
    if ((os_identify(path, &folder) && !mark_folder(surveyor, folder, SAVED_RUN)) ||
        !os_list_folder(path, add_entry, surveyor, surveyor->error))
        return false;
    return surveyor->survey->inputs.count + surveyor->survey->side_tables.count > before ||
           fail(surveyor->error, MALFORMED, "%s: is a folder with no dump or saved buffer in it",
                path);
}

static bool
add_options(struct surveyor *surveyor, struct pixlog_paths paths, path_list *list)
{
    struct os_identity file;

    for (size_t i = 0; i < paths.count; i++) {
        if (!add_path(surveyor, list, paths.items[i]) ||
            (os_identify(paths.items[i], &file) &&
             !file_map_set(&surveyor->files, file, BY_OPTION, surveyor->error)))
            return false;
    }
    return true;
}

/* Comes before the side tables' options, so the only files known yet are counters. */
static bool
find_runs_named_by_counters(struct surveyor *surveyor)
{
    struct pixlog_paths inputs = surveyor->options->inputs;
    struct os_identity file, folder;

    for (size_t i = 0; i < inputs.count; i++) {
        const char *path = inputs.items[i];
        bool is_counters = has_counters_name(os_base_name(path)) ||
                           (os_identify(path, &file) && file_map_get(&surveyor->files, file));

        if (is_counters && os_identify_folder_of(path, &folder) &&
            !file_map_get(&surveyor->folders, folder) &&
            !(mark_folder(surveyor, folder, SAVED_RUN) &&
              add_path(surveyor, &surveyor->runs_named_by_counters, path)))
            return false;
    }
    return true;
}

static bool
add_operands(struct surveyor *surveyor)
{
    struct pixlog_paths inputs = surveyor->options->inputs;

    for (size_t i = 0; i < inputs.count; i++) {
        const char *path = inputs.items[i];

        surveyor->origin = folder_bits(surveyor, path) & SAVED_RUN ? IN_RUN : NAMED;
        if (!(os_path_kind(path) == OS_FOLDER ? add_folder : add_file)(surveyor, path))
            return false;
    }
    return true;
}

/* A wildcard for the buffers leaves out their side tables. */
static bool
add_tables_beside_runs(struct surveyor *surveyor)
{
    if (surveyor->survey->side_tables.count)
        return true;
    surveyor->origin = FOR_TABLE;
    array_for (const char *, file, &surveyor->runs_named_by_counters) {
        char folder[OS_PATH_BYTES];
        int length = os_folder_length(*file);

        snprintf(folder, sizeof folder, "%.*s%s", length, *file, length ? "" : ".");
        if (!os_list_folder(folder, add_entry, surveyor, surveyor->error))
            return false;
    }
    return true;
}

static void
find_inputs_in_runs(const struct surveyor *surveyor)
{
    array_for (struct input, input, &surveyor->survey->inputs)
        input->is_in_run =
            file_map_get(&surveyor->folders, input->folder) == (SAVED_RUN | HAS_RAW_BUFFER);
}

static bool
spares(const struct surveyor *surveyor, const path_list *list)
{
    return output_spares(surveyor->options->output, (struct pixlog_paths){list->items, list->count},
                         surveyor->error);
}

/* The caller could not know what its folders hold. */
static bool
output_spares_finds(const struct surveyor *surveyor)
{
    const struct survey *survey = surveyor->survey;

    array_for (const struct input, input, &survey->inputs) {
        const char *path = os_name(input->file);

        if (!spares(surveyor, &(path_list){&path, 1, 1}))
            return false;
    }
    return spares(surveyor, &survey->side_tables) && spares(surveyor, &survey->counters[QUERIES]) &&
           spares(surveyor, &survey->counters[CANDIDATES]) &&
           spares(surveyor, &survey->invocation_counters);
}

bool
survey_take(struct survey *survey, struct capture *capture,
            const struct pixlog_decode_options *options, error_report *error)
{
    struct surveyor surveyor = {
        .survey = survey, .capture = capture, .options = options, .error = error};
    bool ok = add_options(&surveyor, options->query_counters, &survey->counters[QUERIES]) &&
              add_options(&surveyor, options->candidate_counters, &survey->counters[CANDIDATES]) &&
              find_runs_named_by_counters(&surveyor) &&
              add_options(&surveyor, options->side_tables, &survey->side_tables) &&
              add_operands(&surveyor) && add_tables_beside_runs(&surveyor) &&
              output_spares_finds(&surveyor);

    find_inputs_in_runs(&surveyor);
    free(surveyor.files.slots);
    free(surveyor.folders.slots);
    free(surveyor.runs_named_by_counters.items);
    return ok && (survey->inputs.count ||
                  fail(error, BAD_OPTION, "%s: is no dump or buffer of records; name one with it",
                       options->inputs.items[0]));
}

void
survey_release(struct survey *survey)
{
    free(survey->inputs.items);
    free(survey->side_tables.items);
    free(survey->invocation_counters.items);
    for (enum record_kind kind = 0; kind < RECORD_KINDS; kind++)
        free(survey->counters[kind].items);
}
