/* Instruments a shader for the pool, as only `pixlog capture` does.
 *
 *   instrument SAMPLE_RATE CANDIDATES [PASSES] < SHADER > OUTPUT
 */
#include <stdio.h>
#include <stdlib.h>

#include "instr/include/pixlog_instr.h"

int
main(int argc, char **argv)
{
    static char shader[1 << 20];
    struct pixlog_options options = PIXLOG_DEFAULT_OPTIONS;
    struct pixlog_result result;

    if (argc < 3)
        return 2;
    options.pooled = true;
    options.keeps_early_depth = true;
    options.ticket_address = UINT64_C(1) << 32;
    options.subgroup_stages = UINT32_MAX;
    options.position_row = 20;
    options.sample_rate = (uint32_t)strtoul(argv[1], NULL, 10);
    options.candidates = *argv[2] == '1';
    if (argc > 3)
        options.passes = (uint32_t)strtoul(argv[3], NULL, 10);

    size_t size = fread(shader, 1, sizeof shader, stdin);
    bool done = pixlog_instrument(shader, size, &options, &result) == PIXLOG_OK &&
                fwrite(result.bytes, result.size, 1, stdout) == 1;

    fputs(result.message, stderr);
    pixlog_result_free(&result);
    return !done;
}
