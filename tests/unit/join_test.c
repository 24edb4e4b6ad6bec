/* Simulates threads that know which query owns each candidate, and holds the join to that.
 * A trace's serial number is its query's origin_x and its candidates' primitive; a candidate's
 * geometry is its ordinal. */
#include "tests/unit/support.h"

enum { SITES = 6, MAX_OPEN = 5, MAX_RUNNING = 16 };

struct world {
    uint64_t seed;
    const char *stage;
    uint32_t threads, launches, overdraw, traces, sites, sample_rate, capacity;
    uint32_t nesting, long_nesting, candidate_odds; /* in percent */
    bool marked, written_at_trace, owned, sites_overlap;

    bytes queries, candidates;
    uint32_t serial;
};

struct open_query {
    struct ray ray;
    uint32_t slot, lasts_until;
    bool logged;
};

struct invocation {
    uint32_t thread, traced, traces, open_count;
    struct open_query open[MAX_OPEN];
};

static bool
chance(struct world *world, uint32_t percent)
{
    return random_below(&world->seed, 100) < percent;
}

static void
begin_query(struct world *world, struct invocation *self)
{
    uint32_t site = random_below(&world->seed, world->sites);

    for (uint32_t i = 0; i < self->open_count && !world->sites_overlap; i++) {
        if (self->open[i].ray.site == site) {
            site = (site + 1) % SITES;
            i = UINT32_MAX;
        }
    }

    struct open_query query = {
        .ray = {{(float)world->serial},
                .low = self->thread,
                .primitive = world->serial,
                .site = site,
                .counter = self->traced % 256},
        .slot = (uint32_t)(world->queries.count / 64),
        .logged = random_below(&world->seed, world->sample_rate) == 0,
    };

    if (self->open_count < 2 && chance(world, world->long_nesting))
        query.lasts_until = self->traced + random_below(&world->seed, 600);
    if (query.logged && world->written_at_trace)
        add_query(&world->queries, query.ray);
    self->open[self->open_count++] = query;
    self->traced++;
    world->serial++;
}

static void
step(struct world *world, struct invocation *self)
{
    bool can_trace = self->traced < self->traces && self->open_count < MAX_OPEN;

    if (!self->open_count || (can_trace && chance(world, world->nesting))) {
        begin_query(world, self);
        return;
    }

    struct open_query *query = &self->open[random_below(&world->seed, self->open_count)];
    bool lasting = self->traced < min_size(query->lasts_until, self->traces);

    if (chance(world, lasting ? 3 : world->candidate_odds)) {
        struct ray ray = query->ray;

        ray.version = world->owned ? 2 : 1;
        ray.structure = query->slot;
        if (query->logged)
            add_candidate(&world->candidates, ray);
        query->ray.geometry++;
    } else if (!lasting) {
        if (query->logged && !world->written_at_trace)
            add_query(&world->queries, query->ray);
        *query = self->open[--self->open_count];
    } else if (can_trace && self->open_count < 3) {
        begin_query(world, self);
    }
}

static void
launch(struct world *world)
{
    struct invocation running[MAX_RUNNING];
    uint32_t count = world->threads * world->overdraw;

    for (uint32_t i = 0; i < count; i++)
        running[i] = (struct invocation){
            .thread = i % world->threads,
            .traces =
                chance(world, 50) ? world->traces : 1 + random_below(&world->seed, world->traces),
        };
    while (count) {
        struct invocation *self = &running[random_below(&world->seed, count)];

        step(world, self);
        if (self->traced == self->traces && !self->open_count)
            *self = running[--count];
    }
}

static sqlite3 *
run_world(struct world *world)
{
    bytes dump = dump_begin();
    sqlite3_str *table = sqlite3_str_new(NULL);

    sqlite3_str_appendf(table, "PIX_RAYQUERY_LOG_V1\n%s",
                        world->written_at_trace ? "options written=trace\n" : "");
    for (int site = 0; site < SITES; site++)
        sqlite3_str_appendf(table, "site id=%d entry=main stage=%s\n", site, world->stage);
    sqlite3_str_appendall(table, "END_PIX_RAYQUERY_LOG_V1\n");
    dump_add_text(&dump, "SITE", sqlite3_str_value(table));
    sqlite3_free(sqlite3_str_finish(table));

    for (uint32_t i = 0; i < world->launches; i++) {
        launch(world);
        if (world->marked)
            dump_add_pair(&dump, "SEGM", (uint32_t)(world->queries.count / 64),
                          (uint32_t)(world->candidates.count / 48));
    }
    dump_add_logs(&dump, &world->queries, &world->candidates, world->capacity);
    return decode_dump(&dump);
}

#define WRONG                                                                                      \
    "SELECT c.id, c.link FROM candidates AS c JOIN queries AS q ON q.id = c.query_id "             \
    "WHERE q.origin_x <> c.primitive"

static void
check_claims(sqlite3 *db)
{
    assert_rows(db, WRONG " AND link = 'exact'", "");
    assert_rows(db,
                "SELECT id FROM candidates WHERE (query_id IS NULL) <> (link IN ('ambiguous', "
                "'orphan'))",
                "");
    assert_rows(db,
                "SELECT id FROM queries AS q WHERE candidate_count <> (SELECT count(*) FROM "
                "candidates WHERE query_id = q.id)",
                "");
    assert_rows(db,
                "SELECT id FROM queries WHERE (candidate_count IS NULL) <> (id IN (SELECT "
                "query_id FROM possible_owners))",
                "");
    if (number(db, "SELECT value FROM stats WHERE name = 'queries_dropped'"))
        return;
    assert_rows(db, WRONG, "");
    assert_rows(db, "SELECT id FROM candidates WHERE link = 'orphan' OR ordinal <> geometry", "");
    assert_rows(db,
                "SELECT id FROM candidates WHERE link = 'ambiguous' EXCEPT SELECT c.id FROM "
                "possible_owners JOIN candidates AS c ON c.id = candidate_id JOIN queries AS q "
                "ON q.id = possible_owners.query_id WHERE q.origin_x = c.primitive",
                "");
}

static uint32_t
pick(struct world *world, uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
    return (uint32_t[]){a, b, c, d}[random_below(&world->seed, 4)];
}

START_TEST(no_link_is_wrong)
{
    struct world world = {.seed = (uint64_t)_i * 0x9E3779B97F4A7C15U};
    bool raster = chance(&world, 20);

    world.stage = raster ? "ps" : "cs";
    world.overdraw = raster ? pick(&world, 1, 2, 2, 3) : 1;
    world.threads = pick(&world, 1, 2, 3, 4);
    world.launches = pick(&world, 1, 1, 2, 3);
    world.traces = pick(&world, 5, 256, 300, 900);
    world.sites = pick(&world, 1, 1, 2, SITES);
    world.sample_rate = pick(&world, 1, 1, 1, 3);
    world.capacity = chance(&world, 25) ? 1 + random_below(&world.seed, 1200) : UINT32_MAX;
    world.nesting = pick(&world, 0, 5, 20, 35);
    world.long_nesting = pick(&world, 0, 0, 1, 5);
    world.candidate_odds = pick(&world, 1, 5, 30, 60);
    world.marked = chance(&world, 30);
    world.written_at_trace = chance(&world, 30);
    world.owned = world.written_at_trace && chance(&world, 40);
    world.sites_overlap = !world.written_at_trace && chance(&world, 25);

    sqlite3 *db = run_world(&world);

    check_claims(db);
    if (world.owned)
        assert_rows(db, "SELECT id FROM candidates WHERE link NOT IN ('exact', 'orphan')", "");
    sqlite3_close(db);
}
END_TEST

/* Calling everything ambiguous would never be wrong, so some worlds must be settled in full. */
START_TEST(order_settles_wraps)
{
    struct world world = {
        .seed = (uint64_t)_i,
        .stage = _i % 2 ? "cs" : "raygeneration",
        .threads = 3,
        .launches = 1,
        .overdraw = 1,
        .traces = 1000,
        .sites = 2,
        .sample_rate = 1,
        .capacity = UINT32_MAX,
        .nesting = (uint32_t)_i % 3 * 5,
        .candidate_odds = 50,
        .written_at_trace = _i >= 6,
    };
    sqlite3 *db = run_world(&world);

    check_claims(db);
    ck_assert_int_gt(number(db, "SELECT count(*) FROM candidates WHERE link = 'inferred'"), 100);
    assert_rows(db, "SELECT id FROM candidates WHERE query_id IS NULL", "");
    sqlite3_close(db);
}
END_TEST

static sqlite3 *
decode_logs(bytes *queries, bytes *candidates, uint32_t capacity)
{
    bytes dump = dump_begin();

    dump_add_text(&dump, "SITE",
                  "PIX_RAYQUERY_LOG_V1\nsite id=0 entry=main stage=cs\n"
                  "site id=1 entry=main stage=cs\nEND_PIX_RAYQUERY_LOG_V1");
    dump_add_logs(&dump, queries, candidates, capacity);
    return decode_dump(&dump);
}

START_TEST(outer_queries_outlast_a_wrap)
{
    const uint32_t inner = (uint32_t[]){3, 127, 300, 700}[_i];
    bytes queries = {0}, candidates = {0};

    for (uint32_t trace = 0; trace < 1500;) {
        struct ray outer = {{(float)trace}, .primitive = trace, .counter = trace % 256};

        trace++;
        for (uint32_t i = 0; i < inner; i++, trace++) {
            struct ray ray = {
                {(float)trace}, .primitive = trace, .site = 1, .counter = trace % 256};

            add_candidate(&candidates, outer);
            outer.geometry++;
            add_candidate(&candidates, ray);
            add_query(&queries, ray);
        }
        add_query(&queries, outer);
    }

    sqlite3 *db = decode_logs(&queries, &candidates, UINT32_MAX);

    check_claims(db);
    assert_rows(db, "SELECT id FROM candidates WHERE query_id IS NULL", "");
    sqlite3_close(db);
}
END_TEST

START_TEST(a_lone_candidate_of_a_wrapped_key_is_ambiguous)
{
    bytes queries = {0}, candidates = {0};

    for (uint32_t trace = 0; trace < 600; trace++)
        add_query(&queries, (struct ray){.counter = trace % 256});
    add_candidate(&candidates, (struct ray){.counter = 5});

    sqlite3 *db = decode_logs(&queries, &candidates, UINT32_MAX);

    assert_rows(db, "SELECT link, query_id, ordinal FROM candidates", "ambiguous NULL NULL");
    assert_rows(db, "SELECT query_id FROM possible_owners", "6; 262; 518");
    assert_rows(db, "SELECT id FROM queries WHERE candidate_count IS NULL", "6; 262; 518");
    sqlite3_close(db);
}
END_TEST

START_TEST(a_named_owner_is_checked)
{
    bytes queries = {0}, candidates = {0};

    add_query(&queries, (struct ray){.low = 7});
    add_query(&queries, (struct ray){.low = 7});
    add_query(&queries, (struct ray){.low = 8});
    add_candidate(&candidates, (struct ray){.low = 7, .version = 2, .structure = 1});
    add_candidate(&candidates, (struct ray){.low = 7, .version = 2, .structure = 2});
    add_candidate(&candidates, (struct ray){.low = 7, .version = 2, .site = 1});
    add_candidate(&candidates, (struct ray){.low = 7, .version = 2, .counter = 1});
    add_candidate(&candidates, (struct ray){.low = 7, .version = 2, .structure = 3});

    sqlite3 *db = decode_logs(&queries, &candidates, UINT32_MAX);

    assert_rows(db, "SELECT query_id, link, as_index FROM candidates",
                "2 exact NULL; NULL orphan NULL; NULL orphan NULL; NULL orphan NULL; "
                "NULL orphan NULL");
    assert_rows(db, "SELECT value FROM stats WHERE name = 'links_broken'", "3");
    sqlite3_close(db);
}
END_TEST

/* As when a geometry shader returns with a query open. */
START_TEST(an_orphan_shows_that_its_site_loses_queries)
{
    bytes queries = {0}, candidates = {0};

    for (uint32_t site = 0; site < 2; site++) {
        add_query(&queries, (struct ray){.site = site});
        add_candidate(&candidates, (struct ray){.site = site});
    }
    add_candidate(&candidates, (struct ray){.site = 1, .low = 9});

    sqlite3 *db = decode_logs(&queries, &candidates, UINT32_MAX);

    assert_rows(db, "SELECT link FROM candidates", "exact; inferred; orphan");
    sqlite3_close(db);
}
END_TEST

void
join_tests(TCase *tests)
{
    const char *worlds = getenv("PIXLOG_WORLDS");

    tcase_add_loop_test(tests, no_link_is_wrong, 0, worlds ? (int)strtol(worlds, NULL, 10) : 150);
    tcase_add_loop_test(tests, order_settles_wraps, 0, 9);
    tcase_add_loop_test(tests, outer_queries_outlast_a_wrap, 0, 4);
    tcase_add_test(tests, a_lone_candidate_of_a_wrapped_key_is_ambiguous);
    tcase_add_test(tests, a_named_owner_is_checked);
    tcase_add_test(tests, an_orphan_shows_that_its_site_loses_queries);
}
