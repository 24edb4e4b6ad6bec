#include "decode/trace/traits.h"

#include <string.h>

#include "decode/base/bytes.h"

bool
traits_lack(struct traits traits, struct text name)
{
    static const struct {
        const char *name;
        enum feature feature;
    } known[] = {{"names", FEATURE_NAMES},   {"detail", FEATURE_DETAIL},
                 {"values", FEATURE_VALUES}, {"pipeline", FEATURE_PIPELINE},
                 {"scene", FEATURE_SCENE},   {"steps", FEATURE_STEPS}};

    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (text_is(name, known[i].name))
            return !(traits.features & known[i].feature);
    }
    return false;
}

struct text
traits_needed_part(struct traits traits, struct text sql)
{
    static const char key[] = "-- needs:";

    for (struct text rest = sql; rest.length;) {
        struct text line = text_take_line(&rest);

        if (text_starts_with(line, key) &&
            traits_lack(traits, text_trim(text_after(line, strlen(key)))))
            return (struct text){sql.start, (size_t)(line.start - sql.start)};
    }
    return sql;
}
