/* A user of pixlog_instr.c.  For each shader X it writes X.out and X.txt, as `pixlog instrument`
 * does, and X.ir, as `pixlog inspect --ir` does.
 *
 *     user rayquery|debug SHADER...
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "pixlog_instr.h"

static void
require(bool done, const char *cause)
{
    if (!done) {
        fprintf(stderr, "user: %s\n", cause);
        exit(1);
    }
}

static void
save(const char *stem, const char *ending, const void *bytes, size_t size)
{
    char path[256];

    snprintf(path, sizeof path, "%s.%s", stem, ending);

    FILE *file = fopen(path, "wb");

    require(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0, path);
}

static void
convert(const char *path, const struct pixlog_options *options)
{
    static char shader[1 << 20];
    const struct pixlog_inspector inspector = {.ir = true};
    struct pixlog_result result;
    FILE *file = fopen(path, "rb");

    require(file, path);

    size_t size = fread(shader, 1, sizeof shader, file);

    fclose(file);
    require(pixlog_instrument(shader, size, options, &result) == PIXLOG_OK, result.message);
    save(path, "out", result.bytes, result.size);
    save(path, "txt", result.text, strlen(result.text));
    pixlog_result_free(&result);

    require(pixlog_inspect(shader, size, &inspector, &result) == PIXLOG_OK, result.message);
    save(path, "ir", result.text, strlen(result.text));
    pixlog_result_free(&result);

    require(pixlog_instrument(shader, size / 2, options, &result) == PIXLOG_MALFORMED,
            "half a shader was not refused");
    pixlog_result_free(&result);
}

int
main(int argc, char **argv)
{
    struct pixlog_options options = PIXLOG_DEFAULT_OPTIONS;

    if (argc > 1 && strcmp(argv[1], "debug") == 0)
        options.passes = PIXLOG_PASS_DEBUG;
    for (int i = 2; i < argc; i++)
        convert(argv[i], &options);
    return 0;
}
