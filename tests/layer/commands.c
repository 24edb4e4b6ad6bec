/* Command buffers, and what running one does. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "instr/capture/vulkan/chain.h"
#include "instr/format/pool.h"
#include "instr/format/records.h"
#include "tests/layer/driver.h"

struct command {
    uint32_t width, ticket;         /* of a launch */
    uint64_t to, from, size;        /* of a copy */
    const struct object *secondary; /* to execute */
};

char launches_run[256];

static struct object *
recorded(VkCommandBuffer commands)
{
    return (struct object *)commands;
}

static void
add(VkCommandBuffer commands, struct command command)
{
    struct object *buffer = recorded(commands);

    buffer->commands = realloc(buffer->commands, (buffer->command_count + 1) * sizeof command);
    REQUIRE(buffer->commands);
    buffer->commands[buffer->command_count++] = command;
}

static void
log_ray(uint32_t *ticket, uint32_t *header, uint32_t thread, float origin)
{
    uint64_t cells = (uint64_t)header[POOL_CELLS_HIGH] << 32 | header[POOL_CELLS_LOW];

    if (header[POOL_USED] >= header[POOL_ROOM]) {
        ticket[TICKET_LOST + QUERIES]++;
        return;
    }

    uint32_t *cell = (uint32_t *)driver_memory_at(cells + header[POOL_USED]);
    uint32_t *record = cell + CELL_RECORD;

    header[POOL_USED] += cell_size(QUERIES);
    memset(cell, 0, cell_size(QUERIES));
    cell[CELL_TAG] = ticket[TICKET_TAG] + QUERIES;
    cell[CELL_SLOT] = ticket[TICKET_STORED + QUERIES]++;
    memcpy(&record[field_word(FIELD_ORIGIN_X, QUERIES)], &origin, sizeof origin);
    record[field_word(FIELD_IDENTITY_LOW, QUERIES)] = thread;
    record[field_word(FIELD_TYPE, QUERIES)] =
        log_kinds[QUERIES].type | QUERY_VERSION << record_fields[FIELD_VERSION].shift;
}

static void
run_launch(const struct command *launch)
{
    uint32_t *ticket = launch->ticket ? (uint32_t *)driver_memory_at(launch->ticket) : NULL;
    size_t length = strlen(launches_run);

    snprintf(launches_run + length, sizeof launches_run - length, " %u", launch->width);
    for (uint32_t i = 0; ticket && ticket[TICKET_DISTANCE] && i < launch->width; i++)
        log_ray(ticket, (uint32_t *)driver_memory_at(launch->ticket + ticket[TICKET_DISTANCE]), i,
                (float)launch->width);
}

bool
driver_run(const struct object *buffer)
{
    for (size_t i = 0; i < buffer->command_count; i++) {
        const struct command *command = &buffer->commands[i];

        if (command->width)
            run_launch(command);
        if (command->size)
            memcpy(driver_memory_at(command->to), driver_memory_at(command->from), command->size);
        if ((command->secondary && !driver_run(command->secondary)) ||
            (command->width && command->width == faults.losing_launch))
            return false;
    }
    return true;
}

static VkResult VKAPI_CALL
create_pool(VkDevice device, const VkCommandPoolCreateInfo *info,
            const VkAllocationCallbacks *allocator, VkCommandPool *made)
{
    *made = (VkCommandPool)object_create();
    return VK_SUCCESS;
}

static void VKAPI_CALL
destroy_pool(VkDevice device, VkCommandPool pool, const VkAllocationCallbacks *allocator)
{
    for (struct object *object = (struct object *)pool, *next; object; object = next) {
        next = object->next_in_pool;
        free(object->commands);
        object_destroy(object);
    }
}

static VkResult VKAPI_CALL
allocate(VkDevice device, const VkCommandBufferAllocateInfo *info, VkCommandBuffer *made)
{
    struct object *pool = (struct object *)info->commandPool, *buffer = object_create();

    buffer->next_in_pool = pool->next_in_pool;
    pool->next_in_pool = buffer;
    *made = (VkCommandBuffer)buffer;
    return VK_SUCCESS;
}

static VkResult VKAPI_CALL
begin(VkCommandBuffer commands, const VkCommandBufferBeginInfo *info)
{
    REQUIRE(recorded(commands)->dispatch);
    recorded(commands)->command_count = 0;
    return VK_SUCCESS;
}

static VkResult VKAPI_CALL
end(VkCommandBuffer commands)
{
    return VK_SUCCESS;
}

static void VKAPI_CALL
barrier(VkCommandBuffer commands, VkPipelineStageFlags before, VkPipelineStageFlags after,
        VkDependencyFlags flags, uint32_t memory_count, const VkMemoryBarrier *memory,
        uint32_t buffer_count, const VkBufferMemoryBarrier *buffers, uint32_t image_count,
        const VkImageMemoryBarrier *images)
{
    REQUIRE(!recorded(commands)->is_in_pass);
}

static void VKAPI_CALL
copy(VkCommandBuffer commands, VkBuffer from, VkBuffer to, uint32_t count, const VkBufferCopy *span)
{
    REQUIRE(!recorded(commands)->is_in_pass && count == 1);
    add(commands, (struct command){.to = ((struct object *)to)->address + span->dstOffset,
                                   .from = ((struct object *)from)->address + span->srcOffset,
                                   .size = span->size});
}

static void VKAPI_CALL
execute(VkCommandBuffer commands, uint32_t count, const VkCommandBuffer *secondaries)
{
    for (uint32_t i = 0; i < count; i++)
        add(commands, (struct command){.secondary = recorded(secondaries[i])});
}

static void VKAPI_CALL
begin_rendering(VkCommandBuffer commands, const VkRenderingInfo *info)
{
    recorded(commands)->is_in_pass = true;
}

static void VKAPI_CALL
end_rendering(VkCommandBuffer commands)
{
    recorded(commands)->is_in_pass = false;
}

static void VKAPI_CALL
bind_pipeline(VkCommandBuffer commands, VkPipelineBindPoint point, VkPipeline pipeline)
{
    recorded(commands)->bound = (struct object *)pipeline;
}

/* Only the last of them runs. */
static void VKAPI_CALL
bind_shaders(VkCommandBuffer commands, uint32_t count, const VkShaderStageFlagBits *stages,
             const VkShaderEXT *shaders)
{
    recorded(commands)->bound = (struct object *)shaders[count - 1];
    REQUIRE(recorded(commands)->bound->linked_with == ((struct object *)*shaders)->linked_with);
}

static void VKAPI_CALL
set_stack_size(VkCommandBuffer commands, uint32_t size)
{
    recorded(commands)->stack = size;
}

static void VKAPI_CALL
dispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z)
{
    add(commands, (struct command){.width = x, .ticket = recorded(commands)->bound->ticket});
}

static void VKAPI_CALL
draw(VkCommandBuffer commands, uint32_t vertices, uint32_t instances, uint32_t first_vertex,
     uint32_t first_instance)
{
    dispatch(commands, vertices, 1, 1);
}

/* The table's address is the handle of its one group. */
static void VKAPI_CALL
trace(VkCommandBuffer commands, const VkStridedDeviceAddressRegionKHR *generation,
      const VkStridedDeviceAddressRegionKHR *miss, const VkStridedDeviceAddressRegionKHR *hit,
      const VkStridedDeviceAddressRegionKHR *callable, uint32_t x, uint32_t y, uint32_t z)
{
    const struct object *bound = recorded(commands)->bound;

    REQUIRE(generation->deviceAddress == (uintptr_t)bound);
    REQUIRE(!bound->sets_stack ||
            recorded(commands)->stack >= (bound->ticket ? LOGGING_STACK : PLAIN_STACK));
    dispatch(commands, x, y, z);
}

static void VKAPI_CALL
execute_generated(VkCommandBuffer commands, VkBool32 is_preprocessed,
                  const VkGeneratedCommandsInfoEXT *info)
{
    const VkGeneratedCommandsPipelineInfoEXT *named =
        chain_find(info->pNext, STRUCTURE_TYPE(GENERATED_COMMANDS_PIPELINE_INFO_EXT));

    REQUIRE((struct object *)named->pipeline == recorded(commands)->bound);
    dispatch(commands, info->maxSequenceCount, 1, 1);
}

const struct vk_hook driver_command_functions[] = {
    VK_HOOK(AllocateCommandBuffers, allocate),
    VK_HOOK(BeginCommandBuffer, begin),
    VK_HOOK(CmdBeginRendering, begin_rendering),
    VK_HOOK(CmdBindPipeline, bind_pipeline),
    VK_HOOK(CmdBindShadersEXT, bind_shaders),
    VK_HOOK(CmdCopyBuffer, copy),
    VK_HOOK(CmdDispatch, dispatch),
    VK_HOOK(CmdDraw, draw),
    VK_HOOK(CmdEndRendering, end_rendering),
    VK_HOOK(CmdExecuteCommands, execute),
    VK_HOOK(CmdExecuteGeneratedCommandsEXT, execute_generated),
    VK_HOOK(CmdPipelineBarrier, barrier),
    VK_HOOK(CmdSetRayTracingPipelineStackSizeKHR, set_stack_size),
    VK_HOOK(CmdTraceRaysKHR, trace),
    VK_HOOK(CreateCommandPool, create_pool),
    VK_HOOK(DestroyCommandPool, destroy_pool),
    VK_HOOK(EndCommandBuffer, end),
    {0},
};
