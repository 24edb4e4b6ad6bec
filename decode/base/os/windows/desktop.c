#include "decode/base/desktop.h"

#include <stdlib.h>

#include "decode/base/os/windows/wide.h"

#include <ntsecapi.h>
#include <shellapi.h>
#include <winsock2.h>

bool
desktop_random(uint8_t *bytes, size_t size, error_report *error)
{
    return RtlGenRandom(bytes, (ULONG)size) || fail(error, SYSTEM, "Windows gives no randomness");
}

/* The shell is loaded only now, since it would slow the start of every command. */
bool
desktop_open_browser(const char *address, error_report *error)
{
    typedef BOOL WINAPI executor(SHELLEXECUTEINFOA *);
    HMODULE shell = LoadLibraryExW(L"shell32.dll", NULL, LOAD_LIBRARY_SEARCH_SYSTEM32);
    executor *execute =
        shell ? (executor *)(void (*)(void))GetProcAddress(shell, "ShellExecuteExA") : NULL;
    SHELLEXECUTEINFOA request = {.cbSize = sizeof request,
                                 .fMask = SEE_MASK_NOASYNC | SEE_MASK_FLAG_NO_UI,
                                 .lpFile = address,
                                 .nShow = SW_SHOWNORMAL};

    return port_did(code_of(execute && execute(&request)), "start", "the browser", error);
}

bool
desktop_peer_has_left(intptr_t socket)
{
    fd_set readable = {1, {(SOCKET)socket}};
    char next;

    return select(0, &readable, NULL, NULL, &(struct timeval){0}) > 0 &&
           recv((SOCKET)socket, &next, 1, MSG_PEEK) <= 0;
}

/* A user's temporary folder is private already. */
char *
desktop_make_private_folder(error_report *error)
{
    struct wide_path wide;
    uint64_t random;
    char name[32];

    if (!port_did(code_of(GetTempPathW(WIDE_PATH_LENGTH, wide.text) > 0), "find",
                  "the temporary folder", error) ||
        !desktop_random((uint8_t *)&random, sizeof random, error))
        return NULL;
    snprintf(name, sizeof name, "pixlog-%016llx", (unsigned long long)random);

    char *parent = narrow(wide.text);
    char *path = parent ? os_join(parent, name) : NULL;
    bool ok = (path || fail_memory(error)) &&
              port_did(port_make_folder(path), "make a folder in it", parent, error);

    free(parent);
    if (ok)
        return path;
    free(path);
    return NULL;
}

void
desktop_remove_empty_folder(const char *path)
{
    struct wide_path wide;

    if (!widen_path(path, &wide))
        RemoveDirectoryW(wide.text);
}
