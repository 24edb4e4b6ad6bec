/* Finds what breaks the rules, among the chosen rays.
 *
 * The result is that of running each rule as it is written.  But simple statements (rules.h) share
 * one scan, and three shortcuts follow from their own terms:
 *
 * - Terms on what the totals record are tried on those, and a statement that no group meets is left
 * out.
 * - A verdict on a site in a segment is reached once, and only if it is needed.
 * - `sound` means that no rule that judges inputs took the ray, which the scan has just seen.
 */
#ifndef PIXLOG_ANALYSIS_BREACHES_H
#define PIXLOG_ANALYSIS_BREACHES_H

#include "decode/analysis/analysis.h"
#include "decode/trace/rules.h"

struct breach_search {
    const rule_list *rules; /* of two with one name, the later counts */

    /* One row for each rule, segment and site, with its first ray.  Otherwise one for each ray, and
     * none for what is about no ray. */
    bool totals;

    /* Optional, and not with totals: takes most rays that have a thread, instead of the table. */
    bool (*visit)(void *user, const struct rule *rule, const uint32_t thread[3],
                  error_report *error);
    void *user;
};

/* Fills the temporary table `breaches`: the columns of query_findings, severity and advice. */
bool breaches_find(const struct pixlog_analysis *analysis, const struct breach_search *search,
                   error_report *error);

/* The built-in rules, and those in the files. */
bool breaches_read_rules(rule_list *rules, const struct pixlog_analysis *analysis,
                         struct pixlog_paths files, error_report *error);

#endif
