#include "decode/base/insert.h"

void
insert_into(struct insert *insert, const char *table)
{
    char sql[512];

    if (insert_finish(insert) != SQLITE_OK)
        return;
    sqlite3_snprintf(sizeof sql, sql, "SELECT * FROM %s", table);
    insert->result = sqlite3_prepare_v2(insert->db, sql, -1, &insert->statement, NULL);
    insert->columns = sqlite3_column_count(insert->statement);
    if (insert_finish(insert) != SQLITE_OK)
        return;

    sqlite3_str *text = sqlite3_str_new(insert->db);

    sqlite3_str_appendf(text, "INSERT OR IGNORE INTO %s VALUES (", table);
    for (int i = 1; i <= insert->columns; i++)
        sqlite3_str_appendall(text, i < insert->columns ? "?," : "?)");
    insert->result = sqlite3_str_errcode(text);
    if (insert->result == SQLITE_OK)
        insert->result =
            sqlite3_prepare_v2(insert->db, sqlite3_str_value(text), -1, &insert->statement, NULL);
    sqlite3_free(sqlite3_str_finish(text));
}

static void
advance(struct insert *insert, int bind_result)
{
    if (insert->result == SQLITE_OK)
        insert->result = bind_result;
    if (insert->result != SQLITE_OK || ++insert->column < insert->columns)
        return;
    insert->column = 0;
    sqlite3_step(insert->statement);
    insert->result = sqlite3_reset(insert->statement);
}

static void
insert_null(struct insert *insert)
{
    advance(insert, sqlite3_bind_null(insert->statement, insert->column + 1));
}

void
insert_integer(struct insert *insert, int64_t value)
{
    advance(insert, sqlite3_bind_int64(insert->statement, insert->column + 1, value));
}

void
insert_integer_if(struct insert *insert, bool known, int64_t value)
{
    if (known)
        insert_integer(insert, value);
    else
        insert_null(insert);
}

void
insert_real_if(struct insert *insert, bool known, double value)
{
    if (known)
        advance(insert, sqlite3_bind_double(insert->statement, insert->column + 1, value));
    else
        insert_null(insert);
}

void
insert_word(struct insert *insert, const char *word)
{
    advance(insert,
            sqlite3_bind_text(insert->statement, insert->column + 1, word, -1, SQLITE_STATIC));
}

void
insert_text(struct insert *insert, struct text text)
{
    if (!text.length) {
        insert_word(insert, text.start ? "" : NULL);
        return;
    }

    sqlite3_str *clean = sqlite3_str_new(insert->db);

    while (text.length) {
        uint32_t code_point;
        size_t length = text.start[0] ? text_decode(text, &code_point) : 0;

        if (length)
            sqlite3_str_append(clean, text.start, (int)length);
        else
            sqlite3_str_appendf(clean, "\\x%02X", (unsigned char)text.start[0]);
        text = text_after(text, length ? length : 1);
    }

    char *string = sqlite3_str_finish(clean);

    advance(insert, string ? sqlite3_bind_text(insert->statement, insert->column + 1, string, -1,
                                               sqlite3_free)
                           : SQLITE_NOMEM);
}

void
insert_string(struct insert *insert, const char *string)
{
    insert_text(insert, text_of(string));
}

void
insert_value(struct insert *insert, const sqlite3_value *value)
{
    advance(insert, sqlite3_bind_value(insert->statement, insert->column + 1, value));
}

void
insert_blob(struct insert *insert, const void *bytes, size_t size)
{
    advance(insert,
            sqlite3_bind_blob64(insert->statement, insert->column + 1, bytes, size, SQLITE_STATIC));
}

int
insert_finish(struct insert *insert)
{
    sqlite3_finalize(insert->statement);
    insert->statement = NULL;
    return insert->result;
}
