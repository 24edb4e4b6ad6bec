#include "instr/capture/file.h"

#ifdef _WIN32

#include <string.h>
#include <windows.h>

/* Past MAX_PATH, a full path must start as \\?\C:\ or \\?\UNC\server\. */
static const WCHAR *
widen_path(const char *path, WCHAR *wide)
{
    enum { PREFIX_ROOM = 6, ROOM = FILE_PATH_BYTES - PREFIX_ROOM };
    WCHAR given[FILE_PATH_BYTES], *full = wide + PREFIX_ROOM;

    if (!MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, given, FILE_PATH_BYTES))
        return L"";

    DWORD length = GetFullPathNameW(given, ROOM, full, NULL);

    if (!length || length >= ROOM)
        return L"";
    if (length < MAX_PATH || full[2] == L'?')
        return full;
    if (full[1] == L':')
        return (const WCHAR *)memcpy(full - 4, L"\\\\?\\", 4 * sizeof *full);
    return (const WCHAR *)memcpy(full - 6, L"\\\\?\\UNC", 7 * sizeof *full);
}

void *
file_create(const char *path)
{
    WCHAR wide[FILE_PATH_BYTES];
    HANDLE file = CreateFileW(widen_path(path, wide), GENERIC_WRITE, 0, NULL, CREATE_NEW,
                              FILE_ATTRIBUTE_NORMAL, NULL);

    return file == INVALID_HANDLE_VALUE ? NULL : file;
}

bool
file_append(void *file, const void *bytes, size_t size)
{
    DWORD written = 0;

    return WriteFile(file, bytes, (DWORD)size, &written, NULL) && written == size;
}

bool
file_close(void *file)
{
    return CloseHandle(file) != 0;
}

void
file_remove(const char *path)
{
    WCHAR wide[FILE_PATH_BYTES];

    DeleteFileW(widen_path(path, wide));
}

enum failure
file_rename(const char *from, const char *to, bool replace)
{
    WCHAR wide_from[FILE_PATH_BYTES], wide_to[FILE_PATH_BYTES];

    if (MoveFileExW(widen_path(from, wide_from), widen_path(to, wide_to),
                    replace ? MOVEFILE_REPLACE_EXISTING : 0))
        return FAILURE_NONE;
    return GetLastError() == ERROR_ALREADY_EXISTS ? FAILURE_EXISTS : FAILURE_WRITE;
}

#else

#include <errno.h>
#include <stdio.h>

void *
file_create(const char *path)
{
    return fopen(path, "wbx");
}

bool
file_append(void *file, const void *bytes, size_t size)
{
    return fwrite(bytes, 1, size, (FILE *)file) == size;
}

bool
file_close(void *file)
{
    return fclose((FILE *)file) == 0;
}

void
file_remove(const char *path)
{
    remove(path);
}

/* rename() always replaces, so the name is first claimed with an empty file. */
enum failure
file_rename(const char *from, const char *to, bool replace)
{
    if (!replace) {
        void *claim = file_create(to);

        if (!claim)
            return errno == EEXIST ? FAILURE_EXISTS : FAILURE_WRITE;
        file_close(claim);
    }
    if (rename(from, to) == 0)
        return FAILURE_NONE;
    if (!replace)
        file_remove(to);
    return FAILURE_WRITE;
}

#endif
