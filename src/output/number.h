/* Numbers as text, whatever the locale.  These return the length and write no NUL. */
#ifndef PIXLOG_OUTPUT_NUMBER_H
#define PIXLOG_OUTPUT_NUMBER_H

#include <stddef.h>
#include <stdint.h>

enum { NUMBER_MAX_LENGTH = 40 };

size_t number_integer(char *text, int64_t value);

/* The fewest digits that read back to the same value: to the same 32-bit float if it is one, as
 * all recorded values are.  `value` is finite. */
size_t number_real(char *text, double value);

#endif
