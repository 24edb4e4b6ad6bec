#include <stdlib.h>

#include "decode/input/fields.h"
#include "decode/input/side_table.h"
#include "instr/format/demangle.h"
#include "tests/fuzz/fuzz.h"

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct side_tables *tables = calloc(1, sizeof *tables);
    char *text = malloc(size + !size), readable[DEMANGLED_MAX];
    error_report error;

    if (!tables || !text)
        abort();
    memcpy(text, data, size);
    side_tables_add(tables, text, size, "fuzz", &(struct observer){0}, &error);
    array_for (const struct emit_point, point, &tables->emit_points) {
        struct text name = fields_get(point->fields, "function");

        if (location_parse(fields_get(point->fields, "debug")).file.length > size)
            abort();
        if (name.start)
            demangle(name.start, name.length, readable);
    }
    side_tables_release(tables);
    free(tables);
    return 0;
}
