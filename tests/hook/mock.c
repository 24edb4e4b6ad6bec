#include "tests/hook/mock.h"

#include "instr/capture/d3d12/hook/commands/commands.h"
#include "instr/capture/d3d12/hook/device.h"
#include "instr/capture/d3d12/hook/memory/device_log.h"
#include "instr/capture/hook/output.h"
#include "instr/capture/hook/session.h"
#include "instr/capture/hook/settings.h"
#include "instr/capture/hook/system.h"
#include "instr/container/root_signature.h"
#include "instr/dxil/carried_roots.h"

struct world world;

/* The rest of the hook */

static struct system_lock world_lock;

static void
append(char *to, size_t size, const char *first, const char *second)
{
    system_lock(&world_lock);
    snprintf(to + strlen(to), size - strlen(to), "%s: %s\n", first, second);
    system_unlock(&world_lock);
}

void
hook_output_side_table(const char *text)
{
    append(world.tables, sizeof world.tables, "table", text);
}

void
hook_output_unlogged(const char *what, const char *reason)
{
    append(world.unlogged, sizeof world.unlogged, what, reason);
}

bool
hook_output_claim(void)
{
    return true;
}

void
hook_count(enum seen what, uint64_t count)
{
}

void
hook_count_lineless(const char *shader, const char *why)
{
}

const struct hook_settings *
hook_settings(void)
{
    static const struct hook_settings settings;

    return &settings;
}

struct pixlog_options
hook_shader_options(void)
{
    struct pixlog_options options = PIXLOG_DEFAULT_OPTIONS;

    options.passes |= PIXLOG_PASS_TRACERAY;
    options.pooled = true;
    return options;
}

void
commands_intercept_device(ID3D12Device *device)
{
}

struct device_log *
device_log_acquire(ID3D12Device *device)
{
    world.logs++;
    return (struct device_log *)&world;
}

void
device_log_release(struct device_log *log)
{
    world.logs -= log != NULL;
}

/* Every object */

static ULONG
add_reference(struct mock *mock)
{
    ULONG count = ++mock->references;

    world.revived_devices += count == 1 && !mock->device && mock->inner_references;
    if (count == 1 && mock->device)
        mock->device->references++;
    return count;
}

static void
destroy_if_unused(struct mock *mock)
{
    if (mock->references || mock->inner_references)
        return;
    for (size_t i = 0; i < MOCK_DATA; i++)
        com_release(mock->data[i].value);
    if (mock->inner && mock->device) {
        mock->inner->inner_references--;
        destroy_if_unused(mock->inner);
    }
    world.alive--;
    free((void *)mock->bytes.bytes);
    free(mock);
}

static ULONG
release(struct mock *mock)
{
    struct mock *device = mock->device;
    ULONG left = --mock->references;

    if (!left) {
        if (device && world.drops_device_first)
            release(device);
        destroy_if_unused(mock);
        if (device && !world.drops_device_first)
            release(device);
    }
    return left;
}

static bool
is(const GUID *a, const GUID *b)
{
    return b && memcmp(a, b, sizeof *a) == 0;
}

static HRESULT
query_interface(struct mock *mock, REFIID iid, void **view)
{
    *view = is(iid, mock->lacks) || is(iid, &IID_ID3D12StateObjectProperties) ? NULL : mock;
    if (!*view)
        return E_NOINTERFACE;
    add_reference(mock);
    return S_OK;
}

static HRESULT
set_interface(struct mock *mock, REFGUID key, IUnknown *value)
{
    size_t i = 0;

    while (mock->data[i].value)
        i++;
    mock->data[i].key = *key;
    mock->data[i].value = value;
    COM_GET(value, AddRef);
    return S_OK;
}

static HRESULT
get_data(struct mock *mock, REFGUID key, UINT *size, void *data)
{
    if (mock->name &&
        is(key, mock->name_is_wide ? &WKPDID_D3DDebugObjectNameW : &WKPDID_D3DDebugObjectName)) {
        *size = mock->name_size;
        if (data)
            memcpy(data, mock->name, *size);
        return S_OK;
    }
    for (size_t i = 0; i < MOCK_DATA && mock->data[i].value; i++) {
        if (is(key, &mock->data[i].key)) {
            *(IUnknown **)data = mock->data[i].value;
            COM_GET(mock->data[i].value, AddRef);
            return S_OK;
        }
    }
    return DXGI_ERROR_NOT_FOUND;
}

static HRESULT
get_device(struct mock *mock, REFIID iid, void **device)
{
    return query_interface(mock->device, iid, device);
}

#define OBJECT                                                                                     \
    .QueryInterface = (void *)query_interface, .AddRef = (void *)add_reference,                    \
    .Release = (void *)release, .GetPrivateData = (void *)get_data,                                \
    .SetPrivateDataInterface = (void *)set_interface
#define CHILD OBJECT, .GetDevice = (void *)get_device

static void *
new_mock(const void *methods, void *device, struct span bytes)
{
    struct mock *mock = malloc(sizeof *mock);
    uint8_t *copy = bytes.size ? memcpy(malloc(bytes.size), bytes.bytes, bytes.size) : NULL;

    *mock = (struct mock){.methods = methods, .device = device, .bytes = {copy, bytes.size}};
    add_reference(mock);
    world.alive++;
    return mock;
}

/* Root signatures */

static SIZE_T
serialized_size(struct mock *root)
{
    return root->bytes.size;
}

static HRESULT
serialized_data(struct mock *root, void *data, SIZE_T size)
{
    if (size < root->bytes.size)
        return E_INVALIDARG;
    memcpy(data, root->bytes.bytes, root->bytes.size);
    return S_OK;
}

ID3D12RootSignature *
mock_root(void *device, struct span bytes)
{
    static signature1Vtbl methods = {{CHILD}, (void *)serialized_size, (void *)serialized_data};

    return new_mock(&methods, device, bytes);
}

static HRESULT
create_root(struct mock *device, UINT nodes, const void *bytes, SIZE_T size, REFIID iid,
            void **made)
{
    if (device->inner)
        return COM_CALL((ID3D12Device *)device->inner, CreateRootSignature, nodes, bytes, size, iid,
                        made);
    *made = mock_root(device, (struct span){bytes, size});
    return S_OK;
}

static HRESULT
create_root_from_library(struct mock *device, UINT nodes, const void *bytes, SIZE_T size,
                         LPCWSTR name, REFIID iid, void **made)
{
    return create_root(device, nodes, bytes, size, iid, made);
}

/* Pipelines and libraries */

/* The object stands for the blob. */
static HRESULT
get_cached_blob(struct mock *pipeline, void **made)
{
    add_reference(pipeline);
    *made = pipeline;
    return S_OK;
}

static ID3D12PipelineStateVtbl pipeline_methods = {CHILD, .GetCachedBlob = (void *)get_cached_blob};

static HRESULT
create_described(struct mock *device, const void *description, REFIID iid, void **made)
{
    if (device->inner)
        return COM_CALL((ID3D12Device2 *)device->inner, CreatePipelineState, description, iid,
                        made);

    HRESULT result = world.on_create ? world.on_create(description) : S_OK;

    *made = SUCCEEDED(result) ? new_mock(&pipeline_methods, device, (struct span){0}) : NULL;
    return result;
}

static HRESULT
add_to_state_object(struct mock *device, const void *addition, void *parent, REFIID iid,
                    void **made)
{
    return create_described(device, addition, iid, made);
}

static HRESULT
create_compute(struct mock *device, const D3D12_COMPUTE_PIPELINE_STATE_DESC *description,
               REFIID iid, void **made)
{
    *made = new_mock(&pipeline_methods, device, span_of(description->CS));
    return S_OK;
}

static HRESULT
store(struct mock *library, LPCWSTR name, struct mock *pipeline)
{
    library->inner = pipeline;
    pipeline->inner_references++;
    return S_OK;
}

static HRESULT
load(struct mock *library, LPCWSTR name, const void *description, REFIID iid, void **made)
{
    return query_interface(library->inner, iid, made);
}

static HRESULT
create_library(struct mock *device, const void *bytes, SIZE_T size, REFIID iid, void **made)
{
    static ID3D12PipelineLibrary1Vtbl methods = {CHILD, .StorePipeline = (void *)store,
                                                 .LoadComputePipeline = (void *)load};

    *made = new_mock(&methods, device, (struct span){0});
    return S_OK;
}

ID3D12Device7 *
mock_device(const IID *lacks)
{
    static device14Vtbl vtables[4];
    static size_t count;

    vtables[count] = (device14Vtbl){{OBJECT, .CreateRootSignature = (void *)create_root,
                                     .CreateComputePipelineState = (void *)create_compute,
                                     .CreatePipelineState = (void *)create_described,
                                     .CreatePipelineLibrary = (void *)create_library,
                                     .CreateStateObject = (void *)create_described,
                                     .AddToStateObject = (void *)add_to_state_object},
                                    .CreateRootSignatureFromSubobjectInLibrary =
                                        (void *)create_root_from_library};

    struct mock *device = new_mock(&vtables[count++], NULL, (struct span){0});

    device->lacks = lacks;
    return (ID3D12Device7 *)device;
}

ID3D12Device7 *
mock_intercepted_device(void)
{
    ID3D12Device7 *device = mock_device(NULL);

    intercept_d3d12(device);
    return device;
}

/* Shaders */

D3D12_SHADER_BYTECODE
shader(const char *name)
{
    D3D12_SHADER_BYTECODE code;
    char path[FILENAME_MAX];

    snprintf(path, sizeof path, "%s/data/%s.dxil", getenv("PIXLOG_SOURCE"), name);
    code.pShaderBytecode = system_read_file(path, PIXLOG_MAX_SHADER_BYTES, &code.BytecodeLength);
    ck_assert_msg(code.pShaderBytecode, "cannot read %s", path);
    return code;
}

struct span
span_of(D3D12_SHADER_BYTECODE code)
{
    return (struct span){code.pShaderBytecode, code.BytecodeLength};
}

static char described[1024];

static void
describe_roots(struct context *cx, void *data)
{
    struct dxbc container = dxbc_read(cx, *(struct span *)data);
    carried_roots roots = carried_roots_find(cx, &container);
    blob text = {0};

    vec_for (const struct carried_root, root, &roots) {
        struct root_signature signature = root_signature_read(cx, root->bytes);

        blob_print(cx, &text, "%s", text.count ? " |" : "");
        vec_for (const struct root_parameter, parameter, &signature.parameters) {
            struct root_binding first = root_binding_at(&signature, parameter, 0);

            blob_print(cx, &text, first.space ? "%s%c%u:%u" : "%s%c%u", text.count ? " " : "",
                       first.letter, first.first, first.space);
        }
    }
    snprintf(described, sizeof described, "%s", blob_string(&text));
}

const char *
registers(struct span container)
{
    struct pixlog_result result = {0};

    ck_assert_msg(cx_run(describe_roots, &container, SIZE_MAX, &result) == PIXLOG_OK, "%s",
                  result.message);
    return described;
}

int
count_of(const char *text, const char *part)
{
    int count = 0;

    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}
