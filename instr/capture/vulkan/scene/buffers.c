#include "instr/capture/vulkan/scene/buffers.h"

#include <stdlib.h>

#include "instr/capture/vulkan/chain.h"
#include "instr/format/hash.h"

#define USAGE(name) VK_BUFFER_USAGE_##name

struct noted_buffer {
    VkFlags64 usage;
    VkDeviceSize size;

    /* Of a descriptor buffer that has memory */
    struct noted_buffer *next, **link;
    VkDeviceAddress address;
    VkDeviceMemory memory;
    VkDeviceSize offset;
};

struct mapping {
    const uint8_t *bytes;
    VkDeviceSize offset, size;
};

static bool
holds_descriptors_of_host(VkFlags64 usage)
{
    const VkFlags64 needed =
        USAGE(RESOURCE_DESCRIPTOR_BUFFER_BIT_EXT) | USAGE(SHADER_DEVICE_ADDRESS_BIT);

    return (usage & needed) == needed &&
           !(usage & (USAGE(TRANSFER_DST_BIT) | USAGE(STORAGE_BUFFER_BIT) |
                      USAGE(STORAGE_TEXEL_BUFFER_BIT)));
}

static VKAPI_ATTR VkResult VKAPI_CALL
create_buffer(VkDevice device, const VkBufferCreateInfo *info,
              const VkAllocationCallbacks *allocator, VkBuffer *made)
{
    const VkBufferUsageFlags2CreateInfo *longer =
        chain_find(info->pNext, STRUCTURE_TYPE(BUFFER_USAGE_FLAGS_2_CREATE_INFO));
    VkFlags64 usage = longer ? longer->usage : info->usage;
    VkResult result = NEXT(device).CreateBuffer(device, info, allocator, made);

    if (result != VK_SUCCESS || !(usage & USAGE(ACCELERATION_STRUCTURE_STORAGE_BIT_KHR) ||
                                  holds_descriptors_of_host(usage)))
        return result;

    struct noted_buffer *buffer = malloc(sizeof *buffer);

    if (buffer)
        *buffer = (struct noted_buffer){.usage = usage, .size = info->size};
    scene_keep(&scene_of(device)->buffers, HANDLE_KEY(*made), buffer, free);
    return result;
}

static VKAPI_ATTR void VKAPI_CALL
destroy_buffer(VkDevice device, VkBuffer handle, const VkAllocationCallbacks *allocator)
{
    struct scene_device *scene = scene_of(device);
    struct noted_buffer *buffer = handle_take(&scene->buffers, HANDLE_KEY(handle));

    if (buffer) {
        system_lock(&scene->lock);
        if (buffer->link && (*buffer->link = buffer->next))
            buffer->next->link = buffer->link;
        system_unlock(&scene->lock);
    }
    free(buffer);
    NEXT(device).DestroyBuffer(device, handle, allocator);
}

bool
buffer_has_address(struct scene_device *scene, VkBuffer handle)
{
    const struct noted_buffer *buffer = handle_get(&scene->buffers, HANDLE_KEY(handle));

    return buffer && buffer->usage & USAGE(SHADER_DEVICE_ADDRESS_BIT);
}

/* Memory */

static void
note_memory(VkDevice device, VkBuffer handle, VkDeviceMemory memory, VkDeviceSize offset)
{
    struct scene_device *scene = scene_of(device);
    struct noted_buffer *buffer = handle_get(&scene->buffers, HANDLE_KEY(handle));

    if (!buffer || !holds_descriptors_of_host(buffer->usage) || buffer->memory)
        return;
    buffer->address = NEXT(device).GetBufferDeviceAddress(
        device,
        &(VkBufferDeviceAddressInfo){STRUCTURE_TYPE(BUFFER_DEVICE_ADDRESS_INFO), .buffer = handle});
    buffer->memory = memory;
    buffer->offset = offset;
    system_lock(&scene->lock);
    buffer->link = &scene->descriptor_buffers;
    if ((buffer->next = *buffer->link))
        buffer->next->link = &buffer->next;
    *buffer->link = buffer;
    system_unlock(&scene->lock);
}

static VKAPI_ATTR VkResult VKAPI_CALL
bind_memory(VkDevice device, VkBuffer buffer, VkDeviceMemory memory, VkDeviceSize offset)
{
    VkResult result = NEXT(device).BindBufferMemory(device, buffer, memory, offset);

    if (result == VK_SUCCESS)
        note_memory(device, buffer, memory, offset);
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL
bind_memories(VkDevice device, uint32_t count, const VkBindBufferMemoryInfo *infos)
{
    VkResult result = scene_of(device)->next.BindBufferMemory2(device, count, infos);

    for (uint32_t i = 0; result == VK_SUCCESS && i < count; i++)
        note_memory(device, infos[i].buffer, infos[i].memory, infos[i].memoryOffset);
    return result;
}

/* Memory may be mapped before it is bound, so this takes all, if there can be descriptor buffers.
 */
static void
note_mapping(VkDevice device, VkDeviceMemory memory, struct mapping mapped)
{
    struct scene_device *scene = scene_of(device);
    struct mapping *mapping = scene->next.GetDescriptorEXT ? malloc(sizeof *mapping) : NULL;

    if (mapping)
        *mapping = mapped;
    scene_keep(&scene->mappings, HANDLE_KEY(memory), mapping, free);
}

static void
forget_mapping(VkDevice device, VkDeviceMemory memory)
{
    struct scene_device *scene = scene_of(device);

    system_lock(&scene->lock);
    free(handle_take(&scene->mappings, HANDLE_KEY(memory)));
    system_unlock(&scene->lock);
}

static VKAPI_ATTR VkResult VKAPI_CALL
map_memory(VkDevice device, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize size,
           VkMemoryMapFlags flags, void **bytes)
{
    VkResult result = NEXT(device).MapMemory(device, memory, offset, size, flags, bytes);

    if (result == VK_SUCCESS)
        note_mapping(device, memory, (struct mapping){*bytes, offset, size});
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL
map_memory_2(VkDevice device, const VkMemoryMapInfo *info, void **bytes)
{
    VkResult result = scene_of(device)->next.MapMemory2(device, info, bytes);

    if (result == VK_SUCCESS)
        note_mapping(device, info->memory, (struct mapping){*bytes, info->offset, info->size});
    return result;
}

static VKAPI_ATTR void VKAPI_CALL
unmap_memory(VkDevice device, VkDeviceMemory memory)
{
    forget_mapping(device, memory);
    scene_of(device)->next.UnmapMemory(device, memory);
}

static VKAPI_ATTR VkResult VKAPI_CALL
unmap_memory_2(VkDevice device, const VkMemoryUnmapInfo *info)
{
    forget_mapping(device, info->memory);
    return scene_of(device)->next.UnmapMemory2(device, info);
}

static VKAPI_ATTR void VKAPI_CALL
free_memory(VkDevice device, VkDeviceMemory memory, const VkAllocationCallbacks *allocator)
{
    forget_mapping(device, memory);
    NEXT(device).FreeMemory(device, memory, allocator);
}

/* Descriptors.  Their bytes are the driver's own affair, so they are known by their hash. */

/* In `descriptors` by the first, and owned by `described`, by the second. */
struct descriptor_note {
    uint64_t hash, address;
};

void
buffers_forget_descriptor(struct scene_device *scene, uint64_t structure)
{
    struct descriptor_note *note = handle_take(&scene->described, structure);

    if (note)
        handle_take(&scene->descriptors, note->hash);
    free(note);
}

static VKAPI_ATTR void VKAPI_CALL
get_descriptor(VkDevice device, const VkDescriptorGetInfoEXT *info, size_t size, void *bytes)
{
    struct scene_device *scene = scene_of(device);

    scene->next.GetDescriptorEXT(device, info, size, bytes);
    if (info->type != VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR)
        return;

    struct descriptor_note *note = malloc(sizeof *note);

    if (!note)
        return;
    *note = (struct descriptor_note){hash_bytes(0, bytes, size), info->data.accelerationStructure};
    system_lock(&scene->lock);
    scene->descriptor_size = size;
    buffers_forget_descriptor(scene, note->address);

    const struct descriptor_note *alike = handle_get(&scene->descriptors, note->hash);

    if (alike)
        buffers_forget_descriptor(scene, alike->address);
    if (scene_keep(&scene->described, note->address, note, free))
        (void)handle_put(&scene->descriptors, note->hash, note);
    system_unlock(&scene->lock);
}

static bool
is_within(uint64_t at, uint64_t size, uint64_t start, uint64_t room)
{
    return at >= start && size <= room && at - start <= room - size;
}

bool
buffers_read_descriptor(struct scene_device *scene, VkDeviceAddress array, uint32_t index,
                        uint64_t *structure)
{
    size_t size = scene->descriptor_size;
    uint64_t at = array + (uint64_t)index * size;
    const struct noted_buffer *buffer = size ? scene->descriptor_buffers : NULL;

    while (buffer && !is_within(at, size, buffer->address, buffer->size))
        buffer = buffer->next;

    const struct mapping *mapping =
        buffer ? handle_get(&scene->mappings, HANDLE_KEY(buffer->memory)) : NULL;

    if (!mapping)
        return false;
    at += buffer->offset - buffer->address;
    if (!is_within(at, size, mapping->offset, mapping->size))
        return false;

    const uint8_t *bytes = mapping->bytes + (at - mapping->offset);
    const struct descriptor_note *found =
        handle_get(&scene->descriptors, hash_bytes(0, bytes, size));
    size_t zeros = 0;

    while (!found && zeros < size && !bytes[zeros])
        zeros++;
    *structure = found ? found->address : ADDRESS_UNRECORDED;
    return zeros < size; /* or else it was never written */
}

void
buffers_release(struct scene_device *scene)
{
    handle_map_release(&scene->buffers, free);
    handle_map_release(&scene->mappings, free);
    handle_map_release(&scene->descriptors, NULL);
    handle_map_release(&scene->described, free);
}

const struct vk_hook buffer_hooks[] = {
    VK_HOOK(BindBufferMemory, bind_memory),
    VK_HOOK(BindBufferMemory2, bind_memories),
    VK_HOOK(CreateBuffer, create_buffer),
    VK_HOOK(DestroyBuffer, destroy_buffer),
    VK_HOOK(FreeMemory, free_memory),
    VK_HOOK(GetDescriptorEXT, get_descriptor),
    VK_HOOK(MapMemory, map_memory),
    VK_HOOK(MapMemory2, map_memory_2),
    VK_HOOK(UnmapMemory, unmap_memory),
    VK_HOOK(UnmapMemory2, unmap_memory_2),
    {0},
};
