#include "tests/unit/replay_support.h"

#include "tests/unit/support.h"

/* From -1 to 1. */
static double
jitter(struct world *world)
{
    return random_below(&world->random, 1 << 30) / 0x1p29 - 1;
}

static bool
one_in(struct world *world, uint32_t count)
{
    return random_below(&world->random, count) == 0;
}

/* The last mesh has boxes.  In the others, each triangle may share an edge with the one before. */
static void
make_mesh(struct world *world, size_t mesh)
{
    for (uint32_t i = 0; i < MESH_PRIMITIVES; i++) {
        struct primitive *primitive = &world->primitives[mesh][i];
        bool is_flat = one_in(world, 6), is_box = mesh == WORLD_MESHES - 1;

        *primitive = (struct primitive){
            .index = i % 16, .geometry = i / 16, .is_box = is_box, .is_opaque = i / 16 % 2};
        for (int axis = 0; axis < 3; axis++) {
            double centre = jitter(world);

            for (int corner = 0; corner < 3; corner++)
                primitive->corners[corner][axis] =
                    (float)(is_box                 ? centre + (corner > 0) * 0.4
                            : is_flat && axis == 1 ? centre
                                                   : centre + 0.7 * jitter(world));
        }
        if (i && !is_box && one_in(world, 2))
            memcpy(primitive->corners, primitive[-1].corners[1], 2 * sizeof primitive->corners[0]);
    }
}

/* Some are not turned, some are sheared or mirrored, and some are nearly flat. */
static void
make_instance(struct world *world, struct world_instance *instance)
{
    static const uint32_t opacities[] = {0, 0, 4, 8};
    bool is_plain = one_in(world, 3), is_thin = one_in(world, 7);

    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            double entry = row == column ? (one_in(world, 5) ? -1 : 1)
                           : is_plain    ? 0
                                         : 0.45 * jitter(world);

            instance->transform[row][column] =
                (float)(world->scale * entry * (is_thin && !column ? 0.01 : 1));
        }
        instance->transform[row][3] = (float)(world->scale * (world->shift + 2 * jitter(world)));
    }
    instance->mesh = random_below(&world->random, WORLD_MESHES);
    instance->mask = 1u << random_below(&world->random, 3);
    instance->flags = random_below(&world->random, 4);
    instance->flags |= opacities[random_below(&world->random, 4)];
}

void
world_make(struct world *world, uint64_t seed, double scale, double shift)
{
    *world = (struct world){.random = seed, .scale = scale, .shift = shift};
    for (size_t i = 0; i < WORLD_MESHES; i++)
        make_mesh(world, i);
    for (size_t i = 0; i < WORLD_INSTANCES; i++)
        make_instance(world, &world->instances[i]);
}

static bool
read_mesh(void *user, struct mesh *mesh, error_report *error)
{
    const struct world *world = user;

    (void)error;
    for (size_t i = 0; i < MESH_PRIMITIVES; i++)
        require(array_push(&mesh->primitives, world->primitives[mesh->id][i]), "memory");
    return true;
}

void
world_stage(struct staged_world *staged, struct world *world, bool is_for_many)
{
    error_report error;

    *staged = (struct staged_world){.source = {read_mesh, world, os_monitor_create(), is_for_many},
                                    .structure.source = &staged->source};
    for (uint32_t mesh = 0; mesh < WORLD_MESHES; mesh++) {
        staged->meshes[mesh] = (struct mesh){.bounds = no_bounds, .id = mesh};
        for (size_t i = 0; i < MESH_PRIMITIVES; i++) {
            struct bounds bounds = primitive_bounds(&world->primitives[mesh][i]);

            bounds_add(&staged->meshes[mesh].bounds, &bounds);
        }
    }
    for (uint32_t i = 0; i < WORLD_INSTANCES; i++) {
        const struct world_instance *own = &world->instances[i];
        struct instance instance = {.mesh = &staged->meshes[own->mesh],
                                    .id = 100 + i,
                                    .mask = (uint8_t)own->mask,
                                    .flags = (uint8_t)own->flags};

        memcpy(instance.placement.transform, own->transform, sizeof own->transform);
        require(array_push(&staged->structure.instances, instance), "memory");
    }
    require(structure_arrange(&staged->structure, &error), "%s", error.message);
}

void
world_unstage(struct staged_world *staged)
{
    structure_release(&staged->structure);
    for (size_t i = 0; i < WORLD_MESHES; i++)
        mesh_release(&staged->meshes[i]);
    os_monitor_destroy(staged->source.monitor);
}

/* On a primitive's edge, or else anywhere. */
static void
pick_point(struct world *world, bool on_edge, float point[3])
{
    const struct world_instance *instance =
        &world->instances[random_below(&world->random, WORLD_INSTANCES)];
    const struct primitive *primitive =
        &world->primitives[instance->mesh][random_below(&world->random, MESH_PRIMITIVES)];
    double along = one_in(world, 3) ? 0 : fabs(jitter(world));

    for (int row = 0; row < 3; row++) {
        double sum = instance->transform[row][3];

        for (int axis = 0; axis < 3; axis++)
            sum += instance->transform[row][axis] * ((1 - along) * primitive->corners[1][axis] +
                                                     along * primitive->corners[2][axis]);
        point[row] = (float)(on_edge ? sum : world->scale * (world->shift + 3 * jitter(world)));
    }
}

struct logged_ray
world_ray(struct world *world, bool at_edges)
{
    static const uint32_t opacities[] = {0, 0, 0, 0, 0x1, 0x2, 0x40, 0x80};
    static const uint32_t cullings[] = {0, 0, 0, 0x10, 0x10, 0x20, 0x100, 0x200};
    struct logged_ray ray = {0};
    int only_axis = one_in(world, 8) ? (int)random_below(&world->random, 3) : -1;
    float target[3];

    pick_point(world, at_edges && one_in(world, 2), ray.origin);
    pick_point(world, at_edges, target);
    for (int axis = 0; axis < 3; axis++) {
        if (only_axis >= 0 && axis != only_axis)
            ray.origin[axis] = target[axis];
        ray.direction[axis] = target[axis] - ray.origin[axis];
    }
    ray.t_min = one_in(world, 3) ? 0.25f : 0;
    ray.t_max = one_in(world, 2) ? 1 : INFINITY;
    ray.mask = random_below(&world->random, 8);
    ray.flags = opacities[random_below(&world->random, 8)];
    ray.flags |= cullings[random_below(&world->random, 8)];
    ray.flags |= one_in(world, 4) ? 0x4 : 0;
    return ray;
}

bool
world_is_opaque(const struct logged_ray *ray, const struct world_instance *instance,
                const struct primitive *primitive)
{
    bool opaque = (primitive->is_opaque || instance->flags & 4) && !(instance->flags & 8);

    return (opaque || ray->flags & 0x1) && !(ray->flags & 0x2);
}

const char *
world_culling(const struct logged_ray *ray, const struct world_instance *instance,
              const struct primitive *primitive, bool is_clockwise)
{
    bool is_front = instance->flags & 2 ? !is_clockwise : is_clockwise;

    if (!(ray->mask & instance->mask))
        return "mask";
    if (ray->flags & (primitive->is_box ? 0x200 : 0x100))
        return "skipped_kind";
    if (ray->flags & (world_is_opaque(ray, instance, primitive) ? 0x40 : 0x80))
        return "opacity";
    if (primitive->is_box || instance->flags & 1 || !(ray->flags & (is_front ? 0x20 : 0x10)))
        return "";
    return is_front ? "front_face" : "back_face";
}

struct float_ray {
    float origin[3], direction[3];
};

static struct float_ray
to_object_space(const struct logged_ray *ray, const float m[3][4])
{
    float inverse[3][3], determinant = 0;
    struct float_ray own = {0};

    for (int i = 0; i < 9; i++) {
        int a = (i % 3 + 1) % 3, b = (i % 3 + 2) % 3, c = (i / 3 + 1) % 3, d = (i / 3 + 2) % 3;

        inverse[i / 3][i % 3] = m[a][c] * m[b][d] - m[a][d] * m[b][c];
    }
    for (int i = 0; i < 3; i++)
        determinant += m[0][i] * inverse[i][0];
    for (int row = 0; row < 3; row++) {
        float shift = 0;

        for (int i = 0; i < 3; i++) {
            float entry = inverse[row][i] * (1 / determinant);

            shift -= entry * m[i][3];
            own.origin[row] += entry * ray->origin[i];
            own.direction[row] += entry * ray->direction[i];
        }
        own.origin[row] += shift;
    }
    return own;
}

/* The watertight test of Woop, Benthin and Wald.  NaN for no hit. */
static float
hit_triangle(const struct float_ray *ray, const float corners[3][3], bool *is_clockwise)
{
    const float *d = ray->direction;
    int z = fabsf(d[0]) > fabsf(d[1]) ? 0 : 1;
    float p[3][3], w[3];

    z = fabsf(d[2]) > fabsf(d[z]) ? 2 : z;
    for (int i = 0; i < 3; i++) {
        float depth = corners[i][z] - ray->origin[z];

        for (int k = 0; k < 2; k++) {
            int axis = (z + 1 + k) % 3;

            p[i][k] = corners[i][axis] - ray->origin[axis] - d[axis] / d[z] * depth;
        }
        p[i][2] = 1 / d[z] * depth;
    }
    for (int i = 0; i < 3; i++)
        w[i] = p[(i + 1) % 3][0] * p[(i + 2) % 3][1] - p[(i + 1) % 3][1] * p[(i + 2) % 3][0];
    if ((w[0] < 0 || w[1] < 0 || w[2] < 0) && (w[0] > 0 || w[1] > 0 || w[2] > 0))
        return NAN;
    *is_clockwise = (w[0] + w[1] + w[2] < 0) == (d[z] > 0);
    return (w[0] * p[0][2] + w[1] * p[1][2] + w[2] * p[2][2]) / (w[0] + w[1] + w[2]);
}

/* The middle of the part that is within range. */
static float
hit_box(const struct float_ray *ray, const float corners[3][3], float from, float to)
{
    for (int axis = 0; axis < 3; axis++) {
        float a = (corners[0][axis] - ray->origin[axis]) / ray->direction[axis];
        float b = (corners[1][axis] - ray->origin[axis]) / ray->direction[axis];

        from = fmaxf(from, fminf(a, b));
        to = fminf(to, fmaxf(a, b));
    }
    return from <= to ? fminf(from + (to - from) / 2, to) : NAN;
}

/* False once the search has ended. */
static bool
try_primitive(struct world *world, struct logged_ray *ray, uint32_t place)
{
    uint32_t index = place / MESH_PRIMITIVES;
    const struct world_instance *instance = &world->instances[index];
    const struct primitive *primitive = &world->primitives[instance->mesh][place % MESH_PRIMITIVES];
    struct float_ray own = to_object_space(ray, instance->transform);
    float end = ray->has_hit ? ray->hit.t : ray->t_max;
    bool is_box = primitive->is_box, is_clockwise = false;
    float t = is_box ? hit_box(&own, primitive->corners, ray->t_min, end)
                     : hit_triangle(&own, primitive->corners, &is_clockwise);
    struct report report = {{index, primitive->geometry, primitive->index},
                            is_box,
                            t,
                            (int32_t)(100 + index),
                            is_box ? NOT_LOGGED : is_clockwise == !(instance->flags & 2),
                            true,
                            t};

    if (isnan(t) || (!is_box && (t <= ray->t_min || t >= end)) ||
        *world_culling(ray, instance, primitive, is_clockwise))
        return true;
    if (is_box || !world_is_opaque(ray, instance, primitive)) {
        report.is_committed = one_in(world, 3);
        ray->candidates[ray->candidate_count++] = report;
        ray->reason = one_in(world, 12) ? REASON_ABORTED : REASON_COMPLETED;
    }
    if (report.is_committed) {
        ray->hit = report;
        ray->has_hit = true;
    }
    return ray->reason == REASON_COMPLETED && !(report.is_committed && ray->flags & 0x4);
}

void
world_trace(struct world *world, struct logged_ray *ray, struct report *candidates)
{
    enum { STEP = 101 }; /* which shares no factor with their number */
    uint32_t start = random_below(&world->random, WORLD_PRIMITIVES);

    ray->candidates = candidates;
    ray->has_all_candidates = true;
    for (uint32_t i = 0; i < WORLD_PRIMITIVES; i++) {
        if (!try_primitive(world, ray, (start + i * STEP) % WORLD_PRIMITIVES))
            break;
    }
}
