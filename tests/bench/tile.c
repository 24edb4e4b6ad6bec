/* Makes the benchmark's inputs from the courtyard capture.
 *
 *   tile CAPTURE_FOLDER SHAPE COPIES OUT_FOLDER
 *
 *   frame     copies side by side, as one large picture
 *   detailed  the same, with made-up detail
 *   faulty    the same, with every ray unnormalized and one in eight spoiled in one of five ways
 *   crowded   the same, with each candidate repeated to ten a query
 *   repeated  copies on top of each other, so that every key repeats
 *   thread    one thread traces everything
 *   samplesN  as many rays from a path tracer in a box, whose threads take N samples of four
 * bounces sites     COPIES sites of 50 rays, which each pass over a candidate draws     COPIES
 * sites, as if each were a draw, trace the same 64 threads' unnormalized rays
 *
 * Writes queries.bin, candidates.bin and their counters.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "decode/input/record_reader.h"

enum { TILE_WIDTH = 144, TILE_HEIGHT = 81, TILES_ACROSS = 14, CROWD = 61, WAVE_BITS = 5 };

struct log {
    enum record_kind kind;
    uint8_t *records;
    uint32_t count, written;
    FILE *out;
    FILE *details; /* NULL, or where they wait to follow the records */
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
    FILE *counters = open_in(from, record_noun(kind), "-counters.bin", "rb");
    FILE *records = open_in(from, log_kinds[kind].plural, ".bin", "rb");
    struct log log = {.kind = kind, .out = open_in(to, log_kinds[kind].plural, ".bin", "wb")};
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
append_details(struct log *log)
{
    uint8_t block[BUFSIZ];

    require(!fseek(log->details, 0, SEEK_SET), "write");
    for (size_t size = sizeof block; size == sizeof block;) {
        size = fread(block, 1, sizeof block, log->details);
        require(!ferror(log->details) && fwrite(block, 1, size, log->out) == size, "write");
    }
    fclose(log->details);
}

static void
close_log(struct log *log, const char *to)
{
    FILE *counters = open_in(to, record_noun(log->kind), "-counters.bin", "wb");
    uint8_t words[COUNTER_WORDS][4] = {{0}};
    size_t size = log->details ? sizeof words : COUNTER_BYTES;

    store_le32(words[COUNTER_WANTED], log->written + (log->details ? DETAIL_OFFERED : 0));
    store_le32(words[COUNTER_STORED], log->written);
    store_le32(words[COUNTER_DETAIL_OFFSET], log->written * log_kinds[log->kind].stride);
    if (log->details)
        append_details(log);
    require(fwrite(words, size, 1, counters) == 1 && !fclose(counters) && !fclose(log->out), to);
    free(log->records);
}

struct copy {
    enum record_kind kind;
    uint8_t bytes[QUERY_BYTES], detail[QUERY_DETAIL_BYTES];
};

static struct copy
take(const struct log *log, uint32_t index)
{
    struct copy copy = {.kind = log->kind};

    memcpy(copy.bytes, log->records + index * record_size(log->kind), record_size(log->kind));
    return copy;
}

static uint32_t
get(const struct copy *copy, enum field_id id)
{
    const struct record record = {.bytes = copy->bytes, .kind = copy->kind, .detail = copy->detail};

    return record_field(&record, id);
}

static void
set(struct copy *copy, enum field_id id, uint32_t value)
{
    uint8_t *word =
        (field_is_detail(id) ? copy->detail : copy->bytes) + (size_t)4 * field_word(id, copy->kind);

    store_le32(word, load_le32(word) ^ ((get(copy, id) ^ value) & field_max(id))
                                           << record_fields[id].shift);
}

static void
scale(struct copy *copy, enum field_id id, float factor)
{
    set(copy, id, float_to_bits(float_from_bits(get(copy, id)) * factor));
}

/* Barycentrics use every bit, as real ones do, and waves are full. */
static void
invent_detail(struct copy *copy, uint32_t slot)
{
    uint32_t noise = slot * 0x9E3779B9U, lane = slot % (1 << WAVE_BITS);
    bool missed = get(copy, FIELD_STATUS) == STATUS_NOTHING;

    set(copy, FIELD_INSTANCE_ID, get(copy, FIELD_INSTANCE) + 100);
    set(copy, FIELD_FRONT_FACE, noise >> 28 != 0);
    if (copy->kind == CANDIDATES) {
        set(copy, FIELD_COMMITTED, noise >> 31);
        set(copy, FIELD_COMMITTED_T, float_to_bits(1 + (float)noise * 0x1p-32F));
        set(copy, FIELD_CURRENT_T, float_to_bits(1000));
        return;
    }
    set(copy, FIELD_HIT_U, float_to_bits((float)noise * 0x1p-33F));
    set(copy, FIELD_HIT_V, float_to_bits((float)(noise * noise) * 0x1p-33F));
    set(copy, FIELD_GIVEN_T_MAX, missed ? get(copy, FIELD_T_MAX) : float_to_bits(1000));
    set(copy, FIELD_WAVE, slot - lane);
    set(copy, FIELD_LANE, lane);
    set(copy, FIELD_WAVE_SIZE, WAVE_BITS);
}

static void
put(struct log *log, struct copy *copy)
{
    require(fwrite(copy->bytes, record_size(log->kind), 1, log->out) == 1, "write");
    if (log->details) {
        invent_detail(copy, log->written);
        require(fwrite(copy->detail, log_kinds[log->kind].detail_stride, 1, log->details) == 1,
                "write");
    }
    log->written++;
}

/* Its tMax becomes its length, as when a ray to a light is not normalized. */
static void
stretch(struct copy *query)
{
    for (enum field_id id = FIELD_DIR_X; id <= FIELD_DIR_Z; id++)
        scale(query, id, 3);
    if (get(query, FIELD_STATUS) == STATUS_NOTHING)
        set(query, FIELD_T_MAX, float_to_bits(3));
}

static void
spoil(struct copy *query, uint32_t number)
{
    stretch(query);
    switch (number % 41) {
    case 0: set(query, FIELD_DIR_Y, UINT32_MAX); break;
    case 8: set(query, FIELD_T_MIN, float_to_bits(-1)); break;
    case 16: set(query, FIELD_MASK, 0); break;
    case 24: set(query, FIELD_REASON, REASON_EXITED); break;
    case 32: set(query, FIELD_T_MIN, 0); set(query, FIELD_T_HIT, float_to_bits(1e-8F));
    }
}

static void
write_tile(struct log *log, uint32_t tile, uint32_t repeats, bool faulty)
{
    for (uint32_t i = 0; i < log->count * repeats; i++) {
        struct copy copy = take(log, i / repeats);

        set(&copy, FIELD_IDENTITY_LOW,
            get(&copy, FIELD_IDENTITY_LOW) + tile % TILES_ACROSS * TILE_WIDTH);
        set(&copy, FIELD_IDENTITY_HIGH,
            get(&copy, FIELD_IDENTITY_HIGH) + tile / TILES_ACROSS * TILE_HEIGHT);
        if (faulty)
            spoil(&copy, log->written);
        put(log, &copy);
    }
}

static struct copy
take_as(const struct log *log, uint32_t x, uint32_t site, uint32_t trace)
{
    struct copy copy = take(log, log->written % log->count);

    set(&copy, FIELD_IDENTITY_LOW, x);
    set(&copy, FIELD_IDENTITY_HIGH, 0);
    set(&copy, FIELD_SITE, site);
    set(&copy, FIELD_INVOCATION, trace);
    return copy;
}

static void
write_thread(struct log *queries, struct log *candidates, uint32_t traces)
{
    for (uint32_t trace = 0; trace < traces; trace++) {
        struct copy query = take_as(queries, 0, 0, trace),
                    candidate = take_as(candidates, 0, 0, trace);

        put(queries, &query);
        if (trace % 6 == 0)
            put(candidates, &candidate);
    }
}

static float
noise(uint32_t *state)
{
    *state = *state * 1664525 + 1013904223;
    return (float)(*state >> 8) * 0x1p-24F - 0.5F;
}

/* Traces to the walls of the box, and moves `from` to just before its hit. */
static void
bounce(struct copy *query, float from[3], const float towards[3])
{
    const float wall = 5;
    float length = hypotf(hypotf(towards[0], towards[1]), towards[2]), t = INFINITY;

    for (unsigned axis = 0; axis < 3; axis++)
        t = fminf(t, (copysignf(wall, towards[axis]) - from[axis]) * length / towards[axis]);
    for (unsigned axis = 0; axis < 3; axis++) {
        set(query, FIELD_ORIGIN_X + axis, float_to_bits(from[axis]));
        set(query, FIELD_DIR_X + axis, float_to_bits(towards[axis] / length));
        from[axis] = 0.9998F * (from[axis] + t * towards[axis] / length);
    }
    set(query, FIELD_STATUS, STATUS_TRIANGLE);
    set(query, FIELD_T_HIT, float_to_bits(t));
}

/* A group of 8 by 8 threads at a time, whose rays come through a lens. */
static void
write_samples(struct log *queries, uint32_t rays, uint32_t samples)
{
    enum { SIDE = 8, LANES = SIDE * SIDE, BOUNCES = 4 };
    uint32_t groups = rays / (LANES * BOUNCES * samples), across = (uint32_t)sqrt(groups),
             state = 1;
    float from[LANES][3], width = (float)(across * SIDE);

    for (uint32_t i = 0; i < groups * samples * BOUNCES * LANES; i++) {
        uint32_t lane = i % LANES, trace = i / LANES % (samples * BOUNCES);
        uint32_t group = i / LANES / (samples * BOUNCES);
        uint32_t x = group % across * SIDE + lane % SIDE, y = group / across * SIDE + lane / SIDE;
        struct copy query = take_as(queries, x, 0, trace);
        float towards[3];

        for (unsigned axis = 0; axis < 3; axis++) {
            float pixel = ((float)(axis ? y : x) + noise(&state)) / width - 0.5F;

            if (trace % BOUNCES == 0)
                from[lane][axis] = axis < 2 ? 0.02F * noise(&state) : -4;
            towards[axis] = trace % BOUNCES ? noise(&state) - 0.1F * from[lane][axis]
                            : axis < 2      ? pixel
                                            : 1;
        }
        set(&query, FIELD_IDENTITY_HIGH, y);
        set(&query, FIELD_PRIMITIVE, state >> 20);
        bounce(&query, from[lane], towards);
        put(queries, &query);
    }
}

static void
write_sites(struct log *queries, struct log *candidates, uint32_t sites, bool as_draws)
{
    for (uint32_t i = 0; i < sites * (as_draws ? 64 : 50); i++) {
        uint32_t x = as_draws ? i / sites : i;
        struct copy query = take_as(queries, x, i % sites, 0),
                    candidate = take_as(candidates, x, i % sites, 0);

        if (as_draws) {
            stretch(&query);
        } else {
            set(&query, FIELD_STATUS, STATUS_TRIANGLE);
            set(&query, FIELD_T_HIT, float_to_bits(100));
            set(&query, FIELD_PRIMITIVE, UINT32_MAX);
            put(candidates, &candidate);
        }
        put(queries, &query);
    }
}

int
main(int argc, char **argv)
{
    require(argc == 5, "usage: tile CAPTURE_FOLDER SHAPE COPIES OUT_FOLDER");

    const char *shape = argv[2];
    uint32_t copies = (uint32_t)strtoul(argv[3], NULL, 10);
    struct log queries = open_log(QUERIES, argv[1], argv[4]);
    struct log candidates = open_log(CANDIDATES, argv[1], argv[4]);

    if (strcmp(shape, "detailed") == 0) {
        queries.details = tmpfile();
        candidates.details = tmpfile();
        require(queries.details && candidates.details, "tmpfile");
    }
    if (strcmp(shape, "thread") == 0) {
        write_thread(&queries, &candidates, copies * queries.count);
    } else if (strncmp(shape, "samples", strlen("samples")) == 0) {
        write_samples(&queries, copies * queries.count,
                      (uint32_t)strtoul(shape + strlen("samples"), NULL, 10));
    } else if (strcmp(shape, "sites") == 0 || strcmp(shape, "draws") == 0) {
        write_sites(&queries, &candidates, copies, strcmp(shape, "draws") == 0);
    } else {
        for (uint32_t i = 0; i < copies; i++) {
            uint32_t tile = strcmp(shape, "repeated") == 0 ? 0 : i;

            write_tile(&queries, tile, 1, strcmp(shape, "faulty") == 0);
            write_tile(&candidates, tile, strcmp(shape, "crowded") == 0 ? CROWD : 1, false);
        }
    }
    close_log(&queries, argv[4]);
    close_log(&candidates, argv[4]);
    return 0;
}
