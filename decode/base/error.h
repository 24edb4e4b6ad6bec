/* Failures travel up as `false`, with the cause written once, where it is known. */
#ifndef PIXLOG_BASE_ERROR_H
#define PIXLOG_BASE_ERROR_H

#include "decode/include/pixlog_decode.h"
#include "instr/format/compiler.h"

typedef struct pixlog_decode_error error_report;

void error_set(error_report *error, enum pixlog_decode_cause cause, const char *format, ...)
    PRINTF_LIKE(3, 4);

#define fail(error, cause, ...) (error_set(error, PIXLOG_DECODE_##cause, __VA_ARGS__), false)
#define fail_memory(error) fail(error, SYSTEM, "out of memory")
#define fail_cancelled(error) fail(error, CANCELLED, "interrupted; nothing was written")

/* Where warnings and progress go. */
struct observer {
    void (*warn)(void *user, const char *message);
    bool (*progress)(void *user, double fraction);
    void *user;
};

void observer_warn(const struct observer *observer, const char *format, ...) PRINTF_LIKE(2, 3);

/* Fails if the observer cancels. */
bool observer_progress(const struct observer *observer, double fraction, error_report *error);

#endif
