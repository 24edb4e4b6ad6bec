/* Random trees of rays.  Each ray's mask is its true depth and its as_index its parent's ID, which
 * the decoder does not look at. */
#include <math.h>

#include "decode/store/aims.h"
#include "decode/trace/span.h"
#include "tests/unit/support.h"

enum { MISS, TRIANGLE };

struct world {
    uint64_t seed;
    float scale, place;
    uint32_t thread, counter;
    bytes queries;
};

/* Each goes up by 1 to 2, and its siblings elsewhere, so no two hits are near each other. */
static void
bounce(struct world *world, const float from[3], uint32_t sibling, uint32_t depth, uint32_t parent)
{
    float t = (1 + (float)random_below(&world->seed, 100) / 100) * world->scale;
    float aside = ldexpf((float)sibling + 1, 1 - (int)depth);
    struct ray ray = {{from[0], from[1] + 0.001F * world->scale, from[2], 0, depth % 2 ? aside : 0,
                       1, depth % 2 ? 0 : aside, t},
                      .low = world->thread,
                      .counter = world->counter++,
                      .mask = depth,
                      .structure = parent,
                      .primitive = world->counter,
                      .status = random_below(&world->seed, 4) ? TRIANGLE : MISS};
    uint32_t id = (uint32_t)(world->queries.count / 64) + 1;
    float hit[3];

    add_query(&world->queries, ray);
    for (int i = 0; i < 3; i++)
        hit[i] = ray.floats[i] + t * ray.floats[4 + i];
    for (uint32_t i = 0, count = random_below(&world->seed, 3);
         ray.status && depth < 3 && i < count; i++)
        bounce(world, hit, i, depth + 1, id);
}

static sqlite3 *
decode_queries(bytes *queries)
{
    bytes dump = dump_begin();

    dump_add_text(&dump, "STAG", "cs");
    dump_add_logs(&dump, queries, &(bytes){0}, 1 << 20);
    return decode_dump(&dump);
}

/* Of one thread that traces these in turn. */
static void
assert_thread(const struct ray *rays, uint32_t count, const char *sql, const char *expected)
{
    bytes queries = {0};

    for (uint32_t i = 0; i < count; i++) {
        struct ray ray = rays[i];

        ray.counter = i;
        add_query(&queries, ray);
    }

    sqlite3 *db = decode_queries(&queries);

    assert_rows(db, sql, expected);
    sqlite3_close(db);
}

START_TEST(parents_at_any_scale_and_place)
{
    static const float shapes[][2] = {{1, 0}, {1e-4F, 0}, {1e4F, 0}, {1, 2000}};
    struct world world = {.seed = 1 + (uint64_t)_i, .scale = shapes[_i][0], .place = shapes[_i][1]};

    for (; world.thread < 500; world.thread++, world.counter = 0)
        bounce(&world, (float[]){world.place, 0, world.place}, 0, 0, 0);

    sqlite3 *db = decode_queries(&world.queries);

    assert_rows(db,
                "SELECT max(depth), sum(coalesce(parent_id, 0) <> as_index OR depth IS NOT mask) "
                "FROM queries",
                "3 0");
    sqlite3_close(db);
}
END_TEST

#define HIT(x, dx)                                                                                 \
    {                                                                                              \
        {x, 0, 0, 0, dx, 1, 0, 4}, .status = TRIANGLE                                              \
    }

START_TEST(no_parent_is_guessed)
{
    static const struct {
        struct ray rays[3];
        const char *last; /* its parent and depth */
    } threads[] = {
        {{HIT(0, 0), HIT(4, 1), {{0, 4, 0, 0, 1, 0, 0, 9}, .status = MISS}}, "1 1"},
        {{HIT(0, 0), HIT(4, -1), {{0, 4, 0, 0, 1, 0, 0, 9}, .status = MISS}},
         "NULL 1"}, /* two hits there */
        {{HIT(0, 0), HIT(4, 1), {{0, 4.5F, 0, 0, 1, 0, 0, 9}, .status = MISS}},
         "NULL NULL"}, /* nearly one */
        {{HIT(0, 0),
          {{0, 4, 0, 0, 0, 1, 0, 1e-8F}, .status = TRIANGLE},
          {{0, 4, 0, 0, 1, 0, 0, 9}, .status = MISS}},
         "NULL NULL"}, /* the second went nowhere */
        {{HIT(0, 0),
          {{0, 4, 0, 0, 0, 1, 0, 1e-8F}, .status = TRIANGLE, .flags = 4},
          {{0, 4, 0, 0, 1, 0, 0, 9}, .status = MISS}},
         "1 1"}, /* but as a shadow ray */
        {{HIT(0, 0),
          {{0, 3.97F, 0, 0, 1, 0, 0, 0.04F}, .status = TRIANGLE},
          {{0.01F, 3.97F, 0, 0, 1, 0, 0, 9}, .status = MISS}},
         "NULL NULL"}, /* as near to the end of a short bounce, though beyond its reach */
        {{HIT(0, 0),
          {{9, 0, 0, 0, 0, 1, 0, 0.05F}, .status = TRIANGLE},
          {{9.03F, 0.05F, 0, 0, 1, 0, 0, 9}, .status = MISS}},
         "NULL NULL"}, /* a bias away from a very short one */
        {{HIT(0, 0), HIT(4, 1), {{2, 4, 0, 0, 1, 0, 0, 9}, .status = MISS}}, "NULL 0"}, /* none */
        {{HIT(0, 0),
          {{9, 0, 0, 0, 0, 1, 0, 4}, .reason = 3},
          {{9, 4, 0, 0, 1, 0, 0, 9}, .status = MISS}},
         "NULL NULL"}, /* after a result that was not read */
        {{{{9, 0, 0, 0, 1, 0, 0, 4}, .status = MISS},
          {{9, 0, 0, 0, 0, 1, 0, 4}, .reason = 3},
          {{9, 0, 0, 0, 0, 0, 1, 9}, .status = MISS}},
         "NULL 0"}, /* its sibling, in a thread without hits */
    };

    assert_thread(threads[_i].rays, 3, "SELECT parent_id, depth FROM queries WHERE id = 3",
                  threads[_i].last);
}
END_TEST

/* Hits lie 10 apart, and the last ray starts at, near or from the origin of one so many rays back.
 */
START_TEST(a_long_thread_looks_at_its_latest_hits)
{
    enum { AT, NEAR, THROUGH, HITS = 300 };
    bytes queries = {0};

    for (uint32_t back = 1; back <= HITS; back++) {
        float x = 10 * (float)(HITS - back);

        for (uint32_t i = 0; i <= HITS; i++) {
            struct ray ray = HIT(10 * (float)i, 0);

            if (i == HITS)
                ray = _i == THROUGH
                          ? (struct ray){{x, 0, 0, 4.01F, 0, 1, 0, 9}, .mask = 1}
                          : (struct ray){{x, _i == AT ? 4 : 4.5F, 0, 0, 1, 0, 0, 9}, .mask = 1};
            ray.low = back;
            ray.counter = i % 256;
            add_query(&queries, ray);
        }
    }

    sqlite3 *db = decode_queries(&queries);

    assert_rows(db,
                "SELECT min(x), max(x), id - parent_id = x, depth FROM queries WHERE mask "
                "GROUP BY 3, 4 ORDER BY 1",
                _i == NEAR ? "1 256 NULL NULL; 257 300 NULL 0" : "1 256 1 1; 257 300 NULL 0");
    sqlite3_close(db);
}
END_TEST

/* The first ray goes 4, and the second one's hit is near the camera. */
START_TEST(each_sample_from_a_camera_is_a_root)
{
    static const struct {
        float hit_x, origin_x, origin_z;
        const char *depths;
    } samples[] = {
        {0.4F, 0, 0, "0; 1; 0"},
        {0.4F, 0, 0.01F, "0; 1; 0"},   /* through a lens */
        {0.4F, 0.2F, 0, "0; 1; NULL"}, /* as near to the hit */
        {1, 0, 0.3F, "0; 1; 0"},
        {1, 0, 0.5F, "0; 1; NULL"}, /* too wide for a lens */
        {INFINITY, 0, 0.01F, "0; 1; NULL"},
    };
    const struct ray rays[] = {
        HIT(0, 0),
        {{0, 4, 0, 0, samples[_i].hit_x / 4, -1, 0, 4}, .status = TRIANGLE},
        {{samples[_i].origin_x, 0, samples[_i].origin_z, 0, 1, 0, 0, 9}, .status = MISS}};

    assert_thread(rays, COUNT_OF(rays), "SELECT depth FROM queries", samples[_i].depths);
}
END_TEST

/* The last ray is 0.01 from two hits of depth 0, and 0.05 from one of depth 1, whenever that came.
 */
START_TEST(only_rivals_must_agree_on_the_depth)
{
    const struct ray near[] = {{{-8, 4, 0, 0, 1, 0, 0, 7.99F}, .status = TRIANGLE},
                               {{8, 4, 0, 0, -1, 0, 0, 7.99F}, .status = TRIANGLE}};
    const struct ray far[] = {{{0, 4, 14, 0, 0, 0, -1, 4}, .status = TRIANGLE},
                              {{0, 4, 10, 0, 0, 0, -1, 9.95F}, .status = TRIANGLE}};
    const struct ray *early = _i ? far : near, *late = _i ? near : far;
    const struct ray rays[] = {
        early[0], early[1], late[0], late[1], {{0, 4, 0, 0, 0, 1, 0, 9}, .status = MISS}};

    assert_thread(rays, COUNT_OF(rays), "SELECT parent_id, depth FROM queries WHERE id = 5",
                  "NULL 1");
}
END_TEST

/* Without jitter, the second sample's bounce could be of either sample. */
START_TEST(equal_samples_leave_the_parent_open)
{
    const struct ray leaving = {{0, 4, 0, 0, 1, 0, 0, 9}, .status = MISS};
    const struct ray rays[] = {HIT(0, 0), leaving, HIT(0, 0), leaving};

    assert_thread(rays, COUNT_OF(rays), "SELECT parent_id, depth FROM queries",
                  "NULL 0; 1 1; NULL 0; NULL 1");
}
END_TEST

/* Its links and its paths are found on two cores.  Each second ray starts at the hit before it, and
 * has a candidate. */
START_TEST(one_thread_with_very_many_rays)
{
    bytes dump = dump_begin(), queries = {0}, candidates = {0};

    for (uint32_t i = 0; i < 70000; i++) {
        struct ray ray = HIT(10.0F * (float)(i >> 1), 0);

        if (i % 2)
            ray = (struct ray){{ray.floats[0], 4, 0, 0, 1, 0, 0, 9}, .status = MISS};
        ray.counter = i % 256;
        add_query(&queries, ray);
        if (i % 2)
            add_candidate(
                &candidates,
                (struct ray){.counter = i % 256, .status = TRIANGLE, .version = 2, .structure = i});
    }
    dump_add_text(&dump, "STAG", "cs");
    dump_add_logs(&dump, &queries, &candidates, 1 << 20);

    sqlite3 *db = decode_dump(&dump);

    assert_rows(
        db,
        "SELECT id % 2, id - parent_id, candidate_count, count(*) FROM queries GROUP BY 1, 2, 3",
        "0 1 1 35000; 1 NULL 0 35000");
    sqlite3_close(db);
}
END_TEST

START_TEST(another_launch_size_is_another_pixel)
{
    bytes dump = dump_begin(), queries = {0};

    add_query(&queries, (struct ray)HIT(0, 0));
    add_query(&queries, (struct ray){{0, 4, 0, 0, 1, 0, 0, 9}, .status = MISS});
    dump_add_text(&dump, "STAG", "cs");
    for (uint32_t end = 1; end <= 2; end++) {
        bytes launch = {0};

        bytes_add_words(&launch, (uint32_t[]){1, _i && end == 2 ? 960 : 1920, 1080, 1, 0}, 5);
        dump_add_pair(&dump, "SEGM", end, 0);
        dump_add(&dump, "SEGX", launch.items, launch.count);
        free(launch.items);
    }
    dump_add_logs(&dump, &queries, &(bytes){0}, 8);

    sqlite3 *db = decode_dump(&dump);

    assert_rows(db, "SELECT parent_id FROM queries WHERE id = 2", _i ? "NULL" : "1");
    sqlite3_close(db);
}
END_TEST

/* A hit, and in the next log a ray from it: of one run, or of two.  `pack` then joins two such
 * dumps. */
START_TEST(a_frame_goes_on_only_in_its_own_run)
{
    const struct ray rays[] = {HIT(0, 0), {{0, 4, 0, 0, 1, 0, 0, 9}, .status = MISS}};
    bytes dump = dump_begin();

    for (size_t i = 0; i < 2; i++) {
        bytes queries = {0};

        add_query(&queries, rays[i]);
        dump_add_text(&dump, "STAG", "cs");
        dump_add_pair(&dump, "SEGM", 1, 0);
        dump_add(&dump, "SEGX", "\1\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0", 20);
        dump_add_logs(&dump, &queries, &(bytes){0}, 8);
        for (int j = 0; j <= (_i == 1); j++)
            dump_add_text(&dump, "NEXT", "");
    }
    sqlite3_close(decode_dump(&dump));

    const struct pixlog_decode_options packing = {
        .size = sizeof packing,
        .inputs = {(const char *[]){"dump.bin", "copy.bin"}, 2},
        .output = "both.bin",
        .replace = true};
    bytes copy = read_file("dump.bin");
    struct outcome outcome = {0};

    write_file("copy.bin", copy.items, copy.count);
    free(copy.items);
    require(pixlog_pack(&packing, &outcome.error), "%s", outcome.error.message);
    decode_file(&outcome, "both.bin", (struct pixlog_decode_options){0});
    assert_rows(outcome.db, "SELECT parent_id FROM queries",
                _i ? "NULL; NULL; NULL; NULL" : "NULL; 1; NULL; 3");
    sqlite3_close(outcome.db);
}
END_TEST

/* Ten equal rays, and one of a far thread that crosses them. */
START_TEST(a_repeated_ray_aims_at_nothing)
{
    struct aim_line lines[11];
    struct aim aims[AIM_MOST_POINTS];

    for (uint32_t i = 0; i < 11; i++)
        lines[i] = (struct aim_line){.direction = {0, 0, 1}};
    lines[1] = (struct aim_line){.origin = {5, 0, 0}, .direction = {-1, 0, 1}, .x = 50};
    ck_assert_uint_eq(aims_find(lines, COUNT_OF(lines), aims), 0);
}
END_TEST

START_TEST(the_size_ignores_a_stray_origin_and_a_far_sky)
{
    /* Apart by 1, 2, NaN, NaN, 3 and 994. */
    const struct span_ray spread[] = {{{0}, {1}, NAN},         {{1}, {1}, NAN}, {{3}, {1}, NAN},
                                      {{3, NAN, 9}, {1}, NAN}, {{3}, {1}, NAN}, {{6}, {1}, NAN},
                                      {{1000}, {1}, NAN}};
    /* From one point, they went 1e6, 10, 14 and 12. */
    const struct span_ray fan[] = {
        {{0}, {1}, 1e6F}, {{0}, {0, -2}, 5}, {{0}, {1, 2}, 7}, {{0}, {3}, 4}};

    ck_assert_double_eq(span_size(spread, COUNT_OF(spread)), 4 * 3);
    ck_assert_double_eq(span_size(fan, COUNT_OF(fan)), 14);
    ck_assert_double_eq(span_size(spread, 1), 0);
}
END_TEST

void
paths_tests(TCase *tests)
{
    tcase_add_loop_test(tests, parents_at_any_scale_and_place, 0, 4);
    tcase_add_test(tests, a_repeated_ray_aims_at_nothing);
    tcase_add_test(tests, the_size_ignores_a_stray_origin_and_a_far_sky);
    tcase_add_loop_test(tests, no_parent_is_guessed, 0, 10);
    tcase_add_loop_test(tests, a_long_thread_looks_at_its_latest_hits, 0, 3);
    tcase_add_loop_test(tests, each_sample_from_a_camera_is_a_root, 0, 6);
    tcase_add_loop_test(tests, only_rivals_must_agree_on_the_depth, 0, 2);
    tcase_add_test(tests, equal_samples_leave_the_parent_open);
    tcase_add_test(tests, one_thread_with_very_many_rays);
    tcase_add_loop_test(tests, another_launch_size_is_another_pixel, 0, 2);
    tcase_add_loop_test(tests, a_frame_goes_on_only_in_its_own_run, 0, 2);
}
