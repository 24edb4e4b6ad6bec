/* pixlog_check() and the view query_findings take shortcuts.  On random traces they must agree with
 * the rules as they are written, which SQLite itself runs. */
#include <math.h>

#include "decode/analysis/breaches.h"
#include "decode/analysis/sieve.h"
#include "decode/trace/open.h"
#include "decode/trace/rules.h"
#include "tests/unit/support.h"

enum { SITES = 8, HABITS = 7 };

static float
between(uint64_t *seed, float low, float high)
{
    return low + (high - low) * (float)random_below(seed, 1 << 20) / (1 << 20);
}

static void
spoil(uint64_t *seed, struct ray *ray)
{
    static const float odd[] = {NAN, INFINITY, -INFINITY, 0, -1, 1e-7F, 1e9F};

    switch (random_below(seed, 6)) {
    case 0: ray->mask = 0; break;
    case 1:
        ray->flags = 1U << random_below(seed, 12);
        ray->flags |= 1U << random_below(seed, 12);
        break;
    case 2: ray->reason = 1 + random_below(seed, 3); break;
    case 3: ray->floats[4] = ray->floats[5] = ray->floats[6] = 0; break;
    default: ray->floats[random_below(seed, 8)] = odd[random_below(seed, COUNT_OF(odd))];
    }
}

/* Each site has one habit in each segment, so that verdicts differ between them. */
static void
add_ray(uint64_t *seed, uint32_t habit, struct ray ray, bytes *queries, bytes *candidates)
{
    float *origin = ray.floats, *direction = ray.floats + 4;

    for (size_t i = 0; i < 3; i++)
        origin[i] = between(seed, 1, 9);
    direction[0] = 1;
    ray.floats[7] = between(seed, 1.5F, 9);
    ray.status = habit < 2 ? 0 : random_below(seed, 3);
    ray.mask = 255;
    if (habit == 2 && random_below(seed, 40) == 0)
        ray.floats[7] = 1e-7F;
    for (size_t i = 0; habit == 3 && i < 3; i++)
        direction[i] = 20 - origin[i];
    if (habit == 4)
        direction[0] = between(seed, 2, 3);
    if (habit == 5 && random_below(seed, 3) == 0)
        spoil(seed, &ray);
    add_query(queries, ray);
    if (habit && random_below(seed, 4) == 0) {
        ray.status = habit == 1 ? 1 : 1 + random_below(seed, 2);
        ray.primitive = random_below(seed, 2);
        add_candidate(candidates, ray);
    }
}

static sqlite3 *
random_trace(uint64_t seed, uint32_t segments, uint32_t sites, uint32_t threads)
{
    bytes dump = dump_begin(), queries = {0}, candidates = {0};

    dump_add_text(&dump, "STAG", "cs");
    for (uint32_t segment = 0; segment < segments; segment++) {
        uint32_t habits[SITES];

        for (uint32_t site = 0; site < sites; site++)
            habits[site] = (uint32_t)(seed + segment * 3 + site) % HABITS;
        for (uint32_t i = 0; i < threads * sites; i++)
            add_ray(&seed, habits[i % sites],
                    (struct ray){.low = i / sites % 64,
                                 .high = i / sites / 64,
                                 .site = i % sites,
                                 .counter = i % sites},
                    &queries, &candidates);
        dump_add_pair(&dump, "SEGM", (uint32_t)(queries.count / 64),
                      (uint32_t)(candidates.count / 48));
    }
    dump_add_logs(&dump, &queries, &candidates, (uint32_t)(queries.count / 64 - (segments > 2)));
    return decode_dump(&dump);
}

static void
assert_same_rows(sqlite3 *db, const char *ours, const char *plain)
{
    char *sql =
        sqlite3_mprintf("WITH a AS MATERIALIZED (%s), b AS MATERIALIZED (%s) "
                        "SELECT 'extra', * FROM (SELECT * FROM a EXCEPT SELECT * FROM b) UNION ALL "
                        "SELECT 'missing', * FROM (SELECT * FROM b EXCEPT SELECT * FROM a)",
                        ours, plain);

    assert_rows(db, sql, "");
    sqlite3_free(sql);
}

/* Without its stamp, a trace gets temporary views from which `decode` has cleared nothing. */
static void
assert_views_agree_with_the_plain_rules(void)
{
    error_report error;
    rule_list rules = {0};

    edit_database("trace.db", "UPDATE pixlog_traits SET stamp = 0");

    sqlite3 *db = pixlog_trace_open("trace.db", &error);

    require(db && rules_add_builtin(&rules, (struct traits){.features = ALL_FEATURES}, &error) &&
                sql_script(db, "CREATE TEMP TABLE plain AS SELECT * FROM query_findings LIMIT 0",
                           &error),
            "%s", error.message);
    array_for (const struct rule, rule, &rules) {
        array_for (const struct rule_statement, statement, &rule->statements) {
            sqlite3_str *select = sqlite3_str_new(db);

            require(rule_write_select(select, db, rule, statement, false, NULL, &error) &&
                        sql_run(db, &error, "INSERT INTO plain %z", sqlite3_str_finish(select)),
                    "%s", error.message);
        }
    }
#define COUNTED(view) "SELECT *, count(*) FROM " view " GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9"
    assert_same_rows(db, COUNTED("main.query_findings"), COUNTED("plain"));
    assert_same_rows(db, COUNTED("temp.query_findings"), COUNTED("plain"));
    assert_same_rows(db, "SELECT id, sound, number_rule, flag_rule FROM main.checked_queries",
                     "SELECT id, sound, number_rule, flag_rule FROM temp.checked_queries");
    assert_same_rows(db, "SELECT id, sound FROM main.checked_candidates",
                     "SELECT id, sound FROM temp.checked_candidates");
    rules_release(&rules);
    sqlite3_close(db);
}

/* So few rays break only some of the rules, and the others are cleared. */
START_TEST(decode_clears_no_rule_that_a_ray_breaks)
{
    sqlite3 *db = random_trace((uint64_t)_i * (_i < HABITS ? 1 : HABITS) + 5, 1, 1, 12);

    ck_assert_int_ne(number(db, "SELECT cleared FROM pixlog_traits"), 0);
    sqlite3_close(db);
    assert_views_agree_with_the_plain_rules();
}
END_TEST

START_TEST(flags_are_judged_in_a_candidate_whose_query_is_lost)
{
    bytes dump = dump_begin(), queries = {0}, candidates = {0};

    add_query(&queries, (struct ray){.mask = 255, .floats = {[4] = 1, [7] = 1}});
    add_candidate(&candidates, (struct ray){.low = 1, .mask = 255, .flags = 3, .status = 1});
    dump_add_text(&dump, "STAG", "cs");
    dump_add_logs(&dump, &queries, &candidates, 1);

    sqlite3 *db = decode_dump(&dump);

    assert_rows(db, "SELECT link, sound FROM checked_candidates", "orphan 0");
    sqlite3_close(db);
}
END_TEST

/* Each pass over a frame's queries takes about as long as decoding it. */
START_TEST(findings_read_no_ray_that_the_totals_clear)
{
    error_report error;
    sqlite3 *db = random_trace(0, 3, 1, 20000);
    sqlite3_stmt *rows =
        sql_prepare(db, &error, "SELECT * FROM query_findings WHERE rule = 'near_hits'");

    ck_assert(rows && !sql_next(rows));
    ck_assert_int_lt(sqlite3_stmt_status(rows, SQLITE_STMTSTATUS_VM_STEP, 0), 20000);
    ck_assert(sql_finish(rows, &error));
    sqlite3_close(db);
}
END_TEST

#define FINDING                                                                                    \
    "rule, severity, site_id, count, example_query_id, x, y, z, segment_id, segments, detail"

START_TEST(check_agrees_with_the_plain_rules)
{
    /* The last two are scanned in ranges, and in the last verdicts wait until they are needed. */
    static const uint32_t shapes[][3] = {{5, 8, 12},   {3, 8, 300},   {7, 2, 100},
                                         {1, 7, 1500}, {1, 2, 70000}, {30, 8, 300}};
    const uint32_t *shape = shapes[_i];
    struct pixlog_decode_error error;

    sqlite3_close(random_trace(_i == 4 ? 2 : 10 + (uint64_t)_i, shape[0], shape[1], shape[2]));

    struct pixlog_analysis *analysis = pixlog_analysis_open("trace.db", NULL, &error);
    sqlite3 *db = pixlog_analysis_db(analysis);

    require(pixlog_check(analysis, NULL, &error), "%s", error.message);
    assert_same_rows(db, "SELECT " FINDING " FROM answer_findings",
                     "SELECT " FINDING " FROM main.findings");
    ck_assert_int_ge(number(db, "SELECT count(DISTINCT rule) FROM answer_findings"),
                     _i == 4 ? 3 : 12);
    ck_assert_int_eq(sqlite3_exec(db,
                                  "CREATE TEMP TABLE plain AS SELECT * FROM main.query_findings",
                                  NULL, NULL, NULL),
                     SQLITE_OK);
    for (uint32_t x = 0; x < 12; x++) {
        const struct pixlog_filter filter = {
            .size = sizeof filter, .thread = {x, 0}, .thread_axes = 2};

        require(pixlog_choose(analysis, &filter, &error) && pixlog_follow_thread(analysis, &error),
                "%s", error.message);
        assert_same_rows(
            db, "SELECT rule, query_id FROM answer_breaches",
            "SELECT rule, query_id FROM plain WHERE query_id IN (SELECT id FROM answer_queries)");
    }

    const struct pixlog_filter filter = {
        .size = sizeof filter, .sites = {(const char *[]){"0,1"}, 1}, .where = "y % 2 = 0"};

    require(pixlog_choose(analysis, &filter, &error) && pixlog_check(analysis, NULL, &error), "%s",
            error.message);
    assert_same_rows(db,
                     "SELECT rule, site_id, count FROM answer_findings WHERE site_id IS NOT NULL",
                     "SELECT rule, site_id, count(*) FROM plain WHERE site_id < 2 AND y % 2 = 0 "
                     "AND query_id GROUP BY 1, 2");
    pixlog_analysis_close(analysis);
    assert_views_agree_with_the_plain_rules();
}
END_TEST

START_TEST(a_picture_has_only_the_chosen_rays)
{
#define HAS_CANDIDATE "EXISTS (SELECT 1 FROM candidates WHERE query_id = queries.id)"
    const struct pixlog_filter filter = {.size = sizeof filter, .where = HAS_CANDIDATE};
    const struct pixlog_subject rays = pixlog_subject_find("rays");
    struct pixlog_decode_error error;
    struct pixlog_grid grid;
    double drawn = 0;

    sqlite3_close(random_trace(1, 1, 2, 5000));

    struct pixlog_analysis *analysis = pixlog_analysis_open("trace.db", NULL, &error);

    require(pixlog_choose(analysis, &filter, &error) &&
                pixlog_grid_gather(analysis, &rays, 1, &grid, &error),
            "%s", error.message);
    for (size_t i = 0; i < grid.cell_count; i++)
        drawn += grid.cells[i].value[0];
    ck_assert_int_eq(drawn, number(pixlog_analysis_db(analysis),
                                   "SELECT count(*) FROM queries WHERE " HAS_CANDIDATE));
    pixlog_grid_release(&grid);
    pixlog_analysis_close(analysis);
}
END_TEST

#define HEAD "SELECT id AS query_id FROM checked_queries WHERE "

/* Statements that only look simple, or whose terms are easy to split wrongly. */
static const char *const statements[] = {
    HEAD "mask = 0 OR flags > 0 AND outcome = 'miss'",
    HEAD "flags BETWEEN 1 AND 64 AND t_min = 0",
    HEAD "CASE WHEN mask = 0 AND has_nan THEN 0 ELSE flags END AND sound",
    HEAD "NOT sound AND mask > 0",
    HEAD "sound AND outcome = ' AND ' /* AND 0 */ OR mask = 0 -- AND 0",
    HEAD "t_min < t_hit",
    HEAD "t_max > 8 AND 9 > t_max",
    HEAD "t_hit < 1 AND t_min < 1",
    HEAD "abs(MASK - 1) = 1 AND outcome <> 'x'",
    HEAD "\"mask\" = 0 AND \"x\" < 9",
    HEAD "mask IN (SELECT 0) AND hits_parent IS NULL",
    HEAD "t_hit > x",
    HEAD "t_max < t_min + 2",
    HEAD "flags > 4 AND x < 3",
    HEAD "mask = 0 LIMIT 3",
    HEAD "mask = 0 GROUP BY site_id",
    HEAD "mask = 0 UNION SELECT 1",
    HEAD "query_id % 100 = 0",
    HEAD "t_hit > (SELECT avg(t_hit) FROM queries WHERE t_hit < 100) AND x = 3",
    HEAD "x = 1 AND (segment_id, site_id) IN (SELECT site_id, segment_id FROM site_segments)",
    HEAD "x = 1 AND (segment_id, site_id) IN (SELECT 1, y)",
    HEAD "x = 1 AND (segment_id, site_id) IN (VALUES (1, 2)) = 0",
    "SELECT id AS query_id FROM queries WHERE queries.mask = 0",
    "SELECT * FROM candidates WHERE kind = 'triangle' AND flags > 0",
    "WITH suspects AS NOT MATERIALIZED (SELECT * FROM queries WHERE flags > 0) "
    "SELECT id AS query_id FROM suspects WHERE flags = (SELECT max(flags) FROM suspects)",
};

START_TEST(a_users_statement_means_what_it_says)
{
    struct pixlog_decode_error error;

    sqlite3_close(random_trace(1, 2, 8, 400));

    struct pixlog_analysis *analysis = pixlog_analysis_open("trace.db", NULL, &error);
    const struct pixlog_check_options options = {.size = sizeof options,
                                                 .rules = {(const char *[]){"own.sql"}, 1}};

    for (size_t i = 0; i < COUNT_OF(statements); i++) {
        char *file = sqlite3_mprintf("-- severity: error\n-- advice: No.\n%s", statements[i]);
        char *count = sqlite3_mprintf("SELECT count(*) FROM (%s\n)", statements[i]);
        int64_t expected = number(pixlog_analysis_db(analysis), count);

        write_file("own.sql", file, strlen(file));
        require(pixlog_check(analysis, &options, &error), "%s", error.message);
        require(expected > 0 &&
                    number(pixlog_analysis_db(analysis),
                           "SELECT sum(count) FROM answer_findings WHERE rule = 'own'") == expected,
                "not %d: %s", (int)expected, statements[i]);
        sqlite3_free(file);
        sqlite3_free(count);
    }
    pixlog_analysis_close(analysis);
}
END_TEST

/* As a rule in schema/checks would be. */
START_TEST(any_statement_works_for_one_thread)
{
    const struct pixlog_filter filter = {.size = sizeof filter, .thread = {1, 1}, .thread_axes = 2};
    struct pixlog_decode_error error;

    sqlite3_close(random_trace(1, 2, 8, 400));

    struct pixlog_analysis *analysis = pixlog_analysis_open("trace.db", NULL, &error);
    sqlite3 *db = pixlog_analysis_db(analysis);
    int64_t total = 0;

    require(pixlog_choose(analysis, &filter, &error), "%s", error.message);
    for (size_t i = 0; i < COUNT_OF(statements); i++) {
        char *file = sqlite3_mprintf("-- severity: error\n-- advice: No.\n%s", statements[i]);
        char *plain = sqlite3_mprintf("SELECT query_id FROM (%s\n) WHERE query_id IN (SELECT id "
                                      "FROM queries WHERE x = 1 AND y = 1)",
                                      statements[i]);
        rule_list rules = {0};

        require(rules_add(&rules, "own.sql", file, API_D3D12, &error) &&
                    breaches_find(analysis, &(struct breach_search){.rules = &rules}, &error),
                "%s: %s", statements[i], error.message);
        assert_same_rows(db, "SELECT query_id FROM pixlog_breaches", plain);
        total += number(db, "SELECT count(*) FROM pixlog_breaches");
        rules_release(&rules);
        sqlite3_free(file);
        sqlite3_free(plain);
    }
    ck_assert_int_gt(total, 20);
    pixlog_analysis_close(analysis);
}
END_TEST

/* Checking tries only the user's. */
START_TEST(every_simple_builtin_rule_works_as_a_sieve)
{
    error_report error;
    sqlite3 *db = trace_blank((struct traits){.features = ALL_FEATURES}, &error);
    rule_list rules = {0};

    ck_assert(db &&
              rules_add_builtin(
                  &rules, (struct traits){.api = (enum api)_i, .features = ALL_FEATURES}, &error));
    array_for (const struct rule, rule, &rules) {
        array_for (const struct rule_statement, statement, &rule->statements) {
            struct sieve sieve = {.db = db, .rule = rule, .statement = statement};
            bool usable = true;

            require((!statement->view || sieve_try(&sieve, &usable, &error)) && usable, "%s",
                    rule->name);
            sieve_release(&sieve);
        }
    }
    rules_release(&rules);
    sqlite3_close(db);
}
END_TEST

/* Such a pass would be made for every `rays`, and on one core. */
START_TEST(no_builtin_rule_takes_its_own_pass_over_a_log)
{
    error_report error;
    sqlite3 *db = trace_blank((struct traits){.features = ALL_FEATURES}, &error);
    rule_list rules = {0};

    ck_assert(db && rules_add_builtin(&rules, (struct traits){.features = ALL_FEATURES}, &error));
    array_for (const struct rule, rule, &rules) {
        array_for (const struct rule_statement, statement, &rule->statements) {
            sqlite3_stmt *plan =
                sql_prepare(db, &error, "EXPLAIN QUERY PLAN %.*s", TEXT_ARGUMENTS(statement->sql));

            while (!statement->view && sql_next(plan))
                require(strcmp((const char *)sqlite3_column_text(plan, 3), "SCAN log") != 0, "%s",
                        rule->name);
            ck_assert(sql_finish(plan, &error));
        }
    }
    rules_release(&rules);
    sqlite3_close(db);
}
END_TEST

void
rules_tests(TCase *tests)
{
    tcase_add_test(tests, no_builtin_rule_takes_its_own_pass_over_a_log);
    tcase_add_loop_test(tests, every_simple_builtin_rule_works_as_a_sieve, 0, API_COUNT);
    tcase_add_loop_test(tests, check_agrees_with_the_plain_rules, 0, 6);
    tcase_add_loop_test(tests, decode_clears_no_rule_that_a_ray_breaks, 0, 4 * HABITS);
    tcase_add_test(tests, flags_are_judged_in_a_candidate_whose_query_is_lost);
    tcase_add_test(tests, findings_read_no_ray_that_the_totals_clear);
    tcase_add_test(tests, a_picture_has_only_the_chosen_rays);
    tcase_add_test(tests, a_users_statement_means_what_it_says);
    tcase_add_test(tests, any_statement_works_for_one_thread);
}
