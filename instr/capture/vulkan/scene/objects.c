#include "instr/capture/vulkan/scene/objects.h"

#include <stdlib.h>

#include "instr/capture/hook/session.h"
#include "instr/capture/hook/wide_text.h"
#include "instr/capture/vulkan/scene/buffers.h"

struct object {
    struct home *home;
    uint64_t address; /* 0 until it is built, since its buffer may get its memory late */
    bool may_ask;     /* for its address.  If not, no instance or shader has that either */
};

static void
end_object(void *value)
{
    struct object *object = value;

    if (object)
        home_end(object->home);
    free(object);
}

/* Several may share one, and each is counted. */
static void
set_address(struct scene_device *scene, struct object *object, uint64_t address)
{
    object->address = address;
    (void)handle_put(&scene->addresses, address, scene);
}

static VKAPI_ATTR VkResult VKAPI_CALL
create_structure(VkDevice device, const VkAccelerationStructureCreateInfoKHR *info,
                 const VkAllocationCallbacks *allocator, VkAccelerationStructureKHR *made)
{
    struct scene_device *scene = scene_of(device);
    VkResult result = scene->next.CreateAccelerationStructureKHR(device, info, allocator, made);
    struct object *object = result == VK_SUCCESS ? malloc(sizeof *object) : NULL;

    if (object) {
        *object = (struct object){home_create(), 0, buffer_has_address(scene, info->buffer)};
        scene_keep(&scene->objects, HANDLE_KEY(*made), object, end_object);
    }
    return result;
}

static VKAPI_ATTR void VKAPI_CALL
destroy_structure(VkDevice device, VkAccelerationStructureKHR handle,
                  const VkAllocationCallbacks *allocator)
{
    struct scene_device *scene = scene_of(device);

    system_lock(&scene->lock);

    struct object *object = handle_take(&scene->objects, HANDLE_KEY(handle));

    if (object && handle_take(&scene->addresses, object->address) &&
        !handle_get(&scene->addresses, object->address))
        buffers_forget_descriptor(scene, object->address);
    end_object(object);
    system_unlock(&scene->lock);
    scene->next.DestroyAccelerationStructureKHR(device, handle, allocator);
}

/* An application that asks is answered, whatever its buffer allows, and may then use the answer. */
static VKAPI_ATTR VkDeviceAddress VKAPI_CALL
get_address(VkDevice device, const VkAccelerationStructureDeviceAddressInfoKHR *info)
{
    static struct omission too_late = {
        .what = "the addresses of some acceleration structures",
        .reason = "their buffers lack VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT"};
    struct scene_device *scene = scene_of(device);
    VkDeviceAddress address = scene->next.GetAccelerationStructureDeviceAddressKHR(device, info);

    system_lock(&scene->lock);

    struct object *object = handle_get(&scene->objects, HANDLE_KEY(info->accelerationStructure));

    if (object && !object->address)
        set_address(scene, object, address);

    bool is_too_late = object && address_is_made_up(object->address);

    system_unlock(&scene->lock);
    if (is_too_late)
        session_list(&too_late);
    return address;
}

static struct object *
find_placed(struct scene_device *scene, VkAccelerationStructureKHR handle)
{
    const VkAccelerationStructureDeviceAddressInfoKHR info = {
        STRUCTURE_TYPE(ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR),
        .accelerationStructure = handle};
    struct object *object = handle_get(&scene->objects, HANDLE_KEY(handle));

    if (object && !object->address)
        set_address(
            scene, object,
            object->may_ask
                ? scene->next.GetAccelerationStructureDeviceAddressKHR(scene->device->handle, &info)
                : MADE_UP_ADDRESS + STRUCTURE_ALIGNMENT * ++scene->made_up_addresses);
    return object;
}

bool
objects_describe(struct scene_device *scene, VkAccelerationStructureKHR destination,
                 VkAccelerationStructureKHR source, struct build *build)
{
    system_lock(&scene->lock);

    const struct object *to = find_placed(scene, destination), *from = find_placed(scene, source);

    if (to) {
        build->gathered.address = to->address;
        build->home = home_hold(to->home);
    }
    if (from)
        build_set_source(build, from->address, from->home);
    system_unlock(&scene->lock);
    return to;
}

void
objects_clear(struct scene_device *scene, VkAccelerationStructureKHR handle)
{
    system_lock(&scene->lock);

    struct object *object = handle_get(&scene->objects, HANDLE_KEY(handle));

    if (object) {
        char name[NAME_BYTES];

        home_read_name(object->home, name);
        home_end(object->home);
        object->home = home_create();
        home_set_name(object->home, name);
    }
    system_unlock(&scene->lock);
}

uint64_t
objects_address(struct scene_device *scene, VkAccelerationStructureKHR handle)
{
    const struct object *object = handle_get(&scene->objects, HANDLE_KEY(handle));

    if (!handle)
        return 0;
    return object && object->address ? object->address : ADDRESS_UNRECORDED;
}

void
scene_name_structure(struct vk_device *device, uint64_t handle, const char *name)
{
    struct scene_device *scene = device->scene;
    char checked[NAME_BYTES];

    if (!scene)
        return;
    utf8_from_narrow(checked, sizeof checked, name ? name : "");
    system_lock(&scene->lock);

    const struct object *object = handle_get(&scene->objects, handle);

    if (object)
        home_set_name(object->home, checked);
    system_unlock(&scene->lock);
}

void
objects_release(struct scene_device *scene)
{
    handle_map_release(&scene->addresses, NULL);
    handle_map_release(&scene->objects, end_object);
}

const struct vk_hook object_hooks[] = {
    VK_HOOK(CreateAccelerationStructureKHR, create_structure),
    VK_HOOK(DestroyAccelerationStructureKHR, destroy_structure),
    VK_HOOK(GetAccelerationStructureDeviceAddressKHR, get_address),
    {0},
};
