/* Between shader files and the instrumentation library. */
#ifndef PIXLOG_SRC_SHADER_FILE_H
#define PIXLOG_SRC_SHADER_FILE_H

#include "decode/base/os.h"
#include "instr/include/pixlog_instr.h"
#include "src/arguments.h"

static inline char *
shader_read(const char *path, size_t *size, error_report *error)
{
    return os_read_all(path, PIXLOG_MAX_SHADER_BYTES, size, error);
}

static inline bool
shader_succeeded(enum pixlog_status status, const struct pixlog_result *result, const char *path,
                 error_report *error)
{
    return status == PIXLOG_OK ||
           fail(error, MALFORMED, "%s: %s%s", path,
                status == PIXLOG_BUG ? "a fault in pixlog made " : "", result->message);
}

#endif
