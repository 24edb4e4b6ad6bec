/* Fills pixlog_sample: for each site of each segment, the rays with the least sample_hash().
 * It also finds what the first few of them aim at. */
#ifndef PIXLOG_STORE_SAMPLE_H
#define PIXLOG_STORE_SAMPLE_H

#include "decode/store/store.h"

struct sampled_ray {
    uint32_t segment, id, hash;
    uint16_t site;
};

struct sampler;

/* NULL if memory runs out. */
struct sampler *sampler_create(struct store *store);
void sampler_free(struct sampler *sampler);

/* IDs must ascend. */
bool sampler_offer(struct sampler *sampler, const struct sampled_ray *rays, size_t count,
                   error_report *error);
bool sampler_finish(struct sampler *sampler, error_report *error);

#endif
