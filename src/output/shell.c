#include "src/output/shell.h"

#include <stdlib.h>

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
write_word(struct sink *sink, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@";
    bool quoted = !*word || word[strspn(word, plain)], escaped = !is_printable(word);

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

void
shell_write_command(struct sink *sink, const char *command, const char *path, const char *options)
{
    sink_format(sink, *path == '-' ? "pixlog %s %s -- " : "pixlog %s ", command, options);
    write_word(sink, path);
    if (*path != '-')
        sink_format(sink, " %s", options);
}
