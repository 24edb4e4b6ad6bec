/* A Vulkan program that knows nothing of pixlog.  It prints what it sees, so that a plain run and a
 * captured one can be compared.
 *
 * Launch N is 8N by 2 threads, pixels or vertices and instances.  Each traces one ray, from
 * (N, frame, -100): see data/vulkan/probe.glsl. */
#ifndef PIXLOG_TESTS_VULKAN_APP_H
#define PIXLOG_TESTS_VULKAN_APP_H

#define VK_NO_PROTOTYPES
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan_core.h>

#include "tests/vulkan/newer.h"

#define COUNT(array) ((uint32_t)(sizeof(array) / sizeof(array)[0]))
/* The address of a structure that lasts until the end of the block. */
#define INFO(type, name, ...) (&(type){.sType = VK_STRUCTURE_TYPE_##name, __VA_ARGS__})

#define FUNCTION(name) extern PFN_##name name;
#include "tests/vulkan/functions.def"
#undef FUNCTION

enum { MAX_FRAMES = 64, MAX_LAUNCHES = 32 };
enum binding { BINDING_SCENE, BINDING_INPUT, BINDING_OUTPUT, BINDING_COUNT };

/* In memory that the host sees, and zeroed. */
struct buffer {
    VkBuffer handle;
    VkDeviceAddress address;
    VkDeviceSize size;
    void *bytes;
};

struct structure {
    VkAccelerationStructureKHR handle;
    VkDeviceAddress address;
};

/* Each thread that opens a device has its own. */
extern _Thread_local struct app {
    VkDevice device;
    VkQueue queue;
    VkCommandPool pool;
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkDescriptorSet set;
    struct structure scene;
    struct buffer input, output;
    uint32_t frame;          /* from 1 */
    uint32_t *shaders_frame; /* where the probes read it */
} app;

extern VkInstance instance;
extern VkPhysicalDevice physical_device;

/* main.c */

const char *option(const char *key, const char *otherwise);
bool option_is(const char *key, const char *value);
uint32_t number(const char *key, uint32_t otherwise);
_Noreturn void die(const char *what, int code);

#define MUST(call) must(#call, call)
void must(const char *what, VkResult result);
void show_checksum(const char *what, const void *bytes, size_t size);

/* The object, or the memory, lasts until release_kept(). */
typedef void(VKAPI_PTR *destroyer)(VkDevice, void *, const VkAllocationCallbacks *);
#define KEEP(destroy, object) keep((destroyer)(destroy), object)
void *keep(destroyer destroy, void *object);
void *keep_memory(size_t size);
void release_kept(void);

/* device.c */

void open_instance(void);
bool has_extension(const char *name);
void get_properties(void *structure);
void open_device(void);
void close_device(void);
void name_object(VkObjectType type, void *object, const char *name);

/* resources.c */

extern const VkPushConstantRange push_constants;

VkDeviceMemory new_memory(VkMemoryRequirements needs);
struct buffer new_buffer(VkDeviceSize size, VkBufferUsageFlags usage);
struct buffer new_upload(const void *bytes, size_t size, VkBufferUsageFlags usage);
void save_buffer(struct buffer buffer, const char *path);
VkSemaphore new_semaphore(VkSemaphoreType type);
VkDescriptorSetLayout new_set_layout(VkDescriptorSetLayoutCreateFlags flags);
VkPipelineLayout new_layout(VkDescriptorSetLayout set_layout);
VkDescriptorSet new_set(struct structure scene); /* with app.input and app.output */

/* commands.c */

VkCommandBuffer begin_commands(VkCommandBufferUsageFlags usage);
VkCommandBuffer begin_secondary(VkCommandBufferUsageFlags usage, VkRenderPass pass);
VkCommandBuffer end_commands(VkCommandBuffer commands);
void barrier(VkCommandBuffer commands); /* between all that went before and all that follows */
VkImageSubresourceRange whole_image(VkImageAspectFlags aspect);
void start_layout(VkCommandBuffer commands, VkImage image, VkImageAspectFlags aspect,
                  VkImageLayout layout);
void submit_and_wait(const VkCommandBuffer *buffers, uint32_t count);
void run(VkCommandBuffer commands); /* ends, submits and waits */
void bind_pipeline(VkCommandBuffer commands, VkPipelineBindPoint point,
                   VkPipeline pipeline); /* and app.set */
void set_launch(VkCommandBuffer commands, uint32_t launch);
void dispatch(VkCommandBuffer commands, uint32_t launch);
void dispatch_with(VkCommandBuffer commands, VkPipeline pipeline, uint32_t launch);

/* shaders.c: a shader's name is that of a file in data/vulkan without .spv, or else a path. */

VkShaderModuleCreateInfo read_shader(const char *name);
VkPipelineShaderStageCreateInfo new_stage(VkShaderStageFlagBits stage, const char *name);
VkPipeline new_compute_from(VkComputePipelineCreateInfo info, VkPipelineCache cache);
VkPipeline new_compute(const char *name);

/* structures.c */

enum { MAX_GEOMETRIES = 4 };

struct build {
    VkAccelerationStructureGeometryKHR geometries[MAX_GEOMETRIES];
    VkAccelerationStructureBuildRangeInfoKHR ranges[MAX_GEOMETRIES];
    uint32_t count;
    struct structure result; /* once it is set, the build is an update */
};

struct buffer new_build_input(const void *bytes, size_t size);
void add_triangles(struct build *build, VkDeviceAddress vertices, uint32_t count, bool opaque);
void add_boxes(struct build *build, VkDeviceAddress boxes, uint32_t count);
void add_instances(struct build *build, VkDeviceAddress instances, uint32_t count);
struct structure create_structure(VkAccelerationStructureTypeKHR level, VkDeviceSize size);
struct structure new_structure(VkAccelerationStructureTypeKHR level, VkDeviceSize size); /* kept */
struct structure record_build(VkCommandBuffer commands, struct build *build);
VkAccelerationStructureInstanceKHR instance_of(struct structure bottom, uint32_t custom_index,
                                               uint32_t mask);

/* wall.c */

void open_wall(void); /* the scene, buffers and set of the probes */
void show_tallies(void);

/* graphics.c */

enum { ALL_CHANNELS = 0xF };

struct attachment {
    VkImage image;
    VkImageView view;
};

struct target {
    struct attachment colour, depth;
    VkRenderPass pass;
    VkFramebuffer framebuffer;
};

struct graphics {
    const char *vertex, *control, *evaluation, *geometry, *task, *mesh, *fragment;
    VkPrimitiveTopology topology;
    VkRenderPass pass;                      /* or none, for dynamic rendering */
    VkGraphicsPipelineLibraryFlagsEXT part; /* or 0, for a whole pipeline */
    bool tests_depth;
};

struct target new_target(void);
void add_depth(struct target *target); /* which begin_rendering() clears */
void show_target(const struct target *target);
VkPipeline new_graphics_from(const VkGraphicsPipelineCreateInfo *info);
VkPipeline new_graphics(struct graphics plan);
VkPipeline new_cover(VkRenderPass pass); /* a probe in each pixel */
void begin_pass(VkCommandBuffer commands, const struct target *target, VkSubpassContents contents);
void begin_rendering(VkCommandBuffer commands, const struct target *target, VkRenderingFlags flags);
void set_up_draw(VkCommandBuffer commands, VkPipeline pipeline, uint32_t launch);
void cover_with(VkCommandBuffer commands, VkPipeline pipeline, uint32_t launch);

/* routes.c */

void dispatch_by_descriptor_buffer(VkCommandBuffer commands, struct structure scene,
                                   uint32_t launch);

/* logs.c */

void open_logs(void); /* which changes app.layout */
void bind_logs(VkCommandBuffer commands);
void save_logs(void);

/* present.c */

void end_frame(void); /* as present= says, and starts the next */
void close_window(void);

#define SCENARIO(name, summary) void run_##name(void);
#include "tests/vulkan/scenarios.def"
#undef SCENARIO

#endif
