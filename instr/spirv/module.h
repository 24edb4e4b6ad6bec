/* A SPIR-V module, as read.  It is never changed: writer.h makes another.
 *
 *   magic  version  generator  bound  0   then instructions:   count << 16 | opcode   operands
 *
 * Reading checks only what keeps pixlog safe.  An instruction that it does not know is a run of
 * words, which is written again as it is.
 */
#ifndef PIXLOG_SPIRV_MODULE_H
#define PIXLOG_SPIRV_MODULE_H

#include "instr/spirv/khronos.h"
#include "instr/util/map.h"

#define SPV_VERSION_1(minor) (UINT32_C(0x10000) | (minor) << 8)
#define SPV_NONE UINT32_MAX

enum spv_header_word {
    SPV_MAGIC_WORD,
    SPV_VERSION_WORD,
    SPV_BOUND_WORD = 3,
    SPV_HEADER_WORDS = 5,
};

struct spv_instr {
    SpvOp op;
    bool is_unknown;       /* it has a result, but this build's headers do not have it */
    uint32_t type, result; /* IDs, or 0 */
    uint32_t count;        /* of words, with the opcode's */
    const uint32_t *words;
};

struct spv_entry {
    const struct spv_instr *instr;
    SpvExecutionModel model;
    uint32_t function;
    const char *name;
    uint32_t interface_at; /* the word of its first variable */
};

struct spv_module {
    struct context *cx;
    struct span file;
    const uint32_t *words;
    uint32_t version, bound;
    const struct spv_instr *instrs, *functions, *end; /* `functions` is the first of any */
    VEC(struct spv_entry) entries;
    struct map definitions, names, decorations, member_decorations, modes;
};

#define spv_for(instr, first, end)                                                                 \
    for (const struct spv_instr *instr = (first); instr < (end); instr++)
#define spv_for_globals(instr, module) spv_for (instr, (module)->instrs, (module)->functions)

/* In either byte order. */
bool spv_has_magic(struct span file);

struct spv_module *spv_read(struct context *cx, struct span file);

/* Words are counted from the opcode's.  These fail past the instruction's end. */
uint32_t spv_word(const struct spv_module *module, const struct spv_instr *instr, uint32_t index);
const char *spv_string(const struct spv_module *module, const struct spv_instr *instr,
                       uint32_t index);

/* What defines an ID.  If nothing does, it is an OpNop with no operands. */
const struct spv_instr *spv_definition(const struct spv_module *module, uint32_t id);
const struct spv_instr *spv_operand(const struct spv_module *module, const struct spv_instr *instr,
                                    uint32_t index);

/* The type that a value points to; that OpNop if it is no pointer. */
const struct spv_instr *spv_pointee(const struct spv_module *module, const struct spv_instr *value);

/* False unless it is a scalar of 32 bits that specialization cannot change. */
bool spv_constant(const struct spv_module *module, uint32_t id, uint32_t *bits);

/* "" if it has none. */
const char *spv_name(const struct spv_module *module, uint32_t id);

/* The decoration's first operand, 0 if it takes none, or SPV_NONE if the ID lacks it. */
uint32_t spv_decoration(const struct spv_module *module, uint32_t id, SpvDecoration decoration);

bool spv_has_capability(const struct spv_module *module, SpvCapability capability);
bool spv_has_extension(const struct spv_module *module, const char *name);
bool spv_has_vulkan_memory_model(const struct spv_module *module);

/* NULL unless the entry point has it. */
const struct spv_instr *spv_execution_mode(const struct spv_module *module,
                                           const struct spv_entry *entry, SpvExecutionMode mode);

/* The entry point's variable that has this decoration, or has a member that does; or else 0. */
uint32_t spv_in_interface(const struct spv_module *module, const struct spv_entry *entry,
                          SpvStorageClass storage, SpvDecoration decoration, uint32_t operand);
uint32_t spv_built_in(const struct spv_module *module, const struct spv_entry *entry,
                      SpvBuiltIn built_in, SpvStorageClass storage);

enum { SPV_EXTENDED_SET = 3, SPV_EXTENDED_NUMBER, SPV_EXTENDED_OPERANDS };

/* Its number, if it is an OpExtInst of a set whose name starts so; or else SPV_NONE. */
uint32_t spv_extended(const struct spv_module *module, const struct spv_instr *instr,
                      const char *set);

#endif
