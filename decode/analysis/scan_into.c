#include <stdlib.h>

#include "decode/analysis/scan.h"

struct copies {
    ARRAY(sqlite3_value *) values;
    bool has_failed;
};

static void
copy_row(const void *shared, void *part, sqlite3_value **row)
{
    const struct insert *insert = shared;
    struct copies *copies = part;

    copies->has_failed |=
        !array_reserve(&copies->values, copies->values.count + (size_t)insert->columns);
    for (int i = 0; !copies->has_failed && i < insert->columns; i++)
        copies->has_failed =
            !(copies->values.items[copies->values.count++] = sqlite3_value_dup(row[i]));
}

static void
forget_copies(struct copies *copies)
{
    while (copies->values.count)
        sqlite3_value_free(copies->values.items[--copies->values.count]);
}

static bool
insert_copies(void *insert, void *part, error_report *error)
{
    struct copies *copies = part;

    if (copies->has_failed)
        return fail_memory(error);
    for (size_t i = 0; i < copies->values.count; i++)
        insert_value(insert, copies->values.items[i]);
    forget_copies(copies);
    return true;
}

static void
release_copies(void *part)
{
    forget_copies(part);
    free((void *)((struct copies *)part)->values.items);
}

bool
scan_into(const struct pixlog_analysis *analysis, const char *table, struct scan scan,
          error_report *error)
{
    struct insert insert = {.db = analysis->db};

    if (!sql_begin(analysis->db, error))
        return false;
    scan.scanner = (struct pixlog_scanner){&insert, sizeof(struct copies), copy_row, insert_copies,
                                           release_copies};
    insert_into(&insert, table);

    bool ok = insert.result != SQLITE_OK || scan_run(analysis, &scan, error);

    return sql_end(analysis->db, analysis_finish_insert(&insert, ok, error), error);
}
