/* Colours, as 0xRRGGBB, chosen in the Oklab space so that equal steps look equal. */
#ifndef PIXLOG_PICTURE_COLOUR_H
#define PIXLOG_PICTURE_COLOUR_H

#include <stdint.h>

/* No scale has these. */
enum {
    COLOUR_PAPER = 0xFFFFFF,
    COLOUR_INK = 0x202020,
    COLOUR_NO_RAY = 0x141414,
    COLOUR_NO_RAY_CHECK = 0x242424,
    COLOUR_NO_VALUE = 0xB4B4B4,
    COLOUR_INFINITE = 0xFF30C0,
};

/* From dark violet at 0 to light yellow at 1, ever lighter. */
uint32_t colour_of_amount(double fraction);

/* Near numbers get far colours. */
uint32_t colour_of_index(uint64_t index);

#endif
