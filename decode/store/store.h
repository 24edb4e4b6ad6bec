/* Writes a trace.  SQLite makes the schema and fills the small tables; the two logs and their
 * indexes are too large for that, and go through btree.h. */
#ifndef PIXLOG_STORE_STORE_H
#define PIXLOG_STORE_STORE_H

#include <sqlite3.h>

#include "decode/base/insert.h"
#include "decode/join/join.h"
#include "decode/store/aims.h"
#include "decode/store/btree.h"
#include "decode/store/tally.h"

enum big_tree {
    TREE_QUERIES,
    TREE_CANDIDATES,
    TREE_QUERIES_BY_THREAD,
    TREE_QUERIES_BY_IDENTITY,
    TREE_UNLINKED_BY_THREAD,
    TREE_CANDIDATES_BY_QUERY,
    TREE_SAMPLE,
    TREE_VALUES,
    TREE_VALUES_BY_QUERY,
    TREE_VALUES_BY_THREAD,
    TREE_COUNT,
};

struct totals {
    struct keyed records[RECORD_KINDS], instances, shaders;
};

/* The sample gives it its size, and the totals the rest. */
struct site_segment {
    uint32_t segment, site, zero; /* its key */
    uint32_t rays, hits, unknown, masked, continuing, greatest_x, greatest_y;
    double size;
};

struct store {
    struct capture *capture;
    struct os_file *file;
    struct join *join;
    struct btree *trees[TREE_COUNT];
    struct totals totals;
    ARRAY(struct aim) aims;
    struct keyed site_segments;
    uint32_t malformed_values;
};

bool store_write(struct capture *capture, struct os_file *file, unsigned threads,
                 error_report *error);

/* The steps, in order. */

/* Joins the records as well, since both need them sorted by thread. */
bool store_thread_indexes(struct store *store, struct parallel_plan plan, error_report *error);

bool store_logs(struct store *store, struct parallel_plan plan, error_report *error);

bool store_values(struct store *store, struct parallel_plan plan, error_report *error);

/* Uses up the join's candidate counts. */
bool store_owner_index(struct store *store, struct parallel_plan plan, error_report *error);

/* Returns SQLite's result code. */
int store_catalog(struct store *store, sqlite3 *db);

/* These two are only for a capture with a scene. */
bool store_scenes(const struct store *store, sqlite3 *db, struct parallel_plan plan,
                  error_report *error);
bool store_replay(const struct store *store, sqlite3 *db, struct parallel_plan plan,
                  error_report *error);

/* Passes `ok` on, unless the insert has failed. */
bool store_finish_insert(const struct store *store, struct insert *insert, bool ok,
                         error_report *error);
bool store_check_insert(const struct store *store, const struct insert *insert,
                        error_report *error);

void store_totals(struct store *store, struct insert *insert);
void store_steps(const struct capture *capture, struct insert *insert);

void totals_release(struct totals *totals);

#endif
