#include <stdlib.h>

#include "decode/base/bytes.h"
#include "src/output/console.h"
#include "src/output/rows.h"
#include "src/output/shell.h"
#include "src/picture/picture.h"
#include "src/summary.h"

enum { PICTURE_WIDTH = 600, PICTURED_SITES = 24 };

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\"><meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width\">\n<link rel=\"icon\" href=\"data:,\">\n"
    "<style>\n"
    "body { font: 15px/1.45 system-ui, sans-serif; color: #202020; background: #fff;\n"
    "       max-width: 80em; margin: auto; padding: 1em 1.5em 5em }\n"
    "table { border-collapse: collapse; font-variant-numeric: tabular-nums }\n"
    "th, td { text-align: left; vertical-align: top; padding: .2em 1.2em .2em 0;\n"
    "         border-bottom: 1px solid #ddd }\n"
    "img { max-width: min(100%, 38em); margin: 0 1em 1em 0; vertical-align: top;\n"
    "      outline: 1px solid #ddd; image-rendering: pixelated; cursor: crosshair }\n"
    "footer { position: fixed; inset: auto 0 0; padding: .6em 1.5em; background: #202020; color: "
    "#fff }\n"
    ".loss { padding: .6em 1em; border-left: .3em solid #c02818; background: #fdecea }\n"
    "code { user-select: all; margin-left: 1em; color: #ffe066 }\n"
    "</style>\n";

/* The inverse of layout_place(). */
static const char tail[] =
    "<footer><span id=\"thread\">Point at a picture to see its thread; click to keep it.</span>"
    "<code id=\"command\"></code></footer>\n<script>\n"
    "let kept = false;\n"
    "function threadAt(image, event) {\n"
    "  const l = JSON.parse(image.parentNode.dataset.layout);\n"
    "  const box = image.getBoundingClientRect(), size = box.width / image.naturalWidth * l.zoom;\n"
    "  const column = Math.floor((event.clientX - box.left) / size);\n"
    "  const row = Math.floor((event.clientY - box.top) / size);\n"
    "  const across = Math.floor(column / (l.width + 1)), down = Math.floor(row / (l.height + "
    "1));\n"
    "  const x = column % (l.width + 1), y = row % (l.height + 1);\n"
    "  const places = [l.wraps ? y * l.width + x : x, l.wraps ? 0 : y, down * l.columns + "
    "across];\n"
    "  if (x == l.width || y == l.height || across >= l.columns ||\n"
    "      places.some((place, i) => place < 0 || place >= l.axes[i].count)) return null;\n"
    "  const at = places.map((place, i) => l.axes[i].values[place] ?? l.axes[i].first + place);\n"
    "  return at.slice(0, l.axes[2].count > 1 || at[2] ? 3 : 2).join();\n"
    "}\n"
    "function show(event) {\n"
    "  const at = threadAt(event.target, event);\n"
    "  if (!at || kept && event.type != 'click') return;\n"
    "  kept = event.type == 'click' && !kept;\n"
    "  document.getElementById('thread').textContent = `Thread ${at}${kept ? ' (kept)' : ''}`;\n"
    "  document.getElementById('command').textContent =\n"
    "    document.body.dataset.command.replace('/', at);\n"
    "}\n"
    "for (const image of document.images) image.onmousemove = image.onclick = show;\n"
    "</script>\n</html>\n";

static void
write_base64(struct sink *html, const uint8_t *bytes, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

    for (size_t at = 0; at < size; at += 3) {
        uint32_t group = 0;
        char text[4] = "====";

        for (size_t i = 0; i < 3; i++)
            group = group << 8 | (at + i < size ? bytes[at + i] : 0);
        for (size_t i = 0; i <= min_size(3, size - at); i++)
            text[i] = digits[group >> (18 - 6 * i) & 63];
        sink_write(html, text, sizeof text);
    }
}

static bool
write_picture(const struct picture *picture, const struct layout *layout, struct sink *html,
              error_report *error)
{
    struct sink png = {0};
    bool ok = picture_encode(picture, layout, &png, error);

    sink_format(html, "<img alt=\"%s\" src=\"data:image/png;base64,", picture->subject->name);
    write_base64(html, (const uint8_t *)png.bytes.items, png.bytes.count);
    sink_string(html, "\">\n");
    return sink_finish(&png, ok, error);
}

static void
write_layout(const struct layout *layout, size_t zoom, struct sink *html)
{
    sink_format(html,
                "<div data-layout='{\"zoom\":%zu,\"width\":%zu,\"height\":%zu,\"columns\":%zu,"
                "\"wraps\":%d,\"axes\":[",
                zoom, layout->tile_width, layout->tile_height, layout->tile_columns, layout->wraps);
    for (const struct axis *axis = layout->axes; axis < layout->axes + 3; axis++) {
        sink_format(html, "{\"first\":%u,\"count\":%zu,\"values\":[", axis->first, axis->count);
        for (size_t i = 0; axis->values && i < axis->count; i++)
            sink_format(html, i ? ",%u" : "%u", axis->values[i]);
        sink_string(html, axis == layout->axes + 2 ? "]}]}'>\n" : "]},");
    }
}

static bool
write_pictures(struct pixlog_analysis *trace, bool has_findings, struct sink *html,
               error_report *error)
{
    const struct pixlog_subject subjects[] = {
        pixlog_subject_find("outcome"), pixlog_subject_find("instance"),
        pixlog_subject_find("distance"), pixlog_subject_find("candidates"),
        pixlog_subject_find("findings")};
    struct pixlog_grid values = {0}, findings = {0};
    struct layout layout = {0};
    error_report cause = {.message = "the rays' threads are unknown"};
    bool ok = pixlog_grid_gather(trace, subjects, PIXLOG_CHANNELS, &values, error) &&
              (!has_findings ||
               pixlog_grid_gather(trace, &subjects[PIXLOG_CHANNELS], 1, &findings, error));

    if (ok && values.cell_count && layout_plan(&layout, &values, &cause)) {
        struct picture picture = {.trace = trace, .zoom = picture_zoom(&layout, PICTURE_WIDTH)};

        /* Findings of unlinked candidates can lie outside the rays' layout. */
        has_findings = has_findings && findings.cell_count == values.cell_count;
        write_layout(&layout, picture.zoom, html);
        for (size_t i = 0; ok && i < (size_t)PIXLOG_CHANNELS + has_findings; i++) {
            picture.subject = &subjects[i];
            picture.grid = i < PIXLOG_CHANNELS ? &values : &findings;
            picture.channel = i % PIXLOG_CHANNELS;
            ok = write_picture(&picture, &layout, html, error);
        }
        sink_string(html, "</div>\n");
    } else if (ok) {
        sink_format(html, "<p>No pictures: %s.</p>\n", cause.message);
    }
    layout_release(&layout);
    pixlog_grid_release(&values);
    pixlog_grid_release(&findings);
    return ok;
}

struct pictured_site {
    char id[16];
    bool has_findings;
};

static bool
write_site(struct pixlog_analysis *trace, struct pixlog_filter filter,
           const struct pictured_site *site, struct sink *html, error_report *error)
{
    sqlite3_stmt *name = sql_prepare(
        pixlog_analysis_db(trace), error,
        "SELECT coalesce(': ' || site_name, '') FROM answer_sites WHERE site = %s", site->id);

    sink_format(html, "<h2>Site %s", site->id);
    html_write_text(html, text_of(sql_next(name) ? sql_text(name, 0) : ""));
    sink_string(html, "</h2>\n");
    filter.sites = (struct pixlog_paths){(const char *[]){site->id}, 1};
    return sql_finish(name, error) && pixlog_choose(trace, &filter, error) &&
           pixlog_losses(trace, error) && write_pictures(trace, site->has_findings, html, error);
}

static bool
write_sites(struct pixlog_analysis *trace, const struct arguments *arguments, struct sink *html,
            error_report *error)
{
    sqlite3_stmt *rows = sql_prepare(pixlog_analysis_db(trace), error,
                                     "SELECT * FROM (SELECT site, site IN (SELECT site_id FROM "
                                     "answer_findings) IS TRUE AS faulty, "
                                     "count(*) OVER () FROM answer_sites WHERE rays ORDER BY "
                                     "faulty DESC, rays DESC, site LIMIT %d) "
                                     "ORDER BY site",
                                     PICTURED_SITES);
    struct pictured_site sites[PICTURED_SITES];
    struct pixlog_filter filter;
    int count = 0, total = 0;

    for (; sql_next(rows); count++) {
        snprintf(sites[count].id, sizeof sites[count].id, "%d", sqlite3_column_int(rows, 0));
        sites[count].has_findings = sqlite3_column_int(rows, 1);
        total = sqlite3_column_int(rows, 2);
    }

    bool ok = sql_finish(rows, error) && trace_filter(arguments, &filter, error);

    for (int i = 0; ok && i < count; i++)
        ok = write_site(trace, filter, &sites[i], html, error);
    if (total > count)
        sink_format(html, "<p>%d more sites have no pictures here; --site chooses them.</p>\n",
                    total - count);
    return ok;
}

static bool
write_findings(struct pixlog_analysis *trace, const struct arguments *arguments, struct sink *html,
               error_report *error)
{
    sqlite3 *db = pixlog_analysis_db(trace);
    const struct pixlog_check_options options = trace_rule_options(arguments);
    int64_t count;

    if (!pixlog_check(trace, &options, error) ||
        !sql_integer(db, &count, error, "SELECT count(*) FROM answer_findings"))
        return false;
    sink_string(html, count ? "<h2>Findings</h2>\n" : "<h2>Findings</h2>\n<p>None.</p>\n");

    sqlite3_stmt *rows = sql_prepare(
        db, error,
        "SELECT iif(allowed, 'allowed', severity) AS severity, rule || coalesce(' (' || detail || "
        "')', '') AS rule, site_id AS site, "
        "site_name AS location, coalesce(segment_label, segment_id) || "
        "iif(segments > 1, ' and ' || (segments - 1) || ' more', '') AS segment, count, "
        "x || ',' || y || iif(z, ',' || z, '') AS \"example thread\", "
        "advice || iif(may_be_stale, %Q, '') AS advice FROM answer_findings",
        " " STALE_WARNING);

    if (rows && count)
        rows_html((struct rows){.statement = rows}, html);
    return sql_finish(rows, error);
}

/* It names the trace without its folder, since the report is for sharing.  No name has a slash, so
 * one can stand for the thread. */
static bool
write_head(struct pixlog_analysis *trace, struct sink *html, error_report *error)
{
    struct text name = text_of(os_base_name(pixlog_analysis_path(trace)));
    struct sink command = {0};

    shell_write_command(&command, "rays", name.start, "--thread /");
    sink_string(html, head);
    sink_string(html, "<title>pixlog: ");
    html_write_text(html, name);
    sink_string(html, "</title>\n<body data-command=\"");
    html_write_text(html, (struct text){command.bytes.items, command.bytes.count});
    sink_string(html, "\">\n<h1>");
    html_write_text(html, name);
    sink_string(html, "</h1>\n");
    if (pixlog_chosen(trace)) {
        sink_string(html, "<p>Filter: ");
        for (struct text rest = text_of(pixlog_chosen(trace)); rest.length; sink_string(html, "\n"))
            html_write_text(html, text_take_line(&rest));
        sink_string(html, "</p>\n");
    }
    return sink_finish(&command, true, error);
}

static enum exit_status
run(const struct arguments *arguments, error_report *error)
{
    const char *path = option_text(arguments, "output");
    struct pixlog_analysis *trace = NULL;
    struct sink html = {0};
    struct pixlog_filter filter;
    bool ok = trace_filter(arguments, &filter, error);

    console_catch_interrupts();
    filter.one_launch_size = false; /* only the pictures keep to one */
    ok = ok && (path || fail(error, BAD_OPTION, "name the report to write, with -o FILE.html")) &&
         (trace = trace_open_filtered(arguments->operands.items[0], &filter, false, error)) &&
         sink_create_or_stdout(&html, path, option_given(arguments, "force"), OUTPUT_TEXT,
                               arguments->operands, error) &&
         write_head(trace, &html, error) && losses_warn(trace, error) &&
         summary_write(trace, SUMMARY_HTML, "", &html, error) &&
         write_findings(trace, arguments, &html, error) &&
         write_sites(trace, arguments, &html, error);
    sink_string(&html, tail);
    pixlog_analysis_close(trace);
    return exit_status_of(sink_finish(&html, ok, error));
}

const struct command command_report = {
    .name = "report",
    .operands = "TRACE.db -o FILE.html",
    .summary = "write summary, findings and pictures to one HTML file",
    .description = "The file needs no other, and no network. It draws the 24 sites that have "
                   "findings\nor most rays.\n",
    .examples = "pixlog report dump.db -o bug.html\n",
    .min_operands = 1,
    .max_operands = 1,
    .options = {OPTION_OUTPUT("FILE.html", "the report to write"), OPTION_FORCE, RULE_OPTIONS,
                FILTER_OPTIONS, OPTION_MIX_SIZES},
    .run = run,
};
