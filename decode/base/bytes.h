/* The byte and compiler helpers, which the base layer shares with the instrumentation library. */
#ifndef PIXLOG_BASE_BYTES_H
#define PIXLOG_BASE_BYTES_H

#include "instr/format/bytes.h"
#include "instr/format/compiler.h"

/* As SQLite's files have it.  GCC makes slow code of the loop when some bytes are known. */
static inline void
store_be32(uint8_t *p, uint32_t value)
{
#if defined(__GNUC__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    value = __builtin_bswap32(value);
    memcpy(p, &value, sizeof value);
#else
    for (unsigned i = 0; i < sizeof value; i++)
        p[i] = (uint8_t)(value >> (24 - 8 * i));
#endif
}

static inline void
store_be64(uint8_t *p, uint64_t value)
{
    store_be32(p, (uint32_t)(value >> 32));
    store_be32(p + 4, (uint32_t)value);
}

#endif
