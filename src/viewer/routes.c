/* The questions that the page can ask. */
#include "decode/base/bytes.h"
#include "src/viewer/request.h"

/* clang-format off */
#define TAKES(option) {.name = (option), .value = ""}
#define NOTHING {0}
#define ROUTE(word, ...) {answer_##word, {.name = #word, .options = {__VA_ARGS__}}}

static const struct route routes[] = {
    ROUTE(about, NOTHING),
    ROUTE(losses, FILTER_OPTIONS),
    ROUTE(summary, FILTER_OPTIONS),
    ROUTE(check, FILTER_OPTIONS),
    ROUTE(values, NOTHING),
    ROUTE(picture, FILTER_OPTIONS, OPTION_MIX_SIZES, TAKES("what"), TAKES("combine"), TAKES("range")),
    ROUTE(diff, FILTER_OPTIONS, TAKES("frame-b"), TAKES("segment-b"), TAKES("statistical")),
    ROUTE(thread, FILTER_OPTIONS, OPTION_MIX_SIZES),
    ROUTE(ray, TAKES("query")),
    ROUTE(why, TAKES("query")),
    ROUTE(steps, FILTER_OPTIONS, OPTION_MIX_SIZES, TAKES("skip")),
    ROUTE(source, TAKES("site")),
    ROUTE(views, NOTHING),
    ROUTE(sql, TAKES("sql"), TAKES("page")),
    ROUTE(csv, TAKES("sql")),
    ROUTE(structures, NOTHING),
    ROUTE(structure, TAKES("structure")),
    ROUTE(meshes, TAKES("mesh")),
    ROUTE(instances, TAKES("structure"), TAKES("search")),
    ROUTE(instance, TAKES("structure"), TAKES("instance")),
    ROUTE(sample, FILTER_OPTIONS, TAKES("size"), TAKES("structure"), TAKES("instance")),
};
/* clang-format on */

const struct route *
route_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(routes); i++) {
        if (strcmp(routes[i].form.name, name) == 0)
            return &routes[i];
    }
    return NULL;
}
