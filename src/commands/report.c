#include <stdlib.h>

#include "instr/format/bytes.h"
#include "src/analysis/findings.h"
#include "src/analysis/summary.h"
#include "src/output/console.h"
#include "src/picture/picture.h"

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
    "    `pixlog rays ${document.body.dataset.trace} --thread ${at}`;\n"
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

/* One scan gives four pictures. */
static bool
gather(const struct trace *trace, const struct subject *subjects, struct grid *grid,
       error_report *error)
{
    char *columns = sqlite3_mprintf("%s, %s, %s, %s", subjects[0].columns, subjects[1].columns,
                                    subjects[2].columns, subjects[3].columns);

    for (grid->channels = 0; grid->channels < GRID_CHANNELS; grid->channels++)
        grid->combine[grid->channels] = subjects[grid->channels].combine;

    bool ok = columns ? grid_add_rays(grid, trace, columns, error) : fail_memory(error);

    sqlite3_free(columns);
    return ok;
}

static bool
write_pictures(const struct trace *trace, bool has_findings, struct sink *html, error_report *error)
{
    const struct subject subjects[] = {subject_find("outcome"), subject_find("instance"),
                                       subject_find("distance"), subject_find("candidates"),
                                       subject_find("findings")};
    struct grid values = {0}, findings = {0};
    struct layout layout = {0};
    error_report cause = {.message = "the rays' threads are unknown"};
    bool ok = gather(trace, subjects, &values, error) &&
              (!has_findings || subject_gather(&subjects[GRID_CHANNELS], trace, &findings, error));

    if (ok && values.cells.count && layout_plan(&layout, &values, &cause)) {
        struct picture picture = {.db = trace->db, .zoom = picture_zoom(&layout, PICTURE_WIDTH)};

        /* Findings of unlinked candidates can lie outside the rays' layout. */
        has_findings = has_findings && findings.cells.count == values.cells.count;
        write_layout(&layout, picture.zoom, html);
        for (size_t i = 0; ok && i < (size_t)GRID_CHANNELS + has_findings; i++) {
            picture.subject = &subjects[i];
            picture.grid = i < GRID_CHANNELS ? &values : &findings;
            picture.channel = i % GRID_CHANNELS;
            ok = write_picture(&picture, &layout, html, error);
        }
        sink_string(html, "</div>\n");
    } else if (ok) {
        sink_format(html, "<p>No pictures: %s.</p>\n", cause.message);
    }
    layout_release(&layout);
    grid_release(&values);
    grid_release(&findings);
    return ok;
}

static bool
write_sites(const struct trace *trace, const struct arguments *arguments, struct sink *html,
            error_report *error)
{
    sqlite3_stmt *sites =
        sql_prepare(trace->db, error,
                    "SELECT * FROM (SELECT site, coalesce(': ' || location, ''), site IN (SELECT "
                    "site_id FROM found) AS faulty, count(*) OVER () FROM summary_sites WHERE rays "
                    "ORDER BY faulty DESC, rays DESC, site LIMIT %d) ORDER BY site",
                    PICTURED_SITES);
    int total = 0;
    bool ok = true;

    while (ok && sql_next(sites)) {
        const char *id = sql_text(sites, 0);
        struct trace site;

        total = sqlite3_column_int(sites, 3);
        sink_format(html, "<h2>Site %s", id);
        html_write_text(html, text_of(sql_text(sites, 1)));
        sink_string(html, "</h2>\n");
        ok = trace_open_with(&site, trace->path, (struct pixlog_paths){&id, 1},
                             option_list(arguments, "segment"), option_text(arguments, "where"),
                             error) &&
             write_pictures(&site, sqlite3_column_int(sites, 2), html, error);
        trace_close(&site);
    }
    if (total > PICTURED_SITES)
        sink_format(html, "<p>%d more sites have no pictures here; --site chooses them.</p>\n",
                    total - PICTURED_SITES);
    return sql_finish(sites, error) && ok;
}

static bool
write_findings(const struct trace *trace, struct sink *html, error_report *error)
{
    int64_t count;

    if (!findings_collect(trace, error) ||
        !sql_integer(trace->db, &count, error, "SELECT count(*) FROM found"))
        return false;
    sink_string(html, count ? "<h2>Findings</h2>\n" : "<h2>Findings</h2>\n<p>None.</p>\n");

    sqlite3_stmt *rows =
        sql_prepare(trace->db, error,
                    "SELECT severity, rule, site_id AS site, location, count, x || "
                    "',' || y || iif(z, ',' || z, '') AS \"example thread\", advice "
                    "FROM (" FINDINGS_IN_ORDER ")");

    if (rows && count)
        rows_html((struct rows){rows, 0}, html);
    return sql_finish(rows, error);
}

/* It names the trace without its folder, since the report is for sharing. */
static bool
write_head(const struct trace *trace, struct sink *html, error_report *error)
{
    struct text name = text_of(os_base_name(trace->path));
    char *word = shell_word(name.start);

    sink_string(html, head);
    sink_string(html, "<title>pixlog: ");
    html_write_text(html, name);
    sink_string(html, "</title>\n<body data-trace=\"");
    html_write_text(html, text_of(word));
    sink_string(html, "\">\n<h1>");
    html_write_text(html, name);
    sink_string(html, "</h1>\n");
    if (is_condition(trace->filter)) {
        sink_string(html, "<p>Filter: ");
        for (struct text rest = text_of(trace->filter); rest.length; sink_string(html, "\n"))
            html_write_text(html, text_take_line(&rest));
        sink_string(html, "</p>\n");
    }
    sqlite3_free(word);
    return word || fail_memory(error);
}

static enum exit_status
run(const struct arguments *arguments, error_report *error)
{
    const char *path = option_text(arguments, "output");
    struct trace trace = {0};
    struct sink html = {0};

    console_catch_interrupts();

    bool ok =
        (path || fail(error, BAD_OPTION, "name the report to write, with -o FILE.html")) &&
        trace_open(&trace, arguments->operands.items[0], arguments, error) &&
        sink_create(&html, path, option_given(arguments, "force"), arguments->operands, error) &&
        write_head(&trace, &html, error) && summary_write(&trace, SUMMARY_HTML, &html, error) &&
        write_findings(&trace, &html, error) && write_sites(&trace, arguments, &html, error);

    sink_string(&html, tail);
    trace_close(&trace);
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
    .options = {OPTION_OUTPUT("FILE.html", "the report to write"), OPTION_FORCE, FILTER_OPTIONS},
    .run = run,
};
