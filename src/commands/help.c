/* Help, and the same text as a man page. */
#include <stdio.h>

#include "decode/base/text.h"
#include "src/arguments.h"

#define TAGLINE "shows what the rays of a renderer did"
#define EXIT_STATUS                                                                                \
    "Exit status: 0 done, even with warnings; 1 a check found something; 2 the job\n"              \
    "could not be done. Results go to standard output, messages to standard error.\n"

static const char *
spell_option(const struct command_option *option, char spelling[64])
{
    const char letter[] = {'-', option->letter, ',', ' ', '\0'};

    snprintf(spelling, 64, "%s--%s%s%s", option->letter ? letter : "", option->name,
             option->value ? " " : "", option->value ? option->value : "");
    return spelling;
}

void
help_print_overview(void)
{
    printf("pixlog " TAGLINE ".\n\nUsage: pixlog COMMAND [OPTION]...\n       pixlog --version\n\n"
           "Commands:\n");
    for (const struct command *const *command = commands; *command; command++)
        printf("  %-12s%s\n", (*command)->name, (*command)->summary);
    printf("\n`pixlog help COMMAND` gives options and examples.\n\n" EXIT_STATUS);
}

/* Long meanings wrap under themselves. */
static void
print_term(const char *term, const char *meaning)
{
    enum { MEANING_WIDTH = 70 };

    for (struct text rest = text_of(meaning); rest.length; term = "") {
        size_t length = rest.length;

        if (length > MEANING_WIDTH)
            for (length = MEANING_WIDTH; length > 1 && rest.start[length] != ' ';)
                length--;
        printf("  %-26s %.*s\n", term, (int)length, rest.start);
        rest = text_trim(text_after(rest, length));
    }
}

bool
help_print_command(const struct command *command, error_report *error)
{
    char spelling[64];

    printf("pixlog %s: %s\n\nUsage: pixlog %s %s\n\n%s", command->name, command->summary,
           command->name, command->operands, command->description);
    for (const struct command_option *option = command->options; option->name; option++)
        printf("%s  %-26s %s%s\n", option == command->options ? "\nOptions:\n" : "",
               spell_option(option, spelling), option->help, option->repeats ? " (repeats)" : "");
    if (command->list_terms) {
        printf("\n%s:\n", command->terms_title);
        if (!command->list_terms(print_term, error))
            return false;
    }
    printf("\nExamples:\n");
    for (struct text rest = text_of(command->examples); rest.length;) {
        struct text line = text_take_line(&rest);

        printf("  %.*s\n", TEXT_ARGUMENTS(line));
    }
    return true;
}

static void
print_roff(const char *before, const char *text, const char *after)
{
    printf("%s\\&", before);
    for (; *text; text++) {
        if (*text == '-')
            fputs("\\-", stdout);
        else if (*text == '\\' || *text == '\'' || *text == '`')
            fputs(*text == '\\' ? "\\e" : *text == '`' ? "\\(ga" : "\\(aq", stdout);
        else if (*text == '\n')
            fputs(text[1] ? "\n\\&" : "", stdout);
        else
            putchar(*text);
    }
    printf("%s", after);
}

static void
print_roff_term(const char *term, const char *meaning)
{
    print_roff(".TP\n\\fB", term, "\\fR\n");
    print_roff("", meaning, "\n");
}

static bool
print_manual(error_report *error)
{
    char spelling[64];

    printf(".TH PIXLOG 1 \"\" \"pixlog " PACKAGE_VERSION "\"\n.SH NAME\npixlog \\- " TAGLINE "\n"
           ".SH SYNOPSIS\n.B pixlog\n.I COMMAND\n[\\fIOPTION\\fR]...\n.SH COMMANDS\n");
    for (const struct command *const *at = commands; *at; at++) {
        const struct command *command = *at;

        printf(".SS pixlog %s ", command->name);
        print_roff("", command->operands, "\n");
        print_roff("", command->summary, ".\n");
        print_roff(".PP\n", command->description, "\n");
        for (const struct command_option *option = command->options; option->name; option++) {
            print_roff(".TP\n\\fB", spell_option(option, spelling), "\\fR\n");
            print_roff("", option->help, option->repeats ? " (repeats)\n" : "\n");
        }
        if (command->list_terms) {
            print_roff(".PP\n", command->terms_title, ":\n");
            if (!command->list_terms(print_roff_term, error))
                return false;
        }
        print_roff(".PP\n.EX\n", command->examples, "\n.EE\n");
    }
    print_roff(".SH EXIT STATUS\n", EXIT_STATUS, "\n.SH SEE ALSO\n.BR sqlite3 (1)\n");
    return true;
}

static enum exit_status
run(const struct arguments *arguments, error_report *error)
{
    if (option_given(arguments, "man"))
        return exit_status_of(print_manual(error));
    if (!arguments->operands.count) {
        help_print_overview();
        return EXIT_DONE;
    }

    const struct command *command = command_find(arguments->operands.items[0], error);

    return exit_status_of(command && help_print_command(command, error));
}

const struct command command_help = {
    .name = "help",
    .operands = "[COMMAND]",
    .summary = "explain a command",
    .description = "`pixlog COMMAND --help` does the same.\n",
    .examples = "pixlog help decode\n",
    .max_operands = 1,
    .options = {{"man", NULL, "print the source of the man page", 0, false}},
    .run = run,
};
