#include "decode/store/sample.h"

#include <stdlib.h>

#include "decode/base/sort.h"
#include "decode/trace/columns.h"

enum { SAMPLE_COLUMNS = 4, MOST_HELD = 2 * SAMPLE_SIZE };

struct site_sample {
    ARRAY(struct sort_item) rays; /* hashes and IDs */
    uint64_t limit;               /* no hash from here on can make it */
};

struct sampler {
    struct store *store;
    struct btree_rows rows;
    uint32_t segment;
    size_t site_count;
    struct sort_item used_sites[SITE_ID_COUNT], spare[SITE_ID_COUNT];
    struct site_sample sites[SITE_ID_COUNT];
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
    for (size_t i = 0; i < sampler->site_count; i++)
        free(sampler->sites[sampler->used_sites[i].key].rays.items);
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

/* Small groups get fewer reads, so that many of them do not slow decoding. */
static bool
add_aims(const struct sampler *sampler, uint32_t id, error_report *error)
{
    const struct site_sample *site = &sampler->sites[id];
    const struct capture *capture = sampler->store->capture;
    size_t count = min_size(site->rays.count,
                            min_size(2 * AIM_LEAST_LINES + site->rays.count / 32, AIM_MOST_LINES));
    uint8_t bytes[QUERY_BYTES];
    const struct record query = {
        .bytes = bytes, .kind = QUERIES, .segment = &capture->segments.items[sampler->segment - 1]};
    struct aim_line lines[AIM_MOST_LINES];
    struct aim aims[AIM_MOST_POINTS];

    for (size_t i = 0; count >= AIM_LEAST_LINES && i < count; i++) {
        if (!records_fetch(query.segment->log, QUERIES, site->rays.items[i].index, 1, bytes, error))
            return false;

        struct thread thread = record_thread(capture, &query);

        lines[i] = (struct aim_line){.x = thread.x, .y = thread.y};
        for (unsigned axis = 0; axis < 3; axis++) {
            lines[i].origin[axis] = record_float(&query, FIELD_ORIGIN_X + axis);
            lines[i].direction[axis] = record_float(&query, FIELD_DIR_X + axis);
        }
    }
    for (size_t i = count >= AIM_LEAST_LINES ? aims_find(lines, count, aims) : 0; i-- > 0;) {
        aims[i].segment = sampler->segment;
        aims[i].site = id;
        if (!array_push(&sampler->store->aims, aims[i]))
            return fail_memory(error);
    }
    return true;
}

static bool
write_site(struct sampler *sampler, uint32_t id, error_report *error)
{
    struct site_sample *site = &sampler->sites[id];

    keep_least(sampler, site);
    if (!add_aims(sampler, id, error))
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
    free(site->rays.items);
    *site = (struct site_sample){0};
    return btree_append(sampler->store->trees[TREE_SAMPLE], &sampler->rows, error);
}

bool
sampler_finish(struct sampler *sampler, error_report *error)
{
    sort_by_key(sampler->used_sites, sampler->spare, sampler->site_count);
    for (size_t i = 0; i < sampler->site_count; i++) {
        if (!write_site(sampler, (uint32_t)sampler->used_sites[i].key, error))
            return false;
    }
    sampler->site_count = 0;
    return true;
}

bool
sampler_offer(struct sampler *sampler, const struct sampled_ray *rays, size_t count,
              error_report *error)
{
    for (const struct sampled_ray *ray = rays; ray < rays + count; ray++) {
        struct site_sample *site = &sampler->sites[ray->site];

        if (ray->segment != sampler->segment && !sampler_finish(sampler, error))
            return false;
        sampler->segment = ray->segment;
        if (!site->rays.count) {
            sampler->used_sites[sampler->site_count++].key = ray->site;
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
