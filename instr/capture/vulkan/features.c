/*   bufferDeviceAddress                shaders reach the pool by its address
 *   fragmentStoresAndAtomics           and write to it from any stage
 *   vertexPipelineStoresAndAtomics
 *   timelineSemaphore                  the counters of a lane
 */
#include "instr/capture/vulkan/features.h"

#include <stdlib.h>
#include <string.h>

bool
request_has_extension(const VkDeviceCreateInfo *info, const char *name)
{
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++) {
        if (strcmp(info->ppEnabledExtensionNames[i], name) == 0)
            return true;
    }
    return false;
}

/* Vulkan 1.2 has both. */
static bool
add_extensions(struct device_request *request)
{
    static const char *const needed[] = {VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME,
                                         VK_KHR_TIMELINE_SEMAPHORE_EXTENSION_NAME};
    VkDeviceCreateInfo *info = &request->info;
    size_t size = info->enabledExtensionCount * sizeof *needed;

    request->extensions = malloc(size + sizeof needed);
    if (!request->extensions)
        return false;
    memcpy(request->extensions, info->ppEnabledExtensionNames, size);
    info->ppEnabledExtensionNames = request->extensions;
    for (size_t i = 0; i < sizeof needed / sizeof *needed; i++) {
        if (!request_has_extension(info, needed[i]))
            request->extensions[info->enabledExtensionCount++] = needed[i];
    }
    return true;
}

static void
allow_stores(struct device_request *request, const VkPhysicalDeviceFeatures *offered)
{
    VkPhysicalDeviceFeatures2 *chained =
        chain_edit(&request->chain, STRUCTURE_TYPE(PHYSICAL_DEVICE_FEATURES_2));
    VkPhysicalDeviceFeatures *features = chained ? &chained->features : &request->features;

    if (!chained && request->info.pEnabledFeatures)
        *features = *request->info.pEnabledFeatures;
    if (!chained)
        request->info.pEnabledFeatures = features;
    features->fragmentStoresAndAtomics |= offered->fragmentStoresAndAtomics;
    features->vertexPipelineStoresAndAtomics |= offered->vertexPipelineStoresAndAtomics;
}

/* The application's structure of that type, or else `spare`. */
static void *
edit_or_add(struct chain *chain, void *spare)
{
    void *found = chain_edit(chain, ((VkBaseInStructure *)spare)->sType);

    if (!found)
        chain_add(chain, spare);
    return found ? found : spare;
}

/* A chain with the features of all of Vulkan 1.2 may not have them one by one. */
static void
allow_addresses_and_timelines(struct device_request *request)
{
    VkPhysicalDeviceVulkan12Features *all =
        chain_edit(&request->chain, STRUCTURE_TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES));

    if (all) {
        all->bufferDeviceAddress = all->timelineSemaphore = VK_TRUE;
        return;
    }

    VkPhysicalDeviceBufferDeviceAddressFeatures *addresses =
        edit_or_add(&request->chain, &request->addresses);
    VkPhysicalDeviceTimelineSemaphoreFeatures *timelines =
        edit_or_add(&request->chain, &request->timelines);

    addresses->bufferDeviceAddress = timelines->timelineSemaphore = VK_TRUE;
}

bool
device_request_make(struct device_request *request, const VkDeviceCreateInfo *info,
                    uint32_t version, const VkPhysicalDeviceFeatures *offered)
{
    *request = (struct device_request){
        .info = *info,
        .chain.first = info->pNext,
        .addresses.sType = STRUCTURE_TYPE(PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES),
        .timelines.sType = STRUCTURE_TYPE(PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES),
    };
    allow_stores(request, offered);
    allow_addresses_and_timelines(request);
    request->info.pNext = request->chain.first;
    return !request->chain.has_failed && (version >= VK_API_VERSION_1_2 || add_extensions(request));
}

void
device_request_release(struct device_request *request)
{
    chain_release(&request->chain);
    free(request->extensions);
}
