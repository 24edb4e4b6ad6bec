/* Aligned columns.  Rows are measured a page at a time, so a column may widen in a long result. */
#include <stdlib.h>

#include "src/output/rows.h"

enum { PAGE_ROWS = 1000, GAP = 2 };

struct cell {
    size_t start, size, width;
};

struct column {
    size_t width;
    bool has_text, has_number;
};

struct table {
    sqlite3_stmt *statement;
    const char *null;
    size_t column_count;
    struct column *columns;
    struct cell *cells; /* the header's, then a page of rows */
    struct sink text;
};

static void
add_cell(struct table *table, size_t row, size_t index)
{
    struct column *column = &table->columns[index];
    struct cell cell = {.start = table->text.bytes.count};
    struct value value;

    value_read(&value, table->statement, (int)index);
    if (row == 0) {
        cell.width = sink_printable(&table->text,
                                    text_of(sqlite3_column_name(table->statement, (int)index)));
    } else if (value.type == SQLITE_TEXT || value.type == SQLITE_NULL) {
        cell.width = sink_printable(&table->text,
                                    value.type == SQLITE_TEXT ? value.text : text_of(table->null));
        column->has_text |= value.type == SQLITE_TEXT;
    } else {
        value_write_plain(&table->text, &value, "Inf");
        cell.width = table->text.bytes.count - cell.start;
        column->has_number = true;
    }
    cell.size = table->text.bytes.count - cell.start;
    column->width = max_size(column->width, cell.width);
    table->cells[row * table->column_count + index] = cell;
}

static void
print_row(const struct table *table, size_t row, struct sink *sink)
{
    size_t pending = 0; /* spaces, written only if something follows them */

    for (size_t i = 0; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];
        const struct cell *cell = &table->cells[row * table->column_count + i];
        size_t padding = column->width - cell->width;
        bool right = column->has_number && !column->has_text;

        pending += right ? padding : 0;
        if (cell->size) {
            sink_repeat(sink, ' ', pending);
            sink_write(sink, table->text.bytes.items + cell->start, cell->size);
            pending = 0;
        }
        pending += GAP + (right ? 0 : padding);
    }
    sink_string(sink, "\n");
}

static void
print_header(const struct table *table, struct sink *sink)
{
    print_row(table, 0, sink);
    for (size_t i = 0; i < table->column_count; i++) {
        sink_repeat(sink, ' ', i ? GAP : 0);
        sink_repeat(sink, '-', table->columns[i].width);
    }
    sink_string(sink, "\n");
}

static uint64_t
print_pages(struct table *table, bool even_if_empty, struct sink *sink)
{
    uint64_t count = 0;

    for (size_t rows = PAGE_ROWS; rows == PAGE_ROWS && !sink->failed;) {
        table->text.bytes.count = 0;
        for (size_t i = 0; i < table->column_count; i++)
            add_cell(table, 0, i);
        for (rows = 0; rows < PAGE_ROWS && sqlite3_step(table->statement) == SQLITE_ROW;
             rows++, count++) {
            for (size_t i = 0; i < table->column_count; i++)
                add_cell(table, rows + 1, i);
        }
        if (rows == count && (rows || even_if_empty))
            print_header(table, sink);
        for (size_t row = 1; row <= rows; row++)
            print_row(table, row, sink);
    }
    return count;
}

static uint64_t
print_table(sqlite3_stmt *statement, const char *null, bool even_if_empty, struct sink *sink)
{
    size_t columns = (size_t)sqlite3_column_count(statement);
    struct table table = {
        .statement = statement,
        .null = null,
        .column_count = columns,
        .columns = calloc(columns + 1, sizeof *table.columns),
        .cells = calloc((PAGE_ROWS + 1) * (columns + 1), sizeof *table.cells),
    };
    uint64_t count = 0;

    if (table.columns && table.cells)
        count = print_pages(&table, even_if_empty, sink);
    else
        sink->failed = !fail_memory(&sink->error);
    sink->failed |= !sink_finish(&table.text, true, &sink->error);
    free(table.columns);
    free(table.cells);
    return count;
}

uint64_t
rows_table(struct rows rows, struct sink *sink)
{
    return print_table(rows.statement, "NULL", true, sink);
}

uint64_t
rows_report(struct rows rows, struct sink *sink)
{
    return print_table(rows.statement, "-", false, sink);
}
