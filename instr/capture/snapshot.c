#include "instr/capture/snapshot.h"

#include <stdio.h>
#include <stdlib.h>

#include "instr/capture/file.h"
#include "instr/capture/scene/parts.h"
#include "instr/format/bytes.h"
#include "instr/format/dump.h"
#include "instr/format/steps.h"

#define NOT_WRITTEN "the dump could not be written in full"

struct counter_pair {
    uint32_t wanted, stored;
};

/* A count of records wanted, from its counter.  One that saturated stays so. */
static uint32_t
plain_count(const struct log_plan *plan, uint32_t counter)
{
    if (!plan->present)
        return 0;
    return counter == UINT32_MAX ? counter : counter & ~plan->first_wanted;
}

/* Whatever the GPU left there, `stored` stays within the buffer. */
static struct counter_pair
read_counters(const struct snapshot *snapshot, unsigned kind)
{
    struct log_plan plan = layout_log(snapshot->layout, kind);
    const uint8_t *bytes = snapshot->buffers[plan.counters];
    struct counter_pair counters = {0, 0};

    if (plan.present) {
        counters.wanted = plain_count(&plan, load_le32(bytes + plan.wanted_at));
        counters.stored = load_le32(bytes + plan.stored_at);
    }
    if (counters.stored > snapshot->layout->capacity)
        counters.stored = snapshot->layout->capacity;
    return counters;
}

struct snapshot_counts
snapshot_count(const struct snapshot *snapshot)
{
    const uint8_t *steps = snapshot->buffers[STEP_BUFFER];
    uint32_t step_bytes = snapshot->layout->step_bytes;
    uint32_t steps_wanted = steps ? load_le32(steps + step_counter_offset(step_bytes)) : 0;
    struct snapshot_counts counts;

    memset(&counts, 0, sizeof counts);
    counts.step_bytes_needed = steps_wanted ? step_size_for(steps_wanted) : 0;
    counts.overflowed = counts.step_bytes_needed > step_bytes;
    for (unsigned kind = 0; kind < LOG_KINDS; kind++) {
        struct counter_pair counters = read_counters(snapshot, kind);

        counts.stored[kind] = counters.stored;
        if (counters.wanted > counters.stored) {
            counts.dropped[kind] = counters.wanted - counters.stored;
            counts.overflowed = true;
        }
        if (counters.wanted > counts.capacity_needed)
            counts.capacity_needed = counters.wanted;
    }
    /* Values stop, uncounted, once the query log is full, so they need a slot to spare there. */
    if (counts.stored[USER_VALUES] && counts.capacity_needed < UINT32_MAX &&
        counts.capacity_needed == read_counters(snapshot, QUERIES).wanted) {
        counts.capacity_needed++;
        counts.overflowed |= counts.stored[QUERIES] == snapshot->layout->capacity;
    }
    return counts;
}

/* The records wanted up to the end of a segment, which may be the open one. */
static uint32_t
wanted_by(const struct snapshot *snapshot, uint32_t segment, unsigned kind)
{
    struct log_plan plan = layout_log(snapshot->layout, kind);

    if (segment == snapshot->segments->count)
        return read_counters(snapshot, kind).wanted;
    return plain_count(&plan, snapshot->segment_ends[segment].wanted[kind]);
}

/* What follows a frame's last mark is a segment only if something may have been logged in it, or
 * if the dump would otherwise have none. */
static void
put_segments(const struct snapshot *snapshot, struct dump_writer *writer)
{
    const struct segment_list *segments = snapshot->segments;
    uint32_t ends[LOG_KINDS] = {0};
    bool any = false;

    for (uint32_t i = 0; i <= segments->count; i++) {
        bool kept = segments->notes[i].label || (i == segments->count && !any);

        for (unsigned kind = 0; kind < LOG_KINDS; kind++) {
            uint32_t end = wanted_by(snapshot, i, kind);

            kept |= end != ends[kind] || end == UINT32_MAX;
            ends[kind] = end;
        }
        if (kept)
            segment_put(writer, &segments->notes[i], ends);
        any |= kept;
    }
}

static void
put_small_parts(const struct snapshot *snapshot, struct dump_writer *writer)
{
    for (const struct kept_tables *kept = snapshot->shaders->tables; kept; kept = kept->next)
        dump_put_side_table(writer, kept->text, strlen(kept->text));
    if (!snapshot->layout->capacity)
        return;
    put_segments(snapshot, writer);
    for (unsigned kind = 0; kind < RECORD_KINDS; kind++) {
        struct counter_pair counters = read_counters(snapshot, kind);

        if (snapshot->buffers[counter_buffer(kind)])
            dump_put_counters(writer, kind, counters.wanted, counters.stored);
    }
}

static void
put_large_parts(const struct snapshot *snapshot, struct dump_writer *writer)
{
    const uint8_t *steps = snapshot->buffers[STEP_BUFFER];

    if (steps)
        dump_put(writer, steps, (size_t)dump_open_steps(writer, snapshot->layout->step_bytes));
    for (unsigned kind = 0; kind < RECORD_KINDS; kind++) {
        const uint8_t *records = snapshot->buffers[record_buffer(kind)];
        uint32_t count = read_counters(snapshot, kind).stored;

        if (records)
            dump_put(writer, records, (size_t)dump_open_records(writer, kind, count));
    }
}

static void
put_detail(const struct snapshot *snapshot, struct dump_writer *writer, unsigned kind)
{
    struct log_plan plan = layout_log(snapshot->layout, kind);
    uint32_t count = read_counters(snapshot, kind).stored;
    struct further_log log = {log_kinds[kind].further_tag, log_kinds[kind].detail_stride, count,
                              count};

    if (plan.present)
        dump_put(writer, snapshot->buffers[plan.records] + plan.detail_at,
                 (size_t)dump_open_further_log(writer, &log));
}

static void
put_values(const struct snapshot *snapshot, struct dump_writer *writer)
{
    struct log_plan plan = layout_log(snapshot->layout, USER_VALUES);
    struct counter_pair counters = read_counters(snapshot, USER_VALUES);
    struct further_log log = {log_kinds[USER_VALUES].further_tag, log_kinds[USER_VALUES].stride,
                              counters.wanted, counters.stored};

    dump_put(writer, snapshot->buffers[plan.records] + plan.records_at,
             (size_t)dump_open_further_log(writer, &log));
}

static void
put_further_logs(const struct snapshot *snapshot, struct dump_writer *writer)
{
    if (!layout_offers_detail(snapshot->layout))
        return;
    for (unsigned kind = 0; kind < RECORD_KINDS && snapshot->shaders->has_detail; kind++)
        put_detail(snapshot, writer, kind);
    if (snapshot->shaders->has_values)
        put_values(snapshot, writer);
}

static bool
put_scene(const struct snapshot *snapshot, struct dump_writer *writer)
{
    uint32_t count = snapshot->segments->count + 1;
    struct traced_segment *segments = (struct traced_segment *)calloc(count, sizeof *segments);
    const struct timeline timeline = {snapshot->book, segments, count,
                                      layout_log(snapshot->layout, QUERIES).first_wanted};
    struct build_list list;

    list.builds = book_list(snapshot->book, &list.count);

    bool ok = segments && list.builds;

    for (uint32_t i = 0; ok && i < count; i++) {
        segments[i].end = wanted_by(snapshot, i, QUERIES);
        segments[i].structure = snapshot->segments->structures[i];
    }
    ok = ok && (!list.count || (put_builds(writer, list) && put_ties(writer, list, &timeline)));
    free((void *)list.builds);
    free(segments);
    return ok;
}

struct outcome
snapshot_stream(const struct snapshot *snapshot, dump_sink *sink, void *user)
{
    struct dump_writer writer = dump_writer_start(sink, user);

    put_small_parts(snapshot, &writer);
    put_large_parts(snapshot, &writer);
    put_further_logs(snapshot, &writer);
    if (snapshot->book && !put_scene(snapshot, &writer))
        return out_of_memory;
    return dump_writer_finish(&writer) ? went_well : went_wrong(FAILURE_WRITE, NOT_WRITTEN);
}

static struct outcome
give_name(const char *partial, const char *path, bool replace)
{
    enum failure code = file_rename(partial, path, replace);

    if (code == FAILURE_EXISTS)
        return went_wrong(code, "the file exists, and `replace` is not set");
    return code ? went_wrong(code, "the dump could not be given its name") : went_well;
}

struct outcome
snapshot_save(const struct snapshot *snapshot, const char *path, bool replace)
{
    char partial[FILE_PATH_BYTES];
    void *file = NULL;

    if (strlen(path) + sizeof ".99.part" > sizeof partial)
        return went_wrong(FAILURE_ARGUMENT, "the path is too long");
    for (int attempt = 0; !file && attempt <= 99; attempt++) {
        snprintf(partial, sizeof partial, "%s.%d.part", path, attempt);
        file = file_create(partial);
    }
    if (!file)
        return went_wrong(FAILURE_WRITE, "no file can be created in the dump's folder");

    struct outcome result = snapshot_stream(snapshot, file_append, file);

    if (!file_close(file))
        result = went_wrong(FAILURE_WRITE, NOT_WRITTEN);
    if (!result.code)
        result = give_name(partial, path, replace);
    if (result.code)
        file_remove(partial);
    return result;
}
