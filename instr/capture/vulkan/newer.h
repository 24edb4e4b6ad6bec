/* What the layer knows of extensions that headers as old as 1.3.239 lack. */
#ifndef PIXLOG_VULKAN_NEWER_H
#define PIXLOG_VULKAN_NEWER_H

#include <vulkan/vulkan_core.h>

#ifndef VK_EXT_shader_object
#define VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT ((VkStructureType)1000482002)
#define VK_OBJECT_TYPE_SHADER_EXT ((VkObjectType)1000482000)

VK_DEFINE_NON_DISPATCHABLE_HANDLE(VkShaderEXT)

enum { VK_SHADER_CREATE_LINK_STAGE_BIT_EXT = 1 };
enum { VK_SHADER_CODE_TYPE_SPIRV_EXT = 1 };

typedef struct {
    VkStructureType sType;
    const void *pNext;
    VkFlags flags;
    VkShaderStageFlagBits stage;
    VkShaderStageFlags nextStage;
    uint32_t codeType;
    size_t codeSize;
    const void *pCode;
    const char *pName;
    uint32_t setLayoutCount;
    const VkDescriptorSetLayout *pSetLayouts;
    uint32_t pushConstantRangeCount;
    const VkPushConstantRange *pPushConstantRanges;
    const VkSpecializationInfo *pSpecializationInfo;
} VkShaderCreateInfoEXT;

typedef VkResult(VKAPI_PTR *PFN_vkCreateShadersEXT)(VkDevice, uint32_t,
                                                    const VkShaderCreateInfoEXT *,
                                                    const VkAllocationCallbacks *, VkShaderEXT *);
typedef void(VKAPI_PTR *PFN_vkDestroyShaderEXT)(VkDevice, VkShaderEXT,
                                                const VkAllocationCallbacks *);
typedef void(VKAPI_PTR *PFN_vkCmdBindShadersEXT)(VkCommandBuffer, uint32_t,
                                                 const VkShaderStageFlagBits *,
                                                 const VkShaderEXT *);
#endif

#ifndef VK_EXT_frame_boundary
#define VK_EXT_FRAME_BOUNDARY_EXTENSION_NAME "VK_EXT_frame_boundary"
#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FRAME_BOUNDARY_FEATURES_EXT ((VkStructureType)1000375000)
#define VK_STRUCTURE_TYPE_FRAME_BOUNDARY_EXT ((VkStructureType)1000375001)

enum { VK_FRAME_BOUNDARY_FRAME_END_BIT_EXT = 1 };

typedef struct {
    VkStructureType sType;
    void *pNext;
    VkBool32 frameBoundary;
} VkPhysicalDeviceFrameBoundaryFeaturesEXT;

typedef struct {
    VkStructureType sType;
    const void *pNext;
    VkFlags flags; /* and more, which the layer does not read */
} VkFrameBoundaryEXT;
#endif

#ifndef VK_EXT_attachment_feedback_loop_dynamic_state
#define VK_DYNAMIC_STATE_ATTACHMENT_FEEDBACK_LOOP_ENABLE_EXT ((VkDynamicState)1000524000)
#endif

#ifndef VK_KHR_maintenance5
#define VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR ((VkStructureType)1000470005)

typedef struct {
    VkStructureType sType;
    const void *pNext;
    VkFlags64 flags;
} VkPipelineCreateFlags2CreateInfoKHR;
#endif

#ifndef VK_KHR_pipeline_binary
#define VK_STRUCTURE_TYPE_PIPELINE_BINARY_INFO_KHR ((VkStructureType)1000483002)
#define VK_PIPELINE_CREATE_2_CAPTURE_DATA_BIT_KHR UINT64_C(0x80000000)

typedef struct {
    VkStructureType sType;
    const void *pNext;
    uint32_t binaryCount;
    const void *pPipelineBinaries;
} VkPipelineBinaryInfoKHR;
#endif

#ifndef VK_EXT_device_generated_commands
#define VK_STRUCTURE_TYPE_GENERATED_COMMANDS_PIPELINE_INFO_EXT ((VkStructureType)1000572013)
#define VK_STRUCTURE_TYPE_GENERATED_COMMANDS_SHADER_INFO_EXT ((VkStructureType)1000572014)
#define VK_PIPELINE_CREATE_2_INDIRECT_BINDABLE_BIT_EXT UINT64_C(0x4000000000)

enum { VK_SHADER_CREATE_INDIRECT_BINDABLE_BIT_EXT = 0x80 };

typedef struct {
    VkStructureType sType;
    const void *pNext;
    VkShaderStageFlags shaderStages;
    uint64_t indirectExecutionSet, indirectCommandsLayout;
    VkDeviceAddress indirectAddress;
    VkDeviceSize indirectAddressSize;
    VkDeviceAddress preprocessAddress;
    VkDeviceSize preprocessSize;
    uint32_t maxSequenceCount;
    VkDeviceAddress sequenceCountAddress;
    uint32_t maxDrawCount;
} VkGeneratedCommandsInfoEXT;

typedef struct {
    VkStructureType sType;
    const void *pNext;
    uint64_t indirectExecutionSet, indirectCommandsLayout;
    uint32_t maxSequenceCount, maxDrawCount;
} VkGeneratedCommandsMemoryRequirementsInfoEXT;

typedef struct {
    VkStructureType sType;
    void *pNext;
    VkPipeline pipeline;
} VkGeneratedCommandsPipelineInfoEXT;

typedef struct {
    VkStructureType sType;
    void *pNext;
    uint32_t shaderCount;
    const VkShaderEXT *pShaders;
} VkGeneratedCommandsShaderInfoEXT;

typedef void(VKAPI_PTR *PFN_vkGetGeneratedCommandsMemoryRequirementsEXT)(
    VkDevice, const VkGeneratedCommandsMemoryRequirementsInfoEXT *, VkMemoryRequirements2 *);
typedef void(VKAPI_PTR *PFN_vkCmdPreprocessGeneratedCommandsEXT)(VkCommandBuffer,
                                                                 const VkGeneratedCommandsInfoEXT *,
                                                                 VkCommandBuffer);
typedef void(VKAPI_PTR *PFN_vkCmdExecuteGeneratedCommandsEXT)(VkCommandBuffer, VkBool32,
                                                              const VkGeneratedCommandsInfoEXT *);
#endif

/* Of VK_EXT_fragment_density_map_offset and VK_KHR_maintenance10, whatever its argument holds */
typedef void(VKAPI_PTR *PFN_vkCmdEndRendering2)(VkCommandBuffer, const void *);

#endif
