#include "src/picture/order.h"
#include "src/picture/picture.h"

static bool
list_subjects(term_printer *print, error_report *error)
{
    (void)error;
    for (const struct pixlog_subject *subject = pixlog_subjects(); subject->name; subject++)
        print(subject->name, subject->meaning);
    print("value:NAME", "the greatest that it logged with PIXLOG_VALUE; NAME.x is one component");
    return true;
}

static enum exit_status
run(const struct arguments *arguments, error_report *error)
{
    const struct pixlog_paths input = {arguments->operands.items, 1};
    struct pixlog_analysis *trace = NULL;
    struct picture_order order;
    struct pixlog_grid grid = {0};
    struct sink png = {0};
    uint32_t zoom = 0;
    bool ok =
        picture_read_order(&order, arguments->operands.items[1], arguments, error) &&
        option_number(arguments, "scale", 1, 256, &zoom, error) &&
        (trace = trace_open_filtered(input.items[0], &order.filter, false, error)) &&
        picture_check_subject(trace, &order.subject, error) &&
        picture_create_file(&png, option_text(arguments, "output"), arguments, input, error) &&
        losses_warn(trace, error) && pixlog_grid_gather(trace, &order.subject, 1, &grid, error);
    const struct picture picture = {
        .subject = &order.subject,
        .grid = &grid,
        .trace = trace,
        .zoom = zoom,
        .range = order.has_range ? order.range : NULL,
        .bare = option_given(arguments, "no-legend"),
    };

    ok = ok && picture_write(&picture, &png, error);
    pixlog_grid_release(&grid);
    pixlog_analysis_close(trace);
    return exit_status_of(sink_finish(&png, ok, error));
}

const struct command command_image = {
    .name = "image",
    .operands = "TRACE.db WHAT -o FILE.png",
    .summary = "draw a value for each thread",
    .description =
        "WHAT is one of the pictures below, or an SQL expression on the columns of `queries`.\n"
        "Each z is a tile, and a long line of threads wraps into rows.\n",
    .examples = "pixlog image dump.db instance --site 0 -o instances.png\n"
                "pixlog image dump.db \"max(t_hit)\" --where \"y > 40\" -o far.png\n"
                "pixlog image dump.db value:throughput -o fireflies.png\n",
    .min_operands = 2,
    .max_operands = 2,
    .takes_text = true,
    .options = {OPTION_OUTPUT("FILE.png", "the picture to write"),
                OPTION_FORCE,
                FILTER_OPTIONS,
                OPTION_MIX_SIZES,
                {"combine", "HOW", "a thread's rays: first, last, sum, mean, min or max", 0, false},
                {"range", "MIN,MAX", "the ends of the colour scale", 0, false},
                {"scale", "N", "pixels for each thread, across", 0, false},
                {"no-legend", NULL, "only the threads", 0, false}},
    .terms_title = "Pictures, for each thread",
    .list_terms = list_subjects,
    .run = run,
};
