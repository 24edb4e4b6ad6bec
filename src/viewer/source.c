/* The lines around a site's call and its callers, from the folders that the user named.  A trace
 * may be a stranger's, so its paths lead nowhere but down from those. */
#include <stdlib.h>

#include "src/output/rows.h"
#include "src/viewer/request.h"

enum { LINES_AROUND = 3, MOST_FILE_BYTES = 16 << 20 };

/* A compiler on Windows writes either separator. */
static char *
find_file(struct pixlog_paths folders, struct text file)
{
    char *name = sqlite3_mprintf("/%.*s", TEXT_ARGUMENTS(file)), *path = NULL;

    for (char *c = name; c && (c = strchr(c, '\\'));)
        *c = '/';
    for (const char *end = name; end && !path; end = strchr(end + 1, '/')) {
        if (strstr(end, "/..") || strchr(end, ':') || end[1] == '/')
            continue;
        for (size_t i = 0; !path && i < folders.count; i++) {
            path = os_join(folders.items[i], end + 1);
            if (path && os_path_kind(path) != OS_REGULAR) {
                free(path);
                path = NULL;
            }
        }
    }
    sqlite3_free(name);
    return path;
}

static void
write_line(struct sink *json, struct text line)
{
    struct sink spaced = {0};

    sink_string(&spaced, "");
    for (size_t i = 0; i < line.length; i++) {
        if (line.start[i] == '\t')
            sink_repeat(&spaced, ' ', 4 - spaced.bytes.count % 4);
        else
            sink_write(&spaced, line.start + i, 1);
    }
    json_write_printable(json, (struct text){spaced.bytes.items, spaced.bytes.count});
    json->failed |= !sink_finish(&spaced, true, &json->error);
}

/* Cuts ":NUMBER" off the end. */
static bool
take_number(struct text *place, uint64_t *number)
{
    size_t start = place->length;
    uint64_t found;

    while (start && place->start[start - 1] != ':')
        start--;
    if (!start || !text_to_number(text_after(*place, start), UINT32_MAX, &found))
        return false;
    *number = found;
    place->length = start - 1;
    return true;
}

/* `place` is FILE:LINE or FILE:LINE:COLUMN. */
static void
write_place(struct request *request, struct text place, struct sink *json)
{
    const struct observer observer = request_observer(request);
    error_report cause;
    struct text file = place;
    uint64_t line = 0;

    if (take_number(&file, &line))
        take_number(&file, &line);

    uint64_t first = line > LINES_AROUND ? line - LINES_AROUND : 1;
    char *path = line ? find_file(request->viewed->source_folders, file) : NULL;
    size_t size = 0;
    char *all = path ? os_read_all(path, MOST_FILE_BYTES, &size, &cause) : NULL;
    struct text rest = {all, all ? size : 0};

    if (path && !all)
        observer_warn(&observer, "%s", cause.message);
    sink_string(json, "{\"path\":");
    json_write_printable(json, text_of(path));
    sink_format(json, ",\"line\":%u,\"first_line\":%u,\"lines\":[", (unsigned)line,
                (unsigned)first);
    for (uint64_t number = 1; rest.length && number <= line + LINES_AROUND; number++) {
        struct text text = text_take_line(&rest);

        sink_string(json, number > first ? "," : "");
        if (number >= first)
            write_line(json, text);
    }
    sink_string(json, "]}");
    free(all);
    free(path);
}

bool
answer_source(struct request *request, error_report *error)
{
    static const char between[] = " < ";
    struct pixlog_analysis *trace = request_open(request, request->trace, NULL, false, error);
    struct sink *json = request_member(request, "places");
    uint32_t site;

    if (!trace || !request_number(request, "site", &site, error))
        return false;

    sqlite3_stmt *row = sql_prepare(
        pixlog_analysis_db(trace), error,
        "SELECT file || ':' || line || coalesce(%Q || inlined_at, '') FROM sites WHERE id = %u",
        between, site);

    sink_string(json, "[");
    for (const char *at = sql_next(row) ? sql_text(row, 0) : NULL, *end; at;
         at = end ? end + strlen(between) : NULL) {
        end = strstr(at, between);
        write_place(request, (struct text){at, end ? (size_t)(end - at) : strlen(at)}, json);
        sink_string(json, end ? "," : "");
    }
    sink_string(json, "]");
    return sql_finish(row, error);
}
