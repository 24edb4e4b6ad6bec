/* What the views say of a record, and how the library behaves as a whole. */
#include <dirent.h>
#include <math.h>

#include "tests/unit/support.h"

static sqlite3 *
decode_rays(bytes *queries, bytes *candidates)
{
    bytes dump = dump_begin();

    dump_add_text(&dump, "SITE",
                  "PIX_RAYQUERY_LOG_V1\nsite id=0 stage=cs\nsite id=1 stage=ps\n"
                  "site id=2 stage=ds\nEND_PIX_RAYQUERY_LOG_V1\n"
                  "PIX_RAYQUERY_LOG_V1\noptions candidates=0\nsite id=3 stage=cs\n"
                  "END_PIX_RAYQUERY_LOG_V1\n");
    dump_add_logs(&dump, queries, candidates, UINT32_MAX);
    return decode_dump(&dump);
}

START_TEST(results_are_honest)
{
    bytes queries = {0}, candidates = {0};
    struct ray ray = {
        {[7] = 9.5F}, .instance = 0xFFFFFF, .geometry = 0xFFFFFE, .primitive = UINT32_MAX};

    for (uint32_t state = 0; state < 6; state++) {
        ray.status = (uint32_t[]){0, 1, 2, 0, 0, 0}[state];
        ray.reason = (uint32_t[]){0, 0, 1, 1, 2, 3}[state];
        add_query(&queries, ray);
    }

    sqlite3 *db = decode_rays(&queries, &candidates);

    assert_rows(db,
                "SELECT outcome, reason, t_hit, t_max, instance, geometry, primitive FROM queries",
                "miss completed NULL 9.5 NULL NULL NULL; "
                "triangle completed 9.5 NULL 16777215 16777214 4294967295; "
                "procedural aborted 9.5 NULL 16777215 16777214 4294967295; "
                "miss aborted NULL 9.5 NULL NULL NULL; "
                "unknown retraced NULL 9.5 NULL NULL NULL; "
                "unknown exited NULL 9.5 NULL NULL NULL");
    sqlite3_close(db);
}
END_TEST

START_TEST(small_fields_and_nans)
{
    bytes queries = {0}, candidates = {0};

    add_query(&queries, (struct ray){{1, NAN, 3, 0, INFINITY, 0, NAN, NAN},
                                     .mask = 0xA5,
                                     .flags = 0x8101,
                                     .subcall = 65535,
                                     .counter = 255,
                                     .structure = UINT32_MAX - 1});
    add_query(&queries, (struct ray){.site = 3, .structure = UINT32_MAX});
    add_candidate(&candidates, (struct ray){{NAN, NAN, NAN}, .status = 2, .low = 1});
    add_candidate(&candidates, (struct ray){{2, NAN, 0.5F}, .status = 1, .low = 1});

    sqlite3 *db = decode_rays(&queries, &candidates);

    assert_rows(
        db,
        "SELECT has_nan, nan_fields, origin_y, dir_x, mask, flags, flag_names, subcall, "
        "invocation, as_index, candidate_count FROM queries",
        "1 origin_y dir_z t_max NULL Inf 165 33025 FORCE_OPAQUE|SKIP_TRIANGLES|0x8000 65535 "
        "255 4294967294 0; 0 NULL 0.0 0.0 0 0 NONE 0 0 NULL NULL");
    assert_rows(db, "SELECT kind, t, u, v, has_nan, non_opaque FROM candidates",
                "procedural NULL NULL NULL 0 0; triangle 2.0 NULL 0.5 1 1");
    sqlite3_close(db);
}
END_TEST

START_TEST(identities_follow_the_stage)
{
    bytes queries = {0}, candidates = {0};

    for (uint32_t site = 0; site < 3; site++)
        add_query(&queries,
                  (struct ray){.site = site, .low = 0x20001, .high = site == 1 ? 0 : 0xFFF00005});
    add_query(&queries, (struct ray){.site = 1, .low = 0x20001, .high = 4, .state_bits = 1});
    add_query(&queries, (struct ray){.site = 9, .low = 5, .high = 0x80000006, .state_bits = 2});
    add_query(&queries, (struct ray){.state_bits = 4});
    add_query(&queries, (struct ray){.low = 1, .state_bits = 8});

    sqlite3 *db = decode_rays(&queries, &candidates);

    assert_rows(db, "SELECT x, y, z FROM queries",
                "131073 5 4095; 1 2 NULL; 131073 5 65520; 1 2 3; NULL NULL NULL; NULL NULL NULL; "
                "NULL NULL NULL");
    assert_rows(db, "SELECT printf('%X:%X', low, high), state, helper_lane FROM identities",
                "20001:FFF00005 valid 0; 20001:0 valid 0; 20001:FFF00005 valid 0; 20001:4 valid 1; "
                "5:80000006 valid NULL; 0:0 invalid 0; 1:0 overflowed 0");
    assert_rows(db, "SELECT value FROM stats WHERE name = 'queries_unknown_site'", "1");
    sqlite3_close(db);
}
END_TEST

static struct ray
random_ray(uint64_t *seed)
{
    struct ray ray = {.site = random_below(seed, 5)};

    for (size_t i = 0; i < COUNT_OF(ray.floats); i++)
        ray.floats[i] = float_from_bits(random_below(seed, UINT32_MAX));
    ray.low = random_below(seed, 300) * 0x1010101;
    ray.high = random_below(seed, 40) * 0x7000001;
    ray.counter = random_below(seed, 3);
    return ray;
}

/* Enough records for several chunks and thread ranges. */
START_TEST(floats_survive_and_threads_do_not_matter)
{
    enum { COUNT = 140000 };
    bytes queries = {0}, candidates = {0};
    uint64_t seed = 5;

    for (int i = 0; i < COUNT; i++)
        add_query(&queries, random_ray(&seed));
    for (int i = 0; i < COUNT / 8; i++)
        add_candidate(&candidates, random_ray(&seed));

    sqlite3 *db = decode_rays(&queries, &candidates);
    sqlite3_stmt *row;

    seed = 5;
    sqlite3_prepare_v2(db,
                       "SELECT origin_x, origin_y, origin_z, t_min, dir_x, dir_y, dir_z, t_max "
                       "FROM queries",
                       -1, &row, NULL);
    for (int i = 0; i < COUNT; i++) {
        struct ray ray = random_ray(&seed);

        require(sqlite3_step(row) == SQLITE_ROW, "row %d is missing", i);
        for (int j = 0; j < (int)COUNT_OF(ray.floats); j++)
            require(isnan(ray.floats[j])
                        ? sqlite3_column_type(row, j) == SQLITE_NULL
                        : (j % 4 == 3 ? (float)sqlite3_column_double(row, j)
                                      : sqlite3_column_double(row, j)) == ray.floats[j],
                    "row %d, column %d", i, j);
    }
    sqlite3_finalize(row);
    sqlite3_close(db);

    bytes first = read_file("trace.db");

    for (unsigned threads = 1; threads < 8; threads += 5) {
        struct outcome outcome;

        decode_file(&outcome, "dump.bin", (struct pixlog_decode_options){.threads = threads});
        sqlite3_close(outcome.db);

        bytes again = read_file("trace.db");

        ck_assert(again.count == first.count && !memcmp(again.items, first.items, first.count));
        free(again.items);
    }
    free(first.items);
}
END_TEST

/* Records differ from their neighbours in one small field, so that none may take another's form. */
START_TEST(like_records_keep_their_own_fields)
{
    enum { COUNT = 20000 };
    bytes queries = {0}, candidates = {0};
    struct ray ray = {{1, 2, 3, 0, 0, 0, 1, 5}, .structure = UINT32_MAX};
    uint32_t *const fields[] = {&ray.site,   &ray.flags,   &ray.mask,      &ray.status,
                                &ray.reason, &ray.subcall, &ray.state_bits};
    uint64_t seed = 7;

    for (ray.low = 0; ray.low < COUNT; ray.low++) {
        size_t field = random_below(&seed, COUNT_OF(fields));

        *fields[field] =
            field >= 4 ? random_below(&seed, 4) == 0 : random_below(&seed, 2) << !field;
        ray.structure = random_below(&seed, 8) ? UINT32_MAX : 1;
        /* The origin says what the row must be. */
        ray.floats[0] = (float)(ray.structure == 1);
        for (size_t i = 0; i < COUNT_OF(fields); i++)
            ray.floats[0] = 2 * ray.floats[0] + (float)(*fields[i] != 0);
        add_query(&queries, ray);
    }

    sqlite3 *db = decode_rays(&queries, &candidates);

    assert_rows(db,
                "SELECT count(*) FROM queries JOIN identities USING (id) WHERE x = id - 1 AND "
                "origin_x = (as_index IS 1) * 128 + site_id * 32 + flags * 32 + mask * 16 + "
                "(outcome = 'triangle') * 8 + (reason = 'aborted') * 4 + subcall * 2 + helper_lane",
                "20000");
    assert_rows(db,
                "SELECT site_id, flags, mask, outcome, reason, count(*) FROM queries GROUP BY 1, "
                "2, 3, 4, 5 "
                "EXCEPT SELECT site_id, flags, mask, outcome, reason, rays FROM ray_totals",
                "");
    sqlite3_close(db);
}
END_TEST

/* Groups of 8 by 8 threads come in any order: filling a screen, thinly, in one column or in layers.
 */
START_TEST(every_launch_is_indexed_and_joined)
{
    static const uint32_t shapes[][4] = {
        {40, 40, 1, 1}, {40, 40, 1, 7}, {1, 1600, 1, 1}, {10, 10, 16, 1}};
    const uint32_t *shape = shapes[_i], groups = shape[0] * shape[1] * shape[2];
    bytes queries = {0}, candidates = {0};

    for (uint32_t i = 0; i < 64 * groups; i++) {
        uint32_t group = i / 64 * 611 % groups, row = group / shape[0];
        struct ray ray = {.low = (group % shape[0] * 8 + i % 8) * shape[3],
                          .high = row / shape[1] << 20 | (row % shape[1] * 8 + i / 8 % 8),
                          .status = 1,
                          .primitive = i + 1};

        add_query(&queries, ray);
        if (i % 3 == 0)
            add_candidate(&candidates, ray);
    }

    sqlite3 *db = decode_rays(&queries, &candidates);

    assert_rows(db, "PRAGMA integrity_check", "ok");
    assert_rows(db, "SELECT count(*) FROM candidates WHERE query_id = primitive", "34134");
    sqlite3_close(db);
}
END_TEST

static bool
cancel_later(void *user, double fraction)
{
    (void)user;
    return fraction < 0.5;
}

START_TEST(cancelling_leaves_nothing)
{
    struct outcome outcome;
    size_t entries = 0;

    decode_file(&outcome, data_path("dump.bin"),
                (struct pixlog_decode_options){.progress = cancel_later});
    ck_assert_int_eq(outcome.error.cause, PIXLOG_DECODE_CANCELLED);

    DIR *folder = opendir(".");

    while (readdir(folder))
        entries++;
    closedir(folder);
    ck_assert_uint_eq(entries, 2);
}
END_TEST

START_TEST(lookups_use_indexes_and_totals_need_no_scan)
{
    static const char *const plans[][2] = {
        {"SELECT * FROM queries WHERE x = 1 AND y = 2", "query_log_by_thread (x=? AND y=?)"},
        {"SELECT * FROM candidates WHERE query_id = 7", "candidate_log_by_query (query_id=?)"},
        {"SELECT * FROM possible_owners WHERE candidate_id = 7", "query_log_by_thread"},
        {"SELECT * FROM site_totals", "query_totals"},
    };
    struct outcome outcome;
    char sql[256];

    decode_file(&outcome, data_path("dump.bin"), (struct pixlog_decode_options){0});
    for (size_t i = 0; i < COUNT_OF(plans); i++) {
        snprintf(sql, sizeof sql, "EXPLAIN QUERY PLAN %s", plans[i][0]);

        const char *plan = rows(outcome.db, sql);

        assert_contains(plan, plans[i][1]);
        ck_assert_msg(!strstr(plan, "SCAN query_log") && !strstr(plan, "SCAN candidate_log"), "%s",
                      plan);
    }
    assert_rows(outcome.db,
                "SELECT site_id, rays, hits, min_t_hit, max_t_hit FROM site_totals EXCEPT SELECT "
                "site_id, count(*), count(t_hit), min(t_hit), max(t_hit) FROM queries GROUP BY 1",
                "");
    sqlite3_close(outcome.db);
}
END_TEST

void
decode_tests(TCase *tests)
{
    tcase_add_test(tests, results_are_honest);
    tcase_add_test(tests, small_fields_and_nans);
    tcase_add_test(tests, identities_follow_the_stage);
    tcase_add_test(tests, floats_survive_and_threads_do_not_matter);
    tcase_add_test(tests, like_records_keep_their_own_fields);
    tcase_add_loop_test(tests, every_launch_is_indexed_and_joined, 0, 4);
    tcase_add_test(tests, cancelling_leaves_nothing);
    tcase_add_test(tests, lookups_use_indexes_and_totals_need_no_scan);
}
