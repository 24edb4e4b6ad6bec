#include "src/picture/order.h"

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

bool
picture_read_order(struct picture_order *order, const char *what, const struct arguments *arguments,
                   error_report *error)
{
    *order = (struct picture_order){.subject = pixlog_subject_find(what),
                                    .range = {0, 1},
                                    .has_range = option_given(arguments, "range")};

    bool ok = trace_filter(arguments, &order->filter, error);

    order->filter.value = order->subject.value;
    return ok && read_combine(arguments, &order->subject, error) &&
           option_reals(arguments, "range", order->range, 2, error) &&
           (order->range[0] < order->range[1] ||
            fail(error, BAD_OPTION, "--range must rise, as in 0,10"));
}

bool
picture_check_subject(struct pixlog_analysis *trace, const struct pixlog_subject *subject,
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
