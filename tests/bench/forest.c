/* Makes a large scene, traces it with Embree as a driver would, and saves both as a dump.  It then
 * replays the same rays, and prints both rates.  So Embree is the replay's oracle and its baseline.
 *
 *     forest MESHES TRIANGLES INSTANCES WIDTH HEIGHT dump.bin
 *
 * Each mesh is a lumpy ball of about so many triangles.  The instances lie on a square, turned and
 * scaled at random.  Each pixel has a camera ray, and from its hit one in a random direction.
 */
#include <embree3/rtcore.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "decode/base/parallel.h"
#include "decode/scene/replay.h"
#include "instr/format/scene_writer.h"

enum { SHARE_RAYS = 4096, RUNS = 3 };

struct forest {
    uint32_t mesh_count, side, instance_count, width, height; /* a mesh is side by side squares */
    float (**vertices)[3];
    uint32_t (*indices)[3];
    uint32_t (*instances)[INSTANCE_BYTES / 4];
    RTCScene scene;
    struct structure structure;
    struct logged_ray *rays;
    uint32_t *pixels;
    size_t ray_count;
    atomic_size_t unexplained;
};

static void *
checked(void *memory)
{
    if (!memory) {
        fputs("forest: cannot allocate or open\n", stderr);
        exit(1);
    }
    return memory;
}

/* From -1 to 1. */
static float
jitter(void)
{
    static uint64_t state = 1;

    state = state * 6364136223846793005u + 1442695040888963407u;
    return (float)(state >> 40) * 0x1p-23f - 1;
}

static size_t
vertex_count(const struct forest *forest)
{
    return (size_t)(forest->side + 1) * (forest->side + 1);
}

static size_t
triangle_count(const struct forest *forest)
{
    return (size_t)2 * forest->side * forest->side;
}

static void
make_meshes(struct forest *forest)
{
    uint32_t side = forest->side;

    forest->indices = checked(calloc(triangle_count(forest), sizeof *forest->indices));
    for (uint32_t i = 0; i < side * side; i++) {
        uint32_t at = i + i / side;

        memcpy(forest->indices[(size_t)2 * i],
               (uint32_t[]){at, at + 1, at + side + 2, at, at + side + 2, at + side + 1},
               2 * sizeof *forest->indices);
    }
    forest->vertices = checked(calloc(forest->mesh_count, sizeof *forest->vertices));
    for (uint32_t mesh = 0; mesh < forest->mesh_count; mesh++) {
        float(*vertices)[3] = forest->vertices[mesh] =
            checked(calloc(vertex_count(forest) + 1, sizeof *vertices));
        float phase = 3 * jitter();

        for (uint32_t i = 0; i < vertex_count(forest); i++) {
            uint32_t row = i / (side + 1), column = i % (side + 1);
            float around = 6.2831853f * (float)column / (float)side,
                  down = 0.05f + 3.04f * (float)row / (float)side;
            float radius = 1 + 0.2f * sinf(5 * around + phase) * sinf(6 * down) +
                           0.3f * jitter() / (float)side;

            vertices[i][0] = radius * sinf(down) * cosf(around);
            vertices[i][1] = radius * cosf(down);
            vertices[i][2] = radius * sinf(down) * sinf(around);
        }
    }
}

static void
make_instances(struct forest *forest)
{
    float reach = 1.5f * sqrtf((float)forest->instance_count);

    forest->instances = checked(calloc(forest->instance_count, sizeof *forest->instances));
    for (uint32_t i = 0; i < forest->instance_count; i++) {
        float angle = 3 * jitter(), size = 0.9f + 0.4f * jitter(),
              height = size * (1.5f + jitter());
        float transform[3][4] = {{size * cosf(angle), 0, size * sinf(angle)},
                                 {0, height},
                                 {-size * sinf(angle), 0, size * cosf(angle)}};

        for (int row = 0; row < 3; row++)
            transform[row][3] = (row == 1 ? 1 : reach) * jitter();
        memcpy(forest->instances[i], transform, sizeof transform);
        forest->instances[i][INSTANCE_ID_AND_MASK_AT / 4] = 0xFFu << 24 | i;
        forest->instances[i][INSTANCE_ADDRESS_AT / 4] = i % forest->mesh_count + 1;
    }
}

static void
attach(RTCScene scene, RTCGeometry geometry)
{
    rtcCommitGeometry(geometry);
    rtcAttachGeometry(scene, geometry);
    rtcReleaseGeometry(geometry);
}

/* It is watertight only if it is robust, and DXR demands that. */
static RTCScene
new_scene(RTCDevice device)
{
    RTCScene scene = rtcNewScene(device);

    rtcSetSceneFlags(scene, RTC_SCENE_FLAG_ROBUST);
    return scene;
}

static void
build_for_embree(struct forest *forest)
{
    RTCDevice device = checked(rtcNewDevice(NULL));
    RTCScene *meshes = checked(calloc(forest->mesh_count, sizeof *meshes));

    for (uint32_t i = 0; i < forest->mesh_count; i++) {
        RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);

        rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                                   forest->vertices[i], 0, 12, vertex_count(forest));
        rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                                   forest->indices, 0, 12, triangle_count(forest));
        attach(meshes[i] = new_scene(device), geometry);
        rtcCommitScene(meshes[i]);
    }
    forest->scene = new_scene(device);
    for (uint32_t i = 0; i < forest->instance_count; i++) {
        RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_INSTANCE);

        rtcSetGeometryInstancedScene(geometry, meshes[i % forest->mesh_count]);
        rtcSetGeometryTransform(geometry, 0, RTC_FORMAT_FLOAT3X4_ROW_MAJOR, forest->instances[i]);
        attach(forest->scene, geometry);
    }
    rtcCommitScene(forest->scene);
    free((void *)meshes);
}

static bool
read_mesh(void *user, struct mesh *mesh, error_report *error)
{
    const struct forest *forest = user;

    if (!array_reserve(&mesh->primitives, triangle_count(forest)))
        return fail_memory(error);
    for (uint32_t i = 0; i < triangle_count(forest); i++) {
        struct primitive *triangle = &mesh->primitives.items[mesh->primitives.count++];

        *triangle = (struct primitive){.index = i, .is_opaque = true};
        for (int k = 0; k < 3; k++)
            memcpy(triangle->corners[k], forest->vertices[mesh->id][forest->indices[i][k]],
                   sizeof triangle->corners[k]);
    }
    return true;
}

static void
build_for_replay(struct forest *forest)
{
    static struct mesh_source source = {read_mesh, NULL, NULL, true};
    struct mesh *meshes = checked(calloc(forest->mesh_count, sizeof *meshes));
    error_report error;

    source.user = forest;
    source.monitor = checked(os_monitor_create());
    forest->structure.source = &source;
    for (uint32_t i = 0; i < forest->mesh_count; i++) {
        meshes[i].id = i;
        meshes[i].bounds = no_bounds;
        for (size_t k = 0; k < vertex_count(forest); k++)
            bounds_add_span(&meshes[i].bounds, forest->vertices[i][k], forest->vertices[i][k]);
        checked(mesh_prepare(&meshes[i], &source, &error) ? meshes : NULL);
    }
    for (uint32_t i = 0; i < forest->instance_count; i++) {
        struct instance instance = {.mesh = &meshes[i % forest->mesh_count], .id = i, .mask = 0xFF};

        memcpy(instance.placement.transform, forest->instances[i], TRANSFORM_BYTES);
        checked(array_push(&forest->structure.instances, instance) ? meshes : NULL);
    }
    checked(structure_arrange(&forest->structure, &error) ? meshes : NULL);
}

static void
trace(const struct forest *forest, struct logged_ray *ray)
{
    struct RTCIntersectContext context;
    struct RTCRayHit own = {
        .ray = {ray->origin[0], ray->origin[1], ray->origin[2], ray->t_min, ray->direction[0],
                ray->direction[1], ray->direction[2], 0, ray->t_max, UINT32_MAX, 0, 0},
        .hit = {.geomID = RTC_INVALID_GEOMETRY_ID, .instID = {RTC_INVALID_GEOMETRY_ID}},
    };

    rtcInitIntersectContext(&context);
    rtcIntersect1(forest->scene, &context, &own);
    ray->has_hit = own.hit.geomID != RTC_INVALID_GEOMETRY_ID;
    ray->hit = (struct report){
        {own.hit.instID[0], 0, own.hit.primID}, false, own.ray.tfar, NOT_LOGGED, NOT_LOGGED, 0, 0};
}

static void
make_rays(struct forest *forest)
{
    size_t pixels = (size_t)forest->width * forest->height;
    float reach = 1.5f * sqrtf((float)forest->instance_count);

    forest->rays = checked(calloc(2 * pixels, sizeof *forest->rays));
    forest->pixels = checked(calloc(2 * pixels, sizeof *forest->pixels));
    for (uint32_t i = 0; i < pixels; i++) {
        uint32_t row = i / forest->width, column = i % forest->width;

        forest->rays[i] = (struct logged_ray){
            .origin = {0, 5 + reach / 8, -reach},
            .direction = {(float)column / (float)forest->width - 0.5f,
                          -0.5f * (float)row / (float)forest->height - 0.03f, 1},
            .t_max = 4 * reach,
            .mask = 0xFF};
        forest->pixels[forest->ray_count++] = i;
        trace(forest, &forest->rays[i]);
    }
    for (uint32_t i = 0; i < pixels; i++) {
        struct logged_ray bounce = forest->rays[i];

        if (!bounce.has_hit)
            continue;
        for (int axis = 0; axis < 3; axis++) {
            bounce.origin[axis] += (bounce.hit.t - 0.01f) * bounce.direction[axis];
            bounce.direction[axis] = jitter();
        }
        trace(forest, &bounce);
        forest->pixels[forest->ray_count] = i;
        forest->rays[forest->ray_count++] = bounce;
    }
}

static bool
trace_share(void *shared, void *worker, size_t share, error_report *error)
{
    const struct forest *forest = shared;

    (void)worker, (void)error;
    for (size_t i = share * SHARE_RAYS; i < min_size((share + 1) * SHARE_RAYS, forest->ray_count);
         i++)
        trace(forest, &forest->rays[i]);
    return true;
}

static bool
replay_share(void *shared, void *worker, size_t share, error_report *error)
{
    struct forest *forest = shared;
    encounter_list found = {0};
    bool ok = true;

    (void)worker;
    for (size_t i = share * SHARE_RAYS;
         ok && i < min_size((share + 1) * SHARE_RAYS, forest->ray_count); i++) {
        found.count = 0;
        ok = replay(&forest->structure, &forest->rays[i], REPLAY_WAY, &found, error);
        array_for (const struct encounter, met, &found) {
            if (cause_verdict(met->cause) == VERDICT_UNEXPLAINED)
                forest->unexplained++;
        }
    }
    free(found.items);
    return ok;
}

/* On all cores, in rays for each second of processor time, which other programs disturb the least.
 */
static double
rate_of(struct forest *forest, parallel_step *work)
{
    const struct parallel_job job = {
        .items = (forest->ray_count + SHARE_RAYS - 1) / SHARE_RAYS, .shared = forest, .work = work};
    error_report error;
    double best = 0;

    for (int run = 0; run < RUNS; run++) {
        clock_t start = clock();

        checked(parallel_run(&job, (struct parallel_plan){0}, &error) ? forest : NULL);
        best = greater(best,
                       (double)forest->ray_count * CLOCKS_PER_SEC / (double)(clock() - start + 1));
    }
    return best;
}

static bool
append(void *file, const void *bytes, size_t size)
{
    return fwrite(bytes, 1, size, file) == size;
}

/* As doc/formats.md lays a query out.  Camera rays are site 0, and the others site 1. */
static void
put_query(struct dump_writer *writer, const struct forest *forest, size_t index)
{
    const struct logged_ray *ray = &forest->rays[index];
    uint32_t pixel = forest->pixels[index], site = pixel != index;
    uint32_t words[16] = {[7] = float_to_bits(ray->has_hit ? ray->hit.t : ray->t_max),
                          [8] = pixel % forest->width,
                          [9] = pixel / forest->width,
                          [10] = 0xFFu << 24 | (ray->has_hit ? ray->hit.name.instance : 0),
                          [11] = ray->has_hit ? ray->hit.name.primitive : 0,
                          [12] = (uint32_t)ray->has_hit << 24,
                          [13] = site,
                          [14] = UINT32_MAX,
                          [15] = site << 24 | 0x11};

    memcpy(words, ray->origin, sizeof ray->origin);
    memcpy(words + 4, ray->direction, sizeof ray->direction);
    dump_put(writer, words, sizeof words);
}

static void
put_scene(struct dump_writer *writer, const struct forest *forest)
{
    uint32_t count = forest->mesh_count;

    dump_put_scene(writer);
    dump_put(writer, forest->indices, dump_open_scene_buffer(writer, 12 * triangle_count(forest)));
    for (uint32_t i = 0; i < count; i++) {
        dump_put(writer, forest->vertices[i],
                 dump_open_scene_buffer(writer, 12 * vertex_count(forest)));
        dump_put_build(writer,
                       (const uint32_t[]){LEVEL_BOTTOM, ACTION_BUILD, i + 1, 0, 1, 0, i,
                                          SHAPE_TRIANGLES, GEOMETRY_IS_OPAQUE, VERTEX_FLOAT32, 3, 4,
                                          i + 2, 1, 0},
                       "ball");
    }
    dump_put(writer, forest->instances,
             dump_open_scene_buffer(writer, (uint64_t)INSTANCE_BYTES * forest->instance_count));
    dump_put_build(writer, (const uint32_t[]){LEVEL_TOP, ACTION_BUILD, 0, 1, 0, count + 2, count},
                   NULL);
    dump_put_tie(writer, (const uint32_t[]){0, DOUBT_NONE, count + 1, count + 1}, "");
}

static bool
save(const struct forest *forest, const char *path)
{
    FILE *file = checked(fopen(path, "wb"));
    struct dump_writer writer = dump_writer_start(append, file);
    uint32_t count = (uint32_t)forest->ray_count;

    dump_put_stage(&writer, "cs");
    dump_put_counters(&writer, QUERIES, count, count);
    dump_put_counters(&writer, CANDIDATES, 0, 0);
    dump_open_records(&writer, QUERIES, count);
    for (size_t i = 0; i < count; i++)
        put_query(&writer, forest, i);
    put_scene(&writer, forest);

    bool ok = dump_writer_finish(&writer);

    return fclose(file) == 0 && ok;
}

int
main(int argc, char **argv)
{
    static struct forest forest;
    uint32_t numbers[5] = {0};

    for (int i = 0; i < 5 && argc == 7; i++)
        numbers[i] = (uint32_t)strtoul(argv[i + 1], NULL, 10);
    if (!numbers[0] || numbers[1] < 2 || !numbers[2] || !numbers[3] || !numbers[4]) {
        fputs("usage: forest MESHES TRIANGLES INSTANCES WIDTH HEIGHT dump.bin\n", stderr);
        return 2;
    }
    forest.mesh_count = numbers[0];
    forest.side = (uint32_t)ceil(sqrt(numbers[1] / 2.0));
    forest.instance_count = numbers[2];
    forest.width = numbers[3];
    forest.height = numbers[4];
    make_meshes(&forest);
    make_instances(&forest);
    build_for_embree(&forest);
    build_for_replay(&forest);
    make_rays(&forest);

    double embree = rate_of(&forest, trace_share), ours = rate_of(&forest, replay_share);

    printf("{\"triangles\": %zu, \"rays\": %zu, \"embree\": %.0f, \"replay\": %.0f, "
           "\"unexplained\": %zu}\n",
           forest.mesh_count * triangle_count(&forest), forest.ray_count, embree, ours,
           forest.unexplained / RUNS);
    fflush(stdout);
    _Exit(!save(&forest, argv[6])); /* Nothing was released, and a leak checker need not say so. */
}
