#include "instr/spirv/writer.h"

enum { MAX_BOUND = 0x3FFFFF, MAX_INSTR_WORDS = 0xFFFF, MAX_KEY_WORDS = 8 };

static void
add_words(struct context *cx, spv_words *to, const uint32_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        vec_push(cx, to, words[i]);
}

static void
begin_instr(struct context *cx, spv_words *to, SpvOp op, size_t operand_count)
{
    if (operand_count >= MAX_INSTR_WORDS)
        cx_fail(cx, UNSUPPORTED, "would need an instruction that is longer than SPIR-V allows");
    vec_push(cx, to, (uint32_t)(operand_count + 1) << SpvWordCountShift | op);
}

/* Its number is the ID of what has this opcode, type and operands, or 0. */
static struct map_entry *
declaration(struct spv_writer *w, SpvOp op, uint32_t type, const uint32_t *operands, size_t count)
{
    uint32_t key[MAX_KEY_WORDS] = {op, type};

    for (size_t i = 0; i < count; i++)
        key[2 + i] = operands[i];
    return cx_map_entry(w->cx, &w->declared,
                        (struct span){(const uint8_t *)key, (2 + count) * sizeof *key});
}

struct spv_writer *
spv_writer_create(const struct spv_module *module)
{
    struct spv_writer *w = cx_new(module->cx, struct spv_writer);

    w->module = module;
    w->cx = module->cx;
    w->version = module->version;
    w->bound = module->bound;
    w->interfaces = cx_array(w->cx, spv_words, module->entries.count);

    /* These may be declared only once.  Other types may have decorations, so they are not shared.
     */
    spv_for_globals (instr, module) {
        if (instr->op >= SpvOpTypeVoid && instr->op <= SpvOpTypeVector &&
            instr->count <= MAX_KEY_WORDS)
            declaration(w, instr->op, 0, instr->words + 2, instr->count - 2)->number =
                instr->result;
    }
    return w;
}

uint32_t
spv_new_id(struct spv_writer *w)
{
    if (w->bound >= MAX_BOUND)
        cx_fail(w->cx, UNSUPPORTED, "would need more IDs than SPIR-V allows");
    return w->bound++;
}

void
spv_put(struct spv_writer *w, enum spv_section section, SpvOp op, const uint32_t *operands,
        size_t count)
{
    begin_instr(w->cx, &w->sections[section], op, count);
    add_words(w->cx, &w->sections[section], operands, count);
}

void
spv_put_string(struct spv_writer *w, enum spv_section section, SpvOp op, const char *string)
{
    size_t length = strlen(string), count = length / sizeof(uint32_t) + 1;
    uint32_t *words = cx_array(w->cx, uint32_t, count);

    for (size_t i = 0; i < length; i++)
        words[i / sizeof *words] |= (uint32_t)(uint8_t)string[i] << 8 * (i % sizeof *words);
    spv_put(w, section, op, words, count);
}

static uint32_t
put_result(struct spv_writer *w, enum spv_section section, SpvOp op, uint32_t type,
           const uint32_t *operands, size_t count)
{
    spv_words *to = &w->sections[section];
    uint32_t id = spv_new_id(w);

    begin_instr(w->cx, to, op, (type ? 2 : 1) + count);
    if (type)
        vec_push(w->cx, to, type);
    vec_push(w->cx, to, id);
    add_words(w->cx, to, operands, count);
    return id;
}

void
spv_copy(struct spv_writer *w, const struct spv_instr *instr)
{
    add_words(w->cx, &w->sections[SPV_CODE], instr->words, instr->count);
}

uint32_t
spv_copy_anew(struct spv_writer *w, const struct spv_instr *instr)
{
    return spv_op(w, instr->op, instr->type, instr->words + 3, instr->count - 3);
}

uint32_t
spv_op(struct spv_writer *w, SpvOp op, uint32_t type, const uint32_t *operands, size_t count)
{
    return put_result(w, SPV_CODE, op, type, operands, count);
}

void
spv_need_capability(struct spv_writer *w, SpvCapability capability)
{
    if (declaration(w, SpvOpCapability, capability, NULL, 0)->is_new &&
        !spv_has_capability(w->module, capability))
        spv_put(w, SPV_CAPABILITIES, SpvOpCapability, WORDS(capability));
}

void
spv_need_extension(struct spv_writer *w, const char *name)
{
    if (cx_map_entry(w->cx, &w->declared, string_span(name))->is_new &&
        !spv_has_extension(w->module, name))
        spv_put_string(w, SPV_EXTENSIONS, SpvOpExtension, name);
}

uint32_t
spv_value(struct spv_writer *w, SpvOp op, uint32_t type, const uint32_t *operands, size_t count)
{
    struct map_entry *known = declaration(w, op, type, operands, count);

    if (known->is_new)
        known->number = put_result(w, SPV_GLOBALS, op, type, operands, count);
    return (uint32_t)known->number;
}

uint32_t
spv_type(struct spv_writer *w, SpvOp op, const uint32_t *operands, size_t count)
{
    return spv_value(w, op, 0, operands, count);
}

uint32_t
spv_add_struct(struct spv_writer *w, uint32_t member)
{
    return put_result(w, SPV_GLOBALS, SpvOpTypeStruct, 0, &member, 1);
}

uint32_t
spv_bool_type(struct spv_writer *w)
{
    return spv_type(w, SpvOpTypeBool, NULL, 0);
}

uint32_t
spv_uint_type(struct spv_writer *w)
{
    return spv_type(w, SpvOpTypeInt, WORDS(32, false));
}

uint32_t
spv_float_type(struct spv_writer *w)
{
    return spv_type(w, SpvOpTypeFloat, WORDS(32));
}

uint32_t
spv_vector_type(struct spv_writer *w, uint32_t element, uint32_t count)
{
    return count == 1 ? element : spv_type(w, SpvOpTypeVector, WORDS(element, count));
}

uint32_t
spv_pointer_type(struct spv_writer *w, SpvStorageClass storage, uint32_t pointee)
{
    return spv_type(w, SpvOpTypePointer, WORDS(storage, pointee));
}

uint32_t
spv_uint(struct spv_writer *w, uint32_t value)
{
    return spv_value(w, SpvOpConstant, spv_uint_type(w), &value, 1);
}

uint32_t
spv_add_variable(struct spv_writer *w, SpvStorageClass storage, uint32_t type)
{
    uint32_t zeros =
        storage == SpvStorageClassPrivate ? spv_value(w, SpvOpConstantNull, type, NULL, 0) : 0;
    const uint32_t operands[] = {storage, zeros};

    return put_result(w, SPV_GLOBALS, SpvOpVariable, spv_pointer_type(w, storage, type), operands,
                      zeros ? 2 : 1);
}

void
spv_add_to_interface(struct spv_writer *w, const struct spv_entry *entry, uint32_t variable)
{
    vec_push(w->cx, &w->interfaces[entry - w->module->entries.items], variable);
}

/* The first section that must follow the instruction.  One that is unknown is taken for a global.
 */
static enum spv_section
section_after(const struct spv_instr *instr)
{
    switch (instr->op) {
    case SpvOpCapability: return SPV_CAPABILITIES;
    case SpvOpExtension: return SPV_EXTENSIONS;
    case SpvOpExtInstImport:
    case SpvOpMemoryModel:
    case SpvOpSamplerImageAddressingModeNV:
    case SpvOpEntryPoint:
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId: return SPV_MODES;
    case SpvOpString:
    case SpvOpSource:
    case SpvOpSourceContinued:
    case SpvOpSourceExtension: return SPV_SOURCES;
    case SpvOpName:
    case SpvOpMemberName:
    case SpvOpModuleProcessed:
    case SpvOpDecorate:
    case SpvOpMemberDecorate: return SPV_DECORATIONS;
    default: return SPV_GLOBALS;
    }
}

static void
write_original(const struct spv_writer *w, const struct spv_instr *instr, size_t *entries,
               spv_words *out)
{
    const spv_words *more = instr->op == SpvOpEntryPoint ? &w->interfaces[(*entries)++] : NULL;

    begin_instr(w->cx, out, instr->op, instr->count - 1 + (more ? more->count : 0));
    add_words(w->cx, out, instr->words + 1, instr->count - 1);
    if (more)
        add_words(w->cx, out, more->items, more->count);
    if (instr->op == SpvOpMemoryModel && w->uses_addresses) {
        spv_word(w->module, instr, 1);
        out->items[out->count - instr->count + 1] = SpvAddressingModelPhysicalStorageBuffer64;
    }
}

struct span
spv_write(struct spv_writer *w)
{
    const struct spv_module *module = w->module;
    const struct spv_instr *ends[SPV_SECTIONS], *next = module->instrs;
    spv_words out = {0};
    blob bytes = {0};
    size_t entries = 0;

    for (enum spv_section section = 0; section < SPV_SECTIONS; section++)
        ends[section] = module->instrs;
    spv_for_globals (instr, module)
        ends[section_after(instr)] = instr + 1;
    add_words(w->cx, &out, module->words, SPV_HEADER_WORDS);
    out.items[SPV_VERSION_WORD] = w->version;
    out.items[SPV_BOUND_WORD] = w->bound;
    for (enum spv_section section = 0; section < SPV_SECTIONS; section++) {
        for (; next < ends[section]; next++)
            write_original(w, next, &entries, &out);
        add_words(w->cx, &out, w->sections[section].items, w->sections[section].count);
    }
    blob_add_words(w->cx, &bytes, out.items, out.count);
    return blob_span(&bytes);
}
