/* Random nested programs, logged as Microsoft's pass does: each query when it ends.  A ray's tMin
 * is its true place, which the decoder never looks at. */
#include "tests/unit/support.h"

struct run {
    uint64_t seed;
    bytes queries;
    uint32_t thread, traces, logged, launch_start, sample_rate;
};

static void
trace(struct run *run, uint32_t depth)
{
    struct ray ray = {
        .low = run->thread, .site = depth * 2 + random_below(&run->seed, 2), .mask = 1};
    bool logged = random_below(&run->seed, run->sample_rate) == 0;
    uint32_t inner =
        depth == 2 || random_below(&run->seed, 3) ? 0 : random_below(&run->seed, depth ? 4 : 40);

    ray.counter = (run->traces++ - run->launch_start) % 256;
    ray.floats[3] = (float)run->logged;
    run->logged += logged;
    while (inner--)
        trace(run, depth + 1);
    if (logged)
        add_query(&run->queries, ray);
}

START_TEST(ordinals_are_the_order_traced)
{
    struct run run = {.seed = 1 + (uint64_t)_i, .sample_rate = _i == 2 ? 3 : 1};
    bytes dump = dump_begin();

    for (run.thread = 0; run.thread < 60; run.thread++) {
        run.traces = run.logged = run.launch_start = 0;
        /* One long launch, whose counter wraps; or several short ones. */
        for (uint32_t launch = 0; launch < (_i == 1 ? 3 : 1); launch++) {
            run.launch_start = run.traces;
            for (uint32_t outer = 0; outer < (_i == 1 ? 2 : run.thread * 3); outer++)
                trace(&run, _i == 1);
        }
    }
    dump_add_text(&dump, "STAG", "cs");
    dump_add_logs(&dump, &run.queries, &(bytes){0}, UINT32_MAX);

    sqlite3 *db = decode_dump(&dump);

    assert_rows(db, "SELECT x, id, t_min, ordinal FROM queries WHERE ordinal IS NOT t_min LIMIT 5",
                "");
    ck_assert_int_gt(
        number(db, "SELECT count(*) FROM queries AS q JOIN queries AS next ON next.id = q.id + 1 "
                   "WHERE next.x = q.x AND next.t_min < q.t_min"),
        50);
    sqlite3_close(db);
}
END_TEST

START_TEST(an_outer_query_outlasts_the_counter)
{
    bytes dump = dump_begin(), queries = {0};

    for (uint32_t i = 1; i <= 600; i++)
        add_query(&queries, (struct ray){.floats[3] = (float)i, .site = 1, .counter = i % 256});
    add_query(&queries, (struct ray){0});
    add_query(&queries, (struct ray){.floats[3] = 601, .counter = 601 % 256});
    dump_add_text(&dump, "STAG", "cs");
    dump_add_logs(&dump, &queries, &(bytes){0}, UINT32_MAX);

    sqlite3 *db = decode_dump(&dump);

    assert_rows(db, "SELECT count(*) FROM queries WHERE ordinal = t_min", "602");
    sqlite3_close(db);
}
END_TEST

void
ordinal_tests(TCase *tests)
{
    tcase_add_loop_test(tests, ordinals_are_the_order_traced, 0, 3);
    tcase_add_test(tests, an_outer_query_outlasts_the_counter);
}
