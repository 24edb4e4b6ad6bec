/* Slices of text that users supplied. */
#ifndef PIXLOG_BASE_TEXT_H
#define PIXLOG_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct text {
    const char *start; /* NULL: no text at all */
    size_t length;
};

/* For "%.*s". */
#define TEXT_ARGUMENTS(text) (int)(text).length, (text).start ? (text).start : ""

struct text text_of(const char *string);
struct text text_after(struct text text, size_t count);
struct text text_trim(struct text text);

/* These three ignore the case of ASCII letters. */
bool text_is(struct text text, const char *word);
bool text_starts_with(struct text text, const char *prefix);
const char *text_find(struct text text, const char *word);

bool text_equal(struct text a, struct text b);

/* Cuts the first line off `rest`.  LF, CRLF and CR all end a line. */
struct text text_take_line(struct text *rest);

/* Cuts the next item off a list with commas between, and trims it.  False after the last. */
bool text_take_item(struct text *rest, struct text *item);

/* Reads all of `text` as a decimal or 0x number no greater than `max`. */
bool text_to_number(struct text text, uint64_t max, uint64_t *value);

/* Whether these are the first bytes of UTF-16 text, with or without a byte order mark. */
bool text_is_utf16(struct text text);

/* The length of the UTF-8 character that starts `text`, or 0 if there is none. */
size_t text_decode(struct text text, uint32_t *code_point);

#endif
