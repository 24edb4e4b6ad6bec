#include <stdlib.h>
#include <string.h>

#include "instr/capture/d3d12/hook/commands/marker_text.h"
#include "instr/format/bytes.h"
#include "tests/fuzz/fuzz.h"

/* The input is the metadata, and then the data. */
int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char text[NAME_BYTES];

    if (size >= 4 && strlen(marker_text(load_le32(data), data + 4, size - 4, text)) >= sizeof text)
        abort();
    return 0;
}
