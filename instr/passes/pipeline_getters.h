/* Fills a record with what a ray's shader can ask, or with what the point's hit object holds. */
#ifndef PIXLOG_PASSES_PIPELINE_GETTERS_H
#define PIXLOG_PASSES_PIPELINE_GETTERS_H

#include "instr/passes/ray_point.h"

struct ir_value *getters_current_t(struct point *at);

/* Origin, tMin, direction, current t and flags. */
void getters_describe_ray(struct point *at, struct record *query);

/* The flags, and the fingerprint of format/pipeline_rays.h. */
void getters_identify_ray(struct point *at, struct record *offer);

/* Instance, geometry and primitive; and InstanceID, unless `detail` is NULL. */
void getters_describe_primitive(struct point *at, struct record *record, struct record *detail);

/* Not in an intersection shader: status, hit kind and barycentrics.  A query has the last in its
 * detail. */
void getters_describe_surface(struct point *at, struct record *record, struct record *detail);

#endif
