/* The labels of one capture's segments.  Where each ends, only the GPU knows. */
#ifndef PIXLOG_CAPTURE_SEGMENTS_H
#define PIXLOG_CAPTURE_SEGMENTS_H

#include <stdint.h>

#include "instr/capture/outcome.h"

struct segment_list {
    char **labels;
    uint32_t count, limit;
};

struct outcome segment_list_init(struct segment_list *segments, uint32_t limit);
void segment_list_release(struct segment_list *segments);

/* Copies the label, which may be NULL. */
struct outcome segment_list_add(struct segment_list *segments, const char *label);
void segment_list_clear(struct segment_list *segments);

#endif
