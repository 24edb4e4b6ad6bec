/* The twin of data/harness/d3d12run.c.  Shaders see what data/vulkan/courtyard.glsl declares. */
#include <time.h>

#include "data/harness/scene.h"
#include "tests/vulkan/app.h"

static struct structure
build_scene(VkCommandBuffer commands)
{
    VkDeviceAddress corners = new_build_input(vertices, sizeof vertices).address;
    VkAccelerationStructureInstanceKHR instances[MESH_COUNT + 1];
    VkAabbPositionsKHR boxes[SPHERE_COUNT];
    struct build procedural = {0}, top = {0};

    for (int i = 0; i < MESH_COUNT; i++) {
        const Mesh *mesh = &meshes[i];
        struct build bottom = {0};

        for (uint32_t g = 0; g < mesh->geometries; g++)
            add_triangles(&bottom,
                          corners + (mesh->first + g * mesh->per_geometry) * sizeof(Vec[3]),
                          mesh->per_geometry, mesh->opaque);
        instances[i] = instance_of(record_build(commands, &bottom), mesh->first, mesh->mask);
    }
    for (int i = 0; i < SPHERE_COUNT; i++) {
        float x = spheres[i][0], y = spheres[i][1], z = spheres[i][2], r = spheres[i][3];

        boxes[i] = (VkAabbPositionsKHR){x - r, y - r, z - r, x + r, y + r, z + r};
    }
    add_boxes(&procedural, new_build_input(boxes, sizeof boxes).address, SPHERE_COUNT);
    instances[MESH_COUNT] = instance_of(record_build(commands, &procedural), 0, 0x08);
    add_instances(&top, new_build_input(instances, sizeof instances).address, COUNT(instances));
    return record_build(commands, &top);
}

static double
seconds_of(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void
render(VkPipeline pipeline, uint32_t width, uint32_t height)
{
    double start = seconds_of(CLOCK_MONOTONIC), cpu_start = seconds_of(CLOCK_PROCESS_CPUTIME_ID);
    const uint32_t constants[] = {width, height, app.frame - 1};
    VkCommandBuffer commands = begin_commands(VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);

    bind_pipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    bind_logs(commands);
    vkCmdPushConstants(commands, app.layout, VK_SHADER_STAGE_ALL, 0, sizeof constants, constants);
    vkCmdDispatch(commands, (width + 7) / 8, (height + 7) / 8, 1);
    barrier(commands);
    run(commands);
    vkFreeCommandBuffers(app.device, app.pool, 1, &commands);
    end_frame();
    if (number("timed", 0))
        printf("took %.6f s, and %.6f s of CPU\n", seconds_of(CLOCK_MONOTONIC) - start,
               seconds_of(CLOCK_PROCESS_CPUTIME_ID) - cpu_start);
}

void
run_courtyard(void)
{
    uint32_t width = number("width", 144), height = number("height", 81);

    open_logs();

    VkPipeline pipeline = new_compute(option("shader", "courtyard"));
    VkCommandBuffer commands = begin_commands(0);

    build_courtyard();
    app.scene = build_scene(commands);
    run(commands);
    app.input = new_upload(vertices, sizeof vertices, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
    app.output = new_buffer(sizeof(float[4]) * width * height, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
    app.set = new_set(app.scene);
    while (app.frame <= number("frames", 1))
        render(pipeline, width, height);
    show_checksum("picture", app.output.bytes, app.output.size);
    if (option("out", NULL))
        save_buffer(app.output, option("out", NULL));
    save_logs();
}
