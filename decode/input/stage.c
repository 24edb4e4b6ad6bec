#include "decode/input/stage.h"

#include <stdio.h>

#include "decode/base/bytes.h"

const struct stage *
stage_find(struct text name)
{
    for (size_t i = 0; i < COUNT_OF(record_stages); i++) {
        if (text_is(name, record_stages[i].name) || text_is(name, record_stages[i].alias))
            return &record_stages[i];
    }
    return NULL;
}

struct stage_list
stage_list(void)
{
    struct stage_list list = {""};

    for (size_t i = 0; i < COUNT_OF(record_stages); i++) {
        size_t used = strlen(list.text);

        snprintf(list.text + used, sizeof list.text - used, i ? ", %s" : "%s",
                 record_stages[i].name);
    }
    return list;
}
