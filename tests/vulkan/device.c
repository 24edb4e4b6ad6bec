#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>
#else
#include <dlfcn.h>
#endif

#include "tests/vulkan/app.h"

#define FUNCTION(name) PFN_##name name;
#include "tests/vulkan/functions.def"
#undef FUNCTION

_Thread_local struct app app;
VkInstance instance;
VkPhysicalDevice physical_device;

/* The features are a chain in read-only memory, so a layer that writes to it crashes.  None allows
 * stores outside compute and ray stages.  With api=1.1, the chain starts at `addresses`. */
#define FEATURES(name, type, structure, next, ...)                                                 \
    static const type name = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##structure, (void *)(next),       \
                              __VA_ARGS__}

FEATURES(queries, VkPhysicalDeviceRayQueryFeaturesKHR, RAY_QUERY_FEATURES_KHR, NULL,
         .rayQuery = true);
FEATURES(pipelines, VkPhysicalDeviceRayTracingPipelineFeaturesKHR,
         RAY_TRACING_PIPELINE_FEATURES_KHR, &queries, .rayTracingPipeline = true,
         .rayTracingPipelineTraceRaysIndirect = true, .rayTraversalPrimitiveCulling = true);
FEATURES(structures, VkPhysicalDeviceAccelerationStructureFeaturesKHR,
         ACCELERATION_STRUCTURE_FEATURES_KHR, &pipelines, .accelerationStructure = true);
FEATURES(addresses, VkPhysicalDeviceBufferDeviceAddressFeatures, BUFFER_DEVICE_ADDRESS_FEATURES,
         &structures, .bufferDeviceAddress = true);
FEATURES(meshes, VkPhysicalDeviceMeshShaderFeaturesEXT, MESH_SHADER_FEATURES_EXT, &structures,
         .taskShader = true, .meshShader = true);
FEATURES(libraries, VkPhysicalDeviceGraphicsPipelineLibraryFeaturesEXT,
         GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT, &meshes, .graphicsPipelineLibrary = true);
FEATURES(objects, VkPhysicalDeviceShaderObjectFeaturesEXT, SHADER_OBJECT_FEATURES_EXT, &libraries,
         .shaderObject = true);
FEATURES(descriptors, VkPhysicalDeviceDescriptorBufferFeaturesEXT, DESCRIPTOR_BUFFER_FEATURES_EXT,
         &objects, .descriptorBuffer = true);
FEATURES(nulls, VkPhysicalDeviceRobustness2FeaturesEXT, ROBUSTNESS_2_FEATURES_EXT, &descriptors,
         .nullDescriptor = true);
FEATURES(multiples, VkPhysicalDeviceMultiDrawFeaturesEXT, MULTI_DRAW_FEATURES_EXT, &nulls,
         .multiDraw = true);
FEATURES(core_1_3, VkPhysicalDeviceVulkan13Features, VULKAN_1_3_FEATURES, &multiples,
         .synchronization2 = true, .dynamicRendering = true, .maintenance4 = true);
FEATURES(core_1_2, VkPhysicalDeviceVulkan12Features, VULKAN_1_2_FEATURES, &core_1_3,
         .drawIndirectCount = true, .timelineSemaphore = true, .bufferDeviceAddress = true);
FEATURES(core, VkPhysicalDeviceFeatures2, FEATURES_2, &core_1_2,
         .features = {.geometryShader = true, .tessellationShader = true});

static const char *const ray_extensions[] = {
    "VK_KHR_acceleration_structure", "VK_KHR_deferred_host_operations", "VK_KHR_pipeline_library",
    "VK_KHR_ray_query", "VK_KHR_ray_tracing_pipeline"};
static const char *const extensions_of_1_1[] = {
    "VK_EXT_descriptor_indexing", "VK_KHR_buffer_device_address", "VK_KHR_shader_float_controls",
    "VK_KHR_shader_non_semantic_info", "VK_KHR_spirv_1_4"};
static const char *const extensions_of_1_3[] = {
    "VK_EXT_descriptor_buffer", "VK_EXT_graphics_pipeline_library",
    "VK_EXT_mesh_shader",       "VK_EXT_multi_draw",
    "VK_EXT_robustness2",       "VK_EXT_shader_object",
    "VK_KHR_push_descriptor"};

static _Noreturn void
give_up(const char *reason)
{
    enum { SKIPPED = 77 };

    fprintf(stderr, "app: %s\n", reason);
    _Exit(SKIPPED);
}

static PFN_vkGetInstanceProcAddr
open_loader(void)
{
#ifdef _WIN32
    HMODULE loader = LoadLibraryA("vulkan-1.dll");
    void *find = loader ? (void *)GetProcAddress(loader, "vkGetInstanceProcAddr") : NULL;
#else
    void *loader = dlopen("libvulkan.so.1", RTLD_NOW);
    void *find = loader ? dlsym(loader, "vkGetInstanceProcAddr") : NULL;
#endif

    if (!find)
        give_up("there is no Vulkan loader");
    return (PFN_vkGetInstanceProcAddr)find;
}

void
open_instance(void)
{
    static const char *const extensions[] = {"VK_EXT_debug_utils", "VK_KHR_surface",
                                             "VK_EXT_headless_surface"};
    PFN_vkGetInstanceProcAddr find = open_loader();
    bool is_old = option_is("api", "1.1");
    uint32_t one = 1;

    MUST(((PFN_vkCreateInstance)find(NULL, "vkCreateInstance"))(
        INFO(VkInstanceCreateInfo, INSTANCE_CREATE_INFO,
             .pApplicationInfo =
                 INFO(VkApplicationInfo, APPLICATION_INFO,
                      .apiVersion = is_old ? VK_API_VERSION_1_1 : VK_API_VERSION_1_3),
             .enabledExtensionCount = option_is("present", "window") ? COUNT(extensions) : 1,
             .ppEnabledExtensionNames = extensions),
        NULL, &instance));
#define FUNCTION(name) name = (PFN_##name)find(instance, #name);
#include "tests/vulkan/functions.def"
#undef FUNCTION
    if (is_old)
        vkGetBufferDeviceAddress =
            (PFN_vkGetBufferDeviceAddress)find(instance, "vkGetBufferDeviceAddressKHR");
    if (vkEnumeratePhysicalDevices(instance, &one, &physical_device) < 0 || !one ||
        !has_extension("VK_KHR_ray_query"))
        give_up("no device traces rays");
}

bool
has_extension(const char *name)
{
    uint32_t count;

    MUST(vkEnumerateDeviceExtensionProperties(physical_device, NULL, &count, NULL));

    VkExtensionProperties *all = keep_memory(count * sizeof *all);

    MUST(vkEnumerateDeviceExtensionProperties(physical_device, NULL, &count, all));
    while (count--) {
        if (strcmp(all[count].extensionName, name) == 0)
            return true;
    }
    return false;
}

void
get_properties(void *structure)
{
    vkGetPhysicalDeviceProperties2(
        physical_device,
        INFO(VkPhysicalDeviceProperties2, PHYSICAL_DEVICE_PROPERTIES_2, .pNext = structure));
}

static void
enable(VkDeviceCreateInfo *info, const char *const *names, uint32_t count)
{
    memcpy((void *)(info->ppEnabledExtensionNames + info->enabledExtensionCount), names,
           count * sizeof *names);
    info->enabledExtensionCount += count;
}

void
open_device(void)
{
    const char *extensions[32];
    VkDeviceCreateInfo *info =
        INFO(VkDeviceCreateInfo, DEVICE_CREATE_INFO, .pNext = &core, .queueCreateInfoCount = 1,
             .pQueueCreateInfos = INFO(VkDeviceQueueCreateInfo, DEVICE_QUEUE_CREATE_INFO,
                                       .queueCount = 1, .pQueuePriorities = &(float){1}),
             .ppEnabledExtensionNames = extensions);
    VkPhysicalDeviceFrameBoundaryFeaturesEXT boundaries = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FRAME_BOUNDARY_FEATURES_EXT, .frameBoundary = true};

    enable(info, ray_extensions, COUNT(ray_extensions));
    if (option_is("api", "1.1")) {
        enable(info, extensions_of_1_1, COUNT(extensions_of_1_1));
        info->pNext = &addresses;
        info->pEnabledFeatures = &core.features;
    } else {
        enable(info, extensions_of_1_3, COUNT(extensions_of_1_3));
    }
    if (option_is("present", "window"))
        enable(info, &(const char *){"VK_KHR_swapchain"}, 1);
    if (option_is("present", "boundary") && has_extension("VK_EXT_frame_boundary")) {
        enable(info, &(const char *){"VK_EXT_frame_boundary"}, 1);
        boundaries.pNext = (void *)info->pNext;
        info->pNext = &boundaries;
    }
    MUST(vkCreateDevice(physical_device, info, NULL, &app.device));
    vkGetDeviceQueue(app.device, 0, 0, &app.queue);
    MUST(vkCreateCommandPool(app.device,
                             INFO(VkCommandPoolCreateInfo, COMMAND_POOL_CREATE_INFO,
                                  .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT),
                             NULL, &app.pool));
    KEEP(vkDestroyCommandPool, app.pool);
    app.set_layout = new_set_layout(0);
    app.layout = new_layout(app.set_layout);
    app.frame = 1;
}

void
close_device(void)
{
    MUST(vkDeviceWaitIdle(app.device));
    release_kept();
    vkDestroyDevice(app.device, NULL);
}

void
name_object(VkObjectType type, void *object, const char *name)
{
    MUST(vkSetDebugUtilsObjectNameEXT(
        app.device,
        INFO(VkDebugUtilsObjectNameInfoEXT, DEBUG_UTILS_OBJECT_NAME_INFO_EXT, .objectType = type,
             .objectHandle = (uintptr_t)object, .pObjectName = name)));
}
