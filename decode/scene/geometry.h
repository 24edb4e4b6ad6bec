/* From a geometry's buffers, as they were built, to primitives in object space. */
#ifndef PIXLOG_SCENE_GEOMETRY_H
#define PIXLOG_SCENE_GEOMETRY_H

#include "decode/scene/bounds.h"
#include "instr/format/scene.h"

struct primitive {
    float corners[3][3]; /* a box has its least, and then its greatest twice */
    uint32_t index;
    unsigned geometry : 24, is_box : 1, is_opaque : 1;
    unsigned was_inverted : 1; /* as a box, which is now a point */
};

/* Its corners and its index. */
enum { PRIMITIVE_SHAPE_BYTES = 10 * sizeof(float) };

struct geometry {
    uint32_t index;
    uint32_t words[GEOMETRY_WORDS]; /* geometry_is_valid() */
    const uint8_t *vertices, *indices;
    size_t vertex_bytes, index_bytes;
    bool has_transform;
    float transform[3][4];
};

enum primitive_state {
    PRIMITIVE_ACTIVE,
    PRIMITIVE_INACTIVE,
    PRIMITIVE_BAD_INDEX,
    PRIMITIVE_BAD_VERTEX
};

/* `index` is below geometry_primitives().  Raises `slack` to how far from these corners a driver's
 * rounding may have put its own. */
enum primitive_state geometry_read(const struct geometry *geometry, uint32_t index,
                                   struct primitive *primitive, float *slack);

/* A primitive's surface.  A box has twelve triangles, which face outwards. */

static inline unsigned
primitive_triangles(const struct primitive *primitive)
{
    return primitive->is_box ? 12 : 1;
}

void primitive_triangle(const struct primitive *primitive, unsigned index, float corners[9]);

void transform_read(float transform[3][4], const uint8_t bytes[TRANSFORM_BYTES]);

/* Below 0 if it mirrors. */
double transform_determinant(const float transform[3][4]);

static inline void
transform_point(double result[3], const float transform[3][4], const float point[3])
{
    UNROLLED
    for (int row = 0; row < 3; row++)
        result[row] = (double)transform[row][0] * point[0] + (double)transform[row][1] * point[1] +
                      (double)transform[row][2] * point[2] + transform[row][3];
}

static inline struct bounds
primitive_bounds(const struct primitive *primitive)
{
    struct bounds bounds = no_bounds;

    UNROLLED
    for (int i = 0; i < 3; i++)
        bounds_add_span(&bounds, primitive->corners[i], primitive->corners[i]);
    return bounds;
}

#endif
