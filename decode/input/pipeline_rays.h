/* What pipeline_join() found out about the records of instr/format/pipeline_rays.h.
 *
 * With it, the readers show a call as a query and an offer as a candidate, so that the rest of the
 * decoder has one kind of each.  Results and invokes are part of their calls, and are skipped; but
 * a result whose call was not logged stands in for it.
 */
#ifndef PIXLOG_INPUT_PIPELINE_RAYS_H
#define PIXLOG_INPUT_PIPELINE_RAYS_H

#include "decode/input/record_reader.h"
#include "instr/format/pipeline_rays.h"

#define NOT_KNOWN UINT32_MAX

/* The geometry and the instance ID may be NOT_KNOWN. */
struct hit {
    uint32_t t, instance, geometry, primitive, instance_id, u, v;
    uint16_t kind; /* as HitKind() has it, or NO_HIT_KIND */
    uint8_t status;
    bool has_barycentrics;
    bool is_bare; /* only its t is known, and whether it is a miss */
};

enum { NO_HIT_KIND = 0x100 };

/* A call or an invoke, from its start until it returned.  Spans are named by their places in the
 * array, which start at 1; times are slots of the query log. */
struct span {
    uint32_t id, start, end; /* `end` is NOT_KNOWN if it never returned */
    uint32_t result_at;      /* likewise if it has no result */
    uint32_t outer;          /* the innermost span of its thread that was open at its start */
    uint32_t previous;       /* in its thread */
    uint32_t call;           /* itself; of an invoke, the one that made the hit object, or 0 */
    uint32_t thread, fingerprint, t_max, table_index;
    float reach; /* its tMax, and then the t of the nearest offer that was accepted */
    struct hit hit;

    uint16_t site, flags, subcall, miss_index, shader;
    uint8_t mask, invocation;
    uint8_t outcome;
    uint8_t caller;
    uint8_t recursion; /* the least that it can be */

    bool is_invoke : 1, of_hit_object : 1, was_invoked : 1, has_valid_ray : 1;
    bool is_whole : 1; /* none of its time has lost records of the query log */
    bool is_lone : 1;  /* a result that stands in for its call, and takes no time */
    bool has_shader : 1;
    bool has_inner : 1;   /* another span started directly in it */
    bool has_stray : 1;   /* so did a shader of a ray whose call was not logged */
    bool is_tangled : 1;  /* another launch ran the same thread meanwhile */
    bool is_disputed : 1; /* its records contradict each other, or may be another span's */
    bool has_offer : 1, may_have_more_offers : 1, accepted_offer : 1, ended_by_offer : 1,
        went_on : 1;
};

struct offer_link {
    uint32_t first, last; /* spans; they differ only if it is ambiguous */
    uint8_t link;
};

struct pipeline_rays {
    ARRAY(struct span) spans;

    /* By record ID */
    uint32_t *span_of;        /* a call's or invoke's own, a result's owner or NOT_KNOWN; else 0 */
    uint32_t *parent_of;      /* a query's ID, PARENT_UNLOGGED, or 0 if the calls do not show it */
    struct offer_link *links; /* of offers */
};

#define PARENT_UNLOGGED UINT32_MAX

void pipeline_rays_free(struct pipeline_rays *rays);

static inline bool
record_is_of_pipeline(const struct record *record)
{
    uint32_t type = record_field(record, FIELD_TYPE), status = record_field(record, FIELD_STATUS);

    if (record_field(record, FIELD_VERSION) != PIPELINE_RECORD_VERSION ||
        status > STATUS_PROCEDURAL)
        return false;
    if (record->kind == CANDIDATES)
        return type == RECORD_OFFER && status != STATUS_NOTHING &&
               record_field(record, FIELD_GIVEN_DECISION) <= DECISION_ENDED;
    return record->kind == QUERIES && type >= RECORD_CALL && type <= RECORD_INVOKE;
}

static inline uint32_t
fingerprint_of(const struct record *query)
{
    uint32_t fingerprint = record_field(query, FIELD_FLAGS) & FINGERPRINT_FLAGS;

    for (size_t i = 0; i < COUNT_OF(fingerprint_fields); i++)
        fingerprint = fingerprint_add(fingerprint, record_field(query, fingerprint_fields[i]));
    return fingerprint;
}

/* Of a result or an offer. */
struct hit hit_of(const struct record *record);

/* Points a call or an offer at its query or candidate, which it makes in `resolved`.  Leaves any
 * other record alone. */
void pipeline_resolve(const struct pipeline_rays *rays, struct record *record,
                      struct resolved *resolved);

/* Whether a ray that hit let no shader learn where, so that no later ray can start there. */
static inline bool
pipeline_hides_hit(const struct pipeline_rays *rays, uint32_t id)
{
    return rays->spans.items[rays->span_of[id]].flags & RAY_SKIP_CLOSEST_HIT;
}

/* The query that the record with this ID is, or is part of; 0 if there is none. */
uint32_t pipeline_query_of(const struct pipeline_rays *rays, uint32_t id);

/* Likewise of the candidate with this ID, if its link is exact. */
uint32_t pipeline_query_of_offer(const struct pipeline_rays *rays, uint32_t id);

#endif
