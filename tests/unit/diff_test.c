/* Two traces made side by side, so that the changes between them are known. */
#include <math.h>

#include "decode/include/pixlog_analysis.h"
#include "tests/unit/support.h"

#define TABLE(options, sites)                                                                      \
    "PIX_RAYQUERY_LOG_V1\noptions written=trace " options "\n" sites "END_PIX_RAYQUERY_LOG_V1\n"
#define SITE(id, stage) "site id=" #id " entry=main stage=" #stage " debug=\"a.hlsl:1" #id ":3\"\n"
#define HELPER(id, caller)                                                                         \
    "site id=" #id " entry=main stage=cs inlined=Trace inlinedAt=\"" caller                        \
    "\" debug=\"common.hlsli:41:3\"\n"

#define CHANGES                                                                                    \
    "SELECT site_a, site_b, same, ray, result, only_a, only_b, unknown FROM answer_changes"

static void
write_trace(const char *path, const char *table, bytes *queries)
{
    bytes dump = dump_begin();

    dump_add_text(&dump, "SITE", table);
    dump_add_logs(&dump, queries, &(bytes){0}, UINT32_MAX);
    *queries = (bytes){0};
    sqlite3_close(decode_dump(&dump));
    ck_assert_int_eq(rename("trace.db", path), 0);
}

static const char *
diff_rows(const char *sql)
{
    struct pixlog_decode_error error;
    struct pixlog_analysis *a = pixlog_analysis_open("a.db", NULL, &error),
                           *b = pixlog_analysis_open("b.db", NULL, &error);

    require(a && b && pixlog_diff(a, b, NULL, &error), "%s", error.message);

    const char *text = rows(pixlog_analysis_db(a), sql);

    pixlog_analysis_close(a);
    pixlog_analysis_close(b);
    return text;
}

static struct ray
random_ray(uint64_t *seed, uint32_t site, uint32_t low, uint32_t high)
{
    struct ray ray = {.low = low,
                      .high = high,
                      .site = site,
                      .mask = 255,
                      .status = 1,
                      .instance = 1,
                      .structure = UINT32_MAX};

    for (size_t i = 0; i < 8; i++)
        ray.floats[i] = 1 + (float)random_below(seed, 1 << 20) / (1 << 18);
    return ray;
}

static void
edit_database(const char *path, const char *sql)
{
    sqlite3 *db;

    sqlite3_open(path, &db);
    ck_assert_int_eq(sqlite3_exec(db, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(db);
}

/* Compute threads and pixels with the same x and y.  In B the threads come in another order, and so
 * do the rays of a pixel that is shaded several times. */
START_TEST(known_edits_are_counted)
{
    enum { RAY = 1, RESULT, ONLY_A, KINDS, THREADS = 30000 };
    static struct ray in_b[THREADS][4];
    uint32_t counts[2][KINDS] = {{0}};
    bytes a = {0}, b = {0};
    uint64_t seed = 7;
    char expected[128];

    for (uint32_t thread = 0; thread < THREADS; thread++) {
        uint32_t x = thread % 200, y = thread / 200, edited = random_below(&seed, 4),
                 edit = random_below(&seed, 12);

        for (uint32_t i = 0; i < 4; i++) {
            struct ray ray = i ? random_ray(&seed, 1, y << 16 | x, 0) : random_ray(&seed, 0, x, y);
            uint32_t kind = i == edited && edit < KINDS ? edit : 0;

            add_query(&a, ray);
            ray.floats[0] = random_below(&seed, 2) ? ray.floats[0] : nextafterf(ray.floats[0], 9);
            ray.floats[3] *= kind == RAY ? 1.0001F : 1;
            ray.instance += kind == RESULT;
            ray.mask = kind == ONLY_A ? 0 : ray.mask;
            in_b[thread][3 - i] = ray;
            counts[i > 0][kind]++;
        }
    }
    for (uint32_t i = 0; i < THREADS * 4; i++) {
        if (in_b[i / 4 * 7919 % THREADS][i % 4].mask)
            add_query(&b, in_b[i / 4 * 7919 % THREADS][i % 4]);
    }
    write_trace("a.db", TABLE("", SITE(0, cs) SITE(1, ps)), &a);
    write_trace("b.db", TABLE("", SITE(0, cs) SITE(1, ps)), &b);
    snprintf(expected, sizeof expected, "0 0 %u %u %u %u 0 0; 1 1 %u %u %u %u 0 0", counts[0][0],
             counts[0][RAY], counts[0][RESULT], counts[0][ONLY_A], counts[1][0], counts[1][RAY],
             counts[1][RESULT], counts[1][ONLY_A]);
    ck_assert_str_eq(diff_rows(CHANGES), expected);
    ck_assert_str_eq(diff_rows("SELECT DISTINCT input FROM answer_inputs"), "t_min");
    ck_assert_str_eq(diff_rows("SELECT DISTINCT before, after FROM answer_results"),
                     "instance 1 instance 2");

    /* As SQLite itself lays the pages out, and without reading them directly. */
    edit_database("a.db", "PRAGMA page_size = 512; VACUUM");
    edit_database("b.db", "PRAGMA journal_mode = WAL");
    ck_assert_str_eq(diff_rows(CHANGES), expected);
}
END_TEST

/* `streams` says which rays each site traces. */
static void
write_calls(const char *path, const char *table, const uint32_t *streams, uint32_t count)
{
    bytes queries = {0};

    for (uint32_t i = 0; i < 20 * count; i++) {
        uint64_t seed = 1000 * streams[i % count] + i / count + 1;

        add_query(&queries, random_ray(&seed, i % count, i / count, 0));
    }
    write_trace(path, table, &queries);
}

START_TEST(sites_pair_by_their_callers)
{
    write_calls("a.db", TABLE("", HELPER(0, "a.hlsl:10:5") HELPER(1, "a.hlsl:11:5")),
                (uint32_t[]){1, 2}, 2);

    /* A call is added where the first was, and the others move down. */
    write_calls(
        "b.db",
        TABLE("", HELPER(0, "a.hlsl:10:5") HELPER(1, "a.hlsl:11:5") HELPER(2, "a.hlsl:12:5")),
        (uint32_t[]){9, 1, 2}, 3);
    ck_assert_str_eq(diff_rows(CHANGES), "0 1 20 0 0 0 0 0; 1 2 20 0 0 0 0 0; NULL 0 0 0 0 0 20 0");
    ck_assert_str_eq(diff_rows("SELECT site_name FROM answer_changes WHERE site_a = 1"),
                     "common.hlsli:41 from a.hlsl:11:5");

    /* Lines and folders move, every ray changes, and another file's call comes first. */
    write_calls("b.db",
                TABLE("", HELPER(0, "b.hlsl:10:5") HELPER(1, "C:\\x\\a.hlsl:30:5")
                              HELPER(2, "C:\\x\\a.hlsl:31:5")),
                (uint32_t[]){7, 8, 9}, 3);
    ck_assert_str_eq(diff_rows("SELECT site_a, site_b, ray FROM answer_changes"),
                     "0 1 20; 1 2 20; NULL 0 0");

    /* Only the IDs are swapped. */
    write_calls("b.db", TABLE("", HELPER(0, "a.hlsl:11:5") HELPER(1, "a.hlsl:10:5")),
                (uint32_t[]){2, 1}, 2);
    ck_assert_str_eq(diff_rows("SELECT verdict FROM answer_verdict"), "same");
}
END_TEST

static void
write_every(const char *path, const char *table, uint32_t step, uint32_t left_out)
{
    bytes queries = {0};

    for (uint32_t x = 0; x < 40; x += step) {
        uint64_t seed = x + 1;

        if (x != left_out)
            add_query(&queries, random_ray(&seed, 0, x, 0));
    }
    write_trace(path, table, &queries);
}

START_TEST(what_was_not_logged_is_not_missing)
{
    write_every("a.db", TABLE("sampleRate=4 sampleBy=thread", SITE(0, cs)), 4, 99);
    write_every("b.db", TABLE("sampleRate=2 sampleBy=thread", SITE(0, cs)), 2, 8);
    ck_assert_str_eq(diff_rows(CHANGES), "0 0 9 0 0 1 0 10");
    write_every("a.db", TABLE("sampleRate=1", SITE(0, cs)), 1, 99);
    write_every("b.db", TABLE("sampleRate=1 roi=0,0,0,9,9,9", SITE(0, cs)), 40, 99);
    ck_assert_str_eq(diff_rows(CHANGES), "0 0 1 0 0 9 0 30");
}
END_TEST

void
diff_tests(TCase *tests)
{
    tcase_add_test(tests, known_edits_are_counted);
    tcase_add_test(tests, sites_pair_by_their_callers);
    tcase_add_test(tests, what_was_not_logged_is_not_missing);
}
