#include "src/output/sink.h"

#include <stdarg.h>
#include <stdlib.h>

enum { FLUSH_BYTES = 1 << 19 };

struct sink
sink_of_stdout(void)
{
    const char *plain = getenv("NO_COLOR");

    return (struct sink){.stream = stdout, .coloured = !(plain && *plain) && os_shows_colour()};
}

bool
sink_create(struct sink *sink, const char *path, bool replace, struct pixlog_paths inputs,
            error_report *error)
{
    *sink = (struct sink){0};
    return output_spares(path, inputs, error) && output_open(&sink->output, path, replace, error);
}

bool
sink_create_or_stdout(struct sink *sink, const char *path, bool replace,
                      enum output_content content, struct pixlog_paths inputs, error_report *error)
{
    *sink = (struct sink){.stream = output_is_stdout(path) ? stdout : NULL};
    return output_spares(path, inputs, error) &&
           output_open_or_stdout(&sink->output, path, replace, content, error);
}

void
sink_flush(struct sink *sink)
{
    const char *bytes = sink->bytes.items;
    size_t size = sink->bytes.count;

    sink->bytes.count = 0;
    if (sink->failed || !size)
        return;
    if (sink->output.file)
        sink->failed = !output_append(&sink->output, bytes, size, &sink->error);
    else if (sink->stream)
        sink->failed = !os_print(sink->stream, bytes, size, &sink->error);
}

bool
sink_make_room(struct sink *sink, size_t size)
{
    if (sink->bytes.count >= FLUSH_BYTES && (sink->stream || sink->output.file))
        sink_flush(sink);
    if (array_reserve(&sink->bytes, sink->bytes.count + size + 1))
        return true;
    sink->failed = true;
    return fail_memory(&sink->error);
}

bool
sink_is_well(const struct sink *sink, error_report *error)
{
    if (sink->failed)
        *error = sink->error;
    return !sink->failed;
}

bool
sink_finish(struct sink *sink, bool ok, error_report *error)
{
    sink_flush(sink);
    ok = ok && sink_is_well(sink, error) &&
         (!sink->output.file || output_publish(&sink->output, error));
    output_close(&sink->output);
    free(sink->bytes.items);
    return ok;
}

void
sink_repeat(struct sink *sink, char c, size_t count)
{
    char *room = sink_reserve(sink, count);

    if (room) {
        memset(room, c, count);
        sink->bytes.count += count;
    }
}

/* C0, DEL and C1, and the characters that reorder the text around them. */
static bool
is_control(uint32_t c)
{
    return c < 0x20 || (c >= 0x7F && c < 0xA0) || (c >= 0x202A && c <= 0x202E) ||
           (c >= 0x2066 && c <= 0x2069);
}

size_t
sink_printable(struct sink *sink, struct text text)
{
    size_t width = 0;

    while (text.length) {
        uint32_t code_point;
        size_t length = text_decode(text, &code_point);
        char escape[8];

        if (length && !is_control(code_point)) {
            int columns = length == 1 ? 1 : os_character_width(code_point);

            sink_write(sink, text.start, length);
            width += columns < 0 ? 1 : (size_t)columns;
        } else {
            length = 1;
            width += (size_t)snprintf(escape, sizeof escape, "\\x%02X", (uint8_t)text.start[0]);
            sink_string(sink, escape);
        }
        text = text_after(text, length);
    }
    return width;
}

void
sink_styled(struct sink *sink, enum style style, const char *string)
{
    char code[16];

    snprintf(code, sizeof code, "\033[1;%dm", style);
    sink_string(sink, sink->coloured ? code : "");
    sink_printable(sink, text_of(string));
    sink_string(sink, sink->coloured ? "\033[0m" : "");
}

void
sink_format(struct sink *sink, const char *format, ...)
{
    size_t leading = strspn(format, "\n"), length = strlen(format), trailing = 0;
    va_list arguments;

    while (trailing < length - leading && format[length - 1 - trailing] == '\n')
        trailing++;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);

    char *text = malloc(size + 1);

    if (!text) {
        sink->failed = !fail_memory(&sink->error);
        return;
    }
    va_start(arguments, format);
    vsnprintf(text, size + 1, format, arguments);
    va_end(arguments);
    sink_repeat(sink, '\n', leading);
    sink_printable(sink, (struct text){text + leading, size - leading - trailing});
    sink_repeat(sink, '\n', trailing);
    free(text);
}
