/* A program's text, as UTF-8.  Direct3D's wide characters have 16 bits, also where wchar_t has 32.
 */
#ifndef PIXLOG_HOOK_WIDE_TEXT_H
#define PIXLOG_HOOK_WIDE_TEXT_H

#include <stddef.h>
#include <stdint.h>

/* Both write a string of less than `size` bytes, cut between characters. */

/* Half of a surrogate pair becomes U+FFFD. */
void utf8_from_wide(char *text, size_t size, const uint16_t *wide);
void utf8_from_narrow(char *text, size_t size, const char *narrow);

#endif
