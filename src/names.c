#include "src/names.h"

#include <csv.h>
#include <stdlib.h>
#include <string.h>

#include "decode/base/bytes.h"
#include "decode/base/os.h"

enum column { INSTANCE, GEOMETRY, NAME, COLUMNS };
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
    static const char *const known[COLUMNS][2] = {
        {"instance", "instanceindex"}, {"geometry", "geometryindex"}, {"name", "label"}};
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
    size_t fields[COLUMNS + 1] = {ABSENT, ABSENT, ABSENT}, count = used_fields(reader);
    uint32_t index;

    for (size_t i = count; i-- > 0;)
        fields[column_of(field(reader, i))] = i;
    if (!reader->has_header && fields[INSTANCE] != ABSENT && fields[NAME] != ABSENT) {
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

static bool
add_name(struct reader *reader)
{
    struct text instance = field(reader, reader->fields[INSTANCE]),
                geometry = field(reader, reader->fields[GEOMETRY]),
                text = field(reader, reader->fields[NAME]);
    struct pixlog_name name = {.geometry = PIXLOG_WHOLE_INSTANCE};
    const char *fault = NULL;

    if (used_fields(reader) > reader->width)
        fault = "has more cells than the first; put quotes around a name that has the separator";
    else if (!instance.length && !geometry.length && !text.length)
        return true;
    else if (!read_index(instance, &name.instance))
        fault = "needs an instance index from 0 to 16777215";
    else if (geometry.length && !read_index(geometry, &name.geometry))
        fault = "needs a geometry index from 0 to 16777215, or none";
    else if (!is_utf8(text))
        fault = "is not UTF-8; save the file as \"CSV UTF-8\"";
    if (fault)
        return fail(reader->error, MALFORMED, "%s: row %zu %s", reader->path, reader->row, fault);
    if (!text.length)
        return true;

    char *copy = calloc(1, text.length + 1);

    if (copy && array_reserve(reader->names, reader->names->count + 1)) {
        name.name = memcpy(copy, text.start, text.length);
        reader->names->items[reader->names->count++] = name;
        return true;
    }
    free(copy);
    return fail_memory(reader->error);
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
compare_names(const void *left, const void *right)
{
    const struct pixlog_name *a = left, *b = right;

    if (a->instance != b->instance)
        return a->instance > b->instance ? 1 : -1;
    return (a->geometry > b->geometry) - (a->geometry < b->geometry);
}

static bool
check_repeats(name_list *names, const char *path, error_report *error)
{
    if (!names->count)
        return fail(error, MALFORMED, "%s: has no names", path);
    qsort(names->items, names->count, sizeof *names->items, compare_names);
    for (const struct pixlog_name *name = names->items + 1; name < names->items + names->count;
         name++) {
        if (compare_names(name - 1, name) == 0 && strcmp(name[-1].name, name->name) != 0)
            return fail(error, MALFORMED, "%s: %sinstance %u is both \"%.200s\" and \"%.200s\"",
                        path, name->geometry == PIXLOG_WHOLE_INSTANCE ? "" : "a geometry of ",
                        name->instance, name[-1].name, name->name);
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
                    "%s: needs a row of headings: instance, name and, if you like, geometry", path);
    best.names = names;
    return run_parser(&best, text, separator) && check_repeats(names, path, error);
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
    array_for (struct pixlog_name, name, names)
        free((char *)name->name);
    free(names->items);
}
