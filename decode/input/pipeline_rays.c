#include "decode/input/pipeline_rays.h"

#include <stdlib.h>

void
pipeline_rays_free(struct pipeline_rays *rays)
{
    if (!rays)
        return;
    free(rays->spans.items);
    free(rays->span_of);
    free(rays->parent_of);
    free(rays->links);
    free(rays);
}

uint32_t
pipeline_query_of(const struct pipeline_rays *rays, uint32_t id)
{
    uint32_t span = rays->span_of[id];

    if (span == NOT_KNOWN)
        return 0;
    return span ? rays->spans.items[rays->spans.items[span].call].id : id;
}

uint32_t
pipeline_query_of_offer(const struct pipeline_rays *rays, uint32_t id)
{
    const struct offer_link *link = &rays->links[id];

    return link->link == LINK_EXACT ? rays->spans.items[link->first].id : 0;
}

struct hit
hit_of(const struct record *record)
{
    bool is_offer = record->kind == CANDIDATES;
    struct hit hit = {
        .t = record_field(record, is_offer ? FIELD_T : FIELD_T_HIT),
        .instance = record_field(record, FIELD_INSTANCE),
        .geometry = record_field(record, FIELD_LACKS_GEOMETRY)
                        ? NOT_KNOWN
                        : record_field(record, FIELD_GEOMETRY),
        .primitive = record_field(record, FIELD_PRIMITIVE),
        .instance_id = record->detail ? record_field(record, FIELD_INSTANCE_ID) : NOT_KNOWN,
        .kind = is_offer && record_field(record, FIELD_IN_INTERSECTION)
                    ? NO_HIT_KIND
                    : (uint16_t)record_field(record, FIELD_GIVEN_HIT_KIND),
        .status = (uint8_t)record_field(record, FIELD_STATUS),
        .is_bare = record_field(record, FIELD_BARE),
    };

    hit.has_barycentrics = hit.status == STATUS_TRIANGLE && (is_offer || record->detail) &&
                           !record_field(record, FIELD_LACKS_BARYCENTRICS);
    if (hit.has_barycentrics) {
        hit.u = record_field(record, is_offer ? FIELD_U : FIELD_HIT_U);
        hit.v = record_field(record, is_offer ? FIELD_V : FIELD_HIT_V);
    }
    return hit;
}

struct resolution {
    const struct record *raw;
    struct resolved *to;
};

static void
put(struct resolution r, enum field_id id, uint32_t value)
{
    uint8_t *words = field_is_resolved(id) ? r.to->words
                     : field_is_detail(id) ? r.to->detail
                                           : r.to->bytes;

    words_set_field(words, r.raw->kind, id, value);
    if (record_fields[id].role != ROLE_RAW)
        r.to->known |= UINT64_C(1) << id % 64;
}

static void
put_if_known(struct resolution r, enum field_id id, uint32_t value)
{
    if (value != NOT_KNOWN)
        put(r, id, value);
}

static void
copy_fields(struct resolution r, const enum field_id *ids, size_t count)
{
    for (size_t i = 0; i < count; i++)
        put(r, ids[i], record_field(r.raw, ids[i]));
}

#define COPY(r, ...)                                                                               \
    copy_fields(r, (const enum field_id[]){__VA_ARGS__},                                           \
                COUNT_OF(((const enum field_id[]){__VA_ARGS__})))

static void
put_common(struct resolution r, uint32_t version)
{
    put(r, FIELD_TYPE, log_kinds[r.raw->kind].type);
    put(r, FIELD_VERSION, version);
    put(r, FIELD_HELPER, false);
    put(r, FIELD_HELPER_UNKNOWN, false);
    COPY(r, FIELD_IDENTITY_LOW, FIELD_IDENTITY_HIGH, FIELD_IDENTITY_INVALID,
         FIELD_IDENTITY_OVERFLOWED);
}

static void
put_subcall(struct resolution r, uint32_t subcall)
{
    if (!record_field(r.raw, FIELD_BARE))
        put(r, FIELD_SUBCALL, subcall);
}

static void
put_hit(struct resolution r, const struct hit *hit)
{
    bool is_query = r.raw->kind == QUERIES;

    put(r, FIELD_STATUS, hit->is_bare ? OUTCOME_UNKNOWN : hit->status);
    if (hit->is_bare)
        return;
    put(r, FIELD_INSTANCE, hit->instance);
    put(r, FIELD_PRIMITIVE, hit->primitive);
    put_if_known(r, FIELD_GEOMETRY, hit->geometry);
    put_if_known(r, FIELD_INSTANCE_ID, hit->instance_id);
    if (hit->kind != NO_HIT_KIND)
        put(r, FIELD_HIT_KIND, hit->kind);
    if (hit->status == STATUS_TRIANGLE)
        put(r, FIELD_FRONT_FACE, hit->kind == HIT_KIND_FRONT_FACE);
    if (hit->has_barycentrics) {
        put(r, is_query ? FIELD_HIT_U : FIELD_U, hit->u);
        put(r, is_query ? FIELD_HIT_V : FIELD_V, hit->v);
    }
}

static void
put_result(struct resolution r, const struct span *span)
{
    r.to->outcome =
        span->hit.is_bare && outcome_is_hit(span->outcome) ? OUTCOME_HIT : span->outcome;
    put(r, FIELD_REASON, span->end == NOT_KNOWN ? REASON_EXITED : REASON_COMPLETED);
    put(r, FIELD_GIVEN_T_MAX, span->t_max);
    if (outcome_has_primitive(span->outcome)) {
        if (!span->is_lone)
            put(r, FIELD_T_MAX, 0); /* its word is the hit's, and the detail has it */
        put(r, FIELD_T_HIT, span->hit.t);
        put_hit(r, &span->hit);
    } else {
        put(r, FIELD_T_MAX, span->t_max);
        put(r, FIELD_STATUS, span->outcome == OUTCOME_MISS ? OUTCOME_MISS : OUTCOME_UNKNOWN);
    }
    if (span->has_shader && !span->is_disputed)
        put(r, FIELD_SHADER, span->shader);
    put_if_known(r, FIELD_TABLE_INDEX, span->table_index);
}

/* What only the caller knows. */
static void
put_call(struct resolution r, const struct span *span)
{
    COPY(r, FIELD_MASK, FIELD_INVOCATION);
    put_if_known(r, FIELD_STRUCTURE, record_field(r.raw, FIELD_STRUCTURE));
    if (r.raw->detail && record_field(r.raw, FIELD_WAVE_SIZE))
        COPY(r, FIELD_WAVE, FIELD_LANE, FIELD_WAVE_SIZE);
    put(r, FIELD_GROUP_OFFSET, record_field(r.raw, FIELD_GIVEN_GROUP_OFFSET));
    put(r, FIELD_GROUP_STRIDE, record_field(r.raw, FIELD_GIVEN_GROUP_STRIDE));
    put(r, FIELD_MISS_INDEX, span->miss_index);
    put(r, FIELD_RECURSION, span->recursion);
    if (span->of_hit_object)
        put(r, FIELD_INVOKED, span->was_invoked);
}

static void
resolve_query(struct resolution r, const struct span *span)
{
    put_common(r, QUERY_VERSION);
    copy_fields(r, fingerprint_fields, COUNT_OF(fingerprint_fields));
    COPY(r, FIELD_SITE, FIELD_FLAGS);
    put_subcall(r, span->subcall);
    if (!span->is_lone)
        put_call(r, span);
    put_result(r, span);
}

/* Without a call, it stays under the ID of its shader. */
static void
put_owner(struct resolution r, const struct span *owner)
{
    if (!owner) {
        COPY(r, FIELD_SITE, FIELD_FLAGS);
        put_subcall(r, record_field(r.raw, FIELD_SUBCALL));
        return;
    }
    put(r, FIELD_SITE, owner->site);
    put(r, FIELD_FLAGS, owner->flags);
    put_subcall(r, owner->subcall);
    if (owner->is_lone)
        return;
    put(r, FIELD_MASK, owner->mask);
    put(r, FIELD_INVOCATION, owner->invocation);
}

static void
resolve_offer(struct resolution r, const struct span *owner)
{
    const struct hit hit = hit_of(r.raw);
    uint32_t decision = record_field(r.raw, FIELD_GIVEN_DECISION);
    bool in_intersection = record_field(r.raw, FIELD_IN_INTERSECTION);

    put_common(r, CANDIDATE_VERSION_OWNED);
    put_owner(r, owner);
    put_hit(r, &hit);
    put(r, FIELD_KIND, hit.is_bare && !in_intersection ? OUTCOME_UNKNOWN : hit.status);
    put(r, FIELD_SHADER, record_field(r.raw, FIELD_SITE));
    put(r, FIELD_DECISION, decision);
    if (decision != DECISION_UNKNOWN)
        put(r, FIELD_COMMITTED, decision >= DECISION_ACCEPTED);
    if (!in_intersection || hit.t != PROCEDURAL_T || decision > DECISION_UNREPORTED)
        put(r, FIELD_T, hit.t);
    if (in_intersection)
        put(r, FIELD_CURRENT_T, record_field(r.raw, FIELD_T_BEFORE));
    else
        put(r, FIELD_NON_OPAQUE_BOX, hit.is_bare || hit.status == STATUS_PROCEDURAL);
}

/* The span whose query the record is; NULL if there is none. */
static const struct span *
span_shown_by(const struct pipeline_rays *rays, const struct record *query)
{
    uint32_t place = rays->span_of[query->id];
    const struct span *span = &rays->spans.items[place == NOT_KNOWN ? 0 : place];

    return span->id == query->id && !span->is_invoke ? span : NULL;
}

FLATTEN void
pipeline_resolve(const struct pipeline_rays *rays, struct record *record, struct resolved *resolved)
{
    if (!record_is_of_pipeline(record) || (record->kind == QUERIES && !span_shown_by(rays, record)))
        return;

    struct record raw = *record;

    *resolved = (struct resolved){0};
    if (record->kind == QUERIES) {
        raw.kind = QUERIES; /* as a constant */
        resolve_query((struct resolution){&raw, resolved}, span_shown_by(rays, record));
    } else {
        const struct offer_link *link = &rays->links[record->id];

        raw.kind = CANDIDATES;
        resolve_offer((struct resolution){&raw, resolved},
                      link->link <= LINK_INFERRED ? &rays->spans.items[link->first] : NULL);
    }
    record->bytes = resolved->bytes;
    record->detail = resolved->detail;
    record->resolved = resolved;
}
