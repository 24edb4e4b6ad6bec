/* Command signatures: a draw, a dispatch or rays, perhaps after one root constant or SRV. */
#include "tests/capture/standin/commands.h"

struct signature {
    struct object object;
    UINT stride;
    bool draws;
    command_runner *launch;
    const void *root; /* if it sets the argument */
    D3D12_INDIRECT_ARGUMENT_DESC argument;
};

static ID3D12CommandSignatureVtbl methods = {AS_CHILD};

static const struct class signature_class = {
    CLASS("command signature", struct signature, methods),
    {CHILD_IIDS, &IID_ID3D12Pageable, &IID_ID3D12CommandSignature}};

HRESULT
create_signature(void *device, const D3D12_COMMAND_SIGNATURE_DESC *desc, void *root, REFIID iid,
                 void **out)
{
    struct signature *signature = object_new(&signature_class, device);
    const D3D12_INDIRECT_ARGUMENT_DESC *last = &desc->pArgumentDescs[desc->NumArgumentDescs - 1];

    demand(desc->NumArgumentDescs == (root ? 2 : 1),
           "a command signature needs a root signature just if it changes arguments");
    signature->stride = desc->ByteStride;
    signature->draws = last->Type == D3D12_INDIRECT_ARGUMENT_TYPE_DRAW;
    signature->launch = signature->draws ? gpu_draw
                        : last->Type == D3D12_INDIRECT_ARGUMENT_TYPE_DISPATCH_RAYS
                            ? gpu_dispatch_rays
                            : gpu_dispatch;
    signature->root = root;
    signature->argument = desc->pArgumentDescs[0];
    return object_return(signature, iid, out);
}

static void
set_constant(struct gpu *gpu, const struct signature *signature, uint32_t word)
{
    struct command command = {.point = signature->draws ? GRAPHICS : COMPUTE,
                              .numbers = {signature->argument.Constant.RootParameterIndex,
                                          signature->argument.Constant.DestOffsetIn32BitValues, 1},
                              .words = {word}};

    demand(gpu->state.bindings[command.point].root == signature->root,
           "the list's root signature is not the command signature's");
    gpu_set_constants(gpu, &command);
}

/* Returns how many words it took. */
static size_t
set_argument(struct gpu *gpu, const struct signature *signature, const uint32_t *words)
{
    if (signature->argument.Type == D3D12_INDIRECT_ARGUMENT_TYPE_CONSTANT) {
        set_constant(gpu, signature, *words);
        return 1;
    }
    gpu_set_address(
        gpu, &(struct command){
                 .point = signature->draws ? GRAPHICS : COMPUTE,
                 .numbers = {signature->argument.ShaderResourceView.RootParameterIndex,
                             D3D12_ROOT_PARAMETER_TYPE_SRV, (uint64_t)words[1] << 32 | words[0]}});
    return 2;
}

static const uint32_t *
read_words(struct gpu *gpu, const void *buffer, uint64_t offset, uint64_t size)
{
    return (const uint32_t *)gpu_access(gpu, buffer, offset, size,
                                        D3D12_RESOURCE_STATE_INDIRECT_ARGUMENT);
}

void
gpu_execute_indirect(struct gpu *gpu, const struct command *command)
{
    const struct signature *signature = object_as(command->objects[0], &signature_class);
    const void *arguments = command->objects[1], *counter = command->objects[2];
    uint64_t most = command->numbers[2];
    uint64_t count = counter ? *read_words(gpu, counter, command->numbers[1], 4) : most;

    for (uint64_t i = 0; i < count && i < most; i++) {
        const uint32_t *words = read_words(
            gpu, arguments, command->numbers[0] + i * signature->stride, signature->stride);

        if (signature->root)
            words += set_argument(gpu, signature, words);

        struct command launch = {.numbers = {words[0], words[1], words[2]}};

        if (signature->launch == gpu_dispatch_rays)
            memcpy(launch.words, words, sizeof(D3D12_DISPATCH_RAYS_DESC));
        signature->launch(gpu, &launch);
    }
    if (signature->root)
        set_argument(gpu, signature,
                     (const uint32_t[2]){0}); /* what a signature sets is cleared after it */
}
