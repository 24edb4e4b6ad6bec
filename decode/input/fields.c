#include "decode/input/fields.h"

#include "instr/format/table_fields.h"

static struct table_text
to_table(struct text text)
{
    return (struct table_text){text.start, text.length};
}

static struct text
from_table(struct table_text text)
{
    return (struct text){text.start, text.length};
}

bool
fields_next(struct text *rest, struct text *key, struct text *value)
{
    struct table_text fields = to_table(*rest), found_key, found_value;

    if (!table_next_field(&fields, &found_key, &found_value))
        return false;
    *rest = from_table(fields);
    *key = from_table(found_key);
    *value = from_table(found_value);
    return true;
}

struct text
fields_get(struct text fields, const char *key)
{
    return from_table(table_field(to_table(fields), key));
}

bool
fields_equal(struct text a, struct text b)
{
    return table_fields_equal(to_table(a), to_table(b));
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
