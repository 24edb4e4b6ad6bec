/* What the runtime checks of a shader as a pipeline is made. */
#include "tests/capture/standin/shader.h"

#include <strings.h>

#include "instr/dxil/signature.h"

static const struct {
    D3D12_SHADER_VISIBILITY visibility;
    D3D12_ROOT_SIGNATURE_FLAGS denial;
} access[STAGE_COUNT] = {
    [STAGE_VERTEX] = {D3D12_SHADER_VISIBILITY_VERTEX,
                      D3D12_ROOT_SIGNATURE_FLAG_DENY_VERTEX_SHADER_ROOT_ACCESS},
    [STAGE_MESH] = {D3D12_SHADER_VISIBILITY_MESH,
                    D3D12_ROOT_SIGNATURE_FLAG_DENY_MESH_SHADER_ROOT_ACCESS},
    [STAGE_PIXEL] = {D3D12_SHADER_VISIBILITY_PIXEL,
                     D3D12_ROOT_SIGNATURE_FLAG_DENY_PIXEL_SHADER_ROOT_ACCESS},
};

struct dxil_shader *
shader_compile(struct context *cx, struct span file)
{
    struct dxil_shader *shader = dxil_read(cx, file);

    demand(dxbc_digest_is_right(&shader->container), "a shader's checksum is wrong");
    cx_require(cx, shader->resources[CLASS_UAV].count <= setting("STANDIN_UAVS", UINT32_MAX),
               "too many UAVs");
    return shader;
}

uint32_t
parameter_of(const struct dxil_shader *shader, const struct layout *layout,
             const struct dxil_resource *resource)
{
    char letter = "tubs"[resource->class];
    const struct range *range =
        layout_find(layout, letter, resource->space, resource->first, resource_last(resource),
                    access[shader->stage].visibility);

    demand(range, "the root signature lacks a shader's %c%u of space %u", letter, resource->first,
           resource->space);
    demand(!(layout->flags & access[shader->stage].denial),
           "the root signature denies a shader its %c%u", letter, resource->first);
    return range->parameter;
}

bool
is_local(const struct layout *local, const struct dxil_resource *resource)
{
    return local &&
           layout_find(local, "tubs"[resource->class], resource -> space, resource -> first,
                       resource_last(resource), D3D12_SHADER_VISIBILITY_ALL);
}

void
shader_check_layout(const struct dxil_shader *shader, const struct layout *layout,
                    const struct layout *local)
{
    demand(!(layout->flags & D3D12_ROOT_SIGNATURE_FLAG_LOCAL_ROOT_SIGNATURE),
           "a local root signature was given as a global one");
    for (size_t class = 0; class < CLASS_COUNT; class ++) {
        vec_for (struct dxil_resource *, resource, &shader->resources[class]) {
            if (!is_local(local, *resource))
                parameter_of(shader, layout, *resource);
        }
    }
}

/* Each input must be in the row and columns where the stage before puts it. */
void
shader_check_linkage(const struct dxil_shader *before, const struct dxil_shader *pixel)
{
    struct context *cx = pixel->cx;
    struct span outputs = dxbc_find(&before->container, PART_OUTPUTS);
    struct span inputs = dxbc_find(&pixel->container, PART_INPUTS);

    for (size_t i = 0; i < dxil_part_row_count(cx, inputs); i++) {
        struct dxil_part_row input = dxil_part_row_at(cx, inputs, i);
        bool is_linked = strcasecmp(input.name, "SV_SampleIndex") == 0;

        for (size_t k = 0; k < dxil_part_row_count(cx, outputs); k++) {
            struct dxil_part_row output = dxil_part_row_at(cx, outputs, k);

            is_linked |= strcasecmp(input.name, output.name) == 0 && input.index == output.index &&
                         input.row == output.row && !(input.columns & ~output.columns);
        }
        demand(is_linked, "the stage before a pixel shader has no %s in row %u", input.name,
               input.row);
    }
}

/* In a library, that of Name is "\1?Name@@...". */
struct name
entry_name(const struct dxil_entry *entry)
{
    const char *start = entry->name + strspn(entry->name, "\1?");
    struct name name = {{0}};

    snprintf(name.text, sizeof name.text, "%.*s", (int)strcspn(start, "@"), start);
    return name;
}
