/* Writes the parts of dump.h.  Put small parts first and records last, so that a truncated dump
 * loses the least. */
#ifndef PIXLOG_FORMAT_DUMP_WRITER_H
#define PIXLOG_FORMAT_DUMP_WRITER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef bool dump_sink(void *user, const void *bytes, size_t size);

/* Once the sink has failed, it is not called again. */
struct dump_writer {
    dump_sink *sink;
    void *user;
    bool failed;
};

struct further_log {
    const char *tag; /* its kind, in four letters */
    uint32_t stride;
    uint32_t wanted, stored; /* in records */
};

struct dump_writer dump_writer_start(dump_sink *sink, void *user);

/* Whether the sink took everything. */
bool dump_writer_finish(struct dump_writer *writer);

/* Its length, or LABEL_MAX_BYTES if that is less. */
size_t dump_label_length(const char *text);

/* Whole parts.  `kind` is an enum record_kind, and `ends` has a count for each kind. */

void dump_put_side_table(struct dump_writer *writer, const char *text, size_t length);
void dump_put_stage(struct dump_writer *writer, const char *name);
void dump_put_segment(struct dump_writer *writer, const uint32_t *ends, const char *label);
void dump_put_counters(struct dump_writer *writer, unsigned kind, uint32_t wanted, uint32_t stored);
void dump_put_next_run(struct dump_writer *writer);

/* A shader, pipeline or launch that ran unchanged.  Each text is cut at LABEL_MAX_BYTES. */
void dump_put_unlogged(struct dump_writer *writer, const char *what, const char *reason);

/* Right after its segment.  `words` has one for each enum segment_word. */
void dump_put_segment_extra(struct dump_writer *writer, const uint32_t *words);

/* Likewise, with one for each enum limit_word. */
void dump_put_segment_limits(struct dump_writer *writer, const uint32_t *words);

/* Large parts.  Each returns how many bytes must follow, through any number of dump_put(). */

uint64_t dump_open_part(struct dump_writer *writer, const char *tag, uint64_t size);
uint64_t dump_open_records(struct dump_writer *writer, unsigned kind, uint32_t count);
uint64_t dump_open_steps(struct dump_writer *writer, uint64_t size);
uint64_t dump_open_further_log(struct dump_writer *writer, const struct further_log *log);

void dump_put(struct dump_writer *writer, const void *bytes, size_t size);
void dump_put_words(struct dump_writer *writer, const uint32_t *words, size_t count);

#endif
