/* LLVM 3.7 bitcode to IR, and back. */
#ifndef PIXLOG_BITCODE_BITCODE_H
#define PIXLOG_BITCODE_BITCODE_H

#include "instr/ir/ir.h"

/* The module is verified.  What the IR cannot hold is refused by name. */
struct ir_module *bitcode_read(struct context *cx, struct span bytes);

/* Locations and notes are not written, and neither is anything that nothing uses. */
struct span bitcode_write(struct ir_module *module);

#endif
