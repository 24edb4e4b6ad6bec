#include "decode/analysis/grid.h"

#include <math.h>
#include <stdlib.h>

#include "decode/analysis/breaches.h"
#include "decode/analysis/scan.h"
#include "decode/base/bytes.h"

enum { MAX_WORDS = 256, AXES = 3, AHEAD = 32 };

static double
combine(enum pixlog_combine how, double old, double new, uint32_t known)
{
    switch (how) {
    case PIXLOG_FIRST: return old;
    case PIXLOG_LAST: return new;
    case PIXLOG_SUM: return old + new;
    case PIXLOG_MIN: return fmin(old, new);
    case PIXLOG_MAX: return fmax(old, new);
    default: return isnan(new) ? old : !known ? new : (old * known + new) / (known + 1);
    }
}

bool
grid_add(struct grid *grid, const struct pixlog_cell *sample, error_report *error)
{
    bool is_new;
    struct pixlog_cell *cell = keyed_get(&grid->cells, sizeof *cell, sample->at, &is_new);

    if (!cell)
        return fail_memory(error);

    bool is_earlier = !is_new && sample->order < cell->order;

    for (size_t i = 0; i < grid->channels; i++) {
        double old = cell->value[i], new = sample->value[i];

        cell->value[i] = is_new                                            ? new
                         : grid->nan_spreads && (isnan(old) || isnan(new)) ? NAN
                         : is_earlier && grid->combine[i] <= PIXLOG_LAST
                             ? combine(grid->combine[i], new, old, 0)
                             : combine(grid->combine[i], old, new, cell->known);
    }
    if (is_new || is_earlier != (grid->combine[0] == PIXLOG_LAST))
        cell->order = sample->order;
    cell->known += isnan(sample->value[0]) ? 0U : 1U;
    return true;
}

struct sample {
    struct pixlog_cell cell;
    char *word;
};

struct batch {
    ARRAY(struct sample) samples;
    uint64_t threadless;
    bool out_of_memory;
};

/* `values` are x, y, z, the channels and perhaps the order. */
static void
add_sample(const void *shared, void *part, sqlite3_value **values)
{
    const struct grid *grid = shared;
    struct batch *batch = part;
    struct sample sample = {0};

    if (sqlite3_value_type(values[0]) == SQLITE_NULL) {
        batch->threadless++;
        return;
    }
    for (size_t axis = 0; axis < AXES; axis++)
        sample.cell.at[axis] = (uint32_t)sqlite3_value_int64(*values++);
    for (size_t i = 0; i < grid->channels; i++) {
        int type = sqlite3_value_type(values[i]);

        sample.cell.value[i] = type == SQLITE_NULL ? NAN : sqlite3_value_double(values[i]);
        if (i == 0 && (type == SQLITE_TEXT || type == SQLITE_BLOB)) {
            sample.word = sqlite3_mprintf("%s", sqlite3_value_text(values[i]));
            batch->out_of_memory |= !sample.word;
        }
    }
    if (grid->has_order)
        sample.cell.order = (uint64_t)sqlite3_value_int64(values[grid->channels]);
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
    if (grid->combine[0] > PIXLOG_LAST)
        return fail(error, BAD_OPTION, "text can only be combined as first or last");
    if (place < grid->words.count)
        return true;
    if (place == MAX_WORDS)
        return fail(error, UNSUPPORTED, "the expression gives more than %d different texts",
                    MAX_WORDS);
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
        if (sample - batch->samples.items + AHEAD < (ptrdiff_t)batch->samples.count)
            PREFETCH(keyed_first_slot(&grid->cells, sample[AHEAD].cell.at));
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

static struct pixlog_scanner
scanner_of(struct grid *grid)
{
    return (struct pixlog_scanner){grid, sizeof(struct batch), add_sample, merge_batch,
                                   release_batch};
}

/* Finishes the statement. */
static bool
add_rows(struct grid *grid, sqlite3_stmt *rows, error_report *error)
{
    const struct pixlog_scanner scanner = scanner_of(grid);

    return scan_rows(rows, &scanner, error);
}

/* Only a shader that logs a ray at its end, as Microsoft's pass has it, logs them out of order. */
static bool
scan_rays(struct grid *grid, struct pixlog_analysis *analysis, const char *columns,
          error_report *error)
{
    int64_t needs_order = 0;

    if (grid->combine[0] <= PIXLOG_LAST &&
        !sql_integer(analysis->db, &needs_order, error,
                     "SELECT 1 FROM ray_totals WHERE site_id NOT IN (SELECT site_id FROM "
                     "site_properties WHERE key = 'options.written' AND value = 'trace')"))
        return false;
    grid->has_order = needs_order;

    char *sql =
        sqlite3_mprintf("%s\n%s", columns, needs_order ? ", segment_id << 32 | ordinal" : "");
    const struct scan scan = {.view = "queries",
                              .columns = sql,
                              .filter = analysis->chosen.rays,
                              .scanner = scanner_of(grid)};
    bool ok = (sql || fail_memory(error)) && scan_run(analysis, &scan, error);

    grid->has_order = false;
    sqlite3_free(sql);
    return ok;
}

static bool
add_rays(struct grid *grid, struct pixlog_analysis *analysis, const char *columns,
         error_report *error)
{
    sqlite3_stmt *probe =
        sql_prepare(analysis->db, error, "SELECT %s\nFROM queries WHERE 0", columns);
    bool is_aggregate = sql_next(probe); /* which alone gives a row for no rays */
    bool fits = sqlite3_column_count(probe) == AXES + (int)grid->channels;

    if (!sql_finish(probe, error))
        return false;
    if (!fits)
        return fail(error, BAD_OPTION,
                    "expected one SQL expression for each channel of the picture");
    if (!is_aggregate)
        return scan_rays(grid, analysis, columns, error);
    return add_rows(grid,
                    sql_prepare(analysis->db, error,
                                "SELECT %s\nFROM queries WHERE %s GROUP BY 1, 2, 3", columns,
                                analysis->chosen.rays),
                    error);
}

static bool
fail_for_value(const struct pixlog_analysis *analysis, const char *name, error_report *error)
{
    sqlite3_stmt *known =
        sql_prepare(analysis->db, error,
                    "SELECT coalesce('it has' || group_concat(DISTINCT ' ' || name), 'PIXLOG_VALUE "
                    "of pixlog.hlsli logs one') FROM pixlog_value_site");

    if (sql_next(known))
        (void)fail(error, BAD_OPTION, "%s: has no value \"%s\"; %s", analysis->path, name,
                   sql_text(known, 0));
    (void)sql_finish(known, error);
    return false;
}

/* A NaN is what the user is looking for, so it stays whatever else the thread logged. */
static bool
add_values(struct grid *grid, const struct pixlog_analysis *analysis, const char *name,
           error_report *error)
{
    char *test = sqlite3_mprintf(IS_NAMED_VALUE, name);
    int64_t exists = 0;

    grid->nan_spreads = true;

    bool ok = (test || fail_memory(error)) &&
              sql_integer(analysis->db, &exists, error, "SELECT 1 FROM pixlog_value_site WHERE %s",
                          test) &&
              (exists || fail_for_value(analysis, name, error)) &&
              scan_run(analysis,
                       &(struct scan){.view = "ray_values",
                                      .columns = "x, y, z, value",
                                      .filter = analysis->chosen.values,
                                      .sieve = test,
                                      .scanner = scanner_of(grid)},
                       error);

    sqlite3_free(test);
    return ok;
}

static bool
add_breach(void *grid, const struct rule *rule, const uint32_t at[3], error_report *error)
{
    return grid_add(grid,
                    &(struct pixlog_cell){.at = {at[0], at[1], at[2]},
                                          .value = {1 + (strcmp(rule->severity, "error") == 0)}},
                    error);
}

static bool
add_findings(struct grid *grid, const struct pixlog_analysis *analysis, error_report *error)
{
    rule_list rules = {0};
    bool ok =
        breaches_read_rules(&rules, analysis, analysis->rule_files, error) &&
        breaches_find(analysis,
                      &(struct breach_search){.rules = &rules, .visit = add_breach, .user = grid},
                      error) &&
        add_rows(grid,
                 sql_prepare(analysis->db, error,
                             "SELECT x, y, z, 1 + (severity = 'error') FROM pixlog_breaches WHERE "
                             "x IS NOT NULL"),
                 error);

    rules_release(&rules);
    return ok;
}

/* A list of segments, since asking about each ray's would double the time. */
static bool
write_subject(sqlite3_str *sql, sqlite3 *db, const struct pixlog_subject *subject,
              error_report *error)
{
    if (!subject->unknown_in) {
        sqlite3_str_appendf(sql, ", %s", subject->columns ? subject->columns : "0");
        return true;
    }

    sqlite3_stmt *ids = sql_prepare(db, error, "SELECT group_concat(id) FROM segments WHERE %s",
                                    subject->unknown_in);

    if (sql_next(ids))
        sqlite3_str_appendf(sql, ", iif(segment_id IN (%s), NULL, %s)", sql_text(ids, 0),
                            subject->columns);
    return sql_finish(ids, error);
}

/* Lost rays may have been anywhere in their launch, unless the filter looks at part of it. */
static bool
find_reach(const struct pixlog_analysis *analysis, uint32_t reach[2], error_report *error)
{
    const struct conditions *chosen = &analysis->chosen;

    if (is_condition(chosen->where) || is_condition(chosen->thread))
        return true;

    sqlite3_stmt *row =
        sql_prepare(analysis->db, error,
                    "SELECT max(launch_width), max(launch_height) FROM ray_totals JOIN segments "
                    "ON segments.id = segment_id WHERE may_lack_queries AND %s",
                    chosen->rays);

    for (int axis = 0, axes = sql_next(row) ? 2 : 0; axis < axes; axis++)
        reach[axis] = sql_word(row, axis);
    return sql_finish(row, error);
}

bool
pixlog_grid_gather(struct pixlog_analysis *analysis, const struct pixlog_subject *subjects,
                   size_t count, struct pixlog_grid *result, error_report *error)
{
    sqlite3_str *sql = sqlite3_str_new(NULL);
    struct grid grid = {0};
    bool ok = true;

    sqlite3_str_appendall(sql, "x, y, z");
    for (const struct pixlog_subject *subject = subjects; subject < subjects + count; subject++) {
        ok = ok && write_subject(sql, analysis->db, subject, error);
        for (int i = 0; i < (subject->scale >= PIXLOG_SCALE_DIRECTION ? 3 : 1); i++)
            grid.combine[grid.channels++ % PIXLOG_CHANNELS] = subject->combine;
    }

    char *columns = sql_string_finish(sql, error);
    bool has_findings = count && !subjects->columns && !subjects->value;
    const char *value = count ? subjects->value : NULL;

    ok = ok && columns &&
         (grid.channels <= (has_findings || value ? 1 : PIXLOG_CHANNELS) ||
          fail(error, BAD_OPTION, "those subjects do not fit in one grid")) &&
         (value ? add_values(&grid, analysis, value, error)
                : add_rays(&grid, analysis, columns, error)) &&
         (!has_findings || add_findings(&grid, analysis, error));

    sqlite3_free(columns);
    *result = grid_finish(&grid);
    return ok && find_reach(analysis, result->reach, error);
}

struct pixlog_grid
grid_finish(struct grid *grid)
{
    free(grid->cells.slots);
    return (struct pixlog_grid){grid->cells.items, grid->cells.count, grid->words.items,
                                grid->words.count, grid->threadless,  {0}};
}

void
pixlog_grid_release(struct pixlog_grid *grid)
{
    for (size_t i = 0; i < grid->word_count; i++)
        sqlite3_free(grid->words[i]);
    free(grid->words);
    free(grid->cells);
    *grid = (struct pixlog_grid){0};
}
