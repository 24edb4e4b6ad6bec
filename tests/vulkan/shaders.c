#include "tests/vulkan/app.h"

enum { MAX_SHADER_BYTES = 1 << 20 };

VkShaderModuleCreateInfo
read_shader(const char *name)
{
    char path[4096];

    snprintf(path, sizeof path, "%s/vulkan/%s.spv", option("data", DATA_FOLDER), name);

    FILE *file = fopen(strchr(name, '.') ? name : path, "rb");
    uint32_t *code = keep_memory(MAX_SHADER_BYTES);
    size_t size = file ? fread(code, 1, MAX_SHADER_BYTES, file) : 0;

    if (!size || size == MAX_SHADER_BYTES || fclose(file))
        die(name, 0);
    return *INFO(VkShaderModuleCreateInfo, SHADER_MODULE_CREATE_INFO, .codeSize = size,
                 .pCode = code);
}

VkPipelineShaderStageCreateInfo
new_stage(VkShaderStageFlagBits stage, const char *name)
{
    VkShaderModuleCreateInfo code = read_shader(name);
    VkShaderModule module;

    MUST(vkCreateShaderModule(app.device, &code, NULL, &module));
    memset((void *)code.pCode, 0, code.codeSize); /* a layer must have made its own copy */
    return *INFO(VkPipelineShaderStageCreateInfo, PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = stage,
                 .module = KEEP(vkDestroyShaderModule, module), .pName = "main");
}

VkPipeline
new_compute_from(VkComputePipelineCreateInfo info, VkPipelineCache cache)
{
    VkPipeline pipeline;

    info.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO;
    info.layout = info.layout ? info.layout : app.layout;
    MUST(vkCreateComputePipelines(app.device, cache, 1, &info, NULL, &pipeline));
    return KEEP(vkDestroyPipeline, pipeline);
}

VkPipeline
new_compute(const char *name)
{
    return new_compute_from(
        (VkComputePipelineCreateInfo){.stage = new_stage(VK_SHADER_STAGE_COMPUTE_BIT, name)}, NULL);
}
