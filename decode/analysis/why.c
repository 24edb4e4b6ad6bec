/* Gives schema/analysis/why.sql and passages.sql the replay of the chosen rays. */
#include <stdlib.h>

#include "decode/analysis/analysis.h"
#include "decode/base/number.h"
#include "decode/scene/nearest.h"
#include "decode/scene/passages.h"
#include "decode/trace/columns.h"
#include "decode/trace/views.h"

struct id_part {
    id_list ids;
    bool has_failed;
};

static void
add_id(const void *shared, void *own, sqlite3_value **row)
{
    struct id_part *part = own;

    (void)shared;
    part->has_failed |= !array_push(&part->ids, (uint32_t)sqlite3_value_int64(row[0]));
}

static bool
merge_ids(void *shared, void *own, error_report *error)
{
    struct id_part *part = own;
    id_list *all = shared;

    if (part->has_failed || !array_reserve(all, all->count + part->ids.count))
        return fail_memory(error);
    array_for (const uint32_t, id, &part->ids)
        all->items[all->count++] = *id;
    part->ids.count = 0;
    return true;
}

static void
release_ids(void *part)
{
    free(((struct id_part *)part)->ids.items);
}

static bool
rerun_chosen(struct pixlog_analysis *analysis, struct rerun job, error_report *error)
{
    const struct pixlog_scanner scanner = {&job.queries, sizeof(struct id_part), add_id, merge_ids,
                                           release_ids};

    job.db = analysis->db;
    job.plan = (struct parallel_plan){0, &analysis->observer, 0, 1};

    bool ok = pixlog_scan(analysis, "queries", "id", &scanner, error) && rerun(&job, error);

    free(job.queries.items);
    return ok;
}

/* One ray at a time */

struct explainer {
    struct insert rays, crossings;
    enum api api;
    bool finds_nearest;
};

static void
insert_name(struct insert *insert, bool is_known, struct primitive_name name)
{
    insert_integer_if(insert, is_known, name.instance);
    insert_integer_if(insert, is_known, name.geometry);
    insert_integer_if(insert, is_known, name.primitive);
}

static void
insert_crossing(struct insert *insert, enum api api, const struct replayed *replayed,
                const struct encounter *met)
{
    char reason[CAUSE_TEXT_BYTES];

    cause_describe(reason, api, met->cause, replayed_mask(replayed, met), replayed->ray.mask,
                   replayed->excuse);
    insert_integer(insert, replayed->id);
    insert_integer(insert, replayed->tie->structure_id);
    insert_name(insert, true, met->name);
    insert_real_if(insert, encounter_has_t(met), decimal_of_float(finite_float(met->t)));
    insert_string(insert, verdict_words[cause_verdict(met->cause)]);
    insert_string(insert, reason);
    insert_string(insert, outcome_words[met->is_box ? OUTCOME_PROCEDURAL : OUTCOME_TRIANGLE]);
    insert_integer_if(insert, !met->is_box && met->crossing.is_sure, met->is_front);
}

/* Only for a ray that met nothing but the surface that it starts from. */
static bool
find_nearest(const struct replayed *replayed, struct approach *nearest, error_report *error)
{
    struct line way = ray_way(&replayed->ray);

    for (size_t i = 0; i < replayed->count; i++) {
        const struct encounter *met = &replayed->encounters[i];

        if (met->cause == CAUSE_AT_T_MIN)
            way.from = lesser(greater(way.from, met->crossing.latest), way.to);
        else if (met->cause != CAUSE_BEFORE_T_MIN && met->cause != CAUSE_BEYOND_T_MAX)
            return true;
    }
    return structure_nearest(replayed->structure, &way, nearest, error);
}

static bool
explain_ray(void *user, const struct replayed *replayed, error_report *error)
{
    struct explainer *explainer = user;
    struct insert *insert = &explainer->rays;
    struct approach nearest = {.gap = INFINITY};
    bool is_replayed = replayed->structure && !replayed->hindrance;

    if (is_replayed && explainer->finds_nearest && !find_nearest(replayed, &nearest, error))
        return false;
    for (size_t i = 0; i < replayed->count; i++)
        insert_crossing(&explainer->crossings, explainer->api, replayed, &replayed->encounters[i]);
    insert_integer(insert, replayed->id);
    insert_integer_if(insert, replayed->structure,
                      replayed->structure ? replayed->tie->structure_id : 0);
    insert_string(insert, hindrance_words[replayed->hindrance]);
    insert_integer_if(insert, is_replayed, is_replayed && replayed->tie->changed);
    insert_integer_if(insert, is_replayed, is_replayed ? replayed->structure->unknown_count : 0);
    insert_name(insert, nearest.gap < INFINITY, nearest.name);
    insert_real_if(insert, nearest.gap < INFINITY, decimal_of_float(finite_float(nearest.gap)));
    insert_real_if(insert, nearest.gap < INFINITY, decimal_of_float(finite_float(nearest.t)));
    insert_integer_if(insert, is_replayed, replayed_has_bad_update(replayed));
    /* At once: the failure may have rolled back the transaction that the rays are read in. */
    return analysis_check_insert(&explainer->crossings, error) &&
           analysis_check_insert(insert, error);
}

bool
pixlog_explain(struct pixlog_analysis *analysis, const struct pixlog_explain_options *given,
               error_report *error)
{
    struct explainer explainer = {
        .rays.db = analysis->db, .crossings.db = analysis->db, .api = analysis->traits.api};
    struct pixlog_explain_options options;

    if (!options_copy(&options, sizeof options, given, error) ||
        !analysis_forget(analysis,
                         "pixlog_explained pixlog_crossings answer_explained answer_crossings",
                         error) ||
        !sql_script(
            analysis->db,
            "CREATE TEMP TABLE pixlog_explained (query_id, structure_id, hindrance, is_stale, "
            "unknown_instances, instance, geometry, primitive, gap, t, has_bad_update);"
            "CREATE TEMP TABLE pixlog_crossings (query_id, structure_id, instance, geometry, "
            "primitive, t, verdict, reason, kind, front_face)",
            error))
        return false;
    explainer.finds_nearest = !options.only_its_way;
    insert_into(&explainer.rays, "pixlog_explained");
    insert_into(&explainer.crossings, "pixlog_crossings");

    bool ok = rerun_chosen(analysis,
                           (struct rerun){.reach = options.only_its_way ? REPLAY_WAY : REPLAY_LINE,
                                          .visit = explain_ray,
                                          .user = &explainer},
                           error);

    ok = analysis_finish_insert(&explainer.rays, ok, error);
    return analysis_finish_insert(&explainer.crossings, ok, error) &&
           schema_run(analysis->db, "analysis/why", error);
}

/* Totals */

struct outcome_count {
    uint32_t site, hindrance, unused;
    uint32_t rays, clear, stale, unsure, first_clear, badly_updated;
};

struct adder {
    struct keyed passages, counts;
};

static bool
add_ray(void *user, const struct replayed *replayed, error_report *error)
{
    struct adder *adder = user;
    const uint32_t key[3] = {replayed->site, replayed->hindrance};
    struct outcome_count *count = keyed_get(&adder->counts, sizeof *count, key, &(bool){false});
    bool is_clear = true;

    if (!count)
        return fail_memory(error);
    count->rays++;
    if (replayed->hindrance)
        return true;
    for (size_t i = 0; i < replayed->count; i++)
        is_clear &= !passage_counts(replayed, &replayed->encounters[i]);
    if (is_clear && !count->clear++)
        count->first_clear = replayed->id;
    count->stale += replayed->tie->changed != 0;
    count->badly_updated += replayed_has_bad_update(replayed);
    count->unsure += replayed->structure->unknown_count != 0;
    return passages_add(&adder->passages, replayed, true, error);
}

static bool
store_totals(sqlite3 *db, enum api api, struct adder *adder, error_report *error)
{
    struct insert insert = {.db = db};

    insert_into(&insert, "pixlog_passages");
    passages_flush(&adder->passages, 0, api, &insert);
    insert_into(&insert, "pixlog_replayed");
    keyed_for (const struct outcome_count, count, &adder->counts) {
        insert_integer(&insert, count->site);
        insert_string(&insert, hindrance_words[count->hindrance]);
        insert_integer(&insert, count->rays);
        insert_integer(&insert, count->clear);
        insert_integer(&insert, count->stale);
        insert_integer(&insert, count->unsure);
        insert_integer_if(&insert, count->clear, count->first_clear);
        insert_integer(&insert, count->badly_updated);
    }
    return analysis_finish_insert(&insert, true, error);
}

bool
pixlog_explain_sites(struct pixlog_analysis *analysis, error_report *error)
{
    sqlite3 *db = analysis->db;
    struct adder adder = {0};
    bool ok =
        analysis_forget(analysis, "pixlog_passages pixlog_replayed answer_passages answer_replayed",
                        error) &&
        sql_script(
            db,
            "CREATE TEMP TABLE pixlog_passages (segment_id, site_id, structure_id, instance, "
            "verdict, reason, rays, query_id);"
            "CREATE TEMP TABLE pixlog_replayed (site_id, hindrance, rays, clear, stale, unsure, "
            "clear_query_id, badly_updated)",
            error) &&
        rerun_chosen(analysis,
                     (struct rerun){.reach = REPLAY_WAY, .visit = add_ray, .user = &adder},
                     error) &&
        sql_begin(db, error) &&
        sql_end(db, store_totals(db, analysis->traits.api, &adder, error), error) &&
        schema_run(db, "analysis/passages", error);

    keyed_release(&adder.passages);
    keyed_release(&adder.counts);
    return ok;
}
