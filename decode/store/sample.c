#include "decode/store/sample.h"

#include <stdlib.h>

#include "decode/base/sort.h"
#include "decode/store/row.h"
#include "decode/trace/span.h"

enum { SAMPLE_COLUMNS = 4, MOST_HELD = 2 * SAMPLE_SIZE };

struct site_sample {
    ARRAY(struct sort_item) rays; /* hashes and IDs */
    uint64_t limit;               /* no hash from here on can make it */
};

struct sampler {
    struct store *store;
    struct btree_rows rows;
    uint32_t segment;
    uint32_t first_held; /* the ID of the first record in `block`, or 0 */
    uint8_t block[READER_BLOCK_RECORDS * QUERY_BYTES];
    ARRAY(struct site_sample) sites;    /* by ID, up to the greatest so far */
    ARRAY(struct sort_item) used_sites; /* in the segment */
    struct sort_item spare[MOST_HELD];
};

struct sampler *
sampler_create(struct store *store)
{
    struct sampler *sampler = calloc(1, sizeof *sampler);

    if (sampler)
        sampler->store = store;
    return sampler;
}

void
sampler_free(struct sampler *sampler)
{
    if (!sampler)
        return;
    array_for (struct site_sample, site, &sampler->sites)
        free(site->rays.items);
    free(sampler->sites.items);
    free(sampler->used_sites.items);
    btree_rows_free(&sampler->rows);
    free(sampler);
}

static void
keep_least(struct sampler *sampler, struct site_sample *site)
{
    sort_by_key(site->rays.items, sampler->spare, site->rays.count);
    site->rays.count = min_size(site->rays.count, SAMPLE_SIZE);
    site->limit = site->rays.items[site->rays.count - 1].key;
}

/* One read of a small segment is quicker than one for each sampled ray. */
static bool
hold_if_small(struct sampler *sampler, error_report *error)
{
    const struct segment *segment = &sampler->store->capture->segments.items[sampler->segment - 1];
    uint32_t before = sampler->segment > 1 ? segment[-1].end[QUERIES] : 0;
    uint32_t count = segment->end[QUERIES] - before;

    sampler->first_held = count <= READER_BLOCK_RECORDS ? before + 1 : 0;
    return !sampler->first_held ||
           records_fetch(segment->log, QUERIES, before + 1, count, sampler->block, error);
}

_Static_assert(SPAN_RAYS <= 2 * AIM_LEAST_LINES, "the rays read for aims also give the size");

static void
take_ray(const struct capture *capture, const struct record *query, struct aim_line *line,
         struct span_ray *ray)
{
    struct thread thread = record_thread(capture, query);

    *line = (struct aim_line){.x = thread.x, .y = thread.y};
    for (unsigned axis = 0; axis < 3; axis++) {
        line->origin[axis] = ray->origin[axis] = record_float(query, FIELD_ORIGIN_X + axis);
        line->direction[axis] = ray->direction[axis] = record_float(query, FIELD_DIR_X + axis);
    }
    ray->t_hit = float_if_known(query, basic_shape(query), FIELD_T_HIT);
}

/* Finds the aims and the size.  Small groups get fewer reads, so that many of them do not slow
 * decoding. */
static bool
survey_site(const struct sampler *sampler, uint32_t id, error_report *error)
{
    const struct site_sample *site = &sampler->sites.items[id];
    struct store *store = sampler->store;
    size_t count = min_size(site->rays.count,
                            min_size(2 * AIM_LEAST_LINES + site->rays.count / 32, AIM_MOST_LINES));
    uint8_t bytes[QUERY_BYTES];
    struct record query = {.bytes = bytes,
                           .kind = QUERIES,
                           .segment = &store->capture->segments.items[sampler->segment - 1]};
    struct aim_line lines[AIM_MOST_LINES];
    struct span_ray rays[AIM_MOST_LINES];
    struct aim aims[AIM_MOST_POINTS];

    for (size_t i = 0; i < count; i++) {
        uint32_t query_id = site->rays.items[i].index;

        if (sampler->first_held)
            query.bytes = sampler->block + (size_t)(query_id - sampler->first_held) * QUERY_BYTES;
        else if (!records_fetch(query.segment->log, QUERIES, query_id, 1, bytes, error))
            return false;
        take_ray(store->capture, &query, &lines[i], &rays[i]);
    }
    for (size_t i = count >= AIM_LEAST_LINES ? aims_find(lines, count, aims) : 0; i-- > 0;) {
        aims[i].segment = sampler->segment;
        aims[i].site = id;
        if (!array_push(&store->aims, aims[i]))
            return fail_memory(error);
    }

    struct site_segment *group = keyed_get(&store->site_segments, sizeof *group,
                                           (uint32_t[]){sampler->segment, id, 0}, &(bool){false});

    if (group)
        group->size = span_size(rays, count);
    return group || fail_memory(error);
}

static bool
write_site(struct sampler *sampler, uint32_t id, error_report *error)
{
    struct site_sample *site = &sampler->sites.items[id];

    keep_least(sampler, site);
    if (!survey_site(sampler, id, error))
        return false;
    if (!btree_rows_reset(&sampler->rows, site->rays.count, SAMPLE_COLUMNS))
        return fail_memory(error);
    for (size_t rank = 0; rank < site->rays.count; rank++) {
        struct btree_row row = btree_index_row(&sampler->rows, SAMPLE_COLUMNS);

        btree_integer(&row, sampler->segment);
        btree_integer(&row, id);
        btree_integer(&row, (int64_t)rank);
        btree_integer(&row, site->rays.items[rank].index);
        btree_end_row(&sampler->rows, row);
    }
    free(site->rays.items); /* or memory would grow with the sites of all segments */
    *site = (struct site_sample){0};
    return btree_append(sampler->store->trees[TREE_SAMPLE], &sampler->rows, error);
}

bool
sampler_finish(struct sampler *sampler, error_report *error)
{
    size_t count = sampler->used_sites.count;

    if (!count)
        return true;
    if (!(array_reserve(&sampler->used_sites, 2 * count) || fail_memory(error)) ||
        !hold_if_small(sampler, error))
        return false;
    sort_by_key(sampler->used_sites.items, sampler->used_sites.items + count, count);
    array_for (const struct sort_item, used, &sampler->used_sites) {
        if (!write_site(sampler, (uint32_t)used->key, error))
            return false;
    }
    sampler->used_sites.count = 0;
    return true;
}

bool
sampler_offer(struct sampler *sampler, const struct sampled_ray *rays, size_t count,
              error_report *error)
{
    for (const struct sampled_ray *ray = rays; ray < rays + count; ray++) {
        if (ray->segment != sampler->segment && !sampler_finish(sampler, error))
            return false;
        sampler->segment = ray->segment;
        while (sampler->sites.count <= ray->site) {
            if (!array_push(&sampler->sites, (struct site_sample){0}))
                return fail_memory(error);
        }

        struct site_sample *site = &sampler->sites.items[ray->site];

        if (!site->rays.count) {
            if (!array_push(&sampler->used_sites, (struct sort_item){ray->site, 0}))
                return fail_memory(error);
            site->limit = UINT64_MAX;
        }
        if (ray->hash >= site->limit)
            continue;
        if (!array_push(&site->rays, (struct sort_item){ray->hash, ray->id}))
            return fail_memory(error);
        if (site->rays.count == MOST_HELD)
            keep_least(sampler, site);
    }
    return true;
}
