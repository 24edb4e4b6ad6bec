#include "instr/capture/segments.h"

#include "instr/capture/copy.h"
#include "instr/format/dump.h"

struct outcome
segment_list_init(struct segment_list *segments, uint32_t limit)
{
    memset(segments, 0, sizeof *segments);
    if (limit > DUMP_MAX_SEGMENTS)
        return went_wrong(FAILURE_ARGUMENT, "max_segments is more than a dump can hold");
    segments->limit = limit;
    segments->labels = (char **)calloc(limit + 1, sizeof *segments->labels);
    return segments->labels ? went_well : out_of_memory;
}

void
segment_list_release(struct segment_list *segments)
{
    segment_list_clear(segments);
    free(segments->labels);
}

struct outcome
segment_list_add(struct segment_list *segments, const char *label)
{
    if (segments->count == segments->limit)
        return went_wrong(FAILURE_FULL, "there are more marks than max_segments");
    if (label && strlen(label) > LABEL_MAX_BYTES)
        return went_wrong(FAILURE_ARGUMENT, "the label is too long for a dump");

    char *copy = copy_string(label ? label : "");

    if (!copy)
        return out_of_memory;
    segments->labels[segments->count++] = copy;
    return went_well;
}

void
segment_list_clear(struct segment_list *segments)
{
    while (segments->count)
        free(segments->labels[--segments->count]);
}
