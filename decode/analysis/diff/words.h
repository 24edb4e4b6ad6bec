/* Threads, values and objects, as the answers spell them. */
#ifndef PIXLOG_DIFF_WORDS_H
#define PIXLOG_DIFF_WORDS_H

#include "decode/analysis/diff/compare.h"
#include "decode/analysis/diff/instances.h"
#include "decode/base/insert.h"

/* An object is what a ray ended at: its outcome, above the instance and INSTANCE_ONLY_IN_B. */
enum { INSTANCE_BITS = 25 };

#define OTHER_OBJECTS UINT32_MAX

static inline uint32_t
object_of(const struct stored_ray *ray)
{
    return ray->word[SLOT_OUTCOME] << INSTANCE_BITS | ray->word[SLOT_INSTANCE];
}

static inline uint32_t
object_instance(uint32_t object)
{
    return object % INSTANCE_ONLY_IN_B;
}

static inline bool
object_is_hit(uint32_t object)
{
    return outcome_has_primitive(object >> INSTANCE_BITS);
}

/* Fills a table in A's connection. */
struct writer {
    struct insert insert;
    sqlite3_stmt *names[SIDES], *shaders;
    bool has_maps; /* so that B's rays have the indices of A */
};

/* Finish it even if this fails. */
bool writer_start(struct writer *writer, struct pixlog_analysis *const traces[SIDES], bool has_maps,
                  error_report *error);

/* Passes `ok` on. */
bool writer_finish(struct writer *writer, bool ok, error_report *error);

/* An instance by the name that it has on that side, if any.  `structure` is its own, or 0 if that
 * is not known. */
void write_object(struct writer *writer, enum side side, uint32_t site_key, uint32_t structure,
                  uint32_t object);

/* As --thread takes them, with spaces between. */
void write_threads(struct writer *writer, const uint32_t *threads, size_t count);

/* `words` has field_length() of them, or is NULL if the value was not recorded. */
void write_value(struct writer *writer, enum field_id id, const uint32_t *words);

#endif
