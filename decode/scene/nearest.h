/* What a ray that met nothing came closest to. */
#ifndef PIXLOG_SCENE_NEAREST_H
#define PIXLOG_SCENE_NEAREST_H

#include "decode/scene/structure.h"

struct approach {
    struct primitive_name name;
    double gap; /* in the units of the world; infinite if it approaches nothing */
    double t;
};

/* An instance that is closest at the line's start does not count: the ray is leaving it, as it
 * does the surface that it starts from. */
bool structure_nearest(const struct structure *structure, const struct line *line,
                       struct approach *nearest, error_report *error);

#endif
