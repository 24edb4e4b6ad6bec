/* Two traces made side by side, so that the changes between them are known. */
#include <math.h>

#include "decode/analysis/diff/proportions.h"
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
diff_rows_with(const struct pixlog_diff_options *options, const char *sql)
{
    struct pixlog_decode_error error;
    struct pixlog_analysis *a = pixlog_analysis_open("a.db", NULL, &error),
                           *b = pixlog_analysis_open("b.db", NULL, &error);

    require(a && b && pixlog_diff(a, b, options, &error), "%s", error.message);

    const char *text = rows(pixlog_analysis_db(a), sql);

    pixlog_analysis_close(a);
    pixlog_analysis_close(b);
    return text;
}

static const char *
diff_rows(const char *sql)
{
    return diff_rows_with(NULL, sql);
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

#define CALL(id, line) "site id=" #id " entry=main stage=cs debug=\"a.hlsl:" #line ":3\"\n"
#define PAIRS "SELECT site_a, site_b FROM answer_changes"
#define DOUBTS "SELECT rule FROM answer_doubts"

START_TEST(rays_decide_between_calls_that_moved)
{
    const char *two = TABLE("", CALL(0, 10) CALL(1, 11)),
               *three = TABLE("", CALL(0, 10) CALL(1, 11) CALL(2, 12));
    const struct pixlog_diff_options mapped = {.size = sizeof mapped,
                                               .maps = {(const char *[]){"0=1"}, 1}};

    /* The calls take each other's lines; then one of them is edited too. */
    write_calls("a.db", two, (uint32_t[]){1, 2}, 2);
    write_calls("b.db", two, (uint32_t[]){2, 1}, 2);
    ck_assert_str_eq(diff_rows(CHANGES), "0 1 20 0 0 0 0 0; 1 0 20 0 0 0 0 0");
    edit_database("b.db", "UPDATE query_log SET mask = 1");
    ck_assert_str_eq(diff_rows(CHANGES), "0 1 0 20 0 0 0 0; 1 0 0 20 0 0 0 0");

    /* One comes to trace what the other does. */
    write_calls("b.db", two, (uint32_t[]){2, 2}, 2);
    ck_assert_str_eq(diff_rows(CHANGES), "0 0 0 20 0 0 0 0; 1 1 20 0 0 0 0 0");

    /* A call is added, and the next is edited. */
    write_calls("b.db", three, (uint32_t[]){9, 1, 2}, 3);
    edit_database("b.db", "UPDATE query_log SET mask = 2 WHERE site_id = 1");
    ck_assert_str_eq(diff_rows(CHANGES), "0 1 0 20 0 0 0 0; 1 2 20 0 0 0 0 0; NULL 0 0 0 0 0 20 0");

    /* Beyond recognition. */
    write_calls("b.db", three, (uint32_t[]){9, 8, 2}, 3);
    ck_assert_str_eq(diff_rows("SELECT verdict, different, unknown FROM answer_verdict"),
                     "unknown 0 60");
    ck_assert_str_eq(diff_rows(DOUBTS), "sites_ambiguous");
    assert_contains(diff_rows("SELECT meaning FROM answer_doubts"), "(0) is which of B's (0, 1)");
    ck_assert_str_eq(diff_rows_with(&mapped, PAIRS), "0 1; 1 2; NULL 0");
    ck_assert_str_eq(diff_rows_with(&mapped, DOUBTS), "");
    write_calls("b.db", TABLE("", CALL(0, 10) CALL(1, 15)), (uint32_t[]){9, 8}, 2);
    ck_assert_str_eq(diff_rows(DOUBTS), "sites_ambiguous; no_rays");

    /* A call is added above two that trace the same rays, with the same results and with others. */
    write_calls("a.db", two, (uint32_t[]){1, 1}, 2);
    write_calls("b.db", three, (uint32_t[]){9, 1, 1}, 3);
    ck_assert_str_eq(diff_rows(PAIRS), "0 1; 1 2; NULL 0");
    edit_database("a.db", "UPDATE query_log SET instance = 5 WHERE site_id = 0");
    edit_database("b.db", "UPDATE query_log SET instance = 5 WHERE site_id = 2");
    ck_assert_str_eq(diff_rows(PAIRS), "0 2; 1 1; NULL 0");
}
END_TEST

START_TEST(an_added_site_can_be_allowed)
{
    static const struct {
        const char *allow, *verdict;
    } cases[] = {{"only_b:a.hlsl:12", "same"},
                 {"only_b:2", "same"},
                 {"only_b", "same"},
                 {"only_b:1", "different"},
                 {"only_a:2", "different"}};

    write_calls("a.db", TABLE("", CALL(0, 10) CALL(1, 11)), (uint32_t[]){1, 2}, 2);
    write_calls("b.db", TABLE("", CALL(0, 10) CALL(1, 11) CALL(2, 12)), (uint32_t[]){1, 2, 3}, 3);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct pixlog_diff_options options = {.size = sizeof options,
                                                    .allow = {&cases[i].allow, 1}};

        ck_assert_str_eq(diff_rows_with(&options, "SELECT verdict FROM answer_verdict"),
                         cases[i].verdict);
    }
}
END_TEST

/* One thread's rays, which all hit: origin, tMin, direction and t.  An empty one is left out. */
static void
write_path(const char *path, const float rays[2][8])
{
    bytes queries = {0};

    for (uint32_t i = 0; i < 2 && rays[i][7] > 0; i++) {
        struct ray ray = {.site = i, .counter = i, .status = 1, .structure = UINT32_MAX};

        memcpy(ray.floats, rays[i], sizeof ray.floats);
        add_query(&queries, ray);
    }
    write_trace(path, TABLE("", SITE(0, cs) SITE(1, cs)), &queries);
}

#define ALONG_Z(x, y, z, t)                                                                        \
    {                                                                                              \
        x, y, z, 0, 0, 0, 1, t                                                                     \
    }

/* clang-format off */
static const struct {
    float a[2][8], b[2][8];
    const char *counts; /* ray, result, same and rounded */
} edits[] = {
    /* A far hit excuses neither its own origin, nor a sibling's, nor a child's across the ray. */
    {{ALONG_Z(0, 1, 0, 5e4F), ALONG_Z(9, 0, 0, 1)}, {ALONG_Z(0, 1.02F, 0, 5e4F), ALONG_Z(9, 0, 0, 1)}, "1 0 1 0"},
    {{ALONG_Z(0, 1, 0, 1e5F), ALONG_Z(0, 1, 0, 2)}, {ALONG_Z(0, 1, 0, 1e5F), ALONG_Z(0, 1, 0.01F, 2)}, "1 0 1 0"},
    {{ALONG_Z(0, 1, 0, 5e4F), ALONG_Z(0, 1, 5e4F, 2)}, {ALONG_Z(0, 1, 0, 5e4F), ALONG_Z(0, 1.0004F, 5e4F, 2)}, "1 0 1 0"},
    /* Large coordinates excuse no other. */
    {{ALONG_Z(1e6F, 1, 1e6F, 5)}, {ALONG_Z(1e6F, 1.4F, 1e6F, 5)}, "1 0 0 0"},
    {{ALONG_Z(1e6F, 1, 1e6F, 5)}, {ALONG_Z(1e6F, 1, 1e6F, 4.99F)}, "0 1 0 0"},
    {{ALONG_Z(1e6F, 1, 1e6F, 5)}, {ALONG_Z(1e6F, 1, 1000000.4F, 5)}, "1 0 0 0"},
    /* One step of a float, and the hit that it brings nearer. */
    {{ALONG_Z(1e6F, 1, 1e6F, 5)}, {ALONG_Z(1e6F, 1, 1000000.0625F, 4.9375F)}, "0 0 1 1"},
    /* -100 + 100 is only as exact as 100 is, and the child follows a hit that was rounded. */
    {{ALONG_Z(0, 1, -100, 100), ALONG_Z(0, 1, 0, 2)}, {ALONG_Z(0, 1, -100, 100), ALONG_Z(0, 1, 8e-6F, 2)}, "0 0 2 1"},
    {{ALONG_Z(0, 1, -100, 100), ALONG_Z(0, 1, 0, 2)}, {ALONG_Z(0, 1, -100, 100), ALONG_Z(0, 1, 1e-4F, 2)}, "1 0 1 0"},
    {{ALONG_Z(0, 1, -100, 100), ALONG_Z(0, 1, 0, 2)}, {ALONG_Z(0, 1, -100, 100.0001F), ALONG_Z(0, 1, 1e-4F, 2)}, "0 0 2 2"},
    /* But not one that moved. */
    {{ALONG_Z(0, 1, -100, 100), ALONG_Z(0, 1, 0, 2)}, {ALONG_Z(0, 1, -100, 101), ALONG_Z(0, 1, 1, 2)}, "1 1 0 0"},
};
/* clang-format on */

START_TEST(only_rounding_is_forgiven)
{
    static const char counts[] =
        "SELECT sum(ray), sum(result), sum(same), sum(rounded) FROM answer_changes";

    write_path("a.db", edits[_i].a);
    write_path("b.db", edits[_i].b);
    ck_assert_str_eq(diff_rows(counts), edits[_i].counts);
    write_path("a.db", edits[_i].b);
    write_path("b.db", edits[_i].a);
    ck_assert_str_eq(diff_rows(counts), edits[_i].counts);
}
END_TEST

/* Of each 1,000 rays, `first` hit instance 0, and `second` instance 1; 20 hit each of ten more,
 * and one a last.  A thread's rays all share one random number. */
struct scene {
    uint32_t threads, rays_each, first, second;
};

static void
write_scene(const char *path, struct scene scene, uint64_t seed)
{
    bytes queries = {0};

    for (uint32_t x = 0; x < scene.threads; x++) {
        uint32_t draw = random_below(&seed, 1000), rest = draw - scene.first - scene.second;
        struct ray ray = random_ray(&seed, 0, x, 0);

        ray.instance = draw < scene.first                  ? 0
                       : draw < scene.first + scene.second ? 1
                                                           : 2 + rest / 20;
        ray.status = ray.instance < 2 || rest <= 200;
        for (ray.counter = 0; ray.counter < scene.rays_each; ray.counter++)
            add_query(&queries, ray);
    }
    write_trace(path, TABLE("sampleRate=1", SITE(0, cs)), &queries);
}

static const struct pixlog_diff_options statistical = {.size = sizeof statistical,
                                                       .is_statistical = true};

START_TEST(seeds_alone_make_no_difference)
{
    static const struct scene scenes[][2] = {{{4000, 1, 300, 100}, {4000, 1, 300, 100}},
                                             {{500, 16, 300, 100}, {500, 16, 300, 100}},
                                             {{300, 1, 300, 100}, {8000, 1, 300, 100}}};

    for (uint64_t seed = 1; seed <= 12; seed++) {
        write_scene("a.db", scenes[_i][0], seed);
        write_scene("b.db", scenes[_i][1], seed + 100);
        ck_assert_str_eq(
            diff_rows_with(&statistical, "SELECT verdict, rates_compared > 12 FROM answer_verdict"),
            "same 1");
    }
}
END_TEST

/* By the textbook's z-test, 14 comparisons need 3.97 deviations, and 1.28 more to be found 9 times
 * in 10: 5.25 * sqrt(2 * 0.312 * 0.688 / 20000) is 2.4 points. */
START_TEST(a_change_of_three_points_is_found)
{
    static const char changed[] =
        "SELECT object FROM answer_rates WHERE verdict = 'different' ORDER BY 1";

    for (uint64_t seed = 1; seed <= 3; seed++) {
        write_scene("a.db", (struct scene){20000, 1, 300, 100}, seed);
        write_scene("b.db", (struct scene){20000, 1, 330, 70}, seed + 100);
        ck_assert_str_eq(diff_rows_with(&statistical, changed), "instance 0; instance 1");
    }
    ck_assert_str_eq(diff_rows_with(&statistical, "SELECT round(100 * detectable, 1) BETWEEN 2.3 "
                                                  "AND 2.6 FROM answer_rates WHERE instance = 0"),
                     "1");
    write_scene("b.db", (struct scene){30, 1, 330, 70}, 1);
    ck_assert_str_eq(diff_rows_with(&statistical, DOUBTS), "too_few_rays");
}
END_TEST

/* Without dumps, there is time for enough pairs to see the rate of false alarms. */
START_TEST(false_alarms_are_rare)
{
    static const uint32_t sizes[][3] = {{400, 400, 5000}, {400, 400, 100}, {20, 780, 20}};
    double limit = proportions_limit(1);
    uint64_t seed = 1;
    unsigned alarms = 0;

    ck_assert_double_eq_tol(limit, 3.2905, 1e-3);
    for (size_t run = 0; run < 20000; run++) {
        struct proportion pair[2];

        for (size_t side = 0; side < 2; side++) {
            double rays = sizes[_i][side], hits = 0;

            for (uint32_t ray = 0; ray < sizes[_i][side]; ray++)
                hits += random_below(&seed, 10000) < sizes[_i][2];
            pair[side] = (struct proportion){rays, hits, rays, hits, hits};
        }
        alarms += proportions_judge(pair, limit).differs;
    }
    ck_assert_uint_le(alarms, 30);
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
    tcase_add_test(tests, rays_decide_between_calls_that_moved);
    tcase_add_test(tests, an_added_site_can_be_allowed);
    tcase_add_loop_test(tests, only_rounding_is_forgiven, 0, COUNT_OF(edits));
    tcase_add_loop_test(tests, seeds_alone_make_no_difference, 0, 3);
    tcase_add_test(tests, a_change_of_three_points_is_found);
    tcase_add_loop_test(tests, false_alarms_are_rare, 0, 3);
    tcase_add_test(tests, what_was_not_logged_is_not_missing);
}
