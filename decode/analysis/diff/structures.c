/* Which structure of one trace is which of the other: those that the same rays traced. */
#include <stdlib.h>

#include "decode/analysis/diff/instances.h"

#define EVERY_INDEX UINT32_MAX

typedef ARRAY(struct traced_structure) structure_list;

/* By the segments' IDs. */
static bool
read_structures(structure_list *list, sqlite3 *db, error_report *error)
{
    sqlite3_stmt *rows = sql_prepare(
        db, error,
        "SELECT 0, 0 UNION ALL SELECT structure_id, (SELECT iif(is_stale, first_query_id, 0) "
        "FROM structure_spans WHERE first_query_id <= s.last_query_id ORDER BY first_query_id "
        "DESC) "
        "FROM segment_structures CROSS JOIN segments AS s ON id = segment_id");
    bool ok = true;

    while (ok && sql_next(rows))
        ok = array_push(list, ((struct traced_structure){sql_word(rows, 0), sql_word(rows, 1)})) ||
             fail_memory(error);
    return sql_finish(rows, error) && ok;
}

struct known_map {
    uint32_t key[3], place;
};

/* Sets `place` as in `of_segment`.  A new map has only its structures. */
static bool
find_map(struct instance_maps *maps, struct keyed *known, struct traced_structure a,
         struct traced_structure b, uint32_t *place)
{
    const uint32_t key[3] = {a.stale_span ? a.stale_span : a.id, b.stale_span ? b.stale_span : b.id,
                             2u * !a.stale_span + !b.stale_span};
    bool is_new;
    struct known_map *map = keyed_get(known, sizeof *map, key, &is_new);

    if (!map || (is_new && !array_push(&maps->maps, ((struct instance_map){.structures = {a, b}}))))
        return false;
    *place = map->place = is_new ? (uint32_t)maps->maps.count : map->place;
    return true;
}

/* A site of a segment, with one index or with all. */
struct traced_site {
    uint32_t segment, site, as_index;
    struct traced_structure structure;
    bool is_null;
};

/* With each site's key in place of its ID.  An address is no index that the other trace has. */
static bool
read_sites(struct keyed *sites, sqlite3 *db, const struct paired_site *paired, error_report *error)
{
    sqlite3_stmt *rows =
        sql_prepare(db, error,
                    "SELECT segment_id, site_id, iif(binding GLOB 'address*' OR as_index IS NULL, "
                    "%u, as_index), "
                    "iif(count(structure_id) = count(*) AND min(structure_id) = max(structure_id), "
                    "structure_id, 0), "
                    "max(iif(is_stale, first_query_id, 0)), min(doubt IS 'null') "
                    "FROM site_structures LEFT JOIN sites ON sites.id = site_id GROUP BY 1, 2, 3",
                    EVERY_INDEX);
    bool ok = true;

    while (ok && sql_next(rows)) {
        const struct traced_site read = {sql_word(rows, 0),
                                         paired[(uint16_t)sql_word(rows, 1)].key,
                                         sql_word(rows, 2),
                                         {sql_word(rows, 3), sql_word(rows, 4)},
                                         sql_word(rows, 5)};
        struct traced_site *site = keyed_get(sites, sizeof read, &read, &(bool){false});

        ok = site || fail_memory(error);
        if (site)
            *site = read;
    }
    return sql_finish(rows, error) && ok;
}

static const void *
find(const struct keyed *table, size_t size, uint32_t segment, uint32_t site, uint32_t as_index)
{
    const void *item = keyed_find(table, size, (const uint32_t[]){segment, site, as_index});

    return item || as_index == EVERY_INDEX ? item : find(table, size, segment, site, EVERY_INDEX);
}

static uint32_t
segment_in_a(const struct pairing *pairing, size_t b)
{
    uint32_t key = b < pairing->sides[SIDE_B].segments.count
                       ? pairing->sides[SIDE_B].segments.items[b].key
                       : NOT_CHOSEN;

    return key == NOT_CHOSEN ? 0 : pairing->sides[SIDE_A].segment_of_key[key];
}

/* Fills `of_site` for the segments that have no map, and counts those in which some rays get none.
 * Against a null structure, all instances are added or removed. */
static bool
list_site_maps(struct instance_maps *maps, struct keyed *known, const struct keyed sites[SIDES],
               const struct pairing *pairing, size_t *unmapped)
{
    uint32_t latest = 0;

    keyed_for (const struct traced_site, b, &sites[SIDE_B]) {
        uint32_t segment = segment_in_a(pairing, b->segment);
        const struct traced_site *a =
            find(&sites[SIDE_A], sizeof *a, segment, b->site, b->as_index);

        if (!segment || b->segment >= maps->of_segment.count ||
            maps->of_segment.items[b->segment] || !a || (a->is_null && b->is_null))
            continue;
        if ((!a->structure.id && !a->is_null) || (!b->structure.id && !b->is_null)) {
            *unmapped += latest != b->segment;
            latest = b->segment;
            continue;
        }

        struct known_map *map = keyed_get(&maps->of_site, sizeof *map, b, &(bool){false});

        if (!map || !find_map(maps, known, a->structure, b->structure, &map->place))
            return false;
    }
    return true;
}

/* Fills `of_segment` and `of_site`, and counts the pairs of segments that are left out. */
static bool
list_maps(struct instance_maps *maps, const structure_list traced[SIDES],
          const struct keyed sites[SIDES], const struct pairing *pairing, size_t *unmapped)
{
    struct keyed known = {0};
    bool ok = true;

    for (size_t b = 0;
         ok && b < min_size(traced[SIDE_B].count, pairing->sides[SIDE_B].segments.count); b++) {
        uint32_t a = segment_in_a(pairing, b), place = 0;

        if (a < traced[SIDE_A].count && traced[SIDE_A].items[a].id && traced[SIDE_B].items[b].id)
            ok = find_map(maps, &known, traced[SIDE_A].items[a], traced[SIDE_B].items[b], &place);
        *unmapped += a && (!sites[SIDE_A].count || !sites[SIDE_B].count);
        ok = ok && array_push(&maps->of_segment, place);
    }
    ok = ok && list_site_maps(maps, &known, sites, pairing, unmapped);
    keyed_release(&known);
    return ok;
}

static void
warn_of_stale_structures(const struct instance_maps *maps,
                         struct pixlog_analysis *const traces[SIDES])
{
    for (enum side side = 0; side < SIDES; side++) {
        bool is_stale = false;

        array_for (const struct instance_map, map, &maps->maps)
            is_stale |= map->structures[side].stale_span != 0;
        if (is_stale)
            observer_warn(&traces[SIDE_A]->observer,
                          "%s: rays of %c traced a stale structure, so their results are "
                          "undefined; see `pixlog check`",
                          traces[side]->path, "AB"[side]);
    }
}

bool
instances_pair(struct instance_maps *maps, struct pixlog_analysis *const traces[SIDES],
               const struct pairing *pairing, const double *tolerance, error_report *error)
{
    sqlite3 *db = traces[SIDE_A]->db;
    structure_list traced[SIDES] = {0};
    struct keyed sites[SIDES] = {0};
    size_t unmapped = 0;

    maps->pairing = pairing;

    bool ok =
        analysis_forget(traces[SIDE_A], "pixlog_instance_changes", error) &&
        sql_run(db, error,
                "CREATE TEMP TABLE pixlog_instance_changes (change, name, structure_a, instance_a, "
                "before, structure_b, instance_b, after, top_level)");

    if (ok && (traces[SIDE_A]->traits.features | traces[SIDE_B]->traits.features) & FEATURE_SCENE)
        ok = read_structures(&traced[SIDE_A], db, error) &&
             read_structures(&traced[SIDE_B], traces[SIDE_B]->db, error) &&
             read_sites(&sites[SIDE_A], db, pairing->sides[SIDE_A].sites, error) &&
             read_sites(&sites[SIDE_B], traces[SIDE_B]->db, pairing->sides[SIDE_B].sites, error) &&
             (list_maps(maps, traced, sites, pairing, &unmapped) || fail_memory(error)) &&
             sql_begin(db, error) &&
             sql_end(db, instance_maps_fill(maps, traces, tolerance, error), error);
    if (ok && unmapped)
        observer_warn(&traces[SIDE_A]->observer,
                      "in %zu of the segments, instances were not compared, and hits only by "
                      "index: one side has no known structure",
                      unmapped);
    warn_of_stale_structures(maps, traces);
    for (enum side side = 0; side < SIDES; side++) {
        free(traced[side].items);
        keyed_release(&sites[side]);
    }
    return ok;
}

void
instance_maps_release(struct instance_maps *maps)
{
    array_for (struct instance_map, map, &maps->maps) {
        free(map->partners);
        free(map->names[SIDE_A]);
        free(map->names[SIDE_B]);
    }
    keyed_release(&maps->of_site);
    free(maps->maps.items);
    free(maps->of_segment.items);
}

const struct instance_map *
instance_map_of(const struct instance_maps *maps, const struct stored_ray *ray)
{
    uint32_t segment = ray->word[SLOT_SEGMENT];
    uint32_t place = segment < maps->of_segment.count ? maps->of_segment.items[segment] : 0;

    if (!place) {
        const struct known_map *map =
            find(&maps->of_site, sizeof *map, segment,
                 maps->pairing->sides[SIDE_B].sites[(uint16_t)ray->word[SLOT_SITE]].key,
                 ray_has(ray, SLOT_STRUCTURE) ? ray->word[SLOT_STRUCTURE] : EVERY_INDEX);

        place = map ? map->place : 0;
    }
    return place ? &maps->maps.items[place - 1] : NULL;
}

void
instance_maps_apply(const struct instance_maps *maps, struct stored_ray *ray)
{
    const struct instance_map *map =
        ray_has(ray, SLOT_INSTANCE) ? instance_map_of(maps, ray) : NULL;
    uint32_t index = ray->word[SLOT_INSTANCE];

    if (!map || index >= map->count)
        return;
    ray->word[SLOT_INSTANCE] = map->partners[index];
    if (map->ids_are_indices && ray_has(ray, SLOT_INSTANCE_ID) &&
        ray->word[SLOT_INSTANCE_ID] == index)
        ray->word[SLOT_INSTANCE_ID] = map->partners[index];
}
