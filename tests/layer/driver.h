/* A mock of all that is below the Vulkan layer, for what lavapipe cannot do: several queues, other
 * extensions, and failures.  It ends the process at a broken rule.
 *
 * It runs no shader.  A launch of width N finds the ticket's address in its code, and logs
 * N rays from (N, 0, 0) by the protocol of format/pool.h.
 */
#ifndef PIXLOG_TESTS_LAYER_DRIVER_H
#define PIXLOG_TESTS_LAYER_DRIVER_H

#include "instr/capture/hook/system.h"
#include "instr/capture/vulkan/api.h"

#define REQUIRE(condition) ((condition) ? (void)0 : driver_fail(#condition, __FILE__, __LINE__))

_Noreturn void driver_fail(const char *condition, const char *file, int line);

enum {
    QUEUE_COUNT = 2,
    PLAIN_STACK = 16,   /* of each shader */
    LOGGING_STACK = 100 /* of each that is instrumented */
};

/* A feature of an extension that no header knows */
#define UNKNOWN_STRUCTURE ((VkStructureType)1999999000)
#define UNKNOWN_COMMAND "vkCmdDispatchSomedayKHR"

struct unknown_features {
    VkStructureType sType;
    const void *pNext;
    uint32_t words[40]; /* the driver wants to find 7 in the last */
};

struct faults {
    bool lacks_rays, asks_for_boundaries, refuses_timelines, refuses_logging_shaders,
        has_unknown_command;
    uint64_t largest_allocation; /* 0: any */
    unsigned most_allocations;   /* likewise, in all */
    unsigned failing_submission; /* counts those with commands, from 1 */
    unsigned late_start;         /* of the GPU, in milliseconds, so that the program gets ahead */
    unsigned losing_launch;      /* the width of one that loses the device */
};

extern struct faults faults;

/* Of the launches so far, in the order in which they ran */
extern char launches_run[256];

extern unsigned boundaries_seen; /* of frames */

PFN_vkVoidFunction VKAPI_CALL driver_instance_function(VkInstance instance, const char *name);
PFN_vkVoidFunction VKAPI_CALL driver_device_function(VkDevice device, const char *name);
VkResult VKAPI_CALL driver_adopt(VkDevice device, void *object);

/* Between the driver's files */

/* Any kind, which leaves the others' members as zeros. */
struct object {
    void *dispatch; /* for the layer to find its device by */

    /* Memory, and a buffer */
    uint8_t *bytes;
    uint64_t size, address;
    struct object *next_buffer;

    /* A module, pipeline or shader object */
    uint32_t ticket; /* its address; 0 if it is not instrumented */
    bool sets_stack;
    const struct object *linked_with; /* the first of its set */

    /* A command buffer */
    struct command *commands;
    size_t command_count;
    struct object *bound, *next_in_pool;
    uint32_t stack;
    bool is_in_pass;

    /* A semaphore */
    bool is_timeline;
    uint64_t value;
};

struct object *object_create(void);
void object_destroy(struct object *object);

enum { TICKETS_ADDRESS = 0x7A000000 };

/* Where the bytes at an address are. */
uint8_t *driver_memory_at(uint64_t address);

/* Returns whether the device is still there. */
bool driver_run(const struct object *command_buffer);

void driver_start_queues(void);
void driver_stop_queues(void);

extern const struct vk_hook driver_command_functions[], driver_shader_functions[],
    driver_queue_functions[], driver_structure_functions[];

#endif
