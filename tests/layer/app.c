#include "tests/layer/app.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef _WIN32
#include <windows.h>
#undef CreateSemaphore
#else
#include <dlfcn.h>
#endif

enum { MOST = 16, MOST_BYTES = 1 << 20 };

PFN_vkGetDeviceProcAddr device_function;
VkDevice device;
VkQueue queue[QUEUE_COUNT];

static struct {
    VkCommandPool pool;
    VkShaderModuleCreateInfo codes[MOST];
    VkShaderModule modules[MOST];
    VkPipeline pipelines[MOST];
    VkSemaphore semaphores[MOST];
    size_t code_count, module_count, pipeline_count, semaphore_count;
} made;

const VkShaderModuleCreateInfo *
code_of(const char *name)
{
    VkShaderModuleCreateInfo *info = &made.codes[made.code_count++];
    char path[4096];

    snprintf(path, sizeof path, "%s/vulkan/%s.spv", DATA_FOLDER, name);

    FILE *file = fopen(path, "rb");
    uint32_t *words = malloc(MOST_BYTES);

    REQUIRE(file && words);
    *info = *INFO(VkShaderModuleCreateInfo, SHADER_MODULE_CREATE_INFO,
                  .codeSize = fread(words, 1, MOST_BYTES, file), .pCode = words);
    fclose(file);
    return info;
}

VkPipelineShaderStageCreateInfo
stage_of(const char *name, VkShaderStageFlagBits stage)
{
    VkShaderModule *module = &made.modules[made.module_count++];

    VK(CreateShaderModule, device, code_of(name), NULL, module);
    return *INFO(VkPipelineShaderStageCreateInfo, PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = stage,
                 .module = *module, .pName = "main");
}

VkPipeline
keep_pipeline(VkPipeline pipeline)
{
    REQUIRE(pipeline);
    return made.pipelines[made.pipeline_count++] = pipeline;
}

VkPipeline
new_compute(void)
{
    static char cache;
    VkPipeline pipeline;

    REQUIRE(!VK(CreateComputePipelines, device, (VkPipelineCache)&cache, 1,
                INFO(VkComputePipelineCreateInfo, COMPUTE_PIPELINE_CREATE_INFO,
                     .stage = stage_of("compute", VK_SHADER_STAGE_COMPUTE_BIT)),
                NULL, &pipeline));
    return keep_pipeline(pipeline);
}

VkSemaphore
new_semaphore(bool is_timeline)
{
    const void *type = INFO(VkSemaphoreTypeCreateInfo, SEMAPHORE_TYPE_CREATE_INFO,
                            .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE);
    VkSemaphore *semaphore = &made.semaphores[made.semaphore_count++];

    VK(CreateSemaphore, device,
       INFO(VkSemaphoreCreateInfo, SEMAPHORE_CREATE_INFO, is_timeline ? type : NULL), NULL,
       semaphore);
    return *semaphore;
}

/* As with the real loader, the layer sees a buffer's handle before that has a device. */
VkCommandBuffer
new_commands(VkCommandBufferLevel level)
{
    VkCommandBuffer commands;

    VK(AllocateCommandBuffers, device,
       INFO(VkCommandBufferAllocateInfo, COMMAND_BUFFER_ALLOCATE_INFO, NULL, made.pool, level, 1),
       &commands);
    driver_adopt(device, commands);
    VK(BeginCommandBuffer, commands,
       INFO(VkCommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO,
            .flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT));
    return commands;
}

VkCommandBuffer
new_dispatch(VkPipeline pipeline, uint32_t width)
{
    VkCommandBuffer commands = new_commands(VK_COMMAND_BUFFER_LEVEL_PRIMARY);

    VK(CmdBindPipeline, commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    VK(CmdDispatch, commands, width, 1, 1);
    return commands;
}

VkResult
submit(VkQueue to, VkSemaphore waits, VkCommandBuffer commands, VkSemaphore signals)
{
    const uint64_t one = 1;
    const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
    const void *values = INFO(VkTimelineSemaphoreSubmitInfo, TIMELINE_SEMAPHORE_SUBMIT_INFO, NULL,
                              !!waits, &one, !!signals, &one);

    return VK(QueueSubmit, to, 1,
              INFO(VkSubmitInfo, SUBMIT_INFO, values, !!waits, &waits, &stage, 1, &commands,
                   !!signals, &signals),
              VK_NULL_HANDLE);
}

void
signal_from_host(VkSemaphore semaphore)
{
    VK(SignalSemaphore, device,
       INFO(VkSemaphoreSignalInfo, SEMAPHORE_SIGNAL_INFO, NULL, semaphore, 1));
}

void
end_frame(void)
{
    VK(QueuePresentKHR, queue[0], INFO(VkPresentInfoKHR, PRESENT_INFO_KHR));
}

static PFN_vkGetInstanceProcAddr
find_layer(void)
{
    static const char name[] = "PixlogNegotiateLayer";
    VkNegotiateLayerInterface offer = {LAYER_NEGOTIATE_INTERFACE_STRUCT, NULL, 2};
#ifdef _WIN32
    PFN_vkVoidFunction entry =
        (PFN_vkVoidFunction)GetProcAddress(GetModuleHandleA("pixlog-capture.dll"), name);
#else
    PFN_vkVoidFunction entry = (PFN_vkVoidFunction)dlsym(RTLD_DEFAULT, name);
#endif

    REQUIRE(entry && !((PFN_vkNegotiateLoaderLayerInterfaceVersion)entry)(&offer));
    device_function = offer.pfnGetDeviceProcAddr;
    return offer.pfnGetInstanceProcAddr;
}

/* The features are in read-only memory, and one has a size that the layer cannot know. */
static void
create_device(PFN_vkCreateDevice create, VkPhysicalDevice physical)
{
    static const VkPhysicalDeviceVulkan12Features newer = {
        STRUCTURE_TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES)};
    static const VkPhysicalDeviceFeatures2 older = {
        STRUCTURE_TYPE(PHYSICAL_DEVICE_FEATURES_2), (void *)&newer, {.shaderInt64 = VK_TRUE}};
    static const struct unknown_features unknown = {UNKNOWN_STRUCTURE, &older, {[39] = 7}};
    static const VkPhysicalDeviceFrameBoundaryFeaturesEXT boundaries = {
        STRUCTURE_TYPE(PHYSICAL_DEVICE_FRAME_BOUNDARY_FEATURES_EXT), (void *)&unknown, VK_TRUE};
    const char *extensions[] = {faults.lacks_rays ? VK_KHR_SWAPCHAIN_EXTENSION_NAME
                                                  : VK_KHR_RAY_QUERY_EXTENSION_NAME,
                                "VK_EXT_pipeline_library_group_handles"};
    const VkDeviceQueueCreateInfo families[QUEUE_COUNT] = {{.queueFamilyIndex = 0},
                                                           {.queueFamilyIndex = 1}};
    VkLayerDeviceLink next = {NULL, driver_instance_function, driver_device_function};
    VkLayerDeviceCreateInfo data = {
        STRUCTURE_TYPE(LOADER_DEVICE_CREATE_INFO),
        faults.asks_for_boundaries ? (const void *)&boundaries : &unknown, VK_LOADER_DATA_CALLBACK,
        .u.pfnSetDeviceLoaderData = driver_adopt};
    VkLayerDeviceCreateInfo link = {data.sType, &data, VK_LAYER_LINK_INFO, .u.pLayerInfo = &next};

    REQUIRE(!create(physical,
                    INFO(VkDeviceCreateInfo, DEVICE_CREATE_INFO, &link, 0, QUEUE_COUNT, families,
                         .enabledExtensionCount = 2, .ppEnabledExtensionNames = extensions),
                    NULL, &device));
    device_function(device, UNKNOWN_COMMAND);
    for (uint32_t i = 0; i < QUEUE_COUNT; i++) {
        VK(GetDeviceQueue, device, i, 0, &queue[i]);
        driver_adopt(device, queue[i]);
    }
    VK(CreateCommandPool, device, NULL, NULL, &made.pool);
}

static void
destroy_device(void)
{
    VK(DestroyCommandPool, device, made.pool, NULL);
    for (size_t i = 0; i < made.code_count; i++)
        free((void *)made.codes[i].pCode);
    for (size_t i = 0; i < made.module_count; i++)
        VK(DestroyShaderModule, device, made.modules[i], NULL);
    for (size_t i = 0; i < made.pipeline_count; i++)
        VK(DestroyPipeline, device, made.pipelines[i], NULL);
    for (size_t i = 0; i < made.semaphore_count; i++)
        VK(DestroySemaphore, device, made.semaphores[i], NULL);
    VK(DestroyDevice, device, NULL);
}

/* Usage: app SCENARIO [ENGINE].  Prints the widths of the launches that ran. */
int
main(int count, char **arguments)
{
    const struct scenario *scenario = scenarios;
    PFN_vkGetInstanceProcAddr function = find_layer();
    VkLayerInstanceLink next = {NULL, driver_instance_function};
    VkLayerInstanceCreateInfo link = {STRUCTURE_TYPE(LOADER_INSTANCE_CREATE_INFO), NULL,
                                      VK_LAYER_LINK_INFO, .u.pLayerInfo = &next};
    VkInstance instance;

    while (scenario->name && count > 1 && strcmp(scenario->name, arguments[1]) != 0)
        scenario++;
    REQUIRE(count > 1 && scenario->name);
    faults = scenario->faults;
    REQUIRE(!((PFN_vkCreateInstance)function(NULL, "vkCreateInstance"))(
        INFO(VkInstanceCreateInfo, INSTANCE_CREATE_INFO, &link, 0,
             INFO(VkApplicationInfo, APPLICATION_INFO, .pEngineName = arguments[2],
                  .apiVersion = VK_API_VERSION_1_2)),
        NULL, &instance));
    create_device((PFN_vkCreateDevice)function(instance, "vkCreateDevice"),
                  (VkPhysicalDevice)instance);
    scenario->run();
    VK(DeviceWaitIdle, device);
    destroy_device();
    ((PFN_vkDestroyInstance)function(instance, "vkDestroyInstance"))(instance, NULL);
    printf("ran%s\n", launches_run);
    return 0;
}
