#include "decode/analysis/diff/changes.h"

#include <stdio.h>

#include "decode/base/insert.h"
#include "decode/base/number.h"

enum {
    EXAMPLES = 3,
    MOST_RESULTS = 1 << 17,
    INSTANCE_BITS = 24,
    TEXT_SIZE = 4 * NUMBER_MAX_LENGTH
};

#define ANY_OBJECT UINT32_MAX

struct site_changes {
    uint32_t site_key, unused[2];
    uint32_t counts[CHANGE_KINDS];
    uint32_t example_count, examples[EXAMPLES][3];
};

struct input_change {
    uint32_t site_key, field, unused;
    uint32_t count;
    bool varies; /* not all went from the example's value to the example's */
    struct stored_ray example[SIDES];
};

struct result_change {
    uint32_t site_key : 24, field : 8; /* what differs, if the object does not; else FIELD_COUNT */
    uint32_t objects[SIDES];           /* the outcome above the instance */
    uint32_t count, example[3];
};

static const struct pixlog_swatch swatches[CHANGE_KINDS + 1] = {
    {"same", 0x4A6078},       {"not logged", 0x9A9A80}, {"lost", 0xE0E0C8},
    {"candidates", 0x56B4E9}, {"result", 0xF03C28},     {"ray", 0xFFE066},
    {"only in A", 0xB070F0},  {"only in B", 0x30D090}};

const struct pixlog_subject *
pixlog_diff_subject(void)
{
    static const struct pixlog_subject subject = {
        "change", "the greatest change of its rays", NULL, PIXLOG_SCALE_SWATCHES, PIXLOG_MAX, NULL,
        swatches};

    return &subject;
}

static bool
count_input(struct changes *changes, const struct match *match, enum field_id id)
{
    bool is_new;
    struct input_change *input =
        keyed_get(&changes->inputs, sizeof *input, (uint32_t[]){match->site_key, id, 0}, &is_new);

    if (!input)
        return false;
    for (enum side side = 0; side < SIDES; side++) {
        if (is_new)
            input->example[side] = *match->rays[side];
        input->varies |= memcmp(&input->example[side].word[field_slots[id]],
                                &match->rays[side]->word[field_slots[id]],
                                field_length(id) * sizeof(uint32_t)) != 0;
    }
    input->count++;
    return true;
}

/* Another ray hits at another distance, which is no news. */
static enum field_id
first_notable_result(const struct match *match)
{
    enum field_id first = FIELD_COUNT;

    for (enum field_id id = FIELD_COUNT; id-- > 0;) {
        if (field_has_slot(id) && match->results >> field_slots[id] & 1 &&
            (!field_is_float(id) || (first == FIELD_COUNT && !match->inputs)))
            first = id;
    }
    return first;
}

static bool
count_result(struct changes *changes, const struct match *match)
{
    struct result_change key = {.site_key = match->site_key & 0xFFFFFF, .field = FIELD_COUNT},
                         *result;
    bool is_new;

    for (enum side side = 0; side < SIDES; side++)
        key.objects[side] = match->rays[side]->word[SLOT_OUTCOME] << INSTANCE_BITS |
                            match->rays[side]->word[SLOT_INSTANCE];
    if (key.objects[SIDE_A] == key.objects[SIDE_B] &&
        (key.field = (uint8_t)first_notable_result(match)) == FIELD_COUNT)
        return true;
    if (changes->results.count >= MOST_RESULTS &&
        !*keyed_slot(&changes->results, sizeof key, &key)) {
        key.objects[SIDE_A] = key.objects[SIDE_B] = ANY_OBJECT;
        key.field = FIELD_COUNT;
    }
    if (!(result = keyed_get(&changes->results, sizeof key, &key, &is_new)))
        return false;
    if (!result->count++)
        memcpy(result->example, &match->rays[SIDE_A]->word[SLOT_X], sizeof result->example);
    return true;
}

bool
changes_add(struct changes *changes, const struct match *match, error_report *error)
{
    const uint32_t *thread = &match->rays[!match->rays[SIDE_A]]->word[SLOT_X];
    bool is_new;
    struct site_changes *site =
        keyed_get(&changes->sites, sizeof *site, (uint32_t[]){match->site_key, 0, 0}, &is_new);
    bool ok = site && (!match->results || count_result(changes, match));

    for (enum field_id id = 0; ok && match->inputs && id < FIELD_COUNT; id++)
        ok = !field_has_slot(id) || !(match->inputs >> field_slots[id] & 1) ||
             count_input(changes, match, id);
    if (!ok)
        return fail_memory(error);
    site->counts[match->change]++;
    if (match->change > CHANGE_LOST && site->example_count < EXAMPLES &&
        (!site->example_count ||
         memcmp(site->examples[site->example_count - 1], thread, sizeof site->examples[0]) != 0))
        memcpy(site->examples[site->example_count++], thread, sizeof site->examples[0]);
    return !changes->grid ||
           grid_add(changes->grid,
                    &(struct pixlog_cell){{thread[0], thread[1], thread[2]}, 0, {match->change}},
                    error);
}

/* As --thread takes them, with spaces between. */
static void
insert_threads(struct insert *insert, const uint32_t *threads, size_t count)
{
    char text[TEXT_SIZE] = "";

    for (const uint32_t *at = threads; at < threads + 3 * count; at += 3)
        sqlite3_snprintf((int)(sizeof text - strlen(text)), text + strlen(text),
                         at[2] ? "%s%u,%u,%u" : "%s%u,%u", at == threads ? "" : " ", at[0], at[1],
                         at[2]);
    insert_string(insert, count ? text : NULL);
}

static void
insert_value(struct insert *insert, const struct stored_ray *ray, enum field_id id)
{
    const uint32_t *word = &ray->word[field_slots[id]];
    unsigned length = field_length(id);
    char text[TEXT_SIZE], *end = text;

    if (!field_is_float(id) || !ray_has(ray, field_slots[id])) {
        insert_integer_if(insert, ray_has(ray, field_slots[id]), *word);
        return;
    }
    if (length == 1 && !isnan(float_from_bits(*word))) {
        insert_real_if(insert, true, decimal_of_float(float_from_bits(*word)));
        return;
    }
    for (unsigned i = 0; i < length; i++) {
        float value = float_from_bits(word[i]);

        end += snprintf(end, 3, "%s", i ? ", " : length > 1 ? "(" : "");
        end += isfinite(value) ? (int)number_float(end, value)
                               : snprintf(end, 5,
                                          isnan(value) ? "NaN"
                                          : value < 0  ? "-Inf"
                                                       : "Inf");
    }
    snprintf(end, 2, "%s", length > 1 ? ")" : "");
    insert_string(insert, text);
}

static void
insert_input(struct insert *insert, const struct input_change *input)
{
    const struct field *field = &record_fields[input->field];

    insert_integer(insert, input->site_key);
    insert_string(insert, field->type == AS_POSITION    ? "origin"
                          : field->type == AS_DIRECTION ? "direction"
                                                        : field->column);
    insert_integer(insert, input->count);
    insert_value(insert, &input->example[SIDE_A], input->field);
    insert_value(insert, &input->example[SIDE_B], input->field);
    insert_integer(insert, !input->varies);
    insert_threads(insert, &input->example[SIDE_A].word[SLOT_X], 1);
}

/* An instance by its name, if it has one. */
static bool
insert_object(struct insert *insert, sqlite3_stmt *names, uint32_t object, error_report *error)
{
    uint32_t outcome = object >> INSTANCE_BITS;

    if (outcome != OUTCOME_TRIANGLE && outcome != OUTCOME_PROCEDURAL) {
        insert_string(insert, outcome <= OUTCOME_UNKNOWN ? outcome_words[outcome] : "others");
        return true;
    }
    sqlite3_bind_int64(names, 1, object % (1 << INSTANCE_BITS));
    insert_string(insert, sql_next(names) ? sql_text(names, 0) : NULL);
    return sqlite3_reset(names) == SQLITE_OK || sql_fail(sqlite3_db_handle(names), error);
}

static bool
insert_results(struct insert *insert, const struct changes *changes,
               struct pixlog_analysis *const traces[SIDES], error_report *error)
{
    static const char name_sql[] = "SELECT coalesce((SELECT name FROM names WHERE instance = ?1 "
                                   "AND geometry IS NULL), 'instance ' || ?1)";
    sqlite3_stmt *names[SIDES] = {sql_prepare(traces[SIDE_A]->db, error, name_sql), NULL};
    bool ok = names[SIDE_A] && (names[SIDE_B] = sql_prepare(traces[SIDE_B]->db, error, name_sql));

    keyed_for (const struct result_change, result, &changes->results) {
        insert_integer(insert, result->site_key);
        ok = ok && insert_object(insert, names[SIDE_A], result->objects[SIDE_A], error) &&
             insert_object(insert, names[SIDE_B], result->objects[SIDE_B], error);
        insert_string(insert,
                      result->field < FIELD_COUNT ? record_fields[result->field].column : NULL);
        insert_integer(insert, result->count);
        insert_threads(insert, result->example, 1);
    }
    sqlite3_finalize(names[SIDE_A]);
    sqlite3_finalize(names[SIDE_B]);
    return ok;
}

bool
changes_store(const struct changes *changes, struct pixlog_analysis *const traces[SIDES],
              error_report *error)
{
    struct insert insert = {.db = traces[SIDE_A]->db};

    if (!analysis_forget(traces[SIDE_A], "pixlog_changes pixlog_inputs pixlog_results", error) ||
        !sql_script(insert.db,
                    "CREATE TEMP TABLE pixlog_changes (key, same, skipped, lost, candidates, "
                    "result, ray, only_a, only_b, example_threads);"
                    "CREATE TEMP TABLE pixlog_inputs (key, input, rays, before, after, all_alike, "
                    "example_thread);"
                    "CREATE TEMP TABLE pixlog_results (key, before, after, differs_in, rays, "
                    "example_thread)",
                    error))
        return false;
    insert_into(&insert, "pixlog_changes");
    keyed_for (const struct site_changes, site, &changes->sites) {
        insert_integer(&insert, site->site_key);
        for (enum change change = 0; change < CHANGE_KINDS; change++)
            insert_integer(&insert, site->counts[change]);
        insert_threads(&insert, site->examples[0], site->example_count);
    }
    insert_into(&insert, "pixlog_inputs");
    keyed_for (const struct input_change, input, &changes->inputs)
        insert_input(&insert, input);
    insert_into(&insert, "pixlog_results");

    bool ok = insert_results(&insert, changes, traces, error);

    return (insert_finish(&insert) == SQLITE_OK ||
            fail(error, SYSTEM, "%s: cannot keep the changes: %s", traces[SIDE_A]->path,
                 sqlite3_errstr(insert.result))) &&
           ok;
}

void
changes_release(struct changes *changes)
{
    keyed_release(&changes->sites);
    keyed_release(&changes->inputs);
    keyed_release(&changes->results);
}
