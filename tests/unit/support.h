/* What the unit tests share.  Each test runs in its own process and an empty folder. */
#ifndef PIXLOG_TESTS_SUPPORT_H
#define PIXLOG_TESTS_SUPPORT_H

#include <check.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "decode/base/array.h"
#include "decode/include/pixlog_decode.h"
#include "instr/format/bytes.h"

void btree_tests(TCase *tests);
void builds_tests(TCase *tests);
void decode_tests(TCase *tests);
void diff_tests(TCase *tests);
void ordinal_tests(TCase *tests);
void paths_tests(TCase *tests);
void replay_tests(TCase *tests);
void rules_tests(TCase *tests);
void scan_tests(TCase *tests);
void dump_tests(TCase *tests);
void findings_tests(TCase *tests);
void names_tests(TCase *tests);
void spirv_tests(TCase *tests);
void steps_tests(TCase *tests);
void instr_tests(TCase *tests);
void ir_tests(TCase *tests);
void join_tests(TCase *tests);
void markers_tests(TCase *tests);
void session_tests(TCase *tests);
void chunks_tests(TCase *tests);
void structures_tests(TCase *tests);
void number_tests(TCase *tests);
void output_tests(TCase *tests);
void side_table_tests(TCase *tests);

/* Check records every passing assertion, which is too slow for inner loops. */
#define require(condition, ...) ((condition) ? (void)0 : ck_abort_msg(__VA_ARGS__))

uint32_t random_below(uint64_t *state, uint32_t limit);

typedef ARRAY(uint8_t) bytes;

void bytes_add(bytes *to, const void *from, size_t size);
void bytes_add_words(bytes *to, const uint32_t *words, size_t count);
void write_file(const char *path, const void *from, size_t size);
bytes read_file(const char *path);

/* A file under data/.  The name is valid until the next call. */
const char *data_path(const char *name);

/* Dumps, laid out from doc/formats.md with none of the product's code. */

struct ray {
    float floats[8];
    uint32_t low, high, instance, geometry, primitive, mask, status, reason, state_bits;
    uint32_t site, flags, structure, subcall, counter, version;
};

void add_query(bytes *log, struct ray ray);
void add_candidate(bytes *log, struct ray ray);

bytes dump_begin(void);
void dump_add(bytes *dump, const char *tag, const void *payload, size_t size);
void dump_add_text(bytes *dump, const char *tag, const char *text);
void dump_add_pair(bytes *dump, const char *tag, uint32_t first, uint32_t second);

/* Adds both logs with their counters, keeping `capacity` records of each, and frees them. */
void dump_add_logs(bytes *dump, bytes *queries, bytes *candidates, uint32_t capacity);

struct outcome {
    sqlite3 *db; /* NULL if decoding failed */
    struct pixlog_decode_error error;
    char warnings[4096];
};

/* Decodes to trace.db; `options` needs only what is special. */
void decode_file(struct outcome *outcome, const char *path, struct pixlog_decode_options options);

/* Ends the dump, decodes it, which must succeed, and frees it. */
sqlite3 *decode_dump(bytes *dump);

/* Values separated by spaces and rows by "; ", valid until the next call. */
const char *rows(sqlite3 *db, const char *sql);
int64_t number(sqlite3 *db, const char *sql);

void edit_database(const char *path, const char *sql);

#define assert_rows(db, sql, expected) ck_assert_str_eq(rows(db, sql), expected)
#define assert_contains(text, part)                                                                \
    ck_assert_msg(strstr(text, part), "no \"%s\" in: %s", part, text)

#endif
