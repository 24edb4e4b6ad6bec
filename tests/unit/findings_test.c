/* The rules that no capture breaks, on records made by hand, and the evidence that they need. */
#include <math.h>

#include "tests/unit/support.h"

enum { MISS, TRIANGLE, PROCEDURAL };

#define FOUND "SELECT coalesce(group_concat(rule, ' '), '') FROM findings"
#define SOUND                                                                                      \
    {                                                                                              \
        1, 2, 3, 0.001F, 0, 0, 1, 5                                                                \
    }

static const struct example {
    const char *rule;
    struct ray ray;
    uint32_t candidate; /* its kind, if the ray has one */
} examples[] = {
    {"", {SOUND, .mask = 1}},
    {"", {{1, 2, 3, 5, 0, 0, 1, 5}, .mask = 1}},
    {"", {{1, 2, 3, 0, 0, 0, 70, INFINITY}, .mask = 1}},
    {"", {{1, 2, 3, 0, 0, 1e-30F, 0, 5}, .mask = 1}},
    {"", {SOUND, .mask = 1, .flags = 0x1 | 0x4 | 0x10 | 0x200 | 0x400}},
    {"", {SOUND, .mask = 1, .status = PROCEDURAL}, PROCEDURAL},
    {"", {SOUND, .mask = 1, .status = PROCEDURAL, .flags = 0x1}, PROCEDURAL},
    {"", {SOUND, .mask = 1, .reason = 1}, TRIANGLE},
    {"nan_ray", {{1, 2, 3, NAN, 0, 0, 1, 5}, .mask = 1}},
    {"nan_ray", {{1, 2, 3, 0, 0, 0, 1, NAN}, .mask = 1}},
    {"nan_ray", {{NAN, 2, 3, 0, 0, 0, 1, 5}, .mask = 1, .status = PROCEDURAL}},
    {"nan_hit", {{1, 2, 3, 0, 0, 0, 1, NAN}, .mask = 1, .status = PROCEDURAL}, PROCEDURAL},
    {"t_min_above_t_max", {{1, 2, 3, INFINITY, 0, 0, 1, 5}, .mask = 1}},
    {"infinite_direction", {{1, 2, 3, 0, 0, -INFINITY, 1, 5}, .mask = 1}},
    {"unknown_flags", {SOUND, .mask = 1, .flags = 0x800}},
    {"skip_closest_hit_flag", {SOUND, .mask = 1, .flags = 0x8}},
    {"conflicting_flags", {SOUND, .mask = 1, .flags = 0x41}},
    {"conflicting_flags", {SOUND, .mask = 1, .flags = 0x30}},
    {"conflicting_flags", {SOUND, .mask = 1, .flags = 0x110}},
    {"conflicting_flags", {SOUND, .mask = 1, .flags = 0x300, .status = TRIANGLE}, TRIANGLE},
    {"hit_before_t_min", {{1, 2, 3, 1, 0, 0, 1, 0}, .mask = 1, .status = PROCEDURAL}, PROCEDURAL},
    {"driver_ignores_mask", {SOUND, .status = TRIANGLE}},
    {"driver_ignores_mask mask_zero", {SOUND}, TRIANGLE},
    {"driver_ignores_skip", {SOUND, .mask = 1, .flags = 0x100, .status = TRIANGLE}},
    {"driver_ignores_skip", {SOUND, .mask = 1, .flags = 0x200, .status = PROCEDURAL}},
    {"driver_ignores_skip", {SOUND, .mask = 1, .flags = 0x200}, PROCEDURAL},
    {"driver_offers_triangle", {SOUND, .mask = 1, .flags = 0x1}, TRIANGLE},
    {"driver_offers_triangle", {SOUND, .mask = 1, .flags = 0x80}, TRIANGLE},
    {"driver_invents_hit", {SOUND, .mask = 1, .status = PROCEDURAL}},
    {"overshoot", {{1, 2, 3, 0, 0, 3, 4, 4.999F}, .mask = 1}},
    {"left_open", {SOUND, .mask = 1, .reason = 2}},
    {"single_proceed", {SOUND, .mask = 1, .reason = 3}, TRIANGLE},
};

static bytes
begin(void)
{
    bytes dump = dump_begin();

    dump_add_text(&dump, "STAG", "cs");
    return dump;
}

/* A sound ray with a candidate, which shows that candidates were logged. */
static void
add_bystander(bytes *queries, bytes *candidates)
{
    struct ray ray = {SOUND, .low = 9999, .mask = 1, .status = TRIANGLE, .site = 9};

    add_query(queries, ray);
    add_candidate(candidates, ray);
}

START_TEST(each_rule_fires_alone)
{
    const struct example *example = &examples[_i];
    bytes dump = begin(), queries = {0}, candidates = {0};
    struct ray offered = example->ray;

    add_bystander(&queries, &candidates);
    add_query(&queries, example->ray);
    offered.status = example->candidate;
    if (example->candidate)
        add_candidate(&candidates, offered);
    dump_add_logs(&dump, &queries, &candidates, 100);

    sqlite3 *db = decode_dump(&dump);

    assert_rows(db, FOUND, example->rule);
    sqlite3_close(db);
}
END_TEST

/* Ten like rays and then the bystander, in logs of this capacity. */
static const char *
judge(struct ray ray, uint32_t candidates_each, uint32_t capacity)
{
    bytes dump = begin(), queries = {0}, candidates = {0};
    struct ray offered = ray;

    offered.status = TRIANGLE;
    offered.primitive = 77;
    offered.floats[0] = 1;
    for (ray.low = 0; ray.low < 10; ray.low++) {
        add_query(&queries, ray);
        offered.low = ray.low;
        for (uint32_t i = 0; i < candidates_each; i++)
            add_candidate(&candidates, offered);
    }
    add_bystander(&queries, &candidates);
    dump_add_logs(&dump, &queries, &candidates, capacity);

    sqlite3 *db = decode_dump(&dump);
    const char *found = rows(db, FOUND);

    sqlite3_close(db);
    return found;
}

START_TEST(lost_evidence_convicts_nothing)
{
    const struct ray miss = {SOUND, .mask = 1}, wall = {SOUND, .mask = 1, .status = TRIANGLE},
                     near_wall = {{1, 2, 3, 0, 0, 0, 1, 0.5F}, .mask = 1, .status = TRIANGLE},
                     sphere = {SOUND, .mask = 1, .status = PROCEDURAL};

    ck_assert_str_eq(judge(miss, 0, 11), "never_hits");
    ck_assert_str_eq(judge(miss, 0, 10), "rays_lost");
    ck_assert_str_eq(judge(miss, 1, 11), "never_commits");
    ck_assert_str_eq(judge(wall, 2, 21), "never_commits");
    ck_assert_str_eq(judge(wall, 2, 20), "candidates_lost");
    ck_assert_str_eq(judge(near_wall, 2, 21), "");
    ck_assert_str_eq(judge(sphere, 2, 21), "driver_invents_hit never_commits");
    ck_assert_str_eq(judge(sphere, 2, 20), "candidates_lost");
}
END_TEST

START_TEST(a_rare_near_hit_is_a_corner)
{
    for (uint32_t rays = 1000; rays <= 1001; rays++) {
        bytes dump = begin(), queries = {0}, candidates = {0};
        struct ray ray = {SOUND, .mask = 1, .status = TRIANGLE};

        for (ray.low = 1; ray.low < rays; ray.low++)
            add_query(&queries, ray);
        ray.floats[3] = 0;
        ray.floats[7] = 1e-6F;
        add_query(&queries, ray);
        dump_add_logs(&dump, &queries, &candidates, rays);

        sqlite3 *db = decode_dump(&dump);

        assert_rows(db, FOUND, rays == 1000 ? "self_hit" : "");
        sqlite3_close(db);
    }
}
END_TEST

/* A G-buffer's rays, of which half hit the floor that they start under, or things at any distance.
 */
START_TEST(hits_that_pile_up)
{
    bytes dump = begin(), queries = {0}, candidates = {0};
    float scale = _i == 2 ? 1000 : 1;

    for (uint32_t i = 0; i < 400; i++) {
        float t = _i && i % 2 ? 0.002F : 0.002F + (float)i / 100;

        add_query(&queries, (struct ray){{scale * (float)(i % 20), 0, scale * (float)(i % 19), 0, 0,
                                          1, 0, scale * t},
                                         .low = i,
                                         .mask = 1,
                                         .status = TRIANGLE});
    }
    dump_add_logs(&dump, &queries, &candidates, 400);

    sqlite3 *db = decode_dump(&dump);

    assert_rows(db, FOUND, _i ? "near_hits" : "");
    sqlite3_close(db);
}
END_TEST

/* All hit beyond their tips: one pixel's focus, and then each of two lights. */
START_TEST(rays_that_meet)
{
    bytes dump = begin(), queries = {0}, candidates = {0};

    for (uint32_t i = 0; i < 32; i++) {
        float from = (float)i / 16, light = _i ? (float)(i % 2) * 8 : 0;

        add_query(&queries, (struct ray){{from, 0, 0, 0, light - from, 5, 0, 1.5F},
                                         .low = _i ? i / 2 : 3,
                                         .counter = i,
                                         .mask = 1,
                                         .status = TRIANGLE});
    }
    dump_add_logs(&dump, &queries, &candidates, 100);

    sqlite3 *db = decode_dump(&dump);

    assert_rows(db, "SELECT rule, count FROM findings", _i ? "overshoot 32" : "");
    sqlite3_close(db);
}
END_TEST

void
findings_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_rule_fires_alone, 0, COUNT_OF(examples));
    tcase_add_test(tests, lost_evidence_convicts_nothing);
    tcase_add_loop_test(tests, rays_that_meet, 0, 2);
    tcase_add_loop_test(tests, hits_that_pile_up, 0, 3);
    tcase_add_test(tests, a_rare_near_hit_is_a_corner);
}
