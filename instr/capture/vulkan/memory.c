#include "instr/capture/vulkan/memory.h"

#include "instr/capture/vulkan/device.h"

enum {
    MAPPABLE = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
    ORDINARY = MAPPABLE | VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT,
};

/* It takes at most half of a heap, so that the application's next allocation does not fail. */
static bool
allocate(struct vk_device *device, const VkMemoryRequirements *needs, VkMemoryPropertyFlags flags,
         VkDeviceMemory *memory)
{
    const VkMemoryAllocateFlagsInfo by_address = {STRUCTURE_TYPE(MEMORY_ALLOCATE_FLAGS_INFO),
                                                  .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};

    for (uint32_t i = 0; i < device->memory.memoryTypeCount; i++) {
        const VkMemoryType *type = &device->memory.memoryTypes[i];
        const VkMemoryAllocateInfo info = {STRUCTURE_TYPE(MEMORY_ALLOCATE_INFO), &by_address,
                                           needs->size, i};

        if (needs->memoryTypeBits >> i & 1 && (type->propertyFlags & flags) == flags &&
            (type->propertyFlags | ORDINARY) == ORDINARY &&
            needs->size <= device->memory.memoryHeaps[type->heapIndex].size / 2 &&
            device->next.AllocateMemory(device->handle, &info, NULL, memory) == VK_SUCCESS)
            return true;
    }
    *memory = VK_NULL_HANDLE;
    return false;
}

static bool
give_memory(struct vk_device *device, enum vk_place place, struct vk_buffer *buffer)
{
    VkMemoryPropertyFlags preferred = place == NEAR_GPU ? VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT
                                                        : VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
    VkMemoryRequirements needs;
    void *bytes;

    device->next.GetBufferMemoryRequirements(device->handle, buffer->handle, &needs);
    if (!(allocate(device, &needs, MAPPABLE | preferred, &buffer->memory) ||
          allocate(device, &needs, MAPPABLE, &buffer->memory)) ||
        device->next.BindBufferMemory(device->handle, buffer->handle, buffer->memory, 0) ||
        device->next.MapMemory(device->handle, buffer->memory, 0, VK_WHOLE_SIZE, 0, &bytes))
        return false;
    buffer->bytes = bytes;
    buffer->address = device->next.GetBufferDeviceAddress(
        device->handle, &(VkBufferDeviceAddressInfo){STRUCTURE_TYPE(BUFFER_DEVICE_ADDRESS_INFO),
                                                     .buffer = buffer->handle});
    return true;
}

bool
vk_buffer_create(struct vk_device *device, uint64_t size, enum vk_place place,
                 struct vk_buffer *buffer)
{
    const VkBufferCreateInfo info = {
        STRUCTURE_TYPE(BUFFER_CREATE_INFO),
        .size = size,
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
                 VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT,
        .sharingMode =
            device->family_count > 1 ? VK_SHARING_MODE_CONCURRENT : VK_SHARING_MODE_EXCLUSIVE,
        .queueFamilyIndexCount = device->family_count,
        .pQueueFamilyIndices = device->families,
    };
    VkBuffer handle;

    *buffer = (struct vk_buffer){0};
    if (size > device->largest_buffer ||
        device->next.CreateBuffer(device->handle, &info, NULL, &handle) != VK_SUCCESS)
        return false;
    *buffer = (struct vk_buffer){.handle = handle, .size = size};
    if (give_memory(device, place, buffer))
        return true;
    vk_buffer_destroy(device, buffer);
    return false;
}

void
vk_buffer_destroy(struct vk_device *device, struct vk_buffer *buffer)
{
    if (buffer->handle)
        device->next.DestroyBuffer(device->handle, buffer->handle, NULL);
    if (buffer->memory)
        device->next.FreeMemory(device->handle, buffer->memory, NULL);
    *buffer = (struct vk_buffer){0};
}
