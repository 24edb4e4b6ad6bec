/* The scene of the probes.
 *
 *   instance  custom index  mask  hit group  geometry
 *   0         7             0x01  0          the wall: a triangle at z = 0, not opaque
 *   1         9             0x02  1          the crate: a box from z = 10 to 12 */
#include "tests/vulkan/app.h"

struct tally {
    uint32_t threads, sum;
};

static _Thread_local struct {
    struct build wall, top;
    struct buffer corners, instances;
} scene;

void
open_wall(void)
{
    static const float corners[3][3] = {{-100, -100, 0}, {400, -100, 0}, {-100, 400, 0}};
    static const VkAabbPositionsKHR box = {-100, -100, 10, 100, 100, 12};
    VkCommandBuffer commands = begin_commands(0);
    VkAccelerationStructureInstanceKHR instances[2];
    struct build crate = {0};

    scene.corners = new_build_input(corners, sizeof corners);
    add_triangles(&scene.wall, scene.corners.address, 1, false);
    add_boxes(&crate, new_build_input(&box, sizeof box).address, 1);
    instances[0] = instance_of(record_build(commands, &scene.wall), 7, 0x01);
    instances[1] = instance_of(record_build(commands, &crate), 9, 0x02);
    instances[1].instanceShaderBindingTableRecordOffset = 1;
    scene.instances = new_build_input(instances, sizeof instances);
    add_instances(&scene.top, scene.instances.address, COUNT(instances));
    app.scene = record_build(commands, &scene.top);
    run(commands);

    app.input = new_upload(&app.frame, sizeof app.frame, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
    app.shaders_frame = app.input.bytes;
    app.output = new_buffer(sizeof(struct tally[MAX_FRAMES][MAX_LAUNCHES]),
                            VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
    app.set = new_set(app.scene);
}

void
show_tallies(void)
{
    const struct tally *tallies = app.output.bytes;

    MUST(vkQueueWaitIdle(app.queue));
    for (uint32_t i = 0; i < MAX_FRAMES * MAX_LAUNCHES; i++) {
        if (tallies[i].threads)
            printf("%u:%u has %u threads and the sum %u\n", i / MAX_LAUNCHES, i % MAX_LAUNCHES,
                   tallies[i].threads, tallies[i].sum);
    }
}

/* Launch 1 in each frame.  In frame 2 the wall's corners move to z = 5, and in frame 3 its instance
 * moves 20 further.  Each is an update in place, in the command buffer of the launch. */
void
run_updates(void)
{
    VkPipeline pipeline = new_compute("compute");

    open_wall();
    while (app.frame <= 3) {
        VkCommandBuffer commands = begin_commands(0);
        VkAccelerationStructureInstanceKHR *wall = scene.instances.bytes;
        float(*corners)[3] = scene.corners.bytes;

        if (app.frame == 2) {
            corners[0][2] = corners[1][2] = corners[2][2] = 5;
            record_build(commands, &scene.wall);
        }
        if (app.frame == 3)
            wall->transform.matrix[2][3] = 20;
        if (app.frame > 1)
            record_build(commands, &scene.top);
        dispatch_with(commands, pipeline, 1);
        run(commands);
        end_frame();
    }
    show_tallies();
}
