/* The shell, the console and Ctrl-C. */
#include <fcntl.h>
#include <io.h>
#include <signal.h>
#include <stdlib.h>
#include <wchar.h>

#include "decode/base/os/windows/wide.h"

#include <tlhelp32.h>

/* The C library's own parser.  CommandLineToArgvW() would load the whole of the Windows shell. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
int __wgetmainargs(int *argc, WCHAR ***argv, WCHAR ***environment, int wildcards, int *startup);

static HANDLE
standard(int stream)
{
    return GetStdHandle(stream == 0   ? STD_INPUT_HANDLE
                        : stream == 1 ? STD_OUTPUT_HANDLE
                                      : STD_ERROR_HANDLE);
}

bool
os_start_program(int *argc, char ***argv, error_report *error)
{
    WCHAR **wide, **environment;
    int startup = 0;

    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
    setvbuf(stdout, NULL, _IOFBF, BUFSIZ); /* or printf() gives a console one byte at a time */
    if (__wgetmainargs(argc, &wide, &environment, 0, &startup) != 0 ||
        !(*argv = calloc((size_t)*argc + 1, sizeof **argv)))
        return fail_memory(error);
    for (int i = 0; i < *argc; i++) {
        if (!((*argv)[i] = narrow(wide[i])))
            return fail_memory(error);
    }
    return true;
}

bool
os_leaves_wildcards(void)
{
    return true;
}

static bool
find_process(HANDLE processes, DWORD id, PROCESSENTRY32W *process)
{
    BOOL found = Process32FirstW(processes, process);

    while (found && process->th32ProcessID != id)
        found = Process32NextW(processes, process);
    return found;
}

/* The environment cannot tell cmd from PowerShell, since each passes on what the other set. */
enum os_shell
os_shell(void)
{
    HANDLE processes = CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0);
    PROCESSENTRY32W process = {.dwSize = sizeof process};
    bool has_parent = find_process(processes, GetCurrentProcessId(), &process) &&
                      find_process(processes, process.th32ParentProcessID, &process);
    const WCHAR *parent = has_parent ? process.szExeFile : L"";

    if (processes != INVALID_HANDLE_VALUE)
        CloseHandle(processes);
    if (_wcsicmp(parent, L"powershell.exe") == 0 || _wcsicmp(parent, L"pwsh.exe") == 0)
        return OS_SHELL_POWERSHELL;
    return _wcsicmp(parent, L"cmd.exe") != 0 && getenv("SHELL") ? OS_SHELL_POSIX : OS_SHELL_CMD;
}

bool
os_is_terminal(int stream)
{
    return is_console(standard(stream));
}

/* The shells set the mode that they want before each prompt. */
bool
os_shows_colour(void)
{
    const DWORD wanted = ENABLE_PROCESSED_OUTPUT | ENABLE_VIRTUAL_TERMINAL_PROCESSING;
    DWORD mode;

    return GetConsoleMode(standard(1), &mode) && SetConsoleMode(standard(1), mode | wanted);
}

static void (*_Atomic interrupt_handler)(int signal);

static BOOL WINAPI
on_control(DWORD event)
{
    void (*handler)(int signal) = interrupt_handler;
    bool is_key = event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT;

    if (!handler)
        return FALSE;
    handler(is_key ? SIGINT : SIGTERM);
    CancelIoEx(standard(1), NULL); /* Ctrl-C must not wait for a pipe's reader. */
    /* When its console closes, the program ends as this returns, or after five seconds. */
    if (!is_key)
        Sleep(INFINITE);
    return TRUE;
}

void
os_on_interrupt(void (*handler)(int signal))
{
    if (!handler != !interrupt_handler)
        SetConsoleCtrlHandler(on_control, handler != NULL);
    interrupt_handler = handler;
}

/* The first status is what Git for Windows gives, and its bash expects. */
void
os_end_by(int signal)
{
    ExitProcess(signal == OS_BROKEN_PIPE ? 128 + OS_BROKEN_PIPE : STATUS_CONTROL_C_EXIT);
}

int
os_character_width(uint32_t code_point)
{
    /* The blocks of East Asian scripts, full-width forms and emoji. */
    static const uint32_t wide[][2] = {
        {0x1100, 0x115F}, {0x2E80, 0xA4CF},   {0xAC00, 0xD7A3},
        {0xF900, 0xFAFF}, {0xFE30, 0xFE6F},   {0xFF00, 0xFF60},
        {0xFFE0, 0xFFE6}, {0x1F300, 0x1FAFF}, {0x20000, 0x3FFFF},
    };
    WCHAR unit = (WCHAR)code_point;
    WORD type;

    if (unit == code_point && GetStringTypeW(CT_CTYPE3, &unit, 1, &type) && type & C3_NONSPACING &&
        !(type & C3_ALPHA))
        return 0;
    for (size_t i = 0; i < ARRAYSIZE(wide); i++) {
        if (code_point >= wide[i][0] && code_point <= wide[i][1])
            return 2;
    }
    return 1;
}
