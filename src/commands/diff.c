#include "src/output/rows.h"
#include "src/picture/picture.h"

/* clang-format off */
/* The inputs of each site, and its commonest results. */
static const char details_sql[] =
    "SELECT 'Site ' || site_a || coalesce(', ' || site_name, ''), what, before, after, tail, site_a FROM ("
    "  SELECT site_a, 0 AS part, rowid AS rank, input || ': ' AS what, "
    "    iif(input = 'mask' OR input = 'flags', format('0x%02X', before), before) AS before, "
    "    iif(input = 'mask' OR input = 'flags', format('0x%02X', after), after) AS after, "
    "    iif(all_alike, ', ' || rays, ' in thread ' || example_thread || '; ' || rays || ' rays in all') AS tail "
    "  FROM answer_inputs UNION ALL "
    "  SELECT site_a, 1, rank, 'result: ', before, after, "
    "    coalesce(' with another ' || differs_in, '') || ', ' || rays || "
    "    iif(rank = 8 AND kinds > 8, '; --json has ' || (kinds - 8) || ' more', '') "
    "  FROM (SELECT *, row_number() OVER (of_site ORDER BY rowid) AS rank, count(*) OVER of_site AS kinds "
    "        FROM answer_results WINDOW of_site AS (PARTITION BY site_a)) WHERE rank <= 8) "
    "JOIN answer_changes USING (site_a) ORDER BY site_a, part, rank";

static const char verdict_sql[] =
    "SELECT format('%d rays differ and %d are the same', different + allowed, same) || "
    "       iif(allowed, '; ' || allowed || ' of the differences are allowed', '') FROM answer_verdict "
    "UNION ALL SELECT unknown || ' are unknown: the other trace may have lost or skipped them' "
    "FROM answer_verdict WHERE unknown "
    "UNION ALL SELECT iif(allowed, 'Allowed', 'Cannot tell') || ' (' || rule || '): ' || meaning FROM answer_doubts";
/* clang-format on */

enum { HEADING, WHAT, BEFORE, AFTER, TAIL, SITE };

static void
print_value(struct sink *out, sqlite3_stmt *row, int column)
{
    struct value value;

    value_read(&value, row, column);
    if (value.type == SQLITE_TEXT || value.type == SQLITE_NULL)
        sink_printable(out, value.type == SQLITE_TEXT ? value.text : text_of("none"));
    else
        value_write_plain(out, &value, "Inf");
}

static bool
print_details(sqlite3 *db, struct sink *out, error_report *error)
{
    sqlite3_stmt *rows = sql_prepare(db, error, "%s", details_sql);
    int64_t site = -1;

    while (sql_next(rows)) {
        if (sqlite3_column_int64(rows, SITE) != site) {
            sink_string(out, "\n");
            sink_styled(out, STYLE_HEADING, sql_text(rows, HEADING));
            sink_string(out, "\n");
        }
        site = sqlite3_column_int64(rows, SITE);
        sink_format(out, "  %s", sql_text(rows, WHAT));
        print_value(out, rows, BEFORE);
        sink_string(out, " to ");
        print_value(out, rows, AFTER);
        sink_format(out, "%s\n", sql_text(rows, TAIL));
    }
    return sql_finish(rows, error);
}

static bool
print_text(struct pixlog_analysis *a, struct pixlog_analysis *b, struct sink *out,
           error_report *error)
{
    sqlite3 *db = pixlog_analysis_db(a);

    if (!losses_print(a, pixlog_analysis_path(a), out, error) ||
        !losses_print(b, pixlog_analysis_path(b), out, error))
        return false;

    sqlite3_stmt *rows = sql_prepare(
        db, error,
        "SELECT site_a, site_b, site_name AS location, same, ray, result, candidates, only_a, "
        "only_b, unknown, example_threads FROM answer_changes");
    bool any = rows && rows_report((struct rows){.statement = rows}, out);

    if (!sql_finish(rows, error) || !print_details(db, out, error))
        return false;
    sink_string(out, any ? "\n" : "");
    for (rows = sql_prepare(db, error, "%s", verdict_sql); sql_next(rows);)
        sink_format(out, "%s\n", sql_text(rows, 0));
    return sql_finish(rows, error);
}

static bool
print_json(struct pixlog_analysis *a, struct pixlog_analysis *b, struct sink *out,
           error_report *error)
{
    if (!pixlog_losses(a, error) || !answer_json(a, "{\"losses_a\": ", STATED_LOSSES, out, error) ||
        !pixlog_losses(b, error) || !answer_json(b, ",\"losses_b\": ", STATED_LOSSES, out, error))
        return false;

    sqlite3_stmt *verdict =
        sql_prepare(pixlog_analysis_db(a), error, "SELECT * FROM answer_verdict");

    for (int i = 0, count = sql_next(verdict) ? sqlite3_column_count(verdict) : 0; i < count; i++)
        sink_format(out, i ? ", \"%s\": %s" : ",\"%s\": \"%s\"", sqlite3_column_name(verdict, i),
                    sql_text(verdict, i));

    bool ok = sql_finish(verdict, error) &&
              answer_json(a, ",\n\"doubts\": ", "SELECT * FROM answer_doubts", out, error) &&
              answer_json(a, ",\"sites\": ", "SELECT * FROM answer_changes", out, error) &&
              answer_json(a, ",\"inputs\": ", "SELECT * FROM answer_inputs", out, error) &&
              answer_json(a, ",\"results\": ", "SELECT * FROM answer_results", out, error);

    sink_string(out, ok ? "}\n" : "");
    return ok;
}

static struct pixlog_analysis *
open_second(const struct arguments *arguments, error_report *error)
{
    struct pixlog_analysis *trace = trace_open_whole(arguments->operands.items[1], false, error);
    struct pixlog_filter filter;
    bool ok = trace && trace_filter(arguments, &filter, error);

    filter.sites = (struct pixlog_paths){0};
    if (option_given(arguments, "segment-b"))
        filter.segments = option_list(arguments, "segment-b");
    if (ok && pixlog_choose(trace, &filter, error))
        return trace;
    pixlog_analysis_close(trace);
    return NULL;
}

static bool
read_options(const struct arguments *arguments, struct pixlog_diff_options *options,
             double *tolerance, error_report *error)
{
    bool by_line = option_given(arguments, "by-line"), by_id = option_given(arguments, "by-id");

    *options = (struct pixlog_diff_options){
        .size = sizeof *options,
        .pairing = by_id     ? PIXLOG_PAIR_BY_ID
                   : by_line ? PIXLOG_PAIR_BY_LINE
                             : PIXLOG_PAIR_BY_CALLERS,
        .maps = option_list(arguments, "map"),
        .segments_in_order = option_given(arguments, "segment-b"),
        .tolerance = option_given(arguments, "tolerance") ? tolerance : NULL,
        .ignores_candidates = option_given(arguments, "ignore-candidates"),
        .allow = option_list(arguments, "allow"),
    };
    return (!(by_line && by_id) ||
            fail(error, BAD_OPTION, "give --by-line or --by-id, not both")) &&
           option_reals(arguments, "tolerance", tolerance, 1, error);
}

static enum exit_status
run(const struct arguments *arguments, error_report *error)
{
    const char *path = option_text(arguments, "output");
    struct pixlog_analysis *a = NULL, *b = NULL;
    struct sink out = sink_of_stdout(), png = {0};
    struct pixlog_diff_options options;
    struct pixlog_grid grid = {0};
    double tolerance;
    int64_t same = 0;
    bool ok = read_options(arguments, &options, &tolerance, error) &&
              (!path || !output_is_stdout(path) ||
               fail(error, BAD_OPTION,
                    "diff prints its result on standard output; give -o a file for the picture")) &&
              (a = trace_open_chosen(arguments, false, error)) &&
              (b = open_second(arguments, error)) &&
              (!path || picture_create_file(&png, path, arguments, arguments->operands, error));

    options.grid = path ? &grid : NULL;
    ok = ok && pixlog_diff(a, b, &options, error) &&
         (!path ||
          (pixlog_losses(a, error) &&
           picture_write(
               &(struct picture){.subject = pixlog_diff_subject(), .grid = &grid, .trace = a}, &png,
               error))) &&
         sql_integer(pixlog_analysis_db(a), &same, error,
                     "SELECT verdict = 'same' FROM answer_verdict") &&
         (option_given(arguments, "json") ? print_json : print_text)(a, b, &out, error);
    pixlog_grid_release(&grid);
    pixlog_analysis_close(a);
    pixlog_analysis_close(b);
    if (!sink_finish(&png, sink_finish(&out, ok, error), error))
        return EXIT_TROUBLE;
    return same ? EXIT_DONE : EXIT_FOUND;
}

const struct command command_diff = {
    .name = "diff",
    .operands = "A.db B.db",
    .summary = "compare two traces, ray by ray, and say what changed",
    .description =
        "Rays are matched by segment, site, thread and order, and sites by their callers.\n"
        "Exits with 1 if any ray differs, or if loss keeps it from telling.\n",
    .examples = "pixlog diff before.db after.db -o changes.png\n"
                "pixlog diff dump.db dump.db --segment 1 --segment-b 2\n"
                "pixlog diff dump.db dump.db --site 0 --map 0=16\n",
    .min_operands = 2,
    .max_operands = 2,
    .options =
        {OPTION_JSON,
         OPTION_OUTPUT("FILE.png", "draw each thread's change"),
         OPTION_FORCE,
         {"tolerance", "T", "forgive T, or T of a float's size above 1, not only rounding", 0,
          false},
         {"ignore-candidates", NULL, "for two GPUs, which may offer different ones", 0, false},
         {"allow", "RULE[:SITE]", "accept rays_lost, say, or a column such as result", 0, true},
         {"map", "A=B[,A=B]...", "site A of the first trace is site B of the second", 0, true},
         {"by-line", NULL, "pair sites only by their source lines, never by ID", 0, false},
         {"by-id", NULL, "pair sites only by ID", 0, false},
         FILTER_OPTIONS,
         {"segment-b", "N|LABEL[,...]", "the second trace's segments, if they are others", 0,
          true}},
    .run = run,
};
