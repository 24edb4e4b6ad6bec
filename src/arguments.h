/* A command's parsed command line. */
#ifndef PIXLOG_SRC_ARGUMENTS_H
#define PIXLOG_SRC_ARGUMENTS_H

#include "src/command.h"
#include "src/wildcards.h"

typedef ARRAY(const char *) word_list;

struct arguments {
    const struct command *command;
    struct pixlog_paths operands; /* with NULL after the last */
    word_list operand_words, values[COMMAND_MAX_OPTIONS];
    path_list matches;              /* of wildcards */
    bool wants_help, has_separator; /* the operands follow "--" */
};

/* argv[0] is the command's name. */
bool arguments_parse(struct arguments *arguments, const struct command *command, int argc,
                     char **argv, error_report *error);

/* One option from elsewhere than a command line, for arguments that have only their `command`. */
bool arguments_add(struct arguments *arguments, const char *name, const char *value,
                   error_report *error);
void arguments_release(struct arguments *arguments);

/* An option that the command does not have counts as not given. */
struct pixlog_paths option_list(const struct arguments *arguments, const char *name);
const char *option_text(const struct arguments *arguments, const char *name); /* or NULL */
bool option_exists(const struct arguments *arguments, const char *name);      /* for this command */
bool option_given(const struct arguments *arguments, const char *name);

/* Leaves `value` alone if the option was not given. */
bool option_number(const struct arguments *arguments, const char *name, uint32_t min, uint32_t max,
                   uint32_t *value, error_report *error);

/* Exactly `count` finite numbers, separated by commas.  Leaves them alone if it was not given. */
bool option_reals(const struct arguments *arguments, const char *name, double *values, size_t count,
                  error_report *error);

/* --thread X[,Y[,Z]].  Axes that are not given stay as they were; `axes` may be NULL. */
bool option_thread(const struct arguments *arguments, uint32_t thread[3], size_t *axes,
                   error_report *error);

/* --roi X0,Y0,Z0,X1,Y1,Z1.  Leaves the bounds alone if it was not given. */
bool option_region(const struct arguments *arguments, uint32_t min[3], uint32_t max[3],
                   error_report *error);

/* Reads up to `most` numbers, separated by commas, and returns how many.  Leaves `text` at the
 * first character that is not theirs. */
size_t parse_numbers(const char **text, uint32_t *numbers, size_t most);

/* `path` with its last extension, if it has one, replaced.  Free it with sqlite3_free(). */
char *path_with_extension(const char *path, const char *extension);
const char *path_extension(const char *path); /* "" if it has none */

#endif
