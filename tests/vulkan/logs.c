/* With logs=FOLDER, the courtyard binds the four buffers of a shader from `pixlog instrument`, and
 * saves them there.  It takes the options of data/harness/logs.h. */
#include "data/harness/logs.h"
#include "tests/vulkan/app.h"

enum { LOG_SET = 3, FIRST_BINDING = 2, BUFFER_COUNT = 4 };

static struct buffer buffers[BUFFER_COUNT];
static VkDescriptorSet log_set;

static void
make_set(VkDescriptorSetLayout layout)
{
    const VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, BUFFER_COUNT};
    VkDescriptorBufferInfo ranges[BUFFER_COUNT];
    VkDescriptorPool pool;

    MUST(vkCreateDescriptorPool(app.device,
                                INFO(VkDescriptorPoolCreateInfo, DESCRIPTOR_POOL_CREATE_INFO,
                                     .maxSets = 1, .poolSizeCount = 1, .pPoolSizes = &size),
                                NULL, &pool));
    MUST(vkAllocateDescriptorSets(app.device,
                                  INFO(VkDescriptorSetAllocateInfo, DESCRIPTOR_SET_ALLOCATE_INFO,
                                       .descriptorPool = KEEP(vkDestroyDescriptorPool, pool),
                                       .descriptorSetCount = 1, .pSetLayouts = &layout),
                                  &log_set));
    for (int i = 0; i < BUFFER_COUNT; i++)
        ranges[i] = (VkDescriptorBufferInfo){buffers[i].handle, 0, VK_WHOLE_SIZE};
    vkUpdateDescriptorSets(app.device, 1,
                           INFO(VkWriteDescriptorSet, WRITE_DESCRIPTOR_SET, .dstSet = log_set,
                                .dstBinding = FIRST_BINDING, .descriptorCount = BUFFER_COUNT,
                                .descriptorType = size.type, .pBufferInfo = ranges),
                           0, NULL);
}

void
open_logs(void)
{
    VkDescriptorSetLayoutBinding bindings[BUFFER_COUNT];
    VkDescriptorSetLayout layouts[LOG_SET + 1] = {app.set_layout, app.set_layout, app.set_layout};

    if (!option("logs", NULL))
        return;
    for (uint32_t i = 0; i < BUFFER_COUNT; i++) {
        struct log_plan plan = plan_log(option, i < 2);

        buffers[i] = i % 2 ? new_buffer(plan.record_bytes, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT)
                           : new_upload(plan.counters, plan.counter_bytes,
                                        VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
        bindings[i] = (VkDescriptorSetLayoutBinding){
            FIRST_BINDING + i, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_ALL};
    }
    MUST(vkCreateDescriptorSetLayout(app.device,
                                     INFO(VkDescriptorSetLayoutCreateInfo,
                                          DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                          .bindingCount = BUFFER_COUNT, .pBindings = bindings),
                                     NULL, &layouts[LOG_SET]));
    make_set(KEEP(vkDestroyDescriptorSetLayout, layouts[LOG_SET]));
    MUST(vkCreatePipelineLayout(app.device,
                                INFO(VkPipelineLayoutCreateInfo, PIPELINE_LAYOUT_CREATE_INFO,
                                     .setLayoutCount = COUNT(layouts), .pSetLayouts = layouts,
                                     .pushConstantRangeCount = 1,
                                     .pPushConstantRanges = &push_constants),
                                NULL, &app.layout));
    KEEP(vkDestroyPipelineLayout, app.layout);
}

void
bind_logs(VkCommandBuffer commands)
{
    if (log_set)
        vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, app.layout, LOG_SET, 1,
                                &log_set, 0, NULL);
}

void
save_logs(void)
{
    static const char *const names[BUFFER_COUNT] = {"query-counters", "queries",
                                                    "candidate-counters", "candidates"};
    char path[4096];

    for (int i = 0; log_set && i < BUFFER_COUNT; i++) {
        snprintf(path, sizeof path, "%s/%s.bin", option("logs", NULL), names[i]);
        save_buffer(buffers[i], path);
    }
}
