/* Which instance of one trace is which of the other, by what they are, and how they changed. */
#ifndef PIXLOG_DIFF_INSTANCES_H
#define PIXLOG_DIFF_INSTANCES_H

#include "decode/analysis/diff/pairing.h"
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
    uint32_t *partners;   /* of each of B's: an index in A, or as above */
    bool ids_are_indices; /* on both sides */
};

/* A zeroed one maps nothing. */
struct instance_maps {
    ARRAY(struct instance_map) maps;
    ARRAY(uint32_t) of_segment; /* by B's IDs: a place in `maps` from 1, or 0 */
};

/* For each pair of segments whose rays traced one known structure on each side.  It also fills A's
 * temporary table pixlog_instance_changes.  Release the maps even after a failure. */
bool instances_pair(struct instance_maps *maps, struct pixlog_analysis *const traces[SIDES],
                    const struct pairing *pairing, const double *tolerance, error_report *error);
void instance_maps_release(struct instance_maps *maps);

/* Gives the hit of a ray of B's the index that its instance has in A. */
static inline void
instance_maps_apply(const struct instance_maps *maps, struct stored_ray *ray)
{
    uint32_t segment = ray->word[SLOT_SEGMENT], index = ray->word[SLOT_INSTANCE];
    uint32_t place = segment < maps->of_segment.count ? maps->of_segment.items[segment] : 0;

    if (!place || !ray_has(ray, SLOT_INSTANCE) || index >= maps->maps.items[place - 1].count)
        return;

    const struct instance_map *map = &maps->maps.items[place - 1];

    ray->word[SLOT_INSTANCE] = map->partners[index];
    if (map->ids_are_indices && ray_has(ray, SLOT_INSTANCE_ID) &&
        ray->word[SLOT_INSTANCE_ID] == index)
        ray->word[SLOT_INSTANCE_ID] = map->partners[index];
}

#endif
