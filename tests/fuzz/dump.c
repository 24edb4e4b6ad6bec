/* A dump or a raw buffer, through the whole of decode.  What decodes must be a sound database,
 * and its scene must replay.  The targets `dump` and `scene` differ only in their seeds. */
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "decode/include/pixlog_analysis.h"
#include "tests/fuzz/fuzz.h"

static int
expect_ok(void *unused, int columns, char **values, char **names)
{
    (void)unused, (void)columns, (void)names;
    return strcmp(values[0], "ok");
}

static void
replay(const char *path)
{
    struct pixlog_decode_error error;
    struct pixlog_analysis *analysis = pixlog_analysis_open(path, NULL, &error);

    if (!analysis || !pixlog_explain(analysis, NULL, &error) ||
        !pixlog_explain_sites(analysis, &error))
        abort();
    pixlog_analysis_close(analysis);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *input = "fuzz.bin";
    const struct pixlog_decode_options options = {.size = sizeof options,
                                                  .inputs = {&input, 1},
                                                  .output = "fuzz.db",
                                                  .replace = true,
                                                  .threads = 1};
    struct pixlog_decode_error error;
    FILE *file = fopen(input, "wb");

    if (!file || fwrite(data, 1, size, file) != size || fclose(file))
        abort();
    if (!pixlog_decode(&options, &error)) {
        if (error.cause == PIXLOG_DECODE_SYSTEM)
            abort();
        return 0;
    }

    sqlite3 *db = pixlog_trace_open(options.output, &error);

    if (!db || sqlite3_exec(db, "PRAGMA integrity_check", expect_ok, NULL, NULL) != SQLITE_OK)
        abort();
    /* A row stops the statement. */
    if (sqlite3_exec(db, "SELECT 'row' FROM structures", expect_ok, NULL, NULL) == SQLITE_ABORT)
        replay(options.output);
    sqlite3_close(db);
    return 0;
}
