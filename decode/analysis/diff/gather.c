#include "decode/analysis/diff/gather.h"

bool
gather_rows(sqlite3_stmt *rows, sqlite3 *db, const char *table, error_report *error)
{
    static const char parameters[] = "?,?,?,?,?,?,?,?,?,?,?,?";
    int columns = sqlite3_column_count(rows);
    sqlite3_stmt *insert = rows ? sql_prepare(db, error, "INSERT INTO %s VALUES (%.*s)", table,
                                              2 * columns - 1, parameters)
                                : NULL;
    bool ok = insert;

    while (ok && sql_next(rows)) {
        for (int i = 0; ok && i < columns; i++)
            ok = sqlite3_bind_value(insert, i + 1, sqlite3_column_value(rows, i)) == SQLITE_OK;
        ok = (ok && sqlite3_step(insert) == SQLITE_DONE) || sql_fail(db, error);
        sqlite3_reset(insert);
    }
    sqlite3_finalize(insert);
    return sql_finish(rows, error) && ok;
}
