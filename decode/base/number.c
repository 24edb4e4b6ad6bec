#include "decode/base/number.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "decode/base/bytes.h"

/* digits * 10^exponent */
struct decimal {
    uint64_t digits;
    int exponent;
};

/* The characters, first in the low byte.  All lanes of the word are split in halves at once. */
static inline uint64_t
eight_digits(uint32_t value)
{
    uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
    uint64_t hundreds = fours * 10486 >> 20 & UINT64_C(0x0000007F0000007F);
    uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    uint64_t tens = twos * 103 >> 10 & UINT64_C(0x000F000F000F000F);

    return (tens | (twos - 10 * tens) << 8) + UINT64_C(0x3030303030303030);
}

/* May write up to seven bytes past the digits. */
static size_t
write_digits(char *text, uint64_t value)
{
    enum { EIGHT_DIGITS = 100000000 };

    if (value >= EIGHT_DIGITS) {
        size_t length = write_digits(text, value / EIGHT_DIGITS);

        store_le64((uint8_t *)text + length, eight_digits((uint32_t)(value % EIGHT_DIGITS)));
        return length + 8;
    }

    int zeros = (value < 10) + (value < 100) + (value < 1000) + (value < 10000) + (value < 100000) +
                (value < 1000000) + (value < 10000000);

    store_le64((uint8_t *)text, eight_digits((uint32_t)value) >> 8 * zeros);
    return (size_t)(8 - zeros);
}

FLATTEN size_t
number_integer(char *text, int64_t value)
{
    size_t sign = value < 0;

    if (value >= 0 && value < 10) {
        text[0] = (char)('0' + value);
        return 1;
    }
    text[0] = '-';
    return sign + write_digits(text + sign, sign ? 0 - (uint64_t)value : (uint64_t)value);
}

enum { FIRST_POWER = -20, LAST_EXACT_POWER = 22 };

static const double powers[] = {
    1e-20, 1e-19, 1e-18, 1e-17, 1e-16, 1e-15, 1e-14, 1e-13, 1e-12, 1e-11, 1e-10, 1e-9, 1e-8,
    1e-7,  1e-6,  1e-5,  1e-4,  1e-3,  1e-2,  1e-1,  1e0,   1e1,   1e2,   1e3,   1e4,  1e5,
    1e6,   1e7,   1e8,   1e9,   1e10,  1e11,  1e12,  1e13,  1e14,  1e15,  1e16,  1e17, 1e18,
    1e19,  1e20,  1e21,  1e22,  1e23,  1e24,  1e25,  1e26,  1e27,  1e28,  1e29,  1e30};

static struct decimal
round_to_digits(double value, int count)
{
    struct decimal decimal = {0};
    char text[NUMBER_MAX_LENGTH];
    const char *at = text;

    snprintf(text, sizeof text, "%.*e", count - 1, value);
    for (; *at != 'e'; at++) {
        if (*at >= '0' && *at <= '9')
            decimal.digits = 10 * decimal.digits + (uint64_t)(*at - '0');
    }
    decimal.exponent = (int)strtol(at + 1, NULL, 10) - (count - 1);
    for (; decimal.digits % 10 == 0; decimal.digits /= 10)
        decimal.exponent++;
    return decimal;
}

static double
read_back(struct decimal decimal, bool as_float)
{
    char text[NUMBER_MAX_LENGTH];

    snprintf(text, sizeof text, "%llue%d", (unsigned long long)decimal.digits, decimal.exponent);
    return as_float ? (double)strtof(text, NULL) : strtod(text, NULL);
}

static struct decimal
shortest_by_trial(double value, bool is_float)
{
    for (int count = is_float || value < DBL_MIN ? 1 : DBL_DIG;; count++) {
        struct decimal decimal = round_to_digits(value, count);

        if (count == DBL_DECIMAL_DIG || read_back(decimal, is_float) == value)
            return decimal;
    }
}

static bool
is_almost_whole(double value)
{
    return fabs(value - (double)(int64_t)value - 0.5) > 0.5 - 1e-5;
}

/* Scales the interval of numbers that round to `value` up to nine digits, and drops digits while
 * the interval keeps a whole number.  Double precision decides all but the closest calls; trial
 * is twenty times slower, and exports print tens of millions of floats. */
static struct decimal
shortest_float(float value)
{
    enum { DIGITS = 8 };
    uint32_t bits = float_to_bits(value);
    int magnitude = ((int)(bits >> 23) * 1233 + 7313) / 4096 - 40; /* about log10(value) */
    size_t power = (size_t)(DIGITS - magnitude - FIRST_POWER);

    if (power <= DIGITS + 1 || power >= COUNT_OF(powers))
        return shortest_by_trial(value, true);

    double below = ((double)value + float_from_bits(bits - 1)) / 2 * powers[power];
    double above = ((double)value + float_from_bits(bits + 1)) / 2 * powers[power];
    uint32_t low = (uint32_t)below + 1, high = (uint32_t)above;
    int exponent = magnitude - DIGITS;

    if (is_almost_whole(below) || is_almost_whole(above))
        return shortest_by_trial(value, true);
    for (; (low + 9) / 10 <= high / 10; exponent++) {
        low = (low + 9) / 10;
        high /= 10;
    }

    uint32_t nearest = (uint32_t)(value * powers[-exponent - FIRST_POWER] + 0.5);

    return (struct decimal){nearest < low ? low : nearest > high ? high : nearest, exponent};
}

static size_t
write_decimal(char *text, struct decimal decimal)
{
    size_t length = write_digits(text + 1, decimal.digits);
    int point = (int)length + decimal.exponent; /* digits before it */

    if (point > 0 && decimal.exponent < 0) {
        for (int i = 0; i < point; i++)
            text[i] = text[i + 1];
        text[point] = '.';
        return length + 1;
    }
    if (point <= 0 && point > -4) {
        size_t zeros = (size_t)(2 - point);

        memcpy(text, "0.000", sizeof "0.000");
        return zeros + write_digits(text + zeros, decimal.digits);
    }
    text[0] = text[1];
    text[1] = '.';
    length += length > 1;
    text[length++] = 'e';
    return length + number_integer(text + length, point - 1);
}

static bool
is_whole_below(double size, double limit)
{
    return size < limit && (double)(int64_t)size == size;
}

size_t
number_float(char *text, float value)
{
    size_t sign = signbit(value) != 0;
    float size = fabsf(value);

    text[0] = '-';
    return sign + (is_whole_below(size, 1e9) ? write_digits(text + sign, (uint64_t)size)
                                             : write_decimal(text + sign, shortest_float(size)));
}

/* The power of ten to divide by, if a double holds it exactly; else 0. */
static double
exact_divisor(struct decimal decimal)
{
    bool is_exact = decimal.exponent <= 0 && decimal.exponent >= -LAST_EXACT_POWER;

    return is_exact ? powers[-decimal.exponent - FIRST_POWER] : 0;
}

/* Most of what is printed came from decimal_of_float(). */
static struct decimal
shortest_double(double value)
{
    if (value >= FLT_MIN && value <= FLT_MAX) {
        struct decimal decimal = shortest_float((float)value);
        double divisor = exact_divisor(decimal);

        if (divisor != 0 && (double)decimal.digits / divisor == value)
            return decimal;
    }
    return shortest_by_trial(value, false);
}

size_t
number_double(char *text, double value)
{
    size_t sign = signbit(value) != 0;
    double size = fabs(value);

    text[0] = '-';
    return sign + (is_whole_below(size, 1e15) ? write_digits(text + sign, (uint64_t)size)
                                              : write_decimal(text + sign, shortest_double(size)));
}

/* SQLite does not round what is typed correctly if it lies almost halfway between two doubles, and
 * its versions differ there.  So such a decimal is passed over for a longer one. */
static double
decimal_by_trial(float value, struct decimal shortest)
{
    char text[NUMBER_MAX_LENGTH];

    for (int count = (int)write_digits(text, shortest.digits); count <= DBL_DIG; count++) {
        struct decimal decimal = round_to_digits(value, count);

        for (; decimal.digits < UINT64_C(1000000000000000000); decimal.digits *= 10)
            decimal.exponent--;

        uint64_t doubt = (decimal.digits >> 60) + 1;
        double below = read_back((struct decimal){decimal.digits - doubt, decimal.exponent}, false);
        double above = read_back((struct decimal){decimal.digits + doubt, decimal.exponent}, false);

        if (below == above && (float)below == value)
            return below;
    }
    return value;
}

/* Such as 3 / 65536, which was meant exactly, and has at most 15 digits. */
static bool
is_plain_fraction(float size)
{
    return float_to_bits(size) % (1 << 14) == 0 && is_whole_below(size * 65536.0, 1e9);
}

double
decimal_of_float(float value)
{
    float size = fabsf(value);

    if (!isfinite(size) || is_whole_below(size, 1e9) || is_plain_fraction(size))
        return value;

    struct decimal decimal = shortest_float(size);
    double divisor = exact_divisor(decimal), digits = (double)decimal.digits;

    if (divisor != 0) {
        double quotient = digits / divisor, rest = fma(-quotient, divisor, digits);

        if (quotient + rest * (1.002 / divisor) == quotient && (float)quotient == size)
            return copysign(quotient, value);
    }
    return copysign(decimal_by_trial(size, decimal), value);
}
