/* A SPIR-V module, through all that reads one. */
#include <stdio.h>
#include <stdlib.h>

#include "instr/spirv/survey.h"
#include "tests/fuzz/fuzz.h"

static void
skip_row(void *user, const char *section, const struct pixlog_field *fields, size_t count)
{
    (void)user, (void)section, (void)fields, (void)count;
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct pixlog_options options = PIXLOG_DEFAULT_OPTIONS;
    struct pixlog_result result;
    struct spirv_survey survey;
    uint32_t group[3];

    options.passes |= PIXLOG_PASS_TRACERAY;
    options.subgroup_stages = UINT32_MAX;
    options.keeps_early_depth = true;
    options.pooled = size / sizeof(uint32_t) % 2;
    options.ticket_address = UINT64_C(1) << 32;
    spirv_survey((struct span){data, size}, &options, &survey);
    spirv_group_size((struct span){data, size}, "main", NULL, group);
    pixlog_inspect(data, size, &(struct pixlog_inspector){skip_row, NULL, true, false}, &result);
    pixlog_result_free(&result);

    enum pixlog_status status = pixlog_instrument(data, size, &options, &result);

    if (status == PIXLOG_BUG) {
        fprintf(stderr, "%s\n", result.message);
        abort();
    }
    pixlog_result_free(&result);
    return 0;
}
