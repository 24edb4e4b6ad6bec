/* A subcommand.  Parsing, help, the man page and completion all come from this description. */
#ifndef PIXLOG_SRC_COMMAND_H
#define PIXLOG_SRC_COMMAND_H

#include "decode/base/error.h"

enum exit_status { EXIT_DONE, EXIT_FOUND, EXIT_TROUBLE };

struct command_option {
    const char *name;
    const char *value; /* what to call it in help; NULL for a flag */
    const char *help;
    char letter;
    bool repeats;
};

#define OPTION_OUTPUT(value, help)                                                                 \
    {                                                                                              \
        "output", value, help, 'o', false                                                          \
    }
#define OPTION_FORCE                                                                               \
    {                                                                                              \
        "force", NULL, "replace the output if it exists", 'f', false                               \
    }
#define OPTION_JSON                                                                                \
    {                                                                                              \
        "json", NULL, "print JSON", 0, false                                                       \
    }

enum { COMMAND_MAX_OPTIONS = 24 };

struct arguments;

typedef void term_printer(const char *term, const char *meaning);

struct command {
    const char *name, *operands, *summary, *description, *examples;
    size_t min_operands, max_operands;
    bool takes_text;    /* after its first operand, so that a * there is no wildcard */
    bool takes_program; /* whose arguments follow it untouched, options too */
    struct command_option options[COMMAND_MAX_OPTIONS];

    /* Optional: what else its help lists, from wherever that is defined. */
    const char *terms_title;
    bool (*list_terms)(term_printer *print, error_report *error);

    /* Sets `error` if it returns EXIT_TROUBLE. */
    enum exit_status (*run)(const struct arguments *arguments, error_report *error);
};

static inline enum exit_status
exit_status_of(bool done)
{
    return done ? EXIT_DONE : EXIT_TROUBLE;
}

extern const struct command *const commands[]; /* ends with NULL */

const struct command *command_find(const char *name, error_report *error);

extern const struct command command_capture, command_decode, command_pack, command_query,
    command_export, command_summary, command_check, command_rays, command_why, command_image,
    command_diff, command_report, command_steps, command_view, command_views, command_inspect,
    command_instrument, command_help;

void help_print_overview(void);
bool help_print_command(const struct command *command, error_report *error);

#endif
