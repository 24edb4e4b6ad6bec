/* What a trace's views and rules depend on.  They leave out the SQL for the features that it lacks,
 * which every reader would have to parse, and many would run for each ray. */
#ifndef PIXLOG_TRACE_TRAITS_H
#define PIXLOG_TRACE_TRAITS_H

#include "decode/base/terms.h"
#include "decode/base/text.h"

/* Traces store these bits. */
enum feature {
    FEATURE_NAMES = 1,
    FEATURE_DETAIL = 2,
    FEATURE_VALUES = 4,
    FEATURE_PIPELINE = 8,
    FEATURE_SCENE = 16,
    FEATURE_STEPS = 32,
    ALL_FEATURES = 63,
};

struct traits {
    enum api api;
    unsigned features;

    /* From clearance.h.  They hold only for the SQL that found them, and are otherwise 0. */
    bool lacks_nothing;
    uint64_t cleared; /* the `bit` of each statement of a rule that nothing meets */
};

/* By its name in schema/, such as "scene".  Only a known feature can be lacking. */
bool traits_lack(struct traits traits, struct text name);

/* Up to the first line "-- needs: NAME" whose feature is lacking: what follows would find nothing.
 */
struct text traits_needed_part(struct traits traits, struct text sql);

#endif
