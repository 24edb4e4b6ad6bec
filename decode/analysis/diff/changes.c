#include "decode/analysis/diff/changes.h"

enum { EXAMPLES = 3, MOST_RESULTS = 1 << 17 };

struct site_changes {
    uint32_t site_key, unused[2];
    uint32_t counts[CHANGE_KINDS], rounded;
    uint32_t example_count, examples[EXAMPLES][3];
};

/* Rays in which one field changed, and the first of them. */
struct field_change {
    uint32_t count, thread[3];
    uint32_t values[SIDES][3];
    bool is_known[SIDES];
    bool varies; /* not all went from the first's value to the first's */
};

struct input_change {
    uint32_t site_key, field, unused;
    struct field_change change;
};

/* An index may be of several objects, in the structures that a site traced. */
struct named_object {
    uint32_t object, name, unused; /* a hash of the name */
    uint32_t structure;            /* one that it is in; 0 if that is not known */
};

struct result_change {
    uint32_t site_key : 24, field : 8; /* what differs, if the object does not; else FIELD_COUNT */
    uint32_t objects[SIDES];           /* places in `objects`, or OTHER_OBJECTS */
    struct field_change change;
};

const char *const change_names[CHANGE_KINDS] = {
#define CHANGE(id, name, label, colour) name,
#include "decode/analysis/diff/kinds.def"
#undef CHANGE
};

static const struct pixlog_swatch swatches[CHANGE_KINDS + 1] = {
#define CHANGE(id, name, label, colour) {label, colour},
#include "decode/analysis/diff/kinds.def"
#undef CHANGE
};

const struct pixlog_subject *
pixlog_diff_subject(void)
{
    static const struct pixlog_subject subject = {"change",   "the greatest change of its rays",
                                                  NULL,       PIXLOG_SCALE_SWATCHES,
                                                  PIXLOG_MAX, .swatches = swatches};

    return &subject;
}

static void
count_field(struct field_change *change, const struct match *match, enum field_id id)
{
    for (enum side side = 0; id < FIELD_COUNT && side < SIDES; side++) {
        const uint32_t *words = &match->rays[side]->word[field_slots[id]];
        size_t size = field_length(id) * sizeof *words;

        if (!change->count) {
            memcpy(change->values[side], words, size);
            change->is_known[side] = ray_has(match->rays[side], field_slots[id]);
        }
        change->varies |= memcmp(change->values[side], words, size) != 0;
    }
    if (!change->count++)
        memcpy(change->thread, &match->rays[SIDE_A]->word[SLOT_X], sizeof change->thread);
}

static bool
count_input(struct changes *changes, const struct match *match, enum field_id id)
{
    bool is_new;
    struct input_change *input =
        keyed_get(&changes->inputs, sizeof *input, (uint32_t[]){match->site_key, id, 0}, &is_new);

    if (input)
        count_field(&input->change, match, id);
    return input;
}

/* Another primitive is at another distance, and so is the hit of a ray along another line: that is
 * no news. */
static enum field_id
first_notable_result(const struct match *match)
{
    bool has_moved = match->inputs & (UINT64_C(1) << SLOT_ORIGIN_X | UINT64_C(1) << SLOT_DIR_X);
    enum field_id first_float = FIELD_COUNT;

    for (enum field_id id = 0; id < FIELD_COUNT; id++) {
        if (!field_has_slot(id) || !(match->results >> field_slots[id] & 1))
            continue;
        if (!field_is_float(id))
            return id;
        if (first_float == FIELD_COUNT && !has_moved)
            first_float = id;
    }
    return first_float;
}

/* Replaces the object by its place. */
static bool
place_object(struct changes *changes, const struct instance_map *map, uint32_t *object)
{
    enum side side = *object & INSTANCE_ONLY_IN_B ? SIDE_B : SIDE_A;
    struct named_object named = {.object = *object}, *kept;

    if (map && object_is_hit(*object) && object_instance(*object) < map->name_counts[side]) {
        named.name = map->names[side][object_instance(*object)];
        named.structure = map->structures[side].id;
    }
    if (!(kept = keyed_get(&changes->objects, sizeof named, &named, &(bool){false})))
        return false;
    kept->structure = named.structure ? named.structure : kept->structure;
    *object = (uint32_t)(kept - (struct named_object *)changes->objects.items);
    return true;
}

static bool
count_result(struct changes *changes, const struct match *match)
{
    struct result_change key = {.site_key = match->site_key & 0xFFFFFF, .field = FIELD_COUNT},
                         *result;
    bool is_new;

    for (enum side side = 0; side < SIDES; side++)
        key.objects[side] = object_of(match->rays[side]);
    if (key.objects[SIDE_A] == key.objects[SIDE_B] &&
        (key.field = (uint8_t)first_notable_result(match)) == FIELD_COUNT)
        return true;

    const struct instance_map *map =
        changes->instances ? instance_map_of(changes->instances, match->rays[SIDE_B]) : NULL;

    if (!place_object(changes, map, &key.objects[SIDE_A]) ||
        !place_object(changes, map, &key.objects[SIDE_B]))
        return false;
    if (changes->results.count >= MOST_RESULTS &&
        !keyed_find(&changes->results, sizeof key, &key)) {
        key.objects[SIDE_A] = key.objects[SIDE_B] = OTHER_OBJECTS;
        key.field = FIELD_COUNT;
    }
    if ((result = keyed_get(&changes->results, sizeof key, &key, &is_new)))
        count_field(&result->change, match, key.field);
    return result;
}

bool
changes_add(struct changes *changes, const struct match *match, error_report *error)
{
    if (changes->rates && match->change == CHANGE_NONE)
        return rates_add(changes->rates, match) || fail_memory(error);

    const uint32_t *thread = &match->rays[!match->rays[SIDE_A]]->word[SLOT_X];
    bool is_new;
    struct site_changes *site =
        keyed_get(&changes->sites, sizeof *site, (uint32_t[]){match->site_key, 0, 0}, &is_new);
    bool is_pair = match->rays[SIDE_A] && match->rays[SIDE_B];
    bool ok = site && (!is_pair || !match->results || count_result(changes, match));

    for (enum field_id id = 0; ok && is_pair && match->inputs && id < FIELD_COUNT; id++)
        ok = !field_has_slot(id) || !(match->inputs >> field_slots[id] & 1) ||
             count_input(changes, match, id);
    if (!ok)
        return fail_memory(error);
    site->counts[match->change]++;
    site->rounded += match->change == CHANGE_NONE && match->is_rounded;
    if (is_difference(match->change) && site->example_count < EXAMPLES &&
        (!site->example_count ||
         memcmp(site->examples[site->example_count - 1], thread, sizeof site->examples[0]) != 0))
        memcpy(site->examples[site->example_count++], thread, sizeof site->examples[0]);
    return !changes->grid || grid_add(changes->grid,
                                      &(struct pixlog_cell){.at = {thread[0], thread[1], thread[2]},
                                                            .value = {match->change}},
                                      error);
}

/* The last columns of pixlog_inputs and pixlog_results. */
#define FIELD_COLUMNS "field, rays, old, new, is_bits, all_alike, example_thread"

static void
write_field(struct writer *writer, enum field_id id, const struct field_change *change)
{
    bool exists = id < FIELD_COUNT;
    enum field_type type = exists ? record_fields[id].type : AS_NUMBER;

    insert_string(&writer->insert, type == AS_POSITION    ? "origin"
                                   : type == AS_DIRECTION ? "direction"
                                   : id == FIELD_SHADER   ? "shader"
                                   : exists               ? record_fields[id].column
                                                          : NULL);
    insert_integer(&writer->insert, change->count);
    for (enum side side = 0; side < SIDES; side++)
        write_value(writer, id, change->is_known[side] ? change->values[side] : NULL);
    insert_integer(&writer->insert, type == AS_MASK || type == AS_FLAGS);
    insert_integer(&writer->insert, !change->varies);
    write_threads(writer, change->thread, 1);
}

static void
write_changes(struct writer *writer, const struct changes *changes)
{
    struct insert *insert = &writer->insert;

    insert_into(insert, "pixlog_counts");
    keyed_for (const struct site_changes, site, &changes->sites) {
        for (enum change change = 0; change < CHANGE_KINDS; change++) {
            insert_integer(insert, site->site_key);
            insert_string(insert, change_names[change]);
            insert_integer(insert, is_difference(change));
            insert_integer(insert, change == CHANGE_HIDDEN);
            insert_integer(insert, site->counts[change]);
            insert_integer(insert, change == CHANGE_NONE ? site->rounded : 0);
            write_threads(writer, site->examples[0], site->example_count);
        }
    }
    insert_into(insert, "pixlog_inputs");
    keyed_for (const struct input_change, input, &changes->inputs) {
        insert_integer(insert, input->site_key);
        write_field(writer, input->field, &input->change);
    }
    insert_into(insert, "pixlog_results");
    keyed_for (const struct result_change, result, &changes->results) {
        insert_integer(insert, result->site_key);
        for (enum side side = 0; side < SIDES; side++) {
            struct named_object named = {.object = OTHER_OBJECTS};

            if (result->objects[side] != OTHER_OBJECTS)
                named =
                    ((const struct named_object *)changes->objects.items)[result->objects[side]];
            write_object(writer, side, result->site_key, named.structure, named.object);
        }
        write_field(writer, result->field, &result->change);
    }
}

/* With a column for each name of a change. */
static bool
make_site_table(sqlite3 *db, error_report *error)
{
    sqlite3_str *list = sqlite3_str_new(NULL);

    for (enum change change = 0; change < CHANGE_KINDS; change++) {
        if (!change || strcmp(change_names[change], change_names[change - 1]) != 0)
            sqlite3_str_appendf(list, "sum(rays * (kind = %Q)) AS %s, ", change_names[change],
                                change_names[change]);
    }

    char *columns = sql_string_finish(list, error);
    bool ok =
        columns &&
        sql_run(db, error,
                "CREATE TEMP TABLE answer_changes AS SELECT site_a, site_b, location, %s "
                "sum(rounded) AS rounded, example_threads, site_name "
                "FROM pixlog_counts JOIN pixlog_site_keys USING (key) GROUP BY key ORDER BY key",
                columns);

    sqlite3_free(columns);
    return ok;
}

bool
changes_store(const struct changes *changes, struct pixlog_analysis *const traces[SIDES],
              error_report *error)
{
    sqlite3 *db = traces[SIDE_A]->db;
    struct writer writer;

    if (!analysis_forget(traces[SIDE_A],
                         "pixlog_counts pixlog_inputs pixlog_results answer_changes", error) ||
        !sql_script(db,
                    "CREATE TEMP TABLE pixlog_counts (key INTEGER, kind, is_difference, is_hidden, "
                    "rays, rounded, example_threads);"
                    "CREATE TEMP TABLE pixlog_inputs (key INTEGER, " FIELD_COLUMNS ");"
                    "CREATE TEMP TABLE pixlog_results (key INTEGER, before, after, " FIELD_COLUMNS
                    ")",
                    error))
        return false;

    bool ok = writer_start(&writer, traces, changes->has_maps, error);

    if (ok)
        write_changes(&writer, changes);
    return writer_finish(&writer, ok, error) && make_site_table(db, error);
}

void
changes_release(struct changes *changes)
{
    keyed_release(&changes->sites);
    keyed_release(&changes->inputs);
    keyed_release(&changes->results);
    keyed_release(&changes->objects);
}
