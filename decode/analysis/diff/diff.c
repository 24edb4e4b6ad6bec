#include "decode/analysis/allow.h"
#include "decode/analysis/diff/walk.h"
#include "decode/trace/views.h"

#define ALLOWABLE                                                                                  \
    "SELECT rule FROM rules UNION VALUES ('ray'), ('result'), ('candidates'), ('only_a'), "        \
    "('only_b'), ('threads_unknown')"

/* What keeps one trace from being compared whole. */
static bool
add_doubts(struct pixlog_analysis *const traces[SIDES], enum side side, bool ignores_candidates,
           error_report *error)
{
    const struct pixlog_analysis *trace = traces[side];
    int64_t threadless, rays, lost_rays, lost_candidates;

    if (!analysis_count_threadless(trace, &threadless, error) ||
        !sql_integer(trace->db, &rays, error, "SELECT sum(rays) FROM ray_totals WHERE %s AND %s",
                     trace->chosen.sites, trace->chosen.segments) ||
        !sql_integer(
            trace->db, &lost_rays, error,
            "SELECT max(lacks_queries) FROM (SELECT id AS segment_id, * FROM segments) WHERE %s",
            trace->chosen.segments) ||
        !sql_integer(trace->db, &lost_candidates, error,
                     "SELECT 1 FROM (SELECT id AS segment_id, * FROM segments) WHERE "
                     "candidates_lost AND NOT lacks_queries AND %s",
                     trace->chosen.segments))
        return false;
    if (threadless && threadless == rays)
        return fail(
            error, BAD_OPTION,
            "%s: no ray's thread is known, so none can be matched; decode with --sites or --stage",
            trace->path);
    return sql_run(traces[SIDE_A]->db, error,
                   "INSERT INTO pixlog_sides VALUES (%lld, %lld, %d, %d)", (long long)threadless,
                   (long long)lost_rays, lost_candidates && !ignores_candidates,
                   is_condition(trace->chosen.rays));
}

static bool
warn_of_sampling(struct pixlog_analysis *const traces[SIDES], enum side side, error_report *error)
{
    int64_t silent, lacking;

    if (!sql_integer(traces[side]->db, &silent, error,
                     "SELECT 1 FROM sites WHERE sample_rate IS NULL") ||
        !sql_integer(traces[SIDE_A]->db, &lacking, error, "SELECT sum(only_%c) FROM answer_changes",
                     "ba"[side]))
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
    const struct matcher matcher = {
        .pairing = pairing,
        .tolerance = {options->tolerance, options->tolerance ? *options->tolerance : 0, 0},
        .ignores_candidates = options->ignores_candidates,
    };
    bool ok = pairing && walk_traces(traces, &matcher, changes, error);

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

    if (!options_copy(&options, sizeof options, given, error))
        return false;
    changes.grid = options.grid ? &grid : NULL;

    bool ok =
        (!options.tolerance || *options.tolerance >= 0 ||
         fail(error, BAD_OPTION, "--tolerance is negative")) &&
        allowances_read(a, options.allow, ALLOWABLE, error) &&
        analysis_forget(
            a,
            "pixlog_sides answer_verdict answer_doubts answer_changes answer_inputs answer_results",
            error) &&
        sql_run(a->db, error,
                "CREATE TEMP TABLE pixlog_sides (threadless, lacks_queries, lacks_candidates, "
                "is_filtered)") &&
        add_doubts(traces, SIDE_A, options.ignores_candidates, error) &&
        add_doubts(traces, SIDE_B, options.ignores_candidates, error) &&
        compare(traces, &options, &changes, error) && sql_begin(a->db, error) &&
        sql_end(a->db, changes_store(&changes, traces, error), error) &&
        schema_run(a->db, "analysis/diff", error) && warn_of_sampling(traces, SIDE_A, error) &&
        warn_of_sampling(traces, SIDE_B, error);

    changes_release(&changes);
    if (options.grid)
        *options.grid = grid_finish(&grid);
    return ok;
}
