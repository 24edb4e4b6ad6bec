/* A report is the page of src/viewer/web/report.ts, with all that it shows as JSON inside. */
#include <stdlib.h>
#include <zlib.h>

#include "decode/base/bytes.h"
#include "src/answers.h"
#include "src/findings.h"
#include "src/output/console.h"
#include "src/output/html.h"
#include "src/output/rows.h"
#include "src/summary.h"
#include "src/viewer/assets.h"
#include "src/viewer/picture_data.h"

/* No further site gets pictures once there are so many, or the file is so large. */
enum { PICTURED_SITES = 24, PICTURED_BYTES = 4 << 20 };

struct report {
    struct pixlog_analysis *trace;
    const struct arguments *arguments;
    const char *name; /* without its folder, since the report is for sharing */
    struct sink json;
};

struct pictured_site {
    char id[16];
    bool has_findings;
};

static bool
write_deflated(struct sink *json, const struct sink *plain, error_report *error)
{
    uLongf size = compressBound((uLong)plain->bytes.count);
    uint8_t *bytes = malloc(size);
    bool ok = bytes && compress(bytes, &size, (const uint8_t *)plain->bytes.items,
                                (uLong)plain->bytes.count) == Z_OK;

    if (ok)
        html_write_base64(json, bytes, size);
    free(bytes);
    return ok || fail_memory(error);
}

/* If the threads cannot be drawn, `hindrance` says why. */
static bool
write_pictures(struct report *report, const struct pixlog_subject *subjects, size_t count,
               size_t *written, error_report *hindrance, error_report *error)
{
    struct pixlog_grid grid = {0};
    struct picture picture = {.grid = &grid, .trace = report->trace};
    struct layout layout = {0};
    struct sink colours = {0}, *json = &report->json;
    bool ok = pixlog_grid_gather(report->trace, subjects, count, &grid, error);

    if (ok && !grid.cell_count)
        (void)fail(hindrance, BAD_OPTION, "the rays' threads are unknown");
    if (!ok || !grid.cell_count || !layout_plan(&layout, &grid, hindrance))
        count = 0;
    for (; ok && picture.channel < count; picture.channel++) {
        picture.subject = &subjects[picture.channel];
        colours.bytes.count = 0;
        sink_string(json, (*written)++ ? ",\n{\"picture\":" : "{\"picture\":");
        ok = picture_data_write(&picture, &layout, false, json, &colours, error);
        sink_string(json, ",\"colours\":\"");
        ok = ok && write_deflated(json, &colours, error);
        sink_string(json, "\"}");
    }
    layout_release(&layout);
    pixlog_grid_release(&grid);
    return sink_finish(&colours, ok, error);
}

static bool
write_site(struct report *report, const struct pictured_site *site, error_report *error)
{
    const struct pixlog_subject findings = pixlog_subject_find("findings");
    const struct pixlog_subject others[PIXLOG_CHANNELS] = {
        pixlog_subject_find("instance"), pixlog_subject_find("outcome"),
        pixlog_subject_find("distance"), pixlog_subject_find("candidates")};
    const struct pixlog_paths sites = {(const char *[]){site->id}, 1};
    struct sink command = {0}, *json = &report->json;
    error_report hindrance = {0};
    struct pixlog_filter filter;
    size_t written = 0;
    bool ok = trace_filter(report->arguments, &filter, error);

    filter.sites = sites;
    thread_write_command(&command, report->name, report->arguments, sites);
    sink_format(json, "{\"site\":%s,\"command\":", site->id);
    json_write_text(json, (struct text){command.bytes.items, command.bytes.count});
    sink_string(json, ",\"pictures\":[");
    ok = ok && pixlog_choose(report->trace, &filter, error) &&
         pixlog_losses(report->trace, error) &&
         (!site->has_findings ||
          write_pictures(report, &findings, 1, &written, &hindrance, error)) &&
         write_pictures(report, others, COUNT_OF(others), &written, &hindrance, error);
    sink_string(json, "],\"hindrance\":");
    json_write_text(json, text_of(written ? NULL : hindrance.message));
    sink_string(json, "}");
    return sink_finish(&command, ok, error);
}

/* Those with errors come first, then those with warnings, and then those with most rays. */
static bool
write_sites(struct report *report, error_report *error)
{
    sqlite3_stmt *rows =
        sql_prepare(pixlog_analysis_db(report->trace), error,
                    "SELECT site, worst IS NOT NULL, count(*) OVER () FROM answer_sites LEFT JOIN "
                    "(SELECT site_id AS site, min(severity) AS worst FROM answer_findings GROUP BY "
                    "1) USING (site) "
                    "WHERE rays ORDER BY worst NULLS LAST, rays DESC, site LIMIT %d",
                    PICTURED_SITES);
    struct pictured_site sites[PICTURED_SITES];
    int count = 0, total = 0, pictured = 0;

    for (; sql_next(rows); count++) {
        snprintf(sites[count].id, sizeof sites[count].id, "%d", sqlite3_column_int(rows, 0));
        sites[count].has_findings = sqlite3_column_int(rows, 1);
        total = sqlite3_column_int(rows, 2);
    }

    size_t limit = report->json.bytes.count + PICTURED_BYTES;
    bool ok = sql_finish(rows, error);

    sink_string(&report->json, ",\"sites\":[");
    for (; ok && pictured < count && report->json.bytes.count < limit; pictured++) {
        sink_string(&report->json, pictured ? ",\n" : "");
        ok = write_site(report, &sites[pictured], error);
    }
    sink_format(&report->json, "],\"unpictured_sites\":%d", total - pictured);
    return ok;
}

/* Gives `text` the same as far as that can be done without pictures. */
static bool
gather(struct report *report, struct sink *text, error_report *error)
{
    const struct pixlog_check_options rules = trace_rule_options(report->arguments);
    struct pixlog_analysis *trace = report->trace;
    struct sink filter = {0}, *json = &report->json;

    pixlog_add_rules(trace, rules.rules);
    sink_string(&filter, "");
    trace_write_filter(&filter, report->arguments, option_list(report->arguments, "site"));
    if (option_given(report->arguments, "thread"))
        sink_format(&filter, " --thread %s", option_text(report->arguments, "thread"));
    sink_string(json, "{\"name\":");
    json_write_printable(json, text_of(report->name));
    sink_string(json, ",\"filter\":");
    json_write_text(json, (struct text){filter.bytes.items, filter.bytes.count});
    sink_string(json, ",\"summary\":");

    bool ok =
        sink_finish(&filter, true, error) && summary_write(trace, SUMMARY_JSON, "", json, error) &&
        pixlog_check(trace, &rules, error) && findings_print(trace, report->name, text, error);

    sink_string(text, "\n");
    ok = ok && summary_write(trace, SUMMARY_TEXT, "", text, error);

    ok = ok && answer_json(trace, ",\"terms\":", "SELECT * FROM terms", json, error);
    sink_string(json, ",\"findings\":");
    ok = ok && findings_json(trace, json, error) && write_sites(report, error);
    sink_string(json, "}");
    return ok;
}

static bool
write_report(struct report *report, struct sink *html, error_report *error)
{
    struct sink text = {0};
    bool ok = gather(report, &text, error);

    sink_string(html, "<!DOCTYPE html>\n<html lang=\"en\"><meta charset=\"utf-8\">\n"
                      "<meta name=\"viewport\" content=\"width=device-width\">\n"
                      "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                      "script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:\">\n"
                      "<link rel=\"icon\" href=\"data:,\">\n<title>pixlog: ");
    html_write_text(html, text_of(report->name));
    sink_string(html, "</title>\n<style>");
    sink_string(html, asset_text("report.css"));
    sink_string(html, "</style>\n<body><noscript><pre class=\"page\">");
    html_write_lines(html, (struct text){text.bytes.items, text.bytes.count});
    sink_string(html, "\nThe pictures need JavaScript.</pre></noscript>\n"
                      "<script type=\"application/json\" id=\"report\">");
    html_write_json(html, (struct text){report->json.bytes.items, report->json.bytes.count});
    sink_string(html, "</script>\n<script>");
    sink_string(html, asset_text("report.js"));
    sink_string(html, "</script>\n</html>\n");
    return sink_finish(&report->json, sink_finish(&text, ok, error), error);
}

static enum exit_status
run(const struct arguments *arguments, error_report *error)
{
    const char *input = arguments->operands.items[0], *path = option_text(arguments, "output");
    struct report report = {.arguments = arguments, .name = os_base_name(input)};
    struct sink html = {0};
    struct pixlog_filter filter;
    bool ok = trace_filter(arguments, &filter, error);

    console_catch_interrupts();
    filter.one_launch_size = false; /* only the pictures keep to one */
    ok = ok && (path || fail(error, BAD_OPTION, "name the report to write, with -o FILE.html")) &&
         (report.trace = trace_open_filtered(input, &filter, false, error)) &&
         sink_create_or_stdout(&html, path, option_given(arguments, "force"), OUTPUT_TEXT,
                               arguments->operands, error) &&
         losses_warn(report.trace, error) && write_report(&report, &html, error);
    pixlog_analysis_close(report.trace);
    return exit_status_of(sink_finish(&html, ok, error));
}

const struct command command_report = {
    .name = "report",
    .operands = "TRACE.db -o FILE.html",
    .summary = "write findings, pictures and the summary to one HTML file",
    .description =
        "The file needs no other, no network and no pixlog. It draws the sites that have findings\n"
        "or most rays: up to 24, and until their pictures pass 4 MiB. It holds no meshes.\n",
    .examples = "pixlog report dump.db -o bug.html\n",
    .min_operands = 1,
    .max_operands = 1,
    .options = {OPTION_OUTPUT("FILE.html", "the report to write"), OPTION_FORCE, RULE_OPTIONS,
                FILTER_OPTIONS, OPTION_MIX_SIZES},
    .run = run,
};
