#include "src/picture/picture.h"

static bool
read_combine(const struct arguments *arguments, struct pixlog_subject *subject, error_report *error)
{
    const char *text = option_text(arguments, "combine");

    if (!text)
        return true;
    for (enum pixlog_combine how = 0; how <= PIXLOG_MAX; how++) {
        if (!text_is(text_of(text), combine_names[how]))
            continue;
        subject->combine = how;
        return subject->scale == PIXLOG_SCALE_AMOUNT || (how <= PIXLOG_LAST && subject->columns) ||
               fail(error, BAD_OPTION, "%s cannot be combined as %s", subject->name, text);
    }
    return fail(error, BAD_OPTION, "--combine takes first, last, sum, mean, min or max, not \"%s\"",
                text);
}

/* A mistyped name would be taken for a column. */
static bool
check_expression(struct pixlog_analysis *trace, const struct pixlog_subject *subject,
                 error_report *error)
{
    error_report cause;

    return subject->meaning || subject->value ||
           sql_run(pixlog_analysis_db(trace), &cause, "SELECT (%s\n) FROM queries WHERE 0",
                   subject->columns) ||
           fail(error, BAD_OPTION,
                "WHAT is a picture that `pixlog help image` lists, or one SQL expression: %.1500s",
                cause.message);
}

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
    struct pixlog_subject subject = pixlog_subject_find(arguments->operands.items[1]);
    struct pixlog_analysis *trace = NULL;
    struct pixlog_grid grid = {0};
    struct sink png = {0};
    double range[2] = {0, 1};
    uint32_t zoom = 0;
    struct pixlog_filter filter;
    bool ok = trace_filter(arguments, &filter, error);

    filter.value = subject.value;
    ok = ok && read_combine(arguments, &subject, error) &&
         option_number(arguments, "scale", 1, 256, &zoom, error) &&
         option_reals(arguments, "range", range, 2, error) &&
         (range[0] < range[1] || fail(error, BAD_OPTION, "--range must rise, as in 0,10")) &&
         (trace = trace_open_filtered(input.items[0], &filter, false, error)) &&
         check_expression(trace, &subject, error) &&
         picture_create_file(&png, option_text(arguments, "output"), arguments, input, error) &&
         losses_warn(trace, error) && pixlog_grid_gather(trace, &subject, 1, &grid, error);

    const struct picture picture = {
        .subject = &subject,
        .grid = &grid,
        .trace = trace,
        .zoom = zoom,
        .range = option_given(arguments, "range") ? range : NULL,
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
