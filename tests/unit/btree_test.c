/* Trees built bottom-up must hold what the same rows hold when SQLite inserts them. */
#include <math.h>

#include "decode/store/btree.h"
#include "tests/unit/support.h"

struct shape {
    int page_size;
    uint32_t rows, lock_byte;
    int depth; /* of the table; 0: not checked */
};

struct sample_row {
    uint32_t id;
    int64_t key, integer;
    bool has_integer;
    double reals[12];
    unsigned real_count;
};

static int64_t
random_integer(uint64_t *seed)
{
    int64_t edge = (int64_t)(UINT64_MAX >> (1 + random_below(seed, 63)));

    edge -= random_below(seed, 2);
    return random_below(seed, 2) ? edge : ~edge;
}

static double
random_real(uint64_t *seed)
{
    static const double special[] = {0.0, -0.0, 1.0, INFINITY, -INFINITY, NAN, 0x1p47, -0x1p31};

    switch (random_below(seed, 6)) {
    case 0: return special[random_below(seed, COUNT_OF(special))];
    case 1: return (double)random_integer(seed);
    default: return random_below(seed, UINT32_MAX) / 7.0;
    }
}

static void
next_row(struct sample_row *row, uint64_t *seed)
{
    row->id += 1 + random_below(seed, 4) / 3 * random_below(seed, 40000);
    row->key += random_below(seed, 3) ? 0 : random_below(seed, 1U << random_below(seed, 30));
    row->integer = random_integer(seed);
    row->has_integer = random_below(seed, 8);
    row->real_count = random_below(seed, 2) ? COUNT_OF(row->reals) : random_below(seed, 12);
    for (size_t i = 0; i < COUNT_OF(row->reals); i++)
        row->reals[i] = i < row->real_count ? random_real(seed) : NAN;
}

static void
encode(const struct sample_row *sample, struct btree_rows *table, struct btree_rows *index)
{
    struct btree_row row = btree_table_row(table, sample->id, 3 + sample->real_count);

    btree_null(&row);
    btree_integer(&row, sample->key);
    btree_integer_if(&row, sample->has_integer, sample->integer);
    for (size_t i = 0; i < sample->real_count; i++)
        btree_real(&row, sample->reals[i]);
    btree_end_row(table, row);

    row = btree_index_row(index, 2);
    btree_integer(&row, sample->key);
    btree_integer(&row, sample->id);
    btree_end_row(index, row);
}

static void
insert(const struct sample_row *sample, sqlite3_stmt *statement)
{
    sqlite3_clear_bindings(statement);
    sqlite3_bind_int64(statement, 1, sample->id);
    sqlite3_bind_int64(statement, 2, sample->key);
    if (sample->has_integer)
        sqlite3_bind_int64(statement, 3, sample->integer);
    for (int i = 0; i < (int)COUNT_OF(sample->reals); i++)
        sqlite3_bind_double(statement, 4 + i, sample->reals[i]);
    require(sqlite3_step(statement) == SQLITE_DONE, "cannot insert");
    sqlite3_reset(statement);
}

static sqlite3 *
create(const char *path, int page_size)
{
    char sql[512];
    sqlite3 *db;

    snprintf(sql, sizeof sql,
             "PRAGMA page_size = %d; PRAGMA synchronous = OFF; CREATE TABLE t (id INTEGER PRIMARY "
             "KEY, key INTEGER, n INTEGER, a REAL, b REAL, c REAL, d REAL, e REAL, f REAL, g REAL, "
             "h REAL, i REAL, j REAL, k REAL, l REAL); CREATE INDEX by_key ON t (key)",
             page_size);
    ck_assert(sqlite3_open(path, &db) == SQLITE_OK && !sqlite3_exec(db, sql, NULL, NULL, NULL));
    return db;
}

static void
fill(struct btree_file *file, sqlite3 *expected, uint32_t count, uint64_t seed)
{
    error_report error;
    struct btree *table = btree_open(file, 2, &error), *index = btree_open(file, 3, &error);
    struct btree_rows table_rows = {0}, index_rows = {0};
    struct sample_row row = {.key = -1000};
    sqlite3_stmt *statement;

    rows(expected, "BEGIN");
    sqlite3_prepare_v2(expected, "INSERT INTO t VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)", -1,
                       &statement, NULL);
    while (count) {
        size_t batch = min_size(count, random_below(&seed, 300));

        if (!btree_rows_reset(&table_rows, batch, 15) || !btree_rows_reset(&index_rows, batch, 2))
            abort();
        for (; batch; batch--, count--) {
            next_row(&row, &seed);
            encode(&row, &table_rows, &index_rows);
            insert(&row, statement);
        }
        require(btree_append(table, &table_rows, &error) &&
                    btree_append(index, &index_rows, &error),
                "%s", error.message);
    }
    require(btree_file_finish(file, &error), "%s", error.message);
    sqlite3_finalize(statement);
    rows(expected, "COMMIT");
    btree_rows_free(&table_rows);
    btree_rows_free(&index_rows);
}

static void
check_shape(struct shape shape, uint64_t seed)
{
    sqlite3_test_control(SQLITE_TESTCTRL_PENDING_BYTE, shape.lock_byte);

    error_report error;
    struct os_file *built = os_create_beside("built.db", &error);
    sqlite3 *db = create("expected.db", shape.page_size);

    sqlite3_close(create(os_real_path(built), shape.page_size));

    struct btree_file *file = btree_file_open(built, shape.lock_byte, &error);

    fill(file, db, shape.rows, seed);
    btree_file_free(file);
    ck_assert(os_publish(built, false, &error));
    os_close(built);

    rows(db, "ATTACH 'built.db' AS built");
    assert_rows(db, "PRAGMA built.integrity_check", "ok");
    ck_assert_int_eq(number(db, "SELECT count(*) FROM built.t"), shape.rows);
    assert_rows(db, "SELECT * FROM main.t EXCEPT SELECT * FROM built.t", "");
    assert_rows(db,
                "SELECT id FROM main.t WHERE NOT EXISTS (SELECT 1 FROM built.t AS b WHERE "
                "b.id = t.id)",
                "");
    if (shape.depth && sqlite3_compileoption_used("ENABLE_DBSTAT_VTAB"))
        ck_assert_int_eq(
            number(db, "SELECT max(length(path)) / 4 + 1 FROM dbstat('built') WHERE name = 't'"),
            shape.depth);

    /* It is an ordinary database from here on. */
    rows(db, "CREATE INDEX built.mine ON t (n)");
    rows(db, "DELETE FROM built.t WHERE id % 3 = 0");
    rows(db, "INSERT OR IGNORE INTO built.t (id, key) SELECT id + 1, n FROM main.t");
    assert_rows(db, "PRAGMA built.integrity_check", "ok");
    sqlite3_close(db);
}

static const struct shape shapes[] = {
    {512, 0, BTREE_LOCK_BYTE, 1},
    {512, 1, BTREE_LOCK_BYTE, 1},
    {512, 40, BTREE_LOCK_BYTE, 2},
    {512, 2000, BTREE_LOCK_BYTE, 3},
    {512, 30000, BTREE_LOCK_BYTE, 4},
    {65536, 5000, BTREE_LOCK_BYTE, 2},
    {512, 500, 0x2000, 0},
    {4096, 20000, 0x100000, 0},
    {16384, 20000, 0x10C000, 0},
};

START_TEST(each_depth_and_the_lock_page)
{
    check_shape(shapes[_i], 1);
}
END_TEST

START_TEST(random_sizes)
{
    uint64_t seed = (uint64_t)_i * 7919;
    uint32_t count = random_below(&seed, 700);

    check_shape((struct shape){512, count, 512 * (8 + random_below(&seed, 100)), 0}, seed);
}
END_TEST

void
btree_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_depth_and_the_lock_page, 0, COUNT_OF(shapes));
    tcase_add_loop_test(tests, random_sizes, 0, 40);
}
