/* Makes the benchmark's inputs from the courtyard capture.
 *
 *   tile CAPTURE_FOLDER SHAPE COPIES OUT_FOLDER
 *
 *   frame     copies side by side, as one large picture
 *   crowded   the same, with each candidate repeated to ten a query
 *   repeated  copies on top of each other, so that every key repeats
 *   thread    one thread traces everything
 *
 * Writes queries.bin, candidates.bin and their counters.
 */
#include <stdio.h>
#include <stdlib.h>

#include "decode/input/record_reader.h"

enum { TILE_WIDTH = 144, TILE_HEIGHT = 81, TILES_ACROSS = 14, CROWD = 61 };

struct log {
    enum record_kind kind;
    uint8_t *records;
    uint32_t count, written;
    FILE *out;
};

static void
require(bool ok, const char *what)
{
    if (!ok) {
        perror(what);
        exit(2);
    }
}

static FILE *
open_in(const char *folder, const char *noun, const char *ending, const char *mode)
{
    char path[FILENAME_MAX];

    snprintf(path, sizeof path, "%s/%s%s", folder, noun, ending);

    FILE *file = fopen(path, mode);

    require(file, path);
    return file;
}

static struct log
open_log(enum record_kind kind, const char *from, const char *to)
{
    const char *plural = kind == QUERIES ? "queries" : "candidates";
    FILE *counters = open_in(from, record_noun(kind), "-counters.bin", "rb");
    FILE *records = open_in(from, plural, ".bin", "rb");
    struct log log = {.kind = kind, .out = open_in(to, plural, ".bin", "wb")};
    uint8_t words[COUNTER_BYTES];

    require(fread(words, sizeof words, 1, counters) == 1, from);
    log.count = load_le32(words + 4);
    log.records = malloc(log.count * record_size(kind));
    require(log.records && fread(log.records, record_size(kind), log.count, records) == log.count,
            from);
    fclose(counters);
    fclose(records);
    return log;
}

static void
close_log(struct log *log, const char *to)
{
    FILE *counters = open_in(to, record_noun(log->kind), "-counters.bin", "wb");
    uint8_t words[COUNTER_BYTES];

    store_le32(words, log->written);
    store_le32(words + 4, log->written);
    require(fwrite(words, sizeof words, 1, counters) == 1 && !fclose(counters) && !fclose(log->out),
            to);
    free(log->records);
}

struct copy {
    uint8_t bytes[QUERY_BYTES];
    uint8_t *tail;
};

static void
take(struct copy *copy, const struct log *log, uint32_t index)
{
    size_t size = record_size(log->kind);

    memcpy(copy->bytes, log->records + index * size, size);
    copy->tail = copy->bytes + size - sizeof(uint32_t[TAIL_WORDS]);
}

static void
edit(struct copy *copy, size_t word, uint32_t keep, uint32_t add)
{
    store_le32(copy->tail + 4 * word, (load_le32(copy->tail + 4 * word) & keep) + add);
}

static void
put(struct log *log, const struct copy *copy)
{
    require(fwrite(copy->bytes, record_size(log->kind), 1, log->out) == 1, "write");
    log->written++;
}

static void
write_tile(struct log *log, uint32_t tile, uint32_t repeats)
{
    for (uint32_t i = 0; i < log->count * repeats; i++) {
        struct copy copy;

        take(&copy, log, i / repeats);
        edit(&copy, TAIL_IDENTITY_LOW, UINT32_MAX, tile % TILES_ACROSS * TILE_WIDTH);
        edit(&copy, TAIL_IDENTITY_HIGH, UINT32_MAX, tile / TILES_ACROSS * TILE_HEIGHT);
        put(log, &copy);
    }
}

static void
write_as_trace(struct log *log, uint32_t trace)
{
    struct copy copy;

    take(&copy, log, log->written % log->count);
    edit(&copy, TAIL_IDENTITY_LOW, 0, 0);
    edit(&copy, TAIL_IDENTITY_HIGH, 0, 0);
    edit(&copy, TAIL_SITE, 0, 0);
    edit(&copy, TAIL_HEADER, 0xFFFFFF, trace << FIELD_INVOCATION.shift);
    put(log, &copy);
}

int
main(int argc, char **argv)
{
    require(argc == 5, "usage: tile CAPTURE_FOLDER SHAPE COPIES OUT_FOLDER");

    const char *shape = argv[2];
    uint32_t copies = (uint32_t)strtoul(argv[3], NULL, 10);
    struct log queries = open_log(QUERIES, argv[1], argv[4]);
    struct log candidates = open_log(CANDIDATES, argv[1], argv[4]);

    if (strcmp(shape, "thread") == 0) {
        for (uint32_t trace = 0; trace < copies * queries.count; trace++) {
            write_as_trace(&queries, trace);
            if (trace % 6 == 0)
                write_as_trace(&candidates, trace);
        }
    } else {
        for (uint32_t i = 0; i < copies; i++) {
            uint32_t tile = strcmp(shape, "repeated") == 0 ? 0 : i;

            write_tile(&queries, tile, 1);
            write_tile(&candidates, tile, strcmp(shape, "crowded") == 0 ? CROWD : 1);
        }
    }
    close_log(&queries, argv[4]);
    close_log(&candidates, argv[4]);
    return 0;
}
