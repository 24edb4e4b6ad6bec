#include "decode/scene/geometry.h"

static uint32_t
load_unsigned(const uint8_t *bytes, size_t size)
{
    return size == 4 ? load_le32(bytes) : size == 2 ? bytes[0] | (uint32_t)bytes[1] << 8 : bytes[0];
}

static float
float_from_half(uint32_t half)
{
    uint32_t exponent = half >> 10 & 31, fraction = half & 1023;
    float size = exponent == 31 ? (fraction ? NAN : INFINITY)
                 : exponent     ? float_from_bits((exponent + 112) << 23 | fraction << 13)
                                : (float)fraction * 0x1p-24f;

    return half >> 15 ? -size : size;
}

/* The least number means -1, as the one after it does. */
static float
float_from_snorm(uint32_t bits, int32_t most)
{
    int32_t value = (int32_t)bits > most ? (int32_t)bits - 2 * (most + 1) : (int32_t)bits;

    return value < -most ? -1 : (float)value / (float)most;
}

static float
read_axis(const uint8_t *vertex, uint32_t encoding, size_t axis)
{
    switch (encoding) {
    case VERTEX_FLOAT32: return float_from_bits(load_le32(vertex + 4 * axis));
    case VERTEX_FLOAT16: return float_from_half(load_unsigned(vertex + 2 * axis, 2));
    case VERTEX_SNORM16: return float_from_snorm(load_unsigned(vertex + 2 * axis, 2), INT16_MAX);
    case VERTEX_UNORM16: return (float)load_unsigned(vertex + 2 * axis, 2) / UINT16_MAX;
    case VERTEX_SNORM8: return float_from_snorm(vertex[axis], INT8_MAX);
    case VERTEX_UNORM8: return (float)vertex[axis] / UINT8_MAX;
    default: return (float)(load_le32(vertex) >> 10 * axis & 1023) / 1023;
    }
}

static bool
read_vertex(const struct geometry *geometry, uint64_t vertex, float corner[3])
{
    uint32_t encoding = geometry->words[GEOMETRY_ENCODING], axes = geometry->words[GEOMETRY_AXES];
    uint64_t size = vertex_size(encoding, axes);

    if ((vertex + 1) * size > geometry->vertex_bytes)
        return false;
    UNROLLED
    for (size_t axis = 0; axis < 3; axis++)
        corner[axis] =
            axis < axes ? read_axis(geometry->vertices + vertex * size, encoding, axis) : 0;
    return true;
}

/* A driver may divide by multiplying, and sums a transform's four terms in floats.  Returns the
 * error that this allows. */
static double
place_vertex(const struct geometry *geometry, float corner[3])
{
    double error = geometry->words[GEOMETRY_ENCODING] > VERTEX_FLOAT16 ? 3 * ROUNDOFF : 0;
    double placed[3];

    if (!geometry->has_transform)
        return error;
    transform_point(placed, geometry->transform, corner);
    error = 0;
    for (int row = 0; row < 3; row++) {
        double terms = fabsf(geometry->transform[row][3]);

        for (int axis = 0; axis < 3; axis++)
            terms += fabs((double)geometry->transform[row][axis] * corner[axis]);
        error = greater(error, 8 * ROUNDOFF * terms);
    }
    for (int axis = 0; axis < 3; axis++)
        corner[axis] = fabs(placed[axis]) > FLT_MAX ? INFINITY : (float)placed[axis];
    return error;
}

/* A NaN in x makes it inactive.  Other numbers that are not finite make it undefined. */
static enum primitive_state
read_triangle(const struct geometry *geometry, struct primitive *triangle, float *slack)
{
    size_t index_size = geometry->words[GEOMETRY_INDEX_SIZE];
    bool is_finite = true, is_inactive = false;
    double error = 0;

    for (size_t i = 0; i < 3; i++) {
        uint64_t vertex = (uint64_t)3 * triangle->index + i;
        float *corner = triangle->corners[i];

        if (index_size)
            vertex = load_unsigned(geometry->indices + vertex * index_size, index_size);
        if (!read_vertex(geometry, vertex, corner))
            return PRIMITIVE_BAD_INDEX;
        error = greater(error, place_vertex(geometry, corner));
        is_inactive |= isnan(corner[0]) != 0;
        is_finite &= isfinite(corner[0]) && isfinite(corner[1]) && isfinite(corner[2]);
    }
    if (!is_finite)
        return is_inactive ? PRIMITIVE_INACTIVE : PRIMITIVE_BAD_VERTEX;
    *slack = (float)greater(*slack, error);
    return PRIMITIVE_ACTIVE;
}

/* A box that is inverted along any axis becomes the point at its centre. */
static enum primitive_state
read_box(const struct geometry *geometry, struct primitive *box)
{
    float *low = box->corners[0], *high = box->corners[1];
    bool is_inverted = false;

    read_vertex(geometry, (uint64_t)2 * box->index, low);
    read_vertex(geometry, (uint64_t)2 * box->index + 1, high);
    for (int axis = 0; axis < 3; axis++) {
        if (isnan(low[axis]) || isnan(high[axis]))
            return isnan(low[0]) ? PRIMITIVE_INACTIVE : PRIMITIVE_BAD_VERTEX;
        low[axis] = finite_float(low[axis]);
        high[axis] = finite_float(high[axis]);
        is_inverted |= low[axis] > high[axis];
    }
    for (int axis = 0; axis < 3 && is_inverted; axis++)
        low[axis] = high[axis] = low[axis] / 2 + high[axis] / 2;
    box->was_inverted = is_inverted;
    memcpy(box->corners[2], high, sizeof box->corners[2]);
    return PRIMITIVE_ACTIVE;
}

FLATTEN enum primitive_state
geometry_read(const struct geometry *geometry, uint32_t index, struct primitive *primitive,
              float *slack)
{
    *primitive = (struct primitive){
        .index = index,
        .geometry = geometry->index & 0xFFFFFF,
        .is_box = geometry->words[GEOMETRY_SHAPE] == SHAPE_BOXES,
        .is_opaque = geometry->words[GEOMETRY_FLAGS] & GEOMETRY_IS_OPAQUE,
    };
    return primitive->is_box ? read_box(geometry, primitive)
                             : read_triangle(geometry, primitive, slack);
}

void
primitive_triangle(const struct primitive *primitive, unsigned index, float corners[9])
{
    /* Bit N of a corner's number says which end of axis N it is at. */
    static const uint8_t sides[6][4] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4},
                                        {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};

    for (unsigned i = 0; i < 9; i++) {
        unsigned corner = i / 3, axis = i % 3;

        if (primitive->is_box)
            corner = sides[index / 2][corner ? corner + index % 2 : 0] >> axis & 1;
        corners[i] = primitive->corners[corner][axis];
    }
}

void
transform_read(float transform[3][4], const uint8_t bytes[TRANSFORM_BYTES])
{
    for (size_t i = 0; i < TRANSFORM_BYTES / 4; i++)
        transform[i / 4][i % 4] = float_from_bits(load_le32(bytes + 4 * i));
}

double
transform_determinant(const float transform[3][4])
{
    double rows[3][3], normal[3];

    for (int i = 0; i < 9; i++)
        rows[i / 3][i % 3] = transform[i / 3][i % 3];
    cross(normal, rows[1], rows[2]);
    return dot(rows[0], normal);
}
