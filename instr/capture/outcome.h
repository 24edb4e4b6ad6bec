/* How a call of the capture core went.  Each graphics API maps this to its own codes. */
#ifndef PIXLOG_CAPTURE_OUTCOME_H
#define PIXLOG_CAPTURE_OUTCOME_H

enum failure {
    FAILURE_NONE,
    FAILURE_ARGUMENT,
    FAILURE_MEMORY,
    FAILURE_MISMATCH, /* a shader does not fit the layout */
    FAILURE_FULL,     /* of segments */
    FAILURE_EXISTS,
    FAILURE_WRITE,
};

struct outcome {
    enum failure code;
    const char *cause; /* a static sentence */
};

static const struct outcome went_well = {FAILURE_NONE, ""};
static const struct outcome out_of_memory = {FAILURE_MEMORY, "out of memory"};

static inline struct outcome
went_wrong(enum failure code, const char *cause)
{
    struct outcome result = {code, cause};

    return result;
}

#endif
