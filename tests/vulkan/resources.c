#include "tests/vulkan/app.h"

const VkPushConstantRange push_constants = {VK_SHADER_STAGE_ALL, 0, 3 * sizeof(uint32_t)};

VkDeviceMemory
new_memory(VkMemoryRequirements needs)
{
    VkPhysicalDeviceMemoryProperties properties;
    VkDeviceMemory memory;
    uint32_t type = 0;

    vkGetPhysicalDeviceMemoryProperties(physical_device, &properties);
    while (!(needs.memoryTypeBits >> type & 1) ||
           !(properties.memoryTypes[type].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT)) {
        if (++type == properties.memoryTypeCount)
            die("finding memory that the host sees", 0);
    }
    MUST(vkAllocateMemory(app.device,
                          INFO(VkMemoryAllocateInfo, MEMORY_ALLOCATE_INFO,
                               .pNext = INFO(VkMemoryAllocateFlagsInfo, MEMORY_ALLOCATE_FLAGS_INFO,
                                             .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT),
                               .allocationSize = needs.size, .memoryTypeIndex = type),
                          NULL, &memory));
    return KEEP(vkFreeMemory, memory);
}

struct buffer
new_buffer(VkDeviceSize size, VkBufferUsageFlags usage)
{
    struct buffer buffer = {.size = size};
    VkMemoryRequirements needs;

    MUST(vkCreateBuffer(app.device,
                        INFO(VkBufferCreateInfo, BUFFER_CREATE_INFO, .size = size,
                             .usage = usage | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT),
                        NULL, &buffer.handle));
    vkGetBufferMemoryRequirements(app.device, buffer.handle, &needs);

    VkDeviceMemory memory = new_memory(needs);

    MUST(vkBindBufferMemory(app.device, KEEP(vkDestroyBuffer, buffer.handle), memory, 0));
    MUST(vkMapMemory(app.device, memory, 0, VK_WHOLE_SIZE, 0, &buffer.bytes));
    memset(buffer.bytes, 0, size);
    buffer.address = vkGetBufferDeviceAddress(
        app.device,
        INFO(VkBufferDeviceAddressInfo, BUFFER_DEVICE_ADDRESS_INFO, .buffer = buffer.handle));
    return buffer;
}

struct buffer
new_upload(const void *bytes, size_t size, VkBufferUsageFlags usage)
{
    struct buffer buffer = new_buffer(size, usage);

    memcpy(buffer.bytes, bytes, size);
    return buffer;
}

void
save_buffer(struct buffer buffer, const char *path)
{
    FILE *file = fopen(path, "wb");

    if (!file || !fwrite(buffer.bytes, buffer.size, 1, file) || fclose(file))
        die(path, 0);
}

VkSemaphore
new_semaphore(VkSemaphoreType type)
{
    const VkSemaphoreTypeCreateInfo *kind =
        INFO(VkSemaphoreTypeCreateInfo, SEMAPHORE_TYPE_CREATE_INFO, .semaphoreType = type);
    VkSemaphore semaphore;

    MUST(vkCreateSemaphore(app.device,
                           INFO(VkSemaphoreCreateInfo, SEMAPHORE_CREATE_INFO,
                                .pNext = type == VK_SEMAPHORE_TYPE_BINARY ? NULL : kind),
                           NULL, &semaphore));
    return KEEP(vkDestroySemaphore, semaphore);
}

VkDescriptorSetLayout
new_set_layout(VkDescriptorSetLayoutCreateFlags flags)
{
    static const VkDescriptorSetLayoutBinding bindings[BINDING_COUNT] = {
        {BINDING_SCENE, VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR, 1, VK_SHADER_STAGE_ALL},
        {BINDING_INPUT, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_ALL},
        {BINDING_OUTPUT, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_ALL}};
    VkDescriptorSetLayout layout;

    MUST(vkCreateDescriptorSetLayout(app.device,
                                     INFO(VkDescriptorSetLayoutCreateInfo,
                                          DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .flags = flags,
                                          .bindingCount = BINDING_COUNT, .pBindings = bindings),
                                     NULL, &layout));
    return KEEP(vkDestroyDescriptorSetLayout, layout);
}

VkPipelineLayout
new_layout(VkDescriptorSetLayout set_layout)
{
    VkPipelineLayout layout;

    MUST(vkCreatePipelineLayout(app.device,
                                INFO(VkPipelineLayoutCreateInfo, PIPELINE_LAYOUT_CREATE_INFO,
                                     .setLayoutCount = 1, .pSetLayouts = &set_layout,
                                     .pushConstantRangeCount = 1,
                                     .pPushConstantRanges = &push_constants),
                                NULL, &layout));
    return KEEP(vkDestroyPipelineLayout, layout);
}

VkDescriptorSet
new_set(struct structure scene)
{
    static const VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR, 1},
                                                 {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 2}};
    const VkDescriptorBufferInfo buffers[] = {{app.input.handle, 0, VK_WHOLE_SIZE},
                                              {app.output.handle, 0, VK_WHOLE_SIZE}};
    VkDescriptorPool pool;
    VkDescriptorSet set;

    MUST(vkCreateDescriptorPool(app.device,
                                INFO(VkDescriptorPoolCreateInfo, DESCRIPTOR_POOL_CREATE_INFO,
                                     .maxSets = 1, .poolSizeCount = COUNT(sizes),
                                     .pPoolSizes = sizes),
                                NULL, &pool));
    MUST(vkAllocateDescriptorSets(app.device,
                                  INFO(VkDescriptorSetAllocateInfo, DESCRIPTOR_SET_ALLOCATE_INFO,
                                       .descriptorPool = KEEP(vkDestroyDescriptorPool, pool),
                                       .descriptorSetCount = 1, .pSetLayouts = &app.set_layout),
                                  &set));

    const VkWriteDescriptorSet writes[] = {
        {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
         INFO(VkWriteDescriptorSetAccelerationStructureKHR,
              WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR, .accelerationStructureCount = 1,
              .pAccelerationStructures = &scene.handle),
         set, BINDING_SCENE, .descriptorCount = 1, .descriptorType = sizes[0].type},
        {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, NULL, set, BINDING_INPUT,
         .descriptorCount = COUNT(buffers), .descriptorType = sizes[1].type,
         .pBufferInfo = buffers}};

    vkUpdateDescriptorSets(app.device, COUNT(writes), writes, 0, NULL);
    return set;
}
