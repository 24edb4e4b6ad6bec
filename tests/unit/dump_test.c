#include "tests/unit/support.h"

/* Three queries, each with a candidate.  The query records start at offset 56. */
static bytes
small_dump(void)
{
    bytes dump = dump_begin(), queries = {0}, candidates = {0};

    for (uint32_t thread = 0; thread < 3; thread++) {
        add_query(&queries, (struct ray){.low = thread});
        add_candidate(&candidates, (struct ray){.low = thread});
    }
    dump_add_logs(&dump, &queries, &candidates, UINT32_MAX);
    return dump;
}

static void
decode_bytes(struct outcome *outcome, const bytes *dump, size_t size)
{
    write_file("dump.bin", dump->items, size);
    decode_file(outcome, "dump.bin", (struct pixlog_decode_options){0});
}

START_TEST(truncation_keeps_every_whole_record)
{
    enum { QUERIES_AT = 56, CANDIDATES_AT = QUERIES_AT + 3 * 64 + 40 };
    bytes dump = small_dump();

    for (size_t size = 16; size <= dump.count; size += 8) {
        struct outcome outcome;

        decode_bytes(&outcome, &dump, size);
        require(outcome.db, "%s", outcome.error.message);
        assert_contains(outcome.warnings, "dump.bin: truncated at offset");
        ck_assert_int_eq(number(outcome.db, "SELECT count(*) FROM queries"),
                         (int64_t)min_size((max_size(size, QUERIES_AT) - QUERIES_AT) / 64, 3));
        ck_assert_int_eq(number(outcome.db, "SELECT count(*) FROM candidates"),
                         (int64_t)(max_size(size, CANDIDATES_AT) - CANDIDATES_AT) / 48);
        sqlite3_close(outcome.db);
    }
    free(dump.items);
}
END_TEST

static const struct {
    size_t offset;
    uint32_t word;
    const char *message;
} damage[] = {
    {0, 0x12345678, "dump.bin: offset 0: is neither a pixlog dump"},
    {8, 2, "dump.bin: offset 8: dump version 2 is unknown"},
    {16, 0x01020304, "dump.bin: offset 16: no part starts here"},
    {24, 9, "dump.bin: offset 16: the QCNT part of 9 bytes has an impossible size"},
    {36, 4, "dump.bin: offset 32: impossible counters"},
    {48, 100, "offset 40: the QREC part of 100 bytes has an impossible size"},
    {52, 64, "has an impossible size"},
    {248, FOURCC('Q', 'C', 'N', 'T'), "offset 248: the QCNT part of 8 bytes is the second"},
    {248, FOURCC('S', 'E', 'G', 'M'), NULL},
};

START_TEST(damage_is_named)
{
    bytes dump = small_dump();
    struct outcome outcome;

    store_le32(dump.items + damage[_i].offset, damage[_i].word);
    if (!damage[_i].message)
        store_le32(dump.items + 264, 4);
    decode_bytes(&outcome, &dump, dump.count);
    ck_assert_ptr_null(outcome.db);
    assert_contains(outcome.error.message,
                    damage[_i].message ? damage[_i].message : "segment 1 ends at query 4");
    free(dump.items);
}
END_TEST

START_TEST(newer_records_are_refused)
{
    bytes dump = dump_begin(), queries = {0}, candidates = {0};
    struct outcome outcome;

    add_query(&queries, (struct ray){.version = 7});
    dump_add_logs(&dump, &queries, &candidates, 1);
    decode_bytes(&outcome, &dump, dump.count);
    assert_contains(outcome.error.message, "offset 56: query records of version 7");
    ck_assert_int_eq(outcome.error.cause, PIXLOG_DECODE_UNSUPPORTED);
    free(dump.items);
}
END_TEST

START_TEST(unknown_parts_are_skipped_and_logs_follow_each_other)
{
    bytes dump = small_dump(), second = small_dump();

    dump_add_text(&dump, "NOTE", "thirteen byte");
    dump_add(&dump, "NEXT", NULL, 0);
    dump_add_text(&dump, "STAG", "cs");
    dump_add(&dump, "SEGM", "\1\0\0\0\1\0\0\0first", 13);
    bytes_add(&dump, second.items + 16, second.count - 16);
    free(second.items);

    sqlite3 *db = decode_dump(&dump);

    assert_rows(db, "SELECT id, label, first_query_id, last_query_id FROM segments",
                "1 NULL 1 3; 2 first 4 4; 3 NULL 5 6");
    assert_rows(db, "SELECT query_id, x FROM candidates WHERE link = 'exact'",
                "1 NULL; 2 NULL; 3 NULL; 4 0; 5 1; 6 2");
    sqlite3_close(db);
}
END_TEST

START_TEST(stale_and_malformed_records_are_counted)
{
    bytes dump = small_dump();

    store_le64(dump.items + 264, UINT64_C(0x200000002)); /* two candidates */
    dump.items[56 + 2 * 64 + 60] = 0xEE;                 /* the third query's header */

    sqlite3 *db = decode_dump(&dump);

    assert_rows(db,
                "SELECT name, value FROM stats WHERE value AND name GLOB '*s_[dstm]*' AND name NOT "
                "LIKE '%site'",
                "queries_malformed 1; candidates_stale 1");
    assert_rows(db, "SELECT query_id, link FROM candidates", "1 inferred; 2 inferred");
    sqlite3_close(db);
}
END_TEST

START_TEST(only_the_segment_that_overflowed_is_in_doubt)
{
    bytes dump = dump_begin(), queries = {0}, candidates = {0};

    for (uint32_t launch = 1; launch <= 2; launch++) {
        add_query(&queries, (struct ray){.low = 1});
        add_query(&queries, (struct ray){.low = 2});
        add_candidate(&candidates, (struct ray){.low = 1});
        dump_add_pair(&dump, "SEGM", 2 * launch, launch);
    }
    dump_add_logs(&dump, &queries, &candidates, 3);

    sqlite3 *db = decode_dump(&dump);

    assert_rows(db, "SELECT query_id, link FROM candidates", "1 exact; 3 inferred");
    assert_rows(db, "SELECT queries_lost, candidates_lost FROM segments", "0 0; 1 0");
    sqlite3_close(db);
}
END_TEST

START_TEST(an_unknown_log_is_skipped_by_decode_and_kept_by_pack)
{
    const uint32_t log[] = {FOURCC('X', 'T', 'R', 'A'), 8, 5, 2, 11, 12, 13, 14};
    bytes dump = dump_begin(), queries = {0}, payload = {0};
    struct pixlog_decode_error error;
    struct outcome outcome;

    add_query(&queries, (struct ray){.mask = 1});
    bytes_add_words(&payload, log, COUNT_OF(log));
    dump_add(&dump, "LOG ", payload.items, payload.count - (size_t)_i * 4);
    dump_add_logs(&dump, &queries, &(bytes){0}, 9);
    dump_add(&dump, "END ", NULL, 0);
    write_file("dump.bin", dump.items, dump.count);
    decode_file(&outcome, "dump.bin", (struct pixlog_decode_options){0});
    if (_i) {
        assert_contains(outcome.error.message, "does not hold the records that its header counts");
    } else {
        assert_rows(outcome.db, "SELECT count(*) FROM queries", "1");
        assert_contains(outcome.warnings, "skipped a log of the kind \"XTRA\"");
        ck_assert(pixlog_pack(&(struct pixlog_decode_options){sizeof(struct pixlog_decode_options),
                                                              {(const char *[]){"dump.bin"}, 1},
                                                              .output = "again.bin"},
                              &error));

        bytes again = read_file("again.bin");

        ck_assert(memmem(again.items, again.count, dump.items + 16, 16 + payload.count));
        free(again.items);
    }
    sqlite3_close(outcome.db);
    free(dump.items);
    free(payload.items);
}
END_TEST

void
dump_tests(TCase *tests)
{
    tcase_add_loop_test(tests, an_unknown_log_is_skipped_by_decode_and_kept_by_pack, 0, 2);
    tcase_add_test(tests, truncation_keeps_every_whole_record);
    tcase_add_loop_test(tests, damage_is_named, 0, COUNT_OF(damage));
    tcase_add_test(tests, newer_records_are_refused);
    tcase_add_test(tests, unknown_parts_are_skipped_and_logs_follow_each_other);
    tcase_add_test(tests, stale_and_malformed_records_are_counted);
    tcase_add_test(tests, only_the_segment_that_overflowed_is_in_doubt);
}
