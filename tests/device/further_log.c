/* Prints a dump with one further log: two of five records of three bytes. */
#include <stdio.h>

#include "instr/capture/file.h"
#include "instr/format/dump_writer.h"

int
main(void)
{
    const struct further_log log = {.tag = "TEST", .stride = 3, .wanted = 5, .stored = 2};
    struct dump_writer writer = dump_writer_start(file_append, stdout);

    dump_put(&writer, "abcdefghi", (size_t)dump_open_further_log(&writer, &log));
    return !dump_writer_finish(&writer);
}
