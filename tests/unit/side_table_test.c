#include "instr/format/demangle.h"
#include "tests/unit/support.h"

#define BEGIN "PIX_RAYQUERY_LOG_V1"
#define END "END_PIX_RAYQUERY_LOG_V1"
#define SITE "site id=3 entry=main stage=cs function=main debug=\"C:\\my shaders\\a.hlsl:8:3\""
#define NOTE "annotation site=3 emit=trace record=query reason=RETRACED debug=\"\""

static void
decode_table(struct outcome *outcome, const char *text)
{
    const char *path = "sites.txt";
    bytes log = {0};

    add_query(&log, (struct ray){.site = 3});
    write_file("queries.bin", log.items, log.count);
    write_file(path, text, strlen(text));
    free(log.items);
    decode_file(outcome, "queries.bin", (struct pixlog_decode_options){.side_tables = {&path, 1}});
}

static const char *const same_tables[] = {
    BEGIN "\n" SITE "\n" NOTE "\n" END "\n",
    " " BEGIN "\r\n" SITE "\r\n" NOTE "\r\n" NOTE "\r\n" END,
    "\xEF\xBB\xBF" BEGIN "\r" SITE "\r" NOTE "\r" END "\r",
    "warning: x\nsite id=9\ncompiled." BEGIN " \n\n  " SITE " \n" NOTE "\n" END "\nsite id=9\n",
    BEGIN "\n" SITE "\n" END " " BEGIN "\n" SITE "\n" NOTE "\n" END "\n",
    BEGIN "\nfuture a=b\n" SITE " more=\"a \" b\" bare\n" NOTE "\n" END "\n",
    "pix_rayquery_log_v1\nSITE\tID=3\tEntry=main\tSTAGE=CS function=main "
    "debug=\"C:\\my shaders\\a.hlsl:8:3\"\n" NOTE "\nend_pix_rayquery_log_v1\n",
    BEGIN "\n" SITE "\n" NOTE "\nsite id=4 entry=cut-of",
};

START_TEST(forms_that_users_get)
{
    struct outcome outcome;

    decode_table(&outcome, same_tables[_i]);
    require(outcome.db, "%s", outcome.error.message);
    assert_rows(outcome.db, "SELECT id, stage, entry, function, file, line, col FROM sites",
                "3 cs main main C:\\my shaders\\a.hlsl 8 3");
    assert_rows(outcome.db, "SELECT * FROM emit_points", "3 trace query retraced NULL NULL NULL");
    ck_assert_int_eq(strstr(outcome.warnings, "cut off") != NULL, _i == COUNT_OF(same_tables) - 1);
    sqlite3_close(outcome.db);
}
END_TEST

START_TEST(odd_values_are_kept_as_text)
{
    struct outcome outcome;

    decode_table(&outcome, BEGIN "\nsite id=3 entry=unknown stage=warp colour=red "
                                 "debug=\"a \"b\" caf\xE9');--.hlsl:1:2\"\n" END);
    assert_rows(outcome.db, "SELECT id, stage, entry, function, file, line, col FROM sites",
                "3 warp NULL NULL a \"b\" caf\\xE9');--.hlsl 1 2");
    assert_rows(outcome.db, "SELECT value FROM site_properties WHERE key = 'colour'", "red");
    assert_rows(outcome.db, "SELECT x FROM queries", "NULL");
    sqlite3_close(outcome.db);
}
END_TEST

static const char *const bad_tables[][2] = {
    {"hello\n", "sites.txt: is not a side table"},
    {"\xFF\xFEP", "sites.txt: is UTF-16"},
    {"x\nPIX_RAYQUERY_LOG_V2\n", "sites.txt: line 2: side table version 2"},
    {BEGIN "\nsite id=65536\n" END, "line 2: expected id="},
    {BEGIN "\nannotation emit=trace\n" END, "line 2: expected site="},
    {BEGIN "\n" SITE "\n" END "\n" BEGIN "\nsite id=3 stage=ps\n" END, "line 5: site 3 differs"},
    {BEGIN "\n" SITE "\nsite id=3 stage=ps\n" END, "--site-base"},
};

START_TEST(bad_tables_are_named)
{
    struct outcome outcome;

    decode_table(&outcome, bad_tables[_i][0]);
    ck_assert_ptr_null(outcome.db);
    assert_contains(outcome.error.message, bad_tables[_i][1]);
}
END_TEST

START_TEST(names_are_readable)
{
    static const char *const names[][2] = {
        {"main", "main"},
        {"\1?Raygen@@YAXXZ", "Raygen"},
        {"?constants@@YA?AUPatch@@V?$InputPatch@UVertex@@$02@@@Z", "constants"},
        {"\1?Trace@Sun@Lights@@YAXXZ", "Lights::Sun::Trace"},
        {"\1??$Trace@V?$RayQuery@$0A@@@@@YAXI@Z", "Trace"},
        {"?", "?"},
    };

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char readable[DEMANGLED_MAX];

        demangle(names[i][0], strlen(names[i][0]), readable);
        ck_assert_str_eq(readable, names[i][1]);
    }
}
END_TEST

void
side_table_tests(TCase *tests)
{
    tcase_add_loop_test(tests, forms_that_users_get, 0, COUNT_OF(same_tables));
    tcase_add_test(tests, odd_values_are_kept_as_text);
    tcase_add_loop_test(tests, bad_tables_are_named, 0, COUNT_OF(bad_tables));
    tcase_add_test(tests, names_are_readable);
}
