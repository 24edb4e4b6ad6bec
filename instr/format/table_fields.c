#include "instr/format/table_fields.h"

#include <string.h>

#define BLANKS " \t"

static const struct table_text no_text = {NULL, 0};

static int
ascii_lower(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

bool
table_text_is(struct table_text text, const char *word)
{
    size_t i = 0;

    while (i < text.length && word[i] && ascii_lower(text.start[i]) == ascii_lower(word[i]))
        i++;
    return i == text.length && !word[i];
}

static bool
same_text(struct table_text a, struct table_text b)
{
    return a.length == b.length && (!a.length || memcmp(a.start, b.start, a.length) == 0);
}

static bool
starts_with_any(struct table_text text, const char *characters)
{
    return text.length && text.start[0] && strchr(characters, text.start[0]);
}

static bool
skip_one(struct table_text *rest, const char *characters)
{
    if (!starts_with_any(*rest, characters))
        return false;
    rest->start++;
    rest->length--;
    return true;
}

static bool
skip_blanks(struct table_text *rest)
{
    bool any = false;

    while (skip_one(rest, BLANKS))
        any = true;
    return any;
}

static struct table_text
take_until(struct table_text *rest, const char *stops)
{
    struct table_text taken = {rest->start, 0};

    for (; rest->length && !starts_with_any(*rest, stops); rest->start++, rest->length--)
        taken.length++;
    return taken;
}

/* Nothing inside quotes is escaped, so a quote closes its value only where the line ends or
 * another field begins. */
static bool
closes_value(struct table_text after_quote)
{
    bool apart = skip_blanks(&after_quote);

    return !after_quote.length || (apart && take_until(&after_quote, "=\"" BLANKS).length &&
                                   starts_with_any(after_quote, "="));
}

/* From after the opening quote.  If none closes it, the value is the rest of the line. */
static struct table_text
take_quoted(struct table_text *rest)
{
    struct table_text value = *rest;

    while (take_until(rest, "\""), skip_one(rest, "\"")) {
        if (closes_value(*rest)) {
            value.length -= rest->length + 1;
            break;
        }
    }
    return value;
}

bool
table_next_field(struct table_text *rest, struct table_text *key, struct table_text *value)
{
    skip_blanks(rest);
    if (!rest->length)
        return false;
    *key = take_until(rest, "=" BLANKS);
    *value = no_text;
    if (skip_one(rest, "="))
        *value = skip_one(rest, "\"") ? take_quoted(rest) : take_until(rest, BLANKS);
    return true;
}

struct table_text
table_field(struct table_text fields, const char *key)
{
    static const struct table_text unknown = {"unknown", sizeof "unknown" - 1};

    for (struct table_text name, value; table_next_field(&fields, &name, &value);) {
        if (table_text_is(name, key) && value.length && !same_text(value, unknown))
            return value;
    }
    return no_text;
}

bool
table_fields_equal(struct table_text a, struct table_text b)
{
    struct table_text a_key, a_value, b_key, b_value;

    while (table_next_field(&a, &a_key, &a_value)) {
        if (!table_next_field(&b, &b_key, &b_value) || !same_text(a_key, b_key) ||
            !same_text(a_value, b_value))
            return false;
    }
    return !table_next_field(&b, &b_key, &b_value);
}
