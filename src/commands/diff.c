#include <stdlib.h>

#include "src/analysis/pairing.h"
#include "src/output/console.h"
#include "src/output/rows.h"
#include "src/picture/picture.h"

static const struct swatch swatches[CHANGE_KINDS + 1] = {
    {"same", 0x4A6078}, {"unknown", 0x9A9A80},   {"candidates", 0x56B4E9}, {"result", 0xF03C28},
    {"ray", 0xFFE066},  {"only in A", 0xB070F0}, {"only in B", 0x30D090}};

static const struct subject subject = {"change", NULL, SCALE_SWATCHES, COMBINE_MAX, NULL, swatches};

struct diff {
    struct trace traces[2];
    struct grid grid;
    struct comparison comparison;
    uint64_t totals[CHANGE_KINDS], different;
};

static bool
open_traces(struct diff *diff, const struct arguments *arguments, error_report *error)
{
    const char *const *paths = arguments->operands.items;
    const char *segments = option_given(arguments, "segment-b") ? "segment-b" : "segment";

    if (!trace_open(&diff->traces[0], paths[0], arguments, error) ||
        !trace_open_with(&diff->traces[1], paths[1], (struct pixlog_paths){0},
                         option_list(arguments, segments), option_text(arguments, "where"), error))
        return false;
    for (size_t i = 0; i < 2; i++) {
        int64_t threadless, placed;

        diff->comparison.traces[i] = &diff->traces[i];
        if (!sql_integer(diff->traces[i].db, &threadless, error,
                         "SELECT count(*) FROM query_log WHERE raw_identity IS NOT NULL") ||
            !sql_integer(diff->traces[i].db, &placed, error,
                         "SELECT 1 FROM query_log WHERE x IS NOT NULL"))
            return false;
        if (threadless && !placed)
            return fail(error, BAD_OPTION,
                        "%s: no ray's thread is known, so none can be matched; decode with --sites "
                        "or --stage",
                        paths[i]);
        if (threadless)
            observer_warn(&console, "%s: %lld rays have no thread, and are not compared", paths[i],
                          (long long)threadless);
    }
    return true;
}

static bool
add_row(struct diff *diff, int key, error_report *error)
{
    const struct site_changes *site = &diff->comparison.sites[key];
    const uint64_t *counts = site->counts;
    char examples[COMPARE_EXAMPLES * THREAD_TEXT_SIZE] = "", *end = examples;
    uint64_t rays = 0;

    for (enum change change = 0; change < CHANGE_KINDS; change++) {
        rays += counts[change];
        diff->totals[change] += counts[change];
        diff->different += change > CHANGE_UNKNOWN ? counts[change] : 0;
    }
    for (size_t i = 0; i < site->example_count; i++) {
        const uint32_t *at = site->examples[i];

        end += snprintf(end, THREAD_TEXT_SIZE, at[2] ? "%s%u,%u,%u" : "%s%u,%u", i ? " " : "",
                        at[0], at[1], at[2]);
    }
    if (!rays)
        return true;

    sqlite3_stmt *site_b = sql_prepare(diff->traces[1].db, error,
                                       "SELECT site_id, file || ':' || line FROM site_key LEFT "
                                       "JOIN sites ON id = site_id WHERE key = %d",
                                       key);
    bool in_b = sql_next(site_b);
    bool ok =
        site_b &&
        sql_run(diff->traces[0].db, error,
                "INSERT INTO changes SELECT site_id, %s, iif(site_id IS NULL, %Q, file || ':' || "
                "line), %llu, %llu, %llu, %llu, %llu, %llu, %llu, nullif(%Q, '') FROM (SELECT 1) "
                "LEFT JOIN site_key ON site_id = %d LEFT JOIN sites ON id = site_id",
                in_b ? sql_text(site_b, 0) : "NULL", in_b ? sql_text(site_b, 1) : NULL,
                counts[CHANGE_NONE], counts[CHANGE_RAY], counts[CHANGE_RESULT],
                counts[CHANGE_CANDIDATES], counts[CHANGE_ONLY_A], counts[CHANGE_ONLY_B],
                counts[CHANGE_UNKNOWN], examples, key);

    return sql_finish(site_b, error) && ok;
}

static bool
warn_of_sampling(const struct diff *diff, size_t side, error_report *error)
{
    int64_t silent;

    if (!sql_integer(diff->traces[side].db, &silent, error,
                     "SELECT 1 FROM sites WHERE sample_rate IS NULL"))
        return false;
    if (silent && diff->totals[side ? CHANGE_ONLY_A : CHANGE_ONLY_B])
        observer_warn(&console,
                      "%s: its side table does not say if it was sampled; if so, rays are "
                      "missing and paired wrongly for that reason",
                      diff->traces[side].path);
    return true;
}

static bool
print_changes(struct diff *diff, bool json, error_report *error)
{
    sqlite3 *db = diff->traces[0].db;
    bool ok = sql_run(db, error,
                      "CREATE TEMP TABLE changes (site_a, site_b, location, same, ray, result, "
                      "candidates, only_a, only_b, unknown, example_threads)");

    for (int key = 0; ok && key < SITE_KEYS; key++)
        ok = add_row(diff, key, error);
    ok = ok && warn_of_sampling(diff, 0, error) && warn_of_sampling(diff, 1, error);

    sqlite3_stmt *rows = ok ? sql_prepare(db, error, "SELECT * FROM changes") : NULL;
    unsigned long long different = diff->different, same = diff->totals[CHANGE_NONE],
                       unknown = diff->totals[CHANGE_UNKNOWN];
    struct sink out = sink_of_stdout();

    if (rows && json) {
        sink_format(&out, "{\"different\": %llu, \"same\": %llu, \"unknown\": %llu, \"sites\": ",
                    different, same, unknown);
        rows_json((struct rows){rows, 0}, &out);
        sink_string(&out, "}\n");
    } else if (rows) {
        rows_report((struct rows){rows, 0}, &out);
        sink_format(&out, "\n%llu rays differ and %llu are the same\n", different, same);
        if (unknown)
            sink_format(&out, "%llu are unknown: the other trace may have lost or skipped them\n",
                        unknown);
    }
    return sink_finish(&out, sql_finish(rows, error), error);
}

static enum exit_status
run(const struct arguments *arguments, error_report *error)
{
    const char *path = option_text(arguments, "output");
    struct diff diff = {.grid = {.channels = 1, .combine = {COMBINE_MAX}}};
    const struct picture picture = {.subject = &subject, .grid = &diff.grid};
    struct sink png = {0};

    diff.comparison = (struct comparison){
        .tolerance = 1e-5,
        .ignores_candidates = option_given(arguments, "ignore-candidates"),
        .grid = path ? &diff.grid : NULL,
        .sites = calloc(SITE_KEYS, sizeof(struct site_changes)),
    };

    bool ok =
        (diff.comparison.sites || fail_memory(error)) &&
        option_reals(arguments, "tolerance", &diff.comparison.tolerance, 1, error) &&
        (diff.comparison.tolerance >= 0 || fail(error, BAD_OPTION, "--tolerance is negative")) &&
        open_traces(&diff, arguments, error) &&
        (!path || picture_create_file(&png, path, arguments, arguments->operands, error)) &&
        pair_sites(&diff.traces[0], &diff.traces[1], option_list(arguments, "map"),
                   option_given(arguments, "by-line"), error) &&
        pair_segments(&diff.traces[0], &diff.traces[1], error) &&
        compare_traces(&diff.comparison, error) &&
        (!path || picture_write(&picture, diff.traces[0].path, &png, error)) &&
        print_changes(&diff, option_given(arguments, "json"), error);

    free(diff.comparison.sites);
    grid_release(&diff.grid);
    trace_close(&diff.traces[0]);
    trace_close(&diff.traces[1]);
    if (!sink_finish(&png, ok, error))
        return EXIT_TROUBLE;
    return diff.different ? EXIT_FOUND : EXIT_DONE;
}

const struct command command_diff = {
    .name = "diff",
    .operands = "A.db B.db",
    .summary = "compare two traces, ray by ray",
    .description =
        "Rays are matched by segment, site, thread and order. Each counts once: as another ray, "
        "or\n"
        "else another result, or else another number of candidates. Exits with 1 if any differs.\n",
    .examples = "pixlog diff before.db after.db --by-line -o changes.png\n"
                "pixlog diff dump.db dump.db --segment 1 --segment-b 2\n"
                "pixlog diff dump.db dump.db --site 0 --map 0=16\n",
    .min_operands = 2,
    .max_operands = 2,
    .options = {OPTION_JSON,
                OPTION_OUTPUT("FILE.png", "draw each thread's change"),
                OPTION_FORCE,
                {"tolerance", "T", "floats may differ by T, or by T of their size above 1 (1e-5)",
                 0, false},
                {"ignore-candidates", NULL, "for two GPUs, which may offer different ones", 0,
                 false},
                {"map", "A=B[,A=B]...", "site A of the first trace is site B of the second", 0,
                 true},
                {"by-line", NULL, "pair the other sites by source line, not by ID", 0, false},
                FILTER_OPTIONS,
                {"segment-b", "N|LABEL", "the second trace's segment, if it is another", 0, true}},
    .run = run,
};
