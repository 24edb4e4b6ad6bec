/* The tables under the `steps` view. */
#include <math.h>
#include <string.h>

#include "decode/base/number.h"
#include "decode/input/fields.h"
#include "decode/store/store.h"
#include "instr/format/bytes.h"

struct writer {
    struct insert *insert;
    int64_t id, shader, first_invocation;
};

static void
insert_step(void *user, const struct step *step)
{
    struct writer *writer = user;
    struct insert *insert = writer->insert;
    uint32_t low = (uint32_t)step->bits;
    double wide;

    memcpy(&wide, &step->bits, sizeof wide);
    wide = step->type == STEP_FLOAT ? decimal_of_float(float_from_bits(low)) : wide;
    insert_integer(insert, ++writer->id);
    insert_integer(insert, writer->first_invocation + step->invocation);
    insert_integer(insert, writer->shader);
    insert_integer(insert, step->instruction);
    insert_integer_if(insert, step->has_register, (int64_t)step->reg);
    insert_text(insert, (struct text){step->has_value ? &step->type : NULL, step->has_value});
    insert_integer_if(insert, step->has_value,
                      step_value_bytes(step->type) == 8 ? (int64_t)step->bits : (int64_t)low);
    insert_real_if(insert,
                   step->has_value && (step->type == STEP_FLOAT || step->type == STEP_DOUBLE) &&
                       !isnan(wide),
                   wide);
}

/* Cuts lines off `rest` up to the next of this kind, and gives what follows the kind. */
static bool
next_line(struct text *rest, const char *kind, struct text *line)
{
    while (rest->length) {
        *line = text_trim(text_take_line(rest));
        if (text_starts_with(*line, kind)) {
            *line = text_after(*line, strlen(kind));
            return true;
        }
    }
    return false;
}

static void
insert_field(struct insert *insert, struct text fields, const char *key)
{
    uint64_t number = 0;
    bool known = text_to_number(fields_get(fields, key), UINT32_MAX, &number);

    insert_integer_if(insert, known, (int64_t)number);
}

static void
insert_lines(struct insert *insert, int64_t shader, struct text rest)
{
    insert_into(insert, "step_line");
    for (struct text line; next_line(&rest, "line ", &line);) {
        struct location location = location_parse(fields_get(line, "debug"));

        insert_integer(insert, shader);
        insert_field(insert, line, "id");
        insert_text(insert, location.file);
        insert_integer_if(insert, location.line, (int64_t)location.line);
        insert_text(insert, fields_get(line, "function"));
        insert_text(insert, fields_get(line, "inlinedAt"));
        insert_field(insert, line, "depth");
    }
}

static void
insert_memory(struct insert *insert, int64_t shader, struct text rest)
{
    insert_into(insert, "step_static");
    for (struct text line; next_line(&rest, "memory ", &line);) {
        if (!fields_get(line, "static").start)
            continue;
        insert_integer(insert, shader);
        insert_field(insert, line, "first");
        insert_field(insert, line, "count");
        insert_text(insert, fields_get(line, "static"));
    }
}

/* Lines of a kind, a number, `words` more words, and text. */
static void
insert_listing(struct insert *insert, int64_t shader, struct text rest, const char *kind,
               size_t words)
{
    for (struct text line; next_line(&rest, kind, &line);) {
        uint64_t number;

        if (!step_take_number(&line, UINT32_MAX, &number))
            continue;
        insert_integer(insert, shader);
        insert_integer(insert, (int64_t)number);
        for (size_t i = 0; i < words; i++) {
            const char *space = memchr(line.start, ' ', line.length);
            struct text word = {line.start, space ? (size_t)(space - line.start) : line.length};

            insert_text(insert, word);
            line = text_trim(text_after(line, word.length));
        }
        insert_text(insert, line);
    }
}

static void
insert_thread(struct insert *insert, int64_t shader, struct text rest)
{
    struct text line = {0}, item;
    struct text thread =
        next_line(&rest, "options ", &line) ? fields_get(line, "thread") : (struct text){0};

    insert_into(insert, "pixlog_step_thread");
    insert_integer(insert, shader);
    for (size_t axis = 0; axis < 3; axis++) {
        uint64_t number = 0;
        bool known = text_take_item(&thread, &item) && text_to_number(item, UINT32_MAX, &number);

        insert_integer_if(insert, known, (int64_t)number);
    }
}

static void
insert_table(struct insert *insert, int64_t shader, struct text text)
{
    insert_thread(insert, shader, text);
    insert_lines(insert, shader, text);
    insert_memory(insert, shader, text);
    insert_into(insert, "step_source");
    insert_listing(insert, shader, text, "source ", 0);
    insert_into(insert, "step_instruction");
    insert_listing(insert, shader, text, "instruction ", 1);
    insert_into(insert, "step_variable");
    insert_listing(insert, shader, text, "variable ", 1);
}

void
store_steps(const struct capture *capture, struct insert *insert)
{
    const step_tables *tables = &capture->tables.steps;
    struct writer writer = {.insert = insert};
    int64_t needed = 0, overflowed = 0, unreadable = 0, optimized = 0;

    array_for (const struct step_table, table, tables) {
        if (table->is_ours && capture->streams.count)
            insert_table(insert, table - tables->items, table->text);
    }
    insert_into(insert, "step");
    array_for (const struct step_stream, stream, &capture->streams) {
        writer.shader = stream->table ? stream->table - tables->items : 0;
        if (stream->table && !stream_replay(stream, insert_step, &writer))
            insert->result = SQLITE_NOMEM;
        writer.first_invocation += stream->invocations;
        needed = needed > (int64_t)stream->bytes_needed ? needed : (int64_t)stream->bytes_needed;
        overflowed += stream->overflowed;
        optimized += stream->table && stream->table->is_optimized;
        unreadable += stream->unreadable;
    }

    const struct {
        const char *name, *meaning;
        int64_t value;
    } statistics[] = {
        {"steps", "Rows in steps", writer.id},
        {"step_invocations", "Invocations that matched the selected thread",
         writer.first_invocation},
        {"step_bytes_needed", "The smallest step buffer that holds them", needed},
        {"step_buffers_overflowed", "Their later steps are missing; see step_bytes_needed",
         overflowed},
        {"step_buffers_optimized", "Their lines may be out of order, or of branches not taken",
         optimized},
        {"step_buffers_unreadable", "None of their steps was decoded", unreadable},
    };

    insert_into(insert, "statistic");
    for (size_t i = 0; capture->streams.count && i < sizeof statistics / sizeof statistics[0];
         i++) {
        insert_string(insert, statistics[i].name);
        insert_integer(insert, statistics[i].value);
        insert_string(insert, statistics[i].meaning);
    }
}
