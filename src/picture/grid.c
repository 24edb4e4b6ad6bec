#include "src/picture/grid.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "decode/base/text.h"
#include "src/output/console.h"
#include "src/scan.h"

/* Eight neighbours in x share a cache line. */
static uint32_t *
find_slot(const struct grid *grid, const uint32_t at[3])
{
    const uint64_t golden = UINT64_C(0x9E3779B97F4A7C15);
    uint64_t hash = ((uint64_t)at[1] << 32 | at[0] >> 3) * golden;

    hash = ((hash ^ hash >> 32 ^ at[2]) * golden >> 32 << 3) + (at[0] & 7);
    for (;; hash += 9) {
        uint32_t *slot = &grid->slots[hash & (grid->slot_count - 1)];

        if (!*slot || memcmp(grid->cells.items[*slot - 1].at, at, 3 * sizeof *at) == 0)
            return slot;
    }
}

static bool
grow_slots(struct grid *grid)
{
    size_t count = max_size(1024, 4 * grid->slot_count);
    uint32_t *slots = calloc(count, sizeof *slots);

    if (!slots)
        return false;
    free(grid->slots);
    grid->slots = slots;
    grid->slot_count = count;
    for (uint32_t i = 0; i < grid->cells.count; i++)
        *find_slot(grid, grid->cells.items[i].at) = i + 1;
    return true;
}

static double
combine(enum combine how, double old, double new, uint32_t known)
{
    switch (how) {
    case COMBINE_FIRST: return old;
    case COMBINE_LAST: return new;
    case COMBINE_SUM: return old + new;
    case COMBINE_MIN: return fmin(old, new);
    case COMBINE_MAX: return fmax(old, new);
    default: return isnan(new) ? old : !known ? new : (old * known + new) / (known + 1);
    }
}

bool
grid_add(struct grid *grid, const struct grid_cell *sample, error_report *error)
{
    if (2 * grid->cells.count >= grid->slot_count && !grow_slots(grid))
        return fail_memory(error);

    uint32_t *slot = find_slot(grid, sample->at);
    bool is_new = !*slot;

    if (is_new && !array_push(&grid->cells, *sample))
        return fail_memory(error);
    *slot = is_new ? (uint32_t)grid->cells.count : *slot;

    struct grid_cell *cell = &grid->cells.items[*slot - 1];

    for (size_t i = 0; !is_new && i < grid->channels; i++)
        cell->value[i] = combine(grid->combine[i], cell->value[i], sample->value[i], cell->known);
    cell->known += isnan(sample->value[0]) ? 0U : 1U;
    return true;
}

struct sample {
    struct grid_cell cell;
    char *word;
};

struct batch {
    ARRAY(struct sample) samples;
    uint64_t threadless;
    bool out_of_memory;
};

static void
read_row(const void *shared, void *part, sqlite3_stmt *row)
{
    const struct grid *grid = shared;
    struct batch *batch = part;
    struct sample sample = {0};

    if (sqlite3_column_type(row, 0) == SQLITE_NULL) {
        batch->threadless++;
        return;
    }
    for (int axis = 0; axis < 3; axis++)
        sample.cell.at[axis] = (uint32_t)sqlite3_column_int64(row, axis);
    for (int i = 0; i < (int)grid->channels; i++) {
        sqlite3_value *value = sqlite3_column_value(row, 3 + i);
        int type = sqlite3_value_type(value);

        sample.cell.value[i] = type == SQLITE_NULL ? NAN : sqlite3_value_double(value);
        if (i == 0 && (type == SQLITE_TEXT || type == SQLITE_BLOB)) {
            sample.word = sqlite3_mprintf("%s", sqlite3_value_text(value));
            batch->out_of_memory |= !sample.word;
        }
    }
    if (!array_push(&batch->samples, sample)) {
        sqlite3_free(sample.word);
        batch->out_of_memory = true;
    }
}

static bool
number_word(struct grid *grid, struct sample *sample, error_report *error)
{
    size_t place = 0;

    while (place < grid->words.count && strcmp(grid->words.items[place], sample->word) != 0)
        place++;
    sample->cell.value[0] = (double)place;
    if (grid->combine[0] > COMBINE_LAST)
        return fail(error, BAD_OPTION, "text can only be combined as first or last");
    if (place < grid->words.count)
        return true;
    if (place == GRID_MAX_WORDS)
        return fail(error, UNSUPPORTED, "the expression gives more than %d different texts",
                    GRID_MAX_WORDS);
    if (!array_push(&grid->words, sample->word))
        return fail_memory(error);
    sample->word = NULL;
    return true;
}

static void
empty_batch(struct batch *batch)
{
    array_for (struct sample, sample, &batch->samples)
        sqlite3_free(sample->word);
    batch->samples.count = batch->threadless = 0;
}

static void
release_batch(void *part)
{
    empty_batch(part);
    free(((struct batch *)part)->samples.items);
}

static bool
merge_batch(void *shared, void *part, error_report *error)
{
    struct grid *grid = shared;
    struct batch *batch = part;

    array_for (struct sample, sample, &batch->samples) {
        grid->has_numbers |= !sample->word && !isnan(sample->cell.value[0]);
        if ((sample->word && !number_word(grid, sample, error)) ||
            !grid_add(grid, &sample->cell, error))
            return false;
    }
    grid->threadless += batch->threadless;
    empty_batch(batch);
    if (grid->has_numbers && grid->words.count)
        return fail(error, BAD_OPTION,
                    "the expression gives both numbers and text; CAST it to one");
    return !batch->out_of_memory || fail_memory(error);
}

bool
grid_add_rows(struct grid *grid, sqlite3_stmt *rows, error_report *error)
{
    struct batch batch = {0};
    bool ok = true;

    while (ok && sql_next(rows)) {
        read_row(grid, &batch, rows);
        ok = merge_batch(grid, &batch, error);
    }
    release_batch(&batch);
    return sql_finish(rows, error) && ok;
}

/* Only an aggregate gives a row for no rays. */
static bool
is_aggregate(const struct trace *trace, const char *columns, bool *aggregate, error_report *error)
{
    sqlite3_stmt *probe = sql_prepare(trace->db, error, "SELECT %s\nFROM queries WHERE 0", columns);

    *aggregate = sql_next(probe);
    return sql_finish(probe, error);
}

bool
grid_add_rays(struct grid *grid, const struct trace *trace, const char *columns,
              error_report *error)
{
    struct scan scan = {.last_id = scan_last_id(trace->db, "queries"),
                        .shared = grid,
                        .part_size = sizeof(struct batch),
                        .add_row = read_row,
                        .merge = merge_batch,
                        .release = release_batch};
    bool aggregate;

    if (!is_aggregate(trace, columns, &aggregate, error))
        return false;
    if (aggregate)
        return grid_add_rows(
            grid,
            sql_prepare(trace->db, error,
                        "SELECT x, y, z, %s\nFROM queries WHERE %s GROUP BY 1, 2, 3", columns,
                        trace->filter),
            error);

    /* A subquery or a window would be computed anew for each range of a scan. */
    bool whole = text_find(text_of(columns), "select") || text_find(text_of(columns), "over") ||
                 text_find(text_of(trace->where), "select");

    /* IS TRUE keeps the filter from choosing the index, which must be the scan's range. */
    scan.statement = sql_prepare(
        trace->db, error, "SELECT x, y, z, %s\nFROM queries WHERE %s AND (%s) IS TRUE ORDER BY id",
        columns, whole ? "1" : SCAN_RANGE, trace->filter);
    if (whole || !scan.statement)
        return grid_add_rows(grid, scan.statement, error);

    bool ok = scan_run(&scan, &console, error);

    console_end_progress();
    sqlite3_finalize(scan.statement);
    return ok;
}

void
grid_release(struct grid *grid)
{
    array_for (char *, word, &grid->words)
        sqlite3_free(*word);
    free(grid->words.items);
    free(grid->cells.items);
    free(grid->slots);
}
