/* The hook's session, from cells in the pool to a trace.  The GPU is played from doc/formats.md. */
#include "instr/capture/hook/output.h"
#include "instr/capture/hook/session.h"
#include "instr/capture/hook/settings.h"
#include "tests/unit/support.h"

enum { MOST_LAUNCHES = 5, ROOM = 1 << 20 };

static struct tickets tickets;

/* One turn */
struct gpu {
    struct launch_list launches;
    uint32_t tickets[MOST_LAUNCHES][8];
    bytes cells;
    uint32_t room;
};

static void
start_session(uint32_t first_frame, uint32_t last_frame)
{
    static struct channel channel = {.version = CHANNEL_VERSION, .dump_path = "hook.bin"};
    bytes header = dump_begin();

    channel.settings = (struct hook_settings){
        .first_frame = first_frame, .last_frame = last_frame, .candidates = true};
    write_file("channel", &channel, sizeof channel);
    write_file("hook.bin", header.items, header.count);
    setenv(CHANNEL_VARIABLE, "channel", 1);
    free(header.items);
}

static sqlite3 *
end_session(void)
{
    bytes dump = read_file("hook.bin");

    ck_assert_uint_eq(16 + hook_channel()->kept_bytes, dump.count);
    return decode_dump(&dump);
}

static struct gpu
start_turn(uint32_t launch_count, uint32_t room)
{
    struct gpu gpu = {.launches.tickets = &tickets, .room = room};

    for (uint32_t i = 0; i < launch_count; i++) {
        struct launch launch = {.ticket = 9 - i, .size = {i + 1, 1, 1}, .count = 1};

        launch.path = (char[]){(char)('a' + i), '\0'};
        launch_list_add(&gpu.launches, &launch, &(struct markers){0}, "");
        harvest_write_ticket(&gpu.launches, i, (uint8_t *)gpu.tickets[i]);
    }
    return gpu;
}

/* Returns the slot.  `ray.low` goes into the detail too, as the InstanceID. */
static uint32_t
log_record(struct gpu *gpu, uint32_t launch, uint32_t kind, struct ray ray)
{
    uint32_t *ticket = gpu->tickets[launch];

    if (gpu->cells.count >= gpu->room)
        return ticket[5 + kind]++;
    bytes_add_words(&gpu->cells, (uint32_t[]){ticket[1] + kind, ticket[2 + kind]}, 2);
    if (kind == 0)
        add_query(&gpu->cells, ray);
    else if (kind == 1)
        add_candidate(&gpu->cells, ray);
    else
        bytes_add_words(&gpu->cells, (uint32_t[12]){[9] = 1, UINT32_MAX, 0x13}, 12);
    bytes_add_words(&gpu->cells, (uint32_t[5]){ray.low}, kind == 0 ? 5 : kind == 1 ? 3 : 0);
    return ticket[2 + kind]++;
}

static void
end_turn(struct gpu *gpu, uint32_t frame, size_t piece)
{
    struct harvest harvest;

    ck_assert(harvest_begin(&harvest, &gpu->launches, (uint8_t *)gpu->tickets, gpu->room));
    for (size_t at = 0; harvest.bytes_left;) {
        size_t size = harvest.bytes_left < piece ? harvest.bytes_left : piece;
        uint8_t *copy = calloc(size, 1);

        memcpy(copy, gpu->cells.items + at,
               size < gpu->cells.count - at ? size : gpu->cells.count - at);
        at += harvest_take(&harvest, copy, size);
        free(copy);
    }
    session_save(&harvest, NULL, frame, false);
    harvest_release(&harvest);
    launch_list_clear(&gpu->launches);
    free(gpu->cells.items);
}

static void
run_turn(uint32_t frame, uint32_t rays, uint32_t values)
{
    if (!session_wants(frame))
        return;

    struct gpu gpu = start_turn(1, ROOM);

    for (uint32_t i = 0; i < rays + values; i++)
        log_record(&gpu, 0, i < rays ? 0 : 2, (struct ray){.version = 1});
    end_turn(&gpu, frame, ROOM);
}

/* Each digit is a frame with so many rays, and a `k` is the key. */
static void
play(const char *script)
{
    for (; *script; script++) {
        if (*script != 'k')
            run_turn(session_captured_frame(), (uint32_t)(*script - '0'), 0);
        if (script[1] == 'k')
            session_take_next_frame();
        if (*script != 'k')
            session_end_frame();
    }
}

#define RAYS_BY_FRAME                                                                              \
    "SELECT frame, count(*) FROM queries JOIN segments ON segments.id = segment_id GROUP BY 1"

static const struct {
    uint32_t first, last;
    const char *script, *rays;
} plays[] = {
    {0, 0, "00345", "3 3"},
    {2, 4, "12045", "2 2; 4 4"},
    {0, 0, "12k0045k67", "1 1; 5 4; 7 6"},
    {FRAME_ON_REQUEST, FRAME_ON_REQUEST, "12k34", "3 3"},
    {1, 1, "123k45", "1 1; 4 4"},
};

START_TEST(frames_are_chosen)
{
    start_session(plays[_i].first, plays[_i].last);
    play(plays[_i].script);
    ck_assert_uint_eq(session_captured_frame(), 0);

    sqlite3 *db = end_session();

    assert_rows(db, RAYS_BY_FRAME, plays[_i].rays);
    sqlite3_close(db);
}

START_TEST(one_api_ends_the_frames)
{
    start_session(1, 9);
    session_ends_frames(HOOK_VULKAN);
    session_present(HOOK_D3D12); /* by the driver, within Vulkan's */
    session_present(HOOK_VULKAN);
    ck_assert_uint_eq(session_captured_frame(), 2);
    session_note_rays(HOOK_D3D12);
    session_present(HOOK_D3D12);
    ck_assert_uint_eq(session_captured_frame(), 3);
    session_present(HOOK_VULKAN);
    ck_assert_uint_eq(session_captured_frame(), 3);
}

START_TEST(a_program_that_never_presents_is_one_frame)
{
    start_session(0, 0);
    for (uint32_t i = 0; i < 100; i++)
        run_turn(session_captured_frame(), i % 2, 0);

    sqlite3 *db = end_session();

    assert_rows(db, RAYS_BY_FRAME, "1 50");
    sqlite3_close(db);
}

/* The first frame's turn is held up until the second has traced. */
START_TEST(a_late_turn_keeps_its_frame)
{
    start_session(0, 0);
    session_expect_turn();
    session_end_frame();
    run_turn(session_captured_frame(), 2, 0);
    session_start_turn();
    run_turn(1, 1, 0);
    session_end_turn();
    run_turn(session_captured_frame(), 2, 0);
    play("05");
    session_exit();

    sqlite3 *db = end_session();

    assert_rows(db, RAYS_BY_FRAME, "1 1; 2 4");
    assert_rows(db, "SELECT count(*) FROM unlogged", "0");
    sqlite3_close(db);
}

START_TEST(what_never_ran_is_listed)
{
    start_session(0, 0);
    run_turn(1, 1, 0);
    session_expect_turn();
    session_exit();

    sqlite3 *db = end_session();

    assert_contains(rows(db, "SELECT reason FROM unlogged"), "ended before the GPU");
    sqlite3_close(db);
}

START_TEST(values_do_not_end_the_search)
{
    start_session(0, 0);
    session_end_frame();
    run_turn(2, 0, 1);
    session_end_frame();
    run_turn(3, 0, 1);
    session_end_frame();
    run_turn(4, 0, 1);
    run_turn(4, 4, 0);

    sqlite3 *db = end_session();

    assert_rows(db, "SELECT frame FROM segments", "2; 4");
    assert_contains(rows(db, "SELECT what FROM unlogged"), "values from before");
    sqlite3_close(db);
}

/* Launches that run at once mix their cells.  A ray's `instance` is its launch, and its candidates
 * repeat its `primitive`. */
START_TEST(cells_find_their_launches)
{
    struct gpu gpu = start_turn(MOST_LAUNCHES, _i % 2 ? 20000 : ROOM);
    uint32_t wanted[2] = {0}, slots[MOST_LAUNCHES], owners[MOST_LAUNCHES] = {0};
    uint64_t seed = (uint64_t)_i + 1;

    start_session(0, 0);
    for (uint32_t i = 1; i <= 1000; i++) {
        uint32_t launch = random_below(&seed, MOST_LAUNCHES - 1) + 1;
        uint32_t kind = owners[launch] ? random_below(&seed, 2) : 0;

        owners[launch] = kind ? owners[launch] : i;

        struct ray ray = {.low = owners[launch], .instance = launch, .primitive = owners[launch]};

        ray.status = 1;
        ray.version = 1 + kind;
        ray.structure = kind ? slots[launch] : UINT32_MAX;

        uint32_t slot = log_record(&gpu, launch, kind, ray);

        slots[launch] = kind ? slots[launch] : slot;
        wanted[kind]++;
    }
    hook_output_side_table("PIX_RAYQUERY_LOG_V1\noptions detail=1\nsite id=0 stage=cs\n"
                           "END_PIX_RAYQUERY_LOG_V1\n");
    end_turn(&gpu, 1, 92 + random_below(&seed, 400));

    sqlite3 *db = end_session();

    assert_rows(
        db,
        "SELECT DISTINCT label, launch_width, instance, instance_id = primitive FROM queries "
        "JOIN segments ON segments.id = segment_id",
        "b 2 1 1; c 3 2 1; d 4 3 1; e 5 4 1");
    assert_rows(db, "SELECT count(*) FROM segments", "4");
    assert_rows(db,
                "SELECT DISTINCT c.link, c.primitive = q.primitive, c.instance_id = c.primitive "
                "FROM candidates AS c LEFT JOIN queries AS q ON q.id = c.query_id",
                "exact 1 1");
    ck_assert_int_eq(number(db, "SELECT value + (SELECT count(*) FROM queries) FROM stats "
                                "WHERE name = 'queries_dropped'"),
                     wanted[0]);
    ck_assert_int_eq(number(db, "SELECT value + (SELECT count(*) FROM candidates) FROM stats "
                                "WHERE name = 'candidates_dropped'"),
                     wanted[1]);
    ck_assert_int_eq(number(db, "SELECT count(*) < 300 FROM queries"), _i % 2);
    sqlite3_close(db);
}

static const struct {
    size_t word; /* of the second cell, or SIZE_MAX for the ticket's count */
    uint32_t value;
} damages[] = {{0, 3}, {0, 4}, {0, 1}, {1, 0}, {1, 3}, {17, 0}, {SIZE_MAX, 4}, {SIZE_MAX, 1 << 30}};

START_TEST(damaged_cells_count_as_lost)
{
    struct gpu gpu = start_turn(1, ROOM);

    start_session(0, 0);
    for (int i = 0; i < 3; i++)
        log_record(&gpu, 0, 0, (struct ray){.version = 1});
    if (damages[_i].word == SIZE_MAX)
        gpu.tickets[0][2] = damages[_i].value;
    else
        store_le32(gpu.cells.items + 92 + 4 * damages[_i].word, damages[_i].value);

    uint32_t counted = gpu.tickets[0][2];

    end_turn(&gpu, 1, ROOM);

    sqlite3 *db = end_session();

    assert_rows(db, "SELECT count(*) FROM queries", "0");
    ck_assert_int_eq(number(db, "SELECT value FROM stats WHERE name = 'queries_dropped'"), counted);
    assert_contains(rows(db, "SELECT reason FROM unlogged"), "wrote over");
    sqlite3_close(db);
}

START_TEST(a_ticket_is_reused_only_when_nothing_has_it)
{
    uint32_t first = ticket_take(&tickets), count = 1;

    ticket_hold(&tickets, first, USE_IDLE);
    ticket_drop(&tickets, first, USE_RECORDED);
    for (uint32_t ticket; (ticket = ticket_take(&tickets)) != IDLE_TICKET; count++)
        require(ticket != first && ticket < TICKET_COUNT, "ticket %u was given out", ticket);
    ck_assert_uint_eq(count, 131071);
    ticket_drop(&tickets, IDLE_TICKET, USE_RECORDED);
    ticket_drop(&tickets, first, USE_IDLE);
    ck_assert_uint_eq(ticket_take(&tickets), first);
    ck_assert_uint_eq(ticket_take(&tickets), IDLE_TICKET);
}

static uint64_t
room_for(uint32_t width, uint32_t height, uint64_t count, uint64_t most_wanted)
{
    struct launch launch = {.size = {width, height, 1}, .count = count};

    return launch_list_room(&(struct launch_list){&launch, 1}, most_wanted);
}

/* A ray with one candidate takes 160 bytes. */
START_TEST(room_follows_the_job)
{
    ck_assert_uint_ge(room_for(1920, 1080, 1, 0), UINT64_C(160) * 6000000);
    ck_assert_uint_ge(room_for(1920, 1080, 4, 0), UINT64_C(160) * 6000000 * 4);
    ck_assert_uint_ge(room_for(0, 0, 1, 0), UINT64_C(160) * 6000000);
    ck_assert_uint_ge(room_for(256, 256, 1, 0), UINT64_C(160) * 256 * 256 * 100);
    ck_assert_uint_ge(room_for(8, 8, 1, 900 << 20), 900 << 20);
    ck_assert_uint_le(room_for(8, 8, 1, 0), 128 << 20);
    ck_assert_uint_le(room_for(UINT32_MAX, UINT32_MAX, UINT32_MAX, 0), UINT32_MAX);
}

void
session_tests(TCase *tests)
{
    tcase_add_loop_test(tests, frames_are_chosen, 0, COUNT_OF(plays));
    tcase_add_test(tests, one_api_ends_the_frames);
    tcase_add_test(tests, a_program_that_never_presents_is_one_frame);
    tcase_add_test(tests, a_late_turn_keeps_its_frame);
    tcase_add_test(tests, what_never_ran_is_listed);
    tcase_add_test(tests, values_do_not_end_the_search);
    tcase_add_loop_test(tests, cells_find_their_launches, 0, 8);
    tcase_add_loop_test(tests, damaged_cells_count_as_lost, 0, COUNT_OF(damages));
    tcase_add_test(tests, a_ticket_is_reused_only_when_nothing_has_it);
    tcase_add_test(tests, room_follows_the_job);
}
