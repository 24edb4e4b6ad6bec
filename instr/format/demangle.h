/* Readable names for DXC's mangled ones: "\1?Trace@Lights@@YAXXZ" is "Lights::Trace". */
#ifndef PIXLOG_FORMAT_DEMANGLE_H
#define PIXLOG_FORMAT_DEMANGLE_H

#include <stdbool.h>
#include <string.h>

enum { DEMANGLED_MAX = 1024 };

/* Writes a string of less than DEMANGLED_MAX bytes.  A name that is not mangled is copied.  Scopes
 * are kept up to the first that would need its template arguments spelled out. */
static inline void
demangle(const char *name, size_t length, char *readable)
{
    const char *at = name, *end = name + (length < DEMANGLED_MAX / 2 ? length : DEMANGLED_MAX / 2);
    size_t used = 0;

    at += at < end && *at == '\1';
    bool more = at < end && *at == '?';

    for (const char *part = at + more; more && part < end;) {
        bool is_template = end - part > 2 && part[0] == '?' && part[1] == '$';

        part += is_template ? 2 : 0;
        const char *stop = memchr(part, '@', (size_t)(end - part));

        if (!stop || stop == part || *part == '?' || (*part >= '0' && *part <= '9'))
            break;
        size_t size = (size_t)(stop - part), separator = used ? 2 : 0;

        memmove(readable + size + separator, readable, used);
        memcpy(readable, part, size);
        memset(readable + size, ':', separator);
        used += size + separator;
        part = stop + 1;
        more = !is_template;
    }
    if (!used) {
        used = (size_t)(end - at);
        memcpy(readable, at, used);
    }
    readable[used] = '\0';
}

#endif
