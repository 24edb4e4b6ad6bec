/* A capture's scene, as parts of its dump.  The GPU must have finished the capture. */
#ifndef PIXLOG_CAPTURE_SCENE_PARTS_H
#define PIXLOG_CAPTURE_SCENE_PARTS_H

#include "instr/capture/scene/builds.h"
#include "instr/format/scene_writer.h"

/* As book_list() gives them. */
struct build_list {
    struct scene_build **builds;
    size_t count;
};

/* Starts a scene, with equal buffers once.  False if memory runs out. */
bool put_builds(struct dump_writer *writer, struct build_list list);

struct traced_segment {
    uint32_t end;       /* the count of queries wanted */
    uint64_t structure; /* the address that its rays were said to trace; 0 if none was */
};

/* What a log's counter and segments say of when things happened. */
struct timeline {
    const struct build_book *book;
    const struct traced_segment *segments; /* the last ends where the log does */
    uint32_t segment_count;
    uint32_t first_wanted; /* what the counter started at */
};

/* Ties the rays of the open log to those builds.  False if memory runs out. */
bool put_ties(struct dump_writer *writer, struct build_list list, const struct timeline *timeline);

#endif
