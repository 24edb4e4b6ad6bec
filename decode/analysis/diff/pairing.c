#include "decode/analysis/diff/pairing.h"

#include <stdlib.h>

#include "decode/analysis/diff/partners.h"
#include "instr/format/stages.h"

static void
read_options(struct paired_site *site, sqlite3_stmt *row)
{
    enum { STAGE = 1, SAMPLE_RATE, SAMPLES_RAYS, REGION, LOGS_ADDRESS };
    struct text region = text_of(sql_text(row, REGION)), item;
    uint64_t bound;

    for (size_t i = 0; i < sizeof record_stages / sizeof record_stages[0]; i++) {
        if (text_is(text_of(sql_text(row, STAGE)), record_stages[i].name)) {
            site->sequential = record_stages[i].sequential;
            site->region_is_flat = record_stages[i].packing == PACKING_DOMAIN;
        }
    }
    site->sample_rate = (uint32_t)sqlite3_column_int64(row, SAMPLE_RATE);
    site->samples_rays = sqlite3_column_int(row, SAMPLES_RAYS);
    site->logs_address = sqlite3_column_int(row, LOGS_ADDRESS);
    site->has_region = region.start;
    for (size_t i = 0;
         i < 6 && text_take_item(&region, &item) && text_to_number(item, UINT32_MAX, &bound); i++)
        site->region[i] = (uint32_t)bound;
}

static bool
read_sites(struct pairing *pairing, struct pixlog_analysis *const traces[SIDES], enum side side,
           error_report *error)
{
    struct paired_site *sites = pairing->sides[side].sites;
    sqlite3_stmt *rows = sql_prepare(traces[SIDE_A]->db, error,
                                     "SELECT site_%c, key, ambiguous_in IS NOT NULL FROM "
                                     "pixlog_site_keys WHERE site_%c IS NOT NULL",
                                     "ab"[side], "ab"[side]);

    for (size_t id = 0; id < SITE_ID_COUNT; id++)
        sites[id].key = NOT_CHOSEN;
    while (sql_next(rows)) {
        struct paired_site *site = &sites[(uint16_t)sqlite3_column_int(rows, 0)];

        site->key = (uint32_t)sqlite3_column_int(rows, 1) % SITE_KEYS;
        site->is_ambiguous = sqlite3_column_int(rows, 2);
        pairing->sides[side].site_of_key[site->key] = site;
    }
    if (!sql_finish(rows, error))
        return false;
    rows = sql_prepare(traces[side]->db, error,
                       "SELECT id, stage, iif(sample_rate > 1, sample_rate, 0), sample_by = 'ray', "
                       "roi, binding GLOB 'address*' FROM sites");
    while (sql_next(rows))
        read_options(&sites[(uint16_t)sqlite3_column_int(rows, 0)], rows);
    if (!sql_finish(rows, error))
        return false;
    rows = sql_prepare(traces[side]->db, error,
                       "SELECT id FROM sites WHERE kind = 'pipeline' AND "
                       "id IN (SELECT site_id FROM ray_totals WHERE unfinished)");
    while (sql_next(rows))
        sites[(uint16_t)sqlite3_column_int(rows, 0)].hides_results = true;
    return sql_finish(rows, error);
}

/* IDs depend on the order in which a program made its pipelines, so shaders go by their names. */
static bool
pair_shaders(struct pairing *pairing, struct pixlog_analysis *const traces[SIDES],
             error_report *error)
{
    sqlite3 *db = traces[SIDE_A]->db;
    bool ok = analysis_forget(traces[SIDE_A], "pixlog_shader_keys", error) &&
              sql_script(
                  db, "CREATE TEMP TABLE pixlog_shader_keys (key INTEGER PRIMARY KEY, name UNIQUE)",
                  error);

    for (enum side side = 0; ok && side < SIDES; side++) {
        sqlite3_stmt *rows = sql_prepare(traces[side]->db, error,
                                         "SELECT id, name FROM ray_shaders WHERE name IS NOT NULL");
        int64_t key = 0;

        while (ok && sql_next(rows)) {
            ok = sql_run(db, error, "INSERT OR IGNORE INTO pixlog_shader_keys (name) VALUES (%Q)",
                         sql_text(rows, 1)) &&
                 sql_integer(db, &key, error, "SELECT key FROM pixlog_shader_keys WHERE name = %Q",
                             sql_text(rows, 1));
            pairing->sides[side].shader_keys[(uint16_t)sqlite3_column_int(rows, 0)] = (uint32_t)key;
        }
        ok = sql_finish(rows, error) && ok;
    }
    return ok;
}

static bool
pair_sites(struct pairing *pairing, struct pixlog_analysis *const traces[SIDES],
           const struct pixlog_diff_options *options, error_report *error)
{
    const struct pixlog_analysis *a = traces[SIDE_A];

    return partner_sites(traces, options, error) &&
           analysis_forget(a, "pixlog_site_keys pixlog_ambiguous", error) &&
           sql_run(a->db, error,
                   "CREATE TEMP TABLE pixlog_ambiguous AS SELECT side, id, family FROM "
                   "pixlog_things WHERE is_ambiguous") &&
           sql_run(
               a->db, error,
               "CREATE TEMP TABLE pixlog_site_keys AS SELECT CAST(site_id AS INTEGER) AS key, "
               "site_a, site_b, "
               "location, site_name, iif(is_ambiguous, family, NULL) AS ambiguous_in FROM "
               "(SELECT id AS site_id, id AS site_a, in_b AS site_b, * "
               " FROM pixlog_things LEFT JOIN pixlog_pairs ON in_a = id WHERE side = 0 UNION ALL "
               " SELECT id + %d, NULL, id, *, NULL, NULL FROM pixlog_things "
               " WHERE side = 1 AND id NOT IN (SELECT in_b FROM pixlog_pairs)) WHERE %s",
               SITE_ID_COUNT, a->chosen.sites) &&
           read_sites(pairing, traces, SIDE_A, error) && read_sites(pairing, traces, SIDE_B, error);
}

static bool
read_segments(struct pairing *pairing, const struct pixlog_analysis *trace, enum side side,
              error_report *error)
{
    sqlite3_stmt *rows = sql_prepare(
        trace->db, error,
        "SELECT 0, 0 UNION ALL SELECT may_lack_queries, may_lack_candidates FROM segments");
    bool ok = true;

    while (ok && sql_next(rows))
        ok = array_push(&pairing->sides[side].segments,
                        (struct paired_segment){NOT_CHOSEN, sqlite3_column_int(rows, 0),
                                                sqlite3_column_int(rows, 1)}) ||
             fail_memory(error);
    return sql_finish(rows, error) && ok;
}

static bool
pair_segments(struct pairing *pairing, struct pixlog_analysis *const traces[SIDES], bool in_order,
              error_report *error)
{
    if (!partner_segments(traces, in_order, error) ||
        !read_segments(pairing, traces[SIDE_A], SIDE_A, error) ||
        !read_segments(pairing, traces[SIDE_B], SIDE_B, error))
        return false;

    size_t in_a = pairing->sides[SIDE_A].segments.count,
           keys = in_a + pairing->sides[SIDE_B].segments.count;

    for (enum side side = 0; side < SIDES; side++) {
        if (!(pairing->sides[side].segment_of_key = calloc(keys, sizeof(uint32_t))))
            return fail_memory(error);
    }

    sqlite3_stmt *rows = sql_prepare(traces[SIDE_A]->db, error,
                                     "SELECT side, id, iif(side, coalesce((SELECT in_a FROM "
                                     "pixlog_pairs WHERE in_b = id), id + %lld), id) "
                                     "FROM pixlog_things",
                                     (long long)in_a);

    while (sql_next(rows)) {
        enum side side = sqlite3_column_int(rows, 0) ? SIDE_B : SIDE_A;
        uint32_t id = (uint32_t)sqlite3_column_int(rows, 1),
                 key = (uint32_t)sqlite3_column_int(rows, 2);

        if (id < pairing->sides[side].segments.count && key < keys) {
            pairing->sides[side].segments.items[id].key = key;
            pairing->sides[side].segment_of_key[key] = id;
        }
    }
    return sql_finish(rows, error);
}

struct pairing *
pairing_create(struct pixlog_analysis *const traces[SIDES],
               const struct pixlog_diff_options *options, error_report *error)
{
    struct pairing *pairing = calloc(1, sizeof *pairing);
    sqlite3 *db = traces[SIDE_A]->db;

    if ((pairing || fail_memory(error)) && sql_begin(db, error) &&
        sql_end(db,
                pair_sites(pairing, traces, options, error) &&
                    pair_shaders(pairing, traces, error) &&
                    pair_segments(pairing, traces, options->segments_in_order, error),
                error))
        return pairing;
    pairing_free(pairing);
    return NULL;
}

void
pairing_free(struct pairing *pairing)
{
    for (enum side side = 0; pairing && side < SIDES; side++) {
        free(pairing->sides[side].segments.items);
        free(pairing->sides[side].segment_of_key);
    }
    free(pairing);
}
