#include "src/names.h"

#include <stdlib.h>

#include "tests/fuzz/fuzz.h"

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    name_list names = {0};
    error_report error;

    names_parse(&names, (struct text){(const char *)data, size}, "fuzz", &error);
    array_for (const struct pixlog_name, name, &names) {
        if (name->instance >> 24 || !*name->name)
            abort();
    }
    names_release(&names);
    return 0;
}
