#include "decode/input/fields.h"

#include <string.h>

static struct text
take_until(struct text *rest, const char *stops)
{
    struct text taken = {rest->start, 0};

    while (taken.length < rest->length &&
           !(rest->start[taken.length] && strchr(stops, rest->start[taken.length])))
        taken.length++;
    *rest = text_after(*rest, taken.length);
    return taken;
}

/* Nothing inside quotes is escaped, so a quote closes its value only where the line ends or
 * another field begins. */
static bool
closes_value(struct text after_quote)
{
    struct text next = text_trim(after_quote);

    if (!next.length)
        return true;
    return next.start != after_quote.start && take_until(&next, "= \t\"").length &&
           text_starts_with(next, "=");
}

static struct text
take_quoted(struct text *rest)
{
    struct text value = text_after(*rest, 1);

    *rest = value;
    while (take_until(rest, "\""), rest->length) {
        *rest = text_after(*rest, 1);
        if (closes_value(*rest)) {
            value.length -= rest->length + 1;
            break;
        }
    }
    return value;
}

bool
fields_next(struct text *rest, struct text *key, struct text *value)
{
    *rest = text_trim(*rest);
    if (!rest->length)
        return false;
    *key = take_until(rest, "= \t");
    *value = (struct text){0};
    if (text_starts_with(*rest, "=")) {
        *rest = text_after(*rest, 1);
        *value = text_starts_with(*rest, "\"") ? take_quoted(rest) : take_until(rest, " \t");
    }
    return true;
}

struct text
fields_get(struct text fields, const char *key)
{
    for (struct text name, value; fields_next(&fields, &name, &value);) {
        if (text_is(name, key) && value.length && !text_equal(value, text_of("unknown")))
            return value;
    }
    return (struct text){0};
}

bool
fields_equal(struct text a, struct text b)
{
    for (struct text a_key, a_value, b_key, b_value; fields_next(&a, &a_key, &a_value);) {
        if (!fields_next(&b, &b_key, &b_value) || !text_equal(a_key, b_key) ||
            !text_equal(a_value, b_value))
            return false;
    }
    return !text_trim(b).length;
}

static bool
take_last_number(struct text *text, uint64_t *number)
{
    size_t start = text->length;

    while (start > 0 && text->start[start - 1] != ':')
        start--;
    if (start == 0 || !text_to_number(text_after(*text, start), UINT32_MAX, number))
        return false;
    text->length = start - 1;
    return true;
}

struct location
location_parse(struct text text)
{
    struct location location = {.file = text};
    uint64_t last, before;

    if (take_last_number(&location.file, &last)) {
        bool both = take_last_number(&location.file, &before);

        location.line = both ? before : last;
        location.column = both ? last : 0;
    }
    if (!location.file.length)
        location.file.start = NULL;
    return location;
}
