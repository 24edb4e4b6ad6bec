#include "src/output/ray_line.h"

#include <math.h>

#include "decode/base/bytes.h"
#include "decode/base/text.h"

enum { ORIGIN, DIRECTION = 3, T_MIN = 6, T_MAX, T_HIT, OUTCOME };

static double
number(sqlite3_stmt *row, int column)
{
    return sqlite3_column_type(row, column) == SQLITE_NULL ? NAN
                                                           : sqlite3_column_double(row, column);
}

bool
ray_line_read(sqlite3_stmt *row, double reach, struct line_end ends[2])
{
    struct text outcome = text_of((const char *)sqlite3_column_text(row, OUTCOME));
    bool triangle = text_is(outcome, "triangle"), hit = triangle || text_is(outcome, "procedural");
    const char *tip = triangle                   ? "\xFF\x8C\x1A"
                      : hit                      ? "\x2E\xCC\x71"
                      : text_is(outcome, "hit")  ? "\xB8\x64\x1E"
                      : text_is(outcome, "miss") ? "\x4A\x90\xE2"
                                                 : "\xE0\x30\xE0";
    double length = hypot(hypot(number(row, DIRECTION), number(row, DIRECTION + 1)),
                          number(row, DIRECTION + 2));
    double t[2] = {number(row, T_MIN), number(row, hit ? T_HIT : T_MAX)};

    if (!hit && t[1] > t[0] + reach / length)
        t[1] = t[0] + reach / length;
    for (size_t end = 0; end < 2; end++) {
        for (int axis = 0; axis < 3; axis++) {
            ends[end].at[axis] =
                (float)(number(row, ORIGIN + axis) + t[end] * number(row, DIRECTION + axis));
            if (!isfinite(ends[end].at[axis]))
                return false;
        }
        memcpy(ends[end].colour, end ? tip : "\x90\x90\x90", 3);
    }
    return true;
}

void
line_end_store(uint8_t bytes[LINE_END_BYTES], const struct line_end *end)
{
    for (size_t axis = 0; axis < 3; axis++)
        store_le32(bytes + 4 * axis, float_to_bits(end->at[axis]));
    memcpy(bytes + sizeof end->at, end->colour, sizeof end->colour);
}
