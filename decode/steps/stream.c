#include "decode/steps/stream.h"

#include <stdlib.h>

#include "instr/format/bytes.h"

static bool
choose_table(struct step_stream *stream, const step_tables *tables, const uint8_t signature[8],
             error_report *error)
{
    uint32_t id = load_le32(signature), complement = load_le32(signature + 4);
    const struct step_table *theirs = NULL;
    const char *name = os_name(stream->file);
    size_t foreign = 0;

    array_for (const struct step_table, table, tables) {
        if (table->is_ours && table->shader_id == id && complement == ~id &&
            table->size == stream->size)
            stream->table = table;
        if (!table->is_ours && table->size == stream->size &&
            !(theirs && text_equal(theirs->text, table->text))) {
            theirs = table;
            foreign++;
        }
    }
    /* DXC's pass starts a record there, whose first word is 0 or even. */
    if (!stream->table && foreign == 1 && !(id & 1 && complement == ~id))
        stream->table = theirs;
    if (stream->table)
        return true;
    if (!tables->count)
        return fail(error, BAD_OPTION,
                    "%s: a step buffer needs the debug pass's side table; give it with --sites",
                    name);
    if (foreign > 1)
        return fail(error, BAD_OPTION,
                    "%s: several reports could describe this step buffer; give only its own", name);
    if (!foreign && id & 1 && complement != ~id)
        return fail(error, MALFORMED,
                    "%s: several shaders wrote to this step buffer, or it was not cleared; "
                    "give the debug pass to one shader of a capture",
                    name);
    return fail(error, MALFORMED,
                "%s: no side table is for this step buffer of %llu bytes; the shader, or its "
                "--buffer-size, is another",
                name, (unsigned long long)stream->size);
}

static int
compare_records(const void *left, const void *right)
{
    const struct step_record *a = left, *b = right;

    if (a->invocation != b->invocation)
        return a->invocation > b->invocation ? 1 : -1;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

/* Lists the records that lie before `end`.  `starts` marks each word where an invocation began.
 */
static bool
walk(struct step_stream *stream, uint32_t end, bool with_slack, bool *starts, error_report *error)
{
    uint64_t steps = 0;
    uint32_t at = 0;

    stream->records.count = stream->invocations = 0;
    memset(starts, 0, end / 4 + 1);
    while (at < end) {
        uint32_t head = load_le32(stream->bytes + at), id = load_le32(stream->bytes + at + 4);
        const struct step_block *block =
            step_table_block(stream->table, load_le32(stream->bytes + at + 8));

        if (head == 0 && id == at && end - at >= STEP_START_BYTES) {
            starts[at / 4] = true;
            stream->invocations++;
            at += STEP_START_BYTES;
            continue;
        }
        bool is_sound = block && head == (STEP_BLOCK_TAG | block->values << STEP_COUNT_SHIFT) &&
                        id < at && id % 4 == 0 && starts[id / 4];

        /* Later records have overwritten whatever lies past the end. */
        if (stream->overflowed && end - at < (is_sound ? block->bytes : STEP_HEADER_BYTES))
            at = end;
        if (!is_sound || block->bytes > end - at)
            break;
        steps += block->entry_count;
        if (steps > STREAM_MAX_STEPS)
            return fail(error, UNSUPPORTED, "%s: has more than the limit of %d steps",
                        os_name(stream->file), STREAM_MAX_STEPS);
        if (!array_push(&stream->records, (struct step_record){id, at}))
            return fail_memory(error);
        at += block->bytes + (with_slack ? block->slack : 0);
    }
    return at == end ||
           fail(error, MALFORMED,
                "%s: offset %llu: the step buffer is damaged here, or %s is another "
                "shader's; no step was decoded",
                os_name(stream->file), (unsigned long long)(stream->offset + min_size(at, end)),
                stream->table->origin);
}

static bool
read_records(struct step_stream *stream, uint32_t counter, error_report *error)
{
    uint32_t end = (uint32_t)min_size(counter, stream->table->size / 4);
    size_t size = stream->table->size / 2;
    bool *starts = malloc(end / 4 + 1);
    bool ok = ((stream->bytes = malloc(size)) && starts) || fail_memory(error);

    /* Builds of DXC's pass differ in whether they reserve the slack. */
    ok = ok && os_read(stream->file, stream->offset, stream->bytes, size, error) &&
         (walk(stream, end, true, starts, error) ||
          (!stream->table->is_ours && walk(stream, end, false, starts, &(error_report){0})));
    if (ok && stream->records.count)
        qsort(stream->records.items, stream->records.count, sizeof(struct step_record),
              compare_records);
    free(starts);
    return ok;
}

static bool
load(struct step_stream *stream, const step_tables *tables, const struct observer *observer,
     error_report *error)
{
    const char *name = os_name(stream->file);
    uint8_t middle[12];

    if (stream->size < 64 || stream->size > 1U << 31 || stream->size & (stream->size - 1))
        return fail(error, MALFORMED,
                    "%s: a step buffer's size is a power of two, and this has %llu bytes", name,
                    (unsigned long long)stream->size);
    if (!os_read(stream->file, stream->offset + step_counter_offset((uint32_t)stream->size), middle,
                 sizeof middle, error))
        return false;

    uint32_t counter = load_le32(middle);

    if (!counter) {
        observer_warn(observer, "%s: the step buffer is empty: the selected thread did not run",
                      name);
        return true;
    }
    stream->bytes_needed = step_size_for(counter);
    stream->overflowed = counter >= stream->size / 4;
    if (!choose_table(stream, tables, middle + 4, error))
        return false;
    if (stream->table->static_overflow) {
        stream->bytes_needed =
            step_size_for(max_size(counter, (size_t)stream->table->static_overflow + 1));
        stream->overflowed = true;
    }
    if (stream->overflowed && !stream->table->is_ours)
        return fail(error, MALFORMED,
                    "%s: the step buffer overflowed, so no step was decoded; it needs a size "
                    "of at least %llu bytes",
                    name, (unsigned long long)stream->bytes_needed);
    if (!read_records(stream, counter, error))
        return false;
    if (stream->overflowed)
        observer_warn(observer,
                      "%s: the step buffer overflowed, so only the first steps are kept; it needs "
                      "--buffer-size %llu",
                      name, (unsigned long long)stream->bytes_needed);
    return true;
}

bool
stream_load(struct step_stream *stream, const step_tables *tables, const struct observer *observer,
            error_report *error)
{
    stream->unreadable = !load(stream, tables, observer, error);
    if (stream->unreadable) {
        stream->table = NULL;
        stream->invocations = 0;
    }
    return !stream->unreadable;
}

struct slot {
    uint64_t bits;
    uint32_t invocation; /* that set it, from 1 */
};

static struct step
take_step(const struct step_table *table, const struct step_entry *entry, const uint8_t **data,
          struct slot *slots, uint32_t invocation)
{
    struct step step = {invocation, entry->instruction, true,       true,
                        entry->reg, entry->bits,        entry->type};

    if (entry->mode == STEP_VOID || entry->mode == STEP_RETURN) {
        step.has_register = step.has_value = false;
    } else if (entry->mode == STEP_ASSIGN) {
        step.bits = step_value_bytes(entry->type) == 8 ? load_le64(*data) : load_le32(*data);
        *data += step_value_bytes(entry->type);
        slots[entry->slot] = (struct slot){step.bits, invocation + 1};
    } else {
        uint32_t offset = entry->mode == STEP_STORE ? entry->extent : load_le32(*data);

        *data += entry->mode == STEP_STORE ? 0 : 4;
        step.reg = (uint64_t)entry->first + offset;
        step.has_register = entry->mode == STEP_STORE || offset < entry->extent;
        if (entry->is_constant) /* DXC's report does not tell a half from a tiny float. */
            step.has_value =
                table->is_ours || entry->type != STEP_FLOAT || !step.bits || step.bits >> 16;
        else if ((step.has_value = entry->slot != STEP_NO_SOURCE &&
                                   slots[entry->slot].invocation == invocation + 1))
            step.bits = slots[entry->slot].bits;
    }
    return step;
}

bool
stream_replay(const struct step_stream *stream, void (*visit)(void *user, const struct step *step),
              void *user)
{
    const struct step_table *table = stream->table;
    struct slot *slots = calloc((size_t)table->slot_count + 1, sizeof *slots);
    uint32_t invocation = 0;

    if (!slots)
        return false;
    array_for (const struct step_record, record, &stream->records) {
        const uint8_t *data = stream->bytes + record->offset + STEP_HEADER_BYTES;
        const struct step_block *block = step_table_block(table, load_le32(data - 4));

        invocation +=
            record != stream->records.items && record[-1].invocation != record->invocation;
        for (size_t i = 0; i < block->entry_count; i++) {
            struct step step = take_step(table, &table->entries.items[block->first_entry + i],
                                         &data, slots, invocation);

            visit(user, &step);
        }
    }
    free(slots);
    return true;
}

void
stream_release(struct step_stream *stream)
{
    free(stream->bytes);
    free(stream->records.items);
}
