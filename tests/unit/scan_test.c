/* pixlog_scan() must give what SELECT does, and on all cores where it can. */
#include "decode/analysis/scan.h"
#include "tests/unit/support.h"

enum { RAYS = 3 * SCAN_RANGE_IDS, SITES = 3 };

/* More sets of labels than a scan remembers. */
static void
make_trace(void)
{
    bytes dump = dump_begin(), queries = {0}, candidates = {0};

    dump_add_text(&dump, "SITE",
                  "PIX_RAYQUERY_LOG_V1\nsite id=0 stage=cs debug=a.hlsl:1:1 inlinedAt=c.hlsl:3:1\n"
                  "site id=1 stage=cs debug=b.hlsl:2:1\nEND_PIX_RAYQUERY_LOG_V1\n");
    for (uint32_t i = 0; i < RAYS; i++) {
        const struct ray ray = {
            .low = i % 64, .high = i / 64, .site = i % SITES, .flags = i / 2 % 5000, .status = 1};

        add_query(&queries, ray);
        add_candidate(&candidates, ray);
    }
    for (uint32_t end = RAYS / 4; end <= RAYS; end += RAYS / 4) {
        bytes mark = {0};

        bytes_add_words(&mark, (uint32_t[]){end, end}, 2);
        bytes_add(&mark, &(char){(char)('a' + 4 * end / RAYS)}, 1);
        dump_add(&dump, "SEGM", mark.items, mark.count);
        free(mark.items);
    }
    dump_add_logs(&dump, &queries, &candidates, RAYS);
    sqlite3_close(decode_dump(&dump));
}

struct gathered {
    int columns;
    bytes text;
};

static void
add_row(const void *shared, void *part, sqlite3_value **row)
{
    for (int i = 0; i < ((const struct gathered *)shared)->columns; i++) {
        sqlite3_value *copy = sqlite3_value_dup(row[i]);
        const char *text = (const char *)sqlite3_value_text(copy);

        bytes_add(part, text ? text : "NULL", 1 + strlen(text ? text : "NULL"));
        sqlite3_value_free(copy);
    }
}

static bool
merge(void *shared, void *own, error_report *error)
{
    bytes *part = own;

    (void)error;
    if (part->count)
        bytes_add(&((struct gathered *)shared)->text, part->items, part->count);
    part->count = 0;
    return true;
}

static void
release(void *part)
{
    free(((bytes *)part)->items);
}

/* Only a scan by ranges tells of its progress. */
static bool
note_ranges(void *used_ranges, double fraction)
{
    (void)fraction;
    return *(bool *)used_ranges = true;
}

START_TEST(a_scan_gives_the_rows_of_a_select)
{
    static const struct {
        const char *view, *where, *features;
        bool uses_ranges;
    } scans[] = {
        {"queries", NULL, "features", true},
        {"candidates", NULL, "features", true},
        {"queries", NULL, "31", true},
        {"queries", "flag_names <> 'NONE'", "features", true},
        {"queries", "x = 5", "features", false},
        {"queries", "flags > (SELECT min(flags) FROM queries)", "features", false},
    };
    bool used_ranges = false;
    const struct pixlog_analysis_options options = {
        .size = sizeof options, .progress = note_ranges, .user = &used_ranges};
    const struct pixlog_filter filter = {.size = sizeof filter, .where = scans[_i].where};
    error_report error;
    sqlite3 *db;

    make_trace();
    ck_assert(sqlite3_open("trace.db", &db) == SQLITE_OK &&
              sql_run(db, &error,
                      "UPDATE pixlog_traits SET stamp = stamp + (features <> %s), features = %s",
                      scans[_i].features, scans[_i].features));
    sqlite3_close(db);

    struct pixlog_analysis *analysis = pixlog_analysis_open("trace.db", &options, &error);

    require(analysis && pixlog_choose(analysis, &filter, &error), "%s", error.message);

    sqlite3_stmt *select =
        sql_prepare(analysis->db, &error, "SELECT * FROM %s WHERE %s ORDER BY id", scans[_i].view,
                    analysis->chosen.rays);
    struct gathered expected = {.columns = sqlite3_column_count(select)}, scanned = expected;

    require(
        scan_rows(select,
                  &(struct pixlog_scanner){&expected, sizeof(bytes), add_row, merge, release},
                  &error) &&
            pixlog_scan(analysis, scans[_i].view, "*",
                        &(struct pixlog_scanner){&scanned, sizeof(bytes), add_row, merge, release},
                        &error),
        "%s", error.message);
    ck_assert_uint_gt(expected.text.count, 10000);
    ck_assert_uint_eq(scanned.text.count, expected.text.count);
    ck_assert(memcmp(scanned.text.items, expected.text.items, expected.text.count) == 0);
    ck_assert_int_eq(used_ranges, scans[_i].uses_ranges);
    free(expected.text.items);
    free(scanned.text.items);
    pixlog_analysis_close(analysis);
}
END_TEST

void
scan_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_scan_gives_the_rows_of_a_select, 0, 6);
}
