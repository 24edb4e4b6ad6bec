#include "src/arguments.h"

#include <ctype.h>
#include <getopt.h>
#include <math.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>

#include "decode/base/os.h"
#include "decode/base/text.h"

/* A long option never shares its letter's code, so that a complaint can say which was typed. */
enum { HELP_CODE = 256, FIRST_LONG_CODE };

struct getopt_tables {
    struct option longs[COMMAND_MAX_OPTIONS + 2];
    char shorts[2 * COMMAND_MAX_OPTIONS + 4];
};

static void
describe_options(const struct command *command, struct getopt_tables *tables)
{
    size_t count = 0, used = 3;

    *tables = (struct getopt_tables){.shorts = "+:h"};
    for (const struct command_option *option = command->options; option->name; option++, count++) {
        tables->longs[count] =
            (struct option){option->name, option->value ? required_argument : no_argument, NULL,
                            FIRST_LONG_CODE + (int)count};
        if (option->letter)
            tables->shorts[used++] = option->letter;
        if (option->letter && option->value)
            tables->shorts[used++] = ':';
    }
    tables->longs[count] = (struct option){"help", no_argument, NULL, HELP_CODE};
}

#define fail_usage(error, command, format, ...)                                                    \
    fail(error, BAD_OPTION, format "; see `pixlog help %s`", __VA_ARGS__, (command)->name)

/* `word` is "--NAME" or "--NAME=VALUE". */
static bool
fail_long_option(const struct command *command, const struct getopt_tables *tables,
                 const char *word, error_report *error)
{
    int length = (int)strcspn(word, "=");
    const char *first = NULL;

    if (optopt)
        return fail_usage(error, command, "%.*s takes no value", length, word);
    for (const struct option *option = tables->longs; length > 2 && option->name; option++) {
        if (strncmp(option->name, word + 2, (size_t)length - 2) != 0)
            continue;
        if (first)
            return fail_usage(error, command, "%.*s could be --%s or --%s", length, word, first,
                              option->name);
        first = option->name;
    }
    return fail_usage(error, command, "%.*s is not an option of %s", length, word, command->name);
}

/* getopt tells only the byte that it stopped at, which may be the = of -f=yes or part of a
 * character. */
static bool
fail_short_option(const struct command *command, char **argv, error_report *error)
{
    for (char **word = argv + 1; *word && !isalnum((unsigned char)optopt); word++) {
        if ((*word)[0] == '-' && (*word)[1] != '-' && strchr(*word, optopt))
            return fail_usage(error, command, "%s is not an option of %s", *word, command->name);
    }
    return fail_usage(error, command, "-%c is not an option of %s", optopt, command->name);
}

static bool
add_word(struct arguments *arguments, word_list *words, const char *word, bool names_files,
         error_report *error)
{
    if (!names_files || !os_leaves_wildcards() || !has_wildcard(word))
        return array_push(words, word) || fail_memory(error);

    size_t first = arguments->matches.count;
    bool ok = wildcards_expand(word, &arguments->matches, error);

    for (size_t i = first; ok && i < arguments->matches.count; i++)
        ok = array_push(words, arguments->matches.items[i]) || fail_memory(error);
    return ok;
}

static bool
takes_files(const struct command_option *option)
{
    return option->repeats && (text_starts_with(text_of(option->value), "FILE") ||
                               text_is(text_of(option->value), "FOLDER"));
}

static bool
parse_options(struct arguments *arguments, int argc, char **argv, error_report *error)
{
    const struct command *command = arguments->command;
    struct getopt_tables tables;
    const char *shorts = tables.shorts + !command->takes_program; /* "+" stops at an operand */

    describe_options(command, &tables);
    for (int code; (code = getopt_long(argc, argv, shorts, tables.longs, NULL)) != -1;) {
        size_t index = 0;

        /* MinGW's getopt gives ':' also for a value too many. */
        if (code == ':' && !strchr(argv[optind - 1], '='))
            return fail_usage(error, command, "%s needs a value", argv[optind - 1]);
        if (code == '?' && optopt && optopt < HELP_CODE)
            return fail_short_option(command, argv, error);
        if (code == '?' || code == ':')
            return fail_long_option(command, &tables, argv[optind - 1], error);
        if (code == 'h' || code == HELP_CODE) {
            arguments->wants_help = true;
            return true;
        }
        while (tables.longs[index].val != code && command->options[index].letter != code)
            index++;
        if (arguments->values[index].count && optarg && !command->options[index].repeats)
            return fail_usage(error, command, "--%s is given twice", command->options[index].name);
        if (!add_word(arguments, &arguments->values[index], optarg,
                      optarg && takes_files(&command->options[index]), error))
            return false;
    }
    return true;
}

bool
arguments_parse(struct arguments *arguments, const struct command *command, int argc, char **argv,
                error_report *error)
{
    *arguments = (struct arguments){.command = command};
    if (!parse_options(arguments, argc, argv, error))
        return false;
    if (arguments->wants_help)
        return true;
    arguments->has_separator = strcmp(argv[optind - 1], "--") == 0;
    for (int i = optind; i < argc; i++) {
        bool names_files = !command->takes_program && (i == optind || !command->takes_text);

        if (!add_word(arguments, &arguments->operand_words, argv[i], names_files, error))
            return false;
    }

    size_t count = arguments->operand_words.count;

    if (!array_push(&arguments->operand_words, NULL))
        return fail_memory(error);
    arguments->operands = (struct pixlog_paths){arguments->operand_words.items, count};
    if (count >= command->min_operands && count <= command->max_operands)
        return true;
    return fail_usage(error, command, "too %s arguments for: pixlog %s %s",
                      count < command->min_operands ? "few" : "many", command->name,
                      command->operands);
}

void
arguments_release(struct arguments *arguments)
{
    for (size_t i = 0; i < COMMAND_MAX_OPTIONS; i++)
        free(arguments->values[i].items);
    free(arguments->operand_words.items);
    array_for (char *, match, &arguments->matches)
        free(*match);
    free(arguments->matches.items);
}

static int
option_place(const struct command *command, const char *name)
{
    for (int i = 0; command->options[i].name; i++) {
        if (strcmp(command->options[i].name, name) == 0)
            return i;
    }
    return -1;
}

bool
arguments_add(struct arguments *arguments, const char *name, const char *value, error_report *error)
{
    int i = option_place(arguments->command, name);

    if (i < 0)
        return fail(error, BAD_OPTION, "%s is not an option of %s", name, arguments->command->name);
    return array_push(&arguments->values[i], value) || fail_memory(error);
}

struct pixlog_paths
option_list(const struct arguments *arguments, const char *name)
{
    int i = option_place(arguments->command, name);

    return i < 0 ? (struct pixlog_paths){0}
                 : (struct pixlog_paths){arguments->values[i].items, arguments->values[i].count};
}

bool
option_exists(const struct arguments *arguments, const char *name)
{
    return option_place(arguments->command, name) >= 0;
}

const char *
option_text(const struct arguments *arguments, const char *name)
{
    struct pixlog_paths values = option_list(arguments, name);

    return values.count ? values.items[0] : NULL;
}

bool
option_given(const struct arguments *arguments, const char *name)
{
    return option_list(arguments, name).count > 0;
}

bool
option_number(const struct arguments *arguments, const char *name, uint32_t min, uint32_t max,
              uint32_t *value, error_report *error)
{
    const char *text = option_text(arguments, name);
    uint64_t number;

    if (!text)
        return true;
    if (!text_to_number(text_of(text), max, &number) || number < min)
        return fail(error, BAD_OPTION, "--%s takes a whole number from %u to %u, not \"%s\"", name,
                    min, max, text);
    *value = (uint32_t)number;
    return true;
}

bool
option_reals(const struct arguments *arguments, const char *name, double *values, size_t count,
             error_report *error)
{
    const char *text = option_text(arguments, name), *rest = text;

    for (size_t i = 0; text && i < count; i++) {
        char *end;

        values[i] = strtod(rest, &end);
        if (end == rest || !isfinite(values[i]) || *end != (i + 1 < count ? ',' : 0))
            return fail(error, BAD_OPTION, "--%s takes %s, not \"%s\"", name,
                        count == 1 ? "a number" : "numbers with commas between", text);
        rest = end + 1;
    }
    return true;
}

bool
option_thread(const struct arguments *arguments, uint32_t thread[3], size_t *axes,
              error_report *error)
{
    const char *text = option_text(arguments, "thread"), *rest = text;
    size_t count = text ? parse_numbers(&rest, thread, 3) : 0;

    if (axes)
        *axes = count;
    return !text || (count && !*rest) ||
           fail(error, BAD_OPTION, "--thread takes X,Y or X,Y,Z, not \"%s\"", text);
}

bool
option_region(const struct arguments *arguments, uint32_t min[3], uint32_t max[3],
              error_report *error)
{
    const char *text = option_text(arguments, "roi"), *rest = text;
    uint32_t bounds[6];

    if (!text)
        return true;
    if (parse_numbers(&rest, bounds, 6) != 6 || *rest)
        return fail(error, BAD_OPTION, "--roi takes X0,Y0,Z0,X1,Y1,Z1, not \"%s\"", text);
    for (size_t axis = 0; axis < 3; axis++) {
        min[axis] = bounds[axis];
        max[axis] = bounds[3 + axis];
        if (min[axis] > max[axis])
            return fail(error, BAD_OPTION, "--roi %s is empty: its first corner is past its second",
                        text);
    }
    return true;
}

size_t
parse_numbers(const char **text, uint32_t *numbers, size_t most)
{
    size_t count = 0;

    for (const char *at = *text; count < most; at++) {
        struct text field = {at, strcspn(at, ",")};
        uint64_t number;

        if (!text_to_number(text_trim(field), UINT32_MAX, &number))
            break;
        numbers[count++] = (uint32_t)number;
        *text = at += field.length;
        if (!*at)
            break;
    }
    return count;
}

const char *
path_extension(const char *path)
{
    const char *base = os_base_name(path), *dot = strrchr(base, '.');

    return dot && dot != base ? dot : base + strlen(base);
}

char *
path_with_extension(const char *path, const char *extension)
{
    return sqlite3_mprintf("%.*s%s", (int)(path_extension(path) - path), path, extension);
}
