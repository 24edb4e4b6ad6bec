/* From a shader back to a container. */
#include "instr/bitcode/bitcode.h"
#include "instr/container/checksum.h"
#include "instr/dxil/requirements.h"
#include "instr/dxil/runtime_data.h"
#include "instr/dxil/signature.h"

struct dxbc
dxil_derive_parts(struct dxil_shader *shader)
{
    struct context *cx = shader->cx;
    uint8_t *features = cx_array(cx, uint8_t, sizeof(uint64_t));
    struct dxbc derived = {0};

    store_le64(features, dxil_features(shader->flags));
    dxbc_set(cx, &derived, PART_FEATURES, (struct span){features, sizeof(uint64_t)});
    if (shader->stage == STAGE_LIBRARY) {
        dxbc_set(cx, &derived, PART_RUNTIME_DATA, dxil_runtime_data_part(shader));
        return derived;
    }
    dxbc_set(cx, &derived, PART_INPUTS, dxil_signature_part(shader, DXIL_INPUTS));
    dxbc_set(cx, &derived, PART_OUTPUTS, dxil_signature_part(shader, DXIL_OUTPUTS));
    if (dxil_signature(shader, shader->entries.items, DXIL_PATCH_CONSTANTS).elements.count)
        dxbc_set(cx, &derived, PART_PATCH_CONSTANTS,
                 dxil_signature_part(shader, DXIL_PATCH_CONSTANTS));
    dxbc_set(cx, &derived, PART_PIPELINE_STATE, dxil_pipeline_state_part(shader));
    return derived;
}

struct span
dxil_hash_part(struct context *cx, struct span bitcode)
{
    uint8_t *part = cx_array(cx, uint8_t, 4 + DIGEST_BYTES);

    dxbc_md5(bitcode, part + 4);
    return (struct span){part, 4 + DIGEST_BYTES};
}

bool
dxil_remove_unused_declarations(struct dxil_shader *shader)
{
    bool *keep = cx_array(shader->cx, bool, ir_index_functions(shader->module)), all = true;

    ir_for_functions (function, shader->module) {
        keep[function->index] |= function->entry != NULL;
        ir_for_instrs (instr, function) {
            if (instr->op == IR_CALL)
                keep[instr->function->index] = true;
        }
    }
    ir_for_functions (function, shader->module)
        all &= keep[function->index];
    if (!all)
        dxil_keep_functions(shader, keep);
    return !all;
}

static struct span
program_part(const struct dxil_shader *shader, struct span bitcode)
{
    enum { HEADER_WORDS = 6, BITCODE_OFFSET = 16 };
    const uint8_t *old = dxbc_find(&shader->container, PART_PROGRAM).bytes;
    blob part = {0};

    blob_add_words(shader->cx, &part,
                   WORDS(load_le32(old), HEADER_WORDS + (uint32_t)bitcode.size / 4, PART_PROGRAM,
                         load_le32(old + 12), BITCODE_OFFSET, (uint32_t)bitcode.size));
    blob_add(shader->cx, &part, bitcode);
    return blob_span(&part);
}

struct span
dxil_write(struct dxil_shader *shader)
{
    static const uint32_t stale[] = {PART_REFLECTION, PART_DEBUG_PROGRAM, PART_DEBUG_NAME,
                                     PART_DEBUG_INFO, PART_SOURCE};
    struct context *cx = shader->cx;
    struct ir_module *module = shader->module;
    struct dxbc *container = &shader->container;

    ir_verify(module, PIXLOG_BUG);
    dxil_remove_unused_declarations(shader);

    uint64_t flags = dxil_module_flags(shader);

    if (flags != shader->flags)
        dxil_set_property(shader, shader->entries.items, PROPERTY_FLAGS,
                          ir_md_number(module, module->i64, flags));
    shader->flags = flags;

    struct dxbc derived = dxil_derive_parts(shader);
    struct span bitcode = bitcode_write(module);

    vec_for (const struct dxbc_part, part, &derived.parts)
        dxbc_set(cx, container, part->tag, part->data);
    if (shader->validator >= VALIDATOR(5))
        dxbc_set(cx, container, PART_HASH, dxil_hash_part(cx, bitcode));
    dxbc_set(cx, container, PART_PROGRAM, program_part(shader, bitcode));
    for (size_t i = 0; shader->modified && i < COUNT_OF(stale); i++)
        dxbc_remove(container, stale[i]);
    return dxbc_write(cx, container);
}

struct span
dxil_write_root_signatures(struct dxil_shader *shader)
{
    if (shader->subobjects.count)
        dxbc_set(shader->cx, &shader->container, PART_RUNTIME_DATA, dxil_runtime_data_part(shader));
    return dxbc_write(shader->cx, &shader->container);
}
