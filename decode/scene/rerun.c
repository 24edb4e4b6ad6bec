/* It goes in rounds: one thread reads some rays of one span, all threads replay them,
 * and one visits them.  So the trace's connection is never used by two at once. */
#include "decode/scene/rerun.h"

#include <stdlib.h>

#include "decode/base/keyed.h"
#include "decode/trace/ray_reader.h"

enum {
    SHARE_RAYS = 256,
    ROUND_SHARES = 64,
    ROUND_RAYS = SHARE_RAYS * ROUND_SHARES,
    FEW_RAYS = 24, /* that try every primitive in less time than a hierarchy takes to build */
};

const char *const hindrance_words[HINDRANCE_COUNT] = {
    [DOUBT_UNRECORDED] = "the build of the top level was not recorded",
    [DOUBT_SEVERAL] = "there were several top levels, and nothing says which was traced",
    [DOUBT_UNORDERED] =
        "a structure was replaced, and nothing says whether before the trace or after",
    [DOUBT_NULL] = "a null structure was bound, which every ray misses",
    [HINDRANCE_NO_SCENE] = "the capture has no scene",
    [HINDRANCE_NO_CALL] = "its call was not logged, so its mask and its structure are not known",
    [HINDRANCE_UNDEFINED] =
        "the ray's numbers or flags leave its result undefined; see `pixlog check`",
};

/* As read_sites() numbers them. */
enum { HAS_ALL_CANDIDATES = 1, NEVER_HITS = 2, HITS_TRIANGLES = 4 };

struct site_facts {
    uint32_t segment, site, unused;
    uint32_t bits;
};

struct runner {
    const struct rerun *job;
    struct stored_scene *scene;
    struct ray_reader *reader;
    sqlite3_stmt *candidates;
    struct keyed sites; /* of struct site_facts */

    /* The round */
    ARRAY(struct replayed) rays;
    ARRAY(struct report) reports;
    encounter_list found[ROUND_SHARES];
};

bool
id_list_read(id_list *ids, sqlite3_stmt *rows, error_report *error)
{
    bool ok = true;

    while (ok && sql_next(rows))
        ok = array_push(ids, sql_word(rows, 0)) || fail_memory(error);
    return sql_finish(rows, error) && ok;
}

static bool
read_sites(struct runner *runner, error_report *error)
{
    sqlite3_stmt *rows = sql_prepare(
        runner->job->db, error,
        "SELECT segment_id, site_id, (has_all_candidates IS TRUE) + 2 "
        "* (hits = 0) FROM site_segments "
        "UNION ALL SELECT segment_id, site_id, 4 FROM ray_totals WHERE outcome = 'triangle'");
    bool ok = true;

    while (ok && sql_next(rows)) {
        const uint32_t key[3] = {sql_word(rows, 0), sql_word(rows, 1)};
        struct site_facts *facts = keyed_get(&runner->sites, sizeof *facts, key, &(bool){false});

        ok = facts || fail_memory(error);
        if (facts)
            facts->bits |= sql_word(rows, 2);
    }
    return sql_finish(rows, error) && ok;
}

static int32_t
logged_integer(sqlite3_stmt *row, int column)
{
    return sqlite3_column_type(row, column) == SQLITE_NULL ? NOT_LOGGED
                                                           : sqlite3_column_int(row, column);
}

static bool
read_candidates(struct runner *runner, struct replayed *replayed, error_report *error)
{
    enum {
        INSTANCE,
        GEOMETRY,
        PRIMITIVE,
        IS_BOX,
        T,
        INSTANCE_ID,
        IS_FRONT,
        COMMITTED,
        COMMITTED_T,
        ENDED,
        IN_ANY_HIT
    };
    sqlite3_stmt *rows = runner->candidates;
    bool ok = true;

    sqlite3_bind_int64(rows, 1, replayed->id);
    for (; ok && sql_next(rows); replayed->ray.candidate_count++) {
        struct report report = {
            {sql_word(rows, INSTANCE), (uint32_t)logged_integer(rows, GEOMETRY),
             sql_word(rows, PRIMITIVE)},
            sqlite3_column_int(rows, IS_BOX),
            sql_float(rows, T),
            logged_integer(rows, INSTANCE_ID),
            logged_integer(rows, IS_FRONT),
            logged_integer(rows, COMMITTED),
            sql_float(rows, COMMITTED_T),
        };

        replayed->ray.was_ended |= sqlite3_column_int(rows, ENDED);
        replayed->ray.hit_let_it_go_on |= sqlite3_column_int(rows, IN_ANY_HIT) &&
                                          report.is_committed == true &&
                                          report.t == replayed->ray.hit.t &&
                                          report.name.instance == replayed->ray.hit.name.instance &&
                                          report.name.primitive == replayed->ray.hit.name.primitive;
        ok = array_push(&runner->reports, report) || fail_memory(error);
    }
    return (sqlite3_reset(rows) == SQLITE_OK || sql_fail(runner->job->db, error)) && ok;
}

static int32_t
logged_word(const struct stored_ray *stored, enum ray_slot slot)
{
    return ray_has(stored, slot) ? (int32_t)stored->word[slot] : NOT_LOGGED;
}

static struct logged_ray
logged_ray_of(const struct stored_ray *stored)
{
    const uint32_t *word = stored->word;
    struct logged_ray ray = {
        .t_min = float_from_bits(word[SLOT_T_MIN]),
        .t_max = ray_has(stored, SLOT_T_MAX) ? float_from_bits(word[SLOT_T_MAX]) : INFINITY,
        .mask = word[SLOT_MASK],
        .flags = word[SLOT_FLAGS],
        .has_hit = outcome_has_primitive(word[SLOT_OUTCOME]),
        .is_unread = word[SLOT_OUTCOME] >= OUTCOME_UNKNOWN,
        .hit_something = word[SLOT_OUTCOME] == OUTCOME_HIT,
        .is_of_pipeline = ray_has(stored, SLOT_MISS_INDEX),
        .reason = word[SLOT_REASON],
        .hit = {.name = {word[SLOT_INSTANCE], (uint32_t)logged_word(stored, SLOT_GEOMETRY),
                         word[SLOT_PRIMITIVE]},
                .is_box = word[SLOT_OUTCOME] == OUTCOME_PROCEDURAL,
                .t = float_from_bits(word[SLOT_T_HIT]),
                .instance_id = logged_word(stored, SLOT_INSTANCE_ID),
                .is_front = logged_word(stored, SLOT_FRONT_FACE)},
    };

    for (int axis = 0; axis < 3; axis++) {
        ray.origin[axis] = float_from_bits(word[SLOT_ORIGIN_X + axis]);
        ray.direction[axis] = float_from_bits(word[SLOT_DIR_X + axis]);
    }
    return ray;
}

static enum excuse
excuse_of(const struct replayed *replayed)
{
    if (replayed->tie->changed)
        return EXCUSE_STALE;
    if (replayed_has_bad_update(replayed))
        return EXCUSE_BAD_UPDATE;
    if (!replayed->tie->is_bound)
        return EXCUSE_PRESUMED;
    return replayed->structure->update_fault ? EXCUSE_UNCHECKED_UPDATE : EXCUSE_NONE;
}

static bool
read_ray(struct runner *runner, uint32_t id, struct replayed *replayed, error_report *error)
{
    struct stored_ray stored;

    if (!ray_read(runner->reader, id, &stored, error))
        return false;

    const struct tie *tie = stored_scene_tie(runner->scene, id, stored.word[SLOT_SITE],
                                             (uint32_t)logged_word(&stored, SLOT_STRUCTURE));

    *replayed = (struct replayed){.id = id,
                                  .segment = stored.word[SLOT_SEGMENT],
                                  .site = stored.word[SLOT_SITE],
                                  .ray = logged_ray_of(&stored),
                                  .tie = tie};
    replayed->hindrance = !tie                              ? HINDRANCE_NO_SCENE
                          : tie->doubt                      ? tie->doubt
                          : !ray_is_defined(&replayed->ray) ? HINDRANCE_UNDEFINED
                                                            : DOUBT_NONE;
    if (tie && !ray_has(&stored, SLOT_MASK))
        replayed->hindrance = HINDRANCE_NO_CALL;
    if (tie && !tie->doubt &&
        !(replayed->structure = stored_scene_structure(runner->scene, tie, error)))
        return false;
    if (!tie || replayed->hindrance)
        return true;
    replayed->excuse = excuse_of(replayed);

    const uint32_t key[3] = {replayed->segment, replayed->site};
    const struct site_facts *facts = keyed_get(&runner->sites, sizeof *facts, key, &(bool){false});
    bool is_counted = ray_has(&stored, SLOT_CANDIDATES);

    if (!facts)
        return fail_memory(error);
    replayed->ray.has_all_candidates =
        is_counted && facts->bits & HAS_ALL_CANDIDATES && !replayed->ray.is_of_pipeline;
    replayed->ray.may_skip_triangles = !(facts->bits & HITS_TRIANGLES);
    replayed->reach = facts->bits & NEVER_HITS ? REPLAY_LINE : runner->job->reach;
    return (is_counted && !stored.word[SLOT_CANDIDATES]) ||
           read_candidates(runner, replayed, error);
}

static bool
read_round(struct runner *runner, const uint32_t *ids, size_t most, error_report *error)
{
    const struct tie *tie = NULL;

    stored_scene_trim(runner->scene);
    runner->rays.count = runner->reports.count = 0;
    if (!array_reserve(&runner->rays, most) || !array_reserve(&runner->reports, 1))
        return fail_memory(error);
    for (size_t i = 0;
         i < most && (!tie || (ids[i] >= tie->first_query && ids[i] <= tie->last_query)); i++) {
        struct replayed *replayed = &runner->rays.items[runner->rays.count++];

        if (!read_ray(runner, ids[i], replayed, error))
            return false;
        tie = replayed->tie;
    }

    struct report *reports = runner->reports.items;

    array_for (struct replayed, replayed, &runner->rays) {
        replayed->ray.candidates = reports;
        reports += replayed->ray.candidate_count;
    }
    return true;
}

static bool
replay_share(void *shared, void *worker, size_t share, error_report *error)
{
    struct runner *runner = shared;
    encounter_list found = runner->found[share]; /* a copy, since neighbours share a cache line */
    size_t end = min_size((share + 1) * SHARE_RAYS, runner->rays.count);
    bool ok = true;

    (void)worker;
    found.count = 0;
    for (size_t i = share * SHARE_RAYS; ok && i < end; i++) {
        struct replayed *replayed = &runner->rays.items[i];
        size_t before = found.count;

        ok = replayed->hindrance ||
             replay(replayed->structure, &replayed->ray, replayed->reach, &found, error);
        replayed->count = found.count - before;
    }
    runner->found[share] = found;
    return ok;
}

static bool
run_round(struct runner *runner, error_report *error)
{
    const struct rerun *job = runner->job;
    const struct parallel_job shares = {.items = (runner->rays.count + SHARE_RAYS - 1) / SHARE_RAYS,
                                        .shared = runner,
                                        .work = replay_share};

    if (!parallel_run(&shares, (struct parallel_plan){.threads = job->plan.threads}, error))
        return false;
    for (size_t i = 0, place = 0; i < runner->rays.count; i++) {
        struct replayed *replayed = &runner->rays.items[i];

        place = i % SHARE_RAYS ? place : 0;
        replayed->encounters = replayed->count ? runner->found[i / SHARE_RAYS].items + place : NULL;
        place += replayed->count;
        if (!job->visit(job->user, replayed, error))
            return false;
    }
    return true;
}

static bool
run_rounds(struct runner *runner, error_report *error)
{
    const struct rerun *job = runner->job;
    size_t count = job->queries.count;

    for (size_t done = 0; done < count; done += runner->rays.count) {
        double fraction = (double)done / (double)count;

        if ((job->plan.observer &&
             !observer_progress(job->plan.observer, parallel_part(job->plan, fraction, 1).from,
                                error)) ||
            !read_round(runner, job->queries.items + done, min_size(count - done, ROUND_RAYS),
                        error) ||
            !run_round(runner, error))
            return false;
    }
    return true;
}

bool
rerun(const struct rerun *job, error_report *error)
{
    struct runner runner = {.job = job};
    bool ok =
        (runner.reader = ray_reader_open(job->db, error)) &&
        (runner.scene = stored_scene_open(job->db, job->queries.count > FEW_RAYS, error)) &&
        (runner.candidates = sql_prepare(
             job->db, error,
             "SELECT instance, geometry, primitive, kind = 'procedural', t, instance_id, "
             "front_face, committed, iif(shader_id IS NULL, committed_t, t), "
             "decision = 'ended', hit_kind IS NOT NULL FROM candidates WHERE query_id = ?")) &&
        read_sites(&runner, error) && run_rounds(&runner, error) &&
        sql_script(job->db, "COMMIT", error);

    for (size_t i = 0; i < ROUND_SHARES; i++)
        free(runner.found[i].items);
    free(runner.rays.items);
    free(runner.reports.items);
    keyed_release(&runner.sites);
    sqlite3_finalize(runner.candidates);
    stored_scene_close(runner.scene);
    ray_reader_close(runner.reader);
    return ok;
}
