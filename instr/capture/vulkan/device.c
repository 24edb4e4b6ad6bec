#include "instr/capture/vulkan/device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "instr/capture/hook/lifetime.h"
#include "instr/capture/hook/listed.h"
#include "instr/capture/hook/session.h"
#include "instr/capture/hook/settings.h"
#include "instr/capture/vulkan/features.h"
#include "instr/capture/vulkan/hooks.h"
#include "instr/capture/vulkan/instance.h"
#include "instr/capture/vulkan/queues/queues.h"
#include "instr/capture/vulkan/recording.h"
#include "instr/capture/vulkan/scene/scene.h"
#include "instr/capture/vulkan/shaders/code.h"
#include "instr/capture/vulkan/shaders/twins.h"

static uint64_t
smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static bool
may_trace(const VkDeviceCreateInfo *info)
{
    return request_has_extension(info, VK_KHR_RAY_QUERY_EXTENSION_NAME) ||
           request_has_extension(info, VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME);
}

static enum vk_role
choose_role(const struct vk_instance *instance, const VkDeviceCreateInfo *info)
{
    static struct omission grouped = {.what = "the shaders of a device",
                                      .reason = "it is a group of several GPUs"};
    const VkDeviceGroupDeviceCreateInfo *group =
        chain_find(info->pNext, STRUCTURE_TYPE(DEVICE_GROUP_DEVICE_CREATE_INFO));

    if (instance->is_ignored)
        return ROLE_IGNORED;
    if (!may_trace(info))
        return ROLE_PRESENTS;
    if (!group || group->physicalDeviceCount <= 1)
        return ROLE_LOGS;
    session_list(&grouped);
    return ROLE_PRESENTS;
}

static void
note_families(struct vk_device *device, const VkDeviceCreateInfo *info)
{
    for (uint32_t i = 0; i < info->queueCreateInfoCount; i++) {
        uint32_t family = info->pQueueCreateInfos[i].queueFamilyIndex, at = 0;

        while (at < device->family_count && device->families[at] != family)
            at++;
        if (at == device->family_count && at < MAX_QUEUE_FAMILIES)
            device->families[device->family_count++] = family;
    }
}

static void
note_extensions(struct vk_device *device, const VkDeviceCreateInfo *info)
{
    static struct omission inherited = {
        .what = "any launch with a pipeline that an earlier command buffer bound",
        .reason = "the program enables VK_NV_command_buffer_inheritance"};

    device->libraries_give_handles =
        request_has_extension(info, "VK_EXT_pipeline_library_group_handles");
    device->orders_depth_access =
        request_has_extension(info, "VK_EXT_rasterization_order_attachment_access") ||
        request_has_extension(info, "VK_ARM_rasterization_order_attachment_access");
    if (request_has_extension(info, "VK_NV_command_buffer_inheritance"))
        session_list(&inherited);
}

/* Returns the version of Vulkan that the device will have. */
static uint32_t
note_limits(struct vk_device *device, const struct vk_instance *instance, VkPhysicalDevice physical)
{
    const VkSubgroupFeatureFlags ballot =
        VK_SUBGROUP_FEATURE_BASIC_BIT | VK_SUBGROUP_FEATURE_BALLOT_BIT;
    const uint64_t least_limit = 1 << 30;
    VkPhysicalDeviceMaintenance4Properties buffers = {
        STRUCTURE_TYPE(PHYSICAL_DEVICE_MAINTENANCE_4_PROPERTIES), .maxBufferSize = UINT64_MAX};
    VkPhysicalDeviceMaintenance3Properties memory = {
        STRUCTURE_TYPE(PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES),
        .maxMemoryAllocationSize = least_limit};
    VkPhysicalDeviceSubgroupProperties subgroups = {
        STRUCTURE_TYPE(PHYSICAL_DEVICE_SUBGROUP_PROPERTIES), .pNext = &memory};
    VkPhysicalDeviceProperties2 all = {STRUCTURE_TYPE(PHYSICAL_DEVICE_PROPERTIES_2),
                                       .pNext = &subgroups};

    instance->next.GetPhysicalDeviceMemoryProperties(physical, &device->memory);
    instance->next.GetPhysicalDeviceProperties(physical, &all.properties);

    uint32_t version = (uint32_t)smaller(instance->version, all.properties.apiVersion);

    if (all.properties.apiVersion >= VK_API_VERSION_1_3)
        memory.pNext = &buffers;
    if (version >= VK_API_VERSION_1_1)
        instance->next.GetPhysicalDeviceProperties2(physical, &all);
    device->largest_buffer = smaller(memory.maxMemoryAllocationSize, buffers.maxBufferSize);
    if ((subgroups.supportedOperations & ballot) == ballot)
        device->subgroup_stages = subgroups.supportedStages;
    return version;
}

static VkShaderStageFlags
storing_stages(const VkPhysicalDeviceFeatures *features)
{
    VkShaderStageFlags stages = ~(VkShaderStageFlags)VK_SHADER_STAGE_ALL_GRAPHICS;

    if (features->vertexPipelineStoresAndAtomics)
        stages |= VK_SHADER_STAGE_ALL_GRAPHICS & ~VK_SHADER_STAGE_FRAGMENT_BIT;
    if (features->fragmentStoresAndAtomics)
        stages |= VK_SHADER_STAGE_FRAGMENT_BIT;
    return stages;
}

static bool
create_to_log(struct vk_device *device, const struct vk_instance *instance,
              VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
              const VkAllocationCallbacks *allocator, VkDevice *made)
{
    uint32_t version = note_limits(device, instance, physical);
    VkPhysicalDeviceFeatures offered;
    struct device_request request;

    instance->next.GetPhysicalDeviceFeatures(physical, &offered);
    device->storing_stages = storing_stages(&offered);
    device->lanes.structures = &device->structures;
    note_families(device, info);
    note_extensions(device, info);

    bool created = device_request_make(&request, info, version, &offered) &&
                   instance->next.CreateDevice(physical, &request.info, allocator, made) == 0;

    device_request_release(&request);
    return created;
}

/* Some loaders give the functions of an instance's extension only for the instance. */
static PFN_vkVoidFunction
find_next(const struct vk_device *device, const struct vk_instance *instance, const char *name)
{
    PFN_vkVoidFunction found = vk_device_function(device, name);

    return found || !strstr(name, "DebugUtils") ? found
                                                : instance->next_function(instance->handle, name);
}

static void
find_functions(struct vk_device *device, const struct vk_instance *instance)
{
#define FUNCTION(name)                                                                             \
    device->next.name = (__typeof__(device->next.name))find_next(device, instance, "vk" #name);
#define LAUNCH(name, ...) FUNCTION(name)
#include "instr/capture/vulkan/functions.def"
#include "instr/capture/vulkan/launches.def"
#undef LAUNCH
#undef FUNCTION
}

/* If the device cannot be had with the layer's features, the application gets it without. */
VkResult
vk_device_create(const struct vk_instance *instance, VkPhysicalDevice physical,
                 const VkDeviceCreateInfo *info, const VkAllocationCallbacks *allocator,
                 VkDevice *made)
{
    static struct omission refused = {
        .what = "the shaders of a device",
        .reason = "it could not be made with buffer addresses and timeline semaphores"};
    const VkStructureType type = STRUCTURE_TYPE(LOADER_DEVICE_CREATE_INFO);
    VkLayerDeviceCreateInfo *link = loader_link(info->pNext, type, VK_LAYER_LINK_INFO);
    VkLayerDeviceCreateInfo *data = loader_link(info->pNext, type, VK_LOADER_DATA_CALLBACK);
    VkLayerDeviceLink *own = link->u.pLayerInfo;
    struct vk_device *device = calloc(1, sizeof *device);

    if (!device)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    device->role = choose_role(instance, info);
    device->next_function = own->pfnNextGetDeviceProcAddr;
    device->adopt = data->u.pfnSetDeviceLoaderData;
    link->u.pLayerInfo = own->pNext;
    if (device->role != ROLE_LOGS ||
        !create_to_log(device, instance, physical, info, allocator, made)) {
        link->u.pLayerInfo = own->pNext;

        VkResult result = instance->next.CreateDevice(physical, info, allocator, made);

        if (result != VK_SUCCESS) {
            free(device);
            return result;
        }
        if (device->role == ROLE_LOGS) {
            device->role = ROLE_PRESENTS;
            session_list(&refused);
        }
    }
    device->handle = *made;
    find_functions(device, instance);
    if (!vk_device_enter(device)) {
        device->next.DestroyDevice(*made, allocator);
        free(device);
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    if (device->role == ROLE_LOGS && hook_settings()->scene)
        device->scene = scene_device_create(device);
    if (device->role != ROLE_IGNORED) {
        hook_count(SEEN_DEVICES, 1);
        hook_count(SEEN_VULKAN_DEVICES, 1);
        hook_count(SEEN_RAYLESS_DEVICES, !may_trace(info));
        lifetime_watch_for_exit();
    }
    return VK_SUCCESS;
}

/* What the application has leaked is forgotten too. */
static VKAPI_ATTR void VKAPI_CALL
destroy_device(VkDevice handle, const VkAllocationCallbacks *allocator)
{
    if (!handle)
        return;

    struct vk_device *device = vk_device_of(handle);

    vk_queues_release(device);
    vk_recordings_release(device);
    handle_map_release(&device->multiview_passes, NULL);
    vk_twins_release(device);
    vk_modules_release(device);
    structures_release(&device->structures);
    scene_device_destroy(device->scene);
    vk_pool_destroy(device);
    vk_device_leave(device);
    device->next.DestroyDevice(handle, allocator);
    free(device);
}

static PFN_vkVoidFunction
find_hook(const struct vk_device *device, const char *name)
{
    static const struct vk_hook own_hooks[] = {
        VK_HOOK(DestroyDevice, destroy_device),
        VK_HOOK(GetDeviceProcAddr, vk_device_get_function),
        {0},
    };
    static const struct {
        enum vk_role least_role;
        const struct vk_hook *hooks;
    } tables[] = {
        {ROLE_IGNORED, own_hooks},         {ROLE_PRESENTS, frame_hooks},
        {ROLE_PRESENTS, queue_hooks},      {ROLE_LOGS, binding_hooks},
        {ROLE_LOGS, pass_hooks},           {ROLE_LOGS, semaphore_hooks},
        {ROLE_LOGS, command_buffer_hooks}, {ROLE_LOGS, generated_command_hooks},
        {ROLE_LOGS, label_hooks},          {ROLE_LOGS, launch_hooks},
        {ROLE_LOGS, module_hooks},         {ROLE_LOGS, pipeline_hooks},
        {ROLE_LOGS, ray_pipeline_hooks},   {ROLE_LOGS, shader_object_hooks},
    };
    PFN_vkVoidFunction hook = NULL;

    for (size_t i = 0; !hook && i < sizeof tables / sizeof *tables; i++) {
        if (device->role >= tables[i].least_role)
            hook = vk_hook_find(tables[i].hooks, name);
    }
    return hook || !device->scene ? hook : scene_find_hook(name);
}

static bool
starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* A device has a command only if the application enabled it.  A new kind of pipeline comes with a
 * command that launches it, so this covers those too. */
static void
list_if_launch(const struct vk_device *device, const char *name)
{
    bool launches = starts_with(name, "vkCmdTraceRays") ||
                    (device->role == ROLE_LOGS &&
                     (starts_with(name, "vkCmdDraw") || starts_with(name, "vkCmdDispatch")));
    char what[NAME_BYTES];

    if (!launches || device->role == ROLE_IGNORED || vk_hook_find(launch_hooks, name))
        return;
    snprintf(what, sizeof what, "any launch by %s", name);
    list_once(what, "the program enables that command, and pixlog does not know it");
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL
vk_device_get_function(VkDevice handle, const char *name)
{
    const struct vk_device *device = vk_device_of(handle);
    PFN_vkVoidFunction next = device->next_function(handle, name);
    PFN_vkVoidFunction hook = next ? find_hook(device, name) : NULL;

    if (next && !hook)
        list_if_launch(device, name);
    return hook ? hook : next;
}
