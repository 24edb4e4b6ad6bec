#include <io.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "decode/base/array.h"
#include "decode/base/os/windows/wide.h"

#define SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)
#define IS_FOLDER 336 /* ERROR_DIRECTORY_NOT_SUPPORTED, which MinGW lacks */

static HANDLE
native(port_handle handle)
{
    return (HANDLE)handle; /* NOLINT(performance-no-int-to-ptr) */
}

/* The commonest reasons are in English like the rest of the message, and in Unix's words. */
static const char *
own_words(port_code code)
{
    switch (code) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND: return "No such file or directory";
    case ERROR_ACCESS_DENIED: return "Permission denied";
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS: return "File exists";
    case IS_FOLDER: return "Is a directory";
    case ERROR_DISK_FULL: return "No space left on device";
    case ERROR_SHARING_VIOLATION: return "Another program has it open";
    case ERROR_INVALID_NAME: return "Windows allows no such name";
    default: return NULL;
    }
}

void
port_explain(port_code code, const char *action, const char *path, error_report *error)
{
    const DWORD flags =
        FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK;
    WCHAR wide[256];
    char words[3 * ARRAYSIZE(wide)];
    DWORD length = FormatMessageW(flags, NULL, code, 0, wide, ARRAYSIZE(wide), NULL);

    while (length && wcschr(L". ", wide[length - 1]))
        wide[--length] = 0;
    if (!length || !WideCharToMultiByte(CP_UTF8, 0, wide, -1, words, sizeof words, NULL, NULL))
        snprintf(words, sizeof words, "Windows error %lu", code);
    (void)fail(error, SYSTEM, PORT_FAILURE, path, action,
               own_words(code) ? own_words(code) : words);
    /* No signal tells that a pipe's reader has had enough. */
    if (code == ERROR_NO_DATA || code == ERROR_BROKEN_PIPE || code == ERROR_PIPE_NOT_CONNECTED)
        error->cause = PIXLOG_DECODE_CANCELLED;
}

bool
port_means_taken(port_code code)
{
    return code == ERROR_FILE_EXISTS || code == ERROR_ALREADY_EXISTS;
}

bool
port_means_missing(port_code code)
{
    return code == ERROR_FILE_NOT_FOUND || code == ERROR_PATH_NOT_FOUND;
}

/* FILE_FLAG_BACKUP_SEMANTICS lets it open a folder. */
static port_code
open_wide(const struct wide_path *path, DWORD access, port_handle *handle)
{
    *handle = (port_handle)CreateFileW(path->text, access, SHARE_ALL, NULL, OPEN_EXISTING,
                                       FILE_FLAG_BACKUP_SEMANTICS, NULL);
    return code_of(*handle != PORT_CLOSED);
}

port_code
port_open(const char *path, enum port_access access, port_handle *handle)
{
    struct wide_path wide;
    port_code code = widen_path(path, &wide);

    *handle = PORT_CLOSED;
    if (!code && access == PORT_DRAIN && os_path_kind(path) == OS_FOLDER)
        return IS_FOLDER;
    return code ? code
                : open_wide(&wide, GENERIC_READ | (access == PORT_UPDATE ? GENERIC_WRITE : 0),
                            handle);
}

/* NULL on a drive that has none, such as FAT.  Free it. */
static void *
access_list_of(const char *path)
{
    struct wide_path wide;
    DWORD size = 0;

    if (widen_path(path, &wide))
        return NULL;
    GetFileSecurityW(wide.text, DACL_SECURITY_INFORMATION, NULL, 0, &size);

    void *list = size ? malloc(size) : NULL;

    if (list && GetFileSecurityW(wide.text, DACL_SECURITY_INFORMATION, list, size, &size))
        return list;
    free(list);
    return NULL;
}

port_code
port_create(const char *path, const char *replaced, port_handle *handle)
{
    struct wide_path wide;
    port_code code = widen_path(path, &wide);

    if (code)
        return code;

    SECURITY_ATTRIBUTES security = {sizeof security, replaced ? access_list_of(replaced) : NULL,
                                    FALSE};

    *handle = (port_handle)CreateFileW(wide.text, GENERIC_READ | GENERIC_WRITE, SHARE_ALL,
                                       &security, CREATE_NEW, FILE_ATTRIBUTE_NORMAL, NULL);
    code = code_of(*handle != PORT_CLOSED);
    free(security.lpSecurityDescriptor);
    return code;
}

/* port_create() has done it. */
void
port_copy_permissions(const char *from, port_handle to)
{
    (void)from, (void)to;
}

port_code
port_close(port_handle handle)
{
    return code_of(CloseHandle(native(handle)));
}

port_handle
port_handle_of(FILE *stream)
{
    return _get_osfhandle(_fileno(stream));
}

/* A process can have millions. */
bool
port_is_scarce(port_handle handle)
{
    (void)handle;
    return false;
}

/* Network drives refuse very large transfers. */
static DWORD
part_of(size_t size)
{
    return (DWORD)min_size(size, 1 << 24);
}

static OVERLAPPED *
place_at(uint64_t offset, OVERLAPPED *place)
{
    *place = (OVERLAPPED){.Offset = (DWORD)offset, .OffsetHigh = (DWORD)(offset >> 32)};
    return offset == PORT_IN_ORDER ? NULL : place;
}

port_code
port_read(port_handle handle, uint64_t offset, void *bytes, size_t size, size_t *done)
{
    OVERLAPPED place;
    DWORD count = 0;
    port_code code;

    *done = 0;
    if (offset == PORT_IN_ORDER && is_console(native(handle)))
        return console_read(native(handle), bytes, size, done);
    do /* A pipe passes on an empty write, which is not its end. */
        code = code_of(
            ReadFile(native(handle), bytes, part_of(size), &count, place_at(offset, &place)));
    while (!code && !count && PeekNamedPipe(native(handle), NULL, 0, NULL, NULL, NULL));
    *done = count;
    return code == ERROR_HANDLE_EOF || code == ERROR_BROKEN_PIPE ? 0 : code;
}

port_code
port_write(port_handle handle, uint64_t offset, const void *bytes, size_t size, size_t *done)
{
    OVERLAPPED place;
    DWORD count = 0;

    *done = 0;
    if (offset == PORT_IN_ORDER && is_console(native(handle)))
        return console_write(native(handle), bytes, size, done);
    if (!WriteFile(native(handle), bytes, part_of(size), &count, place_at(offset, &place)))
        return GetLastError();
    *done = count;
    return 0;
}

/* Windows writes behind by itself. */
struct port_flusher *
port_flusher_start(port_handle handle)
{
    (void)handle;
    return NULL;
}

bool
port_flusher_is_busy(const struct port_flusher *flusher)
{
    (void)flusher;
    return false;
}

port_code
port_flusher_finish(struct port_flusher *flusher)
{
    (void)flusher;
    return 0;
}

port_code
port_truncate(port_handle handle, uint64_t size)
{
    FILE_END_OF_FILE_INFO end = {.EndOfFile.QuadPart = (LONGLONG)size};

    return code_of(SetFileInformationByHandle(native(handle), FileEndOfFileInfo, &end, sizeof end));
}

port_code
port_flush(port_handle handle)
{
    return code_of(FlushFileBuffers(native(handle)));
}

static uint64_t
join_halves(DWORD high, DWORD low)
{
    return (uint64_t)high << 32 | low;
}

static uint64_t
mix(uint64_t sum, uint64_t more)
{
    return (sum ^ more) * 0x100000001B3; /* FNV-1a */
}

static port_code
final_path(HANDLE file, DWORD form, struct wide_path *path)
{
    DWORD length = GetFinalPathNameByHandleW(file, path->text, WIDE_PATH_LENGTH, form);

    return length >= WIDE_PATH_LENGTH ? ERROR_FILENAME_EXCED_RANGE : code_of(length > 0);
}

/* ReFS, which a Dev Drive has, numbers files with 128 bits.  Some shared folders number none. */
static struct os_identity
identify(HANDLE file, const BY_HANDLE_FILE_INFORMATION *facts)
{
    struct os_identity identity = {facts->dwVolumeSerialNumber,
                                   join_halves(facts->nFileIndexHigh, facts->nFileIndexLow), NULL};
    FILE_ID_INFO id;
    struct wide_path path;
    uint64_t halves[2];

    if (GetFileInformationByHandleEx(file, FileIdInfo, &id, sizeof id)) {
        memcpy(halves, &id.FileId, sizeof halves);
        identity = (struct os_identity){mix(id.VolumeSerialNumber, halves[1]), halves[0], NULL};
    }
    if (!identity.number && !final_path(file, VOLUME_NAME_NT, &path)) {
        for (const WCHAR *at = path.text; *at; at++)
            identity.number = mix(identity.number, *at);
    }
    return identity;
}

port_code
port_status_of(port_handle handle, struct port_status *status)
{
    BY_HANDLE_FILE_INFORMATION facts;

    *status = (struct port_status){.kind = OS_SPECIAL, .identity.number = (uint64_t)handle};
    if (GetFileType(native(handle)) != FILE_TYPE_DISK)
        return 0;
    if (!GetFileInformationByHandle(native(handle), &facts))
        return GetLastError();
    status->kind = facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? OS_FOLDER : OS_REGULAR;
    status->identity = identify(native(handle), &facts);
    status->size = join_halves(facts.nFileSizeHigh, facts.nFileSizeLow);
    status->modified =
        join_halves(facts.ftLastWriteTime.dwHighDateTime, facts.ftLastWriteTime.dwLowDateTime);
    return 0;
}

port_code
port_status_at(const char *path, struct port_status *status)
{
    struct wide_path wide;
    port_handle handle;
    port_code code = widen_path(path, &wide);

    *status = (struct port_status){.kind = OS_SPECIAL};
    if (code || is_device(&wide)) /* Opening a pipe would use up its one connection. */
        return code;
    if ((code = open_wide(&wide, FILE_READ_ATTRIBUTES, &handle)))
        return code;
    code = port_status_of(handle, status);
    port_close(handle);
    return code;
}

bool
port_name_exists(const char *path)
{
    struct wide_path wide;

    return !widen_path(path, &wide) && GetFileAttributesW(wide.text) != INVALID_FILE_ATTRIBUTES;
}

/* Not every drive can give a final path, so only a link is asked for one.  A missing file has
 * every attribute, and then fails to open. */
port_code
port_resolve(const char *path, char **target)
{
    struct wide_path wide;
    port_handle handle;
    port_code code = widen_path(path, &wide);

    if (!code && GetFileAttributesW(wide.text) & FILE_ATTRIBUTE_REPARSE_POINT &&
        !(code = open_wide(&wide, FILE_READ_ATTRIBUTES, &handle))) {
        code = final_path(native(handle), VOLUME_NAME_DOS, &wide);
        port_close(handle);
    }
    if (code)
        return code;
    *target = narrow(wide.text);
    return *target ? 0 : ERROR_NOT_ENOUGH_MEMORY;
}

/* Replacing a file that is open anywhere is "access denied", as if it were read-only. */
static port_code
why_denied(const struct wide_path *path)
{
    HANDLE alone = CreateFileW(path->text, DELETE, 0, NULL, OPEN_EXISTING, 0, NULL);

    if (alone != INVALID_HANDLE_VALUE)
        CloseHandle(alone);
    else if (GetLastError() == ERROR_SHARING_VIOLATION)
        return ERROR_SHARING_VIOLATION;
    return ERROR_ACCESS_DENIED;
}

/* Virus scanners and indexers open new files for a moment. */
static bool
waited_out(port_code code, unsigned *waits)
{
    enum { MOST_WAITS = 20, WAIT_MS = 50 };

    if ((code != ERROR_SHARING_VIOLATION && code != ERROR_ACCESS_DENIED) || ++*waits > MOST_WAITS)
        return false;
    Sleep(WAIT_MS);
    return true;
}

port_code
port_rename(const char *from, const char *to, bool replace)
{
    struct wide_path old, new;
    unsigned waits = 0;
    port_code code;

    if ((code = widen_path(from, &old)) || (code = widen_path(to, &new)))
        return code;
    do
        code = code_of(MoveFileExW(old.text, new.text, replace ? MOVEFILE_REPLACE_EXISTING : 0));
    while (waited_out(code, &waits));
    return code == ERROR_ACCESS_DENIED ? why_denied(&new) : code;
}

void
os_remove(const char *path)
{
    struct wide_path wide;
    unsigned waits = 0;

    if (widen_path(path, &wide))
        return;
    while (waited_out(code_of(DeleteFileW(wide.text)), &waits))
        continue;
}

port_code
port_make_folder(const char *path)
{
    struct wide_path wide;
    port_code code = widen_path(path, &wide);

    return code ? code : code_of(CreateDirectoryW(wide.text, NULL));
}

port_code
port_list(const char *path, bool (*visit)(void *user, const char *name), void *user)
{
    char *everything = os_join(path, "*");
    struct wide_path wide;
    port_code code = everything ? widen_path(everything, &wide) : ERROR_NOT_ENOUGH_MEMORY;
    WIN32_FIND_DATAW entry;

    free(everything);
    if (code)
        return code;

    HANDLE search = FindFirstFileW(wide.text, &entry);

    if (search == INVALID_HANDLE_VALUE) /* An empty drive has not even "." in it. */
        return GetLastError() == ERROR_FILE_NOT_FOUND ? 0 : GetLastError();
    for (bool goes_on = true; goes_on && !code;) {
        char *name = narrow(entry.cFileName);

        goes_on = !name || entry.dwFileAttributes & FILE_ATTRIBUTE_HIDDEN || visit(user, name);
        code = name ? code_of(FindNextFileW(search, &entry)) : ERROR_NOT_ENOUGH_MEMORY;
        free(name);
    }
    FindClose(search);
    return code == ERROR_NO_MORE_FILES ? 0 : code;
}

unsigned
port_process_number(void)
{
    return GetCurrentProcessId();
}
