/* The byte and compiler helpers, which the base layer shares with the instrumentation library. */
#ifndef PIXLOG_BASE_BYTES_H
#define PIXLOG_BASE_BYTES_H

#include "instr/format/bytes.h"
#include "instr/format/compiler.h"

#endif
