/* Windows takes UTF-16. */
#ifndef PIXLOG_OS_WINDOWS_WIDE_H
#define PIXLOG_OS_WINDOWS_WIDE_H

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include "decode/base/os/port.h"

enum { WIDE_PATH_LENGTH = 1 << 15 };

struct wide_path {
    WCHAR text[WIDE_PATH_LENGTH];
};

/* The full path, in the form that passes MAX_PATH if it needs to. */
port_code widen_path(const char *path, struct wide_path *wide);

/* Such as NUL, CON or \\.\pipe\name. */
bool is_device(const struct wide_path *path);

/* As UTF-8, or NULL if memory runs out.  Free it. */
char *narrow(const WCHAR *text);

static inline port_code
code_of(BOOL done)
{
    return done ? 0 : GetLastError();
}

/* Text from and to a console, whatever its code page. */
bool is_console(HANDLE handle);
port_code console_read(HANDLE console, char *text, size_t size, size_t *done);
port_code console_write(HANDLE console, const char *text, size_t size, size_t *done);

#endif
