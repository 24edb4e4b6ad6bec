/* The kinds of log: each is a buffer of records of one size, and a buffer of two counters. */
#ifndef PIXLOG_FORMAT_LOGS_H
#define PIXLOG_FORMAT_LOGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum record_kind { QUERIES, CANDIDATES, RECORD_KINDS };

enum {
    QUERY_BYTES = 64,
    CANDIDATE_BYTES = 48,
    COUNTER_BYTES = 8, /* records wanted, then records stored */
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
};

static const struct log_kind log_kinds[RECORD_KINDS] = {
    {"query", "queries", QUERY_BYTES, 1, QUERY_VERSION, 2, 3, "QCNT", "QREC"},
    {"candidate", "candidates", CANDIDATE_BYTES, 2, CANDIDATE_VERSION_OWNED, 4, 5, "CCNT", "CREC"},
};

static inline size_t
record_size(enum record_kind kind)
{
    return log_kinds[kind].stride;
}

#endif
