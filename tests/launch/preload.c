/* A tool of the user's own, in LD_PRELOAD, that finds the C library's function by RTLD_NEXT. */
#include <dlfcn.h>
#include <stdio.h>

int
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
puts(const char *text)
{
    int (*next)(const char *) = dlsym(RTLD_NEXT, "puts");

    return next == puts ? printf("found itself\n") : printf("preloaded: ") + next(text);
}
