#include "instr/capture/d3d12/hook/commands/root_binder.h"

#include <stdlib.h>

#include "instr/api.h"
#include "instr/capture/d3d12/hook/com/attached.h"
#include "instr/capture/d3d12/hook/com/intercept.h"
#include "instr/capture/d3d12/hook/commands/descriptors.h"
#include "instr/capture/d3d12/hook/pipelines/root_signatures.h"
#include "instr/capture/hook/settings.h"
#include "instr/capture/scene/builds.h"
#include "instr/container/container.h"
#include "instr/container/root_signature.h"

#define REGISTER "t%u,space%u"

/* A root SRV, or a table's range of SRVs. */
struct registers {
    uint32_t parameter, space, first, count;
    uint32_t offset; /* in its table */
    uint32_t visibility;
};

struct root_layout {
    size_t count;
    struct registers items[];
};

struct layout_request {
    const struct kept *plain;
    struct root_layout *layout;
};

static void
read_layout(struct context *cx, void *data)
{
    struct layout_request *request = data;
    struct dxbc container =
        dxbc_read(cx, (struct span){request->plain->bytes, request->plain->size});
    struct root_signature signature =
        root_signature_read(cx, dxbc_find(&container, PART_ROOT_SIGNATURE));
    VEC(struct registers) found = {0};

    for (uint32_t index = 0; index < signature.parameters.count; index++) {
        const struct root_parameter *parameter = &signature.parameters.items[index];
        size_t count = root_binding_count(&signature, parameter);
        uint32_t offset = 0;

        for (size_t i = 0; i < count; i++) {
            struct root_binding range = root_binding_at(&signature, parameter, i);

            if (range.offset != D3D12_DESCRIPTOR_RANGE_OFFSET_APPEND)
                offset = range.offset;
            if (range.letter == 't')
                vec_push(cx, &found,
                         ((struct registers){index, range.space, range.first, range.count, offset,
                                             parameter->visibility}));
            offset += range.count;
        }
    }
    request->layout = malloc(sizeof *request->layout + found.count * sizeof *found.items);
    if (!request->layout)
        return;
    request->layout->count = found.count;
    for (size_t i = 0; i < found.count; i++)
        request->layout->items[i] = found.items[i];
}

static const struct root_layout *
layout_of(ID3D12RootSignature *signature)
{
    static const struct attached_kind layout_kind = {free};
    const struct root_layout *layout = attached(signature, &layout_kind);

    if (layout)
        return layout;

    struct layout_request request = {root_notes_of(signature)->plain, NULL};
    struct pixlog_result result;

    if (request.plain)
        api_run(read_layout, &request, request.plain->size, 0, &result);
    return request.layout ? attach(signature, &layout_kind, request.layout) : NULL;
}

/* The objects live for as long as the list can be submitted. */
struct root_binder {
    struct binder binder;
    enum bind_point point;
    bool is_for_pixels; /* another stage may then have something else in the same register */
    ID3D12DescriptorHeap *heaps[2];
    struct arguments arguments;
};

/* Those from `offset` on.  Without `registers` they are named by their places in the heap. */
static void
read_descriptors(const struct heap_layout *heap, uint64_t offset, uint64_t bytes,
                 const struct registers *registers, struct bindings *bindings)
{
    struct structure_view view;

    if (offset >= heap->bytes)
        return;

    size_t start = heap->cpu_start + (size_t)offset;
    size_t end = start + (size_t)(bytes < heap->bytes - offset ? bytes : heap->bytes - offset);

    for (size_t at = start; (view = descriptors_find(at, end)).handle; at = view.handle + 1) {
        unsigned index = (unsigned)((view.handle - start) / heap->increment);

        if (registers)
            bindings_add(bindings, view.address, REGISTER, registers->first + index,
                         registers->space);
        else
            bindings_add(bindings, view.address, "heap[%u]", index);
    }
}

static void
read_registers(const struct heap_layout *heap, const struct registers *registers,
               const struct argument *argument, struct bindings *bindings)
{
    if (argument->type == D3D12_ROOT_PARAMETER_TYPE_DESCRIPTOR_TABLE)
        read_descriptors(
            heap, argument->value - heap->gpu_start + (uint64_t)registers->offset * heap->increment,
            (uint64_t)registers->count * heap->increment, registers, bindings);
    else if (argument->value % STRUCTURE_ALIGNMENT == 0 || argument->value == ADDRESS_UNKNOWN)
        bindings_add(bindings, argument->value, REGISTER, registers->first, registers->space);
}

static void
read_bindings(const struct binder *binder, struct bindings *bindings)
{
    const struct root_binder *own = (const struct root_binder *)binder;
    const struct root_layout *layout = layout_of(own->arguments.signature);
    struct heap_layout heap = descriptors_describe_heap(own->heaps[0]);

    if (!heap.bytes)
        heap = descriptors_describe_heap(own->heaps[1]);
    for (size_t i = 0; layout && i < layout->count; i++) {
        const struct argument *argument =
            arguments_find(&own->arguments, layout->items[i].parameter);
        uint32_t stage = layout->items[i].visibility;

        if (argument && (!own->is_for_pixels || stage == D3D12_SHADER_VISIBILITY_ALL ||
                         stage == D3D12_SHADER_VISIBILITY_PIXEL))
            read_registers(&heap, &layout->items[i], argument, bindings);
    }
    if (root_notes_of(own->arguments.signature)->summary.flags &
        D3D12_ROOT_SIGNATURE_FLAG_CBV_SRV_UAV_HEAP_DIRECTLY_INDEXED)
        read_descriptors(&heap, 0, heap.bytes, NULL, bindings);
}

static void
destroy_binder(struct binder *binder)
{
    free(binder);
}

struct binder *
root_binder_create(const struct recording *recording, enum bind_point point, bool is_for_pixels)
{
    struct root_binder *own = hook_settings()->scene ? malloc(sizeof *own) : NULL;

    if (!own)
        return NULL;
    *own = (struct root_binder){{1, read_bindings, destroy_binder},
                                point,
                                is_for_pixels,
                                {recording->heaps[0], recording->heaps[1]},
                                recording->arguments[point]};
    return &own->binder;
}

struct binder *
root_binder_inherit(const struct binder *in_bundle, const struct recording *caller)
{
    const struct root_binder *inner = (const struct root_binder *)in_bundle;
    struct binder *binder =
        inner ? root_binder_create(caller, inner->point, inner->is_for_pixels) : NULL;

    if (binder)
        arguments_follow(&((struct root_binder *)binder)->arguments, &inner->arguments);
    return binder;
}
