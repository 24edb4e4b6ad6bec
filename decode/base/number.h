/* Numbers as text, whatever the locale. */
#ifndef PIXLOG_BASE_NUMBER_H
#define PIXLOG_BASE_NUMBER_H

#include <stddef.h>
#include <stdint.h>

enum { NUMBER_MAX_LENGTH = 40 };

/* These return the length and write no NUL. */

size_t number_integer(char *text, int64_t value);

/* The fewest digits that read back to the same value, which is finite. */
size_t number_float(char *text, float value);
size_t number_double(char *text, double value);

/* The double that `value` is when its digits are typed into SQL: 0.001 for 0.001F.  It rounds to
 * `value` again, so floats keep their order. */
double decimal_of_float(float value);

#endif
