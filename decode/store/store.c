#include "decode/store/store.h"

#include <stdlib.h>

#include "decode/base/sql.h"
#include "decode/trace/clearance.h"
#include "decode/trace/views.h"
#include "schema/schema.h"

/* Large enough that little is wasted at each page's end, small enough for quick lookups. */
enum { PAGE_SIZE = 16384 };

static const char *const tree_names[TREE_COUNT] = {
    [TREE_QUERIES] = "query_log",
    [TREE_CANDIDATES] = "candidate_log",
    [TREE_QUERIES_BY_THREAD] = "query_log_by_thread",
    [TREE_QUERIES_BY_IDENTITY] = "query_log_by_identity",
    [TREE_UNLINKED_BY_THREAD] = "candidate_log_unlinked",
    [TREE_CANDIDATES_BY_QUERY] = "candidate_log_by_query",
    [TREE_SAMPLE] = "pixlog_sample",
    [TREE_VALUES] = "pixlog_value_log",
    [TREE_VALUES_BY_QUERY] = "pixlog_values_by_query",
    [TREE_VALUES_BY_THREAD] = "pixlog_values_by_thread",
};

static bool
check_write(const struct store *store, sqlite3 *db, int result, error_report *error)
{
    return result == SQLITE_OK ||
           fail(error, SYSTEM, "%s: cannot write: %s", os_name(store->file),
                sqlite3_errcode(db) == result ? sqlite3_errmsg(db) : sqlite3_errstr(result));
}

bool
store_check_insert(const struct store *store, const struct insert *insert, error_report *error)
{
    return check_write(store, insert->db, insert->result, error);
}

bool
store_finish_insert(const struct store *store, struct insert *insert, bool ok, error_report *error)
{
    insert_finish(insert);
    return ok && store_check_insert(store, insert, error);
}

/* Nobody else can see the file yet, and it is flushed once, when it is published. */
static bool
begin(const struct store *store, sqlite3 **db, error_report *error)
{
    char sql[256];
    int result = sql_open(os_real_path(store->file), SQLITE_OPEN_READWRITE, db);

    sqlite3_snprintf(sizeof sql, sql,
                     "PRAGMA page_size = %d; PRAGMA auto_vacuum = NONE; PRAGMA journal_mode = OFF;"
                     "PRAGMA synchronous = OFF; PRAGMA temp_store = MEMORY; BEGIN;"
                     "PRAGMA application_id = %d; PRAGMA user_version = %d",
                     PAGE_SIZE, SCHEMA_APPLICATION_ID, SCHEMA_VERSION);
    if (result == SQLITE_OK)
        result = sqlite3_exec(*db, sql, NULL, NULL, NULL);
    return check_write(store, *db, result, error);
}

static bool
commit(const struct store *store, sqlite3 *db, error_report *error)
{
    return check_write(store, db, sqlite3_exec(db, "COMMIT", NULL, NULL, NULL), error);
}

static bool
create_tables(const struct store *store, int64_t roots[TREE_COUNT], error_report *error)
{
    sqlite3 *db;
    bool ok = begin(store, &db, error) && schema_run(db, "tables", error);

    for (size_t i = 0; ok && i < TREE_COUNT; i++)
        ok = sql_integer(db, &roots[i], error, "SELECT rootpage FROM sqlite_schema WHERE name = %Q",
                         tree_names[i]);
    ok = ok && commit(store, db, error);
    sqlite3_close(db);
    return ok;
}

static bool
write_big_trees(struct store *store, const int64_t roots[TREE_COUNT], struct parallel_plan plan,
                error_report *error)
{
    struct btree_file *file = btree_file_open(store->file, BTREE_LOCK_BYTE, error);
    bool ok = file;

    for (size_t i = 0; ok && i < TREE_COUNT; i++) {
        store->trees[i] = btree_open(file, (uint32_t)roots[i], error);
        ok = store->trees[i];
    }
    ok = ok && store_thread_indexes(store, parallel_part(plan, 0, 0.35), error) &&
         store_logs(store, parallel_part(plan, 0.35, 0.9), error) &&
         store_values(store, parallel_part(plan, 0.9, 0.95), error) &&
         store_owner_index(store, parallel_part(plan, 0.95, 1), error) &&
         btree_file_finish(file, error) && os_flush_behind(store->file, error);
    btree_file_free(file);
    return ok;
}

static struct traits
traits_of(const struct capture *capture)
{
    bool has_detail = capture->pipeline;

    array_for (const struct ray_log, log, &capture->logs)
        has_detail |= log->buffers[QUERIES].detail_slots || log->buffers[CANDIDATES].detail_slots;
    return (struct traits){.api = side_tables_api(&capture->tables),
                           .features =
                               (capture->name_count ? FEATURE_NAMES : 0U) |
                               (has_detail ? FEATURE_DETAIL : 0U) |
                               (capture->length[USER_VALUES] ? FEATURE_VALUES : 0U) |
                               (capture->pipeline ? FEATURE_PIPELINE : 0U) |
                               (capture->streams.count ? FEATURE_STEPS : 0U) |
                               (capture->scenes.count ? FEATURE_SCENE | FEATURE_NAMES : 0U)};
}

/* Only now is it known whether there are a pipeline's records. */
static bool
write_views_and_small_tables(struct store *store, sqlite3 **db, error_report *error)
{
    const struct traits traits = traits_of(store->capture);

    return begin(store, db, error) && check_write(store, *db, store_catalog(store, *db), error) &&
           schema_run_for(*db, traits, "derive", error) &&
           schema_create_plain_views(*db, traits, error);
}

static bool
derive_names(sqlite3 *db, error_report *error)
{
    int64_t is_needed;

    return sql_integer(
               db, &is_needed, error,
               "SELECT 1 FROM pixlog_naming WHERE is_id OR frame UNION ALL "
               "SELECT 1 FROM pixlog_build WHERE name IS NOT NULL AND mesh_id IS NOT NULL") &&
           (!is_needed || schema_run(db, "derive_names", error));
}

/* The replay reads what has been committed, and holds a transaction of its own. */
static bool
write_scenes_and_names(const struct store *store, sqlite3 *db, struct parallel_plan plan,
                       error_report *error)
{
    if (!store->capture->scenes.count)
        return !store->capture->name_details || derive_names(db, error);
    return store_scenes(store, db, plan, error) && schema_run(db, "derive_scene", error) &&
           derive_names(db, error) && commit(store, db, error) &&
           store_replay(store, db, plan, error) && sql_begin(db, error);
}

static bool
write_rules(const struct store *store, sqlite3 *db, error_report *error)
{
    struct traits traits = traits_of(store->capture);
    rule_list rules = {0};
    bool ok = rules_add_builtin(&rules, traits, error) &&
              clearance_find(db, &rules, &traits, error) &&
              schema_create_rule_views(db, &rules, traits, error);

    rules_release(&rules);
    return ok;
}

static void
warn_of_records(const struct store *store, enum record_kind kind)
{
    const struct capture *capture = store->capture;
    uint32_t malformed = 0, strangers = 0, stageless = 0, example = 0;

    array_for (const struct segment, segment, &capture->segments) {
        malformed += segment->malformed[kind];
        if (malformed && (segment + 1 == capture->segments.items + capture->segments.count ||
                          segment[1].log != segment->log)) {
            observer_warn(&capture->observer, "%s: skipped %u malformed %s records",
                          os_name(segment->log->buffers[kind].file), malformed, record_noun(kind));
            malformed = 0;
        }
    }
    keyed_for (const struct tally, tally, &store->totals.records[kind]) {
        uint32_t site = tally->key.site;

        if (!capture->tables.sites[site].fields.start) {
            example = strangers ? example : site;
            strangers += tally->records;
        }
        if (!capture_stage(capture, capture->segments.items[tally->key.segment - 1].log, site))
            stageless += tally->records;
    }
    if (strangers && capture->tables.files.count)
        observer_warn(&capture->observer,
                      "%u %s records are from sites that no side table has, such as site %u; they "
                      "are kept, without a source line",
                      strangers, record_noun(kind), example);
    if (stageless && kind == QUERIES)
        observer_warn(&capture->observer,
                      "the stage of %u queries is unknown, so their x, y and z are NULL and record "
                      "order cannot link their candidates; give the side table (--sites) or the "
                      "stage (--stage)",
                      stageless);
}

bool
store_write(struct capture *capture, struct os_file *file, unsigned threads, error_report *error)
{
    struct store store = {
        .capture = capture, .file = file, .join = join_create(capture, threads, error)};
    const struct parallel_plan plan = {threads, &capture->observer, 0, 1};
    double scene_starts = capture->scenes.count ? 0.6 : 1;
    int64_t roots[TREE_COUNT] = {0};
    sqlite3 *db = NULL;
    bool ok = store.join && create_tables(&store, roots, error) &&
              write_big_trees(&store, roots, parallel_part(plan, 0, scene_starts), error) &&
              write_views_and_small_tables(&store, &db, error);

    if (ok) {
        warn_of_records(&store, QUERIES);
        warn_of_records(&store, CANDIDATES);
    }
    if (ok && store.malformed_values)
        observer_warn(&capture->observer,
                      "skipped %u values that are malformed or in no side table",
                      store.malformed_values);
    free(store.aims.items);
    keyed_release(&store.site_segments);
    totals_release(&store.totals);
    join_free(store.join);
    ok = ok && write_scenes_and_names(&store, db, parallel_part(plan, scene_starts, 1), error) &&
         write_rules(&store, db, error) && commit(&store, db, error);
    sqlite3_close(db);
    return ok;
}
