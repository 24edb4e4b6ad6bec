/* From a filter to SQL. */
#include "decode/analysis/launches.h"

/* Adds the IDs that `ids` gives to the list, and finishes it. */
static bool
add_ids(sqlite3_str *list, sqlite3_stmt *ids, bool *found, error_report *error)
{
    for (*found = false; sql_next(ids); *found = true)
        sqlite3_str_appendf(list, "%s%lld", sqlite3_str_length(list) ? "," : "",
                            sqlite3_column_int64(ids, 0));
    return sql_finish(ids, error);
}

static bool
add_sites(const struct pixlog_analysis *analysis, sqlite3_str *list, const char *text,
          error_report *error)
{
    for (struct text rest = text_of(text), item; text_take_item(&rest, &item);) {
        uint64_t site;
        bool found;

        if (!text_to_number(item, UINT32_MAX, &site))
            return fail(error, BAD_OPTION, "--site takes site IDs, not \"%s\"", text);
        if (!add_ids(list,
                     sql_prepare(analysis->db, error,
                                 "SELECT site_id FROM site_totals WHERE site_id = %u",
                                 (unsigned)site),
                     &found, error))
            return false;
        if (!found)
            return fail(error, BAD_OPTION, "%s: has no site %u; `pixlog summary` lists its sites",
                        analysis->path, (unsigned)site);
    }
    return true;
}

/* A number is an ID, if there is such a segment.  Where no label is the whole name, it may be some
 * of the nested markers that `capture` joins, as in "Scene / Shadows (2 launches)". */
static bool
add_segment(const struct pixlog_analysis *analysis, sqlite3_str *list, struct text name,
            bool *found, error_report *error)
{
    sqlite3_stmt *ids = sql_prepare(
        analysis->db, error,
        "WITH fit AS (SELECT id, CASE WHEN id = ?1 THEN 1 WHEN label = ?1 COLLATE NOCASE THEN 2 "
        "WHEN instr(lower(' / ' || replace(label, ' (', ' / (') || ' / '), lower(' / ' || "
        "replace(?1, ' (', ' / (') || ' / ')) THEN 3 END AS rank "
        "FROM segments) SELECT id FROM fit WHERE rank = (SELECT min(rank) FROM fit)");

    sqlite3_bind_text(ids, 1, name.start, (int)name.length, SQLITE_STATIC);
    return add_ids(list, ids, found, error);
}

/* A label may have commas of its own. */
static bool
add_segments(const struct pixlog_analysis *analysis, sqlite3_str *list, const char *text,
             error_report *error)
{
    bool is_whole, found;

    if (!add_segment(analysis, list, text_of(text), &is_whole, error))
        return false;
    for (struct text rest = text_of(text), item; !is_whole && text_take_item(&rest, &item);) {
        if (!add_segment(analysis, list, item, &found, error))
            return false;
        if (!found)
            return fail(error, BAD_OPTION,
                        "%s: has no segment \"%.*s\"; `pixlog summary` lists its segments",
                        analysis->path, TEXT_ARGUMENTS(item));
    }
    return true;
}

static bool
add_frames(const struct pixlog_analysis *analysis, sqlite3_str *list, const char *text,
           error_report *error)
{
    for (struct text rest = text_of(text), item; text_take_item(&rest, &item);) {
        uint64_t frame;
        bool found;

        if (!text_to_number(item, UINT32_MAX, &frame))
            return fail(error, BAD_OPTION, "--frame takes numbers of frames, not \"%s\"", text);
        if (!add_ids(list,
                     sql_prepare(analysis->db, error, "SELECT id FROM segments WHERE frame = %u",
                                 (unsigned)frame),
                     &found, error))
            return false;
        if (!found)
            return fail(error, BAD_OPTION,
                        "%s: has no frame %u; `pixlog summary` lists the frames of its segments",
                        analysis->path, (unsigned)frame);
    }
    return true;
}

typedef bool id_finder(const struct pixlog_analysis *, sqlite3_str *, const char *, error_report *);

static char *
make_list(const struct pixlog_analysis *analysis, const char *column, id_finder *add,
          struct pixlog_paths given, error_report *error)
{
    sqlite3_str *list = sqlite3_str_new(NULL);
    bool ok = true;

    for (size_t i = 0; ok && i < given.count; i++)
        ok = add(analysis, list, given.items[i], error);
    if (!ok) {
        sqlite3_free(sqlite3_str_finish(list));
        return NULL;
    }

    char *ids = sql_string_finish(list, error);
    char *condition = ids ? sqlite3_mprintf(given.count ? "%s IN (%s)" : "1", column, ids) : NULL;

    sqlite3_free(ids);
    if (!condition)
        (void)fail_memory(error);
    return condition;
}

static char *
choose_segments(const struct pixlog_analysis *analysis, const struct pixlog_filter *filter,
                error_report *error)
{
    char *named = make_list(analysis, "segment_id", add_segments, filter->segments, error);

    if (!named || !filter->frames.count)
        return named;

    char *in_frames = make_list(analysis, "segment_id", add_frames, filter->frames, error);
    char *both = in_frames
                     ? sqlite3_mprintf("%s%s%s", in_frames, is_condition(named) ? " AND " : "",
                                       is_condition(named) ? named : "")
                     : NULL;

    if (in_frames && !both)
        (void)fail_memory(error);
    sqlite3_free(named);
    sqlite3_free(in_frames);
    return both;
}

enum { TERMS = 5 };

#define OF_ITS_RAY "EXISTS (SELECT 1 FROM queries WHERE id = query_id AND %s)"

/* A value that follows no ray goes with its segment. */
static const char of_its_launch[] =
    "(SELECT %s FROM (SELECT site_id FROM queries WHERE id = query_id UNION ALL "
    "SELECT site_id FROM ray_totals AS t WHERE t.segment_id = ray_values.segment_id LIMIT 1)) "
    "IS NOT 0";

/* Each of `forms` has a %s for one of the conditions. */
static char *
conjoin(const struct conditions *conditions, const char *const forms[TERMS], error_report *error)
{
    const char *const terms[] = {conditions->sites, conditions->segments, conditions->thread,
                                 conditions->launches, conditions->where};
    sqlite3_str *all = sqlite3_str_new(NULL);

    for (size_t i = 0; i < TERMS; i++) {
        if (!is_condition(terms[i]))
            continue;
        sqlite3_str_appendall(all, sqlite3_str_length(all) ? " AND " : "");
        sqlite3_str_appendf(all, forms[i], terms[i]);
    }
    sqlite3_str_appendchar(all, !sqlite3_str_length(all), '1');
    return sql_string_finish(all, error);
}

static bool
make_conditions(const struct pixlog_analysis *analysis, const struct pixlog_filter *filter,
                struct conditions *made, error_report *error)
{
    static const char *const of_rays[] = {"%s", "%s", "%s", "%s", "%s"};
    static const char *const of_checked[] = {
        "%s", "%s", "%s", "%s",
        "EXISTS (SELECT 1 FROM queries WHERE id = checked_queries.id AND %s)"};
    static const char *const of_owners[] = {
        "%s", "%s", "query_id IN (SELECT id FROM queries WHERE %s)", "%s", OF_ITS_RAY};
    static const char *const of_values[] = {OF_ITS_RAY, "%s", "%s", of_its_launch, OF_ITS_RAY};
    bool names_view = filter->where && text_find(text_of(filter->where), "queries");

    made->thread =
        sqlite3_mprintf(!filter->thread_axes      ? "1"
                        : filter->thread_axes < 3 ? "x = %u AND y = %u"
                                                  : "x = %u AND y = %u AND coalesce(z, 0) = %u",
                        filter->thread[0], filter->thread[1], filter->thread[2]);
    /* The line break ends any comment. */
    made->where = filter->query ? sqlite3_mprintf("(id = %u AND (%s\n))", filter->query,
                                                  filter->where ? filter->where : "1")
                                : sqlite3_mprintf(filter->where ? "(%s\n)" : "1", filter->where);
    return ((made->thread && made->where) || fail_memory(error)) &&
           (made->sites = make_list(analysis, "site_id", add_sites, filter->sites, error)) &&
           (made->segments = choose_segments(analysis, filter, error)) &&
           (made->launches = launches_keep_apart(analysis, made, filter, error)) &&
           (made->checked = conjoin(made, names_view ? of_checked : of_rays, error)) &&
           (made->rays = conjoin(made, of_rays, error)) &&
           (made->owners = conjoin(made, of_owners, error)) &&
           (made->values = conjoin(made, of_values, error)) &&
           (analysis->options.for_users_sql || !filter->where ||
            sql_run(analysis->db, error, "SELECT 1 FROM queries WHERE %s LIMIT 0", made->where));
}

void
conditions_release(struct conditions *conditions)
{
    sqlite3_free(conditions->sites);
    sqlite3_free(conditions->segments);
    sqlite3_free(conditions->thread);
    sqlite3_free(conditions->where);
    sqlite3_free(conditions->launches);
    sqlite3_free(conditions->rays);
    sqlite3_free(conditions->checked);
    sqlite3_free(conditions->owners);
    sqlite3_free(conditions->values);
}

bool
pixlog_choose(struct pixlog_analysis *analysis, const struct pixlog_filter *given,
              error_report *error)
{
    struct pixlog_filter filter;
    struct conditions made = {0};
    bool ok = options_copy(&filter, sizeof filter, given, error) &&
              make_conditions(analysis, &filter, &made, error);

    conditions_release(ok ? &analysis->chosen : &made);
    if (ok) {
        analysis->chosen = made;
        analysis->has_chosen_query = filter.query;
        memcpy(analysis->thread, filter.thread, sizeof analysis->thread);
    }
    return ok;
}

const char *
pixlog_chosen(const struct pixlog_analysis *analysis)
{
    return is_condition(analysis->chosen.rays) ? analysis->chosen.rays : NULL;
}
