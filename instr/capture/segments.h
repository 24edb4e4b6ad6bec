/* The segments of one capture, and their frames.  Where each ends, only the GPU knows. */
#ifndef PIXLOG_CAPTURE_SEGMENTS_H
#define PIXLOG_CAPTURE_SEGMENTS_H

#include "instr/capture/launch_limits.h"
#include "instr/capture/launch_size.h"
#include "instr/capture/outcome.h"
#include "instr/format/dump_writer.h"

struct segment_note {
    char *label;    /* NULL if no mark ended it, but the end of its frame or capture */
    uint32_t frame; /* from 1; 0 if unknown */
    struct launch_size size;
    struct launch_limits limits;
};

struct segment_list {
    struct segment_note *notes; /* of `count` ended segments, and then of the open one */
    uint32_t count, limit;
    uint32_t frame; /* goes on from one capture to the next */

    /* The address of the top level that each segment traces, and that later ones will; 0 if nothing
     * says. */
    uint64_t *structures, next_structure;
};

struct outcome segment_list_init(struct segment_list *segments, uint32_t limit);
void segment_list_release(struct segment_list *segments);

/* Forgets the capture before, and starts the next frame. */
void segment_list_begin(struct segment_list *segments);

/* For the open segment, if there is one, and for later ones. */
void segment_list_trace(struct segment_list *segments, uint64_t structure, bool is_open);

/* These two end the open segment.  The label is copied, and may be NULL. */
struct outcome segment_list_mark(struct segment_list *segments, const char *label,
                                 struct launch_size size, struct launch_limits limits);
struct outcome segment_list_next_frame(struct segment_list *segments);

/* `ends` has, for each enum record_kind, the count of records wanted by the segment's end. */
void segment_put(struct dump_writer *writer, const struct segment_note *note, const uint32_t *ends);

#endif
