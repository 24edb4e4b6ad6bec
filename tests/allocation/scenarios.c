#include <sqlite3.h>
#include <stdio.h>

#include "decode/base/bytes.h"
#include "decode/base/sql.h"
#include "decode/include/pixlog_analysis.h"
#include "tests/allocation/scenario.h"

#define PATHS(...)                                                                                 \
    {                                                                                              \
        (const char *[]){__VA_ARGS__}, sizeof(const char *[]){__VA_ARGS__} / sizeof(const char *)  \
    }
#define CAPTURES "../data/captures/"

static void
say_warning(void *unused, const char *message)
{
    (void)unused;
    say("%s\n", message);
}

static bool
convert(bool (*call)(const struct pixlog_decode_options *, error_report *),
        struct pixlog_decode_options options, error_report *error)
{
    options.size = sizeof options;
    options.threads = options.threads ? options.threads : 1;
    options.warn = say_warning;
    return call(&options, error);
}

static bool
pack_folders(error_report *error)
{
    return convert(pixlog_pack,
                   (struct pixlog_decode_options){
                       .inputs = PATHS(CAPTURES "tessellation", CAPTURES "stepping"),
                       .segments = &(struct pixlog_segment){8, 4, "first"},
                       .segment_count = 1,
                       .output = "dump.bin",
                   },
                   error);
}

static bool
decode_dump(error_report *error)
{
    return convert(pixlog_decode,
                   (struct pixlog_decode_options){
                       .inputs = PATHS("dump.bin"),
                       .names = &(struct pixlog_name){2, PIXLOG_WHOLE_INSTANCE, "fence"},
                       .name_count = 1,
                       .output = "trace.db",
                   },
                   error);
}

static bool
decode_on_threads(error_report *error)
{
    return convert(pixlog_decode,
                   (struct pixlog_decode_options){
                       .inputs = PATHS(CAPTURES "overflow", CAPTURES "sampled"),
                       .output = "trace.db",
                       .threads = 3,
                   },
                   error);
}

static bool
decode_pipeline(error_report *error)
{
    return convert(pixlog_decode,
                   (struct pixlog_decode_options){.inputs = PATHS("../data/pipeline.bin"),
                                                  .output = "trace.db"},
                   error);
}

static bool
make_old_trace(error_report *error)
{
    static const char *const paths[] = {"trace.db", "trace.db-journal"};

    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        FILE *file = fopen(paths[i], "w");

        if (!file || fputs("old", file) < 0 || fclose(file) != 0)
            return fail(error, SYSTEM, "cannot write %s", paths[i]);
    }
    return true;
}

static bool
replace_trace(error_report *error)
{
    return convert(pixlog_decode,
                   (struct pixlog_decode_options){
                       .inputs = PATHS(CAPTURES "wrap/queries.bin", CAPTURES "wrap/candidates.bin"),
                       .stage = "cs",
                       .output = "trace.db",
                       .replace = true,
                   },
                   error);
}

static bool
make_trace(error_report *error)
{
    return convert(
        pixlog_decode,
        (struct pixlog_decode_options){.inputs = PATHS(CAPTURES "faults"), .output = "trace.db"},
        error);
}

static bool
open_trace(error_report *error)
{
    sqlite3 *db = pixlog_trace_open("trace.db", error);
    bool opened = db != NULL;

    sqlite3_close(db);
    return opened;
}

static bool
say_count(struct pixlog_analysis *analysis, const char *table, error_report *error)
{
    int64_t count;
    bool ok =
        sql_integer(pixlog_analysis_db(analysis), &count, error, "SELECT count(*) FROM %s", table);

    say("%s %d\n", table, (int)count);
    return ok;
}

static bool
check_a_thread(error_report *error)
{
    const struct pixlog_filter filter = {.size = sizeof filter,
                                         .sites = PATHS("1,8"),
                                         .segments = PATHS("1"),
                                         .thread = {1, 0},
                                         .thread_axes = 2,
                                         .where = "mask > 0",
                                         .one_launch_size = true};
    const struct pixlog_subject findings = pixlog_subject_find("findings");
    struct pixlog_analysis *analysis = pixlog_analysis_open("trace.db", NULL, error);
    struct pixlog_grid grid = {0};
    bool ok = analysis && pixlog_choose(analysis, &filter, error) &&
              pixlog_losses(analysis, error) && pixlog_summarize(analysis, error) &&
              pixlog_grid_gather(analysis, &findings, 1, &grid, error);

    say("%g\n", grid.cell_count ? grid.cells->value[0] : -1);
    pixlog_grid_release(&grid);
    pixlog_analysis_close(analysis);
    return ok;
}

static bool
check_trace(error_report *error)
{
    const struct pixlog_check_options options = {.size = sizeof options,
                                                 .allow = PATHS("nan_ray:1")};
    struct pixlog_analysis *analysis = pixlog_analysis_open("trace.db", NULL, error);
    bool ok = analysis && pixlog_check(analysis, &options, error) &&
              say_count(analysis, "answer_findings WHERE NOT allowed", error);

    pixlog_analysis_close(analysis);
    return ok;
}

static bool
diff_with_itself(const struct pixlog_diff_options *options, error_report *error)
{
    struct pixlog_analysis *a = pixlog_analysis_open("trace.db", NULL, error);
    struct pixlog_analysis *b = a ? pixlog_analysis_open("trace.db", NULL, error) : NULL;
    bool ok = b && pixlog_diff(a, b, options, error) && say_count(a, "answer_changes", error) &&
              say_count(a, "answer_rates", error);

    pixlog_analysis_close(a);
    pixlog_analysis_close(b);
    return ok;
}

static bool
diff_sites(error_report *error)
{
    const struct pixlog_diff_options options = {.size = sizeof options,
                                                .pairing = PIXLOG_PAIR_BY_LINE,
                                                .maps = PATHS("0=1"),
                                                .allow = PATHS("only_b:0")};

    return diff_with_itself(&options, error);
}

static bool
diff_rates(error_report *error)
{
    const struct pixlog_diff_options options = {.size = sizeof options, .is_statistical = true};

    return diff_with_itself(&options, error);
}

static bool
decode_with_scene(error_report *error)
{
    return convert(pixlog_decode,
                   (struct pixlog_decode_options){
                       .inputs = PATHS(CAPTURES "lifecycle", "../data/scene.bin"),
                       .output = "trace.db",
                   },
                   error);
}

static bool
explain_rays(error_report *error)
{
    const struct pixlog_filter filter = {.size = sizeof filter, .where = "id % 30 = 0"};
    struct pixlog_analysis *analysis = pixlog_analysis_open("trace.db", NULL, error);
    bool ok = analysis && pixlog_explain_sites(analysis, error) &&
              say_count(analysis, "answer_passages", error) &&
              pixlog_choose(analysis, &filter, error) && pixlog_explain(analysis, NULL, error) &&
              say_count(analysis, "answer_crossings", error);

    pixlog_analysis_close(analysis);
    return ok;
}

const struct scenario scenarios[] = {
    {"pack_folders", NULL, pack_folders},
    {"decode_dump", pack_folders, decode_dump},
    {"decode_on_threads", NULL, decode_on_threads},
    {"decode_pipeline", NULL, decode_pipeline},
    {"replace_trace", make_old_trace, replace_trace},
    {"open_trace", make_trace, open_trace},
    {"check_a_thread", make_trace, check_a_thread},
    {"check_trace", make_trace, check_trace},
    {"diff_sites", make_trace, diff_sites},
    {"diff_rates", make_trace, diff_rates},
    {"decode_with_scene", NULL, decode_with_scene},
    {"explain_rays", decode_with_scene, explain_rays},
    {"diff_scenes", decode_with_scene, diff_rates},
    {0},
};
