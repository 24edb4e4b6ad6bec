/* What pictures can show.  A row here adds one to `pixlog image` and its help. */
#include "decode/analysis/analysis.h"

/* These differ in lightness as well as hue, for those who see few colours. */
static const struct pixlog_swatch outcomes[] = {{"miss", 0x2B5C9E},       {"triangle", 0xF2B04A},
                                                {"procedural", 0x2FA07A}, {"unknown", 0xFF8AE0},
                                                {"hit", 0xB8641E},        {0}};
static const struct pixlog_swatch severities[] = {
    {"no finding", 0x4A6078}, {"warning", 0xFFE066}, {"error", 0xF03C28}, {0}};

static const struct pixlog_subject subjects[] = {
    {"rays", "the number of its rays", "1", PIXLOG_SCALE_AMOUNT, PIXLOG_SUM,
     .null_label = "unknown"},
    {"candidates", "the number of its candidates", "candidate_count", PIXLOG_SCALE_AMOUNT,
     PIXLOG_SUM, .null_label = "unknown", .unknown_in = "may_lack_candidates"},
    {"outcome",
     "whether its first ray hit a triangle, a procedural primitive, something or nothing",
     "CASE outcome WHEN 'miss' THEN 0 WHEN 'triangle' THEN 1 WHEN 'procedural' THEN 2 "
     "WHEN 'hit' THEN 4 ELSE 3 END",
     PIXLOG_SCALE_SWATCHES, PIXLOG_FIRST, .swatches = outcomes},
    {"distance", "how far its first ray went to its hit, in world units",
     "t_hit * sqrt(dir_x * dir_x + dir_y * dir_y + dir_z * dir_z)", PIXLOG_SCALE_AMOUNT,
     PIXLOG_FIRST, .null_label = "miss or unknown"},
    {"instance", "the instance that its first ray hit", "instance", PIXLOG_SCALE_INSTANCE,
     PIXLOG_FIRST, .null_label = "miss or unknown"},
    {"primitive", "the primitive that its first ray hit", "primitive", PIXLOG_SCALE_INDEX,
     PIXLOG_FIRST, .null_label = "miss or unknown"},
    {"direction", "its first ray's x, y and z as red, green and blue", "dir_x, dir_y, dir_z",
     PIXLOG_SCALE_DIRECTION, PIXLOG_FIRST, .null_label = "NaN or zero"},
    {"origin", "likewise", "origin_x, origin_y, origin_z", PIXLOG_SCALE_POSITION, PIXLOG_FIRST,
     .null_label = "NaN"},
    {"findings", "its worst finding", NULL, PIXLOG_SCALE_SWATCHES, PIXLOG_MAX,
     .swatches = severities},
    {0},
};

const struct pixlog_subject *
pixlog_subjects(void)
{
    return subjects;
}

struct pixlog_subject
pixlog_subject_find(const char *what)
{
    for (const struct pixlog_subject *subject = subjects; subject->name; subject++) {
        if (text_is(text_of(what), subject->name))
            return *subject;
    }
    if (text_starts_with(text_of(what), "value:"))
        return (struct pixlog_subject){.name = what,
                                       .value = strchr(what, ':') + 1,
                                       .combine = PIXLOG_MAX,
                                       .null_label = "NaN"};
    return (struct pixlog_subject){.name = what, .columns = what, .null_label = "NULL"};
}
