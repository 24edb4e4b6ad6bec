/* The depth of recursion that a ray tracing pipeline declares.  All its shaders must have the same,
 * so it need not be worked out which declaration goes with which. */
#ifndef PIXLOG_HOOK_RECURSION_H
#define PIXLOG_HOOK_RECURSION_H

#include "instr/format/dump.h"
#include "instr/util/context.h"

#define RECURSION_UNDECLARED (LIMIT_UNKNOWN - 1)

/* LIMIT_UNKNOWN if they disagree. */
uint32_t recursion_join(uint32_t depth, uint32_t other);

/* From its subobjects. */
uint32_t recursion_of_library(struct span library);

#endif
