#include "src/output/shell.h"

#include <stdlib.h>

#define PLAIN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:"

static bool
is_made_of(const char *word, const char *characters)
{
    return *word && !word[strspn(word, characters)];
}

static bool
is_printable(const char *word)
{
    struct sink shown = {0};

    sink_printable(&shown, text_of(word));
    free(shown.bytes.items);
    return shown.bytes.count == strlen(word);
}

/* In $'...', a shell reads the escapes that a terminal is shown for control characters. */
static void
write_for_posix(struct sink *sink, const char *word)
{
    bool quoted = !is_made_of(word, PLAIN "=,@"), escaped = !is_printable(word);

    sink_string(sink, escaped ? "$'" : quoted ? "'" : "");
    for (;;) {
        size_t length = strcspn(word, escaped ? "'\\" : "'");

        sink_printable(sink, (struct text){word, length});
        if (!word[length])
            break;
        sink_string(sink, !escaped ? "'\\''" : word[length] == '\'' ? "\\'" : "\\\\");
        word += length + 1;
    }
    sink_string(sink, quoted ? "'" : "");
}

/* cmd expands %NAME% even in quotes, so each % is escaped outside them.  So is a quote, which then
 * needs a backslash as well, for the C library. */
static void
write_for_cmd(struct sink *sink, const char *word)
{
    sink_string(sink, "\"");
    for (;;) {
        size_t length = strcspn(word, "%\"");

        sink_printable(sink, (struct text){word, length});
        for (size_t i = length; i && word[i - 1] == '\\'; i--) /* They would escape the quote. */
            sink_string(sink, "\\");
        sink_string(sink, "\"");
        if (!word[length])
            break;
        sink_string(sink, word[length] == '%' ? "^%\"" : "\\^\"\"");
        word += length + 1;
    }
}

/* Typographic quotes also end a string, unless they are doubled. */
static void
write_for_powershell(struct sink *sink, const char *word)
{
    sink_string(sink, "'");
    for (struct text rest = text_of(word); rest.length;) {
        uint32_t c;
        struct text character = {rest.start, max_size(text_decode(rest, &c), 1)};

        sink_printable(sink, character);
        if (c == '\'' || (c >= 0x2018 && c <= 0x201B))
            sink_printable(sink, character);
        rest = text_after(rest, character.length);
    }
    sink_string(sink, "'");
}

void
shell_write_word(struct sink *sink, const char *word)
{
    enum os_shell shell = os_shell();

    if (shell == OS_SHELL_POSIX)
        write_for_posix(sink, word);
    else if (*word != '-' && is_made_of(word, PLAIN "\\"))
        sink_string(sink, word);
    else
        (shell == OS_SHELL_CMD ? write_for_cmd : write_for_powershell)(sink, word);
}

void
shell_write_path(struct sink *sink, const char *path)
{
    sink_string(sink, *path == '-' ? "./" : "");
    shell_write_word(sink, path);
}

void
shell_write_command(struct sink *sink, const char *command, const char *path, const char *options)
{
    sink_format(sink, *path == '-' ? "pixlog %s %s -- " : "pixlog %s ", command, options);
    shell_write_word(sink, path);
    if (*path != '-' && *options)
        sink_format(sink, " %s", options);
}
