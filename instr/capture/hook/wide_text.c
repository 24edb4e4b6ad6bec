#include "instr/capture/hook/wide_text.h"

#include <string.h>

enum { HIGH_HALF = 0xD800, LOW_HALF = 0xDC00, HALF_MASK = 0xFC00, REPLACEMENT = 0xFFFD };

static uint32_t
take_character(const uint16_t **wide)
{
    uint32_t first = *(*wide)++;

    if ((first & HALF_MASK) == HIGH_HALF && (**wide & HALF_MASK) == LOW_HALF)
        return 0x10000 + ((first - HIGH_HALF) << 10) + (uint32_t)(*(*wide)++ - LOW_HALF);
    return (first & HALF_MASK) == HIGH_HALF || (first & HALF_MASK) == LOW_HALF ? REPLACEMENT
                                                                               : first;
}

void
utf8_from_wide(char *text, size_t size, const uint16_t *wide)
{
    static const uint8_t leads[] = {0, 0xC0, 0xE0, 0xF0};
    size_t used = 0;

    while (*wide) {
        uint32_t character = take_character(&wide);
        unsigned more = character < 0x80 ? 0 : character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;

        if (used + more + 1 >= size)
            break;
        text[used++] = (char)(leads[more] | character >> 6 * more);
        while (more--)
            text[used++] = (char)(0x80 | (character >> 6 * more & 0x3F));
    }
    text[used] = '\0';
}

void
utf8_from_narrow(char *text, size_t size, const char *narrow)
{
    size_t length = strlen(narrow);

    if (length >= size) {
        length = size - 1;
        while (length && (narrow[length] & 0xC0) == 0x80)
            length--;
    }
    memcpy(text, narrow, length);
    text[length] = '\0';
}
