#include "instr/capture/hook/lifetime.h"

#include <stdlib.h>
#include <string.h>

#include "instr/capture/hook/output.h"
#include "instr/capture/hook/session.h"
#include "instr/capture/hook/settings.h"
#include "instr/format/channel_windows.h"

#define REAL(hook, function) ((__typeof__(&function))(hook).copies[0].real)

static WCHAR own_path[1 << 15];
static char variable[MAX_PATH] = CHANNEL_VARIABLE "=";

void
lifetime_start(void *library)
{
    size_t length = strlen(variable);

    GetModuleFileNameW(library, own_path, ARRAYSIZE(own_path));
    GetEnvironmentVariableA(CHANNEL_VARIABLE, variable + length, (DWORD)(sizeof variable - length));
}

static bool
is_zero(const BYTE *character, size_t width)
{
    return !character[0] && !character[width - 1];
}

/* A launcher may give its child an environment of its own making: strings, and an empty one to end
 * them.  This is a copy with our variable in front, or NULL. */
static void *
with_variable(const BYTE *environment, DWORD flags)
{
    size_t width = flags & CREATE_UNICODE_ENVIRONMENT ? sizeof(WCHAR) : 1, size = 0;
    size_t added = (strlen(variable) + 1) * width;

    if (!environment)
        return NULL;
    for (; !is_zero(environment + size, width); size += width) {
        while (!is_zero(environment + size, width))
            size += width;
    }

    BYTE *copy = calloc(1, added + size + width);

    if (!copy)
        return NULL;
    for (size_t i = 0; variable[i]; i++)
        copy[i * width] = (BYTE)variable[i];
    memcpy(copy + added, environment, size);
    return copy;
}

/* The child was created suspended, with `environment`.  `flags` are those that the program gave. */
static BOOL
follow(const PROCESS_INFORMATION *child, DWORD flags, void *environment, BOOL created)
{
    DWORD cause = GetLastError();

    if (created && !hook_channel()->closed &&
        (is_32_bit_process(child->hProcess) || !queue_library(child, own_path)))
        hook_count(SEEN_UNHOOKED, 1);
    if (created && !(flags & CREATE_SUSPENDED))
        ResumeThread(child->hThread);
    free(environment);
    SetLastError(cause);
    return created;
}

#define PARAMETERS(character, startup_type)                                                        \
    const character *program, character *line, SECURITY_ATTRIBUTES *process_security,              \
        SECURITY_ATTRIBUTES *thread_security, BOOL inherits, DWORD flags, void *environment,       \
        const character *folder, startup_type *startup, PROCESS_INFORMATION *child
#define ARGUMENTS                                                                                  \
    program, line, process_security, thread_security, inherits, flags | CREATE_SUSPENDED,          \
        copy ? copy : environment, folder, startup, child

static BOOL WINAPI
create_process_a(PARAMETERS(char, STARTUPINFOA))
{
    void *copy = with_variable(environment, flags);

    return follow(child, flags, copy, REAL(create_process_a_hook, CreateProcessA)(ARGUMENTS));
}

static BOOL WINAPI
create_process_w(PARAMETERS(WCHAR, STARTUPINFOW))
{
    void *copy = with_variable(environment, flags);

    return follow(child, flags, copy, REAL(create_process_w_hook, CreateProcessW)(ARGUMENTS));
}

static BOOL WINAPI
create_process_as_user(HANDLE token, PARAMETERS(WCHAR, STARTUPINFOW))
{
    void *copy = with_variable(environment, flags);

    return follow(child, flags, copy,
                  REAL(create_process_as_user_hook, CreateProcessAsUserW)(token, ARGUMENTS));
}

/* Those of kernel32.dll lead to these, through its imports. */
struct export_hook create_process_a_hook = {
    L"kernelbase.dll", "CreateProcessA", {EXPORT_REPLACEMENT(create_process_a)}};
struct export_hook create_process_w_hook = {
    L"kernelbase.dll", "CreateProcessW", {EXPORT_REPLACEMENT(create_process_w)}};
struct export_hook create_process_as_user_hook = {
    L"kernelbase.dll", "CreateProcessAsUserW", {EXPORT_REPLACEMENT(create_process_as_user)}};

/* ExitProcess() is hooked from the start. */
void
lifetime_watch_for_exit(void)
{
}

/* By DLL_PROCESS_DETACH the other threads have been killed, with whatever locks they held. */
static void WINAPI
exit_process(UINT status)
{
    session_exit();
    hook_output_exit();
    REAL(exit_process_hook, ExitProcess)(status);
}

struct export_hook exit_process_hook = {
    L"kernel32.dll", "ExitProcess", {EXPORT_REPLACEMENT(exit_process)}};
