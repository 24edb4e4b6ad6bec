/* Pipelines, state objects and libraries. */
#include <pthread.h>

#include "instr/capture/d3d12/hook/pipelines/description.h"
#include "instr/capture/d3d12/hook/pipelines/pipelines.h"
#include "instr/capture/hook/site_ids.h"
#include "tests/hook/mock.h"

#define TYPE(name) D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_##name
#define STATE(name) D3D12_STATE_SUBOBJECT_TYPE_##name

/* Laid out by the compiler, as d3dx12.h has it done. */
#define PART(content)                                                                              \
    struct {                                                                                       \
        _Alignas(void *) UINT type;                                                                \
        content value;                                                                             \
    }

static ID3D12Device7 *device;
static void *root;

static void
start(void)
{
    D3D12_SHADER_BYTECODE code = shader("capture/embedded");

    device = mock_intercepted_device();
    COM_CALL(device, CreateRootSignature, 0, code.pShaderBytecode, code.BytecodeLength,
             &IID_ID3D12RootSignature, &root);
}

static void *
new_compute(void *signature, D3D12_SHADER_BYTECODE code)
{
    void *pipeline;

    COM_CALL(device, CreateComputePipelineState,
             &(D3D12_COMPUTE_PIPELINE_STATE_DESC){signature, code}, &IID_ID3D12PipelineState,
             &pipeline);
    return pipeline;
}

static void *
new_streamed(void *stream, size_t size)
{
    void *pipeline;

    COM_CALL(device, CreatePipelineState, &(D3D12_PIPELINE_STATE_STREAM_DESC){size, stream},
             &IID_ID3D12PipelineState, &pipeline);
    return pipeline;
}

static void *
new_pair(UINT first_type, const char *first, UINT second_type, const char *second)
{
    struct {
        PART(void *) root;
        PART(D3D12_SHADER_BYTECODE) first, second;
    } stream = {
        {TYPE(ROOT_SIGNATURE), root}, {first_type, shader(first)}, {second_type, shader(second)}};

    return new_streamed(&stream, sizeof stream);
}

static void *
new_state_object(UINT type, const D3D12_STATE_SUBOBJECT *subobjects, UINT count)
{
    void *object;

    COM_CALL(device, CreateStateObject, &(D3D12_STATE_OBJECT_DESC){type, count, subobjects},
             &IID_ID3D12StateObject, &object);
    return object;
}

static void *
new_rooted_object(UINT type, const char *library)
{
    D3D12_STATE_SUBOBJECT subobjects[] = {
        {STATE(GLOBAL_ROOT_SIGNATURE), &root},
        {STATE(DXIL_LIBRARY), &(D3D12_DXIL_LIBRARY_DESC){shader(library)}}};

    return new_state_object(type, subobjects, 2);
}

static struct span
code_of(void *pipeline)
{
    return ((struct mock *)pipeline)->bytes;
}

static void
is_listed_once(const char *what, const char *reason)
{
    ck_assert_msg(count_of(world.unlogged, "\n") == 1 &&
                      strstr(world.unlogged, what) == world.unlogged &&
                      strstr(world.unlogged, reason),
                  "listed: %s", world.unlogged);
}

/* Shaders */

static void *
make_many(void *code)
{
    for (int i = 0; i < 50; i++)
        com_release(new_compute(root, *(D3D12_SHADER_BYTECODE *)code));
    return NULL;
}

START_TEST(threads_share_a_shaders_ids)
{
    D3D12_SHADER_BYTECODE codes[] = {shader("capture/compute"), shader("capture/stripped")};
    pthread_t threads[8];
    uint32_t next;

    start();
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_create(&threads[i], NULL, make_many, &codes[i % 2]);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
    ck_assert(site_ids_take(0, &next) && next == 2);
    ck_assert(count_of(world.tables, "site id=0 ") == 1 &&
              count_of(world.tables, "site id=1 ") == 1);
    ck_assert(world.alive == 2 && world.logs == 0);
}
END_TEST

START_TEST(shaders_without_rays_pass_through)
{
    D3D12_SHADER_BYTECODE codes[] = {
        shader("capture/rayless"), shader("dxil/roots-full"), {"DXBC", 4}};

    start();
    for (size_t i = 0; i < COUNT_OF(codes); i++) {
        void *pipeline = new_compute(root, codes[i]);

        ck_assert(!pipeline_logs(pipeline) && span_equal(code_of(pipeline), span_of(codes[i])));
    }
    ck_assert(!*world.unlogged && !*world.tables);
    ck_assert(pipeline_logs(new_compute(root, shader("dxil/values-rayless"))));
}
END_TEST

/* Its own signature has 60 words, and is filled up here. */
START_TEST(an_overridden_signature_is_no_obstacle)
{
    struct span code = span_of(shader("dxil/bindings-full"));
    struct pixlog_options options = PIXLOG_DEFAULT_OPTIONS;
    struct pixlog_result full;

    options.candidates = false;
    pixlog_extend_root_signature(code.bytes, code.size, &options, &full);
    start();
    ck_assert(pipeline_logs(new_compute(root, (D3D12_SHADER_BYTECODE){full.bytes, full.size})));
    ck_assert(!pipeline_logs(new_compute(NULL, (D3D12_SHADER_BYTECODE){full.bytes, full.size})));
    is_listed_once("cs shader full", "no room");
}
END_TEST

START_TEST(a_shader_that_the_application_instrumented_is_listed)
{
    struct pixlog_options options = PIXLOG_DEFAULT_OPTIONS;
    struct span code = span_of(shader("capture/compute"));
    struct pixlog_result own;

    start();
    pixlog_instrument(code.bytes, code.size, &options, &own);
    for (int i = 0; i < 2; i++)
        ck_assert(
            span_equal(code_of(new_compute(root, (D3D12_SHADER_BYTECODE){own.bytes, own.size})),
                       (struct span){own.bytes, own.size}));
    is_listed_once("cs shader Compute, hash ", "instrumented already\n");
}
END_TEST

START_TEST(a_shader_is_listed_when_the_ids_run_out)
{
    uint32_t first;

    start();
    site_ids_take(65535, &first);
    ck_assert(pipeline_logs(new_compute(root, shader("capture/compute"))));
    ck_assert(!pipeline_logs(new_compute(root, shader("capture/stripped"))));
    ck_assert(pipeline_logs(new_compute(root, shader("capture/compute"))));
    is_listed_once("cs shader Stripped", "site IDs");
}
END_TEST

START_TEST(a_pipeline_without_a_signature_is_listed)
{
    start();
    ck_assert(!pipeline_logs(new_compute(NULL, shader("capture/compute"))));
    is_listed_once("cs shader Compute", "no global root signature");
}
END_TEST

START_TEST(groups_are_those_that_a_launch_counts)
{
    start();

    const struct logging_pipeline *compute =
        pipeline_logs(new_compute(root, shader("dxil/courtyard")));

    ck_assert_mem_eq(compute->group_size, ((uint32_t[]){8, 8, 1}), sizeof compute->group_size);
    ck_assert(!compute->is_graphics && strcmp(compute->entry, "main") == 0);
    ck_assert_uint_eq(
        pipeline_logs(new_pair(TYPE(AS), "dxil/stages-as", TYPE(MS), "dxil/linkage-mesh"))
            ->group_size[0],
        4);
    ck_assert_uint_eq(
        pipeline_logs(new_pair(TYPE(MS), "dxil/stages-ms", TYPE(PS), "dxil/extras-early"))
            ->group_size[0],
        3);
    ck_assert_uint_eq(
        pipeline_logs(new_pair(TYPE(AS), "dxil/stages-as", TYPE(MS), "dxil/stages-ms"))
            ->group_size[0],
        0);
}
END_TEST

static struct span seen[SLOT_COUNT];

static HRESULT
see_shaders(const void *stream)
{
    struct description description;

    description_copy(&description, FORM_STREAM, stream);
    for (size_t slot = 0; slot < SLOT_COUNT; slot++) {
        struct span code =
            description.slots[slot] ? span_of(*description.slots[slot]) : (struct span){0};

        seen[slot] = (struct span){
            code.size ? memcpy(malloc(code.size), code.bytes, code.size) : NULL, code.size};
    }
    return S_OK;
}

/* Its inputs are UV and SV_Position, in rows of eight words. */
static uint32_t
position_row_after(const char *vertex_shader)
{
    enum { SECOND_ROW_AT = 8 + 8 + 32, REGISTER_AT = 20 };

    new_pair(TYPE(PS), "dxil/shared_root-ps", TYPE(VS), vertex_shader);

    const uint8_t *inputs = memmem(seen[SLOT_PS].bytes, seen[SLOT_PS].size, "ISG1", 4);

    return load_le32(inputs + SECOND_ROW_AT + REGISTER_AT);
}

START_TEST(one_pixel_shader_follows_each_stage_with_the_same_ids)
{
    start();
    world.on_create = see_shaders;
    ck_assert_uint_eq(position_row_after("dxil/shared_root-vs"), 2);
    ck_assert_uint_eq(position_row_after("dxil/linkage-near"), 1);
    ck_assert_uint_eq(position_row_after("dxil/shared_root-vs"), 2);
    ck_assert_int_eq(count_of(world.tables, "site id="), 1);
}
END_TEST

/* Streams */

START_TEST(the_newest_subobjects_are_understood)
{
    typedef struct {
        UINT words[11];
    } eleven;
    typedef struct {
        UINT words[10];
    } ten;
    struct {
        PART(eleven) rasterizer1;
        PART(ten) rasterizer2;
        PART(D3D12_DEPTH_STENCIL_DESC2) depth;
        PART(D3D12_SHADER_BYTECODE) code, root;
    } stream = {
        {27}, {28}, {26}, {TYPE(CS), shader("capture/compute")}, {29, shader("capture/embedded")}};

    start();
    world.on_create = see_shaders;
    ck_assert(pipeline_logs(new_streamed(&stream, sizeof stream)));
    ck_assert_str_eq(registers(seen[SLOT_ROOT]), "b0 t0 t1 u0 u3:900000");
}
END_TEST

START_TEST(an_unknown_stream_runs_and_stays_out_of_caches)
{
    struct {
        PART(void *) root;
        PART(UINT) unknown;
        PART(D3D12_SHADER_BYTECODE) code;
    } stream = {{TYPE(ROOT_SIGNATURE)}, {99}, {TYPE(CS), shader("capture/compute")}};
    ID3D12PipelineLibrary *library;
    ID3DBlob *cached;

    start();
    stream.root.value = root;

    ID3D12PipelineState *pipeline = new_streamed(&stream, sizeof stream);

    ck_assert(pipeline && !pipeline_logs(pipeline));
    is_listed_once("any shader", "does not know");
    ck_assert(FAILED(COM_CALL(pipeline, GetCachedBlob, &cached)));
    COM_CALL(device, CreatePipelineLibrary, NULL, 0, &IID_ID3D12PipelineLibrary, (void **)&library);
    ck_assert_int_eq(COM_CALL(library, StorePipeline, NULL, pipeline), S_OK);
    ck_assert(!((struct mock *)library)->inner);
}
END_TEST

static HRESULT
see_arrays(const void *stream)
{
    struct description description;

    description_copy(&description, FORM_STREAM, stream);
    ck_assert_str_eq(description.inputs->pInputElementDescs[0].SemanticName, "UV");
    ck_assert_str_eq(description.outputs->pSODeclaration[1].SemanticName, "UV");
    ck_assert_uint_eq(description.outputs->pBufferStrides[0], 12);
    ck_assert_uint_eq(description.views->pViewInstanceLocations[0].RenderTargetArrayIndex, 5);
    ck_assert_str_eq(registers(code_of(*description.root)), "b0 t0 t1 u0");
    ck_assert(span_equal(span_of(*description.slots[SLOT_VS]), span_of(shader("capture/vertex"))));
    return S_OK;
}

START_TEST(a_twin_is_made_after_the_description_is_gone)
{
    struct {
        char name[4];
        D3D12_INPUT_ELEMENT_DESC input;
        D3D12_SO_DECLARATION_ENTRY outputs[2];
        UINT stride;
        D3D12_VIEW_INSTANCE_LOCATION view;
    } own = {"UV", {own.name}, {{0}, {0, own.name}}, 12, {0, 5}};
    D3D12_SHADER_BYTECODE code = shader("capture/vertex");
    ID3DBlob *cached;

    start();

    struct {
        PART(void *) root;
        PART(D3D12_SHADER_BYTECODE) code;
        PART(D3D12_INPUT_LAYOUT_DESC) inputs;
        PART(D3D12_STREAM_OUTPUT_DESC) outputs;
        PART(D3D12_VIEW_INSTANCING_DESC) views;
    } stream = {{TYPE(ROOT_SIGNATURE), root},
                {TYPE(VS), code},
                {TYPE(INPUT_LAYOUT), {&own.input, 1}},
                {TYPE(STREAM_OUTPUT), {own.outputs, 2, &own.stride, 1}},
                {TYPE(VIEW_INSTANCING), {1, &own.view}}};
    ID3D12PipelineState *pipeline = new_streamed(&stream, sizeof stream);

    memset(&own, 0, sizeof own);
    memset(&stream, 0, sizeof stream);
    memset((void *)code.pShaderBytecode, 0, code.BytecodeLength);
    com_release(root);
    world.on_create = see_arrays;
    ck_assert_int_eq(COM_CALL(pipeline, GetCachedBlob, &cached), S_OK);
    ck_assert_ptr_ne(cached, pipeline);
}
END_TEST

/* Libraries */

START_TEST(a_library_gives_back_the_pipeline_that_it_took)
{
    D3D12_COMPUTE_PIPELINE_STATE_DESC description = {.CS = shader("capture/embedded")};
    const struct mock *counted = (struct mock *)(device = mock_intercepted_device());
    ID3D12PipelineState *pipeline = new_compute(NULL, description.CS);
    ID3D12PipelineLibrary *library;
    void *loaded;

    COM_CALL(device, CreatePipelineLibrary, NULL, 0, &IID_ID3D12PipelineLibrary, (void **)&library);
    COM_CALL(library, StorePipeline, NULL, pipeline);
    ck_assert(span_equal(code_of(((struct mock *)library)->inner), span_of(description.CS)));
    for (ULONG held = 1; held != (ULONG)-1; held--) {
        COM_CALL(library, LoadComputePipeline, NULL, &description, &IID_ID3D12PipelineState,
                 &loaded);
        ck_assert(loaded == pipeline && pipeline_logs(loaded));
        ck_assert_uint_eq(counted->references, 3);
        if (held)
            ck_assert_uint_eq(COM_GET(pipeline, Release), 1);
        ck_assert_uint_eq(COM_GET(pipeline, Release), 0);
        ck_assert_uint_eq(counted->references, 2);
    }
    com_release(library);
    ck_assert(counted->references == 1 && world.alive == 1 && world.logs == 0);
}
END_TEST

START_TEST(the_device_outlasts_what_a_library_kept)
{
    struct mock *counted = (struct mock *)(device = mock_intercepted_device());
    void *pipeline = new_compute(NULL, shader("capture/embedded"));
    ID3D12PipelineLibrary *library;

    counted->inner_references++;
    world.drops_device_first = true;
    COM_CALL(device, CreatePipelineLibrary, NULL, 0, &IID_ID3D12PipelineLibrary, (void **)&library);
    COM_CALL(library, StorePipeline, NULL, pipeline);
    com_release(pipeline);
    com_release(device);
    com_release(library);
    ck_assert(counted->references == 0 && world.revived_devices == 0 && world.alive == 1);
}
END_TEST

/* State objects */

static HRESULT
see_pointers(const void *data)
{
    const D3D12_STATE_SUBOBJECT *subobjects = ((const D3D12_STATE_OBJECT_DESC *)data)->pSubobjects;
    const D3D12_SUBOBJECT_TO_EXPORTS_ASSOCIATION *association = subobjects[1].pDesc;
    const struct generic_program *program = subobjects[2].pDesc;

    ck_assert_ptr_eq(association->pSubobjectToAssociate, &subobjects[0]);
    ck_assert_ptr_eq(program->subobjects[0], &subobjects[3]);
    ck_assert_str_eq(registers(span_of(*(const D3D12_SHADER_BYTECODE *)subobjects[0].pDesc)),
                     "b0 u3:900000");
    return S_OK;
}

START_TEST(subobjects_point_into_the_array_that_is_given)
{
    D3D12_SHADER_BYTECODE serialized = shader("dxil/roots-full");
    D3D12_STATE_SUBOBJECT subobjects[4] = {
        {31, &serialized},
        {STATE(SUBOBJECT_TO_EXPORTS_ASSOCIATION),
         &(D3D12_SUBOBJECT_TO_EXPORTS_ASSOCIATION){&subobjects[0]}},
        {29, &(struct generic_program){.subobject_count = 1,
                                       (const D3D12_STATE_SUBOBJECT *[]){&subobjects[3]}}},
        {99, "unknown"}};

    start();
    world.on_create = see_pointers;
    ck_assert(new_state_object(4, subobjects, 4));
}
END_TEST

START_TEST(a_work_graph_is_listed)
{
    start();
    ck_assert(!state_object_logs(new_rooted_object(4, "dxil/node")));
    ck_assert(
        !state_object_logs(new_rooted_object(D3D12_STATE_OBJECT_TYPE_COLLECTION, "dxil/node")));
    is_listed_once("library of ", "work graph");
}
END_TEST

START_TEST(a_library_of_hit_shaders_logs)
{
    start();
    ck_assert(state_object_logs(
        new_rooted_object(D3D12_STATE_OBJECT_TYPE_RAYTRACING_PIPELINE, "capture/hits")));
}
END_TEST

START_TEST(logging_is_inherited_and_outlives_the_collection)
{
    start();

    void *collection = new_rooted_object(D3D12_STATE_OBJECT_TYPE_COLLECTION, "capture/first"),
         *grown;
    D3D12_STATE_SUBOBJECT link = {STATE(EXISTING_COLLECTION),
                                  &(D3D12_EXISTING_COLLECTION_DESC){collection}};
    void *linked = new_state_object(D3D12_STATE_OBJECT_TYPE_RAYTRACING_PIPELINE, &link, 1);

    COM_CALL(device, AddToStateObject,
             &(D3D12_STATE_OBJECT_DESC){D3D12_STATE_OBJECT_TYPE_RAYTRACING_PIPELINE}, linked,
             &IID_ID3D12StateObject, &grown);
    com_release(collection);
    com_release(linked);
    ck_assert(state_object_logs(grown) && world.logs == 1);
    com_release(grown);
    ck_assert_int_eq(world.logs, 0);
}
END_TEST

static HRESULT
refuse(const void *description)
{
    return E_FAIL;
}

START_TEST(what_fails_either_way_is_not_listed)
{
    start();
    world.on_create = refuse;
    ck_assert(!new_rooted_object(D3D12_STATE_OBJECT_TYPE_RAYTRACING_PIPELINE, "dxil/pipeline"));
    ck_assert(!*world.unlogged && !*world.tables && world.logs == 0);
}
END_TEST

void
creation_tests(TCase *tests)
{
    tcase_add_test(tests, threads_share_a_shaders_ids);
    tcase_add_test(tests, shaders_without_rays_pass_through);
    tcase_add_test(tests, an_overridden_signature_is_no_obstacle);
    tcase_add_test(tests, a_shader_that_the_application_instrumented_is_listed);
    tcase_add_test(tests, a_shader_is_listed_when_the_ids_run_out);
    tcase_add_test(tests, a_pipeline_without_a_signature_is_listed);
    tcase_add_test(tests, groups_are_those_that_a_launch_counts);
    tcase_add_test(tests, one_pixel_shader_follows_each_stage_with_the_same_ids);
    tcase_add_test(tests, the_newest_subobjects_are_understood);
    tcase_add_test(tests, an_unknown_stream_runs_and_stays_out_of_caches);
    tcase_add_test(tests, a_twin_is_made_after_the_description_is_gone);
    tcase_add_test(tests, a_library_gives_back_the_pipeline_that_it_took);
    tcase_add_test(tests, the_device_outlasts_what_a_library_kept);
    tcase_add_test(tests, subobjects_point_into_the_array_that_is_given);
    tcase_add_test(tests, a_work_graph_is_listed);
    tcase_add_test(tests, a_library_of_hit_shaders_logs);
    tcase_add_test(tests, logging_is_inherited_and_outlives_the_collection);
    tcase_add_test(tests, what_fails_either_way_is_not_listed);
}
