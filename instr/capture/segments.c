#include "instr/capture/segments.h"

#include "instr/capture/copy.h"
#include "instr/format/dump.h"
#include "instr/format/logs.h"

#define TOO_MANY_SEGMENTS "there are more marks and new frames than max_segments"

struct outcome
segment_list_init(struct segment_list *segments, uint32_t limit)
{
    memset(segments, 0, sizeof *segments);
    if (limit > DUMP_MAX_SEGMENTS)
        return went_wrong(FAILURE_ARGUMENT, "max_segments is more than a dump can hold");
    segments->limit = limit;
    segments->notes = (struct segment_note *)calloc(limit + 1, sizeof *segments->notes);
    segments->structures = (uint64_t *)calloc(limit + 1, sizeof *segments->structures);
    return segments->notes && segments->structures ? went_well : out_of_memory;
}

static void
forget_segments(struct segment_list *segments)
{
    while (segments->count)
        free(segments->notes[--segments->count].label);
}

void
segment_list_release(struct segment_list *segments)
{
    forget_segments(segments);
    free(segments->notes);
    free(segments->structures);
}

static void
open_segment(struct segment_list *segments)
{
    struct segment_note note = {NULL, segments->frame, {0, 0, 0}, {false, {0}}};

    segments->notes[segments->count] = note;
    segments->structures[segments->count] = segments->next_structure;
}

void
segment_list_begin(struct segment_list *segments)
{
    forget_segments(segments);
    segments->frame++;
    open_segment(segments);
}

void
segment_list_trace(struct segment_list *segments, uint64_t structure, bool is_open)
{
    segments->next_structure = structure;
    if (is_open)
        segments->structures[segments->count] = structure;
}

struct outcome
segment_list_mark(struct segment_list *segments, const char *label, struct launch_size size,
                  struct launch_limits limits)
{
    struct segment_note *note = &segments->notes[segments->count];

    if (segments->count == segments->limit)
        return went_wrong(FAILURE_FULL, TOO_MANY_SEGMENTS);
    if (label && strlen(label) > LABEL_MAX_BYTES)
        return went_wrong(FAILURE_ARGUMENT, "the label is too long for a dump");
    note->label = copy_string(label ? label : "");
    if (!note->label)
        return out_of_memory;
    note->size = size;
    note->limits = limits;
    segments->count++;
    open_segment(segments);
    return went_well;
}

struct outcome
segment_list_next_frame(struct segment_list *segments)
{
    segments->frame++;
    if (segments->count == segments->limit) {
        segments->notes[segments->count].frame = 0; /* it now spans several */
        return went_wrong(FAILURE_FULL, TOO_MANY_SEGMENTS);
    }
    segments->count++;
    open_segment(segments);
    return went_well;
}

void
segment_put(struct dump_writer *writer, const struct segment_note *note, const uint32_t *ends)
{
    uint32_t words[SEGMENT_WORDS];

    words[SEGMENT_FRAME] = note->frame;
    words[SEGMENT_WIDTH] = note->size.width;
    words[SEGMENT_HEIGHT] = note->size.height;
    words[SEGMENT_DEPTH] = note->size.depth;
    words[SEGMENT_VALUES] = ends[USER_VALUES];
    dump_put_segment(writer, ends, note->label);
    dump_put_segment_extra(writer, words);
    if (note->limits.are_given)
        dump_put_segment_limits(writer, note->limits.words);
}
