#include "decode/analysis/diff/walk.h"

#include <stdlib.h>

#include "decode/analysis/scan.h"
#include "decode/base/parallel.h"

enum { RANGE_RAYS = 1 << 15 };

/* The thread index gives both in its order. */
#define AFTER "FROM queries WHERE x IS NOT NULL AND (x, y) > (?1, ?2)"

struct thread_place {
    int64_t x, y;
};

struct walk {
    struct pixlog_analysis *const *traces;
    const struct matcher *matcher;
    struct changes *changes;

    /* A bit for each ID; NULL if all are.  The filter must not disturb the matching. */
    struct chosen_rays {
        uint8_t *bits;
        uint32_t last_id;
    } chosen[SIDES];

    sqlite3_stmt *skip[SIDES];
    struct thread_place done, last;
    uint64_t rays_done, rays;
};

struct worker {
    struct thread_place after, until;
    struct matcher matcher;
    struct half {
        sqlite3 *db;
        sqlite3_stmt *ids;
        struct ray_reader *reader;
        ARRAY(struct sort_item) order;
        ARRAY(struct stored_ray) rays;
        ARRAY(bool) is_chosen;
    } halves[SIDES];
};

static bool
is_before(struct thread_place a, struct thread_place b)
{
    return a.x < b.x || (a.x == b.x && a.y < b.y);
}

static void
bind_place(sqlite3_stmt *statement, int first, struct thread_place place)
{
    sqlite3_bind_int64(statement, first, place.x);
    sqlite3_bind_int64(statement, first + 1, place.y);
}

/* A failure makes the range longer, and the worker meets it again. */
static bool
next_range(void *shared, void *own)
{
    struct walk *walk = shared;
    struct worker *worker = own;

    worker->after = walk->done;
    worker->until = walk->last;
    for (enum side side = 0; side < SIDES; side++) {
        bind_place(walk->skip[side], 1, walk->done);
        if (sql_next(walk->skip[side])) {
            struct thread_place place = {sqlite3_column_int64(walk->skip[side], 0),
                                         sqlite3_column_int64(walk->skip[side], 1)};

            worker->until = is_before(place, worker->until) ? place : worker->until;
        }
        sqlite3_reset(walk->skip[side]);
    }
    walk->done = worker->until;
    return is_before(worker->after, worker->until);
}

static void
forget(struct stored_ray *ray, enum ray_slot slot)
{
    ray->known &= ~(UINT64_C(1) << slot);
    ray->word[slot] = 0;
}

/* Takes out what is another in each run. */
static void
make_comparable(const struct pairing *pairing, enum side side, struct stored_ray *ray)
{
    uint32_t *shader = &ray->word[SLOT_SHADER];

    if (pairing->sides[side].sites[(uint16_t)ray->word[SLOT_SITE]].logs_address)
        forget(ray, SLOT_STRUCTURE);
    if (ray_has(ray, SLOT_SHADER) &&
        !(*shader = pairing->sides[side].shader_keys[(uint16_t)*shader]))
        forget(ray, SLOT_SHADER);
}

static bool
load_half(const struct walk *walk, struct worker *worker, enum side side, error_report *error)
{
    const struct chosen_rays *chosen = &walk->chosen[side];
    struct half *half = &worker->halves[side];
    bool ok = true;

    if (!half->db && (!(half->db = analysis_connect(walk->traces[side], error)) ||
                      !(half->reader = ray_reader_open(half->db, error)) ||
                      !(half->ids = sql_prepare(half->db, error,
                                                "SELECT id " AFTER
                                                " AND (x, y) <= (?3, ?4) ORDER BY x, y, z, id"))))
        return false;
    bind_place(half->ids, 1, worker->after);
    bind_place(half->ids, 3, worker->until);
    for (half->order.count = 0; ok && sql_next(half->ids);) {
        const struct sort_item item = {(uint32_t)sqlite3_column_int64(half->ids, 0),
                                       (uint32_t)half->order.count};

        ok = array_push(&half->order, item);
    }

    size_t count = half->rays.count = half->order.count;

    if (sqlite3_reset(half->ids) != SQLITE_OK)
        return sql_fail(half->db, error);
    if (!ok || !array_reserve(&half->order, 2 * count) || !array_reserve(&half->rays, count) ||
        !array_reserve(&half->is_chosen, count))
        return fail_memory(error);
    sort_by_key(half->order.items, half->order.items + count, count);
    array_for (const struct sort_item, item, &half->order) {
        struct stored_ray *ray = &half->rays.items[item->index];

        if (!ray_read(half->reader, (uint32_t)item->key, ray, error))
            return false;
        make_comparable(walk->matcher->pairing, side, ray);
        if (side == SIDE_B && walk->matcher->instances)
            instance_maps_apply(walk->matcher->instances, ray);
        if (chosen->bits)
            half->is_chosen.items[item->index] =
                item->key <= chosen->last_id && chosen->bits[item->key / 8] >> item->key % 8 & 1;
    }
    return true;
}

static uint64_t
place_of(const struct half *half, size_t index)
{
    const uint32_t *word = index < half->rays.count ? half->rays.items[index].word : NULL;

    return word ? (uint64_t)word[SLOT_X] << 31 | word[SLOT_Y] : UINT64_MAX;
}

static bool
match_range(void *shared, void *own, size_t range, error_report *error)
{
    const struct walk *walk = shared;
    struct worker *worker = own;
    size_t next[SIDES] = {0};

    (void)range;
    if (!worker->matcher.pairing)
        worker->matcher = *walk->matcher;
    worker->matcher.matches.count = 0;
    if (!load_half(walk, worker, SIDE_A, error) || !load_half(walk, worker, SIDE_B, error))
        return false;
    for (;;) {
        uint64_t in_a = place_of(&worker->halves[SIDE_A], next[SIDE_A]),
                 in_b = place_of(&worker->halves[SIDE_B], next[SIDE_B]);
        uint64_t place = in_a < in_b ? in_a : in_b;
        struct ray_span spans[SIDES];

        if (place == UINT64_MAX)
            return true;
        for (enum side side = 0; side < SIDES; side++) {
            spans[side] = (struct ray_span){worker->halves[side].rays.items + next[side], 0};
            for (; place_of(&worker->halves[side], next[side]) == place; next[side]++)
                spans[side].count++;
        }
        if (!match_thread(&worker->matcher, spans))
            return fail_memory(error);
    }
}

static bool
is_chosen(const struct walk *walk, const struct worker *worker, const struct match *match,
          enum side side)
{
    const struct half *half = &worker->halves[side];

    return match->rays[side] && (!walk->chosen[side].bits ||
                                 half->is_chosen.items[match->rays[side] - half->rays.items]);
}

static bool
count_range(void *shared, void *own, size_t range, error_report *error)
{
    struct walk *walk = shared;
    const struct worker *worker = own;

    (void)range;
    array_for (const struct match, match, &worker->matcher.matches) {
        if ((is_chosen(walk, worker, match, SIDE_A) || is_chosen(walk, worker, match, SIDE_B)) &&
            !changes_add(walk->changes, match, error))
            return false;
    }
    walk->rays_done += worker->halves[SIDE_A].rays.count + worker->halves[SIDE_B].rays.count;
    return observer_progress(&walk->traces[SIDE_A]->observer,
                             (double)walk->rays_done / (double)(walk->rays + 1), error);
}

static void
release_worker(void *own)
{
    struct worker *worker = own;

    matcher_release(&worker->matcher);
    for (struct half *half = worker->halves; half < worker->halves + SIDES; half++) {
        sqlite3_finalize(half->ids);
        ray_reader_close(half->reader);
        sqlite3_close(half->db);
        free(half->order.items);
        free(half->rays.items);
        free(half->is_chosen.items);
    }
}

/* Between merges, a part holds no more rows than a range of a scan. */
struct id_list {
    uint32_t count, ids[SCAN_RANGE_IDS];
};

static void
add_id(const void *shared, void *part, sqlite3_value **row)
{
    struct id_list *list = part;

    (void)shared;
    list->ids[list->count++] = (uint32_t)sqlite3_value_int64(row[0]);
}

static bool
mark_ids(void *shared, void *part, error_report *error)
{
    const struct chosen_rays *chosen = shared;
    struct id_list *list = part;

    (void)error;
    while (list->count) {
        uint32_t id = list->ids[--list->count];

        if (id <= chosen->last_id)
            chosen->bits[id / 8] |= (uint8_t)(1 << id % 8);
    }
    return true;
}

static bool
start_side(struct walk *walk, enum side side, error_report *error)
{
    struct pixlog_analysis *trace = walk->traces[side];
    struct chosen_rays *chosen = &walk->chosen[side];
    int64_t last_id;

    if (!sql_integer(trace->db, &last_id, error, "SELECT max(id) FROM queries") ||
        !(walk->skip[side] =
              sql_prepare(trace->db, error, "SELECT x, y " AFTER " ORDER BY x, y LIMIT 1 OFFSET %d",
                          RANGE_RAYS)))
        return false;
    walk->rays += chosen->last_id = (uint32_t)last_id;
    if (!is_condition(trace->chosen.where) && !is_condition(trace->chosen.thread))
        return true;
    return ((chosen->bits = calloc(chosen->last_id / 8 + 1, 1)) || fail_memory(error)) &&
           pixlog_scan(
               trace, "queries", "id",
               &(struct pixlog_scanner){chosen, sizeof(struct id_list), add_id, mark_ids, NULL},
               error);
}

bool
walk_traces(struct pixlog_analysis *const traces[SIDES], const struct matcher *matcher,
            struct changes *changes, error_report *error)
{
    const uint32_t *thread = traces[SIDE_A]->thread;
    struct walk walk = {.traces = traces,
                        .matcher = matcher,
                        .changes = changes,
                        .done = {-1, 0},
                        .last = {INT64_MAX, 0}};
    const struct parallel_job job = {
        .items = SIZE_MAX,
        .shared = &walk,
        .fetch = next_range,
        .work = match_range,
        .finish = count_range,
        .worker_size = sizeof(struct worker),
        .release = release_worker,
    };

    if (is_condition(traces[SIDE_A]->chosen.thread)) {
        walk.done = (struct thread_place){thread[0], (int64_t)thread[1] - 1};
        walk.last = (struct thread_place){thread[0], thread[1]};
    }

    bool ok = start_side(&walk, SIDE_A, error) && start_side(&walk, SIDE_B, error) &&
              parallel_run(&job, (struct parallel_plan){0}, error);

    for (enum side side = 0; side < SIDES; side++) {
        sqlite3_finalize(walk.skip[side]);
        free(walk.chosen[side].bits);
    }
    return ok;
}
