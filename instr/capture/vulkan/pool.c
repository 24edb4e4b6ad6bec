#include "instr/capture/vulkan/pool.h"

#include <stdlib.h>

#include "instr/capture/vulkan/device.h"
#include "instr/format/bytes.h"

enum {
    SUCCESSORS_AT = POOL_HEADER_AT + TICKET_BYTES,
    TICKET_BUFFER_BYTES = SUCCESSORS_AT + TICKET_COUNT * TICKET_BYTES,
    ZEROS_AT = SUCCESSORS_AT + IDLE_TICKET * TICKET_BYTES,
};

static size_t
ticket_at(uint32_t ticket)
{
    return (size_t)ticket * TICKET_BYTES;
}

static size_t
successor_at(uint32_t ticket)
{
    return SUCCESSORS_AT + ticket_at(ticket);
}

VkDeviceAddress
vk_pool_address(struct vk_device *device, uint32_t ticket)
{
    struct vk_buffer *tickets = &device->pool.tickets;

    system_lock(&device->pool.creating);
    if (!tickets->size && vk_buffer_create(device, TICKET_BUFFER_BYTES, NEAR_GPU, tickets))
        memset(tickets->bytes, 0, TICKET_BUFFER_BYTES);

    VkDeviceAddress address = tickets->size ? tickets->address + ticket_at(ticket) : 0;

    system_unlock(&device->pool.creating);
    return address;
}

void
vk_pool_destroy(struct vk_device *device)
{
    vk_buffer_destroy(device, &device->pool.tickets);
    vk_buffer_destroy(device, &device->pool.cells);
}

/* Commands */

static void
barrier(const struct vk_device *device, VkCommandBuffer commands, VkPipelineStageFlags before,
        VkPipelineStageFlags after)
{
    const VkBufferMemoryBarrier tickets = {
        STRUCTURE_TYPE(BUFFER_MEMORY_BARRIER),
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .buffer = device->pool.tickets.handle,
        .size = VK_WHOLE_SIZE,
    };

    device->next.CmdPipelineBarrier(commands, before, after, 0, 0, NULL, 1, &tickets, 0, NULL);
}

#define ANY VK_PIPELINE_STAGE_ALL_COMMANDS_BIT
#define COPIES VK_PIPELINE_STAGE_TRANSFER_BIT

static void
copy(const struct vk_device *device, VkCommandBuffer commands, size_t to, size_t from)
{
    VkBuffer buffer = device->pool.tickets.handle;

    device->next.CmdCopyBuffer(commands, buffer, buffer, 1,
                               &(VkBufferCopy){from, to, TICKET_BYTES});
}

#define for_each_saved(i, launches, count)                                                         \
    for (size_t i = 0; i < (count); i++)                                                           \
        if ((launches)[i].ticket != IDLE_TICKET)

void
vk_pool_save(struct vk_device *device, VkCommandBuffer commands, const struct launch *launches,
             size_t count)
{
    barrier(device, commands, ANY, COPIES);
    for_each_saved (i, launches, count)
        copy(device, commands, ticket_at(launches[i].ticket), ticket_at(launches[i].live_ticket));
    barrier(device, commands, COPIES, COPIES);
    for_each_saved (i, launches, count)
        copy(device, commands, ticket_at(launches[i].live_ticket),
             successor_at(launches[i].ticket));
    barrier(device, commands, COPIES, ANY);
}

/* The secondary has barriers before its first copy and after its last. */
void
vk_pool_lend(struct vk_device *device, VkCommandBuffer commands,
             const struct launch_list *secondary, const struct launch *borrowers)
{
    for_each_saved (i, secondary->items, secondary->count)
        copy(device, commands, successor_at(secondary->items[i].ticket),
             successor_at(borrowers[i].ticket));
}

void
vk_pool_take_back(struct vk_device *device, VkCommandBuffer commands,
                  const struct launch_list *secondary, const struct launch *borrowers)
{
    const struct launch *own = secondary->items;

    for_each_saved (i, own, secondary->count) {
        copy(device, commands, ticket_at(borrowers[i].ticket), ticket_at(own[i].ticket));
        copy(device, commands, successor_at(own[i].ticket), ZEROS_AT);
    }
    barrier(device, commands, COPIES, COPIES);
    for_each_saved (i, own, secondary->count)
        copy(device, commands, ticket_at(own[i].ticket), ZEROS_AT);
    barrier(device, commands, COPIES, COPIES);
}

/* Turns */

static uint64_t
room_at_hand(const struct vk_pool *pool)
{
    return pool->cells.size ? pool->cells.size - CELL_MAX_BYTES : 0;
}

/* Cells go in system memory, so that they crowd nothing of the application's out of video memory.
 * Sizes are rounded up, so that a frame of growing launches seldom needs a new buffer. */
static void
find_room(struct vk_device *device, struct room *room)
{
    enum { STEP = 16 << 20 };
    struct vk_pool *pool = &device->pool;
    uint64_t most =
        device->largest_buffer < POOL_MAX_BYTES ? device->largest_buffer : POOL_MAX_BYTES;
    uint64_t wanted = (room->wanted + CELL_MAX_BYTES + STEP - 1) / STEP * STEP;

    wanted = wanted < most ? wanted : most / STEP * STEP;
    if (pool->cells.size < wanted) {
        vk_buffer_destroy(device, &pool->cells);
        for (uint64_t size = wanted; size; size = size / STEP * 3 / 4 * STEP) {
            if (vk_buffer_create(device, size, NEAR_HOST, &pool->cells))
                break;
        }
    }
    room->is_short = pool->cells.size < wanted;
    pool->room = room_granted(room, room_at_hand(pool));
}

static void
write_header(const struct vk_pool *pool)
{
    const uint32_t words[] = {
        [POOL_ROOM] = pool->room,
        [POOL_CELLS_LOW] = (uint32_t)pool->cells.address,
        [POOL_CELLS_HIGH] = (uint32_t)(pool->cells.address >> 32),
    };

    memcpy(pool->tickets.bytes + POOL_HEADER_AT, words, sizeof words);
}

/* Backwards, each launch finds its successor in the live ticket, and then takes its place. */
bool
vk_pool_switch_on(struct vk_device *device, const struct launch_list *launches, struct room *room)
{
    uint8_t *bytes = device->pool.tickets.bytes;

    find_room(device, room);
    if (!device->pool.cells.size)
        return false;
    write_header(&device->pool);
    for (size_t i = launches->count; i-- > 0;) {
        const struct launch *launch = &launches->items[i];
        uint8_t *live = bytes + ticket_at(launch->live_ticket);

        memcpy(bytes + successor_at(launch->ticket), live, TICKET_BYTES);
        harvest_write_ticket(launches, i, live);
    }
    return true;
}

bool
vk_pool_switch_off(struct vk_device *device, const struct launch_list *launches,
                   struct harvest *harvest)
{
    const struct vk_pool *pool = &device->pool;
    uint8_t *bytes = pool->tickets.bytes;
    uint8_t *tickets = harvest ? calloc(launches->count, TICKET_BYTES) : NULL;

    for (size_t i = 0; tickets && i < launches->count; i++)
        memcpy(tickets + i * TICKET_BYTES, bytes + ticket_at(launches->items[i].ticket),
               TICKET_BYTES);
    for (size_t i = 0; i < launches->count; i++) {
        const struct launch *launch = &launches->items[i];

        memset(bytes + ticket_at(launch->live_ticket), 0, TICKET_BYTES);
        memset(bytes + ticket_at(launch->ticket), 0, TICKET_BYTES);
        memset(bytes + successor_at(launch->ticket), 0, TICKET_BYTES);
    }

    bool counted = tickets && harvest_begin(harvest, launches, tickets, pool->room);

    if (counted)
        harvest_take(harvest, pool->cells.bytes, (size_t)harvest->bytes_left);
    free(tickets);
    return counted;
}

void
vk_pool_shrink(struct vk_device *device)
{
    if (!atomic_exchange(&device->lanes.may_shrink, false))
        return;
    system_lock(&device->lanes.pool_lock);
    vk_buffer_destroy(device, &device->pool.cells);
    system_unlock(&device->lanes.pool_lock);
}
