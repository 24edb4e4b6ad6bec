/* What a picture is to show, as the options of `image` say it. */
#ifndef PIXLOG_PICTURE_ORDER_H
#define PIXLOG_PICTURE_ORDER_H

#include "src/trace.h"

struct picture_order {
    struct pixlog_subject subject;
    struct pixlog_filter filter;
    double range[2];
    bool has_range;
};

bool picture_read_order(struct picture_order *order, const char *what,
                        const struct arguments *arguments, error_report *error);

/* A mistyped name would be taken for a column. */
bool picture_check_subject(struct pixlog_analysis *trace, const struct pixlog_subject *subject,
                           error_report *error);

#endif
