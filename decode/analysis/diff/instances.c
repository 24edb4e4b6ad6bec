#include "decode/analysis/diff/instances.h"

#include <float.h>
#include <stdlib.h>

#include "decode/base/insert.h"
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
    TRAIT_OFFSET,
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
    enum { IS_ACTIVE, ID, NAME, MESH, SIZE, MASK, FLAGS, OFFSET, TRANSFORM };
    const char *name = sql_text(row, NAME);
    struct instance instance = {
        .traits = {[TRAIT_INDEX] = index,
                   [TRAIT_ID] = sql_word(row, ID),
                   [TRAIT_NAME] = name ? hash_bytes(1, name, strlen(name)) : 0,
                   [TRAIT_MESH] = (uint64_t)sqlite3_column_int64(row, MESH),
                   [TRAIT_SIZE] = sql_word(row, SIZE),
                   [TRAIT_MASK] = sql_word(row, MASK),
                   [TRAIT_FLAGS] = sql_word(row, FLAGS),
                   [TRAIT_OFFSET] = sql_word(row, OFFSET)},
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
        "SELECT address IS NOT NULL, instance_id, name, hash, primitives, mask, flags, "
        "hit_group_offset, m00, m01, "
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
    char *top_level; /* what to call the pair of structures; NULL if that needs no saying */
};

enum aspect {
    ASPECT_PLACE,
    ASPECT_AXES,
    ASPECT_MASK,
    ASPECT_FLAGS,
    ASPECT_ID,
    ASPECT_OFFSET,
    ASPECT_MESH
};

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
    else if (aspect == ASPECT_ID || aspect == ASPECT_OFFSET)
        sqlite3_snprintf(sizeof text, text, "%u",
                         (unsigned)instance->traits[aspect == ASPECT_ID ? TRAIT_ID : TRAIT_OFFSET]);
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
    insert_string(insert, reporter->top_level);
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
    if (a->traits[TRAIT_OFFSET] != b->traits[TRAIT_OFFSET])
        insert_change(reporter, "hit_group_offset", pair, ASPECT_OFFSET);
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

/* Free it with sqlite3_free().  NULL if the structure has none. */
static bool
read_label(char **label, sqlite3 *db, uint32_t id, error_report *error)
{
    sqlite3_stmt *row = sql_prepare(db, error,
                                    "SELECT label FROM structures WHERE id = %u AND label IS NOT "
                                    "NULL UNION ALL SELECT 'a null structure' WHERE %u = 0",
                                    id, id);
    bool ok =
        !sql_next(row) || (*label = sqlite3_mprintf("%s", sql_text(row, 0))) || fail_memory(error);

    return sql_finish(row, error) && ok;
}

static bool
name_top_level(struct reporter *reporter, struct pixlog_analysis *const traces[SIDES],
               error_report *error)
{
    char *a = NULL, *b = NULL;
    bool ok = read_label(&a, traces[SIDE_A]->db, reporter->structures[SIDE_A].id, error) &&
              read_label(&b, traces[SIDE_B]->db, reporter->structures[SIDE_B].id, error);

    sqlite3_free(reporter->top_level);
    reporter->top_level = NULL;
    if (ok && (a || b)) {
        reporter->top_level =
            a && b && strcmp(a, b) == 0
                ? sqlite3_mprintf("%s", a)
                : sqlite3_mprintf("%s, now %s", a ? a : "a top level", b ? b : "a top level");
        ok = reporter->top_level || fail_memory(error);
    }
    sqlite3_free(a);
    sqlite3_free(b);
    return ok;
}

static bool
keep_names(struct instance_map *map, const instance_list lists[SIDES])
{
    for (enum side side = 0; side < SIDES; side++) {
        if (!(map->names[side] = calloc(lists[side].count + 1, sizeof *map->names[side])))
            return false;
        array_for (const struct instance, instance, &lists[side])
            map->names[side][map->name_counts[side]++] = (uint32_t)instance->traits[TRAIT_NAME];
    }
    return true;
}

static bool
make_map(struct instance_map *map, struct pixlog_analysis *const traces[SIDES],
         struct reporter *reporter, error_report *error)
{
    instance_list lists[SIDES] = {0};
    bool ok = read_instances(&lists[SIDE_A], traces[SIDE_A]->db, map->structures[SIDE_A], error) &&
              read_instances(&lists[SIDE_B], traces[SIDE_B]->db, map->structures[SIDE_B], error);

    map->ids_are_indices = ok && forget_index_ids(lists);
    ok = ok && ((pair_lists(lists) && keep_names(map, lists) &&
                 (map->partners = calloc(lists[SIDE_B].count + 1, sizeof *map->partners))) ||
                fail_memory(error));
    reporter->structures = map->structures;
    ok = ok && name_top_level(reporter, traces, error);
    if (ok)
        report_lists(reporter, lists, map);
    free(lists[SIDE_A].items);
    free(lists[SIDE_B].items);
    return ok;
}

bool
instance_maps_fill(struct instance_maps *maps, struct pixlog_analysis *const traces[SIDES],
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
    sqlite3_free(reporter.top_level);
    sqlite3_finalize(reporter.names[SIDE_A]);
    sqlite3_finalize(reporter.names[SIDE_B]);
    return analysis_finish_insert(&reporter.insert, ok, error);
}
