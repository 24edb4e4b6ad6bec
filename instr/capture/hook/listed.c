#include "instr/capture/hook/listed.h"

#include <stdio.h>

#include "instr/capture/hook/kept.h"
#include "instr/capture/hook/output.h"

/* Each text is kept for good.  Without memory, it is listed again. */
void
list_once(const char *what, const char *reason)
{
    char text[1024];
    int length = snprintf(text, sizeof text, "%.500s\n%.500s", what, reason);
    struct kept *kept = kept_copy(text, (size_t)length);
    bool was_listed = false;

    if (kept) {
        system_lock(&kept->lock);
        was_listed = kept->is_examined;
        kept->is_examined = true;
        system_unlock(&kept->lock);
    }
    if (was_listed)
        kept_release(kept);
    else
        hook_output_unlogged(what, reason);
}
