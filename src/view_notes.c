#include "src/view_notes.h"

sqlite3_stmt *
views_select(sqlite3 *db, const char *name, error_report *error)
{
    return sql_prepare(db, error,
                       "SELECT name, sql FROM sqlite_schema WHERE type = 'view' "
                       "AND name = coalesce(%Q, name) COLLATE NOCASE",
                       name);
}

struct text
view_notes_start(sqlite3_stmt *view)
{
    struct text sql = text_of(sql_text(view, 1));

    text_take_line(&sql);
    return sql;
}

static struct text
last_word(struct text code)
{
    code = text_trim(code);
    code.length -= code.length && code.start[code.length - 1] == ',';

    size_t start = code.length;

    while (start && code.start[start - 1] != ' ')
        start--;
    return text_after(code, start);
}

bool
view_notes_take(struct text *rest, struct view_note *note)
{
    for (struct text line; rest->length && !text_starts_with(line = text_take_line(rest), ")") &&
                           !text_starts_with(line, "FROM");) {
        const char *comment = text_find(line, "--");

        if (!comment)
            continue;
        note->column = last_word((struct text){line.start, (size_t)(comment - line.start)});
        note->meaning = text_trim(text_after(line, (size_t)(comment - line.start) + 2));
        return true;
    }
    return false;
}
