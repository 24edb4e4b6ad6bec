#include "tests/unit/support.h"

uint32_t
random_below(uint64_t *state, uint32_t limit)
{
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)((*state >> 32) * limit >> 32);
}

void
bytes_add(bytes *to, const void *from, size_t size)
{
    if (!array_reserve(to, to->count + size))
        abort();
    if (size)
        memcpy(to->items + to->count, from, size);
    to->count += size;
}

void
bytes_add_words(bytes *to, const uint32_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint8_t word[4];

        store_le32(word, words[i]);
        bytes_add(to, word, sizeof word);
    }
}

void
write_file(const char *path, const void *from, size_t size)
{
    FILE *file = fopen(path, "wb");

    require(file && (!size || fwrite(from, 1, size, file) == size) && !fclose(file),
            "cannot write %s", path);
}

bytes
read_file(const char *path)
{
    FILE *file = fopen(path, "rb");
    bytes all = {0};
    char block[4096];

    require(file, "cannot read %s", path);
    for (size_t size = 1; size;) {
        size = fread(block, 1, sizeof block, file);
        bytes_add(&all, block, size);
    }
    fclose(file);
    return all;
}

const char *
data_path(const char *name)
{
    static char path[FILENAME_MAX];

    snprintf(path, sizeof path, "%s/data/%s", getenv("PIXLOG_SOURCE"), name);
    return path;
}

static void
add_record(bytes *log, const struct ray *ray, uint32_t type, size_t floats)
{
    const uint32_t tail[] = {
        ray->low,
        ray->high,
        ray->instance | ray->mask << 24,
        ray->primitive,
        ray->geometry | ray->status << 24 | ray->reason << 26 | ray->state_bits << 28,
        ray->site | ray->flags << 16,
        ray->structure,
        type | (ray->version ? ray->version : 1) << 4 | ray->subcall << 8 | ray->counter << 24,
    };

    for (size_t i = 0; i < floats; i++)
        bytes_add_words(log, &(uint32_t){float_to_bits(ray->floats[i])}, 1);
    if (type == 2)
        bytes_add_words(log, &(uint32_t){ray->status ? ray->status : 1}, 1);
    bytes_add_words(log, tail, COUNT_OF(tail));
}

void
add_query(bytes *log, struct ray ray)
{
    add_record(log, &ray, 1, 8);
}

void
add_candidate(bytes *log, struct ray ray)
{
    add_record(log, &ray, 2, 3);
}

bytes
dump_begin(void)
{
    bytes dump = {0};

    bytes_add(&dump, "PIXLOG\r\n\1\0\0\0\0\0\0", 16);
    return dump;
}

void
dump_add(bytes *dump, const char *tag, const void *payload, size_t size)
{
    bytes_add(dump, tag, 4);
    bytes_add_words(dump, (uint32_t[]){0, (uint32_t)size, 0}, 3);
    bytes_add(dump, payload, size);
}

void
dump_add_text(bytes *dump, const char *tag, const char *text)
{
    dump_add(dump, tag, text, strlen(text));
}

void
dump_add_pair(bytes *dump, const char *tag, uint32_t first, uint32_t second)
{
    uint8_t pair[8];

    store_le64(pair, (uint64_t)second << 32 | first);
    dump_add(dump, tag, pair, sizeof pair);
}

static void
add_log(bytes *dump, const char *counters, const char *records, bytes *log, size_t size,
        uint32_t capacity)
{
    size_t wanted = log->count / size, stored = min_size(wanted, capacity);

    dump_add_pair(dump, counters, (uint32_t)wanted, (uint32_t)stored);
    dump_add(dump, records, log->items, stored * size);
    free(log->items);
}

void
dump_add_logs(bytes *dump, bytes *queries, bytes *candidates, uint32_t capacity)
{
    add_log(dump, "QCNT", "QREC", queries, 64, capacity);
    add_log(dump, "CCNT", "CREC", candidates, 48, capacity);
}

static void
keep_warning(void *user, const char *message)
{
    struct outcome *outcome = user;
    size_t used = strlen(outcome->warnings);

    snprintf(outcome->warnings + used, sizeof outcome->warnings - used, "%s\n", message);
}

void
decode_file(struct outcome *outcome, const char *path, struct pixlog_decode_options options)
{
    *outcome = (struct outcome){0};
    options.size = sizeof options;
    options.inputs = (struct pixlog_paths){&path, 1};
    options.output = "trace.db";
    options.replace = true;
    options.warn = keep_warning;
    options.user = outcome;
    if (pixlog_decode(&options, &outcome->error))
        outcome->db = pixlog_trace_open(options.output, &outcome->error);
}

sqlite3 *
decode_dump(bytes *dump)
{
    struct outcome outcome;

    dump_add(dump, "END ", NULL, 0);
    write_file("dump.bin", dump->items, dump->count);
    free(dump->items);
    decode_file(&outcome, "dump.bin", (struct pixlog_decode_options){0});
    require(outcome.db, "%s", outcome.error.message);
    assert_rows(outcome.db, "PRAGMA integrity_check", "ok");
    return outcome.db;
}

const char *
rows(sqlite3 *db, const char *sql)
{
    static char text[4096];
    sqlite3_stmt *statement;
    size_t used = 0;

    text[0] = '\0';
    require(sqlite3_prepare_v2(db, sql, -1, &statement, NULL) == SQLITE_OK, "%s",
            sqlite3_errmsg(db));
    for (const char *before = ""; sqlite3_step(statement) == SQLITE_ROW; before = "; ") {
        for (int i = 0; i < sqlite3_column_count(statement) && used < sizeof text; i++) {
            const char *value = (const char *)sqlite3_column_text(statement, i);

            used += (size_t)snprintf(text + used, sizeof text - used, "%s%s", i ? " " : before,
                                     value ? value : "NULL");
        }
    }
    require(sqlite3_finalize(statement) == SQLITE_OK, "%s", sqlite3_errmsg(db));
    return text;
}

int64_t
number(sqlite3 *db, const char *sql)
{
    return strtoll(rows(db, sql), NULL, 10);
}

void
edit_database(const char *path, const char *sql)
{
    sqlite3 *db;

    sqlite3_open(path, &db);
    ck_assert_int_eq(sqlite3_exec(db, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(db);
}
