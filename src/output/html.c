#include "src/output/html.h"

void
html_write_text(struct sink *sink, struct text text)
{
    while (text.length) {
        size_t plain = 0;

        while (plain < text.length && !strchr("<>&\"'", text.start[plain]))
            plain++;
        sink_printable(sink, (struct text){text.start, plain});
        if (plain < text.length)
            sink_format(sink, "&#%d;", text.start[plain++]);
        text = text_after(text, plain);
    }
}

void
html_write_lines(struct sink *sink, struct text text)
{
    for (; text.length; sink_string(sink, "\n"))
        html_write_text(sink, text_take_line(&text));
}

/* JSON can have a < only in a string. */
void
html_write_json(struct sink *sink, struct text json)
{
    for (const char *bracket; json.length && (bracket = memchr(json.start, '<', json.length));) {
        size_t plain = (size_t)(bracket - json.start);

        sink_write(sink, json.start, plain);
        sink_string(sink, "\\u003C");
        json = text_after(json, plain + 1);
    }
    sink_write(sink, json.start, json.length);
}

void
html_write_base64(struct sink *sink, const uint8_t *bytes, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

    for (size_t at = 0; at < size; at += 3) {
        uint32_t group = 0;
        char text[4] = "====";

        for (size_t i = 0; i < 3; i++)
            group = group << 8 | (at + i < size ? bytes[at + i] : 0);
        for (size_t i = 0; i <= min_size(3, size - at); i++)
            text[i] = digits[group >> (18 - 6 * i) & 63];
        sink_write(sink, text, sizeof text);
    }
}
