/* A place where the log adds code, and what that code can do there. */
#ifndef PIXLOG_PASSES_RAY_POINT_H
#define PIXLOG_PASSES_RAY_POINT_H

#include "instr/passes/ray_log.h"

struct point {
    struct ray_log *log;
    struct ir_builder b;
    struct ir_value *query; /* or hit object; may be NULL */
};

static inline struct ir_value *
u32(const struct point *at, uint32_t value)
{
    return ir_u32(at->b.module, value);
}

static inline struct ir_value *
word_address(const struct point *at, unsigned word)
{
    return u32(at, word * (uint32_t)sizeof(uint32_t));
}

/* The query's getters */

struct ir_value *point_ask(struct point *at, enum dxop getter, struct ir_type *type);
struct ir_value *point_ask_axis(struct point *at, enum dxop getter, uint8_t axis);

/* The query's state */

struct ir_value *point_recall(struct point *at, enum query_state_word word);
void point_remember(struct point *at, enum query_state_word word, struct ir_value *value);

/* The word that holds a field of the tail. */
enum query_state_word state_of(enum field_id id);

enum extent { WHOLE_RECORD, WORDS_BEGUN };

/* The second takes from the trace the fields that `record` does not set itself. */
void point_remember_tail(struct point *at, const struct record *shared);
void point_recall_tail(struct point *at, struct record *record, enum extent extent);

/* Whether the shader has not aborted the query. */
struct ir_value *point_is_unfinished(struct point *at);

/* The logs */

struct reservation {
    struct ir_value *slot;
    struct ir_value *wanted_before; /* only in a log */
    struct ir_value *address;       /* of the record; only in the pool */
    struct ir_if full;
};

/* The first leaves the cursor where the slot fits, until the second gives the slot to remember. */
struct reservation point_reserve(struct point *at, enum record_kind kind);
struct ir_value *point_end_reservation(struct point *at, const struct reservation *own);

struct ir_value *point_address(struct point *at, enum record_kind kind,
                               const struct reservation *own);

struct ir_value *point_fits(struct point *at, struct ir_value *slot);

/* The first may give a number from a cache. */
struct ir_value *point_read_counter(struct point *at, enum record_kind kind,
                                    enum counter_word word);
struct ir_value *point_read_latest(struct point *at, enum record_kind kind, enum counter_word word);

/* The count of records stored in the query log, at this moment. */
struct ir_value *point_read_clock(struct point *at);

struct record point_new_record(struct point *at, enum record_kind kind, uint32_t version);

void point_describe_hit(struct point *at, struct ir_value *status, struct record *query);

void point_write(struct point *at, const struct record *record, struct ir_value *address);
void point_patch(struct point *at, const struct record *changes, struct ir_value *address);

/* Keeps the tail's other fields in the words that change. */
void point_patch_query(struct point *at, struct record *changes, struct ir_value *slot);

/* What both kinds of trace record */

struct ir_value *point_structure_index(struct point *at, const struct trace_site *site);
void point_describe_ray(const struct trace_site *site, struct record *query);

/* Returns the invocation's traces before this one. */
struct ir_value *point_count_trace(struct point *at);

/* Later values belong to the record in this slot. */
void point_tell_values(struct point *at, struct ir_value *slot);

/* ray_pool.c */

/* Leaves the cursor where the launch's logging is switched on.  Only the pool has a switch. */
void pool_skip_if_idle(struct point *at);

struct reservation pool_reserve(struct point *at, enum record_kind kind);
struct ir_value *pool_read_clock(struct point *at);

#endif
