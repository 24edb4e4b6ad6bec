#include "instr/capture/d3d12/hook/pipelines/recipe.h"

#include <stdlib.h>

#include "instr/capture/d3d12/hook/com/intercept.h"
#include "instr/capture/d3d12/hook/pipelines/root_signatures.h"

static HRESULT
create(ID3D12Device *device, enum form form, const void *native, REFIID iid, void **made)
{
    if (form == FORM_COMPUTE)
        return COM_REAL(device, CreateComputePipelineState)(device, native, iid, made);
    if (form == FORM_GRAPHICS)
        return COM_REAL(device, CreateGraphicsPipelineState)(device, native, iid, made);

    ID3D12Device2 *newer = com_as(device, &IID_ID3D12Device2);

    return newer ? COM_REAL(newer, CreatePipelineState)(newer, native, iid, made) : E_NOINTERFACE;
}

static HRESULT
load(ID3D12PipelineLibrary *library, LPCWSTR name, enum form form, const void *native, REFIID iid,
     void **made)
{
    if (form == FORM_COMPUTE)
        return COM_REAL(library, LoadComputePipeline)(library, name, native, iid, made);
    if (form == FORM_GRAPHICS)
        return COM_REAL(library, LoadGraphicsPipeline)(library, name, native, iid, made);

    /* Only that interface's hook asks for a stream. */
    ID3D12PipelineLibrary1 *newer = (ID3D12PipelineLibrary1 *)library;

    return COM_REAL(newer, LoadPipeline)(newer, name, native, iid, made);
}

HRESULT
source_make(const struct source *source, enum form form, const void *native, REFIID iid,
            void **made)
{
    return source->library ? load(source->library, source->name, form, native, iid, made)
                           : create(source->device, form, native, iid, made);
}

struct recipe *
recipe_new(enum form form, const void *native)
{
    struct recipe *recipe = calloc(1, sizeof *recipe);

    if (!recipe || !description_copy(&recipe->description, form, native)) {
        recipe_free(recipe);
        return NULL;
    }
    if (recipe->description.root) {
        const struct root_notes *root = root_notes_of(*recipe->description.root);

        recipe->plain_root = kept_hold(root->plain);
        recipe->root_nodes = root->nodes;
    }
    return recipe;
}

bool
recipe_make_lasting(struct recipe *recipe, struct kept *const shaders[SLOT_COUNT])
{
    struct description *description = &recipe->description;

    if (description->cache)
        *description->cache = (D3D12_CACHED_PIPELINE_STATE){0};
    for (size_t slot = 0; slot < SLOT_COUNT; slot++) {
        recipe->shaders[slot] = kept_hold(shaders[slot]);
        if (shaders[slot])
            description->slots[slot]->pShaderBytecode = shaders[slot]->bytes;
    }
    return description_own_arrays(description);
}

HRESULT
recipe_make_twin(const struct recipe *recipe, const struct source *source, REFIID iid, void **made)
{
    const struct kept *plain = recipe->plain_root;
    D3D12_PIPELINE_STATE_STREAM_DESC stream;
    struct description twin;
    void *root = NULL;
    HRESULT result = description_copy_again(&twin, &recipe->description) ? S_OK : E_OUTOFMEMORY;

    if (SUCCEEDED(result) && plain) {
        result = COM_REAL(source->device, CreateRootSignature)(source->device, recipe->root_nodes,
                                                               plain->bytes, plain->size,
                                                               &IID_ID3D12RootSignature, &root);
        *twin.root = root;
    }
    if (SUCCEEDED(result))
        result = source_make(source, twin.form, description_native(&twin, &stream), iid, made);
    com_release(root);
    description_release(&twin);
    return result;
}

void
recipe_free(struct recipe *recipe)
{
    if (!recipe)
        return;
    description_release(&recipe->description);
    kept_release(recipe->plain_root);
    for (size_t slot = 0; slot < SLOT_COUNT; slot++)
        kept_release(recipe->shaders[slot]);
    free(recipe);
}
