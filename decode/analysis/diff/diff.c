#include <stdlib.h>

#include "decode/analysis/allow.h"
#include "decode/analysis/diff/gather.h"
#include "decode/analysis/diff/walk.h"
#include "decode/trace/views.h"

/* Beside the changes: the rules of schema/analysis/diff.sql, and those of `check`, so that one list
 * serves both commands. */
#define ALLOWABLE                                                                                  \
    "SELECT rule FROM rules UNION VALUES ('threads_unknown'), ('dumps_truncated'), ('log_full'), " \
    "('sites_ambiguous'), ('too_few_rays'), ('results_hidden'), "                                  \
    "('hit_rate'), ('added'), ('removed'), "                                                       \
    "('moved'), ('mask'), ('flags'), ('instance_id'), ('hit_group_offset'), ('geometry')"

/* Rays that are only in B may be of a site that A lacks, so their site is named as B has it. */
static enum side
side_named_by(const char *allowance)
{
    struct text rule = text_trim((struct text){allowance, strcspn(allowance, ":")});

    return text_is(rule, change_names[CHANGE_ONLY_B]) ? SIDE_B : SIDE_A;
}

static bool
gather_allowances(struct pixlog_analysis *const traces[SIDES], enum side side,
                  struct pixlog_paths given, error_report *error)
{
    sqlite3_str *list = sqlite3_str_new(NULL);
    size_t count = 0;

    sqlite3_str_appendall(list, ALLOWABLE);
    for (enum change change = 0; change < CHANGE_KINDS; change++) {
        if (is_difference(change))
            sqlite3_str_appendf(list, ", (%Q)", change_names[change]);
    }

    char *known = sql_string_finish(list, error);
    const char **own = calloc(given.count + 1, sizeof *own);

    for (size_t i = 0; own && i < given.count; i++) {
        if (side_named_by(given.items[i]) == side)
            own[count++] = given.items[i];
    }

    bool ok =
        known && (own || fail_memory(error)) &&
        allowances_read(traces[side], (struct pixlog_paths){own, count}, known, error) &&
        gather_rows(sql_prepare(traces[side]->db, error,
                                "SELECT %d, lower(rule), site_id FROM pixlog_allowances", side),
                    traces[SIDE_A]->db, "pixlog_allowed", error);

    sqlite3_free(known);
    free((void *)own);
    return ok;
}

/* What keeps one trace from being compared whole. */
static bool
gather_losses(struct pixlog_analysis *const traces[SIDES], enum side side, bool ignores_candidates,
              error_report *error)
{
    struct pixlog_analysis *trace = traces[side];
    sqlite3 *db = traces[SIDE_A]->db;
    int64_t threadless, rays;

    if (!analysis_count_threadless(trace, &threadless, error) ||
        !sql_integer(trace->db, &rays, error, "SELECT sum(rays) FROM ray_totals WHERE %s AND %s",
                     trace->chosen.sites, trace->chosen.segments))
        return false;
    if (threadless && threadless == rays)
        return fail(
            error, BAD_OPTION,
            "%s: no ray's thread is known, so none can be matched; decode with --sites or --stage",
            trace->path);
    return pixlog_losses(trace, error) &&
           gather_rows(
               sql_prepare(trace->db, error,
                           "SELECT '%c', name, kind, value, meaning, remedy FROM answer_losses",
                           "AB"[side]),
               db, "answer_both_losses", error) &&
           gather_rows(
               sql_prepare(trace->db, error,
                           "SELECT %lld, max(lacks_queries), "
                           "max(candidates_lost AND NOT lacks_queries AND NOT %d), "
                           "max(NOT lacks_queries AND (may_lack_queries OR "
                           "    may_lack_candidates AND candidates_lost IS NULL AND NOT %d)) "
                           "FROM (SELECT id AS segment_id, * FROM segments) WHERE %s",
                           (long long)threadless, ignores_candidates, ignores_candidates,
                           trace->chosen.segments),
               db, "pixlog_sides", error);
}

static bool
prepare(struct pixlog_analysis *const traces[SIDES], const struct pixlog_diff_options *options,
        error_report *error)
{
    if (options->tolerance && !(*options->tolerance >= 0))
        return fail(error, BAD_OPTION, "--tolerance is negative");
    if (options->is_statistical && (options->tolerance || options->grid))
        return fail(
            error, BAD_OPTION,
            "--statistical matches no rays, so it takes no --tolerance and draws no picture");

    bool ok =
        analysis_forget(
            traces[SIDE_A],
            "pixlog_sides pixlog_allowed pixlog_accepted answer_both_losses answer_verdict "
            "answer_doubts answer_inputs answer_results answer_lone_segments answer_rates "
            "answer_instance_changes",
            error) &&
        sql_script(
            traces[SIDE_A]->db,
            "CREATE TEMP TABLE pixlog_sides (threadless, lacks_queries, lacks_candidates, is_full);"
            "CREATE TEMP TABLE pixlog_allowed (side, rule, site_id);"
            "CREATE TEMP TABLE answer_both_losses (trace, name, kind, value, meaning, remedy)",
            error);

    for (enum side side = 0; ok && side < SIDES; side++)
        ok = gather_allowances(traces, side, options->allow, error) &&
             gather_losses(traces, side, options->ignores_candidates || options->is_statistical,
                           error);
    return ok;
}

static bool
warn_of_sampling(struct pixlog_analysis *const traces[SIDES], enum side side, error_report *error)
{
    int64_t silent, lacking;

    if (!sql_integer(traces[side]->db, &silent, error,
                     "SELECT 1 FROM sites WHERE sample_rate IS NULL") ||
        !sql_integer(traces[SIDE_A]->db, &lacking, error, "SELECT sum(%s) FROM answer_changes",
                     change_names[side == SIDE_A ? CHANGE_ONLY_B : CHANGE_ONLY_A]))
        return false;
    if (silent && lacking)
        observer_warn(
            &traces[SIDE_A]->observer,
            "%s: its side table does not say if it was sampled; if so, rays are missing and "
            "paired wrongly for that reason",
            traces[side]->path);
    return true;
}

static bool
compare(struct pixlog_analysis *const traces[SIDES], const struct pixlog_diff_options *options,
        struct changes *changes, error_report *error)
{
    struct pairing *pairing = pairing_create(traces, options, error);
    struct instance_maps maps = {0};
    bool ok = pairing && instances_pair(&maps, traces, pairing, options->tolerance, error);
    const struct matcher matcher = {
        .pairing = pairing,
        .instances = maps.maps.count ? &maps : NULL,
        .tolerance = {.is_given = options->tolerance,
                      .given = options->tolerance ? *options->tolerance : 0},
        .ignores_candidates = options->ignores_candidates,
        .is_statistical = options->is_statistical,
    };

    changes->instances = matcher.instances;
    changes->has_maps = matcher.instances;
    ok = ok && walk_traces(traces, &matcher, changes, error);
    changes->instances = NULL;
    instance_maps_release(&maps);
    pairing_free(pairing);
    return ok;
}

bool
pixlog_diff(struct pixlog_analysis *a, struct pixlog_analysis *b,
            const struct pixlog_diff_options *given, error_report *error)
{
    struct pixlog_analysis *const traces[SIDES] = {a, b};
    struct grid grid = {.channels = 1, .combine = {PIXLOG_MAX}};
    struct pixlog_diff_options options;
    struct changes changes = {0};
    struct rates rates = {0};

    if (!options_copy(&options, sizeof options, given, error))
        return false;
    changes.grid = options.grid ? &grid : NULL;
    changes.rates = options.is_statistical ? &rates : NULL;

    bool ok = prepare(traces, &options, error) && compare(traces, &options, &changes, error) &&
              sql_begin(a->db, error) &&
              sql_end(a->db,
                      changes_store(&changes, traces, error) &&
                          rates_store(&rates, traces, changes.has_maps, error),
                      error) &&
              schema_run(a->db, "analysis/diff", error) &&
              warn_of_sampling(traces, SIDE_A, error) && warn_of_sampling(traces, SIDE_B, error);

    changes_release(&changes);
    rates_release(&rates);
    if (options.grid)
        *options.grid = grid_finish(&grid);
    return ok;
}
