/* The kinds of log: each is a buffer of records of one size, and a buffer of two counters. */
#ifndef PIXLOG_FORMAT_LOGS_H
#define PIXLOG_FORMAT_LOGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The first two have buffers of their own.  The user's values lie in the room for detail. */
enum record_kind { QUERIES, CANDIDATES, RECORD_KINDS, USER_VALUES = RECORD_KINDS, LOG_KINDS };

enum {
    QUERY_BYTES = 64,
    CANDIDATE_BYTES = 48,
    VALUE_BYTES = 48,
    QUERY_DETAIL_BYTES = 20,
    CANDIDATE_DETAIL_BYTES = 12,
    COUNTER_BYTES = 8, /* records wanted, then records stored */
};

/* Detail needs no register.  The owner of a log offers room for it by starting the count of records
 * wanted at DETAIL_OFFERED rather than 0, and only then does the counter buffer have the words
 * after the first two.  A count that gets that far by itself is of a full log, which takes nothing.
 */
#define DETAIL_OFFERED UINT32_C(0x80000000)

enum counter_word {
    COUNTER_WANTED,
    COUNTER_STORED,
    COUNTER_DETAIL_OFFSET, /* in bytes, in the buffer of records.  Slot N has the Nth detail. */

    /* Only in the queries' counters */
    COUNTER_VALUES_OFFSET,
    COUNTER_VALUES_CAPACITY,
    COUNTER_VALUES_WANTED,
    COUNTER_VALUES_STORED,
    COUNTER_WORDS,
};

/* Byte offsets into a log are 32 bits wide. */
#define LOG_MAX_CAPACITY (UINT32_MAX / QUERY_BYTES)

enum {
    QUERY_VERSION = 1,
    CANDIDATE_VERSION_KEYED = 1, /* found by site, identity and counter */
    CANDIDATE_VERSION_OWNED = 2, /* names its query */
};

struct log_kind {
    const char *noun, *plural;
    uint32_t stride;
    uint32_t type, newest_version;              /* as its records say them */
    uint32_t counter_register, record_register; /* u2 is 2 */
    const char *counter_tag, *record_tag;       /* in a dump */
    uint32_t detail_stride;
    const char *further_tag; /* of the dump's further log that has the detail, or the values */
};

static const struct log_kind log_kinds[LOG_KINDS] = {
    {"query", "queries", QUERY_BYTES, 1, QUERY_VERSION, 2, 3, "QCNT", "QREC", QUERY_DETAIL_BYTES,
     "QDET"},
    {"candidate", "candidates", CANDIDATE_BYTES, 2, CANDIDATE_VERSION_OWNED, 4, 5, "CCNT", "CREC",
     CANDIDATE_DETAIL_BYTES, "CDET"},
    {"value", "values", VALUE_BYTES, 3, 1, 2, 3, NULL, NULL, 0, "VALS"},
};

static inline size_t
record_size(enum record_kind kind)
{
    return log_kinds[kind].stride;
}

#endif
