#include "src/picture/subject.h"

#include <string.h>

#include "decode/base/text.h"
#include "instr/format/bytes.h"

const char *const combine_names[] = {"first", "last", "sum", "mean", "min", "max"};

/* These differ in lightness as well as hue, for those who see few colours. */
static const struct swatch outcomes[] = {{"miss", 0x2B5C9E},
                                         {"triangle", 0xF2B04A},
                                         {"procedural", 0x2FA07A},
                                         {"unknown", 0xFF8AE0},
                                         {0}};
static const struct swatch severities[] = {
    {"no finding", 0x4A6078}, {"warning", 0xFFE066}, {"error", 0xF03C28}, {0}};

static const struct subject subjects[] = {
    {"rays", "1", SCALE_AMOUNT, COMBINE_SUM, "unknown", NULL},
    {"candidates", "iif(segment_id IN cut_segment, NULL, candidate_count)", SCALE_AMOUNT,
     COMBINE_SUM, "unknown", NULL},
    {"outcome",
     "CASE outcome WHEN 'miss' THEN 0 WHEN 'triangle' THEN 1 WHEN 'procedural' THEN 2 ELSE 3 END",
     SCALE_SWATCHES, COMBINE_FIRST, NULL, outcomes},
    {"distance", "t_hit * sqrt(dir_x * dir_x + dir_y * dir_y + dir_z * dir_z)", SCALE_AMOUNT,
     COMBINE_FIRST, "miss or unknown", NULL},
    {"instance", "instance", SCALE_INDEX, COMBINE_FIRST, "miss or unknown", NULL},
    {"primitive", "primitive", SCALE_INDEX, COMBINE_FIRST, "miss or unknown", NULL},
    {"direction", "dir_x, dir_y, dir_z", SCALE_DIRECTION, COMBINE_FIRST, "NaN or zero", NULL},
    {"origin", "origin_x, origin_y, origin_z", SCALE_POSITION, COMBINE_FIRST, "NaN", NULL},
    {"findings", "0", SCALE_SWATCHES, COMBINE_MAX, NULL, severities},
};

struct subject
subject_find(const char *what)
{
    for (size_t i = 0; i < COUNT_OF(subjects); i++) {
        if (text_is(text_of(what), subjects[i].name))
            return subjects[i];
    }
    return (struct subject){what, what, SCALE_AMOUNT, COMBINE_FIRST, "NULL", NULL};
}

bool
subject_gather(const struct subject *subject, const struct trace *trace, struct grid *grid,
               error_report *error)
{
    grid->channels = subject->scale >= SCALE_DIRECTION ? 3 : 1;
    for (size_t i = 0; i < grid->channels; i++)
        grid->combine[i] = subject->combine;
    if (!grid_add_rays(grid, trace, subject->columns, error))
        return false;
    return subject->swatches != severities ||
           grid_add_rows(grid,
                         sql_prepare(trace->db, error,
                                     "SELECT x, y, z, 1 + (severity = 'error') FROM query_findings "
                                     "CROSS JOIN rules USING (rule) WHERE x IS NOT NULL AND %s",
                                     trace->owner_filter),
                         error);
}
