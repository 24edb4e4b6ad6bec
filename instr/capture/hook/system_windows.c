#include "instr/capture/hook/system.h"

#include <stdlib.h>
#include <string.h>
#include <windows.h>

enum { MOST_IN_ONE_CALL = 1 << 26 };

void
system_lock(struct system_lock *lock)
{
    AcquireSRWLockExclusive((SRWLOCK *)lock);
}

void
system_unlock(struct system_lock *lock)
{
    ReleaseSRWLockExclusive((SRWLOCK *)lock);
}

bool
system_wait(struct system_condition *condition, struct system_lock *lock, uint32_t milliseconds)
{
    return SleepConditionVariableSRW((CONDITION_VARIABLE *)condition, (SRWLOCK *)lock, milliseconds,
                                     0);
}

void
system_wake_all(struct system_condition *condition)
{
    WakeAllConditionVariable((CONDITION_VARIABLE *)condition);
}

struct thread {
    void (*run)(void *user);
    void *user;
};

static DWORD WINAPI
thread_main(void *argument)
{
    struct thread thread = *(struct thread *)argument;

    free(argument);
    thread.run(thread.user);
    return 0;
}

bool
system_start_thread(void (*run)(void *user), void *user)
{
    struct thread *thread = malloc(sizeof *thread);

    if (!thread)
        return false;
    *thread = (struct thread){run, user};

    HANDLE handle = CreateThread(NULL, 0, thread_main, thread, 0, NULL);

    if (handle)
        CloseHandle(handle);
    else
        free(thread);
    return handle != NULL;
}

uint32_t
system_process_id(void)
{
    return GetCurrentProcessId();
}

uint64_t
system_milliseconds(void)
{
    return GetTickCount64();
}

void
system_sleep(uint32_t milliseconds)
{
    Sleep(milliseconds);
}

/* Two threads must not restore each other's protection, and code may share the page. */
bool
system_overwrite(void *place, const void *bytes, size_t size)
{
    static struct system_lock lock;
    const DWORD runs =
        PAGE_EXECUTE | PAGE_EXECUTE_READ | PAGE_EXECUTE_READWRITE | PAGE_EXECUTE_WRITECOPY;
    MEMORY_BASIC_INFORMATION page;
    DWORD before;

    system_lock(&lock);

    bool writable =
        VirtualQuery(place, &page, sizeof page) &&
        VirtualProtect(place, size, page.Protect & runs ? PAGE_EXECUTE_READWRITE : PAGE_READWRITE,
                       &before);

    if (writable) {
        if (size == sizeof(void *))
            InterlockedExchangePointer(place, *(void *const *)bytes);
        else
            InterlockedExchange(place, *(const LONG *)bytes);
        VirtualProtect(place, size, before, &before);
    }
    system_unlock(&lock);
    return writable;
}

bool
system_patch(void *slot, const void *value)
{
    return system_overwrite(slot, &value, sizeof value);
}

bool
system_copy_readable(void *to, const void *from, size_t size)
{
    enum { PAGE_BYTES = 4096 };
    size_t rest = PAGE_BYTES - (uintptr_t)from % PAGE_BYTES;

    return ReadProcessMemory(GetCurrentProcess(), from, to, size, NULL) ||
           (rest < size && ReadProcessMemory(GetCurrentProcess(), from, to, rest, NULL));
}

void *
system_map_shared(const char *variable, size_t size)
{
    char name[MAX_PATH];
    DWORD length = GetEnvironmentVariableA(variable, name, sizeof name);

    if (!length || length >= sizeof name)
        return NULL;

    HANDLE mapping = OpenFileMappingA(FILE_MAP_WRITE, FALSE, name);

    if (!mapping)
        return NULL;

    void *memory = MapViewOfFile(mapping, FILE_MAP_WRITE, 0, 0, size);

    CloseHandle(mapping);
    return memory;
}

/* An absolute path in the form that has no limit on its length.  Free it. */
static WCHAR *
widen_path(const char *path)
{
    bool is_plain = strncmp(path, "\\\\?\\", 4) != 0, is_remote = is_plain && path[0] == '\\';
    const WCHAR *prefix = is_remote ? L"\\\\?\\UNC" : is_plain ? L"\\\\?\\" : L"";
    size_t room = strlen(path) + 1;
    WCHAR *wide = calloc(wcslen(prefix) + room, sizeof *wide);

    if (!wide)
        return NULL;
    wcscpy(wide, prefix);
    MultiByteToWideChar(CP_UTF8, 0, path + is_remote, -1, wide + wcslen(prefix), (int)room);
    for (WCHAR *slash = wide; (slash = wcschr(slash, '/'));)
        *slash = '\\';
    return wide;
}

static HANDLE
open_existing(const char *path, DWORD access)
{
    WCHAR *wide = widen_path(path);

    if (!wide) {
        SetLastError(ERROR_NOT_ENOUGH_MEMORY);
        return INVALID_HANDLE_VALUE;
    }

    HANDLE file = CreateFileW(wide, access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                              NULL, OPEN_EXISTING, FILE_ATTRIBUTE_NORMAL, NULL);
    DWORD cause = GetLastError();

    free(wide);
    SetLastError(cause);
    return file;
}

void *
system_read_file(const char *path, size_t limit, size_t *size)
{
    HANDLE file = open_existing(path, GENERIC_READ);
    LARGE_INTEGER length;
    void *bytes = NULL;
    DWORD count;

    if (file == INVALID_HANDLE_VALUE)
        return NULL;
    if (GetFileSizeEx(file, &length) && !length.HighPart && length.LowPart <= limit) {
        *size = length.LowPart;
        bytes = malloc(*size + 1);
    }
    if (bytes && (!ReadFile(file, bytes, length.LowPart, &count, NULL) || count != *size)) {
        free(bytes);
        bytes = NULL;
    }
    CloseHandle(file);
    return bytes;
}

uint32_t
system_open_to_append(const char *path, struct system_file *file)
{
    HANDLE handle = open_existing(path, FILE_APPEND_DATA);

    file->native = (intptr_t)handle;
    return handle == INVALID_HANDLE_VALUE ? GetLastError() : 0;
}

static HANDLE
handle_of(struct system_file file)
{
    return (HANDLE)file.native; /* NOLINT(performance-no-int-to-ptr) */
}

uint32_t
system_append(struct system_file file, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        DWORD count = (DWORD)(size - done < MOST_IN_ONE_CALL ? size - done : MOST_IN_ONE_CALL);

        if (!WriteFile(handle_of(file), (const char *)bytes + done, count, &count, NULL))
            return GetLastError();
        done += count;
    }
    return 0;
}

uint32_t
system_close(struct system_file file)
{
    return CloseHandle(handle_of(file)) ? 0 : GetLastError();
}
