/* dump.bin, whose layout is in instr/format/dump.h. */
#ifndef PIXLOG_INPUT_DUMP_H
#define PIXLOG_INPUT_DUMP_H

#include "decode/base/bytes.h"
#include "decode/base/output.h"
#include "decode/input/capture.h"

bool dump_read(struct capture *capture, const struct os_file *file, error_report *error);
bool dump_write(const struct capture *capture, struct output *output, error_report *error);

#endif
