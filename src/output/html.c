#include "src/output/rows.h"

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

uint64_t
rows_html(struct rows rows, struct sink *sink)
{
    int columns = sqlite3_column_count(rows.statement);
    uint64_t count = 0;

    sink_string(sink, "<table><tr>");
    for (int i = 0; i < columns; i++) {
        sink_string(sink, "<th>");
        html_write_text(sink, text_of(sqlite3_column_name(rows.statement, i)));
    }
    for (; sqlite3_step(rows.statement) == SQLITE_ROW; count++) {
        sink_string(sink, "\n<tr>");
        for (int i = 0; i < columns; i++) {
            struct value value;

            value_read(&value, rows.statement, i);
            sink_string(sink, value.type == SQLITE_NULL ? "<td>-" : "<td>");
            if (value.type == SQLITE_TEXT)
                html_write_text(sink, value.text);
            else if (value.type != SQLITE_NULL)
                value_write_plain(sink, &value, "Inf");
        }
    }
    sink_string(sink, "</table>\n");
    return count;
}
