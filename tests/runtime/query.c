/* RayQuery, by trying each primitive of the scene in turn. */
#include <math.h>

#include "data/harness/scene_file.h"
#include "tests/runtime/runtime.h"

enum { TRIANGLES = 56 + LEAF_COUNT, PRIMITIVES = TRIANGLES + SPHERE_COUNT, QUERIES = 1024 };
enum { NOTHING, TRIANGLE, PROCEDURAL };
enum {
    FORCE_OPAQUE = 0x1,
    FORCE_NON_OPAQUE = 0x2,
    ACCEPT_FIRST = 0x4,
    CULL_BACK = 0x10,
    CULL_FRONT = 0x20,
    CULL_OPAQUE = 0x40,
    CULL_NON_OPAQUE = 0x80,
    SKIP_TRIANGLES = 0x100,
    SKIP_PROCEDURAL = 0x200,
};

struct hit {
    uint32_t kind, instance, instance_id, geometry, primitive, mask;
    bool opaque;
    float t, barycentrics[2];
    bool front;
};

static struct query {
    uint32_t template_flags, flags, mask, next;
    float world_origin[3], world_direction[3];
    double origin[3], direction[3]; /* in object space */
    float t_min;
    struct hit candidate, committed;
} queries[QUERIES];

struct buffer
scene_build(void)
{
    build_courtyard();
    return (struct buffer){(uint8_t *)vertices, sizeof vertices};
}

bool
scene_save(const char *folder, uint32_t box_offset)
{
    return save_scene(folder, (float)machine.scale, (float)machine.shift, box_offset);
}

static struct hit
describe(uint32_t index)
{
    for (uint32_t i = 0; i < MESH_COUNT; i++) {
        const Mesh *mesh = &meshes[i];
        uint32_t own = index - mesh->first;

        if (own < mesh->per_geometry * mesh->geometries)
            return (struct hit){TRIANGLE,
                                i,
                                mesh->first,
                                own / mesh->per_geometry,
                                own % mesh->per_geometry,
                                mesh->mask,
                                mesh->opaque,
                                0,
                                {0},
                                false};
    }
    return (struct hit){PROCEDURAL, MESH_COUNT, 0, 0,   index - TRIANGLES,
                        0x08,       false,      0, {0}, false};
}

static double
determinant(const double *a, const double *b, const double *c)
{
    return a[0] * (b[1] * c[2] - b[2] * c[1]) + a[1] * (b[2] * c[0] - b[0] * c[2]) +
           a[2] * (b[0] * c[1] - b[1] * c[0]);
}

/* Cramer's rule for origin + t direction = a + u (b - a) + v (c - a). */
static bool
meets_triangle(const struct query *query, const Vec *p, struct hit *hit)
{
    const double e1[] = {p[1].x - p[0].x, p[1].y - p[0].y, p[1].z - p[0].z};
    const double e2[] = {p[2].x - p[0].x, p[2].y - p[0].y, p[2].z - p[0].z};
    const double s[] = {query->origin[0] - p[0].x, query->origin[1] - p[0].y,
                        query->origin[2] - p[0].z};
    double whole = determinant(e1, e2, query->direction);
    double u = determinant(s, e2, query->direction) / whole,
           v = determinant(e1, s, query->direction) / whole;

    hit->t = (float)(-determinant(e1, e2, s) / whole);
    hit->barycentrics[0] = (float)u;
    hit->barycentrics[1] = (float)v;
    hit->front = whole < 0;
    return !(query->flags & (hit->front ? CULL_FRONT : CULL_BACK)) && u >= 0 && v >= 0 &&
           u + v <= 1 && hit->t > query->t_min && hit->t < query->committed.t;
}

static bool
meets_box(const struct query *query, const float *sphere)
{
    double near = query->t_min, far = query->committed.t;

    for (int axis = 0; axis < 3; axis++) {
        double a = (sphere[axis] - sphere[3] - query->origin[axis]) / query->direction[axis];
        double b = (sphere[axis] + sphere[3] - query->origin[axis]) / query->direction[axis];

        if (isnan(a) || isnan(b))
            return false;
        near = fmax(near, fmin(a, b));
        far = fmin(far, fmax(a, b));
    }
    return near <= far;
}

static void
commit(struct query *query)
{
    query->committed = query->candidate;
    if (query->flags & ACCEPT_FIRST)
        query->next = PRIMITIVES;
}

static bool
proceed(struct query *query)
{
    struct hit *hit = &query->candidate;

    while (query->next < PRIMITIVES) {
        uint32_t index = query->next++, flags = query->flags;

        *hit = describe(index);
        hit->opaque = !(flags & FORCE_NON_OPAQUE) && (hit->opaque || flags & FORCE_OPAQUE);
        if (!(hit->mask & query->mask) || flags & (hit->opaque ? CULL_OPAQUE : CULL_NON_OPAQUE) ||
            flags & (hit->kind == TRIANGLE ? SKIP_TRIANGLES : SKIP_PROCEDURAL) ||
            !(hit->kind == TRIANGLE ? meets_triangle(query, &vertices[3 * index], hit)
                                    : meets_box(query, spheres[hit->primitive])))
            continue;
        if (hit->kind == PROCEDURAL || !hit->opaque)
            return true;
        commit(query);
    }
    hit->kind = NOTHING;
    return false;
}

static void
trace(struct query *query, const union slot *in)
{
    *query = (struct query){
        .template_flags = query->template_flags,
        .flags = query->template_flags | in[3].word,
        .mask = in[4].word,
        .world_origin = {in[5].real, in[6].real, in[7].real},
        .t_min = in[8].real,
        .world_direction = {in[9].real, in[10].real, in[11].real},
        .committed.t = in[12].real,
    };
    for (int axis = 0; axis < 3; axis++) {
        double shift = axis == 1 ? 0 : machine.shift;

        query->origin[axis] = (query->world_origin[axis] - shift) / machine.scale;
        query->direction[axis] = query->world_direction[axis] / machine.scale;
    }
}

static const struct hit *
present(const struct hit *hit, uint32_t kinds)
{
    require(hit->kind & kinds, "a getter was called where its result is undefined");
    return hit;
}

/* Drops a t that is out of range, as lavapipe does. */
static void
commit_box(struct query *query, float t)
{
    present(&query->candidate, PROCEDURAL);
    query->candidate.t = t;
    if (t >= query->t_min && t <= query->committed.t)
        commit(query);
}

static float
transform(bool inverse, uint32_t row, uint32_t column)
{
    double scale = inverse ? 1 / machine.scale : machine.scale;
    double shift = inverse ? -machine.shift * scale : machine.shift;

    return (float)(column == row ? scale : column == 3 && row != 1 ? shift : 0);
}

static bool
asks_committed(uint32_t opcode)
{
    return opcode == 188 || opcode == 189 || opcode == 192 || opcode == 194 ||
           (opcode >= 207 && opcode != 214);
}

bool
query_operation(uint32_t opcode, const union slot *in, union slot *out)
{
    static uint32_t allocated;

    if (opcode == 178 || opcode == 258) {
        out->word = allocated++ % QUERIES;
        queries[out->word] = (struct query){.template_flags = in[1].word, .next = PRIMITIVES};
        return true;
    }

    struct query *query = &queries[in[1].word % QUERIES];
    const struct hit *hit = asks_committed(opcode) ? &query->committed : &query->candidate;
    const uint32_t either = TRIANGLE | PROCEDURAL;

    switch (opcode) {
    case 179: trace(query, in); break;
    case 180: out->word = proceed(query); break;
    case 181: query->next = PRIMITIVES; break;
    case 182: present(hit, TRIANGLE), commit(query); break;
    case 183: commit_box(query, in[2].real); break;
    case 184: out->word = query->committed.kind; break;
    case 185: out->word = present(hit, either)->kind - TRIANGLE; break;
    case 186:
    case 187:
    case 188:
    case 189:
        present(hit, either), out->real = transform(opcode % 2, in[2].word, in[3].word);
        break;
    case 190: out->word = !present(hit, PROCEDURAL)->opaque; break;
    case 191:
    case 192: out->word = present(hit, TRIANGLE)->front; break;
    case 193:
    case 194: out->real = present(hit, TRIANGLE)->barycentrics[in[2].word % 2]; break;
    case 195: out->word = query->flags; break;
    case 196: out->real = query->world_origin[in[2].word % 3]; break;
    case 197: out->real = query->world_direction[in[2].word % 3]; break;
    case 198: out->real = query->t_min; break;
    case 199: out->real = present(hit, TRIANGLE)->t; break;
    case 200: out->real = query->committed.t; break;
    case 201:
    case 207: out->word = present(hit, either)->instance; break;
    case 202:
    case 208: out->word = present(hit, either)->instance_id; break;
    case 203:
    case 209: out->word = present(hit, either)->geometry; break;
    case 204:
    case 210: out->word = present(hit, either)->primitive; break;
    case 205:
    case 211: present(hit, either), out->real = (float)query->origin[in[2].word % 3]; break;
    case 206:
    case 212: present(hit, either), out->real = (float)query->direction[in[2].word % 3]; break;
    case 214:
    case 215: present(hit, either), out->word = 0; break;
    default: return false;
    }
    return true;
}
