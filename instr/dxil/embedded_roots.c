#include "instr/dxil/embedded_roots.h"

struct extension {
    struct dxil_shader *shader;
    const struct root_uavs *uavs;
    bool is_needed, any_grew;
};

uint32_t
root_flag_denying(enum dxil_stage stage)
{
    static const uint32_t denials[STAGE_COUNT] = {
        [STAGE_VERTEX] = 0x2,    [STAGE_HULL] = 0x4,   [STAGE_DOMAIN] = 0x8,
        [STAGE_GEOMETRY] = 0x10, [STAGE_PIXEL] = 0x20, [STAGE_AMPLIFICATION] = 0x100,
        [STAGE_MESH] = 0x200};

    return denials[stage];
}

static bool
is_denied(const struct dxil_shader *shader, const struct dxil_entry *entry, uint32_t flags)
{
    return flags & root_flag_denying(entry->stage) &&
           (entry->uses_tools_buffer || shader->entries.items[0].uses_tools_buffer);
}

/* Returns whether it replaced `bytes`. */
static bool
extend(struct extension *extension, struct span *bytes, const struct dxil_entry *entry,
       const char *name)
{
    struct context *cx = extension->shader->cx;
    struct root_signature signature = root_signature_read(cx, *bytes);
    size_t before = signature.parameters.count;

    if (is_denied(extension->shader, entry, signature.flags))
        cx_fail(cx, CONFLICT, "%s denies this stage (%s) its parameters; remove that DENY flag",
                name, dxil_stage_name(entry->stage));

    const char *obstacle = root_signature_add_uavs(cx, &signature, extension->uavs, name);

    if (obstacle && extension->is_needed)
        cx_fail(cx, CONFLICT, "%s", obstacle);
    if (obstacle || signature.parameters.count == before)
        return false;
    *bytes = root_signature_write(cx, &signature);
    extension->any_grew = true;
    return true;
}

/* An entry point in a library keeps its [RootSignature] as an array of bytes. */
static void
extend_entry(struct extension *extension, struct dxil_entry *entry)
{
    struct dxil_shader *shader = extension->shader;
    struct ir_module *module = shader->module;
    const struct ir_md *node = dxil_property(shader, entry, PROPERTY_ROOT_SIGNATURE);
    size_t count = 0;
    const uint32_t *elements = node ? ir_md_words_at(module, node, 0, &count) : NULL;
    uint8_t *bytes = cx_array(shader->cx, uint8_t, count);
    struct span signature = {bytes, count};

    for (size_t i = 0; i < count; i++)
        bytes[i] = (uint8_t)elements[i];
    if (!count || !extend(extension, &signature, entry, "an entry point's root signature"))
        return;

    struct ir_value array = {
        .op = IR_DATA,
        .type = ir_type_of(module, IR_ARRAY, (uint32_t)signature.size, module->i8),
        .literals = cx_array(shader->cx, uint64_t, signature.size),
        .literal_count = signature.size,
    };

    for (size_t i = 0; i < signature.size; i++)
        array.literals[i] = signature.bytes[i];
    dxil_set_property(shader, entry, PROPERTY_ROOT_SIGNATURE,
                      ir_md_with(module, node, 0, ir_md_value(module, ir_constant(module, array))));
}

bool
dxil_extend_root_signatures(struct dxil_shader *shader, const struct root_uavs *uavs)
{
    struct extension extension = {.shader = shader, .uavs = uavs};
    struct span own = dxbc_find(&shader->container, PART_ROOT_SIGNATURE);
    const struct dxil_entry *first = shader->entries.items;

    vec_for (const struct dxil_entry, entry, &shader->entries)
        extension.is_needed |= entry->uses_tools_buffer;
    if (own.bytes && extend(&extension, &own, first, "the root signature"))
        dxbc_set(shader->cx, &shader->container, PART_ROOT_SIGNATURE, own);
    vec_for (struct dxil_entry, entry, &shader->entries)
        extend_entry(&extension, entry);
    vec_for (struct dxil_subobject, subobject, &shader->subobjects) {
        if (subobject->root_signature.bytes)
            extend(&extension, &subobject->root_signature, first,
                   cx_format(shader->cx, "the root signature %s", subobject->name));
    }
    return extension.any_grew;
}
