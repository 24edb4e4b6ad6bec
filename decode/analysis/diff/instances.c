#include "decode/analysis/diff/instances.h"

#include <float.h>
#include <stdlib.h>

#include "decode/base/insert.h"
#include "decode/base/keyed.h"
#include "decode/base/sort.h"
#include "instr/format/hash.h"

/* What two compilers may differ by, as a share of a transform's size and of its place. */
#define ROUNDING (16 * FLT_EPSILON)
#define PLACE_ROUNDING (2 * FLT_EPSILON)

#define NO_PARTNER UINT32_MAX

enum trait {
    TRAIT_INDEX,
    TRAIT_ID,
    TRAIT_NAME,
    TRAIT_MESH,
    TRAIT_SIZE,
    TRAIT_TRANSFORM,
    TRAIT_MASK,
    TRAIT_FLAGS,
    TRAITS
};

struct instance {
    uint64_t traits[TRAITS]; /* 0 for a mesh that is not known */
    float transform[12];
    uint32_t partner;
    bool is_active;
};

typedef ARRAY(struct instance) instance_list;

#define HAS(trait) (1 << TRAIT_##trait)
#define ALL_BUT_INDEX (HAS(ID) | HAS(MESH) | HAS(TRANSFORM) | HAS(MASK) | HAS(FLAGS))

/* In turn, those that are left pair if these traits are equal.  Where several are alike in all that
 * a ray can tell, any will do.  Otherwise each must be the only one. */
static const struct round {
    unsigned traits;
    bool must_be_alone, must_have_identity;
} rounds[] = {
    {ALL_BUT_INDEX | HAS(INDEX), false, false},
    {ALL_BUT_INDEX, false, false},
    {HAS(MESH) | HAS(TRANSFORM), true, false},
    {HAS(MESH) | HAS(ID) | HAS(NAME), true, false},
    {HAS(TRANSFORM) | HAS(ID) | HAS(NAME), true, false},
    {HAS(ID) | HAS(NAME), true, true},
    {HAS(INDEX) | HAS(ID) | HAS(NAME) | HAS(SIZE), true, false},
};

static struct instance
instance_of(sqlite3_stmt *row, uint32_t index)
{
    enum { IS_ACTIVE, ID, NAME, MESH, SIZE, MASK, FLAGS, TRANSFORM };
    const char *name = sql_text(row, NAME);
    struct instance instance = {
        .traits = {[TRAIT_INDEX] = index,
                   [TRAIT_ID] = sql_word(row, ID),
                   [TRAIT_NAME] = name ? hash_bytes(1, name, strlen(name)) : 0,
                   [TRAIT_MESH] = (uint64_t)sqlite3_column_int64(row, MESH),
                   [TRAIT_SIZE] = sql_word(row, SIZE),
                   [TRAIT_MASK] = sql_word(row, MASK),
                   [TRAIT_FLAGS] = sql_word(row, FLAGS)},
        .partner = NO_PARTNER,
        .is_active = sqlite3_column_int(row, IS_ACTIVE),
    };

    for (int i = 0; i < 12; i++)
        instance.transform[i] = sql_float(row, TRANSFORM + i) + 0.0f; /* so that -0 is 0 */
    instance.traits[TRAIT_TRANSFORM] = hash_bytes(0, instance.transform, sizeof instance.transform);
    return instance;
}

static bool
read_instances(instance_list *list, sqlite3 *db, struct traced_structure traced,
               error_report *error)
{
    sqlite3_stmt *rows = sql_prepare(
        db, error,
        "SELECT address IS NOT NULL, instance_id, name, hash, primitives, mask, flags, m00, m01, "
        "m02, m03, m10, m11, m12, m13, m20, m21, m22, m23 FROM instances AS i "
        "LEFT JOIN (SELECT instance, min(mesh_id) AS newer FROM stale_instances "
        "WHERE first_query_id = %u AND structure_id = %u GROUP BY instance) AS stale USING "
        "(instance) "
        "LEFT JOIN meshes ON meshes.id = iif(stale.instance IS NULL, mesh_id, newer) "
        "WHERE structure_id = %u ORDER BY i.instance",
        traced.stale_span, traced.id, traced.id);
    bool ok = true;

    while (ok && sql_next(rows)) {
        struct instance instance = instance_of(rows, (uint32_t)list->count);

        ok = array_push(list, instance) || fail_memory(error);
    }
    return sql_finish(rows, error) && ok;
}

/* Those that take part in the round.  `items` has room for twice the list. */
static size_t
sort_unpaired(const instance_list *list, const struct round *round, struct sort_item *items)
{
    size_t count = 0;

    for (uint32_t i = 0; i < list->count; i++) {
        const struct instance *instance = &list->items[i];
        uint64_t key = 0;

        if (!instance->is_active || instance->partner != NO_PARTNER ||
            (round->must_have_identity && !instance->traits[TRAIT_ID] &&
             !instance->traits[TRAIT_NAME]))
            continue;
        for (enum trait trait = 0; trait < TRAITS; trait++)
            key = round->traits >> trait & 1 ? hash_word(key, instance->traits[trait]) : key;
        items[count++] = (struct sort_item){key, i};
    }
    sort_by_key(items, items + count, count);
    return count;
}

static void
run_round(instance_list lists[SIDES], const struct round *round,
          struct sort_item *const items[SIDES])
{
    if (!lists[SIDE_A].items || !lists[SIDE_B].items)
        return;

    const size_t counts[SIDES] = {sort_unpaired(&lists[SIDE_A], round, items[SIDE_A]),
                                  sort_unpaired(&lists[SIDE_B], round, items[SIDE_B])};

    for (size_t a = 0, b = 0; a < counts[SIDE_A] && b < counts[SIDE_B];) {
        struct sort_item in_a = items[SIDE_A][a], in_b = items[SIDE_B][b];

        if (in_a.key == in_b.key &&
            (!round->must_be_alone || (sort_is_alone(items[SIDE_A], counts[SIDE_A], a) &&
                                       sort_is_alone(items[SIDE_B], counts[SIDE_B], b)))) {
            lists[SIDE_A].items[in_a.index].partner = in_b.index;
            lists[SIDE_B].items[in_b.index].partner = in_a.index;
        }
        a += in_a.key <= in_b.key;
        b += in_b.key <= in_a.key;
    }
}

/* Many engines give each instance its index as its ID, which then says nothing of what it is. */
static bool
forget_index_ids(instance_list lists[SIDES])
{
    for (enum side side = 0; side < SIDES; side++) {
        array_for (const struct instance, instance, &lists[side]) {
            if (instance->is_active && instance->traits[TRAIT_ID] != instance->traits[TRAIT_INDEX])
                return false;
        }
    }
    for (enum side side = 0; side < SIDES; side++) {
        array_for (struct instance, instance, &lists[side])
            instance->traits[TRAIT_ID] = 0;
    }
    return true;
}

static bool
pair_lists(instance_list lists[SIDES])
{
    struct sort_item *const items[SIDES] = {malloc((2 * lists[SIDE_A].count + 1) * sizeof **items),
                                            malloc((2 * lists[SIDE_B].count + 1) * sizeof **items)};
    bool ok = items[SIDE_A] && items[SIDE_B];

    for (size_t i = 0; ok && i < COUNT_OF(rounds); i++)
        run_round(lists, &rounds[i], items);
    free(items[SIDE_A]);
    free(items[SIDE_B]);
    return ok;
}

static bool
has_moved(const float a[12], const float b[12], bool in_place, const double *tolerance)
{
    double size = 0;

    for (int i = 0; i < 12; i++)
        size = i % 4 < 3 ? fmax(size, fabsf(a[i])) : size;
    for (int i = 0; i < 12; i++) {
        double allowed = tolerance  ? *tolerance * fmax(1, fabsf(a[i]))
                         : in_place ? PLACE_ROUNDING * fabsf(a[i])
                                    : ROUNDING * size;

        if ((i % 4 == 3) == in_place && a[i] != b[i] && !(isnan(a[i]) && isnan(b[i])) &&
            !(fabs((double)a[i] - b[i]) <= allowed && allowed < INFINITY))
            return true;
    }
    return false;
}

struct reporter {
    struct insert insert;
    sqlite3_stmt *names[SIDES];
    const struct traced_structure *structures;
    const double *tolerance;
};

enum aspect { ASPECT_PLACE, ASPECT_AXES, ASPECT_MASK, ASPECT_FLAGS, ASPECT_ID, ASPECT_MESH };

static void
insert_aspect(struct insert *insert, const struct instance *instance, enum aspect aspect)
{
    const float *m = instance->transform;
    char text[256];

    if (aspect == ASPECT_PLACE)
        sqlite3_snprintf(sizeof text, text, "(%.7g, %.7g, %.7g)", m[3], m[7], m[11]);
    else if (aspect == ASPECT_AXES)
        sqlite3_snprintf(sizeof text, text,
                         "[%.6g %.6g %.6g %.7g; %.6g %.6g %.6g %.7g; %.6g %.6g %.6g %.7g]", m[0],
                         m[1], m[2], m[3], m[4], m[5], m[6], m[7], m[8], m[9], m[10], m[11]);
    else if (aspect == ASPECT_ID)
        sqlite3_snprintf(sizeof text, text, "%u", (unsigned)instance->traits[TRAIT_ID]);
    else if (aspect == ASPECT_MESH)
        sqlite3_snprintf(sizeof text, text, "mesh %08x of %llu primitives",
                         (unsigned)instance->traits[TRAIT_MESH],
                         (unsigned long long)instance->traits[TRAIT_SIZE]);
    else
        sqlite3_snprintf(
            sizeof text, text, "0x%02X",
            (unsigned)instance->traits[aspect == ASPECT_MASK ? TRAIT_MASK : TRAIT_FLAGS]);
    insert_string(insert, text);
}

/* One of `pair` may be NULL. */
static void
insert_change(struct reporter *reporter, const char *change,
              const struct instance *const pair[SIDES], enum aspect aspect)
{
    enum side named = pair[SIDE_A] ? SIDE_A : SIDE_B;
    struct insert *insert = &reporter->insert;
    sqlite3_stmt *name = reporter->names[named];

    insert_string(insert, change);
    sqlite3_bind_int64(name, 1, reporter->structures[named].id);
    sqlite3_bind_int64(name, 2, (int64_t)pair[named]->traits[TRAIT_INDEX]);
    insert_string(insert, sql_next(name) ? sql_text(name, 0) : NULL);

    int result = sqlite3_reset(name);

    insert->result = insert->result == SQLITE_OK ? result : insert->result;
    for (enum side side = 0; side < SIDES; side++) {
        insert_integer(insert, reporter->structures[side].id);
        insert_integer_if(insert, pair[side],
                          pair[side] ? (int64_t)pair[side]->traits[TRAIT_INDEX] : 0);
        if (pair[side])
            insert_aspect(insert, pair[side], aspect);
        else
            insert_string(insert, NULL);
    }
}

static void
report_pair(struct reporter *reporter, const struct instance *a, const struct instance *b)
{
    const struct instance *const pair[SIDES] = {a, b};

    if (has_moved(a->transform, b->transform, false, reporter->tolerance))
        insert_change(reporter, "moved", pair, ASPECT_AXES);
    else if (has_moved(a->transform, b->transform, true, reporter->tolerance))
        insert_change(reporter, "moved", pair, ASPECT_PLACE);
    if (a->traits[TRAIT_MASK] != b->traits[TRAIT_MASK])
        insert_change(reporter, "mask", pair, ASPECT_MASK);
    if (a->traits[TRAIT_FLAGS] != b->traits[TRAIT_FLAGS])
        insert_change(reporter, "flags", pair, ASPECT_FLAGS);
    if (a->traits[TRAIT_ID] != b->traits[TRAIT_ID])
        insert_change(reporter, "instance_id", pair, ASPECT_ID);
    if (a->traits[TRAIT_MESH] != b->traits[TRAIT_MESH] && a->traits[TRAIT_MESH] &&
        b->traits[TRAIT_MESH])
        insert_change(reporter, "geometry", pair, ASPECT_MESH);
}

static void
report_lists(struct reporter *reporter, const instance_list lists[SIDES], struct instance_map *map)
{
    array_for (const struct instance, a, &lists[SIDE_A]) {
        if (a->partner != NO_PARTNER)
            report_pair(reporter, a, &lists[SIDE_B].items[a->partner]);
        else if (a->is_active)
            insert_change(reporter, "removed", (const struct instance *[]){a, NULL}, ASPECT_PLACE);
    }
    for (uint32_t i = 0; i < lists[SIDE_B].count; i++) {
        const struct instance *b = &lists[SIDE_B].items[i];
        bool is_paired = b->partner != NO_PARTNER;

        map->partners[i] = is_paired ? b->partner : INSTANCE_ONLY_IN_B | i;
        if (!is_paired && b->is_active)
            insert_change(reporter, "added", (const struct instance *[]){NULL, b}, ASPECT_PLACE);
    }
    map->count = (uint32_t)lists[SIDE_B].count;
}

static bool
make_map(struct instance_map *map, struct pixlog_analysis *const traces[SIDES],
         struct reporter *reporter, error_report *error)
{
    instance_list lists[SIDES] = {0};
    bool ok = read_instances(&lists[SIDE_A], traces[SIDE_A]->db, map->structures[SIDE_A], error) &&
              read_instances(&lists[SIDE_B], traces[SIDE_B]->db, map->structures[SIDE_B], error);

    map->ids_are_indices = ok && forget_index_ids(lists);
    ok = ok && ((pair_lists(lists) &&
                 (map->partners = calloc(lists[SIDE_B].count + 1, sizeof *map->partners))) ||
                fail_memory(error));
    reporter->structures = map->structures;
    if (ok)
        report_lists(reporter, lists, map);
    free(lists[SIDE_A].items);
    free(lists[SIDE_B].items);
    return ok;
}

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

/* Fills `of_segment`, and counts the pairs of segments that get no map. */
static bool
list_maps(struct instance_maps *maps, const structure_list traced[SIDES],
          const struct pairing *pairing, size_t *unmapped)
{
    struct keyed known = {0};
    bool ok = true;

    for (size_t b = 0;
         ok && b < min_size(traced[SIDE_B].count, pairing->sides[SIDE_B].segments.count); b++) {
        uint32_t key = pairing->sides[SIDE_B].segments.items[b].key, place = 0;
        uint32_t a = key == NOT_CHOSEN ? 0 : pairing->sides[SIDE_A].segment_of_key[key];

        if (a < traced[SIDE_A].count && traced[SIDE_A].items[a].id && traced[SIDE_B].items[b].id)
            ok = find_map(maps, &known, traced[SIDE_A].items[a], traced[SIDE_B].items[b], &place);
        *unmapped += a && !place;
        ok = ok && array_push(&maps->of_segment, place);
    }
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

static bool
make_maps(struct instance_maps *maps, struct pixlog_analysis *const traces[SIDES],
          const double *tolerance, error_report *error)
{
    struct reporter reporter = {.insert.db = traces[SIDE_A]->db, .tolerance = tolerance};
    bool ok = true;

    for (enum side side = 0; ok && side < SIDES; side++)
        ok = (reporter.names[side] = sql_prepare(
                  traces[side]->db, error,
                  "SELECT name FROM instances WHERE structure_id = ? AND instance = ?"));
    insert_into(&reporter.insert, "pixlog_instance_changes");
    array_for (struct instance_map, map, &maps->maps)
        ok = ok && make_map(map, traces, &reporter, error);
    sqlite3_finalize(reporter.names[SIDE_A]);
    sqlite3_finalize(reporter.names[SIDE_B]);
    return analysis_finish_insert(&reporter.insert, ok, error);
}

bool
instances_pair(struct instance_maps *maps, struct pixlog_analysis *const traces[SIDES],
               const struct pairing *pairing, const double *tolerance, error_report *error)
{
    sqlite3 *db = traces[SIDE_A]->db;
    structure_list traced[SIDES] = {0};
    size_t unmapped = 0;
    bool ok =
        analysis_forget(traces[SIDE_A], "pixlog_instance_changes", error) &&
        sql_run(db, error,
                "CREATE TEMP TABLE pixlog_instance_changes (change, name, structure_a, instance_a, "
                "before, structure_b, instance_b, after)");

    if (ok && (traces[SIDE_A]->has_scene || traces[SIDE_B]->has_scene))
        ok = read_structures(&traced[SIDE_A], db, error) &&
             read_structures(&traced[SIDE_B], traces[SIDE_B]->db, error) &&
             (list_maps(maps, traced, pairing, &unmapped) || fail_memory(error)) &&
             sql_begin(db, error) && sql_end(db, make_maps(maps, traces, tolerance, error), error);
    if (ok && unmapped)
        observer_warn(&traces[SIDE_A]->observer,
                      "in %zu of the segments, instances were not compared, and hits only by "
                      "index: one side has no single known structure",
                      unmapped);
    warn_of_stale_structures(maps, traces);
    free(traced[SIDE_A].items);
    free(traced[SIDE_B].items);
    return ok;
}

void
instance_maps_release(struct instance_maps *maps)
{
    array_for (struct instance_map, map, &maps->maps)
        free(map->partners);
    free(maps->maps.items);
    free(maps->of_segment.items);
}
