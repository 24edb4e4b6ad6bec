/* Writes a module again: its declarations as they were, with more; and the code that it is given.
 *
 * C leaves the order of a call's arguments open, so give any call at most one argument that takes
 * an ID: otherwise the output would depend on the compiler.
 */
#ifndef PIXLOG_SPIRV_WRITER_H
#define PIXLOG_SPIRV_WRITER_H

#include "instr/spirv/module.h"

typedef VEC(uint32_t) spv_words;

/* In the module's order.  Each follows the original's instructions of its kind. */
enum spv_section {
    SPV_CAPABILITIES,
    SPV_EXTENSIONS,
    SPV_MODES,
    SPV_SOURCES,
    SPV_DECORATIONS,
    SPV_GLOBALS,
    SPV_CODE, /* this one replaces them */
    SPV_SECTIONS,
};

struct spv_writer {
    const struct spv_module *module;
    struct context *cx;
    uint32_t version, bound;
    bool uses_addresses;
    spv_words sections[SPV_SECTIONS];
    spv_words *interfaces; /* what each entry point gains */
    struct map declared;
};

struct spv_writer *spv_writer_create(const struct spv_module *module);

uint32_t spv_new_id(struct spv_writer *w);

void spv_put(struct spv_writer *w, enum spv_section section, SpvOp op, const uint32_t *operands,
             size_t count);
void spv_put_string(struct spv_writer *w, enum spv_section section, SpvOp op, const char *string);

/* These add to the code.  The last two return the new result. */
void spv_copy(struct spv_writer *w, const struct spv_instr *instr);
uint32_t spv_copy_anew(struct spv_writer *w, const struct spv_instr *instr);
uint32_t spv_op(struct spv_writer *w, SpvOp op, uint32_t type, const uint32_t *operands,
                size_t count);

/* These declare a thing unless it has been. */
void spv_need_capability(struct spv_writer *w, SpvCapability capability);
void spv_need_extension(struct spv_writer *w, const char *name);
uint32_t spv_type(struct spv_writer *w, SpvOp op, const uint32_t *operands, size_t count);
uint32_t spv_value(struct spv_writer *w, SpvOp op, uint32_t type, const uint32_t *operands,
                   size_t count);

/* A struct of one member, apart from all others, so that it can have its own decorations. */
uint32_t spv_add_struct(struct spv_writer *w, uint32_t member);

uint32_t spv_bool_type(struct spv_writer *w);
uint32_t spv_uint_type(struct spv_writer *w);
uint32_t spv_float_type(struct spv_writer *w);
uint32_t spv_vector_type(struct spv_writer *w, uint32_t element, uint32_t count);
uint32_t spv_pointer_type(struct spv_writer *w, SpvStorageClass storage, uint32_t pointee);
uint32_t spv_uint(struct spv_writer *w, uint32_t value);

/* A private one starts as zeros. */
uint32_t spv_add_variable(struct spv_writer *w, SpvStorageClass storage, uint32_t type);

/* The entry point must not have it already. */
void spv_add_to_interface(struct spv_writer *w, const struct spv_entry *entry, uint32_t variable);

struct span spv_write(struct spv_writer *w);

#endif
