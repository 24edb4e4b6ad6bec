#include "decode/base/error.h"

#include <stdarg.h>
#include <stdio.h>

void
error_set(error_report *error, enum pixlog_decode_cause cause, const char *format, ...)
{
    va_list arguments;

    error->cause = cause;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

void
observer_warn(const struct observer *observer, const char *format, ...)
{
    error_report warning;
    va_list arguments;

    if (!observer->warn)
        return;
    va_start(arguments, format);
    vsnprintf(warning.message, sizeof warning.message, format, arguments);
    va_end(arguments);
    observer->warn(observer->user, warning.message);
}

bool
observer_progress(const struct observer *observer, double fraction, error_report *error)
{
    if (observer->progress && !observer->progress(observer->user, fraction))
        return fail_cancelled(error);
    return true;
}
