/* A strict stand-in for the Direct3D 12 library, for tests.
 *
 * It ends the process at anything that Microsoft's documentation forbids, and at any method that it
 * lacks.  Its GPU is as slow as it may be: work runs only when a fence that follows it is awaited
 * or polled.  Shaders are interpreted.  There are buffers but no textures, every acceleration
 * structure is the courtyard, and every draw covers its viewport once.
 *
 *   STANDIN_BUFFER_BYTES=N   larger buffers cannot be made; 256 MiB by default
 *   STANDIN_HEAP_BYTES=N     heaps may have so much in all
 *   STANDIN_UAVS=N           a shader with more UAVs cannot be compiled
 *   STANDIN_TABLES=1|2       each Reset rewrites a list's table of methods: all of it, or some
 *   STANDIN_CENSUS=1         at exit, counts the objects alive, and the words that shaders wrote
 */
#ifndef PIXLOG_TESTS_CAPTURE_STANDIN_H
#define PIXLOG_TESTS_CAPTURE_STANDIN_H

#include "tests/capture/com.h"

#include "instr/util/context.h"

#ifdef _WIN32
#define EXPORTED __declspec(dllexport)
#else
#define EXPORTED __attribute__((visibility("default")))
#endif

/* object.c */

#define demand(condition, ...) ((condition) ? (void)0 : refuse(__VA_ARGS__))
_Noreturn void refuse(const char *format, ...) PRINTF_LIKE(1, 2);
void *allocate(size_t size) RETURNS_NONNULL; /* zeroed */
void *duplicate(const void *bytes, size_t size) RETURNS_NONNULL;
uint64_t setting(const char *name, uint64_t otherwise);

extern unsigned shader_writes; /* for the census */

/* Append one zeroed item to an array, and give its address. */
#define APPEND(items, count) ((items) = grow(items, count, sizeof *(items)), &(items)[(count)++])
void *grow(void *items, size_t count, size_t size) RETURNS_NONNULL;

/* Calls `work` with pixlog's readers at hand.  False if they found their input malformed. */
bool with_context(void (*work)(struct context *cx, void *data), void *data);

struct class
{
    const char *name;
    size_t size;
    void *methods; /* those left out are given an entry that refuses */
    size_t methods_size;
    const IID *iids[12];
    void (*destroy)(void *object);
};

#define CLASS(name, type, methods) name, sizeof(type), &methods, sizeof methods
#define METHOD(name, function) .name = (void *)function

/* A further interface of an object, with the same count of references. */
struct facet {
    const void *methods;
    const IID *iid;
    struct object *owner;
};

/* The start of every object.  Its memory is never freed, so that late uses can be caught. */
struct object {
    const void *methods;
    const struct class *class;
    _Atomic ULONG references;
    struct object *parent; /* it holds a reference to this; a device, for a device's child */
    struct facet facets[2];
    struct private_data *data;
    struct object *older;
};

void *object_new(const struct class *class, void *parent);
HRESULT object_return(void *object, REFIID iid, void **out); /* gives up the caller's reference */
void *object_as(const void *object, const struct class *class); /* it must be one, and alive */
void *object_find(const struct class *class, bool (*matches)(void *object, const void *key),
                  const void *key); /* with a new reference; NULL if none is alive */
ID3DBlob *blob_new(struct span bytes);

HRESULT object_query(struct object *object, REFIID iid, void **out);
ULONG object_add_reference(struct object *object);
ULONG object_release(struct object *object);
HRESULT facet_query(struct facet *facet, REFIID iid, void **out);
ULONG facet_add_reference(struct facet *facet);
ULONG facet_release(struct facet *facet);
HRESULT object_get_device(struct object *object, REFIID iid, void **out);

#define AS_UNKNOWN                                                                                 \
    METHOD(QueryInterface, object_query), METHOD(AddRef, object_add_reference),                    \
        METHOD(Release, object_release)
#define AS_FACET                                                                                   \
    METHOD(QueryInterface, facet_query), METHOD(AddRef, facet_add_reference),                      \
        METHOD(Release, facet_release)
#define AS_OBJECT                                                                                  \
    AS_UNKNOWN, METHOD(GetPrivateData, data_get), METHOD(SetPrivateData, data_set),                \
        METHOD(SetPrivateDataInterface, data_set_interface), METHOD(SetName, data_set_name)
#define AS_CHILD AS_OBJECT, METHOD(GetDevice, object_get_device)
#define CHILD_IIDS &IID_ID3D12Object, &IID_ID3D12DeviceChild

/* private_data.c */

HRESULT data_get(struct object *object, REFGUID key, UINT *size, void *bytes);
HRESULT data_set(struct object *object, REFGUID key, UINT size, const void *bytes);
HRESULT data_set_interface(struct object *object, REFGUID key, IUnknown *held);
HRESULT data_set_name(struct object *object, const uint16_t *name);
void data_clear(struct object *object);

enum { NAME_BYTES = 32 };

struct name {
    char text[NAME_BYTES];
};

struct name narrow(const void *wide); /* an ASCII name */

/* lock.c: one lock guards all that threads share. */

void lock(void);
void unlock(void);
void await_change(void);
void announce_change(void);

/* buffer.c */

enum { MAX_QUEUES = 32 };

/* For each queue, how many of its submissions are known to have finished. */
struct clock {
    uint64_t ticks[MAX_QUEUES];
};

/* One ExecuteCommandLists, as it runs. */
struct submission {
    size_t queue;
    const struct clock *clock;
};

struct buffer_object {
    struct object object;
    uint8_t *bytes;
    uint64_t size, address;
    const void **tiles; /* if it is reserved: the heap behind each */
    bool allows_uav, keeps_state, was_promoted;
    D3D12_HEAP_TYPE heap;
    D3D12_RESOURCE_STATES state;
    struct moment {
        size_t queue;
        uint64_t tick;
    } last_use, last_write;
};

/* What a shader reaches through a root argument or a descriptor. */
struct view {
    uint64_t address, size;    /* a size of 0 reaches to the end of the buffer */
    const uint32_t *constants; /* instead */
    bool is_uav;
};

#define GPU_HANDLE_BIT (UINT64_C(1) << 62)

struct descriptor_heap {
    struct object object;
    struct view *views;
    size_t count;
    D3D12_DESCRIPTOR_HEAP_FLAGS flags;
};

extern const struct class buffer_class, descriptor_heap_class;

HRESULT create_buffer(void *device, const D3D12_HEAP_PROPERTIES *heap, D3D12_HEAP_FLAGS flags,
                      const D3D12_RESOURCE_DESC *desc, D3D12_RESOURCE_STATES state,
                      const D3D12_CLEAR_VALUE *clear, REFIID iid, void **out);

/* The bytes at a GPU address, which the submission uses in that state. */
uint8_t *buffer_access(const struct submission *submission, uint64_t address, uint64_t size,
                       D3D12_RESOURCE_STATES state, bool writes);
void buffer_transition(const struct submission *submission, struct buffer_object *buffer,
                       D3D12_RESOURCE_STATES before, D3D12_RESOURCE_STATES after);

/* tiles.c */

struct tile_mapping {
    void *buffer, *heap; /* no heap unmaps the tiles */
    uint64_t first, count, first_in_heap;
};

HRESULT create_heap(void *device, const D3D12_HEAP_DESC *desc, REFIID iid, void **out);
HRESULT create_reserved(void *device, const D3D12_RESOURCE_DESC *desc, D3D12_RESOURCE_STATES state,
                        const D3D12_CLEAR_VALUE *clear, REFIID iid, void **out);
void tiles_map(const struct tile_mapping *mapping);
void tiles_check(const struct buffer_object *buffer, uint64_t offset, uint64_t size);

/* descriptors.c */

HRESULT create_descriptor_heap(void *device, const D3D12_DESCRIPTOR_HEAP_DESC *desc, REFIID iid,
                               void **out);
UINT descriptor_size(void *device, D3D12_DESCRIPTOR_HEAP_TYPE type);
void copy_descriptors_simple(void *device, UINT count, struct view *to, const struct view *from);
void copy_descriptors(void *device, UINT to_count, struct view *const *to, const UINT *to_sizes,
                      UINT from_count, struct view *const *from, const UINT *from_sizes);
void create_cbv(void *device);
void create_srv(void *device, void *buffer, const D3D12_SHADER_RESOURCE_VIEW_DESC *desc,
                struct view *descriptor);
void create_uav(void *device, void *buffer, void *counter,
                const D3D12_UNORDERED_ACCESS_VIEW_DESC *desc, struct view *descriptor);

/* root_signature.c */

enum { MAX_PARAMETERS = D3D12_MAX_ROOT_COST, MAX_RANGES = 64 };

/* A root signature's meaning.  It has no padding, so memcmp() compares two. */
struct layout {
    uint32_t flags, parameter_count, range_count;
    struct parameter {
        uint32_t type, visibility, words;
    } parameters[MAX_PARAMETERS];
    struct range {
        uint32_t letter, space, first, last, parameter;
        uint32_t offset; /* in its table */
    } ranges[MAX_RANGES];
};

struct root {
    struct object object;
    struct layout layout;
};

extern const struct class root_class;

void layout_read(struct context *cx, struct span serialized, struct layout *layout);
const struct range *layout_find(const struct layout *layout, char letter, uint32_t space,
                                uint32_t first, uint32_t last, D3D12_SHADER_VISIBILITY stage);
HRESULT create_root(void *device, UINT nodes, const void *bytes, SIZE_T size, REFIID iid,
                    void **out);

/* pipeline.c */

enum stage { CS, VS, MS, PS, STAGES };

struct pipeline {
    struct object object;
    struct layout layout;
    struct span shaders[STAGES];
    uint64_t digest; /* of those two */
};

extern const struct class pipeline_class;

HRESULT create_compute(void *device, const D3D12_COMPUTE_PIPELINE_STATE_DESC *desc, REFIID iid,
                       void **out);
HRESULT create_graphics(void *device, const D3D12_GRAPHICS_PIPELINE_STATE_DESC *desc, REFIID iid,
                        void **out);
HRESULT create_streamed(void *device, const D3D12_PIPELINE_STATE_STREAM_DESC *desc, REFIID iid,
                        void **out);

/* library.c */

HRESULT create_library(void *device, const void *bytes, SIZE_T size, REFIID iid, void **out);

/* state_object.c */

struct export
{
    char identifier[D3D12_SHADER_IDENTIFIER_SIZE_IN_BYTES];
    struct name name, function;
    struct span library;
    struct layout layout, local;      /* zeros if it has none */
    struct name closest_hit, any_hit; /* all that a hit group has, beside its name */
    uint64_t stack_bytes;             /* 64, and as much again for each of its library's UAVs */
};

struct state_object {
    struct object object;
    struct export *exports;
    size_t count;
    uint64_t stack_bytes;
};

extern const struct class state_object_class;

const struct export *state_object_export(const struct state_object *object, struct name name);

HRESULT create_state_object(void *device, const D3D12_STATE_OBJECT_DESC *desc, REFIID iid,
                            void **out);
HRESULT add_to_state_object(void *device, const D3D12_STATE_OBJECT_DESC *desc, void *base,
                            REFIID iid, void **out);

/* list.c */

HRESULT create_allocator(void *device, D3D12_COMMAND_LIST_TYPE type, REFIID iid, void **out);
HRESULT create_list(void *device, UINT nodes, D3D12_COMMAND_LIST_TYPE type, void *allocator,
                    void *pipeline, REFIID iid, void **out);
HRESULT create_closed_list(void *device, UINT nodes, D3D12_COMMAND_LIST_TYPE type, UINT flags,
                           REFIID iid, void **out);

/* indirect.c */

HRESULT create_signature(void *device, const D3D12_COMMAND_SIGNATURE_DESC *desc, void *root,
                         REFIID iid, void **out);

/* queue.c */

HRESULT create_queue(void *device, const D3D12_COMMAND_QUEUE_DESC *desc, REFIID iid, void **out);
HRESULT create_fence(void *device, UINT64 value, D3D12_FENCE_FLAGS flags, REFIID iid, void **out);

/* swap_chain.c */

void offer_swap_chains(struct object *queue);

#endif
