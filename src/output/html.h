/* Text and data inside an HTML file. */
#ifndef PIXLOG_OUTPUT_HTML_H
#define PIXLOG_OUTPUT_HTML_H

#include "src/output/sink.h"

/* Safe in an element and in a quoted attribute. */
void html_write_text(struct sink *sink, struct text text);

/* Likewise, but it keeps the ends of lines. */
void html_write_lines(struct sink *sink, struct text text);

/* Safe in a script element. */
void html_write_json(struct sink *sink, struct text json);

void html_write_base64(struct sink *sink, const uint8_t *bytes, size_t size);

#endif
