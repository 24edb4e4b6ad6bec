/* Source locations and variables.
 *
 * The program that runs is the DXIL part, which has neither.  The ILDB part is the same program
 * with them, so its information is copied across wherever the two functions match.  That part is in
 * the shader or in its PDB.
 */
#ifndef PIXLOG_DXIL_DEBUG_INFO_H
#define PIXLOG_DXIL_DEBUG_INFO_H

#include "instr/dxil/shader.h"

/* Gives instructions their locations.  With `notes`, each dbg.value and dbg.declare becomes an
 * IR_NOTE whose operand is the value or the alloca. */
void dxil_load_debug(struct dxil_shader *shader, bool notes);

struct ir_note {
    const struct ir_md *variable;
    const struct ir_location *call; /* the inlined call that it is a variable of, once settled */
    bool is_address;
    uint64_t bit_offset, bit_size; /* of this piece in the variable; both 0 for all of it */

    /* Of an array split from a struct: start, then strides and counts. */
    const struct ir_md *layout;
};

/* Records of debug nodes, and the fields that pixlog reads. */
enum debug_code {
    DEBUG_SUBRANGE = 13,
    DEBUG_BASIC_TYPE = 15,
    DEBUG_FILE = 16,
    DEBUG_DERIVED_TYPE = 17,
    DEBUG_COMPOSITE_TYPE = 18,
    DEBUG_SUBPROGRAM = 21,
    DEBUG_BLOCK = 22,
    DEBUG_BLOCK_FILE = 23,
    DEBUG_GLOBAL = 27,
};

/* These take NULL and other kinds of node, and then give 0, NULL or "". */
uint64_t debug_number(const struct ir_md *node, size_t field);
const struct ir_md *debug_node(const struct dxil_shader *shader, const struct ir_md *node,
                               size_t field);
const char *debug_string(const struct dxil_shader *shader, const struct ir_md *node, size_t field);

/* For the locations of a shader whose debug information is of another kind. */
const struct ir_md *debug_add_scope(struct dxil_shader *shader, const char *function,
                                    const char *file);

/* "" if unknown. */
const char *debug_file(const struct dxil_shader *shader, const struct ir_location *location);
const char *debug_function(const struct dxil_shader *shader, const struct ir_location *location);

/* "file:line:column", safe inside a side table's quotes; "" if unknown. */
const char *debug_place(const struct dxil_shader *shader, const struct ir_location *location);

/* The calls that `location` was inlined through, innermost first, with " < " between. */
const char *debug_call_chain(const struct dxil_shader *shader, const struct ir_location *location);

/* Likewise the functions that hold those calls, such as "Lights::Shade < main". */
const char *debug_callers(const struct dxil_shader *shader, const struct ir_location *location);

/* Whether there is debug information, and it does not say -Od. */
bool debug_is_optimized(const struct dxil_shader *shader);

/* An embedded source file's text; its bytes are NULL if there is none. */
struct span debug_source(const struct dxil_shader *shader, const char *file);

#endif
