/* A copy of a pipeline's description, in any of its three forms, with its parts found. */
#ifndef PIXLOG_HOOK_DESCRIPTION_H
#define PIXLOG_HOOK_DESCRIPTION_H

#include <stdbool.h>

#include "instr/capture/d3d12/com.h"

enum form { FORM_COMPUTE, FORM_GRAPHICS, FORM_STREAM };

/* In the order that they run.  A serialized root signature is found as a shader is. */
enum slot {
    SLOT_ROOT,
    SLOT_CS,
    SLOT_AS,
    SLOT_MS,
    SLOT_VS,
    SLOT_HS,
    SLOT_DS,
    SLOT_GS,
    SLOT_PS,
    SLOT_COUNT
};

struct description {
    enum form form;
    void *bytes;
    size_t size;
    bool is_whole; /* or else a stream has a subobject of unknown size, which hides the rest */

    /* Into `bytes`; NULL for what it lacks. */
    ID3D12RootSignature **root;
    D3D12_SHADER_BYTECODE *slots[SLOT_COUNT];
    D3D12_CACHED_PIPELINE_STATE *cache;
    const D3D12_BLEND_DESC *blend;
    const DXGI_SAMPLE_DESC *samples;
    D3D12_INPUT_LAYOUT_DESC *inputs;
    D3D12_STREAM_OUTPUT_DESC *outputs;
    D3D12_VIEW_INSTANCING_DESC *views;

    struct owned_array *arrays;
};

/* `original` is Direct3D's struct for that form.  The copy still points to what that does.  These
 * return false without memory; release the description either way. */
bool description_copy(struct description *copy, enum form form, const void *original);
bool description_copy_again(struct description *copy, const struct description *from);

/* Copies the arrays and names that it points to: all but its shaders, signature and cache. */
bool description_own_arrays(struct description *description);

void description_release(struct description *description);

/* Direct3D's struct for the form, which for a stream is made in `stream`. */
const void *description_native(const struct description *description,
                               D3D12_PIPELINE_STATE_STREAM_DESC *stream);

#endif
