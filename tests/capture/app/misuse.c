/* Mistakes that a hook could make, to show that the stand-in refuses each.  A real library may
 * crash on them, or do nothing. */
#include "tests/capture/app/app.h"

static bool
breaks(const char *rule)
{
    return option_is("rule", rule);
}

static void
misuse_objects(void)
{
    if (breaks("words"))
        new_padded_root(65);
    if (breaks("overlap"))
        new_root((struct root_plan){{{D3D12_ROOT_PARAMETER_TYPE_UAV, .Descriptor = {0, 0}}}, 1});
    if (breaks("unbound"))
        new_compute(app.root, "crowded");
    if (breaks("denied"))
        new_graphics(new_root((struct root_plan){
                         .flags = D3D12_ROOT_SIGNATURE_FLAG_DENY_PIXEL_SHADER_ROOT_ACCESS}),
                     "cover", "pixel");
    if (breaks("linkage"))
        new_graphics(app.root, "vertex", "pixel");
    if (breaks("unsupported"))
        CALL(app.device, SetStablePowerState, TRUE);
}

/* The list is ready to dispatch. */
static void
misuse_commands(List *list, ID3D12Resource *spare)
{
    if (breaks("unset")) {
        CALL(list, SetComputeRootSignature, new_padded_root(20));
        CALL(list, SetComputeRootSignature, app.root);
    }
    if (breaks("mismatch"))
        set_root(list, COMPUTE, new_padded_root(20));
    if (breaks("parameter"))
        CALL(list, SetComputeRootUnorderedAccessView, ROOT_COUNT, address_of(spare));
    if (breaks("bounds"))
        CALL(list, SetComputeRootUnorderedAccessView, ROOT_TALLIES, address_of(spare));
    if (breaks("state"))
        transition(list, app.direct.tallies, 0, D3D12_RESOURCE_STATE_COPY_SOURCE);
    if (breaks("before")) {
        transition(list, spare, 0, D3D12_RESOURCE_STATE_COPY_SOURCE);
        transition(list, spare, D3D12_RESOURCE_STATE_COPY_DEST, 0);
    }
    if (breaks("bundle"))
        uav_barrier(new_list(D3D12_COMMAND_LIST_TYPE_BUNDLE, NULL));
    if (breaks("copy") || breaks("writes") || breaks("suspended")) {
        CALL(list, BeginRenderPass, 0, NULL, NULL, D3D12_RENDER_PASS_FLAG_SUSPENDING_PASS);
        if (breaks("copy"))
            CALL(list, CopyBufferRegion, spare, 0, app.direct.tallies, 0, 4);
        if (breaks("writes"))
            draw_with(list, app.root, new_graphics(app.root, "cover", "pixel"), 1);
        CALL(list, EndRenderPass);
    }
}

/* The list is in flight. */
static void
misuse_submission(List *list, ID3D12CommandAllocator *allocator, ID3D12PipelineState *pipeline)
{
    if (breaks("again"))
        execute(&app.direct, &list, 1);
    if (breaks("allocator"))
        CALL(allocator, Reset);
    if (breaks("released"))
        CALL(pipeline, Release);
    if (breaks("race")) {
        List *other = new_list(D3D12_COMMAND_LIST_TYPE_COMPUTE, NULL);

        CALL(other, CopyResource, app.direct.tallies, app.compute.tallies);
        submit(&app.compute, other);
    }
}

/* With no rule, it is launch 1. */
void
run_misuse(void)
{
    ID3D12PipelineState *pipeline = new_compute(app.root, "compute");
    ID3D12CommandAllocator *allocator = new_allocator(D3D12_COMMAND_LIST_TYPE_DIRECT);
    List *list = new_list(D3D12_COMMAND_LIST_TYPE_DIRECT, NULL);

    misuse_objects();
    MUST(CALL(list, Close));
    MUST(CALL(list, Reset, allocator, pipeline));
    set_root(list, COMPUTE, app.root);
    misuse_commands(list, new_buffer(16, D3D12_HEAP_TYPE_DEFAULT, D3D12_RESOURCE_STATE_COMMON));
    dispatch(list, 1);
    submit(&app.direct, list);
    misuse_submission(list, allocator, pipeline);
}
