/* Fills empty SQLite tables and indexes with sorted rows, by writing their b-trees bottom-up.
 *
 * SQLite creates the schema; then, while no connection has the file open, this module appends
 * pages and overwrites the root pages.  The format is https://sqlite.org/fileformat2.html.  Only
 * what that needs is here: values are numbers or NULL, a row fits its page, and the database has
 * no auto-vacuum and no reserved bytes.
 */
#ifndef PIXLOG_STORE_BTREE_H
#define PIXLOG_STORE_BTREE_H

#include <math.h>
#include <string.h>

#include "decode/base/array.h"
#include "decode/base/bytes.h"
#include "decode/base/os.h"

/* Rows.  Any thread can encode them: they do not depend on where they will go. */

enum { BTREE_MAX_COLUMNS = 52, BTREE_MAX_CELL = 16 + 9 * BTREE_MAX_COLUMNS };

struct btree_rows {
    ARRAY(uint8_t) bytes; /* cells, back to back */
    ARRAY(uint16_t) sizes;
};

/* Empties `rows` and makes room for `count` rows of at most `columns` values. */
bool btree_rows_reset(struct btree_rows *rows, size_t count, unsigned columns);
void btree_rows_free(struct btree_rows *rows);

/* A row being written: its payload's size, a table's row ID, the values' types, their bytes. */
struct btree_row {
    uint8_t *cell, *payload, *value;
    size_t columns; /* so far */
};

static inline uint8_t *
btree_put_varint(uint8_t *at, uint32_t value)
{
    UNROLLED
    for (unsigned shift = 28; shift > 0; shift -= 7) {
        if (value >> shift)
            *at++ = (uint8_t)(value >> shift | 0x80);
    }
    *at = value & 0x7F;
    return at + 1;
}

static inline struct btree_row
btree_begin_payload(uint8_t *cell, uint8_t *payload, unsigned columns)
{
    payload[0] = (uint8_t)(1 + columns);
    return (struct btree_row){cell, payload, payload + 1 + columns, 0};
}

/* Give it `columns` values, with NULL for an INTEGER PRIMARY KEY.  The table's later columns read
 * as their defaults.  IDs must ascend. */
static inline struct btree_row
btree_table_row(struct btree_rows *rows, uint32_t id, unsigned columns)
{
    uint8_t *cell = rows->bytes.items + rows->bytes.count;

    return btree_begin_payload(cell, btree_put_varint(cell + 1, id), columns);
}

/* Give it `columns` values, the last being the table's row ID.  Rows must ascend. */
static inline struct btree_row
btree_index_row(struct btree_rows *rows, unsigned columns)
{
    uint8_t *cell = rows->bytes.items + rows->bytes.count;

    return btree_begin_payload(cell, cell + 1, columns);
}

/* Takes a value whose bytes are in place. */
static inline void
btree_add_value(struct btree_row *row, unsigned type, size_t size)
{
    row->payload[++row->columns] = (uint8_t)type;
    row->value += size;
}

/* May store up to eight bytes. */
static inline void
btree_put_value(struct btree_row *row, unsigned type, uint64_t bits, unsigned size)
{
    if (size == 1)
        *row->value = (uint8_t)bits;
    else if (size <= 4)
        store_be32(row->value, (uint32_t)bits << (32 - 8 * size));
    else
        store_be64(row->value, bits << (64 - 8 * size));
    btree_add_value(row, type, size);
}

static inline void
btree_null(struct btree_row *row)
{
    btree_add_value(row, 0, 0);
}

static inline bool
fits_in_bytes(int64_t value, unsigned size)
{
    return value >= -(INT64_C(1) << (8 * size - 1)) && value < INT64_C(1) << (8 * size - 1);
}

static inline void
btree_integer(struct btree_row *row, int64_t value)
{
    uint64_t bits = (uint64_t)value;

    if (bits <= 1)
        btree_add_value(row, 8 + (unsigned)bits, 0);
    else if (fits_in_bytes(value, 1))
        btree_put_value(row, 1, bits, 1);
    else if (fits_in_bytes(value, 2))
        btree_put_value(row, 2, bits, 2);
    else if (fits_in_bytes(value, 3))
        btree_put_value(row, 3, bits, 3);
    else if (fits_in_bytes(value, 4))
        btree_put_value(row, 4, bits, 4);
    else if (fits_in_bytes(value, 6))
        btree_put_value(row, 5, bits, 6);
    else
        btree_put_value(row, 6, bits, 8);
}

static inline void
btree_integer_if(struct btree_row *row, bool known, int64_t value)
{
    if (known)
        btree_integer(row, value);
    else
        btree_null(row);
}

/* For a column of REAL affinity.  As in SQLite, NaN becomes NULL and a whole number is stored as
 * an integer, which is shorter; negative zero keeps its sign. */
static inline void
btree_real(struct btree_row *row, double value)
{
    int64_t whole = fabs(value) < 0x1p47 ? (int64_t)value : 0;
    uint64_t bits;

    memcpy(&bits, &value, sizeof bits);
    if (whole != 0 ? (double)whole == value : bits == 0)
        btree_integer(row, whole);
    else if (value == value)
        btree_put_value(row, 7, bits, 8);
    else
        btree_null(row);
}

/* As btree_real() of their product; `scale` is a power of two.  From 2^23 on, a float is whole. */
static inline void
btree_scaled(struct btree_row *row, float value, double scale)
{
    uint32_t least = float_to_bits((float)(0x1p23 / scale));
    uint32_t end = float_to_bits((float)(0x1p31 / scale));

    if (2 * float_to_bits(value) - 2 * least < 2 * (end - least)) /* doubling drops the sign */
        btree_put_value(row, 4, (uint32_t)(int32_t)(value * (float)scale), 4);
    else
        btree_real(row, value * scale);
}

static inline void
btree_end_row(struct btree_rows *rows, struct btree_row row)
{
    size_t payload = (size_t)(row.value - row.payload), size = (size_t)(row.value - row.cell);

    if (payload > 0x7F) /* The size was given one byte and needs two. */
        memmove(row.cell + 2, row.cell + 1, size++ - 1);
    btree_put_varint(row.cell, (uint32_t)payload);
    rows->bytes.count += size;
    rows->sizes.items[rows->sizes.count++] = (uint16_t)size;
}

/* Trees.  One thread at a time. */

/* SQLite never uses the page that holds this byte. */
#define BTREE_LOCK_BYTE UINT32_C(0x40000000)

struct btree_file;
struct btree;

struct btree_file *btree_file_open(struct os_file *file, uint32_t lock_byte, error_report *error);

/* Starts on the empty table or index whose root page, in sqlite_schema, is `root`.  Several trees
 * may grow at once.  The file owns the result. */
struct btree *btree_open(struct btree_file *file, uint32_t root, error_report *error);

bool btree_append(struct btree *tree, const struct btree_rows *rows, error_report *error);

/* Completes every tree.  The file is a database again once this succeeds. */
bool btree_file_finish(struct btree_file *file, error_report *error);
void btree_file_free(struct btree_file *file);

#endif
