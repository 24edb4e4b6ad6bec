#include <sqlite3.h>
#include <stdio.h>

#include "decode/base/bytes.h"
#include "tests/allocation/scenario.h"

#define PATHS(...)                                                                                 \
    {                                                                                              \
        (const char *[]){__VA_ARGS__}, sizeof(const char *[]){__VA_ARGS__} / sizeof(const char *)  \
    }
#define CAPTURES "../data/captures/"

static void
say_warning(void *unused, const char *message)
{
    (void)unused;
    say("%s\n", message);
}

static bool
convert(bool (*call)(const struct pixlog_decode_options *, error_report *),
        struct pixlog_decode_options options, error_report *error)
{
    options.size = sizeof options;
    options.threads = options.threads ? options.threads : 1;
    options.warn = say_warning;
    return call(&options, error);
}

static bool
pack_folders(error_report *error)
{
    return convert(pixlog_pack,
                   (struct pixlog_decode_options){
                       .inputs = PATHS(CAPTURES "tessellation", CAPTURES "stepping"),
                       .segments = &(struct pixlog_segment){8, 4, "first"},
                       .segment_count = 1,
                       .output = "dump.bin",
                   },
                   error);
}

static bool
decode_dump(error_report *error)
{
    return convert(pixlog_decode,
                   (struct pixlog_decode_options){
                       .inputs = PATHS("dump.bin"),
                       .names = &(struct pixlog_name){2, PIXLOG_WHOLE_INSTANCE, "fence"},
                       .name_count = 1,
                       .output = "trace.db",
                   },
                   error);
}

static bool
decode_on_threads(error_report *error)
{
    return convert(pixlog_decode,
                   (struct pixlog_decode_options){
                       .inputs = PATHS(CAPTURES "overflow", CAPTURES "sampled"),
                       .output = "trace.db",
                       .threads = 3,
                   },
                   error);
}

static bool
make_old_trace(error_report *error)
{
    static const char *const paths[] = {"trace.db"};

    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        FILE *file = fopen(paths[i], "w");

        if (!file || fputs("old", file) < 0 || fclose(file) != 0)
            return fail(error, SYSTEM, "cannot write %s", paths[i]);
    }
    return true;
}

static bool
replace_trace(error_report *error)
{
    return convert(pixlog_decode,
                   (struct pixlog_decode_options){
                       .inputs = PATHS(CAPTURES "wrap/queries.bin", CAPTURES "wrap/candidates.bin"),
                       .stage = "cs",
                       .output = "trace.db",
                       .replace = true,
                   },
                   error);
}

static bool
make_trace(error_report *error)
{
    return convert(
        pixlog_decode,
        (struct pixlog_decode_options){.inputs = PATHS(CAPTURES "faults"), .output = "trace.db"},
        error);
}

static bool
open_trace(error_report *error)
{
    sqlite3 *db = pixlog_trace_open("trace.db", error);
    bool opened = db != NULL;

    sqlite3_close(db);
    return opened;
}

const struct scenario scenarios[] = {
    {"pack_folders", NULL, pack_folders},
    {"decode_dump", pack_folders, decode_dump},
    {"decode_on_threads", NULL, decode_on_threads},
    {"replace_trace", make_old_trace, replace_trace},
    {"open_trace", make_trace, open_trace},
    {0},
};
