/* The way in for Vulkan's loader, which the manifest leads to PixlogNegotiateLayer(). */
#include "instr/capture/vulkan/instance.h"

#include <stdlib.h>
#include <string.h>

#include "instr/capture/hook/settings.h"
#include "instr/capture/vulkan/chain.h"
#include "instr/capture/vulkan/handles.h"
#include "instr/capture/vulkan/hooks.h"

static struct handle_map instances;

/* Takes an instance or a physical device. */
static struct vk_instance *
instance_of(const void *dispatchable)
{
    return handle_get(&instances, dispatch_key(dispatchable));
}

/* Both kinds of link start alike. */
void *
loader_link(const void *chain, VkStructureType type, VkLayerFunction function)
{
    const VkLayerInstanceCreateInfo *link = chain_find(chain, type);

    while (link && link->function != function)
        link = chain_find(link->pNext, type);
    return (void *)link;
}

/* vkd3d-proton's shaders have been instrumented already, if the program's calls of Direct3D 12 are
 * hooked.  Under Wine, with pixlog outside it, they are not. */
static bool
is_ignored(const VkApplicationInfo *application)
{
    const char *engine = application ? application->pEngineName : NULL;

    return !hook_captures(HOOK_VULKAN) || (hook_captures(HOOK_D3D12) && hook_has_met_direct3d() &&
                                           engine && strcmp(engine, "vkd3d") == 0);
}

static VKAPI_ATTR VkResult VKAPI_CALL
create_instance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator,
                VkInstance *made)
{
    VkLayerInstanceCreateInfo *link =
        loader_link(info->pNext, STRUCTURE_TYPE(LOADER_INSTANCE_CREATE_INFO), VK_LAYER_LINK_INFO);
    struct vk_instance *instance = calloc(1, sizeof *instance);

    if (!instance)
        return VK_ERROR_OUT_OF_HOST_MEMORY;

    PFN_vkGetInstanceProcAddr next = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;

    link->u.pLayerInfo = link->u.pLayerInfo->pNext;

    VkResult result = ((PFN_vkCreateInstance)next(NULL, "vkCreateInstance"))(info, allocator, made);

    if (result != VK_SUCCESS) {
        free(instance);
        return result;
    }
    *instance = (struct vk_instance){
        .handle = *made,
        .version = info->pApplicationInfo ? info->pApplicationInfo->apiVersion : 0,
        .is_ignored = is_ignored(info->pApplicationInfo),
        .next_function = next,
    };
#define FUNCTION(name) instance->next.name = (PFN_vk##name)next(*made, "vk" #name);
    INSTANCE_FUNCTIONS(FUNCTION)
#undef FUNCTION
    if (handle_put(&instances, dispatch_key(*made), instance))
        return VK_SUCCESS;
    instance->next.DestroyInstance(*made, allocator);
    free(instance);
    return VK_ERROR_OUT_OF_HOST_MEMORY;
}

static VKAPI_ATTR void VKAPI_CALL
destroy_instance(VkInstance handle, const VkAllocationCallbacks *allocator)
{
    struct vk_instance *instance = handle ? handle_take(&instances, dispatch_key(handle)) : NULL;

    if (instance)
        instance->next.DestroyInstance(handle, allocator);
    free(instance);
}

/* VK_EXT_frame_boundary is for tools to offer: few drivers have a use for it. */

static bool
has_frame_boundary(const struct vk_instance *instance, VkPhysicalDevice physical)
{
    uint32_t count = 0;

    instance->next.EnumerateDeviceExtensionProperties(physical, NULL, &count, NULL);

    VkExtensionProperties *all = calloc(count + 1, sizeof *all);
    bool has_it = false;

    if (all)
        instance->next.EnumerateDeviceExtensionProperties(physical, NULL, &count, all);
    for (uint32_t i = 0; all && i < count; i++)
        has_it |= strcmp(all[i].extensionName, VK_EXT_FRAME_BOUNDARY_EXTENSION_NAME) == 0;
    free(all);
    return has_it;
}

static VKAPI_ATTR VkResult VKAPI_CALL
list_extensions(VkPhysicalDevice physical, const char *layer, uint32_t *count,
                VkExtensionProperties *extensions)
{
    const struct vk_instance *instance = instance_of(physical);
    uint32_t room = extensions ? *count : 0;
    VkResult result =
        instance->next.EnumerateDeviceExtensionProperties(physical, layer, count, extensions);

    if (result != VK_SUCCESS || layer || instance->is_ignored ||
        has_frame_boundary(instance, physical))
        return result;
    if (extensions && *count == room)
        return VK_INCOMPLETE;
    if (extensions)
        extensions[*count] = (VkExtensionProperties){VK_EXT_FRAME_BOUNDARY_EXTENSION_NAME, 1};
    ++*count;
    return VK_SUCCESS;
}

/* A driver may refuse a feature that it does not have. */
static VKAPI_ATTR VkResult VKAPI_CALL
create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *original,
              const VkAllocationCallbacks *allocator, VkDevice *made)
{
    const VkStructureType offered = STRUCTURE_TYPE(PHYSICAL_DEVICE_FRAME_BOUNDARY_FEATURES_EXT);
    const struct vk_instance *instance = instance_of(physical);
    struct chain chain = {.first = original->pNext};
    VkDeviceCreateInfo info = *original;

    if (!instance->is_ignored && chain_find(chain.first, offered) &&
        !has_frame_boundary(instance, physical))
        chain_remove(&chain, offered);
    info.pNext = chain.first;

    VkResult result = vk_device_create(instance, physical, &info, allocator, made);

    chain_release(&chain);
    return result;
}

static void
offer_frame_boundary(const struct vk_instance *instance, VkPhysicalDeviceFeatures2 *features)
{
    VkPhysicalDeviceFrameBoundaryFeaturesEXT *asked =
        (void *)chain_find(features, STRUCTURE_TYPE(PHYSICAL_DEVICE_FRAME_BOUNDARY_FEATURES_EXT));

    if (asked && !instance->is_ignored)
        asked->frameBoundary = VK_TRUE;
}

static VKAPI_ATTR void VKAPI_CALL
get_features(VkPhysicalDevice physical, VkPhysicalDeviceFeatures2 *features)
{
    instance_of(physical)->next.GetPhysicalDeviceFeatures2(physical, features);
    offer_frame_boundary(instance_of(physical), features);
}

static VKAPI_ATTR void VKAPI_CALL
get_features_khr(VkPhysicalDevice physical, VkPhysicalDeviceFeatures2 *features)
{
    instance_of(physical)->next.GetPhysicalDeviceFeatures2KHR(physical, features);
    offer_frame_boundary(instance_of(physical), features);
}

/* The loader asks here for the functions of VK_EXT_debug_utils, an instance extension. */
static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL
get_function(VkInstance handle, const char *name)
{
    static const struct vk_hook always[] = {
        VK_HOOK(CreateDevice, create_device),
        VK_HOOK(CreateInstance, create_instance),
        VK_HOOK(DestroyInstance, destroy_instance),
        VK_HOOK(GetDeviceProcAddr, vk_device_get_function),
        VK_HOOK(GetInstanceProcAddr, get_function),
        {0},
    };
    static const struct vk_hook if_there[] = {
        VK_HOOK(EnumerateDeviceExtensionProperties, list_extensions),
        VK_HOOK(GetPhysicalDeviceFeatures2KHR, get_features_khr),
        VK_HOOK(GetPhysicalDeviceFeatures2, get_features),
        {0},
    };
    PFN_vkVoidFunction hook = vk_hook_find(always, name);
    const struct vk_instance *instance = handle && !hook ? instance_of(handle) : NULL;
    PFN_vkVoidFunction next = instance ? instance->next_function(handle, name) : NULL;

    if (next)
        hook = vk_hook_find(strstr(name, "DebugUtils") ? label_hooks : if_there, name);
    return hook ? hook : next;
}

#ifdef _WIN32
#define EXPORTED __declspec(dllexport)
#else
#define EXPORTED __attribute__((visibility("default")))
#endif

/* Not by Vulkan's own name for it, which a preloaded library would take from all other layers. */
EXPORTED VKAPI_ATTR VkResult VKAPI_CALL PixlogNegotiateLayer(VkNegotiateLayerInterface *offer);

EXPORTED VKAPI_ATTR VkResult VKAPI_CALL
PixlogNegotiateLayer(VkNegotiateLayerInterface *offer)
{
    enum { INTERFACE_VERSION = 2 };

    if (offer->loaderLayerInterfaceVersion < INTERFACE_VERSION)
        return VK_ERROR_INITIALIZATION_FAILED;
    offer->loaderLayerInterfaceVersion = INTERFACE_VERSION;
    offer->pfnGetInstanceProcAddr = get_function;
    offer->pfnGetDeviceProcAddr = vk_device_get_function;
    offer->pfnGetPhysicalDeviceProcAddr = NULL;
    return VK_SUCCESS;
}
