/* Drives pixlog_d3d12.h on libvkd3d, which cannot run DXIL: copies of a capture's files stand in
 * for launches.  Each argument is one action, and prints its HRESULT.
 *
 *   create=CAPACITY,CANDIDATES,STEP_BYTES,MAX_SEGMENTS,NO_DETAIL
 *   shader=TABLE    pix=CAPACITY,TABLE    root    bind
 *   begin    mark=LABEL    launch=WIDTH,HEIGHT,DEPTH,LABEL    frame    end    run
 *   count    write=FILE    replace=FILE    stream=BYTES_THAT_FIT
 *   fill=BUFFER,OFFSET,FILE    counters=QUERIES,CANDIDATES,VALUES    words=BUFFER
 *
 * `plan=CAPACITY` prints the sizes of the record buffers without making them.
 */
#define COBJMACROS
#define INITGUID
#include <vkd3d_utils.h>

#define PIXLOG_D3D12_IMPLEMENTATION
#include <pixlog_d3d12.h>

#define CHECK(call) (FAILED(call) ? (fprintf(stderr, "%s failed\n", #call), exit(3)) : (void)0)

_Static_assert(PIXLOG_D3D12_MAX_PARAMETERS == PXL_BUFFER_COUNT, "a parameter for each buffer");

enum { LARGEST = 16 << 20, NO_DEVICE = 77 };

static ID3D12Device *device;
static ID3D12CommandQueue *queue;
static ID3D12CommandAllocator *allocator;
static ID3D12GraphicsCommandList *list;
static ID3D12Fence *fence;
static pixlog_d3d12 *log_;
static const pixlog_d3d12_shader *shader;
static char contents[LARGEST];

static BOOL
starts(const char *text, const char *word)
{
    return strncmp(text, word, strlen(word)) == 0;
}

static size_t
load(const char *path)
{
    FILE *file = fopen(path, "rb");

    CHECK(file ? S_OK : E_FAIL);

    size_t size = fread(contents, 1, LARGEST - 1, file);

    contents[size] = 0;
    fclose(file);
    return size;
}

static UINT
take_number(const char **text)
{
    char *end;
    UINT number = (UINT)strtoul(*text, &end, 0);

    *text = end + (*end == ',');
    return number;
}

static void
copy_in(UINT index, UINT offset, const void *bytes, size_t size)
{
    const struct pxl_gpu_buffer *buffer = &log_->buffers[index];
    ID3D12Resource *source;
    void *mapped;

    if (!buffer->uav)
        return;
    size = size < buffer->plan.size - offset ? size : buffer->plan.size - offset;
    CHECK(pxl_create_buffer(device, D3D12_HEAP_TYPE_UPLOAD, size, &source));
    CHECK(ID3D12Resource_Map(source, 0, NULL, &mapped));
    memcpy(mapped, bytes, size);
    ID3D12Resource_Unmap(source, 0, NULL);
    pxl_transition_buffers(log_, list, D3D12_RESOURCE_STATE_UNORDERED_ACCESS,
                           D3D12_RESOURCE_STATE_COPY_DEST);
    ID3D12GraphicsCommandList_CopyBufferRegion(list, buffer->uav, offset, source, 0, size);
    pxl_transition_buffers(log_, list, D3D12_RESOURCE_STATE_COPY_DEST,
                           D3D12_RESOURCE_STATE_UNORDERED_ACCESS);
}

/* Leaves the counters as shaders would that had wanted so many records since the begin. */
static HRESULT
set_counters(const char *text)
{
    UINT capacity = log_->pxl_layout.capacity;
    BOOL offered = log_->buffers[0].plan.size > PXL_COUNTER_BYTES;

    for (unsigned kind = 0; kind < PXL_RECORD_KINDS || *text; kind++) {
        UINT wanted = take_number(&text);
        UINT counters[] = {wanted, wanted < capacity ? wanted : capacity};

        if (kind == PXL_USER_VALUES) {
            copy_in(0, PXL_COUNTER_VALUES_WANTED * sizeof(UINT), counters, sizeof counters);
        } else {
            counters[0] |= offered ? PXL_DETAIL_OFFERED : 0;
            copy_in(pxl_counter_buffer(kind), 0, counters, sizeof counters);
        }
    }
    return S_OK;
}

static HRESULT
print_words(UINT index)
{
    const struct pxl_gpu_buffer *buffer = &log_->buffers[index];
    UINT *words;

    CHECK(ID3D12Resource_Map(buffer->readback, 0, NULL, (void **)&words));
    for (size_t i = 0; i < buffer->plan.size / sizeof *words; i++)
        printf("%u,", words[i]);
    printf(" ");
    ID3D12Resource_Unmap(buffer->readback, 0, NULL);
    return S_OK;
}

static HRESULT
print_plan(const char *text)
{
    const struct pxl_layout layout = {.capacity = take_number(&text), .candidates = true};

    for (unsigned kind = 0; kind < PXL_RECORD_KINDS; kind++)
        printf("%llu ",
               (unsigned long long)pxl_layout_buffer(&layout, pxl_record_buffer(kind)).size);
    return S_OK;
}

static HRESULT
mark_launch(const char *text)
{
    UINT width = take_number(&text);
    UINT height = take_number(&text);
    UINT depth = take_number(&text);

    return pixlog_d3d12_mark_launch(log_, list, text, width, height, depth);
}

static HRESULT
run(void)
{
    static UINT64 value;

    CHECK(ID3D12GraphicsCommandList_Close(list));
    ID3D12CommandQueue_ExecuteCommandLists(queue, 1, (ID3D12CommandList **)&list);
    CHECK(ID3D12CommandQueue_Signal(queue, fence, ++value));

    HANDLE event = vkd3d_create_event();

    CHECK(ID3D12Fence_SetEventOnCompletion(fence, value, event));
    vkd3d_wait_event(event, VKD3D_INFINITE);
    vkd3d_destroy_event(event);
    return ID3D12GraphicsCommandList_Reset(list, allocator, NULL);
}

static HRESULT
create(const char *text)
{
    pixlog_d3d12_desc desc = PIXLOG_D3D12_DEFAULT_DESC;

    desc.capacity = take_number(&text);
    desc.candidates = (BOOL)take_number(&text);
    desc.step_bytes = take_number(&text);
    desc.max_segments = take_number(&text);
    if (*text)
        desc.no_detail = (BOOL)take_number(&text);
    return pixlog_d3d12_create(device, &desc, &log_);
}

static HRESULT
count(void)
{
    pixlog_d3d12_counts counts;
    HRESULT result = pixlog_d3d12_count(log_, &counts);

    printf("%u+%u %u+%u needs %u %llu values %u+%u ", counts.queries, counts.queries_dropped,
           counts.candidates, counts.candidates_dropped, counts.capacity_needed,
           (unsigned long long)counts.step_bytes_needed, counts.values, counts.values_dropped);
    return result;
}

static BOOL
take_bytes(void *room, const void *bytes, size_t size)
{
    (void)bytes;
    CHECK(*(long *)room < 0 ? E_FAIL : S_OK);
    return (*(long *)room -= (long)size) >= 0;
}

static HRESULT
set_root_signature(void)
{
    D3D12_ROOT_PARAMETER parameters[PIXLOG_D3D12_MAX_PARAMETERS];
    D3D12_ROOT_SIGNATURE_DESC desc = {pixlog_d3d12_root_parameters(log_, parameters), parameters, 0,
                                      NULL, 0};
    ID3D12RootSignature *root;
    ID3DBlob *blob;

    for (UINT i = 0; i < desc.NumParameters; i++)
        printf("u%u,space%u ", parameters[i].Descriptor.ShaderRegister,
               parameters[i].Descriptor.RegisterSpace);
    CHECK(D3D12SerializeRootSignature(&desc, D3D_ROOT_SIGNATURE_VERSION_1_0, &blob, NULL));
    CHECK(ID3D12Device_CreateRootSignature(device, 0, ID3D10Blob_GetBufferPointer(blob),
                                           ID3D10Blob_GetBufferSize(blob), &IID_ID3D12RootSignature,
                                           (void **)&root));
    ID3D12GraphicsCommandList_SetComputeRootSignature(list, root);
    ID3D12GraphicsCommandList_SetGraphicsRootSignature(list, root);
    return S_OK;
}

static void STDMETHODCALLTYPE
print_binding(ID3D12GraphicsCommandList *unused, UINT index, D3D12_GPU_VIRTUAL_ADDRESS address)
{
    (void)unused;
    for (int i = 0; i < PXL_BUFFER_COUNT; i++) {
        if (log_->buffers[i].uav && log_->buffers[i].address == address)
            printf("%u:%llu ", index, (unsigned long long)log_->buffers[i].plan.size);
    }
}

/* On the device, and then on a list that prints each parameter with its buffer's size. */
static HRESULT
bind(void)
{
    ID3D12GraphicsCommandListVtbl methods = {.SetComputeRootUnorderedAccessView = print_binding};

    return pixlog_d3d12_bind_compute(shader, list, 0) |
           pixlog_d3d12_bind_graphics(shader, list, 0) |
           pixlog_d3d12_bind_compute(shader, &(ID3D12GraphicsCommandList){&methods}, 7);
}

static HRESULT
act_with_file(const char *action, const char *value)
{
    UINT number = starts(action, "shader") ? 0 : take_number(&value);
    UINT offset = starts(action, "fill") ? take_number(&value) : 0;
    size_t size = load(value);

    if (starts(action, "shader"))
        return pixlog_d3d12_add_shader(log_, contents, &shader);
    if (starts(action, "pix"))
        return pixlog_d3d12_add_pix_shader(log_, contents, number, &shader);
    copy_in(number, offset, contents, size);
    return S_OK;
}

static HRESULT
act(const char *action, const char *value)
{
    if (starts(action, "create"))
        return create(value);
    if (starts(action, "plan"))
        return print_plan(value);
    CHECK(log_ ? S_OK : E_FAIL);
    if (starts(action, "begin"))
        return pixlog_d3d12_begin(log_, list);
    if (starts(action, "mark"))
        return pixlog_d3d12_mark(log_, list, value);
    if (starts(action, "launch"))
        return mark_launch(value);
    if (starts(action, "frame"))
        return pixlog_d3d12_next_frame(log_, list);
    if (starts(action, "words"))
        return print_words(take_number(&value));
    if (starts(action, "end"))
        return pixlog_d3d12_end(log_, list);
    if (starts(action, "run"))
        return run();
    if (starts(action, "counters"))
        return set_counters(value);
    if (starts(action, "count"))
        return count();
    if (starts(action, "write") || starts(action, "replace"))
        return pixlog_d3d12_write(log_, value, action[0] == 'r');
    if (starts(action, "stream"))
        return pixlog_d3d12_stream(log_, take_bytes, &(long){take_number(&value)});
    if (starts(action, "root"))
        return set_root_signature();
    if (starts(action, "bind"))
        return bind();
    return act_with_file(action, value);
}

int
main(int argc, char **argv)
{
    D3D12_COMMAND_QUEUE_DESC desc = {0};

    if (FAILED(
            D3D12CreateDevice(NULL, D3D_FEATURE_LEVEL_11_0, &IID_ID3D12Device, (void **)&device)))
        return NO_DEVICE;
    CHECK(ID3D12Device_CreateCommandQueue(device, &desc, &IID_ID3D12CommandQueue, (void **)&queue));
    CHECK(ID3D12Device_CreateCommandAllocator(device, 0, &IID_ID3D12CommandAllocator,
                                              (void **)&allocator));
    CHECK(ID3D12Device_CreateCommandList(device, 0, 0, allocator, NULL,
                                         &IID_ID3D12GraphicsCommandList, (void **)&list));
    CHECK(ID3D12Device_CreateFence(device, 0, 0, &IID_ID3D12Fence, (void **)&fence));
    for (int i = 1; i < argc; i++) {
        size_t length = strcspn(argv[i], "=");

        printf("%.*s ", (int)length, argv[i]);

        HRESULT result = act(argv[i], argv[i] + length + (argv[i][length] == '='));

        printf("%X %s\n", (unsigned)result, FAILED(result) ? pixlog_d3d12_error(log_) : "");
    }
    pixlog_d3d12_destroy(log_);
    return 0;
}
