#include "instr/capture/vulkan/recording.h"

#include <stddef.h>
#include <string.h>

#include "instr/capture/hook/session.h"
#include "instr/capture/vulkan/scene/scene.h"
#include "instr/capture/vulkan/shaders/twins.h"

enum vk_point
vk_point_of(VkPipelineBindPoint point)
{
    switch (point) {
    case VK_PIPELINE_BIND_POINT_GRAPHICS: return POINT_GRAPHICS;
    case VK_PIPELINE_BIND_POINT_COMPUTE: return POINT_COMPUTE;
    case VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR: return POINT_RAYS;
    default: return POINT_COUNT;
    }
}

void
vk_recording_clear(struct vk_recording *recording)
{
    const size_t kept = offsetof(struct vk_recording, launches);

    launch_list_clear(&recording->launches);
    scene_recording_destroy(recording->scene);
    memset((char *)recording + kept, 0, sizeof *recording - kept);
    recording->launches.tickets = &recording->device->tickets;
}

/* Shaders */

static void
note_whether_it_logs(struct vk_recording *recording, enum vk_point point)
{
    recording->logs[point] = false;
    for (size_t i = 0; i < SHADER_STAGES; i++)
        recording->logs[point] |=
            recording->bound[point][i] && recording->bound[point][i]->part_count;
}

void
vk_recording_bind_pipeline(struct vk_recording *recording, enum vk_point point,
                           struct vk_twin *twin, VkPipeline running)
{
    memset(recording->bound[point], 0, sizeof recording->bound[point]);
    recording->bound[point][0] = twin;
    recording->logs[point] = twin && twin->part_count;
    if (point == POINT_COMPUTE) {
        recording->compute_pipeline = running;
        recording->compute_shader = VK_NULL_HANDLE;
    }
}

void
vk_recording_bind_shader(struct vk_recording *recording, VkShaderStageFlags stage,
                         struct vk_twin *twin, VkShaderEXT running)
{
    enum vk_point point = stage == VK_SHADER_STAGE_COMPUTE_BIT ? POINT_COMPUTE : POINT_GRAPHICS;
    struct vk_twin **bound = recording->bound[point];

    if (bound[0] && bound[0]->pipeline)
        bound[0] = NULL;
    for (size_t i = 0; i < SHADER_STAGES; i++) {
        if (stage == 1U << i)
            bound[i] = twin;
    }
    note_whether_it_logs(recording, point);
    if (point == POINT_COMPUTE) {
        recording->compute_pipeline = VK_NULL_HANDLE;
        recording->compute_shader = running;
    }
}

void
vk_recording_rebind_compute(const struct vk_recording *recording)
{
    const VkShaderStageFlagBits stage = VK_SHADER_STAGE_COMPUTE_BIT;
    const struct vk_functions *next = &recording->device->next;

    if (recording->compute_pipeline)
        next->CmdBindPipeline(recording->handle, VK_PIPELINE_BIND_POINT_COMPUTE,
                              recording->compute_pipeline);
    else if (recording->compute_shader)
        next->CmdBindShadersEXT(recording->handle, 1, &stage, &recording->compute_shader);
}

/* Launches */

/* Without one, it is taken together with the next launch that has the same live ticket. */
static bool
give_ticket(struct launch_list *launches, size_t place)
{
    uint32_t ticket = ticket_take(launches->tickets);

    launch_list_set_ticket(launches, place, ticket);
    ticket_drop(launches->tickets, ticket, USE_RECORDED);
    return ticket != IDLE_TICKET;
}

/* The last launch with each live ticket saves what all of them have logged. */
static void
save_launches(struct vk_recording *recording)
{
    struct launch_list *launches = &recording->launches;
    size_t first = recording->first_unsaved;

    if (first == launches->count)
        return;

    struct ticket_set saved = {0};

    for (size_t i = launches->count; i-- > first;) {
        if (!ticket_set_add(&saved, launches->items[i].live_ticket))
            give_ticket(launches, i);
    }
    vk_pool_save(recording->device, recording->handle, launches->items + first,
                 launches->count - first);
    recording->first_unsaved = launches->count;
}

static bool
is_in_pass(const struct vk_recording *recording)
{
    return recording->pass != PASS_UNSEEN && recording->pass != PASS_ENDED;
}

static uint32_t
times(uint32_t groups, uint32_t threads)
{
    return (uint64_t)groups * threads <= UINT32_MAX ? groups * threads : 0;
}

static void
fill_pass(const struct vk_recording *recording, struct launch *launch)
{
    if (launch->fills_viewport && !launch->size.width) {
        launch->size.width = recording->pass_size[0];
        launch->size.height = recording->pass_size[1];
        launch->size.depth = recording->is_multiview ? 0 : launch->size.depth;
    }
}

static void
add_launch(struct vk_recording *recording, const struct vk_twin *twin, struct twin_part part,
           struct launch launch)
{
    const uint32_t *group = twin->group_size;
    char name[NAME_BYTES], owner[NAME_BYTES];

    vk_device_read_name(recording->device, twin->name, name);
    vk_device_read_name(recording->device, recording->name, owner);
    launch.live_ticket = part.ticket;
    launch.is_named = *name;
    if (*name || *twin->entry)
        launch.name = *name ? name : (char *)twin->entry;
    if (part.stages == VK_SHADER_STAGE_COMPUTE_BIT)
        launch.size = (struct launch_size){times(launch.size.width, group[0]),
                                           times(launch.size.height, group[1]),
                                           times(launch.size.depth, group[2])};
    launch.fills_viewport = part.stages == VK_SHADER_STAGE_FRAGMENT_BIT;
    if (launch.fills_viewport)
        launch.size.depth = twin->has_one_sample;
    fill_pass(recording, &launch);
    launch.limits.words[LIMIT_RECURSION] = twin->recursion;
    if (!launch_list_add(&recording->launches, &launch, &recording->markers, owner))
        session_list_no_memory();
}

/* Linked shader objects have one ticket between them. */
static struct twin_part
whole_part(struct vk_twin *const *bound, size_t place, struct twin_part part, bool *is_first)
{
    *is_first = true;
    for (size_t i = 0; i < SHADER_STAGES; i++) {
        if (i != place && bound[i] && bound[i]->part_count &&
            bound[i]->parts->ticket == part.ticket) {
            part.stages |= bound[i]->parts->stages;
            *is_first &= i > place;
        }
    }
    return part;
}

void
vk_recording_launch(struct vk_recording *recording, enum vk_point point, struct launch launch)
{
    struct vk_twin *const *bound = recording->bound[point];

    if (!launch.count)
        return;
    launch.binder = scene_binder(recording, point);
    for (size_t i = 0; i < SHADER_STAGES; i++) {
        for (uint32_t j = 0; bound[i] && j < bound[i]->part_count; j++) {
            bool is_first;
            struct twin_part part = whole_part(bound, i, bound[i]->parts[j], &is_first);

            if (is_first)
                add_launch(recording, bound[i], part, launch);
        }
    }
    binder_drop(launch.binder);
    if (!is_in_pass(recording))
        save_launches(recording);
}

/* Render passes */

static uint32_t
far_edge(int32_t start, uint32_t length)
{
    return start >= 0 && length <= UINT32_MAX - (uint32_t)start ? (uint32_t)start + length : 0;
}

void
vk_recording_begin_pass(struct vk_recording *recording, VkRect2D area, VkRenderingFlags flags,
                        bool is_multiview)
{
    recording->is_multiview = is_multiview;
    if (recording->pass == PASS_UNSEEN)
        recording->resumes = flags & VK_RENDERING_RESUMING_BIT;
    recording->pass = flags & VK_RENDERING_SUSPENDING_BIT ? PASS_SUSPENDING : PASS_OPEN;
    recording->pass_size[0] = far_edge(area.offset.x, area.extent.width);
    recording->pass_size[1] = far_edge(area.offset.y, area.extent.height);
}

void
vk_recording_end_pass(struct vk_recording *recording)
{
    recording->pass = recording->pass == PASS_SUSPENDING ? PASS_SUSPENDED : PASS_ENDED;
    if (recording->pass == PASS_ENDED)
        save_launches(recording);
}

/* Secondary command buffers */

static bool
has_ticket(const struct launch_list *launches, size_t count, uint32_t ticket)
{
    for (size_t i = 0; i < count; i++) {
        if (launches->items[i].ticket == ticket)
            return true;
    }
    return false;
}

/* Gives this run of the secondary tickets of its own, unless no command may stand beside it. */
static bool
borrow_tickets(struct vk_recording *recording, const struct vk_recording *secondary, size_t first)
{
    struct launch_list *launches = &recording->launches;
    bool is_possible = !secondary->resumes && !is_in_pass(secondary);

    for (size_t i = first; i < launches->count; i++) {
        uint32_t ticket = launches->items[i].ticket;

        if (ticket != IDLE_TICKET)
            recording->repeats_tickets |=
                is_possible ? !give_ticket(launches, i) : has_ticket(launches, first, ticket);
    }
    return is_possible && !recording->repeats_tickets;
}

static bool
add_secondary(struct vk_recording *recording, const struct vk_recording *secondary)
{
    struct launch_list *launches = &recording->launches;
    size_t first = launches->count;
    char owner[NAME_BYTES];

    vk_device_read_name(recording->device, recording->name, owner);

    bool has_all = launch_list_append(launches, &secondary->launches, &recording->markers, owner);

    for (size_t i = first; i < launches->count; i++)
        fill_pass(recording, &launches->items[i]);
    if (secondary->first_unsaved)
        recording->first_unsaved = has_all ? first + secondary->first_unsaved : launches->count;
    if (!has_all) {
        recording->device->structures.has_lost = true;
        session_list_no_memory();
    }
    return has_all;
}

void
vk_recording_execute(struct vk_recording *recording, const struct vk_recording *secondary)
{
    struct vk_device *device = recording->device;
    size_t first = recording->launches.count;
    bool borrows = add_secondary(recording, secondary) && secondary->may_repeat &&
                   secondary->first_unsaved && borrow_tickets(recording, secondary, first);

    if (borrows)
        vk_pool_lend(device, recording->handle, &secondary->launches,
                     recording->launches.items + first);
    device->next.CmdExecuteCommands(recording->handle, 1, &secondary->handle);
    if (borrows)
        vk_pool_take_back(device, recording->handle, &secondary->launches,
                          recording->launches.items + first);
    markers_follow(&recording->markers, &secondary->markers);
    recording->repeats_tickets |= secondary->repeats_tickets;
    if (recording->pass == PASS_UNSEEN)
        recording->resumes = secondary->resumes;
    if (secondary->pass == PASS_ENDED || secondary->pass == PASS_SUSPENDED)
        recording->pass = secondary->pass;
}
