#include "src/names.h"

#include <csv.h>
#include <stdlib.h>
#include <string.h>

#include "decode/base/bytes.h"
#include "decode/base/os.h"

enum column { INSTANCE, INSTANCE_ID, FRAME, GEOMETRY, NAME, COLUMNS };
enum { MAX_FIELDS = 64, MAX_INDEX = (1 << 24) - 1, SEARCH_BYTES = 1 << 16, ABSENT = MAX_FIELDS };

struct reader {
    name_list *names; /* NULL while looking for the first row that makes sense */
    const char *path;
    error_report *error;
    bool failed;
    int ending; /* of the row before */

    size_t row, field_count;
    size_t starts[MAX_FIELDS + 1]; /* in `bytes` */
    ARRAY(char) bytes;

    size_t first_row; /* the header, or the first of the names; 0 if not found yet */
    bool has_header;
    size_t fields[COLUMNS], width;
    size_t other_fields[MAX_FIELDS]; /* one for each of the list's headings */
};

static struct text
field(const struct reader *reader, size_t index)
{
    if (index >= reader->field_count)
        return (struct text){"", 0};
    return text_trim((struct text){reader->bytes.items + reader->starts[index],
                                   reader->starts[index + 1] - reader->starts[index]});
}

static void
add_field(void *bytes, size_t size, void *data)
{
    struct reader *reader = data;

    if (reader->failed || reader->field_count == MAX_FIELDS)
        return;
    if (!array_reserve(&reader->bytes, reader->bytes.count + size + 1)) {
        reader->failed = !fail_memory(reader->error);
        return;
    }
    if (size)
        memcpy(reader->bytes.items + reader->bytes.count, bytes, size);
    reader->starts[++reader->field_count] = reader->bytes.count += size;
}

/* "Instance Index", "instance_index" and "INSTANCE" are one heading. */
static enum column
column_of(struct text heading)
{
    static const char *const known[COLUMNS][2] = {{"instance", "instanceindex"},
                                                  {"instanceid", "customindex"},
                                                  {"frame", "frame"},
                                                  {"geometry", "geometryindex"},
                                                  {"name", "label"}};
    char letters[16];
    size_t count = 0;

    for (size_t i = 0; i < heading.length && count < sizeof letters; i++) {
        if (!strchr(" _-#", heading.start[i]))
            letters[count++] = heading.start[i];
    }
    for (enum column column = 0; column < COLUMNS; column++) {
        if (text_is((struct text){letters, count}, known[column][0]) ||
            text_is((struct text){letters, count}, known[column][1]))
            return column;
    }
    return COLUMNS;
}

/* A cell that is formatted as a decimal is saved as "3.0" or "3,00"; "3,000" could be 3000. */
static bool
read_index(struct text text, uint32_t *index)
{
    size_t zeros = 0;
    uint64_t number = 0;

    while (zeros < text.length && text.start[text.length - 1 - zeros] == '0')
        zeros++;
    if (zeros && zeros < 3 && zeros < text.length &&
        strchr(".,", text.start[text.length - 1 - zeros]))
        text.length -= zeros + 1;

    bool ok = text_to_number(text, MAX_INDEX, &number);

    *index = (uint32_t)number;
    return ok;
}

static size_t
used_fields(const struct reader *reader)
{
    size_t count = reader->field_count;

    while (count && !field(reader, count - 1).length)
        count--;
    return count;
}

static void
look_for_start(struct reader *reader)
{
    size_t fields[COLUMNS + 1] = {ABSENT, ABSENT, ABSENT, ABSENT, ABSENT},
                            count = used_fields(reader);
    uint32_t index;

    for (size_t i = count; i-- > 0;)
        fields[column_of(field(reader, i))] = i;
    if (!reader->has_header && (fields[INSTANCE] != ABSENT || fields[INSTANCE_ID] != ABSENT) &&
        fields[NAME] != ABSENT) {
        reader->has_header = true;
        reader->first_row = reader->row;
        reader->width = reader->field_count;
        memcpy(reader->fields, fields, sizeof reader->fields);
    } else if (!reader->first_row && count >= 2 && !reader->width) {
        /* Without a header, the first row that has several cells must be names. */
        bool has_geometry =
            count == 3 && (!field(reader, 1).length || read_index(field(reader, 1), &index));

        reader->width = count;
        if (read_index(field(reader, 0), &index) && (count == 2 || has_geometry))
            reader->first_row = reader->row;
        reader->fields[INSTANCE] = 0;
        reader->fields[INSTANCE_ID] = reader->fields[FRAME] = ABSENT;
        reader->fields[GEOMETRY] = has_geometry ? 1 : ABSENT;
        reader->fields[NAME] = count - 1;
    }
}

static bool
is_utf8(struct text text)
{
    uint32_t code_point = 1;

    for (size_t length = 1; length && code_point && text.length; text = text_after(text, length))
        length = text_decode(text, &code_point);
    return !text.length && code_point;
}

static char *
copy_text(struct text text)
{
    char *copy = calloc(1, text.length + 1);

    return copy ? memcpy(copy, text.start, text.length) : NULL;
}

static bool
add_headings(struct reader *reader)
{
    for (size_t i = 0; i < reader->field_count; i++) {
        bool is_other = field(reader, i).length;

        for (enum column column = 0; column < COLUMNS; column++)
            is_other &= reader->fields[column] != i;
        if (!is_other)
            continue;

        char *heading = copy_text(field(reader, i));

        reader->other_fields[reader->names->headings.count] = i;
        if (!heading || !array_push(&reader->names->headings, heading)) {
            free(heading);
            return fail_memory(reader->error);
        }
    }
    return true;
}

/* Whatever has been copied is the list's to free. */
static bool
keep_row(struct reader *reader, struct name_row row, struct text name)
{
    name_list *names = reader->names;

    if (!array_push(&names->rows, row))
        return false;

    struct name_row *kept = &names->rows.items[names->rows.count - 1];
    char **cells = names->headings.count ? calloc(names->headings.count, sizeof *cells) : NULL;
    bool ok = (kept->name.name = copy_text(name)) && (cells || !names->headings.count);

    kept->detail.cells = (const char *const *)cells;
    for (size_t i = 0; ok && i < names->headings.count; i++) {
        struct text cell = field(reader, reader->other_fields[i]);

        ok = !cell.length || (cells[i] = copy_text(cell));
    }
    return ok;
}

/* A row that has an index goes by that, even if it has an ID too. */
static bool
add_name(struct reader *reader)
{
    bool is_id =
        !field(reader, reader->fields[INSTANCE]).length && reader->fields[INSTANCE_ID] != ABSENT;
    struct text instance = field(reader, reader->fields[is_id ? INSTANCE_ID : INSTANCE]),
                geometry = field(reader, reader->fields[GEOMETRY]),
                frame = field(reader, reader->fields[FRAME]),
                text = field(reader, reader->fields[NAME]);
    struct name_row row = {.name.geometry = PIXLOG_WHOLE_INSTANCE, .detail.is_instance_id = is_id};
    const char *fault = NULL;

    if (used_fields(reader) > reader->width)
        fault = "has more cells than the first; put quotes around a name that has the separator";
    else if (!instance.length && !geometry.length && !text.length)
        return true;
    else if (!read_index(instance, &row.name.instance))
        fault = is_id ? "needs an instance ID from 0 to 16777215"
                      : "needs an instance index from 0 to 16777215";
    else if (geometry.length && !read_index(geometry, &row.name.geometry))
        fault = "needs a geometry index from 0 to 16777215, or none";
    else if (frame.length && !(read_index(frame, &row.detail.frame) && row.detail.frame))
        fault = "needs a frame from 1 to 16777215, or none";
    else if (!is_utf8(text))
        fault = "is not UTF-8; save the file as \"CSV UTF-8\"";
    if (fault)
        return fail(reader->error, MALFORMED, "%s: row %zu %s", reader->path, reader->row, fault);
    return !text.length || keep_row(reader, row, text) || fail_memory(reader->error);
}

static void
end_row(int ending, void *data)
{
    struct reader *reader = data;

    /* Rows are counted as a spreadsheet shows them: empty ones too, and CRLF as one ending. */
    reader->row += reader->field_count || ending != '\n' || reader->ending != '\r';
    reader->ending = ending;
    if (!reader->failed && !reader->names)
        look_for_start(reader);
    else if (!reader->failed && reader->field_count &&
             reader->row >= reader->first_row + reader->has_header)
        reader->failed = !add_name(reader);
    else if (!reader->failed && reader->has_header && reader->row == reader->first_row &&
             reader->field_count)
        reader->failed = !add_headings(reader);
    reader->field_count = reader->bytes.count = 0;
}

static bool
run_parser(struct reader *reader, struct text text, char separator)
{
    struct csv_parser parser;
    size_t size = text.length;

    csv_init(&parser, CSV_REPALL_NL);
    csv_set_delim(&parser, (unsigned char)separator);
    csv_set_blk_size(&parser, size / 8 + 256);
    reader->ending = 0;
    reader->row = reader->field_count = reader->bytes.count = 0;

    bool parsed = csv_parse(&parser, text.start, size, add_field, end_row, reader) == size &&
                  csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI) == 0 &&
                  csv_fini(&parser, add_field, end_row, reader) == 0;

    csv_free(&parser);
    free(reader->bytes.items);
    memset(&reader->bytes, 0, sizeof reader->bytes);
    return !reader->failed &&
           (parsed || !reader->names ||
            fail(reader->error, MALFORMED, "%s: row %zu opens a quote that is never closed",
                 reader->path, reader->row + 1));
}

static int
compare_rows(const void *left, const void *right)
{
    const struct name_row *a = left, *b = right;
    const uint32_t keys[][2] = {{a->detail.is_instance_id, b->detail.is_instance_id},
                                {a->name.instance, b->name.instance},
                                {a->name.geometry, b->name.geometry},
                                {a->detail.frame, b->detail.frame}};

    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (keys[i][0] != keys[i][1])
            return keys[i][0] > keys[i][1] ? 1 : -1;
    }
    return 0;
}

static bool
check_repeats(name_list *names, const char *path, error_report *error)
{
    if (!names->rows.count)
        return fail(error, MALFORMED, "%s: has no names", path);
    qsort(names->rows.items, names->rows.count, sizeof *names->rows.items, compare_rows);
    for (const struct name_row *row = names->rows.items + 1;
         row < names->rows.items + names->rows.count; row++) {
        if (compare_rows(row - 1, row) == 0 && strcmp(row[-1].name.name, row->name.name) != 0)
            return fail(error, MALFORMED, "%s: %sinstance %s%u is both \"%.200s\" and \"%.200s\"",
                        path, row->name.geometry == PIXLOG_WHOLE_INSTANCE ? "" : "a geometry of ",
                        row->detail.is_instance_id ? "ID " : "", row->name.instance,
                        row[-1].name.name, row->name.name);
    }
    return true;
}

static bool
split_rows(name_list *names, error_report *error)
{
    names->items = calloc(names->rows.count, sizeof *names->items);
    names->details = calloc(names->rows.count, sizeof *names->details);
    if (!names->items || !names->details)
        return fail_memory(error);
    array_for (const struct name_row, row, &names->rows) {
        names->items[names->count] = row->name;
        names->details[names->count++] = row->detail;
    }
    return true;
}

bool
names_parse(name_list *names, struct text text, const char *path, error_report *error)
{
    struct reader best = {0};
    char separator = 0;

    if (text_is_utf16(text))
        return fail(error, MALFORMED, "%s: is UTF-16 text; save it as \"CSV UTF-8\"", path);
    if (text_starts_with(text, "PK\3\4"))
        return fail(error, MALFORMED, "%s: is a workbook; save it as \"CSV UTF-8\"", path);
    if (text_starts_with(text, "\xEF\xBB\xBF"))
        text = text_after(text, 3);
    for (const char *tried = ",;\t|"; *tried; tried++) {
        struct reader reader = {.path = path, .error = error};

        if (!run_parser(&reader, (struct text){text.start, min_size(text.length, SEARCH_BYTES)},
                        *tried))
            return false;
        if (reader.first_row && (!separator || reader.has_header > best.has_header)) {
            best = reader;
            separator = *tried;
        }
    }
    if (!separator)
        return fail(error, MALFORMED,
                    "%s: needs a row of headings: instance or instance_id, name and, if you like, "
                    "geometry and frame",
                    path);
    best.names = names;
    return run_parser(&best, text, separator) && check_repeats(names, path, error) &&
           split_rows(names, error);
}

bool
names_read(name_list *names, const char *path, error_report *error)
{
    size_t size;
    char *text = os_read_all(path, NAMES_MAX_BYTES, &size, error);
    bool ok = text && names_parse(names, (struct text){text, size}, path, error);

    free(text);
    return ok;
}

void
names_release(name_list *names)
{
    array_for (struct name_row, row, &names->rows) {
        for (size_t i = 0; row->detail.cells && i < names->headings.count; i++)
            free((char *)row->detail.cells[i]);
        free((void *)row->detail.cells);
        free((char *)row->name.name);
    }
    array_for (char *, heading, &names->headings)
        free(*heading);
    free(names->headings.items);
    free(names->rows.items);
    free(names->details);
    free(names->items);
}

void
names_give(const name_list *names, struct pixlog_decode_options *options)
{
    options->names = names->items;
    options->name_count = names->count;
    options->name_details = names->details;
    options->name_headings =
        (struct pixlog_paths){(const char *const *)names->headings.items, names->headings.count};
}
