#include "instr/spirv/module.h"

enum { NEWEST_MINOR = 6 };

#define SWAPPED_MAGIC UINT32_C(0x03022307)

extern void spv_has_result_and_type(SpvOp opcode, bool *hasResult, bool *hasResultType);

static const struct spv_instr nothing = {.op = SpvOpNop};

bool
spv_has_magic(struct span file)
{
    return file.size >= sizeof(uint32_t) &&
           (load_le32(file.bytes) == SpvMagicNumber || load_le32(file.bytes) == SWAPPED_MAGIC);
}

uint32_t
spv_word(const struct spv_module *module, const struct spv_instr *instr, uint32_t index)
{
    cx_require(module->cx, instr->count, "an instruction uses an ID that nothing defines");
    cx_require(module->cx, index < instr->count, "the instruction at word %u has too few operands",
               (unsigned)(instr->words - module->words));
    return instr->words[index];
}

const char *
spv_string(const struct spv_module *module, const struct spv_instr *instr, uint32_t index)
{
    spv_word(module, instr, index);

    size_t start = (size_t)(instr->words - module->words) * sizeof(uint32_t);
    struct span bytes = {module->file.bytes + start, instr->count * sizeof(uint32_t)};

    return span_string(module->cx, bytes, index * sizeof(uint32_t), "a string");
}

static const struct spv_instr *
find_or_nothing(const struct map *map, struct span key)
{
    const struct spv_instr *found = map_get(map, key);

    return found ? found : &nothing;
}

const struct spv_instr *
spv_definition(const struct spv_module *module, uint32_t id)
{
    return find_or_nothing(&module->definitions, KEY_OF(id));
}

const struct spv_instr *
spv_operand(const struct spv_module *module, const struct spv_instr *instr, uint32_t index)
{
    return spv_definition(module, spv_word(module, instr, index));
}

const struct spv_instr *
spv_pointee(const struct spv_module *module, const struct spv_instr *value)
{
    const struct spv_instr *type = spv_definition(module, value->type);

    return type->op == SpvOpTypePointer ? spv_operand(module, type, 3) : &nothing;
}

bool
spv_constant(const struct spv_module *module, uint32_t id, uint32_t *bits)
{
    const struct spv_instr *constant = spv_definition(module, id);

    if (constant->op != SpvOpConstant ||
        spv_word(module, spv_definition(module, constant->type), 2) != 32)
        return false;
    *bits = spv_word(module, constant, 3);
    return true;
}

const char *
spv_name(const struct spv_module *module, uint32_t id)
{
    const struct spv_instr *name = find_or_nothing(&module->names, KEY_OF(id));

    return name->count ? spv_string(module, name, 2) : "";
}

uint32_t
spv_decoration(const struct spv_module *module, uint32_t id, SpvDecoration decoration)
{
    const uint32_t key[] = {id, decoration};
    const struct spv_instr *found = find_or_nothing(&module->decorations, KEY_OF(key));

    return !found->count ? SPV_NONE : found->count > 3 ? found->words[3] : 0;
}

/* Most questions are about the module's first few instructions. */
static bool
precedes_entries(const struct spv_module *module, const struct spv_instr *instr)
{
    return instr < module->functions && instr->op != SpvOpEntryPoint;
}

static bool
declares(const struct spv_module *module, SpvOp op, uint32_t index, uint32_t operand)
{
    for (const struct spv_instr *instr = module->instrs; precedes_entries(module, instr); instr++) {
        if (instr->op == op && spv_word(module, instr, index) == operand)
            return true;
    }
    return false;
}

bool
spv_has_capability(const struct spv_module *module, SpvCapability capability)
{
    return declares(module, SpvOpCapability, 1, capability);
}

bool
spv_has_vulkan_memory_model(const struct spv_module *module)
{
    return declares(module, SpvOpMemoryModel, 2, SpvMemoryModelVulkan);
}

bool
spv_has_extension(const struct spv_module *module, const char *name)
{
    for (const struct spv_instr *instr = module->instrs; precedes_entries(module, instr); instr++) {
        if (instr->op == SpvOpExtension && strcmp(spv_string(module, instr, 1), name) == 0)
            return true;
    }
    return false;
}

const struct spv_instr *
spv_execution_mode(const struct spv_module *module, const struct spv_entry *entry,
                   SpvExecutionMode mode)
{
    const uint32_t key[] = {entry->function, mode};

    return map_get(&module->modes, KEY_OF(key));
}

uint32_t
spv_in_interface(const struct spv_module *module, const struct spv_entry *entry,
                 SpvStorageClass storage, SpvDecoration decoration, uint32_t operand)
{
    for (uint32_t i = entry->interface_at; i < entry->instr->count; i++) {
        const struct spv_instr *variable = spv_operand(module, entry->instr, i);
        const struct spv_instr *type = spv_pointee(module, variable);

        if (type->op == SpvOpTypeArray)
            type = spv_operand(module, type, 2);

        const uint32_t member[] = {type->result, decoration, operand};

        if ((spv_decoration(module, variable->result, decoration) == operand ||
             map_get(&module->member_decorations, KEY_OF(member))) &&
            spv_word(module, variable, 3) == (uint32_t)storage)
            return variable->result;
    }
    return 0;
}

uint32_t
spv_built_in(const struct spv_module *module, const struct spv_entry *entry, SpvBuiltIn built_in,
             SpvStorageClass storage)
{
    return spv_in_interface(module, entry, storage, SpvDecorationBuiltIn, built_in);
}

uint32_t
spv_extended(const struct spv_module *module, const struct spv_instr *instr, const char *set)
{
    if (instr->op != SpvOpExtInst)
        return SPV_NONE;

    const char *name = spv_string(module, spv_operand(module, instr, SPV_EXTENDED_SET), 2);

    return strncmp(name, set, strlen(set)) == 0 ? spv_word(module, instr, SPV_EXTENDED_NUMBER)
                                                : SPV_NONE;
}

static void
read_header(struct spv_module *module)
{
    struct context *cx = module->cx;
    struct span file = module->file;
    size_t count = file.size / sizeof(uint32_t);

    if (file.size > PIXLOG_MAX_SHADER_BYTES)
        cx_fail(cx, UNSUPPORTED, "is larger than the limit of %d MiB",
                PIXLOG_MAX_SHADER_BYTES >> 20);
    cx_require(cx, spv_has_magic(file), "is not a SPIR-V module");
    if (load_le32(file.bytes) == SWAPPED_MAGIC)
        cx_fail(cx, UNSUPPORTED, "is big-endian SPIR-V; pixlog reads little-endian modules");
    cx_require(cx, count > SPV_HEADER_WORDS && file.size % sizeof(uint32_t) == 0,
               "the SPIR-V module is cut short");

    uint32_t *words = cx_array(cx, uint32_t, count);

    for (size_t i = 0; i < count; i++)
        words[i] = load_le32(file.bytes + i * sizeof(uint32_t));
    module->words = words;
    module->version = words[SPV_VERSION_WORD];
    module->bound = words[SPV_BOUND_WORD];
    if (module->version < SPV_VERSION_1(0) || module->version > SPV_VERSION_1(NEWEST_MINOR))
        cx_fail(cx, UNSUPPORTED, "is of SPIR-V %u.%u; pixlog reads versions 1.0 to 1.%d",
                module->version >> 16, module->version >> 8 & 0xFF, NEWEST_MINOR);
}

static void
define(struct spv_module *module, struct spv_instr *instr, bool has_type)
{
    instr->type = has_type ? spv_word(module, instr, 1) : 0;
    instr->result = spv_word(module, instr, 1 + has_type);
    cx_require(module->cx, instr->result && instr->result < module->bound,
               "the ID %u is outside the module's bound of %u", instr->result, module->bound);
    cx_require(module->cx, !spv_definition(module, instr->result)->count,
               "the ID %u is defined twice", instr->result);
    map_put(module->cx, &module->definitions, KEY_OF(instr->result), instr);
}

static void
read_entry(struct spv_module *module, const struct spv_instr *instr)
{
    enum { NAME = 3 };
    const char *name = spv_string(module, instr, NAME);

    vec_push(module->cx, &module->entries,
             (struct spv_entry){instr, (SpvExecutionModel)instr->words[1], instr->words[2], name,
                                NAME + (uint32_t)(strlen(name) / sizeof(uint32_t)) + 1});
}

static void
read_instr(struct spv_module *module, struct spv_instr *instr)
{
    bool has_result, has_type;

    spv_has_result_and_type(instr->op, &has_result, &has_type);
    if (has_result)
        define(module, instr, has_type);
    if (instr->op == SpvOpFunction && instr < module->functions)
        module->functions = instr;
    if (instr->op == SpvOpEntryPoint) {
        cx_require(module->cx, instr < module->functions, "an entry point follows a function");
        read_entry(module, instr);
    } else if (instr->op == SpvOpName) {
        uint32_t id = spv_word(module, instr, 1);

        map_put(module->cx, &module->names, KEY_OF(id), instr);
    } else if (instr->op == SpvOpMemberDecorate) {
        uint32_t decoration = spv_word(module, instr, 3);
        const uint32_t key[] = {instr->words[1], decoration,
                                instr->count > 4 ? instr->words[4] : 0};

        map_put(module->cx, &module->member_decorations, KEY_OF(key), instr);
    } else if (instr->op == SpvOpDecorate || instr->op == SpvOpExecutionMode ||
               instr->op == SpvOpExecutionModeId) {
        const uint32_t key[] = {spv_word(module, instr, 1), spv_word(module, instr, 2)};

        map_put(module->cx, instr->op == SpvOpDecorate ? &module->decorations : &module->modes,
                KEY_OF(key), instr);
    }
}

/* An instruction that starts with a type and a new ID defines that, whatever else it does. */
static void
define_unknown(struct spv_module *module, struct spv_instr *instr)
{
    if (instr->result || instr->count < 3)
        return;

    SpvOp first = spv_operand(module, instr, 1)->op;
    uint32_t second = instr->words[2];

    if (first >= SpvOpTypeVoid && first <= SpvOpTypePointer && second && second < module->bound &&
        !spv_definition(module, second)->count) {
        define(module, instr, true);
        instr->is_unknown = true;
    }
}

struct spv_module *
spv_read(struct context *cx, struct span file)
{
    struct spv_module *module = cx_new(cx, struct spv_module);
    size_t word_count = file.size / sizeof(uint32_t), count = 0;

    module->cx = cx;
    module->file = file;
    read_header(module);
    for (size_t at = SPV_HEADER_WORDS, size; at < word_count; at += size, count++) {
        size = module->words[at] >> SpvWordCountShift;
        cx_require(cx, size, "the instruction at word %u has no length", (unsigned)at);
        cx_require(cx, size <= word_count - at, "the SPIR-V module is cut short");
    }

    struct spv_instr *instrs = cx_array(cx, struct spv_instr, count);
    const uint32_t *words = module->words + SPV_HEADER_WORDS;

    module->instrs = instrs;
    module->functions = module->end = instrs + count;
    for (size_t i = 0; i < count; words += instrs[i++].count) {
        instrs[i] = (struct spv_instr){.op = (SpvOp)(*words & SpvOpCodeMask),
                                       .count = *words >> SpvWordCountShift,
                                       .words = words};
        read_instr(module, &instrs[i]);
    }
    for (size_t i = (size_t)(module->functions - instrs); i < count; i++)
        define_unknown(module, &instrs[i]);
    vec_for (const struct spv_entry, entry, &module->entries)
        cx_require(cx, spv_definition(module, entry->function)->op == SpvOpFunction,
                   "the entry point %.100s has no function", entry->name);
    return module;
}
