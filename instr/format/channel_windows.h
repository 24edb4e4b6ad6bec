/* How the hook enters a process on Windows, from pixlog and from a launcher alike. */
#ifndef PIXLOG_FORMAT_CHANNEL_WINDOWS_H
#define PIXLOG_FORMAT_CHANNEL_WINDOWS_H

#include <stdbool.h>
#include <wchar.h>
#include <windows.h>

static inline bool
is_32_bit_process(HANDLE process)
{
    BOOL is_emulated;

    return IsWow64Process(process, &is_emulated) && is_emulated;
}

/* The process is 64-bit and was created suspended.  Once it is resumed, its first thread loads the
 * library: after the program's imports, and before its entry point.  kernel32.dll lies at the same
 * address in every such process. */
static inline bool
queue_library(const PROCESS_INFORMATION *process, const WCHAR *library)
{
    size_t size = (wcslen(library) + 1) * sizeof *library;
    FARPROC load = GetProcAddress(GetModuleHandleW(L"kernel32.dll"), "LoadLibraryW");
    void *path =
        VirtualAllocEx(process->hProcess, NULL, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);

    return path && WriteProcessMemory(process->hProcess, path, library, size, NULL) &&
           QueueUserAPC((PAPCFUNC)(void (*)(void))load, process->hThread, (ULONG_PTR)path);
}

#endif
