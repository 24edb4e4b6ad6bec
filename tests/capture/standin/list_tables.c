/* A list's table of methods changes as it opens and closes, as on Windows, whose runtime also puts
 * a driver's functions straight into some slots, and may change them. */
#include "tests/capture/standin/commands.h"

enum mode { SHARED, REBUILT, BYPASSED }; /* of STANDIN_TABLES */

typedef ID3D12GraphicsCommandList6 List;

/* Other functions that do the same. */

static void
dispatch(List *list, UINT x, UINT y, UINT z)
{
    list_methods.Dispatch(list, x, y, z);
}

static void
draw(List *list, UINT vertices, UINT instances, UINT first_vertex, UINT first_instance)
{
    list_methods.DrawInstanced(list, vertices, instances, first_vertex, first_instance);
}

static void
set_pipeline(List *list, ID3D12PipelineState *pipeline)
{
    list_methods.SetPipelineState(list, pipeline);
}

static void
set_root(List *list, ID3D12RootSignature *root)
{
    list_methods.SetComputeRootSignature(list, root);
}

static const void *
shared_table(bool is_open)
{
    static ID3D12GraphicsCommandList6Vtbl tables[2];
    static bool are_filled;

    lock();
    if (!are_filled)
        tables[0] = tables[1] = list_methods;
    are_filled = true;
    unlock();
    return &tables[is_open];
}

const void *
list_table(struct own_table *own, bool is_open)
{
    enum mode mode = setting("STANDIN_TABLES", SHARED);
    bool takes_others = own->openings % 2;

    if (mode == SHARED || !is_open)
        return shared_table(is_open);
    if (!own->openings++ || mode == REBUILT)
        own->methods = list_methods;
    own->methods.Dispatch = takes_others ? dispatch : list_methods.Dispatch;
    own->methods.DrawInstanced = takes_others ? draw : list_methods.DrawInstanced;
    own->methods.SetPipelineState = takes_others ? set_pipeline : list_methods.SetPipelineState;
    own->methods.SetComputeRootSignature =
        takes_others ? set_root : list_methods.SetComputeRootSignature;
    return &own->methods;
}
