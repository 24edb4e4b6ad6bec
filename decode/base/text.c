#include "decode/base/text.h"

#include <sqlite3.h>
#include <string.h>

struct text
text_of(const char *string)
{
    return (struct text){string, string ? strlen(string) : 0};
}

struct text
text_after(struct text text, size_t count)
{
    return (struct text){text.start + count, text.length - count};
}

static bool
is_blank(char c)
{
    return c == ' ' || c == '\t';
}

struct text
text_trim(struct text text)
{
    while (text.length && is_blank(text.start[0]))
        text = text_after(text, 1);
    while (text.length && is_blank(text.start[text.length - 1]))
        text.length--;
    return text;
}

bool
text_is(struct text text, const char *word)
{
    return text_starts_with(text, word) && text.length == strlen(word);
}

bool
text_starts_with(struct text text, const char *prefix)
{
    if (*prefix && text.length && (*prefix | 0x20) != (*text.start | 0x20)) /* as mostly */
        return false;

    size_t length = strlen(prefix);

    return text.length >= length && sqlite3_strnicmp(text.start, prefix, (int)length) == 0;
}

const char *
text_find(struct text text, const char *word)
{
    for (; text.length; text = text_after(text, 1)) {
        if (text_starts_with(text, word))
            return text.start;
    }
    return NULL;
}

bool
text_equal(struct text a, struct text b)
{
    return a.length == b.length && (!a.length || memcmp(a.start, b.start, a.length) == 0);
}

struct text
text_take_line(struct text *rest)
{
    struct text line = {rest->start, 0};

    while (line.length < rest->length && line.start[line.length] != '\n' &&
           line.start[line.length] != '\r')
        line.length++;
    *rest = text_after(*rest, line.length);
    if (rest->length)
        *rest = text_after(*rest, text_starts_with(*rest, "\r\n") ? 2 : 1);
    return line;
}

bool
text_take_item(struct text *rest, struct text *item)
{
    if (!rest->start)
        return false;

    const char *comma = memchr(rest->start, ',', rest->length);

    *item = (struct text){rest->start, comma ? (size_t)(comma - rest->start) : rest->length};
    *rest = comma ? text_after(*rest, item->length + 1) : (struct text){0};
    *item = text_trim(*item);
    return true;
}

bool
text_to_number(struct text text, uint64_t max, uint64_t *value)
{
    static const char digits[] = "0123456789abcdef";
    unsigned base = text_starts_with(text, "0x") ? 16 : 10;

    if (base == 16)
        text = text_after(text, 2);
    *value = 0;
    for (size_t i = 0; i < text.length; i++) {
        char c = text.start[i];
        const char *found = memchr(digits, c >= 'A' ? c | 0x20 : c, base);
        uint64_t digit = found ? (uint64_t)(found - digits) : 0;

        if (!found || digit > max || *value > (max - digit) / base)
            return false;
        *value = *value * base + digit;
    }
    return text.length > 0;
}

bool
text_is_utf16(struct text text)
{
    const char *c = text.start;

    if (text_starts_with(text, "\xFF\xFE") || text_starts_with(text, "\xFE\xFF"))
        return true;
    return text.length >= 4 && !c[0] != !c[1] && !c[0] == !c[2] && !c[1] == !c[3];
}

size_t
text_decode(struct text text, uint32_t *code_point)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)text.start;
    size_t length = 0;

    if (!text.length)
        return 0;
    while (length < 5 && bytes[0] << length & 0x80)
        length++;
    *code_point = bytes[0] & (0x7FU >> length);
    if (length == 0)
        return 1;
    if (length == 1 || length > 4 || length > text.length)
        return 0;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        *code_point = *code_point << 6 | (bytes[i] & 0x3FU);
    }
    bool surrogate = *code_point >= 0xD800 && *code_point <= 0xDFFF;

    return *code_point < smallest[length] || *code_point > 0x10FFFF || surrogate ? 0 : length;
}
