#include "src/output/value.h"

#include <float.h>
#include <math.h>

#include "decode/base/number.h"

size_t
value_write_real(char *text, const struct value *value)
{
    bool is_float =
        value->is_float && fabs(value->real) <= FLT_MAX && (float)value->real == value->real;

    return is_float ? number_float(text, (float)value->real) : number_double(text, value->real);
}

void
value_write_plain(struct sink *sink, const struct value *value, const char *infinity)
{
    char *room = sink_reserve(sink, NUMBER_MAX_LENGTH);

    if (!room)
        return;
    if (value->type == SQLITE_INTEGER) {
        sink->bytes.count += number_integer(room, value->integer);
    } else if (value->type == SQLITE_BLOB) {
        sink_string(sink, "0x");
        for (size_t i = 0; i < value->text.length; i++)
            sink_format(sink, "%02X", (uint8_t)value->text.start[i]);
    } else if (isinf(value->real)) {
        sink_string(sink, value->real < 0 ? "-" : "");
        sink_string(sink, infinity);
    } else {
        sink->bytes.count += value_write_real(room, value);
    }
}
