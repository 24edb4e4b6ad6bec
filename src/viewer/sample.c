/* A fair sample of the chosen rays, for the scene in 3D. */
#include <stdlib.h>

#include "src/viewer/request.h"

enum { LARGEST_SAMPLE = 100000 };

typedef ARRAY(uint32_t) id_list;

struct span {
    uint32_t first, last;
};

/* Each ray that was offered is as likely to be in it as any other, and the same are each time. */
struct reservoir {
    id_list ids;
    size_t size;
    uint64_t offered, random;
    bool keeps_to_spans;
    ARRAY(struct span) spans;
    size_t span; /* the first that later rays can be in */
};

struct batch {
    id_list ids;
    bool has_failed;
};

static void
add_id(const void *shared, void *part, sqlite3_value **row)
{
    struct batch *batch = part;

    (void)shared;
    batch->has_failed |= !array_push(&batch->ids, (uint32_t)sqlite3_value_int64(row[0]));
}

static bool
is_wanted(struct reservoir *all, uint32_t id)
{
    while (all->span < all->spans.count && all->spans.items[all->span].last < id)
        all->span++;
    return !all->keeps_to_spans ||
           (all->span < all->spans.count && all->spans.items[all->span].first <= id);
}

static bool
merge_ids(void *shared, void *part, error_report *error)
{
    struct reservoir *all = shared;
    struct batch *batch = part;

    array_for (const uint32_t, id, &batch->ids) {
        if (!is_wanted(all, *id))
            continue;
        all->random = all->random * 6364136223846793005U + 1442695040888963407U; /* Knuth's */

        uint64_t place = (all->random >> 32) * ++all->offered >> 32;

        if (all->ids.count < all->size)
            batch->has_failed |= !array_push(&all->ids, *id);
        else if (place < all->size)
            all->ids.items[place] = *id;
    }
    batch->ids.count = 0;
    return !batch->has_failed || fail_memory(error);
}

static void
release_batch(void *part)
{
    free(((struct batch *)part)->ids.items);
}

static bool
read_spans(struct reservoir *all, sqlite3 *db, uint32_t structure, error_report *error)
{
    sqlite3_stmt *rows = sql_prepare(db, error,
                                     "SELECT first_query_id, last_query_id FROM structure_spans "
                                     "WHERE structure_id = %u ORDER BY 1",
                                     structure);
    bool ok = true;

    while (ok && sql_next(rows))
        ok = array_push(&all->spans, (struct span){sql_word(rows, 0), sql_word(rows, 1)}) ||
             fail_memory(error);
    all->keeps_to_spans = true;
    return sql_finish(rows, error) && ok;
}

static bool
write_sample(struct request *request, sqlite3 *db, const struct reservoir *all, error_report *error)
{
    sqlite3_str *list = sqlite3_str_new(NULL);

    sqlite3_str_appendall(list, "0");
    array_for (const uint32_t, id, &all->ids)
        sqlite3_str_appendf(list, ",%u", *id);

    char *ids = sql_string_finish(list, error);
    bool ok = ids && request_rows(request, "rays",
                                  sql_prepare(db, error,
                                              "SELECT id, segment_id, site_id, x, y, z, origin_x, "
                                              "origin_y, origin_z, dir_x, dir_y, dir_z, "
                                              "t_min, t_max, t_hit, outcome, "
                                              "(SELECT structure_id FROM query_structures "
                                              "WHERE query_id = q.id) "
                                              "AS structure_id FROM queries AS q WHERE id IN (%s)",
                                              ids),
                                  error);

    sink_format(request_member(request, "total"), "%llu", (unsigned long long)all->offered);
    sqlite3_free(ids);
    return ok;
}

/* With a structure, it is of the rays that traced that, and with an instance, of those that hit it.
 */
bool
answer_sample(struct request *request, error_report *error)
{
    const struct arguments *arguments = &request->arguments;
    uint32_t size = 1, structure = 0, instance = UINT32_MAX;
    struct pixlog_filter filter;

    if (!trace_filter(arguments, &filter, error) ||
        !option_number(arguments, "size", 1, LARGEST_SAMPLE, &size, error) ||
        !option_number(arguments, "structure", 1, UINT32_MAX, &structure, error) ||
        !option_number(arguments, "instance", 0, UINT32_MAX - 1, &instance, error))
        return false;

    char *hits =
        sqlite3_mprintf("instance = %u AND (%s\n)", instance, filter.where ? filter.where : "1");
    struct reservoir all = {.size = size};
    const struct pixlog_scanner scanner = {&all, sizeof(struct batch), add_id, merge_ids,
                                           release_batch};
    struct pixlog_analysis *trace = NULL;

    filter.where = instance == UINT32_MAX ? filter.where : hits;

    bool ok = (hits || fail_memory(error)) &&
              (trace = request_open(request, request->trace, &filter, false, error)) &&
              (!structure || read_spans(&all, pixlog_analysis_db(trace), structure, error)) &&
              pixlog_scan(trace, "queries", "id", &scanner, error) &&
              write_sample(request, pixlog_analysis_db(trace), &all, error);

    free(all.ids.items);
    free(all.spans.items);
    sqlite3_free(hits);
    return ok;
}
