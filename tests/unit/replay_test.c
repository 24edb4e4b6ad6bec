#include "decode/scene/nearest.h"
#include "tests/unit/replay_support.h"
#include "tests/unit/support.h"

enum { RAYS = 1500 };

/* Each is a scale, and a distance from the origin in units of that. */
static const double settings[][2] = {{1, 0},  {1e-6, 0},   {1e7, 0},
                                     {1, 30}, {1e-3, 300}, {100, 10000}};

static struct report candidates[WORLD_PRIMITIVES];

static void
replay_into(encounter_list *found, const struct staged_world *staged, struct logged_ray *ray,
            enum replay_reach reach)
{
    error_report error;

    found->count = 0;
    require(replay(&staged->structure, ray, reach, found, &error), "%s", error.message);
}

static size_t
count_verdicts(const encounter_list *found, enum verdict verdict)
{
    size_t count = 0;

    array_for (const struct encounter, met, found)
        count += cause_verdict(met->cause) == verdict;
    return count;
}

static bool
is_named(struct primitive_name name, uint32_t instance, const struct primitive *primitive)
{
    return name.instance == instance && name.geometry == primitive->geometry &&
           name.primitive == primitive->index;
}

static void
corners_in_world(const struct world_instance *instance, const struct primitive *primitive,
                 double corners[3][3])
{
    for (int i = 0; i < 9; i++) {
        corners[i / 3][i % 3] = instance->transform[i % 3][3];
        for (int axis = 0; axis < 3; axis++)
            corners[i / 3][i % 3] +=
                (double)instance->transform[i % 3][axis] * primitive->corners[i / 3][axis];
    }
}

static double
volume(const double *a, const double *b, const double *c)
{
    return a[0] * (b[1] * c[2] - b[2] * c[1]) + a[1] * (b[2] * c[0] - b[0] * c[2]) +
           a[2] * (b[0] * c[1] - b[1] * c[0]);
}

/* By Cramer's rule, in the world's space.  NaN if the line passes it by. */
static double
exact_t(const struct logged_ray *ray, const struct world_instance *instance,
        const struct primitive *triangle, bool *is_clockwise)
{
    double p[3][3], e1[3], e2[3], s[3], d[3], m[3][3];

    corners_in_world(instance, triangle, p);
    for (int i = 0; i < 3; i++) {
        e1[i] = p[1][i] - p[0][i], e2[i] = p[2][i] - p[0][i];
        s[i] = ray->origin[i] - p[0][i], d[i] = ray->direction[i];
        for (int k = 0; k < 3; k++)
            m[i][k] = instance->transform[i][k];
    }

    double whole = volume(e1, e2, d), u = volume(s, e2, d) / whole, v = volume(e1, s, d) / whole;

    *is_clockwise = (whole < 0) == (volume(m[0], m[1], m[2]) > 0);
    return u >= 0 && v >= 0 && u + v <= 1 ? -volume(e1, e2, s) / whole : NAN;
}

static const char *
expected_verdict(const struct logged_ray *ray, uint32_t index,
                 const struct world_instance *instance, const struct primitive *triangle, double t,
                 bool is_clockwise)
{
    if (ray->has_hit && is_named(ray->hit.name, index, triangle))
        return "hit";
    if (t < ray->t_min || t > ray->t_max)
        return t < ray->t_min ? "before_t_min" : "beyond_t_max";
    if (ray->has_hit && t > ray->hit.t)
        return "behind_hit";
    if (*world_culling(ray, instance, triangle, is_clockwise))
        return world_culling(ray, instance, triangle, is_clockwise);
    for (size_t i = 0; i < ray->candidate_count; i++) {
        if (is_named(ray->candidates[i].name, index, triangle))
            return "not_committed";
    }
    return "search_ended";
}

static void
compare_with_brute_force(const struct world *world, const struct logged_ray *ray,
                         const encounter_list *found)
{
    for (uint32_t place = 0; place < WORLD_PRIMITIVES; place++) {
        uint32_t index = place / MESH_PRIMITIVES;
        const struct world_instance *instance = &world->instances[index];
        const struct primitive *triangle =
            &world->primitives[instance->mesh][place % MESH_PRIMITIVES];
        const char *verdict = "none";
        bool is_clockwise;
        double t = exact_t(ray, instance, triangle, &is_clockwise);

        array_for (const struct encounter, met, found) {
            if (is_named(met->name, index, triangle) && (t >= 0 || met->crossing.is_sure) &&
                met->crossing.earliest >= 0 && met->t >= 0)
                verdict = verdict_words[cause_verdict(met->cause)];
            else if (is_named(met->name, index, triangle))
                verdict = "grazing";
        }

        const char *expected =
            t >= 0 ? expected_verdict(ray, index, instance, triangle, t, is_clockwise) : "none";

        require(triangle->is_box || !strcmp(verdict, expected) || !strcmp(verdict, "grazing"),
                "primitive %u at %g: %s, not %s", place, t, verdict, expected);
    }
}

START_TEST(verdicts_agree_with_brute_force)
{
    size_t seen[VERDICT_COUNT] = {0}, total = 0;
    struct staged_world staged;
    encounter_list found = {0};
    struct world world;

    world_make(&world, 100 + _i, settings[_i][0], settings[_i][1]);
    world_stage(&staged, &world, true);
    for (int i = 0; i < RAYS; i++) {
        struct logged_ray ray = world_ray(&world, false);

        world_trace(&world, &ray, candidates);
        replay_into(&found, &staged, &ray, REPLAY_LINE);
        compare_with_brute_force(&world, &ray, &found);
        for (size_t k = 0; k < found.count; k++, total++) {
            seen[cause_verdict(found.items[k].cause)]++;
            require(!k || !(found.items[k].t < found.items[k - 1].t), "out of order");
        }
    }
    for (enum verdict verdict = 0; verdict < VERDICT_GRAZING; verdict++)
        ck_assert_msg(seen[verdict] > 0, "no %s", verdict_words[verdict]);
    ck_assert_uint_eq(seen[VERDICT_UNEXPLAINED], 0);
    ck_assert_uint_lt(200 * seen[VERDICT_GRAZING], total);
    free(found.items);
    world_unstage(&staged);
}

/* Nor when the log has no detail, or no candidates. */
START_TEST(rounding_is_never_unexplained)
{
    const double *setting = settings[_i % COUNT_OF(settings)];
    struct staged_world staged;
    encounter_list found = {0};
    struct world world;
    size_t grazing = 0;

    world_make(&world, 200 + _i, setting[0], setting[1]);
    world_stage(&staged, &world, true);
    for (int i = 0; i < RAYS; i++) {
        struct logged_ray ray = world_ray(&world, true);

        if (!ray_is_defined(&ray))
            continue;
        world_trace(&world, &ray, candidates);
        for (size_t k = 0; i % 3 == 1 && k < ray.candidate_count; k++)
            candidates[k].is_committed = NOT_LOGGED;
        ray.has_all_candidates = i % 3 < 2;
        ray.candidate_count *= ray.has_all_candidates;
        replay_into(&found, &staged, &ray, i % 2 ? REPLAY_WAY : REPLAY_LINE);
        array_for (const struct encounter, met, &found)
            require(cause_verdict(met->cause) != VERDICT_UNEXPLAINED, "ray %d has cause %d", i,
                    met->cause);
        grazing += count_verdicts(&found, VERDICT_GRAZING);
    }
    ck_assert_uint_gt(grazing, RAYS / 10);
    free(found.items);
    world_unstage(&staged);
}

START_TEST(hierarchies_change_nothing)
{
    struct staged_world with, without;
    encounter_list a = {0}, b = {0};
    struct world world;

    world_make(&world, 300 + _i, settings[_i][0], settings[_i][1]);
    world_stage(&with, &world, true);
    world_stage(&without, &world, false);
    for (int i = 0; i < RAYS; i++) {
        struct logged_ray ray = world_ray(&world, true);

        if (!ray_is_defined(&ray))
            continue;
        replay_into(&a, &with, &ray, REPLAY_WAY);
        replay_into(&b, &without, &ray, REPLAY_WAY);
        require(a.count == b.count, "ray %d meets %zu, not %zu", i, a.count, b.count);
        for (size_t k = 0; k < a.count; k++)
            require(!memcmp(&a.items[k].name, &b.items[k].name, sizeof a.items->name), "ray %d", i);
    }
    ck_assert_uint_gt(with.structure.instances.items[0].mesh->hierarchy.nodes.count, 1);
    ck_assert_uint_eq(without.structure.instances.items[0].mesh->hierarchy.nodes.count, 0);
    free(a.items);
    free(b.items);
    world_unstage(&with);
    world_unstage(&without);
}

/* A power of two changes no rounding, so it must change no verdict. */
START_TEST(units_change_nothing)
{
    struct staged_world staged[2];
    encounter_list found[2] = {0};
    struct world worlds[2];

    for (int side = 0; side < 2; side++) {
        world_make(&worlds[side], 400, side ? 0x1p20 : 0x1p-20, 5);
        world_stage(&staged[side], &worlds[side], true);
    }
    for (int i = 0; i < RAYS; i++) {
        for (int side = 0; side < 2; side++) {
            struct logged_ray ray = world_ray(&worlds[side], true);

            found[side].count = 0;
            if (ray_is_defined(&ray))
                replay_into(&found[side], &staged[side], &ray, REPLAY_LINE);
        }
        require(found[0].count == found[1].count, "ray %d", i);
        for (size_t k = 0; k < found[0].count; k++)
            require(found[0].items[k].cause == found[1].items[k].cause, "ray %d", i);
    }
    for (int side = 0; side < 2; side++) {
        free(found[side].items);
        world_unstage(&staged[side]);
    }
}

static enum cause
spoil(struct logged_ray *ray, int fault)
{
    switch (fault) {
    case 0: ray->has_hit = false; return CAUSE_PASSED_OVER;
    case 1: ray->hit.t *= 1.01f; return CAUSE_MISREPORTED;
    case 2: ray->hit.is_front ^= 1; return CAUSE_MISREPORTED;
    case 3: ray->hit.instance_id++; return CAUSE_MISREPORTED;
    case 4: ray->hit.name.primitive += 16; return CAUSE_ABSENT;
    case 5: ray->hit.name.instance += WORLD_INSTANCES; return CAUSE_ABSENT;
    case 6: ray->mask = 0; return CAUSE_EXCLUDED;
    default: ray->origin[0] += 100, ray->origin[1] -= 200; return CAUSE_OFF_LINE;
    }
}

START_TEST(a_wrong_result_is_unexplained)
{
    size_t tried = 0, caught = 0;
    struct staged_world staged;
    encounter_list found = {0};
    struct world world;

    world_make(&world, 500, 1, 0);
    world_stage(&staged, &world, true);
    for (int i = 0; i < RAYS; i++) {
        struct logged_ray ray = world_ray(&world, false);

        ray.flags = 0x201;
        world_trace(&world, &ray, candidates);
        if (!ray.has_hit)
            continue;

        enum cause expected = spoil(&ray, _i);
        bool is_caught = false;

        replay_into(&found, &staged, &ray, REPLAY_WAY);
        array_for (const struct encounter, met, &found)
            is_caught |= met->cause == expected;
        tried++;
        caught += is_caught;
    }
    ck_assert_uint_gt(tried, RAYS / 10);
    ck_assert_uint_ge(100 * caught, 98 * tried);
    free(found.items);
    world_unstage(&staged);
}

/* Between points all over the instance's triangles, and the line. */
static double
sampled_gap(const struct world *world, const struct world_instance *instance,
            const struct line *line)
{
    enum { STEPS = 24 };
    double least = INFINITY, p[3][3], s[3];

    for (size_t i = 0; i < MESH_PRIMITIVES; i++) {
        corners_in_world(instance, &world->primitives[instance->mesh][i], p);
        for (int u = 0; u <= STEPS; u++) {
            for (int v = 0; u + v <= STEPS; v++) {
                for (int k = 0; k < 3; k++)
                    s[k] = p[0][k] + (u * (p[1][k] - p[0][k]) + v * (p[2][k] - p[0][k])) / STEPS -
                           line->origin[k];

                const double *d = line->direction;
                double t = fmin(fmax(dot(s, d) / dot(d, d), line->from), line->to);

                least =
                    fmin(least, hypot(hypot(s[0] - t * d[0], s[1] - t * d[1]), s[2] - t * d[2]));
            }
        }
    }
    return least;
}

/* These lines start far away, so they leave nothing. */
START_TEST(the_nearest_object_is_the_nearest)
{
    struct line line = {{-40, 5, _i - 4}, {1, 0.01 * _i, 0.02}, 0, _i % 2 ? 33 : INFINITY};
    struct staged_world staged;
    struct approach nearest;
    double least = INFINITY;
    struct world world;
    error_report error;

    world_make(&world, 600 + _i, 1, 0);
    for (size_t i = 0; i < WORLD_INSTANCES; i++) {
        world.instances[i].mesh %= WORLD_MESHES - 1;
        least = fmin(least, sampled_gap(&world, &world.instances[i], &line));
    }
    world_stage(&staged, &world, _i < 4);
    ck_assert(structure_nearest(&staged.structure, &line, &nearest, &error));
    ck_assert_double_le(nearest.gap, least + 1e-9);
    ck_assert_double_ge(nearest.gap, least - 0.01);
    ck_assert_double_eq_tol(sampled_gap(&world, &world.instances[nearest.name.instance], &line),
                            least, 0.01);
    world_unstage(&staged);
}

/* Sizes that double make the cheapest split the most uneven one, and equal items have none. */
START_TEST(any_items_make_a_shallow_hierarchy)
{
    enum { COUNT = 5000 };
    static struct item items[COUNT];
    struct hierarchy hierarchy;
    size_t met = 0;
    struct beam beam;
    struct walk walk;

    for (uint32_t i = 0; i < COUNT; i++) {
        float size = i < 250 ? ldexpf(1, (int)i - 124) : 1;

        items[i] = (struct item){{{0, 0, 0}, {size, size, size}}, i};
    }
    ck_assert(hierarchy_build(&hierarchy, items, COUNT, 1));
    beam_aim(&beam, (const double[]){0, 0, -1}, (const double[]){0, 0, 1}, 0, INFINITY,
             _i ? INFINITY : 1e-6);
    walk_start(&walk, &hierarchy, &beam);
    for (struct branch leaf; walk_next(&walk, &leaf); met += leaf.count)
        require(walk.depth < COUNT_OF(walk.stack) - NODE_WIDTH, "too deep");
    ck_assert_uint_eq(met, COUNT);
    free(hierarchy.nodes.items);
}

void
replay_tests(TCase *tests)
{
    tcase_add_loop_test(tests, verdicts_agree_with_brute_force, 0, 4);
    tcase_add_loop_test(tests, rounding_is_never_unexplained, 0, 2 * COUNT_OF(settings));
    tcase_add_loop_test(tests, hierarchies_change_nothing, 0, COUNT_OF(settings));
    tcase_add_test(tests, units_change_nothing);
    tcase_add_loop_test(tests, a_wrong_result_is_unexplained, 0, 8);
    tcase_add_loop_test(tests, the_nearest_object_is_the_nearest, 0, 8);
    tcase_add_loop_test(tests, any_items_make_a_shallow_hierarchy, 0, 2);
}
