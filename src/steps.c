#include "src/steps.h"

bool
steps_check(struct pixlog_analysis *trace, const uint32_t *invocation,
            const struct observer *observer, error_report *error)
{
    sqlite3 *db = pixlog_analysis_db(trace);
    const char *path = pixlog_analysis_path(trace);
    int64_t buffers, invocations, overflowed, unreadable, needed, optimized;
    static const char statistic[] = "SELECT value FROM stats WHERE name = %Q";

    if (!sql_integer(db, &buffers, error, "SELECT 1 FROM stats WHERE name = 'steps'") ||
        !sql_integer(db, &invocations, error, statistic, "step_invocations") ||
        !sql_integer(db, &overflowed, error, statistic, "step_buffers_overflowed") ||
        !sql_integer(db, &unreadable, error, statistic, "step_buffers_unreadable") ||
        !sql_integer(db, &optimized, error, statistic, "step_buffers_optimized") ||
        !sql_integer(db, &needed, error, statistic, "step_bytes_needed"))
        return false;
    if (!buffers)
        return fail(error, BAD_OPTION,
                    "%s: has no steps; capture with `pixlog instrument --pass debug`", path);
    if (overflowed)
        observer_warn(observer, "%s: the step buffer overflowed; all steps need --buffer-size %lld",
                      path, (long long)needed);
    if (optimized)
        observer_warn(observer,
                      "%s: the shader is optimized, so the GPU ran lines out of order, and some of "
                      "branches not taken; values that are not certain are left out. Compile with "
                      "-Od to see them all",
                      path);
    if (unreadable && !invocations)
        return fail(error, MALFORMED,
                    "%s: its step buffer could not be decoded; `pixlog decode` said why", path);
    if (!invocations)
        observer_warn(observer, "%s: the selected thread did not run", path);
    return !invocation || *invocation < invocations ||
           fail(error, BAD_OPTION, "%s: has %lld invocations, numbered from 0", path,
                (long long)invocations);
}
