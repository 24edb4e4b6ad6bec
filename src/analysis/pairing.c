#include "src/analysis/pairing.h"

#include <string.h>

#include "decode/base/text.h"
#include "src/output/console.h"

/* Copies of one inlined call share a place, and keep their order. */
#define PLACES                                                                                     \
    "SELECT id, json_array(stage, entry, file, line, col, row_number() OVER (PARTITION BY stage, " \
    "entry, file, line, col ORDER BY id)) AS place FROM sites WHERE line IS NOT NULL"

static bool
has_site(const struct trace *trace, uint64_t site, error_report *error)
{
    int64_t found;

    return sql_integer(trace->db, &found, error, "SELECT 1 FROM site_totals WHERE site_id = %d",
                       (int)site) &&
           (found || fail(error, BAD_OPTION, "%s: has no site %d to map", trace->path, (int)site));
}

static bool
add_map(const struct trace *a, const struct trace *b, const char *map, error_report *error)
{
    for (const char *rest = map; *rest; rest += *rest == ',') {
        struct text pair = {rest, strcspn(rest, ",")}, left = {rest, strcspn(rest, "=,")};
        uint64_t in_a, in_b;

        if (left.length == pair.length ||
            !text_to_number(text_trim(left), SITE_ID_COUNT - 1, &in_a) ||
            !text_to_number(text_trim(text_after(pair, left.length + 1)), SITE_ID_COUNT - 1, &in_b))
            return fail(error, BAD_OPTION, "--map takes pairs of sites, as in 3=5,4=6, not \"%s\"",
                        map);
        if (!has_site(a, in_a, error) || !has_site(b, in_b, error) ||
            !sql_run(b->db, error, "INSERT OR IGNORE INTO pairs VALUES (%d, %d)", (int)in_a,
                     (int)in_b))
            return false;
        if (!sqlite3_changes(b->db))
            return fail(error, BAD_OPTION, "--map names a site of %d=%d twice", (int)in_a,
                        (int)in_b);
        rest += pair.length;
    }
    return true;
}

static bool
copy_places(const struct trace *a, const struct trace *b, error_report *error)
{
    sqlite3_stmt *places = sql_prepare(a->db, error, PLACES);
    bool ok = sql_run(b->db, error, "CREATE TEMP TABLE places_a (in_a, place PRIMARY KEY)");

    while (ok && sql_next(places))
        ok = sql_run(b->db, error, "INSERT INTO places_a VALUES (%s, %Q)", sql_text(places, 0),
                     sql_text(places, 1));
    return sql_finish(places, error) && ok &&
           sql_run(b->db, error,
                   "CREATE TEMP TABLE same_place AS SELECT in_a, id AS in_b FROM (" PLACES
                   ") JOIN places_a USING (place)");
}

static bool
pair_the_rest(const struct trace *b, bool by_line, bool mapped, error_report *error)
{
    int64_t count;

    if (!sql_integer(b->db, &count, error,
                     "SELECT count(*) FROM same_place WHERE %d OR in_a <> in_b", by_line))
        return false;
    if (by_line && !count)
        return fail(error, BAD_OPTION, "%s: no site has the source line of one in the other trace",
                    b->path);
    if (!by_line && !mapped && count)
        observer_warn(&console,
                      "%s: its sites seem renumbered; --by-line pairs them by source line",
                      b->path);
    return sql_run(b->db, error, "INSERT OR IGNORE INTO pairs %s",
                   by_line ? "SELECT * FROM same_place"
                           : "SELECT site_id, site_id FROM site_totals");
}

bool
pair_sites(const struct trace *a, const struct trace *b, struct pixlog_paths maps, bool by_line,
           error_report *error)
{
    static const char create[] = "CREATE TEMP TABLE site_key (site_id INTEGER PRIMARY KEY, key)";
    bool ok = sql_run(a->db, error, create) && sql_run(b->db, error, create) &&
              sql_run(b->db, error, "CREATE TEMP TABLE pairs (in_a UNIQUE, in_b INTEGER UNIQUE)");

    for (size_t i = 0; ok && i < maps.count; i++)
        ok = add_map(a, b, maps.items[i], error);
    return ok && copy_places(a, b, error) && pair_the_rest(b, by_line, maps.count, error) &&
           sql_run(a->db, error,
                   "INSERT INTO site_key SELECT site_id, site_id FROM site_totals WHERE %s",
                   a->sites) &&
           sql_run(b->db, error,
                   "INSERT INTO site_key SELECT own, site_id FROM (SELECT site_id AS own, "
                   "coalesce(in_a, site_id + %d) AS site_id FROM site_totals LEFT JOIN pairs ON "
                   "in_b = site_totals.site_id) WHERE %s",
                   SITE_ID_COUNT, a->sites);
}

/* The labels in order, and NULL unless each segment has one of its own. */
#define LABELS                                                                                     \
    "SELECT iif(count(DISTINCT label) = count(*), json_group_array(label), NULL) FROM "            \
    "(SELECT * FROM (SELECT id AS segment_id, label FROM segments) WHERE %s ORDER BY label)"

static bool
rank_segments(const struct trace *trace, bool by_label, error_report *error)
{
    return sql_run(
               trace->db, error,
               "CREATE TEMP TABLE segment_rank "
               "(segment_id INTEGER PRIMARY KEY, rank, may_lack_queries, may_lack_candidates)") &&
           sql_run(trace->db, error,
                   "INSERT INTO segment_rank SELECT segment_id, row_number() OVER (ORDER BY %s), "
                   "may_lack_queries, may_lack_candidates "
                   "FROM (SELECT id AS segment_id, * FROM segments) WHERE %s",
                   by_label ? "label" : "segment_id", trace->segments);
}

bool
pair_segments(const struct trace *a, const struct trace *b, error_report *error)
{
    sqlite3_stmt *of_a = sql_prepare(a->db, error, LABELS, a->segments),
                 *of_b = sql_prepare(b->db, error, LABELS, b->segments);
    bool labelled = sql_next(of_a) && sql_next(of_b) && sql_text(of_a, 0) && sql_text(of_b, 0);
    bool by_label = labelled && strcmp(sql_text(of_a, 0), sql_text(of_b, 0)) == 0;
    bool ok = sql_finish(of_a, error);

    if (labelled && !by_label && !is_condition(b->segments))
        observer_warn(&console, "%s: its segments have other labels; they are paired in order",
                      b->path);
    return sql_finish(of_b, error) && ok && rank_segments(a, by_label, error) &&
           rank_segments(b, by_label, error);
}
