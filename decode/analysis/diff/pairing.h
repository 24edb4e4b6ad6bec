/* Which site and segment of one trace is which of the other. */
#ifndef PIXLOG_DIFF_PAIRING_H
#define PIXLOG_DIFF_PAIRING_H

#include "decode/analysis/analysis.h"
#include "instr/format/records.h"

enum side { SIDE_A, SIDE_B, SIDES };

#define NOT_CHOSEN UINT32_MAX

/* Partners share a key: the ID in A.  Something that is only in B has one beyond those. */
enum { SITE_KEYS = SIDES * SITE_ID_COUNT };

struct paired_site {
    uint32_t key;
    bool sequential;    /* a thread's rays have one order */
    bool is_ambiguous;  /* it has no partner, because several sites could be that */
    bool logs_address;  /* of its structure, as its as_index; and that is another in each run */
    bool hides_results; /* it is a pipeline's, and some of its rays have an unknown result */
    bool samples_rays, has_region, region_is_flat;
    uint32_t sample_rate; /* 0 if all was logged */
    uint32_t region[6];
};

struct paired_segment {
    uint32_t key;
    bool may_lack_queries, may_lack_candidates;
};

struct pairing {
    struct {
        struct paired_site sites[SITE_ID_COUNT];
        uint32_t shader_keys[SITE_ID_COUNT]; /* by ID; equal for equal names, and 0 without one */
        const struct paired_site *site_of_key[SITE_KEYS]; /* NULL: none on this side */
        ARRAY(struct paired_segment) segments;            /* by ID */
        uint32_t *segment_of_key;                         /* 0: none */
    } sides[SIDES];
};

/* Also fills A's temporary table pixlog_site_keys: key, site_a, site_b, location, site_name, and
 * ambiguous_in, which is the same for sites that could be partners.  And pixlog_shader_keys: key,
 * name.  NULL on failure. */
struct pairing *pairing_create(struct pixlog_analysis *const traces[SIDES],
                               const struct pixlog_diff_options *options, error_report *error);
void pairing_free(struct pairing *pairing);

#endif
