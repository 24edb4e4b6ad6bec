#include "decode/base/os/windows/wide.h"

#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "decode/base/array.h"
#include "decode/base/text.h"

/* After this, Windows takes a path of any length, but no longer resolves "..", "/" or a drive's
 * current folder. */
#define VERBATIM L"\\\\?\\"
#define VERBATIM_SERVER VERBATIM L"UNC"
#define DEVICE L"\\\\.\\"
#define LENGTH_OF(literal) (sizeof(literal) / sizeof(WCHAR) - 1)
#define STARTS_WITH(text, literal) (wcsncmp(text, literal, LENGTH_OF(literal)) == 0)

enum { LONGEST_PLAIN = MAX_PATH - 13 }; /* leaves room for a short name, or SQLite's "-journal" */

static bool
starts_with_drive(const WCHAR *text)
{
    return text[0] && text[1] == L':' && text[2] == L'\\';
}

bool
is_device(const struct wide_path *path)
{
    return STARTS_WITH(path->text, DEVICE) && !starts_with_drive(path->text + LENGTH_OF(DEVICE));
}

port_code
widen_path(const char *path, struct wide_path *wide)
{
    const DWORD room = WIDE_PATH_LENGTH - LENGTH_OF(VERBATIM_SERVER);
    struct wide_path full;

    if (!*path)
        return ERROR_FILE_NOT_FOUND;
    /* NTFS would take "a:b" for a hidden stream of the file a. */
    if (strchr(os_base_name(path), ':') ||
        !MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, wide->text, WIDE_PATH_LENGTH))
        return ERROR_INVALID_NAME;

    DWORD length = GetFullPathNameW(wide->text, room, full.text, NULL);

    if (!length || length >= room)
        return length ? ERROR_FILENAME_EXCED_RANGE : GetLastError();

    bool is_plain = length <= LONGEST_PLAIN || STARTS_WITH(full.text, VERBATIM) ||
                    STARTS_WITH(full.text, DEVICE);
    bool is_remote = !is_plain && !starts_with_drive(full.text);

    wcscpy(wide->text, is_plain ? L"" : is_remote ? VERBATIM_SERVER : VERBATIM);
    wcscat(wide->text, full.text + is_remote);
    return 0;
}

char *
narrow(const WCHAR *text)
{
    int size = WideCharToMultiByte(CP_UTF8, 0, text, -1, NULL, 0, NULL, NULL);
    char *bytes = malloc((size_t)size);

    if (bytes)
        WideCharToMultiByte(CP_UTF8, 0, text, -1, bytes, size, NULL, NULL);
    return bytes;
}

char *
os_plain_path(const char *path)
{
    struct wide_path wide;

    return narrow(widen_path(path, &wide) ? L"|" : wide.text); /* a name that cannot be opened */
}

const char *
os_base_name(const char *path)
{
    const char *name = path[0] && path[1] == ':' ? path + 2 : path;

    for (const char *at = name; *at; at++)
        name = strchr(OS_SEPARATORS, *at) ? at + 1 : name;
    return name;
}

/* Windows drops the dots and spaces that end a name, and compares UTF-16 units in upper case. */
uint32_t
os_take_character(const char **name)
{
    uint32_t code_point;

    if (!(*name)[strspn(*name, ". ")])
        return 0;

    size_t length = text_decode((struct text){*name, strnlen(*name, 4)}, &code_point);

    if (!length)
        return (uint8_t) * (*name)++;
    *name += length;

    WCHAR given = (WCHAR)code_point, upper;

    return given == code_point &&
                   LCMapStringW(LOCALE_INVARIANT, LCMAP_UPPERCASE, &given, 1, &upper, 1)
               ? upper
               : code_point;
}

bool
is_console(HANDLE handle)
{
    DWORD mode;

    return GetFileType(handle) == FILE_TYPE_CHAR && GetConsoleMode(handle, &mode);
}

enum { CONSOLE_BLOCK = 4096, MOST_BYTES_PER_UNIT = 3, CTRL_Z = 26 };

port_code
console_read(HANDLE console, char *text, size_t size, size_t *done)
{
    WCHAR wide[CONSOLE_BLOCK];
    DWORD count, most = (DWORD)min_size(size / MOST_BYTES_PER_UNIT, CONSOLE_BLOCK);

    SetLastError(0); /* Ctrl-C succeeds, but sets this. */
    if (!ReadConsoleW(console, wide, most, &count, NULL) || (!count && GetLastError()))
        return GetLastError();
    if (count && wide[0] != CTRL_Z)
        *done =
            (size_t)WideCharToMultiByte(CP_UTF8, 0, wide, (int)count, text, (int)size, NULL, NULL);
    return 0;
}

port_code
console_write(HANDLE console, const char *text, size_t size, size_t *done)
{
    WCHAR wide[CONSOLE_BLOCK];
    size_t whole = min_size(size, CONSOLE_BLOCK);

    while (whole < size && whole > CONSOLE_BLOCK - 3 && (text[whole] & 0xC0) == 0x80)
        whole--;

    DWORD count = (DWORD)MultiByteToWideChar(CP_UTF8, 0, text, (int)whole, wide, CONSOLE_BLOCK);

    for (DWORD shown = 0, part; shown < count; shown += part) {
        if (!WriteConsoleW(console, wide + shown, count - shown, &part, NULL))
            return GetLastError();
    }
    *done = whole;
    return 0;
}
