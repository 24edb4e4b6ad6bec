/* Replays rays as the trace is written, and stores what the rules need to know of that.  So those
 * rules are SQL like the others, and any SQLite shows their findings. */
#include <stdlib.h>

#include "decode/scene/passages.h"
#include "decode/store/store.h"

enum {
    MOST_REPLAYED = 1 << 17, /* with more rays than this, it takes those of query_samples */
    LEAST_SAMPLE = 16,       /* of each site in each segment */
    LEAST_INVERTED = 4,      /* rays that make a geometry inside out, if they are 9 in 10 */
};

struct site_count {
    uint32_t site, unused[2];
    uint32_t tried, replayed, sure;
};

/* Of rays that cull back faces, come from outside an instance and hit one of its geometries. */
struct facing_count {
    struct facing_key {
        uint32_t instance, geometry;
        uint16_t site, structure; /* enough of its ID to tell it from the others of a span */
    } key;
    uint32_t structure_id, hits, inverted;
};

struct inverted_ray {
    uint32_t id;
    size_t facing; /* a place in `facings` */
};

struct review {
    const struct store *store;
    struct insert counts, obstacles, notes;
    enum api api;

    /* Since the segment changed, or the structure from one span to the next */
    uint32_t segment, span, structure_id;
    struct keyed sites, passages, facings;
    ARRAY(struct inverted_ray) inverted;
};

static void
insert_note(struct review *review, uint32_t query, uint32_t structure_id, uint32_t instance,
            uint32_t geometry, const char *unexplained, bool has_excuse)
{
    insert_integer(&review->notes, query);
    insert_integer(&review->notes, structure_id);
    insert_integer(&review->notes, instance);
    insert_integer(&review->notes, geometry);
    insert_string(&review->notes, unexplained);
    insert_integer(&review->notes, has_excuse);
}

static void
flush(struct review *review)
{
    keyed_for (const struct site_count, count, &review->sites) {
        insert_integer(&review->counts, review->segment);
        insert_integer(&review->counts, count->site);
        insert_integer(&review->counts, count->tried);
        insert_integer(&review->counts, count->replayed);
        insert_integer(&review->counts, count->sure);
    }
    array_for (const struct inverted_ray, ray, &review->inverted) {
        const struct facing_count *count =
            (struct facing_count *)review->facings.items + ray->facing;

        if (count->inverted >= LEAST_INVERTED &&
            10 * (uint64_t)count->inverted >= 9 * (uint64_t)count->hits)
            insert_note(review, ray->id, count->structure_id, count->key.instance,
                        count->key.geometry, NULL, false);
    }
    passages_flush(&review->passages, review->segment, review->api, &review->obstacles);
    keyed_clear(&review->sites);
    keyed_clear(&review->facings);
    review->inverted.count = 0;
}

/* The first that the ray met of the geometry that it hit. */
static const struct encounter *
near_side(const struct replayed *replayed)
{
    const struct primitive_name *hit = &replayed->ray.hit.name;

    for (size_t i = 0; i < replayed->count; i++) {
        const struct encounter *met = &replayed->encounters[i];

        if (met->name.instance == hit->instance && met->name.geometry == hit->geometry)
            return met;
    }
    return NULL;
}

static bool
count_facing(struct review *review, const struct replayed *replayed)
{
    const struct logged_ray *ray = &replayed->ray;
    const struct encounter *met =
        ray->has_hit && !ray->hit.is_box && ray->flags & RAY_CULL_BACK ? near_side(replayed) : NULL;
    const struct line way = ray_way(ray);

    if (!met || (met->cause != CAUSE_HIT && met->cause != CAUSE_CULLS_BACK) ||
        !instance_is_entered(&replayed->structure->instances.items[met->name.instance], &way))
        return true;

    const struct facing_key key = {met->name.instance, met->name.geometry, (uint16_t)replayed->site,
                                   (uint16_t)review->structure_id};
    struct facing_count *count = keyed_get(&review->facings, sizeof *count, &key, &(bool){false});

    if (!count)
        return false;
    count->structure_id = review->structure_id;
    count->hits++;
    count->inverted += met->cause == CAUSE_CULLS_BACK;
    return met->cause == CAUSE_HIT ||
           array_push(
               &review->inverted,
               (struct inverted_ray){
                   replayed->id, (size_t)(count - (struct facing_count *)review->facings.items)});
}

static void
note_contradiction(struct review *review, const struct replayed *replayed)
{
    for (size_t i = 0; i < replayed->count; i++) {
        const struct encounter *met = &replayed->encounters[i];
        char reason[CAUSE_TEXT_BYTES];

        if (cause_verdict(met->cause) == VERDICT_UNEXPLAINED) {
            cause_describe(reason, review->api, met->cause, 0, 0, replayed->excuse);
            insert_note(review, replayed->id, review->structure_id, met->name.instance,
                        met->name.geometry, reason, replayed->excuse);
            return;
        }
    }
}

/* In a structure that is stale or illegally updated, a driver may find anything. */
static bool
review_ray(struct review *review, const struct replayed *replayed, error_report *error)
{
    uint32_t structure_id = replayed->tie ? replayed->tie->structure_id : 0;
    uint32_t span = replayed->tie ? replayed->tie->first_query : 0;

    if (replayed->segment != review->segment ||
        (structure_id != review->structure_id && span != review->span))
        flush(review);
    review->segment = replayed->segment;
    review->span = span;
    review->structure_id = structure_id;

    struct site_count *count = keyed_get(&review->sites, sizeof *count,
                                         (const uint32_t[3]){replayed->site}, &(bool){false});

    if (!count)
        return fail_memory(error);
    count->tried++;
    if (!replayed->tie || replayed->hindrance || replayed->tie->changed ||
        replayed_has_bad_update(replayed))
        return true;
    count->replayed++;
    count->sure += !replayed->structure->unknown_count;
    note_contradiction(review, replayed);
    return (count_facing(review, replayed) || fail_memory(error)) &&
           passages_add(&review->passages, replayed, false, error);
}

/* A failed insert may have rolled back the transaction that the rays are read in. */
static bool
visit(void *user, const struct replayed *replayed, error_report *error)
{
    struct review *review = user;

    return review_ray(review, replayed, error) &&
           store_check_insert(review->store, &review->counts, error) &&
           store_check_insert(review->store, &review->obstacles, error) &&
           store_check_insert(review->store, &review->notes, error);
}

static sqlite3_stmt *
choose_rays(const struct store *store, sqlite3 *db, error_report *error)
{
    if (store->capture->length[QUERIES] <= MOST_REPLAYED)
        return sql_prepare(db, error, "SELECT id FROM query_log ORDER BY id");
    return sql_prepare(db, error,
                       "SELECT query_id FROM query_samples WHERE rank < "
                       "(SELECT max(%d / count(*), %d) FROM site_segments) ORDER BY query_id",
                       MOST_REPLAYED, LEAST_SAMPLE);
}

bool
store_replay(const struct store *store, sqlite3 *db, struct parallel_plan plan, error_report *error)
{
    struct review review = {.store = store,
                            .counts.db = db,
                            .obstacles.db = db,
                            .notes.db = db,
                            .api = side_tables_api(&store->capture->tables)};
    struct rerun job = {
        .db = db, .reach = REPLAY_WAY, .plan = plan, .visit = visit, .user = &review};

    insert_into(&review.counts, "pixlog_replay");
    insert_into(&review.obstacles, "pixlog_obstacle");
    insert_into(&review.notes, "pixlog_replay_note");

    bool ok = id_list_read(&job.queries, choose_rays(store, db, error), error) &&
              rerun(&job, error) && sql_begin(db, error);

    if (ok)
        flush(&review);
    ok = store_finish_insert(store, &review.counts, ok, error);
    ok = store_finish_insert(store, &review.obstacles, ok, error);
    ok = store_finish_insert(store, &review.notes, ok, error);
    ok = ok && sql_script(db, "COMMIT", error);
    keyed_release(&review.sites);
    keyed_release(&review.passages);
    keyed_release(&review.facings);
    free(review.inverted.items);
    free(job.queries.items);
    return ok;
}
