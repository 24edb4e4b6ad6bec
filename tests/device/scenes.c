/* Builds acceleration structures in each way that Direct3D 12 has, and captures them with
 * pixlog_d3d12.h, for tests/cli/scene_capture.sh.
 *
 *     scenes SCENARIO grid.dxil dump.bin
 *
 * Instance N is 2 N along x, so it has 16 columns of the launch to itself.
 */
#include <math.h>

#include "../../doc/example/renderer.h"

#define PIXLOG_D3D12_IMPLEMENTATION
#include <pixlog_d3d12.h>
#include <pixlog_instr.h>

#define RTAS(name) D3D12_RAYTRACING_ACCELERATION_STRUCTURE_##name
#define COUNT(array) (sizeof(array) / sizeof *(array))

enum { SLOTS = 16, WIDTH = 16 * SLOTS, HEIGHT = 16, ROOM = 1 << 16 };

typedef D3D12_RAYTRACING_GEOMETRY_DESC geometry;
typedef D3D12_RAYTRACING_INSTANCE_DESC instance;
typedef D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_INPUTS inputs;

static struct renderer r;
static pixlog_d3d12 *logged;
static const pixlog_d3d12_shader *shader;
static ID3D12PipelineState *pipeline;

static gpu_address
new_structure(void)
{
    return make_buffer(&r, ROOM, NULL, D3D12_RESOURCE_STATE_RAYTRACING_ACCELERATION_STRUCTURE);
}

/* With `from`, it is an update.  Without a name, the log is not told. */
static gpu_address
build(inputs what, gpu_address at, gpu_address from, const char *name)
{
    build_desc desc = {at, what, from, make_buffer(&r, ROOM, NULL, D3D12_RESOURCE_STATE_COMMON)};

    desc.Inputs.Flags = RTAS(BUILD_FLAG_ALLOW_UPDATE) | RTAS(BUILD_FLAG_ALLOW_COMPACTION) |
                        (from ? RTAS(BUILD_FLAG_PERFORM_UPDATE) : 0);
    ID3D12GraphicsCommandList4_BuildRaytracingAccelerationStructure(r.ray_list, &desc, 0, NULL);
    if (name)
        CHECK(pixlog_d3d12_build(logged, r.list, &desc, *name ? name : NULL));
    finish_writes(&r);
    return at;
}

static gpu_address
copy(gpu_address from, RTAS(COPY_MODE) mode)
{
    gpu_address to = new_structure();

    ID3D12GraphicsCommandList4_CopyRaytracingAccelerationStructure(r.ray_list, to, from, mode);
    CHECK(pixlog_d3d12_copy(logged, r.list, to, from, mode));
    finish_writes(&r);
    return to;
}

static inputs
bottom_of(const geometry *geometries, UINT count)
{
    return (inputs){
        .Type = RTAS(TYPE_BOTTOM_LEVEL), .NumDescs = count, .pGeometryDescs = geometries};
}

static instance
instance_of(gpu_address bottom, UINT slot)
{
    return (instance){.Transform = {{1, 0, 0, 2.0f * (float)slot}, {0, 1, 0, 0}, {0, 0, 1, 0}},
                      .InstanceID = (100 + slot) & 0xFF,
                      .InstanceMask = 0xFF,
                      .AccelerationStructure = bottom};
}

static inputs
top_of(const gpu_address *bottoms, UINT count)
{
    instance instances[SLOTS];

    for (UINT i = 0; i < count; i++)
        instances[i] = instance_of(bottoms[i], i);
    return (inputs){.NumDescs = count,
                    .InstanceDescs = upload(&r, instances, count * sizeof *instances)};
}

/* Rays hit it at t = 5 + z. */
static geometry
triangle_at(float z)
{
    const float corners[3][3] = {{-0.9f, -0.9f, z}, {-0.9f, 0.9f, z}, {0.9f, -0.9f, z}};

    return describe_triangles(&r, corners, 3, (const UINT[]){0, 1, 2}, 3);
}

static gpu_address
build_triangle(float z, gpu_address at, gpu_address from, const char *name)
{
    geometry triangle = triangle_at(z);

    return build(bottom_of(&triangle, 1), at ? at : new_structure(), from, name);
}

static gpu_address
build_top(const gpu_address *bottoms, UINT count)
{
    return build(top_of(bottoms, count), new_structure(), 0, "top");
}

/* Without a label, there is no mark. */
static void
trace(gpu_address top, const char *label)
{
    ID3D12GraphicsCommandList_SetComputeRootSignature(r.list, r.root);
    ID3D12GraphicsCommandList_SetComputeRootUnorderedAccessView(r.list, ROOT_PIXELS, r.pixels);
    ID3D12GraphicsCommandList_SetComputeRootShaderResourceView(r.list, ROOT_SCENE, top);
    CHECK(pixlog_d3d12_bind_compute(shader, r.list, RENDERER_PARAMETERS));
    renderer_launch(&r, pipeline, WIDTH, HEIGHT, 0);
    if (label)
        CHECK(pixlog_d3d12_mark(logged, r.list, label));
}

static void
begin(void)
{
    CHECK(pixlog_d3d12_begin(logged, r.list));
}

/* Low, middling and high numbers in each format, as its bits. */
static const struct format {
    DXGI_FORMAT format;
    UINT size, axes; /* a size of 0 for ten bits */
    UINT low, middle, high;
} formats[] = {
    {DXGI_FORMAT_R32G32B32_FLOAT, 4, 3, 0xBF600000, 0x3E800000, 0x3F600000},
    {DXGI_FORMAT_R32G32_FLOAT, 4, 2, 0xBF600000, 0x3E800000, 0x3F600000},
    {DXGI_FORMAT_R16G16B16A16_FLOAT, 2, 3, 0xBB01, 0x0155, 0x3B77},
    {DXGI_FORMAT_R16G16_FLOAT, 2, 2, 0xBB01, 0x3455, 0x3B77},
    {DXGI_FORMAT_R16G16B16A16_SNORM, 2, 3, 0x8001, 0x1234, 0x7FFF},
    {DXGI_FORMAT_R16G16_SNORM, 2, 2, 0x9876, 0x1234, 0x7654},
    {DXGI_FORMAT_R16G16B16A16_UNORM, 2, 3, 0x0123, 0x8765, 0xFFFF},
    {DXGI_FORMAT_R16G16_UNORM, 2, 2, 0x0123, 0x8765, 0xFEDC},
    {DXGI_FORMAT_R8G8B8A8_SNORM, 1, 3, 0x81, 0x12, 0x7F},
    {DXGI_FORMAT_R8G8_SNORM, 1, 2, 0x98, 0x12, 0x76},
    {DXGI_FORMAT_R8G8B8A8_UNORM, 1, 3, 0x01, 0x87, 0xFF},
    {DXGI_FORMAT_R8G8_UNORM, 1, 2, 0x01, 0x87, 0xFE},
    {DXGI_FORMAT_R10G10B10A2_UNORM, 0, 3, 0x012, 0x234, 0x3FF},
};

/* Its vertices start off a word's boundary where they may, and have other bytes between them. */
static geometry
triangle_in(const struct format *format, UINT index_size)
{
    const UINT corners[3][3] = {{format->low, format->low, format->middle},
                                {format->low, format->high, format->high},
                                {format->high, format->middle, format->low}};
    UINT start = format->size ? format->size : 4, stride = format->size ? 5 * format->size : 4;
    unsigned char bytes[128];
    geometry own = {.Triangles = {.VertexFormat = format->format, .VertexCount = 3}};

    memset(bytes, 0x5A, sizeof bytes);
    for (UINT i = 0; i < 3; i++) {
        UINT packed = corners[i][0] | corners[i][1] << 10 | corners[i][2] << 20 | 1u << 30;

        for (UINT axis = 0; axis < format->axes; axis++)
            memcpy(bytes + start + i * stride + axis * format->size,
                   format->size ? &corners[i][axis] : &packed, start);
    }
    own.Triangles.VertexBuffer.StartAddress = upload(&r, bytes, sizeof bytes) + start;
    own.Triangles.VertexBuffer.StrideInBytes = stride;
    if (!index_size)
        return own;
    own.Triangles.IndexCount = 3;
    own.Triangles.IndexFormat = index_size == 2 ? DXGI_FORMAT_R16_UINT : DXGI_FORMAT_R32_UINT;
    own.Triangles.IndexBuffer =
        index_size + (index_size == 2 ? upload(&r, (const uint16_t[]){9, 2, 0, 1}, 8)
                                      : upload(&r, (const UINT[]){9, 1, 2, 0}, 16));
    return own;
}

static void
every_format(void)
{
    gpu_address bottoms[COUNT(formats)];

    for (UINT i = 0; i < COUNT(formats); i++) {
        geometry triangle = triangle_in(&formats[i], i % 3 * 2);

        bottoms[i] = build(bottom_of(&triangle, 1), new_structure(), 0, "");
    }

    gpu_address top = build_top(bottoms, COUNT(formats));

    begin();
    trace(top, "formats");
}

static gpu_address
build_boxes(void)
{
    static const float boxes[3][8] = {{-0.8f, -0.8f, 0, -0.1f, 0.8f, 1, 7, 7},
                                      {0.1f, -0.8f, 0, 0.8f, 0, 1, 7, 7},
                                      {NAN, 0, 0, 1, 1, 1, 7, 7}};
    const geometry own = {.Type = D3D12_RAYTRACING_GEOMETRY_TYPE_PROCEDURAL_PRIMITIVE_AABBS,
                          .AABBs = {3, {upload(&r, boxes, sizeof boxes), sizeof boxes[0]}}};

    return build(bottom_of(&own, 1), new_structure(), 0, "boxes");
}

/* Its second geometry is the first, mirrored and further on, and with an inactive triangle. */
static gpu_address
build_pair(void)
{
    static const float corners[4][3] = {
        {-0.9f, -0.9f, 0}, {-0.9f, 0.9f, 0}, {0.9f, -0.9f, 0}, {NAN, 0, 0}};
    static const float mirror[3][4] = {{-1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 2}};
    geometry first = describe_triangles(&r, corners, 4, (const UINT[]){0, 1, 2, 3, 1, 2}, 6),
             second = first;
    inputs what = bottom_of(NULL, 2);

    first.Triangles.IndexCount = 3;
    second.Triangles.Transform3x4 = upload(&r, mirror, sizeof mirror);
    what.DescsLayout = D3D12_ELEMENTS_LAYOUT_ARRAY_OF_POINTERS;
    what.ppGeometryDescs = (const geometry *const[]){&first, &second};
    return build(what, new_structure(), 0, "pair");
}

/* What is inactive comes last, since lavapipe loses a primitive or an instance that follows it. */
static void
every_shape(void)
{
    const gpu_address bottoms[] = {build_boxes(), build_pair(), build_triangle(1, 0, 0, NULL), 0};

    begin();
    trace(build_top(bottoms, COUNT(bottoms)), "shapes");
}

static void
next_list(void)
{
    ID3D12CommandAllocator *allocator;

    renderer_submit_and_wait(&r);
    CHECK(ID3D12Device_CreateCommandAllocator(r.device, D3D12_COMMAND_LIST_TYPE_DIRECT,
                                              &IID_ID3D12CommandAllocator, (void **)&allocator));
    CHECK(ID3D12Device_CreateCommandList(r.device, 0, D3D12_COMMAND_LIST_TYPE_DIRECT, allocator,
                                         NULL, &IID_ID3D12GraphicsCommandList4,
                                         (void **)&r.ray_list));
    r.list = (ID3D12GraphicsCommandList *)r.ray_list;
}

/* Each frame has one more instance, and the last ones use the memory of the first. */
static void
pointers(void)
{
    gpu_address addresses[5], top = new_structure();
    inputs what = {.DescsLayout = D3D12_ELEMENTS_LAYOUT_ARRAY_OF_POINTERS};

    for (UINT i = 0; i < COUNT(addresses); i++) {
        instance own = instance_of(build_triangle((float)i, 0, 0, ""), i);

        addresses[i] = upload(&r, &own, sizeof own);
        what.NumDescs++;
        what.InstanceDescs = upload(&r, addresses, what.NumDescs * sizeof *addresses);
        build(what, top, 0, "top");
        next_list();
    }
    begin();
    trace(top, "pointers");
}

static void
copies(void)
{
    gpu_address original = build_triangle(1, 0, 0, "original");
    const gpu_address bottoms[] = {copy(original, RTAS(COPY_MODE_CLONE)),
                                   copy(original, RTAS(COPY_MODE_COMPACT)),
                                   build_triangle(2, 0, original, "")};
    gpu_address top = build_top(bottoms, COUNT(bottoms)),
                compact = copy(top, RTAS(COPY_MODE_COMPACT));

    build_triangle(3, original, 0, "replacement");
    pixlog_d3d12_forget(logged, top);
    begin();
    trace(compact, "copies");
}

/* One buffer on the GPU has each z in turn, and is overwritten as soon as it has been built from.
 */
static void
move_triangle(float z, gpu_address bottom, bool is_update)
{
    static ID3D12Resource *buffers[2];
    static UINT64 used;
    const float corners[3][3] = {{-0.9f, -0.9f, z}, {-0.9f, 0.9f, z}, {0.9f, -0.9f, z}};
    geometry triangle = triangle_at(0);
    char *bytes;

    for (int i = 0; i < 2 && !used; i++)
        CHECK(pxl_buffer_create(r.device, i ? D3D12_HEAP_TYPE_UPLOAD : D3D12_HEAP_TYPE_DEFAULT, 0,
                                ROOM, &buffers[i]));
    CHECK(ID3D12Resource_Map(buffers[1], 0, NULL, (void **)&bytes));
    memcpy(bytes + used, corners, sizeof corners);
    ID3D12GraphicsCommandList_CopyBufferRegion(r.list, buffers[0], 0, buffers[1], used,
                                               sizeof corners);
    used += sizeof corners;
    pxl_buffer_transition(r.list, buffers[0], D3D12_RESOURCE_STATE_COPY_DEST,
                          D3D12_RESOURCE_STATE_NON_PIXEL_SHADER_RESOURCE);
    triangle.Triangles.VertexBuffer.StartAddress = ID3D12Resource_GetGPUVirtualAddress(buffers[0]);
    build(bottom_of(&triangle, 1), bottom, is_update ? bottom : 0, is_update ? "" : "mover");
    pxl_buffer_transition(r.list, buffers[0], D3D12_RESOURCE_STATE_NON_PIXEL_SHADER_RESOURCE,
                          D3D12_RESOURCE_STATE_COPY_DEST);
}

/* No mark tells the launches apart.  The last follows a change to the bottom level alone. */
static void
updates(void)
{
    gpu_address bottom = new_structure(), top = new_structure();

    for (int z = 0; z < 6; z++) {
        if (z == 3)
            begin();
        move_triangle((float)z, bottom, z > 0);
        build(top_of(&bottom, 1), top, z ? top : 0, z ? "" : "top");
        if (z >= 3)
            trace(top, NULL);
    }
    move_triangle(5, bottom, true);
    trace(top, NULL);
}

static void
several(void)
{
    const gpu_address bottoms[] = {build_triangle(1, 0, 0, "near"), build_triangle(2, 0, 0, "far")};
    const gpu_address tops[] = {build_top(bottoms, 1), build_top(bottoms + 1, 1),
                                build(top_of(bottoms, 2), new_structure(), 0, NULL)};

    begin();
    trace(tops[0], "unsaid");
    for (size_t i = 0; i < COUNT(tops); i++) {
        pixlog_d3d12_trace_against(logged, tops[i]);
        trace(tops[i], "said");
    }
}

/* The second instance gets its bottom level in an update. */
static void
illegal(void)
{
    gpu_address bottoms[] = {build_triangle(1, 0, 0, "first"), 0}, top = build_top(bottoms, 2);

    bottoms[1] = build_triangle(2, 0, 0, "spare");
    for (int i = 0; i < 3; i++)
        build(top_of(bottoms, 2), top, top, "");
    begin();
    trace(top, "illegal");
}

static void
null(void)
{
    build_top((const gpu_address[]){build_triangle(1, 0, 0, "wall")}, 1);
    begin();
    trace(0, "null");
}

/* Each mesh names all of one large pool, which its count overstates too, and has one triangle with
 * an area.  The first is built over another, and there is no room for the last. */
static void
pooled(void)
{
    enum { MESHES = 8, VERTICES = 1 << 17 };
    static float pool[VERTICES][3];
    gpu_address bottoms[MESHES];

    for (UINT i = 0; i < MESHES; i++)
        memcpy(pool[VERTICES - 3 * (i + 1)],
               (const float[3][3]){{-0.9f, -0.9f, i}, {-0.9f, 0.9f, i}, {0.9f, -0.9f, i}}, 36);

    gpu_address vertices = upload(&r, pool, sizeof pool);

    for (UINT i = 0; i < MESHES; i++) {
        UINT first = VERTICES - 3 * (i + 1);
        geometry triangle =
            describe_triangles(&r, pool, 1, (const UINT[96]){first, first + 1, first + 2}, 96);

        triangle.Triangles.VertexBuffer.StartAddress = vertices;
        triangle.Triangles.VertexCount = 100 * VERTICES;
        bottoms[i] = new_structure();
        if (!i)
            build_triangle(-1, bottoms[i] + 256, 0, "overwritten");
        if (i == MESHES - 1)
            logged->pxl_gatherer.bytes_in_use += (UINT64)4 << 30;
        build(bottom_of(&triangle, 1), bottoms[i], 0, "");
    }
    printf("%llu\n", (unsigned long long)logged->pxl_gatherer.bytes_in_use - (4ull << 30));
    begin();
    trace(build_top(bottoms, MESHES), "pooled");
}

/* Between its two launches, a larger mesh is built over the wall. */
static void
overwritten(void)
{
    static const float corner[1][3] = {{0}};
    gpu_address pool = new_structure();
    gpu_address top = build_top((const gpu_address[]){build_triangle(1, pool + 256, 0, "wall")}, 1);
    geometry large = describe_triangles(&r, corner, 1, (const UINT[96]){0}, 96);

    begin();
    trace(top, "before");
    build(bottom_of(&large, 1), pool, 0, "large");
    trace(0, "after"); /* the real one would be anything */
}

/* The second has the same two instances, the other way round. */
static void
swapped(void)
{
    const gpu_address bottoms[] = {build_triangle(1, 0, 0, "near"), build_triangle(2, 0, 0, "far")};
    gpu_address top = new_structure();

    begin();
    for (UINT turn = 0; turn < 2; turn++) {
        const instance instances[] = {instance_of(bottoms[turn], turn),
                                      instance_of(bottoms[!turn], !turn)};

        if (turn)
            CHECK(pixlog_d3d12_next_frame(logged, r.list));
        build((inputs){.NumDescs = 2, .InstanceDescs = upload(&r, instances, sizeof instances)},
              top, 0, "top");
        trace(top, "grid");
    }
}

/* The marks say that the launches were of a pipeline: one with tables, and an indirect one. */
static void
limits(void)
{
    const D3D12_DISPATCH_RAYS_DESC desc = {
        .MissShaderTable = {0, 64 * 2 + 32, 64}, .HitGroupTable = {0, 32, 0}, .Width = 3, 4, 5};

    begin();
    CHECK(pixlog_d3d12_mark_rays(logged, r.list, "direct", &desc, 2));
    CHECK(pixlog_d3d12_mark_rays(logged, r.list, "indirect", NULL, 7));
    CHECK(pixlog_d3d12_mark(logged, r.list, "plain"));
}

static void
set_up(char **arguments)
{
    struct pixlog_options options = PIXLOG_DEFAULT_OPTIONS;
    pixlog_d3d12_desc desc = PIXLOG_D3D12_DEFAULT_DESC;
    struct pixlog_result root, code;

    r = renderer_create(WIDTH, HEIGHT);
    options.capacity = desc.capacity = 1 << 15;
    desc.no_scene = getenv("NO_SCENE") != NULL;

    struct bytes plain = renderer_root_signature(), source = read_file(arguments[2]);

    if (pixlog_extend_root_signature(plain.data, plain.size, &options, &root) ||
        pixlog_instrument(source.data, source.size, &options, &code))
        give_up("cannot instrument");
    CHECK(pixlog_d3d12_create(r.device, &desc, &logged));
    CHECK(pixlog_d3d12_add_shader(logged, code.text, &shader));
    renderer_set_root_signature(&r, root.bytes, root.size);
    pipeline = renderer_make_pipeline(&r, code.bytes, code.size);
    free(source.data);
}

int
main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {
        {"formats", every_format}, {"shapes", every_shape},      {"pointers", pointers},
        {"copies", copies},        {"updates", updates},         {"several", several},
        {"swapped", swapped},      {"illegal", illegal},         {"null", null},
        {"pooled", pooled},        {"overwritten", overwritten}, {"limits", limits}};

    if (argc != 4)
        give_up("usage: scenes SCENARIO grid.dxil dump.bin");
    set_up(argv);
    for (size_t i = 0; i < COUNT(scenarios); i++) {
        if (strcmp(argv[1], scenarios[i].name) == 0)
            scenarios[i].run();
    }
    CHECK(pixlog_d3d12_end(logged, r.list));
    renderer_submit_and_wait(&r);
    CHECK(pixlog_d3d12_write(logged, argv[3], TRUE));
    pixlog_d3d12_destroy(logged);
    return 0;
}
