/* Scenarios whose capture must lack something. */
#include "tests/capture/app/app.h"

static void
launch_alone(ID3D12PipelineState *pipeline, UINT launch)
{
    List *list = new_list(D3D12_COMMAND_LIST_TYPE_DIRECT, NULL);

    dispatch_with(list, app.root, pipeline, launch);
    submit(&app.direct, list);
}

/* Launch 1 finishes.  Launch 2 is still waiting when its frame is presented and the program ends.
 */
void
run_stuck(void)
{
    ID3D12PipelineState *pipeline = new_compute(app.root, "compute");

    launch_alone(pipeline, 1);
    wait_for_all();
    MUST(CALL(app.direct.queue, Wait, new_fence(), 1));
    launch_alone(pipeline, 2);
    present();
    _Exit(0);
}

/* Launches nothing. */
void
run_unloggable(void)
{
    new_graphics(new_root((struct root_plan){
                     .flags = D3D12_ROOT_SIGNATURE_FLAG_DENY_PIXEL_SHADER_ROOT_ACCESS |
                              D3D12_ROOT_SIGNATURE_FLAG_CBV_SRV_UAV_HEAP_DIRECTLY_INDEXED}),
                 "cover", "bindless");
}
