/* The metadata says whether the data is a plain string or one of PIX's blobs.  A blob is 64-bit
 * words, with a format as for printf():
 *
 *   first version    header   colour     description  format   arguments
 *   second version   header  [colour]   [context]     format   arguments
 *
 * A number is one word.  A string is padded to whole words, and as an argument it follows a word
 * that describes it; that word is 0 for a null pointer.
 */
#include "instr/capture/d3d12/hook/commands/marker_text.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "instr/capture/hook/wide_text.h"
#include "instr/format/bytes.h"

enum metadata { WIDE_STRING, NARROW_STRING, FIRST_BLOB, SECOND_BLOB = 6345127 };

/* Bits of a second version's header, and of a string's description */
enum { HAS_CONTEXT = 1 << 12, HAS_NARROW_FORMAT = 1 << 13, HAS_COLOUR = 0xF << 16 };
enum { IS_NARROW_BIT = 54 };

/* Text is cut once, at the end, so that no character is. */
enum { WORD_BYTES = 8, DRAFT_BYTES = 2 * NAME_BYTES };

struct reader {
    const uint8_t *at;
    size_t left;
};

static void
skip(struct reader *in, size_t bytes)
{
    bytes = bytes < in->left ? bytes : in->left;
    in->at += bytes;
    in->left -= bytes;
}

static uint64_t
take_word(struct reader *in)
{
    uint64_t word = in->left >= WORD_BYTES ? load_le64(in->at) : 0;

    skip(in, WORD_BYTES);
    return word;
}

static void
take_string(struct reader *in, bool is_narrow, char text[DRAFT_BYTES])
{
    size_t width = is_narrow ? 1 : 2, length = 0, kept = 0;
    uint16_t wide[DRAFT_BYTES];

    for (; (length + 1) * width <= in->left; length++) {
        const uint8_t *at = in->at + length * width;
        uint16_t unit = (uint16_t)(is_narrow ? at[0] : at[0] | at[1] << 8);

        if (!unit)
            break;
        if (kept + 1 < DRAFT_BYTES) {
            text[kept] = (char)unit;
            wide[kept++] = unit;
        }
    }
    text[kept] = '\0';
    wide[kept] = 0;
    if (!is_narrow)
        utf8_from_wide(text, DRAFT_BYTES, wide);
    skip(in, (length * width / WORD_BYTES + 1) * WORD_BYTES);
}

static void
take_described_string(struct reader *in, char text[DRAFT_BYTES])
{
    uint64_t description = take_word(in);

    *text = '\0';
    if (description)
        take_string(in, description >> IS_NARROW_BIT & 1, text);
}

struct conversion {
    bool pads_with_zeros, pads_after, is_64_bits;
    int width, precision; /* the second is -1 if not given */
    char letter;
};

static int
take_count(const char **format)
{
    size_t digits = strspn(*format, "0123456789");
    unsigned long count = digits ? strtoul(*format, NULL, 10) : 0;

    *format += digits;
    return count < NAME_BYTES ? (int)count : NAME_BYTES;
}

/* Reads what follows a percent sign, and stops at the letter.  Windows' `long` has 32 bits. */
static struct conversion
take_conversion(const char **format)
{
    size_t flags = strspn(*format, "-+ #0");
    struct conversion found = {.pads_with_zeros = memchr(*format, '0', flags),
                               .pads_after = memchr(*format, '-', flags),
                               .precision = -1};

    *format += flags;
    found.width = take_count(format);
    if (**format == '.') {
        ++*format;
        found.precision = take_count(format);
    }
    found.is_64_bits = strncmp(*format, "ll", 2) == 0 ||
                       (strspn(*format, "Ijtz") && strncmp(*format, "I32", 3) != 0);
    *format += strspn(*format, "hlLwIjtz2346");
    found.letter = **format;
    return found;
}

/* False if the letter is of no number. */
static bool
print_number(const struct conversion *how, uint64_t word, char text[DRAFT_BYTES])
{
    uint64_t number = how->is_64_bits ? word : (uint32_t)word;
    int64_t with_sign = how->is_64_bits ? (int64_t)word : (int32_t)word;
    int width = how->pads_with_zeros && !how->pads_after ? how->width : 0;
    int digits = how->precision > width ? how->precision : width;
    double real;

    memcpy(&real, &word, sizeof real);
    switch (how->letter) {
    case 'd':
    case 'i': snprintf(text, DRAFT_BYTES, "%0*" PRId64, digits, with_sign); return true;
    case 'u': snprintf(text, DRAFT_BYTES, "%0*" PRIu64, digits, number); return true;
    case 'x': snprintf(text, DRAFT_BYTES, "%0*" PRIx64, digits, number); return true;
    case 'X': snprintf(text, DRAFT_BYTES, "%0*" PRIX64, digits, number); return true;
    case 'p': snprintf(text, DRAFT_BYTES, "%016" PRIX64, word); return true;
    case 'f': snprintf(text, DRAFT_BYTES, "%0*.*f", width, how->precision, real); return true;
    case 'e': snprintf(text, DRAFT_BYTES, "%0*.*e", width, how->precision, real); return true;
    case 'g': snprintf(text, DRAFT_BYTES, "%0*.*g", width, how->precision, real); return true;
    case 'c': utf8_from_wide(text, DRAFT_BYTES, (uint16_t[]){(uint16_t)word, 0}); return true;
    default: return false;
    }
}

static bool
take_argument(struct reader *in, const struct conversion *how, char text[DRAFT_BYTES])
{
    if (in->left < WORD_BYTES)
        return false;
    if (how->letter != 's' && how->letter != 'S')
        return print_number(how, take_word(in), text);
    take_described_string(in, text);
    if (how->precision >= 0)
        text[how->precision] = '\0';
    return true;
}

static void
add_text(char draft[DRAFT_BYTES], int width, const char *text)
{
    size_t used = strlen(draft);

    snprintf(draft + used, DRAFT_BYTES - used, "%*s", width, text);
}

/* From a conversion that is unknown or has no argument, the format is left as it is. */
static void
fill_format(struct reader *in, const char *format, char draft[DRAFT_BYTES])
{
    char argument[DRAFT_BYTES];

    for (; *format; format++) {
        const char *start = format;

        if (*format != '%' || *++format == '%') {
            add_text(draft, 0, (char[]){*format, '\0'});
            continue;
        }

        struct conversion how = take_conversion(&format);

        if (!take_argument(in, &how, argument)) {
            add_text(draft, 0, start);
            return;
        }
        add_text(draft, how.pads_after ? -how.width : how.width, argument);
    }
}

static void
take_blob(struct reader *in, enum metadata version, char draft[DRAFT_BYTES])
{
    uint64_t header = take_word(in);
    char format[DRAFT_BYTES];

    if (version == FIRST_BLOB || (header & HAS_COLOUR) == HAS_COLOUR)
        take_word(in);
    if (version == SECOND_BLOB && header & HAS_CONTEXT)
        take_word(in);
    if (version == FIRST_BLOB)
        take_described_string(in, format);
    else
        take_string(in, header & HAS_NARROW_FORMAT, format);
    fill_format(in, format, draft);
}

const char *
marker_text(uint32_t metadata, const void *data, size_t size, char text[NAME_BYTES])
{
    struct reader in = {data, size};
    char draft[DRAFT_BYTES] = "";

    if (data && (metadata == WIDE_STRING || metadata == NARROW_STRING))
        take_string(&in, metadata == NARROW_STRING, draft);
    else if (data && (metadata == FIRST_BLOB || metadata == SECOND_BLOB))
        take_blob(&in, metadata, draft);
    utf8_from_narrow(text, NAME_BYTES, draft);
    return text;
}
