/* This is a third of all decoding.  So what many records share is worked out once, and each usual
 * shape of row has a function of its own. */
#include "decode/store/encode.h"

static inline struct tally *
tally_of(struct encoder *encoder, const struct record *record, struct row_shape shape, uint32_t how)
{
    const struct tally_key key = {
        .segment = record->segment->id,
        .site = (uint16_t)record_field(record, FIELD_SITE),
        .flags = (uint16_t)record_field(record, FIELD_FLAGS),
        .mask = (uint8_t)record_field(record, FIELD_MASK),
        .has_nan = shape.nans != 0,
        .lacks_mask = !field_has_meaning(record, shape, FIELD_MASK),
        .what = (uint8_t)shape.what,
        .how = (uint8_t)how,
    };

    return tallies_get(&encoder->totals.records[record->kind], key);
}

static inline bool
count_shader(struct encoder *encoder, const struct record *record, struct row_shape shape)
{
    if (!record->resolved || !field_has_meaning(record, shape, FIELD_SHADER))
        return true;

    const struct tally_key key = {
        .segment = record->segment->id,
        .site = (uint16_t)record_field(record, FIELD_SITE),
        .flags = (uint16_t)record_field(record, FIELD_SHADER),
        .what = (uint8_t)record_field(record, FIELD_DECISION),
        .how = record->kind == CANDIDATES,
    };

    return tallies_count(&encoder->totals.shaders, key);
}

/* Queries */

static inline void
describe_site(const struct capture *capture, const struct record *query, struct form *form)
{
    const struct site *site = &capture->tables.sites[record_field(query, FIELD_SITE)];

    form->counts_candidates =
        buffer_is_given(&query->segment->log->buffers[CANDIDATES]) && !site->without_candidates;
    form->has_all_ancestors = !site->samples_rays;
}

/* Returns the square of the direction's length. */
static inline double
measure_query(struct encoder *encoder, const struct record *query, struct row_shape shape,
              const struct thread *thread, struct tally *tally)
{
    const float ray[SAMPLE_FLOATS] = {
        record_float(query, FIELD_ORIGIN_X), record_float(query, FIELD_ORIGIN_Y),
        record_float(query, FIELD_ORIGIN_Z), record_float(query, FIELD_DIR_X),
        record_float(query, FIELD_DIR_Y),    record_float(query, FIELD_DIR_Z)};
    double length = squared_length(ray + 3);
    struct sampled_ray *sampled = &encoder->rays[encoder->ray_count++];

    sampled->segment = tally->key.segment;
    sampled->site = (uint16_t)tally->key.site;
    sampled->id = query->id;
    sampled->hash = sample_hash(thread->x, thread->y, ray, shape.nans);
    extent_take(&tally->extent, MEASURE_T_HIT, float_if_known(query, shape, FIELD_T_HIT));
    extent_take(&tally->extent, MEASURE_T_MIN, record_float(query, FIELD_T_MIN));
    extent_take(&tally->extent, MEASURE_T_MAX, float_if_known(query, shape, FIELD_T_MAX));
    extent_take_length(&tally->extent, length);
    extent_take_thread(&tally->extent, thread->x, thread->y);
    UNROLLED
    for (size_t axis = 0; axis < 3; axis++)
        extent_take_origin(&tally->extent, fabsf(ray[axis]));
    if (field_has_meaning(query, shape, FIELD_WAVE)) {
        tally->sums[SUM_IN_WAVES]++;
        if (field_value(query, shape, FIELD_WAVE) == query->id)
            tally->sums[SUM_LANES] += field_value(query, shape, FIELD_WAVE_SIZE);
    }
    return length;
}

static inline void
add_query(struct encoder *encoder, const struct form *form, const struct record *query,
          struct row_shape shape, const struct thread *thread, struct tally *tally)
{
    double length = measure_query(encoder, query, shape, thread, tally);
    const struct lineage *lineage = &encoder->join->lineages[query->id];
    uint32_t count = encoder->join->candidate_counts[query->id];
    uint32_t parent = lineage->parent, depth = lineage->depth, ordinal = lineage->ordinal;
    bool hits_parent = lineage->hits_parent;
    bool counted = form->counts_candidates && !(count & COUNT_DOUBTFUL);
    bool has_depth = shape.has_thread && form->has_all_ancestors && depth != DEPTH_UNKNOWN;

    tally->records++;
    tally->sums[SUM_HITS_PARENT] += hits_parent;
    if (counted) {
        tally->sums[SUM_COUNTED]++;
        tally->sums[SUM_CANDIDATES] += count;
    }
    if (has_depth)
        extent_take(&tally->extent, MEASURE_DEPTH, (float)depth);
    if (tally->key.segment > 1 && parent)
        tally->sums[SUM_CONTINUING] += parent <= query->segment[-1].end[QUERIES];

    struct btree_row cells = log_row_begin(&encoder->rows, query, shape, thread, 6);

    btree_integer_if(&cells, shape.has_thread, ordinal);
    btree_integer(&cells, shape.what);
    btree_integer_if(&cells, counted, count);
    /* As a distance, it is short. */
    btree_integer_if(&cells, parent, 2 * ((int64_t)query->id - parent) + hits_parent);
    btree_integer_if(&cells, has_depth, depth);
    if (stored_length2(length) == 1)
        btree_integer(&cells, 1); /* sooner than btree_real() finds that out */
    else
        btree_real(&cells, length);
    log_row_end(&encoder->rows, &cells, query, shape, thread, &encoder->decimals);
}

/* Candidates */

/* The next candidates will have owners near this one.  NULL on failure. */
static const uint8_t *
fetch_owner(struct encoder *encoder, const struct ray_log *log, uint32_t id)
{
    if (id - encoder->first_owner >= encoder->owner_count) {
        const struct buffer *queries = &log->buffers[QUERIES];
        uint32_t slot = (id - 1 - queries->base) / OWNERS_HELD * OWNERS_HELD;
        size_t count = min_size(OWNERS_HELD, queries->length - slot);

        encoder->first_owner = queries->base + slot + 1;
        encoder->owner_count = 0;
        if (!records_fetch(log, QUERIES, encoder->first_owner, count, encoder->owners,
                           encoder->reader.error))
            return NULL;
        encoder->owner_count = (uint32_t)count;
    }
    return encoder->owners + (size_t)(id - encoder->first_owner) * QUERY_BYTES;
}

static bool
compare_with_owner(struct encoder *encoder, const struct record *candidate, struct row_shape shape,
                   uint32_t owner, struct tally *tally)
{
    const struct record query = {.bytes = fetch_owner(encoder, candidate->segment->log, owner),
                                 .kind = QUERIES,
                                 .segment = candidate->segment};

    if (!query.bytes)
        return false;

    float t_hit = float_if_known(&query, basic_shape(&query), FIELD_T_HIT);

    tally->sums[SUM_IS_HIT] |=
        outcome_has_primitive(query_outcome(&query)) && records_share_primitive(&query, candidate);
    tally->sums[SUM_PASSED_OVER] |=
        query_outcome(&query) == OUTCOME_MISS || float_if_known(candidate, shape, FIELD_T) < t_hit;
    return true;
}

static inline bool
add_candidate(struct encoder *encoder, const struct record *candidate, struct row_shape shape,
              const struct thread *thread)
{
    const struct ownership owner = encoder->join->owners[candidate->id];
    enum link link = join_link(encoder->join, candidate);
    bool linked = link <= LINK_INFERRED;
    struct btree_row cells = log_row_begin(&encoder->rows, candidate, shape, thread, 5);

    btree_integer_if(&cells, linked && owner.ordinal != ORDINAL_UNKNOWN, owner.ordinal);
    btree_integer(&cells, link);
    btree_integer_if(&cells, linked, owner.query);
    btree_integer_if(&cells, link == LINK_AMBIGUOUS, owner.query);
    btree_integer_if(&cells, link == LINK_AMBIGUOUS, owner.last_query);
    log_row_end(&encoder->rows, &cells, candidate, shape, thread, &encoder->decimals);

    const struct tally_key instance = {.segment =
                                           field_has_meaning(candidate, shape, FIELD_INSTANCE)
                                               ? record_field(candidate, FIELD_INSTANCE)
                                               : UINT32_MAX,
                                       .site = (uint16_t)record_field(candidate, FIELD_SITE)};
    struct tally *tally = tally_of(encoder, candidate, shape, link);

    if (!tally || !tallies_count(&encoder->totals.instances, instance))
        return fail_memory(encoder->reader.error);
    tally->records++;
    tally->sums[SUM_DETAILED] += field_has_meaning(candidate, shape, FIELD_COMMITTED);
    tally->sums[SUM_COMMITTED] += shape.has_detail && record_field(candidate, FIELD_COMMITTED);
    tally->sums[SUM_OF_PIPELINE] += candidate->resolved != NULL;
    /* One hit settles its group, so a sound renderer costs few of these reads. */
    return !linked || shape.has_detail || tally->sums[SUM_IS_HIT] ||
           compare_with_owner(encoder, candidate, shape, owner.query, tally);
}

/* Adders */

static inline bool
add_exactly(struct encoder *encoder, struct record record, enum record_kind kind)
{
    record.kind = kind; /* as a constant */

    const struct thread thread = record_thread(encoder->join->capture, &record);
    const struct row_shape shape = exact_shape(&record, &thread);
    struct form form;

    if (!count_shader(encoder, &record, shape))
        return fail_memory(encoder->reader.error);
    if (kind == CANDIDATES)
        return add_candidate(encoder, &record, shape, &thread);

    struct tally *tally = tally_of(encoder, &record, shape, record_field(&record, FIELD_REASON));

    describe_site(encoder->join->capture, &record, &form);
    if (tally)
        add_query(encoder, &form, &record, shape, &thread, tally);
    return tally || fail_memory(encoder->reader.error);
}

FLATTEN APART static bool
add_any(struct encoder *encoder, const struct form *form, const struct record *record)
{
    (void)form;
    return !record_is_valid(record) ||
           (record->kind == QUERIES ? add_exactly(encoder, *record, QUERIES)
                                    : add_exactly(encoder, *record, CANDIDATES));
}

static inline bool
add_usual(struct encoder *encoder, const struct form *form, const struct record *given,
          enum record_kind kind, enum outcome what, bool has_detail)
{
    const struct record record = {given->bytes,   kind,          given->id,
                                  given->segment, given->detail, NULL};
    const struct thread thread = identity_thread(record_identity(&record), form->packing);
    const struct row_shape shape = usual_shape(kind, what, has_detail);

    if (thread.packing == PACKING_UNKNOWN || may_have_nan(&record, shape))
        return add_any(encoder, form, given);
    if (kind == CANDIDATES)
        return add_candidate(encoder, &record, shape, &thread);
    add_query(encoder, form, &record, shape, &thread,
              (struct tally *)encoder->totals.records[QUERIES].items + form->tally);
    return true;
}

#define USUAL_ADDER(name, ...)                                                                     \
    FLATTEN static bool name(struct encoder *encoder, const struct form *form,                     \
                             const struct record *record)                                          \
    {                                                                                              \
        return add_usual(encoder, form, record, __VA_ARGS__);                                      \
    }

USUAL_ADDER(add_miss, QUERIES, OUTCOME_MISS, false)
USUAL_ADDER(add_detailed_miss, QUERIES, OUTCOME_MISS, true)
USUAL_ADDER(add_triangle_hit, QUERIES, OUTCOME_TRIANGLE, false)
USUAL_ADDER(add_detailed_triangle_hit, QUERIES, OUTCOME_TRIANGLE, true)
USUAL_ADDER(add_box_hit, QUERIES, OUTCOME_PROCEDURAL, false)
USUAL_ADDER(add_detailed_box_hit, QUERIES, OUTCOME_PROCEDURAL, true)
USUAL_ADDER(add_triangle, CANDIDATES, OUTCOME_TRIANGLE, false)
USUAL_ADDER(add_detailed_triangle, CANDIDATES, OUTCOME_TRIANGLE, true)
USUAL_ADDER(add_box, CANDIDATES, OUTCOME_PROCEDURAL, false)
USUAL_ADDER(add_detailed_box, CANDIDATES, OUTCOME_PROCEDURAL, true)

static record_adder *const usual_adders[RECORD_KINDS][OUTCOME_PROCEDURAL + 1][2] = {
    [QUERIES] = {{add_miss, add_detailed_miss},
                 {add_triangle_hit, add_detailed_triangle_hit},
                 {add_box_hit, add_detailed_box_hit}},
    [CANDIDATES] = {{NULL, NULL},
                    {add_triangle, add_detailed_triangle},
                    {add_box, add_detailed_box}},
};

/* Forms */

static inline uint32_t
bits_of(enum field_id id)
{
    return field_max(id) << record_fields[id].shift;
}

/* The word that holds this field, without the given bits. */
static inline uint64_t
word_with(const struct record *record, enum field_id id, uint32_t without)
{
    return load_le32(record->bytes + (size_t)4 * field_word(id, record->kind)) & ~without;
}

static inline struct form_key
key_of(const struct record *record)
{
    bool has_index = record_field(record, FIELD_STRUCTURE) != STRUCTURE_UNKNOWN;
    uint64_t own = record->kind == QUERIES ? record_field(record, FIELD_MASK)
                                           : word_with(record, FIELD_KIND, 0);

    return (struct form_key){{
        word_with(record, FIELD_SITE, 0) << 32 |
            word_with(record, FIELD_STATUS, bits_of(FIELD_GEOMETRY)),
        word_with(record, FIELD_TYPE, bits_of(FIELD_INVOCATION)) << 32 | own,
        (uint64_t)record->segment->id << 2 | (uint64_t)has_index << 1 | (record->detail != NULL),
    }};
}

APART static bool
make_form(struct encoder *encoder, const struct record *record, struct form *form)
{
    const struct row_shape shape = basic_shape(record);

    form->add = add_any;
    form->packing = record_packing(encoder->join->capture, record);
    if (!record_is_valid(record) || form->packing == PACKING_UNKNOWN ||
        has_rare_fields(record, shape))
        return true;
    form->add = usual_adders[record->kind][shape.what][shape.has_detail];
    if (record->kind == CANDIDATES)
        return true;

    const struct tally *tally = tally_of(encoder, record, shape, REASON_COMPLETED);

    describe_site(encoder->join->capture, record, form);
    form->tally =
        tally ? (uint32_t)(tally - (struct tally *)encoder->totals.records[QUERIES].items) : 0;
    return tally || fail_memory(encoder->reader.error);
}

static inline bool
add_inline_records(struct encoder *encoder, enum record_kind kind)
{
    for (struct record record; reader_next(&encoder->reader, &record);) {
        record.kind = kind; /* as a constant */

        const struct form_key key = key_of(&record);
        uint64_t hash = (key.parts[0] + key.parts[1] + key.parts[2]) * UINT64_C(0x9E3779B97F4A7C15);
        struct form *form = &encoder->forms[hash >> (64 - FORM_BITS)];

        if (form->key.parts[0] != key.parts[0] || form->key.parts[1] != key.parts[1] ||
            form->key.parts[2] != key.parts[2]) {
            form->key = key;
            if (!make_form(encoder, &record, form))
                return false;
        }
        if (!form->add(encoder, form, &record))
            return false;
    }
    return true;
}

static bool
add_resolved_records(struct encoder *encoder)
{
    for (struct record record; reader_next(&encoder->reader, &record);) {
        record = reader_resolve(&encoder->reader, record);
        if (!add_any(encoder, NULL, &record))
            return false;
    }
    return true;
}

FLATTEN bool
encoder_run(struct encoder *encoder, const struct join *join, enum record_kind kind, size_t chunk,
            error_report *error)
{
    if (!btree_rows_reset(&encoder->rows, ENCODER_RECORDS, BTREE_MAX_COLUMNS))
        return fail_memory(error);
    encoder->join = join;
    encoder->ray_count = 0;
    memset(encoder->forms, 0, sizeof encoder->forms); /* since the totals may have been taken */
    reader_start(&encoder->reader, join->capture, kind, chunk, ENCODER_RECORDS, error);
    return (join->capture->pipeline ? add_resolved_records(encoder)
            : kind == QUERIES       ? add_inline_records(encoder, QUERIES)
                                    : add_inline_records(encoder, CANDIDATES)) &&
           !encoder->reader.failed;
}
