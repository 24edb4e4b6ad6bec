/* Which instance of one trace is which of the other, by what they are, and how they changed. */
#ifndef PIXLOG_DIFF_INSTANCES_H
#define PIXLOG_DIFF_INSTANCES_H

#include "decode/analysis/diff/pairing.h"
#include "decode/base/keyed.h"
#include "decode/trace/ray_reader.h"

/* Beside an index of B's, for an instance that A lacks. */
enum { INSTANCE_ONLY_IN_B = 1 << 24 };

struct traced_structure {
    uint32_t id;         /* 0 where no one structure is known */
    uint32_t stale_span; /* its first query; 0 if it was not stale */
};

struct instance_map {
    struct traced_structure structures[SIDES];
    uint32_t count;
    uint32_t *partners;                         /* of each of B's: an index in A, or as above */
    uint32_t *names[SIDES], name_counts[SIDES]; /* a hash of each instance's */
    bool ids_are_indices;                       /* on both sides */
};

/* A zeroed one maps nothing. */
struct instance_maps {
    const struct pairing *pairing;
    ARRAY(struct instance_map) maps;
    ARRAY(uint32_t) of_segment; /* by B's IDs: a place in `maps` from 1, or 0 */
    struct keyed of_site;       /* where that is 0 */
};

/* For each pair of segments, or else of their sites and indices, whose rays traced one known
 * structure on each side.  It also fills A's temporary table pixlog_instance_changes.  Release the
 * maps even after a failure. */
bool instances_pair(struct instance_maps *maps, struct pixlog_analysis *const traces[SIDES],
                    const struct pairing *pairing, const double *tolerance, error_report *error);
void instance_maps_release(struct instance_maps *maps);

/* For the first: pairs the instances of maps that have only their structures, and adds their
 * changes. */
bool instance_maps_fill(struct instance_maps *maps, struct pixlog_analysis *const traces[SIDES],
                        const double *tolerance, error_report *error);

/* Of a ray of B's; NULL if it has none. */
const struct instance_map *instance_map_of(const struct instance_maps *maps,
                                           const struct stored_ray *ray);

/* Gives the hit of a ray of B's the index that its instance has in A. */
void instance_maps_apply(const struct instance_maps *maps, struct stored_ray *ray);

#endif
