/* The shell, the terminal and signals. */
#include "decode/base/os.h"

#include <locale.h>
#include <signal.h>
#include <unistd.h>
#include <wchar.h>

_Static_assert(OS_BROKEN_PIPE == SIGPIPE, "as on every Unix");

bool
os_start_program(int *argc, char ***argv, error_report *error) /* NOLINT(*-non-const-parameter) */
{
    (void)argc, (void)argv, (void)error;
    setlocale(LC_CTYPE, ""); /* for the widths of characters; numbers stay in the C locale */
    return true;
}

bool
os_leaves_wildcards(void)
{
    return false;
}

enum os_shell
os_shell(void)
{
    return OS_SHELL_POSIX;
}

bool
os_is_terminal(int stream)
{
    return isatty(stream);
}

bool
os_shows_colour(void)
{
    return isatty(STDOUT_FILENO);
}

void
os_on_interrupt(void (*handler)(int signal))
{
    static const int requests[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};

    for (size_t i = 0; i < sizeof requests / sizeof requests[0]; i++) {
        struct sigaction action = {.sa_handler = handler ? handler : SIG_DFL}, before;

        /* What the parent ignores, as nohup does, stays ignored. */
        if (sigaction(requests[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(requests[i], &action, NULL);
    }
    signal(SIGXFSZ, SIG_IGN);
}

void
os_end_by(int signal)
{
    os_on_interrupt(NULL);
    raise(signal);
}

int
os_character_width(uint32_t code_point)
{
    return wcwidth((wchar_t)code_point);
}
