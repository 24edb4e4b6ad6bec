/* A shader or root signature, through every public function.  Whatever comes out must read back. */
#include <stdio.h>
#include <stdlib.h>

#include "instr/include/pixlog_instr.h"
#include "tests/fuzz/fuzz.h"

static void
ignore_row(void *user, const char *section, const struct pixlog_field *fields, size_t count)
{
    (void)user, (void)section, (void)fields, (void)count;
}

static void
require(bool holds, const struct pixlog_result *result)
{
    if (!holds) {
        fprintf(stderr, "%s\n", result->message);
        abort();
    }
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    enum {
        LOGGING = PIXLOG_PASS_RAYQUERY | PIXLOG_PASS_TRACERAY | PIXLOG_PASS_NONUNIFORM |
                  PIXLOG_PASS_DEBUGBREAK
    };
    static const uint32_t sets[] = {PIXLOG_PASS_NONE, LOGGING, PIXLOG_PASS_DEBUG,
                                    LOGGING | PIXLOG_PASS_DEBUG};
    struct pixlog_options options = PIXLOG_DEFAULT_OPTIONS;
    struct pixlog_result result, again;

    pixlog_extend_root_signature(data, size, &options, &result);
    pixlog_result_free(&result);
    pixlog_extract_outputs(data, size, &result);
    pixlog_result_free(&result);
    options.position_row = size % 16; /* or a pixel shader without SV_Position would be refused */

    bool readable =
        pixlog_inspect(data, size, &(struct pixlog_inspector){ignore_row, NULL, true, true},
                       &result) == PIXLOG_OK;

    pixlog_result_free(&result);
    for (size_t i = 0; readable && i < sizeof sets / sizeof *sets; i++) {
        options.passes = sets[i];

        enum pixlog_status status = pixlog_instrument(data, size, &options, &result);

        require(status != PIXLOG_BUG, &result);
        if (status == PIXLOG_OK) {
            require(pixlog_inspect(result.bytes, result.size, &(struct pixlog_inspector){0},
                                   &again) == PIXLOG_OK,
                    &again);
            pixlog_result_free(&again);
        }
        pixlog_result_free(&result);
    }
    return 0;
}
