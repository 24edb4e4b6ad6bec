/* DXC's dbg.value calls survive moves that make them untrue.  This keeps those that can be trusted,
 * puts them where their values exist, and gives them the line of the assignment. */
#ifndef PIXLOG_PASSES_NOTES_H
#define PIXLOG_PASSES_NOTES_H

#include "instr/dxil/debug_info.h"

/* Every note of the function must be of a value, not of an address. */
void notes_settle(const struct dxil_shader *shader, struct ir_function *function);

#endif
