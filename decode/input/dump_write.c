#include <stdlib.h>

#include "decode/input/dump.h"
#include "decode/input/invocations.h"
#include "instr/format/scene_writer.h"

enum { COPY_BYTES = 1 << 20 };

struct packer {
    const struct capture *capture;
    struct dump_writer writer;
    struct output *output;
    error_report *error;
    uint64_t copied;
    size_t scene; /* the latest that was written, as in a ray_log */
    uint8_t block[COPY_BYTES];
};

static bool
append(void *user, const void *bytes, size_t size)
{
    struct packer *packer = user;

    return output_append(packer->output, bytes, size, packer->error);
}

static double
fraction_copied(const struct packer *packer)
{
    double copied = (double)packer->copied, total = 0;

    for (enum record_kind kind = 0; kind < RECORD_KINDS; kind++)
        total += (double)packer->capture->length[kind] * (double)record_size(kind);
    return copied < total ? copied / total : 1;
}

static bool
copy(struct packer *packer, const struct os_file *file, uint64_t offset, uint64_t size)
{
    for (uint64_t done = 0; done < size && !packer->writer.failed; done += COPY_BYTES) {
        size_t count = size - done < COPY_BYTES ? (size_t)(size - done) : COPY_BYTES;

        packer->copied += count;
        if (!os_read(file, offset + done, packer->block, count, packer->error) ||
            !observer_progress(&packer->capture->observer, fraction_copied(packer), packer->error))
            return false;
        dump_put(&packer->writer, packer->block, count);
    }
    return !packer->writer.failed;
}

/* Unused slots are left out, but for one where no counters could show that there was room. */
static bool
copy_records(struct packer *packer, const struct buffer *buffer, enum record_kind kind)
{
    uint32_t count = (uint32_t)min_size(buffer->used + !buffer->counted, buffer->slots);

    return copy(packer, buffer->file, buffer->offset,
                dump_open_records(&packer->writer, kind, count));
}

static bool
copy_further(struct packer *packer, const char *tag, uint32_t stride, const struct buffer *buffer)
{
    const struct further_log header = {tag, stride, buffer->wanted,
                                       (uint32_t)min_size(buffer->stored, buffer->slots)};

    return copy(packer, buffer->file, buffer->offset,
                dump_open_further_log(&packer->writer, &header));
}

static void
put_mark(struct packer *packer, const struct mark *mark)
{
    uint32_t words[SEGMENT_WORDS] = {[SEGMENT_VALUES] = mark->end[USER_VALUES]};

    memcpy(words, mark->launch, sizeof mark->launch);
    dump_put_segment(&packer->writer, mark->end, mark->label);
    if (mark->has_launch)
        dump_put_segment_extra(&packer->writer, words);
    if (mark->limits.are_given)
        dump_put_segment_limits(&packer->writer, mark->limits.words);
}

/* It keeps its unused slots as copy_records() does. */
static bool
write_invocations(struct packer *packer, const struct invocation_log *log)
{
    uint64_t count = min_size(log->used + !log->counted, log->slots);

    if (log->counted) {
        dump_open_part(&packer->writer, TAG_INVOCATION_COUNTER, INVOCATION_COUNTER_BYTES);
        dump_put_words(&packer->writer, &log->wanted, 1);
    }
    return copy(packer, log->file, log->offset,
                dump_open_part(&packer->writer, TAG_INVOCATIONS, count * INVOCATION_BYTES));
}

static bool
write_log(struct packer *packer, const struct ray_log *log)
{
    if (log->invocations.file)
        return write_invocations(packer, &log->invocations);
    if (log->stage)
        dump_put_stage(&packer->writer, log->stage->name);
    array_for (const struct mark, mark, &log->marks)
        put_mark(packer, mark);
    for (enum record_kind kind = 0; kind < RECORD_KINDS; kind++) {
        const struct buffer *buffer = &log->buffers[kind];

        if (buffer->counted)
            dump_put_counters(&packer->writer, kind, buffer->wanted, buffer->stored);
    }
    for (enum record_kind kind = 0; kind < RECORD_KINDS; kind++) {
        if (log->buffers[kind].file && !copy_records(packer, &log->buffers[kind], kind))
            return false;
    }
    for (enum record_kind kind = 0; kind < LOG_KINDS; kind++) {
        const struct buffer *own = &log->buffers[kind];
        uint32_t detailed = (uint32_t)min_size(own->detail_slots, own->length);
        const struct buffer detail = {.file = own->file,
                                      .offset = own->detail_offset,
                                      .slots = detailed,
                                      .wanted = detailed,
                                      .stored = detailed};

        if ((kind == USER_VALUES ? own->wanted : detailed) &&
            !copy_further(packer, log_kinds[kind].further_tag, further_stride(kind),
                          kind == USER_VALUES ? own : &detail))
            return false;
    }
    array_for (const struct foreign_log, foreign, &log->foreign) {
        if (!copy_further(packer, foreign->tag, foreign->stride, &foreign->buffer))
            return false;
    }
    return true;
}

/* Unless it is the one that parts belong to already. */
static bool
write_scene(struct packer *packer, size_t number)
{
    const struct recorded_scene *scene = &packer->capture->scenes.items[number - 1];

    if (packer->scene == number)
        return true;
    packer->scene = number;
    dump_put_scene(&packer->writer);
    array_for (const struct scene_buffer, buffer, &scene->buffers) {
        if (!copy(packer, scene->file, buffer->offset,
                  dump_open_scene_buffer(&packer->writer, buffer->size)))
            return false;
    }
    array_for (const struct recorded_build, build, &scene->builds) {
        dump_put_build(&packer->writer, build->words, build->name);
        if (build->update[UPDATE_FAULT])
            dump_put_update(&packer->writer, build->update);
    }
    return true;
}

static bool
write_parts(struct packer *packer)
{
    const struct capture *capture = packer->capture;

    array_for (const struct text, file, &capture->tables.files)
        dump_put_side_table(&packer->writer, file->start, file->length);
    array_for (const struct unlogged, unlogged, &capture->unlogged)
        dump_put_unlogged(&packer->writer, unlogged->what, unlogged->reason);
    array_for (const struct step_stream, stream, &capture->streams) {
        if (!copy(packer, stream->file, stream->offset,
                  dump_open_steps(&packer->writer, stream->size)))
            return false;
    }
    array_for (const struct ray_log, log, &capture->logs) {
        if (log != capture->logs.items)
            dump_put_next_run(&packer->writer);
        if (log != capture->logs.items && log->first_of_run != log[-1].first_of_run)
            dump_put_next_run(&packer->writer);
        if (!write_log(packer, log) || (log->scene && !write_scene(packer, log->scene)))
            return false;
        array_for (const struct recorded_tie, tie, &log->ties)
            dump_put_tie(&packer->writer, tie->words, tie->binding);
    }
    for (size_t scene = 1; !capture->logs.count && scene <= capture->scenes.count; scene++) {
        if (!write_scene(packer, scene))
            return false;
    }
    return true;
}

bool
dump_write(const struct capture *capture, struct output *output, error_report *error)
{
    struct packer *packer = calloc(1, sizeof *packer);

    if (!packer)
        return fail_memory(error);
    packer->capture = capture;
    packer->output = output;
    packer->error = error;
    packer->writer = dump_writer_start(append, packer);

    bool ok = write_parts(packer) && dump_writer_finish(&packer->writer);

    free(packer);
    return ok;
}
