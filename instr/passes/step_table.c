/* The annotation's part of the debug pass's side table; doc/formats.md is the specification. */
#include "instr/format/steps.h"
#include "instr/passes/annotate.h"
#include "instr/passes/speculation.h"
#include "instr/passes/table.h"

enum { MAX_TEXT = 240 };

struct writer {
    const struct dxil_shader *shader;
    blob *out;
    struct map files, lines;
};

typedef VEC(struct span) source_lines;

static void
write_rest_of_line(struct writer *writer, struct span text)
{
    while (text.size && text.bytes[0] <= ' ')
        text = (struct span){text.bytes + 1, text.size - 1};
    while (text.size && (text.bytes[text.size - 1] <= ' ' || text.size > MAX_TEXT ||
                         (text.size == MAX_TEXT && text.bytes[text.size - 1] > 0x7F)))
        text.size--;

    char *line = cx_format(writer->shader->cx, "%.*s", (int)text.size,
                           text.size ? (const char *)text.bytes : "");

    for (char *c = line; *c; c++) {
        if (*c > 0 && *c < ' ')
            *c = ' ';
    }
    blob_print(writer->shader->cx, writer->out, " %s\n", line);
}

static struct span
source_line(struct writer *writer, const struct ir_location *location)
{
    struct context *cx = writer->shader->cx;
    const char *file = debug_file(writer->shader, location);
    struct map_entry *entry = cx_map_entry(cx, &writer->files, string_span(file));

    if (entry->is_new) {
        source_lines *lines = entry->pointer = cx_new(cx, source_lines);

        for (struct span rest = debug_source(writer->shader, file); rest.size;) {
            const uint8_t *end = memchr(rest.bytes, '\n', rest.size);
            size_t size = end ? (size_t)(end - rest.bytes) + 1 : rest.size;

            vec_push(cx, lines, (struct span){rest.bytes, size});
            rest = (struct span){rest.bytes + size, rest.size - size};
        }
    }

    const source_lines *lines = entry->pointer;

    return location->line <= lines->count ? lines->items[location->line - 1] : (struct span){0};
}

/* A line of source in one inlined call, from 1; 0 for no location. */
static size_t
number_line(struct writer *writer, const struct ir_location *location)
{
    const struct dxil_shader *shader = writer->shader;

    if (!location || !location->line)
        return 0;

    const uintptr_t key[] = {(uintptr_t)debug_file(shader, location), location->line,
                             (uintptr_t)location->inlined_at};
    struct map_entry *entry = cx_map_entry(shader->cx, &writer->lines, KEY_OF(key));

    if (!entry->is_new)
        return entry->number;

    size_t number = entry->number = writer->lines.count;
    unsigned depth = 0;

    for (const struct ir_location *call = location->inlined_at; call; call = call->inlined_at)
        depth++;
    blob_print(shader->cx, writer->out,
               "line id=%zu depth=%u function=%s inlinedAt=\"%s\" debug=\"%s\"\n", number, depth,
               table_word(shader->cx, debug_function(shader, location)),
               debug_call_chain(shader, location), debug_place(shader, location));

    struct span source = source_line(writer, location);

    if (source.size) {
        blob_print(shader->cx, writer->out, "source %zu", number);
        write_rest_of_line(writer, source);
    }
    return number;
}

static void
write_range(const struct dxil_shader *shader, const struct annotated_function *range, blob *out)
{
    const struct dxil_entry *entry = dxil_entry_of(shader, range->function);
    const char *name = table_word(shader->cx, range->function->value.name);

    blob_print(shader->cx, out, "InstructionRange: %u %u %s %s\n", range->first, range->end,
               name + (*name == '?'), dxil_stage_name(entry ? entry->stage : shader->stage));
}

/* Without debug information, nothing says that the shader is not optimized.  The notes that are
 * left have been checked already. */
static void
write_instrs(struct writer *writer, const struct annotation *annotation,
             const struct annotated_function *range)
{
    const struct dxil_shader *shader = writer->shader;
    const struct speculation *facts = speculation_find(shader, range->function);
    bool follows_source = shader->debug && !debug_is_optimized(shader);

    for (uint32_t number = range->first; number < range->end; number++) {
        const struct ir_value *instr = annotation->instrs.items[number];
        bool is_note = instr->op == IR_NOTE;
        size_t line = number_line(writer, instr->location);
        const char *mark =
            follows_source || is_note || facts[instr->id].certain ? STEP_TABLE_CERTAIN : "";
        const char *text = is_note ? "dbg.value" : ir_instr_text(shader->module, instr);

        blob_print(shader->cx, writer->out, "instruction %u %zu", number, line);
        write_rest_of_line(writer, string_span(cx_format(shader->cx, "%s%s", mark, text)));
    }
}

void
annotation_write(const struct annotation *annotation, blob *out)
{
    const struct dxil_shader *shader = annotation->shader;
    struct writer writer = {.shader = shader, .out = out};

    vec_for (const struct annotated_function, range, &annotation->functions)
        write_range(shader, range, out);
    blob_print(shader->cx, out, "%s\nInstructionCount:%zu\n",
               shader->stage == STAGE_LIBRARY ? "\nIsLibrary\n" : "", annotation->instrs.count);
    vec_for (const struct annotated_function, range, &annotation->functions)
        write_instrs(&writer, annotation, range);
}
