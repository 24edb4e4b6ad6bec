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
    ALL_FEATURES = 31,
};

struct traits {
    enum api api;
    unsigned features;
};

/* By its name in schema/, such as "scene".  Only a known feature can be lacking. */
bool traits_lack(struct traits traits, struct text name);

/* Up to the first line "-- needs: NAME" whose feature is lacking: what follows would find nothing.
 */
struct text traits_needed_part(struct traits traits, struct text sql);

#endif
