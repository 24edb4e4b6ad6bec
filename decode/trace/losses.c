#include "decode/trace/losses.h"

#include "decode/trace/views.h"

bool
losses_choose(sqlite3 *db, const char *sites, const char *segments, error_report *error)
{
    return sql_script(db,
                      "DROP VIEW IF EXISTS temp.chosen_sites;"
                      "DROP VIEW IF EXISTS temp.chosen_segments",
                      error) &&
           sql_run(db, error,
                   "CREATE TEMP VIEW chosen_sites AS SELECT *, id AS site_id FROM sites WHERE %s",
                   sites) &&
           sql_run(db, error,
                   "CREATE TEMP VIEW chosen_segments AS SELECT *, id AS segment_id FROM segments "
                   "WHERE %s",
                   segments);
}

bool
losses_find(sqlite3 *db, struct traits traits, const char *sites, const char *segments,
            error_report *error)
{
    return sql_script(db,
                      "DROP TABLE IF EXISTS temp.answer_losses;"
                      "CREATE TEMP TABLE answer_losses (name, kind, value, meaning, remedy)",
                      error) &&
           (traits.lacks_nothing || (losses_choose(db, sites, segments, error) &&
                                     schema_run(db, "analysis/losses", error)));
}
