/* Turns a chunk of a log into rows, totals, and rays for the sample. */
#ifndef PIXLOG_STORE_ENCODE_H
#define PIXLOG_STORE_ENCODE_H

#include "decode/store/row.h"
#include "decode/store/sample.h"

enum { ENCODER_RECORDS = 1 << 11, FORM_BITS = 6, OWNERS_HELD = 64 };

struct encoder;
struct form;

typedef bool record_adder(struct encoder *encoder, const struct form *form,
                          const struct record *record);

/* A record without its thread, ray, hit and counter. */
struct form_key {
    uint64_t parts[3];
};

/* What follows from that, which most records share with many others. */
struct form {
    struct form_key key;
    record_adder *add;

    /* Of a usual record */
    enum packing packing;
    uint32_t tally; /* a query's place in the totals */
    bool counts_candidates, has_all_ancestors;
};

/* It starts zeroed. */
struct encoder {
    struct btree_rows rows;
    struct totals totals;
    size_t ray_count;
    struct sampled_ray rays[ENCODER_RECORDS];

    const struct join *join;
    struct form forms[1 << FORM_BITS];
    struct decimal_cache decimals;
    uint32_t first_owner, owner_count; /* of `owners` */
    uint8_t owners[OWNERS_HELD * QUERY_BYTES];
    struct record_reader reader;
};

/* Replaces the rows and rays, and adds to the totals. */
bool encoder_run(struct encoder *encoder, const struct join *join, enum record_kind kind,
                 size_t chunk, error_report *error);

#endif
