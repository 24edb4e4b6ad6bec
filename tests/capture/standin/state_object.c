/* Ray tracing pipelines and collections.  An association of a local root signature is
 * taken for all exports. */
#include "tests/capture/standin/shader.h"

#define KIND(name) D3D12_STATE_SUBOBJECT_TYPE_##name

struct building {
    struct state_object *object;
    const D3D12_STATE_OBJECT_DESC *desc;
};

const struct export *
state_object_export(const struct state_object *object, struct name name)
{
    for (size_t i = 0; i < object->count; i++) {
        if (strcmp(object->exports[i].name.text, name.text) == 0)
            return &object->exports[i];
    }
    return NULL;
}

static void
add_export(struct state_object *object, struct export export)
{
    demand(!state_object_export(object, export.name), "%s is exported twice", export.name.text);
    if (export.library.size)
        export.library.bytes = duplicate(export.library.bytes, export.library.size);
    *APPEND(object->exports, object->count) = export;
}

static void
add_exports_of(struct state_object *object, const void *other)
{
    const struct state_object *from = object_as(other, &state_object_class);

    for (size_t i = 0; i < from->count; i++)
        add_export(object, from->exports[i]);
}

/* Of a subobject that is a global or a local root signature. */
static const struct layout *
layout_of(const D3D12_STATE_SUBOBJECT *subobject)
{
    return &((struct root *)object_as(*(void *const *)subobject->pDesc, &root_class))->layout;
}

/* One that is associated with the export; or else the description's only one; or else NULL. */
static const struct layout *
described_layout(const D3D12_STATE_OBJECT_DESC *desc, struct name name)
{
    const D3D12_STATE_SUBOBJECT *end = desc->pSubobjects + desc->NumSubobjects;
    const struct layout *any = NULL;
    bool is_ambiguous = false;

    for (const D3D12_STATE_SUBOBJECT *part = desc->pSubobjects; part < end; part++) {
        const D3D12_SUBOBJECT_TO_EXPORTS_ASSOCIATION *association = part->pDesc;

        if (part->Type == KIND(GLOBAL_ROOT_SIGNATURE)) {
            is_ambiguous |= any && any != layout_of(part);
            any = layout_of(part);
        }
        if (part->Type != KIND(SUBOBJECT_TO_EXPORTS_ASSOCIATION))
            continue;

        const D3D12_STATE_SUBOBJECT *target = association->pSubobjectToAssociate;

        demand(target >= desc->pSubobjects && target < end,
               "an association names a subobject outside its description");
        for (UINT i = 0; target->Type == KIND(GLOBAL_ROOT_SIGNATURE) && i < association->NumExports;
             i++) {
            if (strcmp(narrow(association->pExports[i]).text, name.text) == 0)
                return layout_of(target);
        }
    }
    demand(!is_ambiguous, "%s has two global root signatures", name.text);
    return any;
}

static void
add_new_export(struct state_object *object, struct export export)
{
    static _Atomic unsigned serial;

    snprintf(export.identifier, sizeof export.identifier, "shader %u", serial++);
    add_export(object, export);
}

static void
compile_export(const struct building *building, const struct dxil_shader *shader,
               struct name function, struct name name)
{
    const struct layout *described = described_layout(building->desc, name);
    struct export export = {.name = name, .function = function, .library = shader->container.file};

    vec_for (const struct dxil_subobject, subobject, &shader->subobjects) {
        if (subobject->kind == SUBOBJECT_GLOBAL_ROOT)
            layout_read(shader->cx, subobject->root_signature, &export.layout);
    }
    if (described)
        export.layout = *described;
    for (UINT i = 0; i < building->desc->NumSubobjects; i++) {
        if (building->desc->pSubobjects[i].Type == KIND(LOCAL_ROOT_SIGNATURE))
            export.local = *layout_of(&building->desc->pSubobjects[i]);
    }
    shader_check_layout(shader, &export.layout, &export.local);
    export.stack_bytes = 64 * (1 + shader->resources[CLASS_UAV].count);
    add_new_export(building->object, export);
}

static void
add_hit_group(struct state_object *object, const D3D12_HIT_GROUP_DESC *group)
{
    add_new_export(object, (struct export){.name = narrow(group->HitGroupExport),
                                           .closest_hit = narrow(group->ClosestHitShaderImport),
                                           .any_hit = narrow(group->AnyHitShaderImport)});
}

static void
add_library(struct context *cx, const struct building *building,
            const D3D12_DXIL_LIBRARY_DESC *library)
{
    const struct dxil_shader *shader =
        shader_compile(cx, (struct span){library->DXILLibrary.pShaderBytecode,
                                         library->DXILLibrary.BytecodeLength});

    for (UINT i = 0; i < library->NumExports; i++) {
        const D3D12_EXPORT_DESC *export = &library->pExports[i];

        compile_export(building, shader,
                       narrow(export->ExportToRename ? export->ExportToRename : export->Name),
                       narrow(export->Name));
    }
    vec_for (const struct dxil_entry, entry, &shader->entries) {
        if (!library->NumExports && entry->function)
            compile_export(building, shader, entry_name(entry), entry_name(entry));
    }
}

static void
build(struct context *cx, void *data)
{
    const struct building *building = data;

    for (UINT i = 0; i < building->desc->NumSubobjects; i++) {
        const D3D12_STATE_SUBOBJECT *part = &building->desc->pSubobjects[i];

        if (part->Type == KIND(DXIL_LIBRARY))
            add_library(cx, building, part->pDesc);
        if (part->Type == KIND(HIT_GROUP))
            add_hit_group(building->object, part->pDesc);
        if (part->Type == KIND(EXISTING_COLLECTION))
            add_exports_of(
                building->object,
                ((const D3D12_EXISTING_COLLECTION_DESC *)part->pDesc)->pExistingCollection);
        if (part->Type == KIND(LOCAL_ROOT_SIGNATURE))
            demand(layout_of(part)->flags & D3D12_ROOT_SIGNATURE_FLAG_LOCAL_ROOT_SIGNATURE,
                   "a global root signature was given as a local one");
    }
}

static const void *
get_identifier(struct facet *properties, const WCHAR *name)
{
    const struct export *export =
        state_object_export((struct state_object *)properties->owner, narrow(name));

    return export ? export->identifier : NULL;
}

static UINT64
get_stack_size(struct facet *properties)
{
    return ((struct state_object *)properties->owner)->stack_bytes;
}

static void
set_stack_size(struct facet *properties, UINT64 size)
{
    if (size < UINT32_MAX)
        ((struct state_object *)properties->owner)->stack_bytes = size;
}

/* Enough for any two shaders. */
static uint64_t
default_stack_size(const struct state_object *object)
{
    uint64_t most = 0;

    for (size_t i = 0; i < object->count; i++)
        most = object->exports[i].stack_bytes > most ? object->exports[i].stack_bytes : most;
    return 2 * most;
}

static void
destroy(void *self)
{
    struct state_object *object = self;

    lock();
    for (size_t i = 0; i < object->count; i++)
        free((void *)object->exports[i].library.bytes);
    free(object->exports);
    unlock();
}

static ID3D12StateObjectVtbl methods = {AS_CHILD};
static ID3D12StateObjectPropertiesVtbl properties_methods = {
    AS_FACET, METHOD(GetShaderIdentifier, get_identifier),
    METHOD(GetPipelineStackSize, get_stack_size), METHOD(SetPipelineStackSize, set_stack_size)};

const struct class state_object_class = {CLASS("state object", struct state_object, methods),
                                         {CHILD_IIDS, &IID_ID3D12Pageable, &IID_ID3D12StateObject},
                                         destroy};

HRESULT
add_to_state_object(void *device, const D3D12_STATE_OBJECT_DESC *desc, void *base, REFIID iid,
                    void **out)
{
    struct state_object *object = object_new(&state_object_class, device);

    object->object.facets[0] =
        (struct facet){&properties_methods, &IID_ID3D12StateObjectProperties, &object->object};
    if (base)
        add_exports_of(object, base);
    if (with_context(build, &(struct building){object, desc})) {
        object->stack_bytes =
            base ? ((struct state_object *)base)->stack_bytes : default_stack_size(object);
        return object_return(object, iid, out);
    }
    object_release(&object->object);
    return E_INVALIDARG;
}

HRESULT
create_state_object(void *device, const D3D12_STATE_OBJECT_DESC *desc, REFIID iid, void **out)
{
    return add_to_state_object(device, desc, NULL, iid, out);
}
