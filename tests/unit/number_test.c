#include <float.h>
#include <inttypes.h>
#include <math.h>

#include "decode/base/number.h"
#include "tests/unit/support.h"

static const char *
float_text(float value)
{
    static char text[NUMBER_MAX_LENGTH + 1];

    text[number_float(text, value)] = '\0';
    return text;
}

static const char *
double_text(double value)
{
    static char text[NUMBER_MAX_LENGTH + 1];

    text[number_double(text, value)] = '\0';
    return text;
}

START_TEST(known_values)
{
    static const struct known {
        double value;
        const char *text;
    } floats[] = {{0.001F, "0.001"},
                  {0.0, "0"},
                  {-0.0, "-0"},
                  {100, "100"},
                  {-5.5, "-5.5"},
                  {1.9F, "1.9"},
                  {1e-4F, "0.0001"},
                  {1e-6F, "1e-6"},
                  {1e30F, "1e30"},
                  {FLT_MAX, "3.4028235e38"},
                  {0x1p-149, "1e-45"},
                  {123456792, "123456792"},
                  {1000000.125, "1000000.1"}},
      doubles[] = {{0.1, "0.1"},
                   {1.0 / 3, "0.3333333333333333"},
                   {4294967297.0, "4294967297"},
                   {1e300, "1e300"},
                   {0x1p-1074, "5e-324"},
                   {1000000.125, "1000000.125"},
                   {0x1p-20, "9.5367431640625e-7"},
                   {0.1F, "0.10000000149011612"}};

    for (size_t i = 0; i < COUNT_OF(floats); i++)
        ck_assert_str_eq(float_text((float)floats[i].value), floats[i].text);
    for (size_t i = 0; i < COUNT_OF(doubles); i++)
        ck_assert_str_eq(double_text(doubles[i].value), doubles[i].text);
}
END_TEST

START_TEST(a_decimal_equals_its_text_in_sql)
{
    uint64_t seed = 3;
    sqlite3_stmt *equal;
    sqlite3 *db;

    ck_assert(decimal_of_float(0.001F) == 0.001 && decimal_of_float(-1e30F) == -1e30);
    ck_assert(decimal_of_float(599 / 65536.0F) == 599 / 65536.0);
    sqlite3_open(":memory:", &db);
    sqlite3_prepare_v2(db, "SELECT CAST(?1 AS REAL) = ?2", -1, &equal, NULL);
    for (int i = 0; i < 100000; i++) {
        uint32_t bits =
            i % 4 ? 0x38000000 + random_below(&seed, 0x10000000) : random_below(&seed, 0x7F7FFFFF);
        double decimal = decimal_of_float(float_from_bits(bits));
        const char *text = double_text(decimal);

        sqlite3_bind_text(equal, 1, text, -1, SQLITE_STATIC);
        sqlite3_bind_double(equal, 2, decimal);
        require(sqlite3_step(equal) == SQLITE_ROW && sqlite3_column_int(equal, 0),
                "%s is not %a in SQL", text, decimal);
        require(float_to_bits(strtof(text, NULL)) == bits && strlen(text) < 19 &&
                    decimal < decimal_of_float(float_from_bits(bits + 1)),
                "%#x became %s", bits, text);
        sqlite3_reset(equal);
    }
    sqlite3_finalize(equal);
    sqlite3_close(db);
}
END_TEST

static int
significant_digits(const char *text)
{
    int digits = 0, zeros = 0;

    for (text += strspn(text, "-0."); *text && *text != 'e'; text++) {
        zeros = *text == '0' ? zeros + 1 : *text == '.' ? zeros : 0;
        digits += *text != '.';
    }
    return digits - zeros;
}

START_TEST(floats_read_back_and_no_shorter_text_does)
{
    uint64_t seed = 1;

    for (uint32_t i = 0; i < 200000; i++) {
        uint32_t near_power_of_two = (i / 3 << 23) + i % 3 - 1;
        float value =
            float_from_bits(i < 768 ? near_power_of_two : random_below(&seed, UINT32_MAX));
        char shorter[40];

        if (!isfinite(value))
            continue;

        const char *text = float_text(value);
        int digits = significant_digits(text);

        require(strtof(text, NULL) == value, "%a printed as %s", value, text);
        if (digits < 2 || !strpbrk(text, ".e"))
            continue;
        snprintf(shorter, sizeof shorter, "%.*e", digits - 2, value);
        require(strtof(shorter, NULL) != value, "%s is longer than %s", text, shorter);
    }
}
END_TEST

START_TEST(integers_match_printf)
{
    uint64_t seed = 2;

    for (int i = 0; i < 100000; i++) {
        char ours[NUMBER_MAX_LENGTH + 1], theirs[NUMBER_MAX_LENGTH];
        uint32_t shift = 1 + random_below(&seed, 63);
        int64_t value = (int64_t)(seed >> shift);

        value = i == 0 ? INT64_MIN : i % 2 ? value : -value;
        ours[number_integer(ours, value)] = '\0';
        snprintf(theirs, sizeof theirs, "%" PRId64, value);
        require(strcmp(ours, theirs) == 0, "%s printed as %s", theirs, ours);
    }
}
END_TEST

void
number_tests(TCase *tests)
{
    tcase_add_test(tests, known_values);
    tcase_add_test(tests, a_decimal_equals_its_text_in_sql);
    tcase_add_test(tests, floats_read_back_and_no_shorter_text_does);
    tcase_add_test(tests, integers_match_printf);
}
