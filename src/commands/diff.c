#include <stdio.h>

#include "src/answers.h"
#include "src/output/rows.h"
#include "src/picture/picture.h"

/* clang-format off */
static const char site_columns_sql[] =
    "SELECT group_concat(iif(name = 'location', 'site_name AS location', name)) "
    "FROM pragma_table_info('answer_changes') WHERE name <> 'site_name'";

/* Each site, and the few of its objects whose rates differ the most. */
static const char rates_sql[] =
    "SELECT site_a, site_b, site_name AS location, coalesce(object, 'any hit') AS object, rays_a, rays_b, "
    "  iif(rays_a, format('%.2f%%', 100 * rate_a), NULL) AS rate_a, iif(rays_b, format('%.2f%%', 100 * rate_b), NULL) AS rate_b, "
    "  iif(detectable < 1, format('%.2f', 100 * detectable), NULL) AS detectable, verdict "
    "FROM (SELECT *, rowid AS place, row_number() OVER (PARTITION BY site_a ORDER BY rowid) AS rank "
    "      FROM answer_rates WHERE object IS NULL OR verdict = 'different') WHERE rank <= 9 ORDER BY place";

/* The inputs of each site, and its commonest results. */
static const char details_sql[] =
    "SELECT 'Site ' || site_a || coalesce(', ' || site_name, ''), what, "
    "  iif(is_bits, format('0x%02X', before), before), iif(is_bits, format('0x%02X', after), after), "
    "  iif(all_alike, ', ' || rays, ' in thread ' || example_thread || '; ' || rays || ' rays in all') || "
    "    iif(more > 0, '; --json has ' || more || ' more', ''), site_a "
    "FROM (SELECT site_a, 0 AS part, rowid AS rank, input AS what, before, after, is_bits, all_alike, rays, "
    "        example_thread, 0 AS more FROM answer_inputs UNION ALL "
    "      SELECT site_a, 1, rank, coalesce(differs_in || ' on ' || before, 'result'), "
    "        coalesce(value_before, before), coalesce(value_after, after), is_bits, all_alike, rays, "
    "        example_thread, iif(rank = 8, kinds - 8, 0) "
    "      FROM (SELECT *, row_number() OVER (of_site ORDER BY rowid) AS rank, count(*) OVER of_site AS kinds "
    "            FROM answer_results WINDOW of_site AS (PARTITION BY site_a)) WHERE rank <= 8) "
    "JOIN answer_changes USING (site_a) ORDER BY site_a, part, rank";

#define LAST_DIGIT(hex) "(instr('0123456789ABCDEF', substr(" hex ", -1)) - 1)"

/* The first few instances with each kind of change. */
static const char instances_sql[] =
    "SELECT change || ': ' || coalesce(name || ' (instance ' || place || ')', 'instance ' || place) || coalesce(' in ' || top_level, '') || "
    "  coalesce(', ' || before || ' to ' || after, ', at ' || coalesce(before, after)) || "
    "  coalesce(' (' || (SELECT group_concat(t.name, ', ') FROM terms AS t WHERE change = 'flags' AND kind = 'instance flag' "
    "    AND " LAST_DIGIT("before") " & bit <> " LAST_DIGIT("after") " & bit) || ')', '') || "
    "  iif(allowed, '; allowed', '') || iif(rank = 8 AND kinds > 8, '; --json has ' || (kinds - 8) || ' more', '') "
    "FROM (SELECT *, rowid AS sequence, row_number() OVER (of_kind ORDER BY rowid) AS rank, count(*) OVER of_kind AS kinds, "
    "        coalesce(instance_a, instance_b) || iif(instance_a <> instance_b, ', now ' || instance_b, '') AS place "
    "      FROM answer_instance_changes WINDOW of_kind AS (PARTITION BY change)) WHERE rank <= 8 ORDER BY sequence";

static const char verdict_sql[] =
    "SELECT format('Segment %d%s, with %d rays, is only in %s', segment_id, ' (' || label || ')', rays, trace) || "
    "       iif(answer_lone_segments.rowid = 8 AND total > 8, '; --json has ' || (total - 8) || ' more', '') "
    "FROM answer_lone_segments, (SELECT count(*) AS total FROM answer_lone_segments) WHERE answer_lone_segments.rowid <= 8 "
    "UNION ALL SELECT format('%d rays differ', different + allowed) || iif(?1, '', ' and ' || same || ' are the same') || "
    "       iif(rounded, ', ' || rounded || ' of them only within ' || iif(?2, 'the tolerance', 'rounding'), '') || "
    "       iif(allowed, '; ' || allowed || ' of the differences are allowed', '') "
    "FROM answer_verdict WHERE NOT ?1 OR different + allowed "
    "UNION ALL SELECT format('%d of %d hit rates differ', rates_different + rates_allowed, rates_compared) || "
    "       iif(rates_allowed, '; ' || rates_allowed || ' of the differences are allowed', '') || "
    "       '.  Changes of fewer percentage points than `detectable` may be missed.' FROM answer_verdict WHERE rates_compared "
    "UNION ALL SELECT total || iif(total = 1, ' change', ' changes') || ' to instances' || "
    "       iif(instance_changes_allowed, '; ' || instance_changes_allowed || ' allowed', '') "
    "FROM (SELECT *, instance_changes + instance_changes_allowed AS total FROM answer_verdict) WHERE total "
    "UNION ALL SELECT unknown || ' rays are unknown: the other trace may have lost or skipped them' || "
    "       iif('sites_ambiguous' IN (SELECT rule FROM answer_doubts), ', or their site has no sure partner', '') "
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
        sink_string(out, "  ");
        print_value(out, rows, WHAT);
        sink_string(out, ": ");
        print_value(out, rows, BEFORE);
        sink_string(out, " to ");
        print_value(out, rows, AFTER);
        sink_format(out, "%s\n", sql_text(rows, TAIL));
    }
    return sql_finish(rows, error);
}

/* Frees the statement. */
static bool
print_table(sqlite3_stmt *rows, struct sink *out, bool *any, error_report *error)
{
    *any = rows && rows_report((struct rows){.statement = rows}, out);
    return sql_finish(rows, error);
}

static bool
print_sites(sqlite3 *db, struct sink *out, error_report *error)
{
    sqlite3_stmt *columns = sql_prepare(db, error, "%s", site_columns_sql);
    bool any = false;
    bool ok =
        !sql_next(columns) ||
        print_table(sql_prepare(db, error, "SELECT %s FROM answer_changes", sql_text(columns, 0)),
                    out, &any, error);

    if (!sql_finish(columns, error) || !ok || !print_details(db, out, error))
        return false;
    sink_string(out, any ? "\n" : "");
    ok = print_table(sql_prepare(db, error, "%s", rates_sql), out, &any, error);
    sink_string(out, any ? "\n" : "");
    return ok;
}

static bool
print_instances(sqlite3 *db, struct sink *out, error_report *error)
{
    sqlite3_stmt *rows = sql_prepare(db, error, "%s", instances_sql);
    bool any = false;

    for (; sql_next(rows); any = true) {
        if (!any)
            sink_styled(out, STYLE_HEADING, "Instances");
        sink_format(out, any ? "  %s\n" : "\n  %s\n", sql_text(rows, 0));
    }
    sink_string(out, any ? "\n" : "");
    return sql_finish(rows, error);
}

static bool
print_text(struct pixlog_analysis *a, struct pixlog_analysis *b,
           const struct pixlog_diff_options *options, struct sink *out, error_report *error)
{
    sqlite3 *db = pixlog_analysis_db(a);

    if (!losses_print(a, pixlog_analysis_path(a), out, error) ||
        !losses_print(b, pixlog_analysis_path(b), out, error) || !print_sites(db, out, error) ||
        !print_instances(db, out, error))
        return false;

    sqlite3_stmt *rows = sql_prepare(db, error, "%s", verdict_sql);

    sqlite3_bind_int(rows, 1, options->is_statistical);
    sqlite3_bind_int(rows, 2, options->tolerance != NULL);
    while (sql_next(rows)) {
        print_value(out, rows, 0);
        sink_string(out, "\n");
    }
    return sql_finish(rows, error);
}

enum { FRAME_TEXT_SIZE = 12 };

/* Whether the list has exactly two frames, as text. */
static bool
split_frames(struct pixlog_paths given, char frames[2][FRAME_TEXT_SIZE])
{
    size_t count = 0;
    uint64_t frame;

    for (size_t i = 0; i < given.count; i++) {
        for (struct text rest = text_of(given.items[i]), item; text_take_item(&rest, &item);) {
            if (count == 2 || !text_to_number(item, UINT32_MAX, &frame))
                return false;
            snprintf(frames[count++], FRAME_TEXT_SIZE, "%u", (unsigned)frame);
        }
    }
    return count == 2;
}

static bool
open_both(const struct arguments *arguments, struct pixlog_analysis **a, struct pixlog_analysis **b,
          error_report *error)
{
    const struct pixlog_paths paths = arguments->operands;
    char frames[2][FRAME_TEXT_SIZE];
    const char *const frame_texts[] = {frames[0], frames[1]};
    struct pixlog_filter in_a, in_b;

    if (!trace_filter_pair(arguments, &in_a, &in_b, error))
        return false;

    bool needs_b = paths.count == 1 && !option_given(arguments, "frame-b");

    if (needs_b && split_frames(in_a.frames, frames)) {
        in_a.frames = (struct pixlog_paths){&frame_texts[0], 1};
        in_b.frames = (struct pixlog_paths){&frame_texts[1], 1};
    } else if (needs_b && !option_given(arguments, "segment-b") &&
               !option_given(arguments, "map")) {
        return fail(error, BAD_OPTION,
                    "diff needs a second trace, or two frames of this one, as in --frame 3,4");
    }
    return (*a = trace_open_filtered(paths.items[0], &in_a, false, error)) &&
           (*b = trace_open_filtered(paths.items[paths.count - 1], &in_b, false, error));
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
        .is_statistical = option_given(arguments, "statistical"),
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
              open_both(arguments, &a, &b, error) &&
              (!path || picture_create_file(&png, path, arguments, arguments->operands, error));

    options.grid = path ? &grid : NULL;
    ok = ok && pixlog_diff(a, b, &options, error) &&
         (!path ||
          (diff_state_both_losses(a, error) &&
           picture_write(
               &(struct picture){.subject = pixlog_diff_subject(), .grid = &grid, .trace = a}, &png,
               error))) &&
         sql_integer(pixlog_analysis_db(a), &same, error,
                     "SELECT verdict = 'same' FROM answer_verdict") &&
         (option_given(arguments, "json") ? diff_json(a, b, &out, error)
                                          : print_text(a, b, &options, &out, error));
    pixlog_grid_release(&grid);
    pixlog_analysis_close(a);
    pixlog_analysis_close(b);
    if (!sink_finish(&png, sink_finish(&out, ok, error), error))
        return EXIT_TROUBLE;
    return same ? EXIT_DONE : EXIT_FOUND;
}

const struct command command_diff = {
    .name = "diff",
    .operands = "A.db [B.db]",
    .summary = "compare two traces or frames, and say what changed",
    .description =
        "Rays are matched by segment, site, thread and order, and sites by their callers.\n"
        "With scenes, instances are matched by what they are, not by their index.\n"
        "Exits with 1 if any ray or instance differs, or if it cannot tell.\n",
    .examples = "pixlog diff before.db after.db -o changes.png\n"
                "pixlog diff dump.db --frame 3,4\n"
                "pixlog diff dump.db --frame 3,4 --statistical\n"
                "pixlog diff dump.db --segment 1 --segment-b 2\n"
                "pixlog diff dump.db --site 0 --map 0=16\n",
    .min_operands = 1,
    .max_operands = 2,
    .options =
        {OPTION_JSON,
         OPTION_OUTPUT("FILE.png", "draw each thread's change"),
         OPTION_FORCE,
         {"statistical", NULL, "compare hit rates, for frames with different random seeds", 0,
          false},
         {"tolerance", "T", "forgive T, or T of a float's size above 1, not only rounding", 0,
          false},
         {"ignore-candidates", NULL, "for two GPUs, which may offer different ones", 0, false},
         {"allow", "RULE[:SITE]", "accept rays_lost, say, or a column such as result", 0, true},
         {"map", "A=B[,A=B]...", "site A of the first trace is site B of the second", 0, true},
         {"by-line", NULL, "pair sites only by their source lines, never by ID", 0, false},
         {"by-id", NULL, "pair sites only by ID", 0, false},
         FILTER_OPTIONS,
         {"segment-b", "N|LABEL[,...]", "the second trace's segments, if they are others", 0, true},
         {"frame-b", "N[,N]...", "the second trace's frames, likewise", 0, true}},
    .run = run,
};
