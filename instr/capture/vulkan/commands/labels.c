/* Labels and names, of VK_EXT_debug_utils and the older VK_EXT_debug_marker.  The first is an
 * extension of the instance, so its calls also come for devices that do not log. */
#include "instr/capture/hook/wide_text.h"
#include "instr/capture/vulkan/hooks.h"
#include "instr/capture/vulkan/queues/queues.h"
#include "instr/capture/vulkan/recording.h"
#include "instr/capture/vulkan/scene/scene.h"
#include "instr/capture/vulkan/shaders/twins.h"

enum change { BEGIN, END, INSERT };

static void
change_markers(struct markers *markers, enum change change, const char *label)
{
    char name[NAME_BYTES];

    utf8_from_narrow(name, NAME_BYTES, label ? label : "");
    switch (change) {
    case BEGIN: markers_begin_event(markers, name); break;
    case END: markers_end_event(markers); break;
    case INSERT: markers_set(markers, name); break;
    }
}

static void
label_commands(VkCommandBuffer commands, enum change change, const char *label)
{
    struct vk_recording *recording = vk_recording_of(commands);

    if (recording)
        change_markers(&recording->markers, change, label);
}

static void
label_queue(VkQueue handle, enum change change, const char *label)
{
    struct vk_queue *queue = vk_queue_of(handle);

    if (!queue)
        return;
    system_lock(&queue->lock);
    change_markers(&queue->labels, change, label);
    system_unlock(&queue->lock);
}

#define NAMED(function, owner, note, change, type, member)                                         \
    static VKAPI_ATTR void VKAPI_CALL function(owner handle, const type *info)                     \
    {                                                                                              \
        note(handle, change, info->member);                                                        \
        NEXT(handle).function(handle, info);                                                       \
    }
#define ENDING(function, owner, note)                                                              \
    static VKAPI_ATTR void VKAPI_CALL function(owner handle)                                       \
    {                                                                                              \
        note(handle, END, NULL);                                                                   \
        NEXT(handle).function(handle);                                                             \
    }
#define LABEL(function, owner, note, change)                                                       \
    NAMED(function, owner, note, change, VkDebugUtilsLabelEXT, pLabelName)
#define MARKER(function, change)                                                                   \
    NAMED(function, VkCommandBuffer, label_commands, change, VkDebugMarkerMarkerInfoEXT,           \
          pMarkerName)

LABEL(CmdBeginDebugUtilsLabelEXT, VkCommandBuffer, label_commands, BEGIN)
LABEL(CmdInsertDebugUtilsLabelEXT, VkCommandBuffer, label_commands, INSERT)
ENDING(CmdEndDebugUtilsLabelEXT, VkCommandBuffer, label_commands)
LABEL(QueueBeginDebugUtilsLabelEXT, VkQueue, label_queue, BEGIN)
LABEL(QueueInsertDebugUtilsLabelEXT, VkQueue, label_queue, INSERT)
ENDING(QueueEndDebugUtilsLabelEXT, VkQueue, label_queue)
MARKER(CmdDebugMarkerBeginEXT, BEGIN)
MARKER(CmdDebugMarkerInsertEXT, INSERT)
ENDING(CmdDebugMarkerEndEXT, VkCommandBuffer, label_commands)

/* NULL for an object whose name is in no label. */
static char *
name_of(struct vk_device *device, VkObjectType type, uint64_t handle)
{
    if (type == VK_OBJECT_TYPE_COMMAND_BUFFER) {
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        struct vk_recording *recording = vk_recording_of((VkCommandBuffer)(uintptr_t)handle);

        return recording ? recording->name : NULL;
    }
    if (type == VK_OBJECT_TYPE_QUEUE) {
        struct vk_queue *queue = handle_get(&device->queues, handle);

        return queue ? queue->name : NULL;
    }

    struct vk_twin *twin = NULL;

    if (type == VK_OBJECT_TYPE_PIPELINE)
        twin = handle_get(&device->pipelines, handle);
    else if (type == VK_OBJECT_TYPE_SHADER_EXT)
        twin = handle_get(&device->shader_objects, handle);
    return twin ? twin->name : NULL;
}

static void
set_name(struct vk_device *device, VkObjectType type, uint64_t handle, const char *name)
{
    char *kept = name_of(device, type, handle);

    if (type == VK_OBJECT_TYPE_ACCELERATION_STRUCTURE_KHR)
        scene_name_structure(device, handle, name);
    if (!kept)
        return;
    system_lock(&device->names_lock);
    utf8_from_narrow(kept, NAME_BYTES, name ? name : "");
    system_unlock(&device->names_lock);
}

static VKAPI_ATTR VkResult VKAPI_CALL
name_object(VkDevice device, const VkDebugUtilsObjectNameInfoEXT *info)
{
    set_name(vk_device_of(device), info->objectType, info->objectHandle, info->pObjectName);
    return NEXT(device).SetDebugUtilsObjectNameEXT(device, info);
}

/* Both kinds of type have the same numbers, for all that matter here. */
static VKAPI_ATTR VkResult VKAPI_CALL
name_marked_object(VkDevice device, const VkDebugMarkerObjectNameInfoEXT *info)
{
    set_name(vk_device_of(device), (VkObjectType)info->objectType, info->object, info->pObjectName);
    return NEXT(device).DebugMarkerSetObjectNameEXT(device, info);
}

#define SAME_NAME(function) VK_HOOK(function, function)

const struct vk_hook label_hooks[] = {
    SAME_NAME(CmdBeginDebugUtilsLabelEXT),
    SAME_NAME(CmdDebugMarkerBeginEXT),
    SAME_NAME(CmdDebugMarkerEndEXT),
    SAME_NAME(CmdDebugMarkerInsertEXT),
    SAME_NAME(CmdEndDebugUtilsLabelEXT),
    SAME_NAME(CmdInsertDebugUtilsLabelEXT),
    SAME_NAME(QueueBeginDebugUtilsLabelEXT),
    SAME_NAME(QueueEndDebugUtilsLabelEXT),
    SAME_NAME(QueueInsertDebugUtilsLabelEXT),
    VK_HOOK(DebugMarkerSetObjectNameEXT, name_marked_object),
    VK_HOOK(SetDebugUtilsObjectNameEXT, name_object),
    {0},
};
