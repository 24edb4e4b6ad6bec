/* Commands that the user can paste. */
#ifndef PIXLOG_OUTPUT_SHELL_H
#define PIXLOG_OUTPUT_SHELL_H

#include "src/output/sink.h"

/* Quoted, if it needs that in the shell that started pixlog. */
void shell_write_word(struct sink *sink, const char *word);

/* Likewise, and so that it is not taken for an option. */
void shell_write_path(struct sink *sink, const char *path);

/* "pixlog COMMAND PATH OPTIONS", or with the path last if it looks like an option. */
void shell_write_command(struct sink *sink, const char *command, const char *path,
                         const char *options);

#endif
