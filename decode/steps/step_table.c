#include "decode/steps/step_table.h"

#include <stdlib.h>
#include <string.h>

#include "decode/input/fields.h"

bool
step_take_number(struct text *rest, uint64_t max, uint64_t *number)
{
    struct text digits = {rest->start, 0};

    while (digits.length < rest->length && rest->start[digits.length] >= '0' &&
           rest->start[digits.length] <= '9')
        digits.length++;
    *rest = text_after(*rest, min_size(digits.length + 1, rest->length));
    return text_to_number(digits, max, number);
}

static bool
take_word(struct text *rest, uint32_t *word)
{
    uint64_t number = 0;
    bool ok = step_take_number(rest, UINT32_MAX - 1, &number);

    *word = (uint32_t)number;
    return ok;
}

static bool
take_letter(struct text *rest, const char *letters, char *letter)
{
    if (!rest->length || !rest->start[0] || (rest->length > 1 && rest->start[1] != ','))
        return false;
    *letter = (char)(rest->start[0] | 0x20);
    *rest = text_after(*rest, min_size(2, rest->length));
    return strchr(letters, *letter);
}

static bool
parse_entry(struct text text, struct step_entry *entry)
{
    if (!take_word(&text, &entry->instruction) || !take_letter(&text, "fd36vr", &entry->type) ||
        !take_word(&text, &entry->reg) || !take_letter(&text, "asdvr", &entry->mode))
        return false;
    if (entry->mode == STEP_VOID || entry->mode == STEP_RETURN)
        return !text.length;
    if (entry->mode != STEP_ASSIGN &&
        !(take_word(&text, &entry->first) && take_word(&text, &entry->extent)))
        return false;
    entry->is_constant = text.length && entry->mode != STEP_ASSIGN;
    return (!entry->is_constant || step_take_number(&text, UINT64_MAX, &entry->bits)) &&
           !text.length && !strchr("vr", entry->type);
}

static bool
read_block(struct step_table *table, struct text rest, size_t line, error_report *error)
{
    struct step_block block = {.bytes = STEP_HEADER_BYTES, .first_entry = table->entries.count};
    bool ok = take_word(&rest, &block.first_instruction);

    while (ok && rest.length) {
        const char *end = memchr(rest.start, ';', rest.length);
        struct step_entry entry = {0};

        ok = end && parse_entry((struct text){rest.start, (size_t)(end - rest.start)}, &entry);
        if (!ok)
            break;
        if (!array_push(&table->entries, entry))
            return fail_memory(error);
        rest = text_after(rest, (size_t)(end - rest.start) + 1);
        block.entry_count++;
        block.values += entry.mode == STEP_ASSIGN || entry.mode == STEP_STORE_DYNAMIC;
        block.bytes += entry.mode == STEP_ASSIGN          ? step_value_bytes(entry.type)
                       : entry.mode == STEP_STORE_DYNAMIC ? 4
                                                          : 0;
        if (entry.mode == STEP_STORE_DYNAMIC && !table->is_ours)
            block.slack += step_value_bytes(entry.type) - 4;
    }
    if (!ok)
        return fail(error, MALFORMED, "%s: line %zu: this Block line is damaged or cut off",
                    table->origin, line);
    return array_push(&table->blocks, block) || fail_memory(error);
}

static bool
skip_prefix(struct text *line, const char *prefix)
{
    bool has = text_starts_with(*line, prefix);

    *line = text_after(*line, has ? strlen(prefix) : 0);
    return has;
}

static bool
read_line(struct step_table *table, struct text line, size_t number, error_report *error)
{
    uint64_t value;

    if (skip_prefix(&line, "Block#"))
        return read_block(table, line, number, error);
    if (skip_prefix(&line, STEP_TABLE_COUNTER)) {
        if (!text_to_number(line, step_counter_offset(1U << 31), &value) || value < 28 ||
            (value + 4) & (value + 3))
            return fail(error, MALFORMED, "%s: line %zu: no buffer has this counter offset",
                        table->origin, number);
        table->size = 2 * ((uint32_t)value + 4);
    } else if (skip_prefix(&line, "StaticOverflow:")) {
        table->static_overflow = text_to_number(line, UINT32_MAX, &value) && value ? value : 1;
    } else if (table->is_ours && skip_prefix(&line, "options ") &&
               text_to_number(fields_get(line, "shader"), UINT32_MAX, &value)) {
        table->shader_id = (uint32_t)value;
        table->is_optimized = text_is(fields_get(line, "optimized"), "1");
    }
    return true;
}

/* Both a block and a register start with their number. */
static int
compare_numbers(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

    return (a > b) - (a < b);
}

/* Registers are sparse, so each that is assigned gets a slot. */
static bool
number_slots(struct step_table *table, error_report *error)
{
    uint32_t *assigned = calloc(table->entries.count + 1, sizeof *assigned), count = 0;

    if (!assigned)
        return fail_memory(error);
    array_for (const struct step_entry, entry, &table->entries) {
        if (entry->mode == STEP_ASSIGN)
            assigned[count++] = entry->reg;
    }
    qsort(assigned, count, sizeof *assigned, compare_numbers);
    for (uint32_t i = 0; i < count; i++) {
        if (!i || assigned[i] != assigned[i - 1])
            assigned[table->slot_count++] = assigned[i];
    }
    array_for (struct step_entry, entry, &table->entries) {
        const uint32_t *found =
            bsearch(&entry->reg, assigned, table->slot_count, sizeof *assigned, compare_numbers);

        entry->slot = found ? (uint32_t)(found - assigned) : STEP_NO_SOURCE;
    }
    free(assigned);
    return true;
}

static void
release_table(struct step_table *table)
{
    free(table->blocks.items);
    free(table->entries.items);
    memset(&table->blocks, 0, sizeof table->blocks);
    memset(&table->entries, 0, sizeof table->entries);
}

static bool
finish_table(step_tables *tables, struct step_table *table, error_report *error)
{
    struct step_block *blocks = table->blocks.items;

    if (!table->size)
        return fail(error, MALFORMED, "%s: the step table has no line " STEP_TABLE_COUNTER,
                    table->origin);
    if (blocks)
        qsort(blocks, table->blocks.count, sizeof *blocks, compare_numbers);
    for (size_t i = 1; i < table->blocks.count; i++) {
        if (blocks[i].first_instruction == blocks[i - 1].first_instruction)
            return fail(error, MALFORMED,
                        "%s: has Block#%u twice; give each shader's report as a file of its own",
                        table->origin, blocks[i].first_instruction);
    }
    if (!number_slots(table, error) || !(array_push(tables, *table) || fail_memory(error)))
        return false;
    *table = (struct step_table){.origin = table->origin};
    return true;
}

/* DXC's report has no first or last line: it is whatever stands outside our tables. */
bool
step_tables_add(step_tables *tables, struct text text, const char *origin, error_report *error)
{
    struct step_table ours = {.origin = origin}, theirs = {.origin = origin, .text = text};
    bool ok = true;

    skip_prefix(&text, "\xEF\xBB\xBF");
    for (size_t number = 1; ok && text.length; number++) {
        struct text line = text_trim(text_take_line(&text));

        if (!ours.is_ours && text_is(line, STEP_TABLE_BEGIN)) {
            ours.is_ours = true;
            ours.text = text;
        } else if (ours.is_ours && text_is(line, STEP_TABLE_END)) {
            ours.text.length = (size_t)(line.start - ours.text.start);
            ok = finish_table(tables, &ours, error);
        } else {
            ok = read_line(ours.is_ours ? &ours : &theirs, line, number, error);
        }
    }
    if (ok && ours.is_ours)
        ok = fail(error, MALFORMED, "%s: the step table is cut off before " STEP_TABLE_END, origin);
    if (ok && (theirs.size || theirs.blocks.count))
        ok = finish_table(tables, &theirs, error);
    release_table(&ours);
    release_table(&theirs);
    return ok;
}

void
step_tables_release(step_tables *tables)
{
    array_for (struct step_table, table, tables)
        release_table(table);
    free(tables->items);
}

const struct step_block *
step_table_block(const struct step_table *table, uint32_t first_instruction)
{
    return table->blocks.count
               ? bsearch(&first_instruction, table->blocks.items, table->blocks.count,
                         sizeof *table->blocks.items, compare_numbers)
               : NULL;
}
