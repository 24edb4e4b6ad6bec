#include <stdlib.h>
#include <string.h>

#include "instr/capture/shaders.h"
#include "tests/fuzz/fuzz.h"

/* Text that was accepted is accepted again, and text that was refused leaves nothing behind. */
int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct shader_set empty;
    const struct layout layout = {65536, size % 2, size % 3 ? 65536 : 0, 9000, size % 5 == 0};
    struct shader_set *set = calloc(1, sizeof *set);
    char *text = calloc(size + 1, 1);
    unsigned bound = 0;

    if (!set || !text)
        abort();
    memcpy(text, data, size);
    if (shader_set_add(set, &layout, text, layout.capacity, &bound).code) {
        if (memcmp(set->site_lines, empty.site_lines, sizeof empty.site_lines) != 0 ||
            set->has_detail || set->has_values)
            abort();
    } else if (shader_set_add(set, &layout, text, layout.capacity, &bound).code ||
               bound > layout_count_buffers(&layout, BUFFER_COUNT) ||
               (set->has_values && layout.declines_detail)) {
        abort();
    }
    shader_set_release(set);
    free(set);
    free(text);
    return 0;
}
