/* Replaces functions that Windows modules export, now and whenever such a module is loaded.
 *
 * The module's table of exports is changed, which serves all that is looked up or linked later:
 * GetProcAddress() by name or ordinal, delay loads and new modules.  What was linked already is
 * changed in each module's table of imports.  No code is rewritten. */
#ifndef PIXLOG_HOOK_EXPORTS_H
#define PIXLOG_HOOK_EXPORTS_H

#include <wchar.h>

typedef void export_function(void);

enum { EXPORT_MAX_COPIES = 2 }; /* the system's module, and one in the program's folder */

struct export_hook {
    const wchar_t *module; /* in lower case */
    const char *name;
    struct export_copy {
        export_function *replacement; /* NULL: no further copy is served */
        export_function *real;
        void *base; /* NULL while no module is loaded for it */
    } copies[EXPORT_MAX_COPIES];
};

#define EXPORT_REPLACEMENT(function)                                                               \
    {                                                                                              \
        (export_function *)(function), NULL, NULL                                                  \
    }

/* Call it once, from DllMain().  The list ends with NULL, and must last. */
void exports_intercept(struct export_hook *const *list);

#endif
