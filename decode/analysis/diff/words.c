#include "decode/analysis/diff/words.h"

#include <stdio.h>

#include "decode/base/number.h"

enum { TEXT_SIZE = 4 * NUMBER_MAX_LENGTH };

#define NAME_THROUGHOUT "(SELECT name FROM names WHERE instance = ?1 AND geometry IS NULL)"

static const char name_sql[] = "SELECT coalesce(" NAME_THROUGHOUT ", 'instance ' || ?1)";

/* Or else its name in structure ?3; or with 0 its one name in all that a site, or with NULL any,
 * traced. */
static const char name_at_site_sql[] =
    "SELECT coalesce(" NAME_THROUGHOUT
    ", (SELECT iif(count(name) = count(*) AND min(name) = max(name), min(name), NULL) "
    "FROM instances WHERE instance = ?1 AND structure_id IN (SELECT ?3 UNION ALL "
    "SELECT structure_id FROM site_structures WHERE NOT ?3 AND site_id = coalesce(?2, site_id))), "
    "'instance ' || ?1)";

bool
writer_start(struct writer *writer, struct pixlog_analysis *const traces[SIDES], bool has_maps,
             error_report *error)
{
    *writer = (struct writer){.insert.db = traces[SIDE_A]->db, .has_maps = has_maps};
    for (enum side side = 0; side < SIDES; side++) {
        writer->names[side] =
            sql_prepare(traces[side]->db, error, "%s", has_maps ? name_at_site_sql : name_sql);
        if (!writer->names[side])
            return false;
    }
    writer->shaders =
        sql_prepare(traces[SIDE_A]->db, error, "SELECT name FROM pixlog_shader_keys WHERE key = ?");
    return writer->shaders;
}

bool
writer_finish(struct writer *writer, bool ok, error_report *error)
{
    sqlite3_finalize(writer->names[SIDE_A]);
    sqlite3_finalize(writer->names[SIDE_B]);
    sqlite3_finalize(writer->shaders);
    return analysis_finish_insert(&writer->insert, ok, error);
}

static void
write_name(struct writer *writer, sqlite3_stmt *names, uint32_t key)
{
    sqlite3_bind_int64(names, 1, key);
    insert_string(&writer->insert, sql_next(names) ? sql_text(names, 0) : NULL);

    int result = sqlite3_reset(names);

    if (writer->insert.result == SQLITE_OK)
        writer->insert.result = result;
}

void
write_object(struct writer *writer, enum side side, uint32_t site_key, uint32_t structure,
             uint32_t object)
{
    uint32_t outcome = object >> INSTANCE_BITS;
    sqlite3_stmt *names = writer->names[!writer->has_maps             ? side
                                        : object & INSTANCE_ONLY_IN_B ? SIDE_B
                                                                      : SIDE_A];

    if (!object_is_hit(object)) {
        insert_string(&writer->insert, outcome == OUTCOME_HIT  ? "an unlogged object"
                                       : outcome < OUTCOME_HIT ? outcome_words[outcome]
                                                               : "others");
        return;
    }
    if (writer->has_maps)
        sqlite3_bind_int64(names, 3, structure);
    if (writer->has_maps && names == writer->names[SIDE_A])
        sqlite3_bind_int64(names, 2, site_key);
    write_name(writer, names, object_instance(object));
}

void
write_threads(struct writer *writer, const uint32_t *threads, size_t count)
{
    char text[TEXT_SIZE] = "";

    for (const uint32_t *at = threads; at < threads + 3 * count; at += 3)
        sqlite3_snprintf((int)(sizeof text - strlen(text)), text + strlen(text),
                         at[2] ? "%s%u,%u,%u" : "%s%u,%u", at == threads ? "" : " ", at[0], at[1],
                         at[2]);
    insert_string(&writer->insert, count ? text : NULL);
}

static const char *
word_for(enum field_id id, uint32_t value)
{
    const char *const *word = field_words(id);

    for (; word && *word && value; value--)
        word++;
    return word ? *word : NULL;
}

static void
write_floats(struct insert *insert, const uint32_t *words, unsigned length)
{
    char text[TEXT_SIZE], *end = text;

    for (unsigned i = 0; i < length; i++) {
        float value = float_from_bits(words[i]);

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

void
write_value(struct writer *writer, enum field_id id, const uint32_t *words)
{
    if (!words)
        insert_string(&writer->insert, NULL);
    else if (id == FIELD_SHADER)
        write_name(writer, writer->shaders, *words);
    else if (word_for(id, *words))
        insert_string(&writer->insert, word_for(id, *words));
    else if (!field_is_float(id))
        insert_integer(&writer->insert, *words);
    else if (field_length(id) == 1 && !isnan(float_from_bits(*words)))
        insert_real_if(&writer->insert, true, decimal_of_float(float_from_bits(*words)));
    else
        write_floats(&writer->insert, words, field_length(id));
}
