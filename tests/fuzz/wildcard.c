/* A pattern, a zero and a name.  The C library must agree, unless the pattern has what only it
 * takes for a set. */
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "src/wildcards.h"
#include "tests/fuzz/fuzz.h"

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t *end = size ? memchr(data, 0, size) : NULL;

    if (!end)
        return 0;

    const char *pattern = (const char *)data;
    char *name = strndup((const char *)end + 1, size - (size_t)(end + 1 - data));
    bool matches = wildcard_matches(pattern, name);

    if (!strchr(pattern, '[') && matches != (fnmatch(pattern, name, FNM_NOESCAPE) == 0))
        abort();
    free(name);
    return 0;
}
