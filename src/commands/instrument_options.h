/* From the command line of `pixlog instrument` to the library's options. */
#ifndef PIXLOG_SRC_INSTRUMENT_OPTIONS_H
#define PIXLOG_SRC_INSTRUMENT_OPTIONS_H

#include "instr/include/pixlog_instr.h"
#include "src/arguments.h"

#define PASS_NAME(constant, value, name, summary) #name ", "
#define PASS_CHOICES PIXLOG_PASSES(PASS_NAME) "a list of them, or none"

/* Changes only those that were given, and none that depends on a shader. */
bool instrument_parse_options(const struct arguments *arguments, struct pixlog_options *options,
                              error_report *error);

#endif
