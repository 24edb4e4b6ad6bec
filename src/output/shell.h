/* Commands that the user can paste. */
#ifndef PIXLOG_OUTPUT_SHELL_H
#define PIXLOG_OUTPUT_SHELL_H

#include "src/output/sink.h"

/* "pixlog COMMAND PATH OPTIONS", or with the path last if it looks like an option. */
void shell_write_command(struct sink *sink, const char *command, const char *path,
                         const char *options);

#endif
