/* Recording the launches that app.h describes. */
#include "tests/capture/app/app.h"

void
set_arguments(List *list, enum bind_point point)
{
    bool is_async = CALL(list, GetType) == D3D12_COMMAND_LIST_TYPE_COMPUTE;
    D3D12_GPU_VIRTUAL_ADDRESS tallies = address_of((is_async ? app.compute : app.direct).tallies);
    D3D12_GPU_VIRTUAL_ADDRESS frame = app.frame_numbers + 16 * (app.frame % MAX_FRAMES);

    if (point == COMPUTE) {
        CALL(list, SetComputeRootShaderResourceView, ROOT_SCENE, app.scene);
        CALL(list, SetComputeRootShaderResourceView, ROOT_FRAME, frame);
        CALL(list, SetComputeRootUnorderedAccessView, ROOT_TALLIES, tallies);
    } else {
        CALL(list, SetGraphicsRootShaderResourceView, ROOT_SCENE, app.scene);
        CALL(list, SetGraphicsRootShaderResourceView, ROOT_FRAME, frame);
        CALL(list, SetGraphicsRootUnorderedAccessView, ROOT_TALLIES, tallies);
        CALL(list, IASetPrimitiveTopology, D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
    }
}

void
set_root(List *list, enum bind_point point, ID3D12RootSignature *root)
{
    if (point == COMPUTE)
        CALL(list, SetComputeRootSignature, root);
    else
        CALL(list, SetGraphicsRootSignature, root);
    set_arguments(list, point);
}

void
set_viewport(List *list, UINT launch)
{
    CALL(list, RSSetViewports, 1, &(D3D12_VIEWPORT){0, 0, 8.0F * (float)launch, 2, 0, 1});
    CALL(list, RSSetScissorRects, 1, &(D3D12_RECT){0, 0, 8 * (LONG)launch, 2});
}

void
dispatch(List *list, UINT launch)
{
    CALL(list, SetComputeRoot32BitConstant, ROOT_LAUNCH, launch, 0);
    CALL(list, Dispatch, launch, 1, 1);
}

void
draw(List *list, UINT launch)
{
    set_viewport(list, launch);
    CALL(list, SetGraphicsRoot32BitConstant, ROOT_LAUNCH, launch, 0);
    CALL(list, DrawInstanced, 3, 1, 0, 0);
}

void
dispatch_with(List *list, ID3D12RootSignature *root, ID3D12PipelineState *pipeline, UINT launch)
{
    set_root(list, COMPUTE, root);
    CALL(list, SetPipelineState, pipeline);
    dispatch(list, launch);
}

void
draw_with(List *list, ID3D12RootSignature *root, ID3D12PipelineState *pipeline, UINT launch)
{
    set_root(list, GRAPHICS, root);
    CALL(list, SetPipelineState, pipeline);
    draw(list, launch);
}
