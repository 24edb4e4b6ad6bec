/* Instances, devices and memory. */
#include "tests/layer/driver.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "instr/capture/hook/tickets.h"
#include "instr/capture/vulkan/chain.h"

struct faults faults;

static char instance_key, device_key;
static void *instance_object = &instance_key, *device_object = &device_key;
static atomic_int live_objects;

static struct system_lock memory_lock;
static struct object *buffers;

_Noreturn void
driver_fail(const char *condition, const char *file, int line)
{
    fprintf(stderr, "driver: %s:%d: %s\n", file, line, condition);
    _Exit(3);
}

struct object *
object_create(void)
{
    struct object *object = calloc(1, sizeof *object);

    REQUIRE(object);
    live_objects++;
    return object;
}

void
object_destroy(struct object *object)
{
    live_objects -= object != NULL;
    free(object);
}

VkResult VKAPI_CALL
driver_adopt(VkDevice device, void *object)
{
    *(void **)object = *(void **)device;
    return VK_SUCCESS;
}

static VkResult VKAPI_CALL
create_instance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator,
                VkInstance *made)
{
    *made = (VkInstance)&instance_object;
    return VK_SUCCESS;
}

static void VKAPI_CALL
destroy_instance(VkInstance instance, const VkAllocationCallbacks *allocator)
{
}

static VkResult VKAPI_CALL
list_extensions(VkPhysicalDevice physical, const char *layer, uint32_t *count,
                VkExtensionProperties *extensions)
{
    *count = 0;
    return VK_SUCCESS;
}

static void VKAPI_CALL
get_features(VkPhysicalDevice physical, VkPhysicalDeviceFeatures *features)
{
    *features = (VkPhysicalDeviceFeatures){.fragmentStoresAndAtomics = VK_TRUE};
}

static void VKAPI_CALL
get_properties(VkPhysicalDevice physical, VkPhysicalDeviceProperties *properties)
{
    *properties = (VkPhysicalDeviceProperties){.apiVersion = VK_API_VERSION_1_2};
}

static void VKAPI_CALL
get_properties2(VkPhysicalDevice physical, VkPhysicalDeviceProperties2 *properties)
{
    get_properties(physical, &properties->properties);
}

static void VKAPI_CALL
get_memory_properties(VkPhysicalDevice physical, VkPhysicalDeviceMemoryProperties *memory)
{
    *memory = (VkPhysicalDeviceMemoryProperties){
        2,
        {{VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT},
         {VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT}},
        1,
        {{UINT64_C(1) << 32}}};
}

static VkResult VKAPI_CALL
create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
              const VkAllocationCallbacks *allocator, VkDevice *made)
{
    const struct unknown_features *unknown = chain_find(info->pNext, UNKNOWN_STRUCTURE);
    const VkPhysicalDeviceFeatures2 *features =
        chain_find(info->pNext, STRUCTURE_TYPE(PHYSICAL_DEVICE_FEATURES_2));
    const VkPhysicalDeviceVulkan12Features *newer =
        chain_find(info->pNext, STRUCTURE_TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES));

    REQUIRE(unknown && unknown->words[39] == 7);
    REQUIRE(features && features->features.shaderInt64 && !info->pEnabledFeatures);
    REQUIRE(!features->features.vertexPipelineStoresAndAtomics);
    if (chain_find(info->pNext, STRUCTURE_TYPE(PHYSICAL_DEVICE_FRAME_BOUNDARY_FEATURES_EXT)))
        return VK_ERROR_FEATURE_NOT_PRESENT;
    if (newer->timelineSemaphore && faults.refuses_timelines)
        return VK_ERROR_FEATURE_NOT_PRESENT;
    *made = (VkDevice)&device_object;
    driver_start_queues();
    return VK_SUCCESS;
}

static void VKAPI_CALL
destroy_device(VkDevice device, const VkAllocationCallbacks *allocator)
{
    driver_stop_queues();
    REQUIRE(live_objects == 0);
}

static VkResult VKAPI_CALL
allocate(VkDevice device, const VkMemoryAllocateInfo *info, const VkAllocationCallbacks *allocator,
         VkDeviceMemory *made)
{
    static _Atomic unsigned allocations;

    REQUIRE(!faults.most_allocations || ++allocations <= faults.most_allocations);
    if (faults.largest_allocation && info->allocationSize > faults.largest_allocation)
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;

    struct object *memory = object_create();

    REQUIRE(info->memoryTypeIndex == 1 && (memory->bytes = malloc(info->allocationSize)));
    memset(memory->bytes, 0xCD, info->allocationSize < 1 << 24 ? info->allocationSize : 0);
    *made = (VkDeviceMemory)memory;
    return VK_SUCCESS;
}

static void VKAPI_CALL
free_memory(VkDevice device, VkDeviceMemory memory, const VkAllocationCallbacks *allocator)
{
    free(((struct object *)memory)->bytes);
    object_destroy((struct object *)memory);
}

static VkResult VKAPI_CALL
map(VkDevice device, VkDeviceMemory memory, VkDeviceSize at, VkDeviceSize size,
    VkMemoryMapFlags flags, void **bytes)
{
    *bytes = ((struct object *)memory)->bytes;
    return VK_SUCCESS;
}

/* The buffer of tickets, known by its size, has an address that shaders.c can pick out from the
 * constants of a module. */
static VkResult VKAPI_CALL
create_buffer(VkDevice device, const VkBufferCreateInfo *info,
              const VkAllocationCallbacks *allocator, VkBuffer *made)
{
    static uint64_t count;
    struct object *buffer = object_create();

    REQUIRE(info->sharingMode == VK_SHARING_MODE_CONCURRENT);
    system_lock(&memory_lock);
    buffer->size = info->size;
    buffer->address =
        info->size / TICKET_COUNT == 2 * TICKET_BYTES ? TICKETS_ADDRESS : ++count << 33;
    buffer->next_buffer = buffers;
    buffers = buffer;
    system_unlock(&memory_lock);
    *made = (VkBuffer)buffer;
    return VK_SUCCESS;
}

static void VKAPI_CALL
destroy_buffer(VkDevice device, VkBuffer buffer, const VkAllocationCallbacks *allocator)
{
    struct object **link = &buffers;

    system_lock(&memory_lock);
    while (*link != (struct object *)buffer)
        link = &(*link)->next_buffer;
    *link = (*link)->next_buffer;
    system_unlock(&memory_lock);
    object_destroy((struct object *)buffer);
}

static void VKAPI_CALL
get_needs(VkDevice device, VkBuffer buffer, VkMemoryRequirements *needs)
{
    *needs = (VkMemoryRequirements){((struct object *)buffer)->size, 16, 3};
}

static VkResult VKAPI_CALL
bind_memory(VkDevice device, VkBuffer buffer, VkDeviceMemory memory, VkDeviceSize at)
{
    ((struct object *)buffer)->bytes = ((struct object *)memory)->bytes;
    return VK_SUCCESS;
}

static VkDeviceAddress VKAPI_CALL
get_address(VkDevice device, const VkBufferDeviceAddressInfo *info)
{
    return ((struct object *)info->buffer)->address;
}

uint8_t *
driver_memory_at(uint64_t address)
{
    system_lock(&memory_lock);
    const struct object *buffer = buffers;

    while (buffer && address - buffer->address >= buffer->size)
        buffer = buffer->next_buffer;
    system_unlock(&memory_lock);
    REQUIRE(buffer);
    return buffer->bytes + (address - buffer->address);
}

static PFN_vkVoidFunction
find(const struct vk_hook *table, const char *name)
{
    while (table->name && strcmp(table->name, name) != 0)
        table++;
    return table->function;
}

PFN_vkVoidFunction VKAPI_CALL
driver_instance_function(VkInstance instance, const char *name)
{
    static const struct vk_hook functions[] = {
        VK_HOOK(CreateDevice, create_device),
        VK_HOOK(CreateInstance, create_instance),
        VK_HOOK(DestroyInstance, destroy_instance),
        VK_HOOK(EnumerateDeviceExtensionProperties, list_extensions),
        VK_HOOK(GetPhysicalDeviceFeatures, get_features),
        VK_HOOK(GetPhysicalDeviceMemoryProperties, get_memory_properties),
        VK_HOOK(GetPhysicalDeviceProperties, get_properties),
        VK_HOOK(GetPhysicalDeviceProperties2, get_properties2),
        {0},
    };

    return find(functions, name);
}

PFN_vkVoidFunction VKAPI_CALL
driver_device_function(VkDevice device, const char *name)
{
    static const struct vk_hook functions[] = {
        VK_HOOK(AllocateMemory, allocate),
        VK_HOOK(BindBufferMemory, bind_memory),
        VK_HOOK(CreateBuffer, create_buffer),
        VK_HOOK(DestroyBuffer, destroy_buffer),
        VK_HOOK(DestroyDevice, destroy_device),
        VK_HOOK(FreeMemory, free_memory),
        VK_HOOK(GetBufferDeviceAddress, get_address),
        VK_HOOK(GetBufferMemoryRequirements, get_needs),
        VK_HOOK(MapMemory, map),
        {0},
    };
    PFN_vkVoidFunction found = find(functions, name);

    if (faults.has_unknown_command && strcmp(name, UNKNOWN_COMMAND) == 0)
        return abort;
    found = found ? found : find(driver_shader_functions, name);
    found = found ? found : find(driver_command_functions, name);
    found = found ? found : find(driver_structure_functions, name);
    return found ? found : find(driver_queue_functions, name);
}
