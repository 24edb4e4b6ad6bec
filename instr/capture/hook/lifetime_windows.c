#include "instr/capture/hook/lifetime.h"

#include "instr/capture/hook/session.h"
#include "instr/capture/hook/settings.h"
#include "instr/format/channel_windows.h"

#define REAL(hook, function) ((__typeof__(&function))(hook).copies[0].real)

static WCHAR own_path[1 << 15];

void
lifetime_start(void *library)
{
    GetModuleFileNameW(library, own_path, ARRAYSIZE(own_path));
}

/* The child was created suspended.  `flags` are those that the program gave. */
static BOOL
follow(const PROCESS_INFORMATION *child, DWORD flags, BOOL created)
{
    DWORD cause = GetLastError();

    if (!created)
        return created;
    if (!hook_channel()->closed &&
        (is_32_bit_process(child->hProcess) || !queue_library(child, own_path)))
        hook_count(SEEN_UNHOOKED, 1);
    if (!(flags & CREATE_SUSPENDED))
        ResumeThread(child->hThread);
    SetLastError(cause);
    return created;
}

#define DEFINE_CREATE_PROCESS(hook, function, character, startup_type)                             \
    static BOOL WINAPI hook##_replacement(                                                         \
        const character *program, character *line, SECURITY_ATTRIBUTES *process_security,          \
        SECURITY_ATTRIBUTES *thread_security, BOOL inherits, DWORD flags, void *environment,       \
        const character *folder, startup_type *startup, PROCESS_INFORMATION *child)                \
    {                                                                                              \
        return follow(child, flags,                                                                \
                      REAL(hook, function)(program, line, process_security, thread_security,       \
                                           inherits, flags | CREATE_SUSPENDED, environment,        \
                                           folder, startup, child));                               \
    }                                                                                              \
    struct export_hook hook = {                                                                    \
        L"kernelbase.dll", #function, {EXPORT_REPLACEMENT(hook##_replacement)}}

/* Those of kernel32.dll lead to these, through its imports. */
DEFINE_CREATE_PROCESS(create_process_a_hook, CreateProcessA, char, STARTUPINFOA);
DEFINE_CREATE_PROCESS(create_process_w_hook, CreateProcessW, WCHAR, STARTUPINFOW);

/* By DLL_PROCESS_DETACH the other threads have been killed, with whatever locks they held. */
static void WINAPI
exit_process(UINT status)
{
    session_exit();
    REAL(exit_process_hook, ExitProcess)(status);
}

struct export_hook exit_process_hook = {
    L"kernel32.dll", "ExitProcess", {EXPORT_REPLACEMENT(exit_process)}};
