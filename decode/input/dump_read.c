#include <stdlib.h>

#include "decode/input/dump.h"
#include "decode/input/invocations.h"
#include "decode/input/probe.h"

struct dump {
    struct capture *capture;
    const struct os_file *file;
    const char *name;
    struct ray_log *log; /* NULL until a part needs one */
    bool goes_on;        /* that log is of the same run as the last */
    size_t scene;        /* the latest, as in a ray_log */
    error_report *error;
};

struct part {
    char name[DUMP_TAG_BYTES + 1];
    enum record_kind kind;  /* of counters and records */
    uint64_t start, offset; /* of its header, and of its bytes */
    uint64_t size, present; /* as declared, and within the file */
};

#define fail_part(dump, part, cause)                                                               \
    fail((dump)->error, MALFORMED, "%s: offset %llu: the %s part of %llu bytes %s", (dump)->name,  \
         (unsigned long long)(part)->start, (part)->name, (unsigned long long)(part)->size, cause)

static bool
read_side_table(struct dump *dump, const struct part *part)
{
    struct text text = {NULL, (size_t)part->present};
    char *bytes = malloc(text.length + 1);

    if (!bytes)
        return fail_memory(dump->error);
    text.start = bytes;

    bool ok = os_read(dump->file, part->offset, bytes, text.length, dump->error);
    bool cut_too_early = ok && part->present < part->size &&
                         (!text_find(text, SIDE_TABLE_BEGIN) || text_find(text, STEP_TABLE_BEGIN));

    if (!ok || cut_too_early || !text.length) {
        free(bytes);
        return ok;
    }
    return side_tables_add(&dump->capture->tables, bytes, text.length, dump->name,
                           &dump->capture->observer, dump->error);
}

static bool
fail_second(const struct dump *dump, const struct part *part)
{
    return fail_part(dump, part, "is the second in its log; put a NEXT part between logs");
}

static bool
read_records(struct dump *dump, const struct part *part)
{
    struct buffer *buffer = &dump->log->buffers[part->kind];

    if (buffer->file)
        return fail_second(dump, part);
    buffer->file = dump->file;
    buffer->offset = part->offset;
    buffer->slots = (uint32_t)(part->present / record_size(part->kind));
    buffer->truncated = part->present < part->size;
    return true;
}

static bool
read_counters(struct dump *dump, const struct part *part)
{
    struct buffer *buffer = &dump->log->buffers[part->kind];
    uint8_t bytes[COUNTER_BYTES];

    if (buffer->counted)
        return fail_second(dump, part);
    return os_read(dump->file, part->offset, bytes, sizeof bytes, dump->error) &&
           buffer_set_counters(buffer, bytes, dump->name, part->offset, dump->error);
}

static bool
read_invocations(struct dump *dump, const struct part *part)
{
    if (dump->log->buffers[QUERIES].file || dump->log->buffers[CANDIDATES].file)
        return fail_second(dump, part);
    return invocations_attach(dump->log, dump->file, part->offset, part->present, dump->error);
}

static bool
read_invocation_counter(struct dump *dump, const struct part *part)
{
    struct invocation_log *log = &dump->log->invocations;
    uint8_t bytes[INVOCATION_COUNTER_BYTES];

    if (log->counted)
        return fail_second(dump, part);
    if (!os_read(dump->file, part->offset, bytes, sizeof bytes, dump->error))
        return false;
    log->counted = true;
    log->wanted = load_le32(bytes);
    return true;
}

static bool
read_segment(struct dump *dump, const struct part *part)
{
    uint8_t bytes[SEGMENT_END_BYTES + LABEL_MAX_BYTES];
    struct text text = {(const char *)bytes, (size_t)part->size};

    if (!os_read(dump->file, part->offset, bytes, text.length, dump->error))
        return false;

    const uint32_t end[] = {load_le32(bytes), load_le32(bytes + 4)};

    return log_add_mark(dump->log, end, text_after(text, SEGMENT_END_BYTES), dump->error);
}

/* Reads a part that says more of the latest segment, and returns that; NULL on failure. */
static struct mark *
read_addition(struct dump *dump, const struct part *part, uint8_t *bytes, size_t size)
{
    bool ok =
        (dump->log->marks.count || fail_part(dump, part, "follows no " TAG_SEGMENT " part")) &&
        os_read(dump->file, part->offset, bytes, size, dump->error);

    return ok ? &dump->log->marks.items[dump->log->marks.count - 1] : NULL;
}

static bool
read_segment_limits(struct dump *dump, const struct part *part)
{
    uint8_t bytes[4 * LIMIT_WORDS];
    struct mark *mark = read_addition(dump, part, bytes, sizeof bytes);

    if (!mark)
        return false;
    for (size_t i = 0; i < LIMIT_WORDS; i++)
        mark->limits.words[i] = load_le32(bytes + 4 * i);
    mark->limits.are_given = true;
    return true;
}

static bool
read_segment_extra(struct dump *dump, const struct part *part)
{
    uint8_t bytes[4 * SEGMENT_WORDS];
    struct mark *mark = read_addition(dump, part, bytes, sizeof bytes);

    if (!mark)
        return false;
    for (size_t i = 0; i < SEGMENT_VALUES; i++)
        mark->launch[i] = load_le32(bytes + 4 * i);
    mark->end[USER_VALUES] = load_le32(bytes + (size_t)4 * SEGMENT_VALUES);
    mark->has_launch = true;
    return true;
}

static bool
read_stage(struct dump *dump, const struct part *part)
{
    char name[LABEL_MAX_BYTES];

    if (!os_read(dump->file, part->offset, name, (size_t)part->size, dump->error))
        return false;
    dump->log->stage = stage_find((struct text){name, (size_t)part->size});
    return dump->log->stage ||
           fail(dump->error, MALFORMED, "%s: offset %llu: the %s part names none of %s", dump->name,
                (unsigned long long)part->start, part->name, stage_list().text);
}

static bool
read_steps(struct dump *dump, const struct part *part)
{
    return capture_add_stream(dump->capture, dump->file, part->offset, part->size, dump->error);
}

static bool
read_unlogged(struct dump *dump, const struct part *part)
{
    size_t size = (size_t)part->size;
    char *what = calloc(1, size + 1);
    bool ok =
        (what || fail_memory(dump->error)) &&
        os_read(dump->file, part->offset, what, size, dump->error) &&
        (strlen(what) < size || fail_part(dump, part, "gives no reason")) &&
        (array_push(&dump->capture->unlogged, ((struct unlogged){what, what + strlen(what) + 1})) ||
         fail_memory(dump->error));

    if (!ok)
        free(what);
    return ok;
}

static bool
read_scene(struct dump *dump, const struct part *part)
{
    struct recorded_scene scene = {.file = dump->file};
    size_t count = dump->capture->scenes.count;

    (void)part;
    if (count)
        scene.totals = dump->capture->scenes.items[count - 1].totals;
    dump->scene = count + 1;
    return array_push(&dump->capture->scenes, scene) || fail_memory(dump->error);
}

static const char *
add_to_scene(struct dump *dump, const struct part *part, const uint8_t *bytes)
{
    if (!dump->scene)
        return "follows no " TAG_SCENE " part";

    struct recorded_scene *scene = &dump->capture->scenes.items[dump->scene - 1];

    if (!bytes)
        return scene_add_buffer(scene, part->offset, (uint32_t)part->size);
    if (strcmp(part->name, TAG_SCENE_BUILD) == 0)
        return scene_add_build(scene, bytes, (size_t)part->size);
    if (strcmp(part->name, TAG_SCENE_UPDATE) == 0)
        return scene_add_update(scene, bytes);
    if (dump->log->scene && dump->log->scene != dump->scene)
        return "ties its log to a second scene";
    dump->log->scene = dump->scene;
    return scene_add_tie(scene, &dump->log->ties, bytes, (size_t)part->size);
}

static bool
take_scene_part(struct dump *dump, const struct part *part, const uint8_t *bytes)
{
    const char *fault = add_to_scene(dump, part, bytes);

    return !fault ||
           (fault == scene_out_of_memory ? fail_memory(dump->error) : fail_part(dump, part, fault));
}

static bool
read_scene_buffer(struct dump *dump, const struct part *part)
{
    return take_scene_part(dump, part, NULL);
}

static bool
read_scene_words(struct dump *dump, const struct part *part)
{
    uint8_t *bytes = malloc((size_t)part->size);
    bool ok = (bytes || fail_memory(dump->error)) &&
              os_read(dump->file, part->offset, bytes, (size_t)part->size, dump->error) &&
              take_scene_part(dump, part, bytes);

    free(bytes);
    return ok;
}

static bool
is_tag(const char *name)
{
    for (size_t i = 0; i < DUMP_TAG_BYTES; i++) {
        if (name[i] < ' ' || name[i] > '~')
            return false;
    }
    return true;
}

static bool
take_known_log(struct dump *dump, const struct part *part, const struct foreign_log *log,
               enum record_kind kind)
{
    struct buffer *buffer = &dump->log->buffers[kind];

    if (log->stride != further_stride(kind) || log->buffer.stored > LOG_MAX_CAPACITY ||
        log->buffer.stored > log->buffer.wanted)
        return fail_part(dump, part, "has an impossible stride or count for its kind");
    if (kind == USER_VALUES ? buffer->file != NULL : buffer->detail_slots > 0)
        return fail_second(dump, part);
    if (kind == USER_VALUES) {
        *buffer = log->buffer;
    } else {
        buffer->detail_offset = log->buffer.offset;
        buffer->detail_slots = log->buffer.slots;
    }
    return true;
}

static bool
read_further_log(struct dump *dump, const struct part *part)
{
    uint8_t header[FURTHER_LOG_HEADER_BYTES];
    struct foreign_log log = {
        .buffer = {.file = dump->file, .offset = part->offset + sizeof header}};

    if (part->present < sizeof header)
        return true;
    if (!os_read(dump->file, part->offset, header, sizeof header, dump->error))
        return false;
    memcpy(log.tag, header, DUMP_TAG_BYTES);
    log.stride = load_le32(header + 4);
    log.buffer.wanted = load_le32(header + 8);
    log.buffer.stored = load_le32(header + 12);
    if (!is_tag(log.tag) || (uint64_t)log.stride * log.buffer.stored != part->size - sizeof header)
        return fail_part(dump, part, "does not hold the records that its header counts");
    log.buffer.counted = true;
    log.buffer.slots = log.stride ? (uint32_t)((part->present - sizeof header) / log.stride) : 0;
    for (enum record_kind kind = 0; kind < LOG_KINDS; kind++) {
        if (strcmp(log.tag, log_kinds[kind].further_tag) == 0)
            return take_known_log(dump, part, &log, kind);
    }
    return array_push(&dump->log->foreign, log) || fail_memory(dump->error);
}

static bool
end_log(struct dump *dump)
{
    for (enum record_kind kind = 0; dump->log && kind < RECORD_KINDS; kind++) {
        const struct buffer *buffer = &dump->log->buffers[kind];

        if (buffer->file && !dump->log->invocations.file &&
            !probe_buffer(buffer, kind, dump->error))
            return false;
    }
    dump->log = NULL;
    return true;
}

static bool
read_end(struct dump *dump, const struct part *part)
{
    (void)part;
    dump->goes_on = dump->log;
    return end_log(dump);
}

#define ANY_SIZE (UINT64_C(1) << 40)

/* A size that no writer could have meant is damage; one that only passes the file's end is a
 * truncation. */
struct part_type {
    const char *tag;
    bool (*read)(struct dump *dump, const struct part *part);
    uint64_t least, most, unit; /* of its size */
    bool of_log, even_if_cut;
};

static struct part_type
type_of(struct part *part)
{
    static const struct part_type types[] = {
        {TAG_SIDE_TABLE, read_side_table, 0, SIDE_TABLE_MAX_BYTES, 1, false, true},
        {TAG_STAGE, read_stage, 0, LABEL_MAX_BYTES, 1, true, false},
        {TAG_SEGMENT, read_segment, SEGMENT_END_BYTES, SEGMENT_END_BYTES + LABEL_MAX_BYTES, 1, true,
         false},
        {TAG_SEGMENT_EXTRA, read_segment_extra, (uint64_t)4 * SEGMENT_WORDS, LABEL_MAX_BYTES, 4,
         true, false},
        {TAG_SEGMENT_LIMITS, read_segment_limits, (uint64_t)4 * LIMIT_WORDS, LABEL_MAX_BYTES, 4,
         true, false},
        {TAG_INVOCATIONS, read_invocations, 0, UINT32_MAX, INVOCATION_BYTES, true, true},
        {TAG_INVOCATION_COUNTER, read_invocation_counter, INVOCATION_COUNTER_BYTES,
         INVOCATION_COUNTER_BYTES, 1, true, false},
        {TAG_STEPS, read_steps, 0, ANY_SIZE, 1, false, false},
        {TAG_FURTHER_LOG, read_further_log, FURTHER_LOG_HEADER_BYTES, ANY_SIZE, 1, true, true},
        {TAG_UNLOGGED, read_unlogged, 1, UNLOGGED_MAX_BYTES, 1, false, false},
        {TAG_SCENE, read_scene, 0, 0, 1, false, false},
        {TAG_SCENE_BUFFER, read_scene_buffer, 0, SCENE_MAX_BUFFER_BYTES, 1, false, false},
        {TAG_SCENE_BUILD, read_scene_words, (uint64_t)4 * BUILD_WORDS, SCENE_MAX_BUFFER_BYTES, 1,
         false, false},
        {TAG_SCENE_UPDATE, read_scene_words, (uint64_t)4 * UPDATE_WORDS, (uint64_t)4 * UPDATE_WORDS,
         1, false, false},
        {TAG_SCENE_TIE, read_scene_words, (uint64_t)4 * TIE_WORDS,
         (uint64_t)4 * TIE_WORDS + SCENE_MAX_BINDING_BYTES, 1, true, false},
        {TAG_NEXT_RUN, read_end, 0, 0, 1, false, false},
        {TAG_END, read_end, 0, 0, 1, false, false},
    };

    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (strcmp(part->name, types[i].tag) == 0)
            return types[i];
    }
    for (part->kind = 0; part->kind < RECORD_KINDS; part->kind++) {
        const struct log_kind *log = &log_kinds[part->kind];

        if (strcmp(part->name, log->counter_tag) == 0)
            return (struct part_type){NULL, read_counters, COUNTER_BYTES, COUNTER_BYTES,
                                      1,    true,          false};
        if (strcmp(part->name, log->record_tag) == 0)
            return (struct part_type){
                NULL,        read_records, 0,   (uint64_t)LOG_MAX_CAPACITY * log->stride,
                log->stride, true,         true};
    }
    return (struct part_type){.most = ANY_SIZE, .unit = 1};
}

static bool
read_part(struct dump *dump, struct part *part)
{
    struct part_type type = type_of(part);

    if (!is_tag(part->name))
        return fail(dump->error, MALFORMED,
                    "%s: offset %llu: no part starts here; the size of the one before may be wrong",
                    dump->name, (unsigned long long)part->start);
    if (part->size < type.least || part->size > type.most || part->size % type.unit)
        return fail_part(dump, part, "has an impossible size");
    if (type.of_log && !dump->log) {
        if (!(dump->log = capture_add_log(dump->capture, dump->name, dump->error)))
            return false;
        if (dump->goes_on)
            dump->log->first_of_run = dump->log[-1].first_of_run;
    }
    return !type.read || (part->present < part->size && !type.even_if_cut) || type.read(dump, part);
}

/* It lasts until a tie that may have been cut off. */
static void
doubt_last_tie(const struct dump *dump)
{
    while (dump->log && dump->log->ties.count &&
           *dump->log->ties.items[dump->log->ties.count - 1].binding)
        dump->log->ties.count--;
    if (dump->log && dump->log->ties.count) {
        uint32_t *words = dump->log->ties.items[dump->log->ties.count - 1].words;

        words[TIE_DOUBT] = DOUBT_UNRECORDED;
        words[TIE_BUILD] = 0;
    }
}

static bool
read_parts(struct dump *dump)
{
    uint64_t size = os_size(dump->file), at = DUMP_HEADER_BYTES;

    while (size - at >= DUMP_HEADER_BYTES) {
        uint8_t header[DUMP_HEADER_BYTES];

        if (!os_read(dump->file, at, header, sizeof header, dump->error))
            return false;

        struct part part = {.start = at, .offset = at + sizeof header};

        if (!load_le32(header) && !load_le64(header + 8))
            break; /* A crash can leave the file's end as zeros. */
        memcpy(part.name, header, DUMP_TAG_BYTES);
        part.size = load_le64(header + 8);
        part.present = part.size < size - part.offset ? part.size : size - part.offset;
        if (!read_part(dump, &part))
            return false;
        at = part.offset + part.present;
        if (strcmp(part.name, TAG_END) == 0)
            return at == size ||
                   fail(dump->error, MALFORMED,
                        "%s: offset %llu: more bytes follow the END part; give each dump as a "
                        "file of its own",
                        dump->name, (unsigned long long)at);
    }
    dump->capture->truncated_dumps++;
    doubt_last_tie(dump);
    observer_warn(&dump->capture->observer,
                  "%s: truncated at offset %llu; every whole record before that is kept",
                  dump->name, (unsigned long long)at);
    return end_log(dump);
}

bool
dump_read(struct capture *capture, const struct os_file *file, error_report *error)
{
    struct dump dump = {capture, file, os_name(file), .error = error};
    uint8_t header[DUMP_HEADER_BYTES];

    if (os_size(file) < sizeof header)
        return fail(error, MALFORMED, "%s: offset %llu: the dump ends inside its header", dump.name,
                    (unsigned long long)os_size(file));
    if (!os_read(file, 0, header, sizeof header, error))
        return false;

    uint32_t version = load_le32(header + DUMP_MAGIC_BYTES);

    if (version != DUMP_VERSION)
        return fail(error, UNSUPPORTED,
                    "%s: offset %d: dump version %u is unknown; this pixlog reads version %d",
                    dump.name, DUMP_MAGIC_BYTES, version, DUMP_VERSION);
    return read_parts(&dump);
}
