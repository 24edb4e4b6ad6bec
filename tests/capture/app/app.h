/* A Direct3D 12 application that knows nothing of pixlog.  It prints what it sees, so that a plain
 * run and a captured one can be compared.
 *
 * Launch N is 8N by 2 threads, pixels or vertices and instances.  Each traces one ray, from
 * (N, frame, -100): see data/capture/trace.hlsli. */
#ifndef PIXLOG_TESTS_CAPTURE_APP_H
#define PIXLOG_TESTS_CAPTURE_APP_H

#include "tests/capture/com.h"

typedef ID3D12GraphicsCommandList6 List;

enum { MAX_FRAMES = 64, MAX_LAUNCHES = 32 };
enum root_parameter { ROOT_LAUNCH, ROOT_SCENE, ROOT_FRAME, ROOT_TALLIES, ROOT_COUNT };
enum bind_point { COMPUTE, GRAPHICS };

struct queue {
    ID3D12CommandQueue *queue;
    D3D12_COMMAND_LIST_TYPE type;
    ID3D12Fence *fence;
    UINT64 submitted;
    ID3D12Resource *tallies; /* its own, since two queues may not write one buffer at once */
};

extern struct app {
    ID3D12Device7 *device;
    struct queue direct, compute;
    ID3D12RootSignature *root;
    D3D12_GPU_VIRTUAL_ADDRESS scene, vertices, frame_numbers;
    UINT frame; /* from 1 */
} app;

/* main.c */

const char *option(const char *key, const char *otherwise);
bool option_is(const char *key, const char *value);
UINT number(const char *key, UINT otherwise);
_Noreturn void die(const char *what, HRESULT code);

#define MUST(call) must(#call, call)
void must(const char *what, HRESULT result);
HRESULT show(const char *what, HRESULT result);
void show_references(const char *what, void *object);

/* The object, or the memory, lasts until release_kept(), which prints the counts left by name. */
void *keep(const char *name, void *object);
void *keep_memory(size_t size);
void release_kept(void);

/* Its bytes are NULL if there is no such file. */
D3D12_SHADER_BYTECODE read_file(const char *path);

/* system.c */

void *library_function(const char *library, const char *name);
void run_together(void (*work)(void *), void *items, size_t count, size_t size);
double seconds_now(void);
_Noreturn void crash(void);

/* loaded.c or linked.c: an entry point of Direct3D 12. */

#define ENTRY(name) ((__typeof__(&name))entry_point(#name))
void *entry_point(const char *name);

/* device.c */

void open_device(void);
void close_device(void);
ID3D12Resource *new_buffer(UINT64 size, D3D12_HEAP_TYPE type, D3D12_RESOURCE_STATES state);
ID3D12Resource *new_upload(const void *bytes, size_t size);
D3D12_GPU_VIRTUAL_ADDRESS address_of(ID3D12Resource *buffer);
D3D12_CPU_DESCRIPTOR_HANDLE descriptor_at(ID3D12DescriptorHeap *heap, UINT index);
ID3D12Fence *new_fence(void);
struct queue new_queue(D3D12_COMMAND_LIST_TYPE type);
ID3D12CommandAllocator *new_allocator(D3D12_COMMAND_LIST_TYPE type);
List *new_list(D3D12_COMMAND_LIST_TYPE type, ID3D12PipelineState *initial);
void transition(List *list, ID3D12Resource *buffer, D3D12_RESOURCE_STATES from,
                D3D12_RESOURCE_STATES to);
void uav_barrier(List *list);

/* Each returns the value that the queue's fence will reach.  submit() closes the list first. */
UINT64 execute(struct queue *queue, List **lists, UINT count);
UINT64 submit(struct queue *queue, List *list);
void wait_for(struct queue *queue, UINT64 value);
void wait_for_all(void);

/* The bytes of a buffer of the default heap, once all work is done. */
const void *read_back(ID3D12Resource *buffer, UINT64 size);
void show_tallies(void);

/* scene.c */

void build_scene(void);

/* present.c */

void open_swap_chain(void);
void hold_key(bool down); /* Ctrl+F11, in a window; only on Windows */
void test_present(void);
void present(void); /* and starts the next frame */

/* describe.c */

struct stages {
    const char *cs, *vs, *ms, *ps; /* names of shaders */
};

D3D12_SHADER_BYTECODE shader(const char *name); /* empty for NULL */

/* The parameters of enum root_parameter, and then `more`. */
struct root_plan {
    D3D12_ROOT_PARAMETER more[2];
    UINT more_count;
    D3D12_ROOT_DESCRIPTOR tallies;
    D3D12_ROOT_SIGNATURE_FLAGS flags;
    D3D12_SHADER_VISIBILITY scene_visibility;
};

ID3DBlob *serialize_root(struct root_plan plan);
ID3D12RootSignature *new_root(struct root_plan plan);
ID3D12RootSignature *new_root_from(const void *bytes, size_t size);
ID3D12RootSignature *new_padded_root(UINT words); /* with constants, to so many words in all */

D3D12_COMPUTE_PIPELINE_STATE_DESC describe_compute(ID3D12RootSignature *root, const char *cs);
D3D12_GRAPHICS_PIPELINE_STATE_DESC describe_graphics(ID3D12RootSignature *root, const char *vs,
                                                     const char *ps);
D3D12_PIPELINE_STATE_STREAM_DESC describe_stream(ID3D12RootSignature *root, struct stages stages,
                                                 D3D12_CACHED_PIPELINE_STATE cached);
ID3D12PipelineState *new_compute(ID3D12RootSignature *root, const char *cs);
ID3D12PipelineState *new_graphics(ID3D12RootSignature *root, const char *vs, const char *ps);
ID3D12PipelineState *new_streamed(ID3D12RootSignature *root, struct stages stages);

/* launch.c */

/* Sets every argument but the launch's number, for this frame and the list's queue. */
void set_arguments(List *list, enum bind_point point);
void set_root(List *list, enum bind_point point, ID3D12RootSignature *root); /* and arguments */
void set_viewport(List *list, UINT launch);
void dispatch(List *list, UINT launch);
void draw(List *list, UINT launch);

/* Each sets all the state that it needs. */
void dispatch_with(List *list, ID3D12RootSignature *root, ID3D12PipelineState *pipeline,
                   UINT launch);
void draw_with(List *list, ID3D12RootSignature *root, ID3D12PipelineState *pipeline, UINT launch);

/* pipelines.c */

void set_heap(List *list); /* of the scene, and the direct queue's tallies twice */

/* frames.c */

void submit_launch(struct queue *queue, ID3D12PipelineState *pipeline, UINT launch);

#define SCENARIO(name, summary) void run_##name(void);
#include "tests/capture/app/scenarios.def"
#undef SCENARIO

#endif
