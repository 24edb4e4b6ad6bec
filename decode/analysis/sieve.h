/* A simple statement of a rule, made ready for the scan that all share. */
#ifndef PIXLOG_ANALYSIS_SIEVE_H
#define PIXLOG_ANALYSIS_SIEVE_H

#include "decode/analysis/analysis.h"
#include "decode/base/keyed.h"
#include "decode/trace/rules.h"

enum { MOST_DETAILS = 8 };

/* The records of one site and segment that meet a sieve's terms. */
struct suspects {
    uint32_t sieve, segment, site;
    bool guilty;
    uint32_t count, first_id;
    uint32_t detail_count, details[MOST_DETAILS]; /* hashes */
};

struct sieve {
    sqlite3 *db;
    const struct rule *rule;
    const struct rule_statement *statement;
    uint32_t number;
    bool judges, needs_sound;
    bool is_replaced; /* it still says which rays are sound */

    sqlite3_stmt *verdict; /* NULL until it is needed */
    bool has_all_verdicts;
    sqlite3_stmt *insert;
};

bool sieve_needs_sound(const struct rule_statement *statement);

/* Clears `usable` if the statement's parts do not work apart from it. */
bool sieve_try(struct sieve *sieve, bool *usable, error_report *error);
void sieve_release(struct sieve *sieve);

/* Adds a WHEN to `sql` that notes each row that meets the terms, and is never true; or nothing, if
 * none can.  Adds to `groups` the verdicts that it reaches on the way. */
bool sieve_write(struct sieve *sieve, const struct pixlog_analysis *analysis, struct keyed *groups,
                 const char *noted, sqlite3_str *sql, error_report *error);

/* With its verdict.  NULL on failure. */
struct suspects *sieve_group(struct sieve *sieve, struct keyed *groups, uint32_t segment,
                             uint32_t site, error_report *error);

#endif
