/* The memory that the hook keeps for the inputs of builds. */
#include <check.h>
#include <stdlib.h>

#include "instr/capture/hook/chunks.h"
#include "tests/unit/channel.h"

enum { KIB = 1 << 10, MIB = 1 << 20 };

static size_t created;

static struct chunk *
create(struct chunks *all, uint64_t size, uint32_t pointers)
{
    (void)all, (void)size, (void)pointers;
    created++;
    return calloc(1, sizeof(struct chunk));
}

static void
destroy(struct chunk *chunk)
{
    free(chunk);
}

static struct structures structures;
static struct chunks chunks = {create, destroy, &structures, 64 * MIB};
static struct open_chunks list;

/* It has run, and lasts for as long as its structure.  NULL if it got no room. */
static struct build *
built(uint64_t place, uint64_t size, struct scene_build facts, uint32_t pointers)
{
    struct build *build = build_create(0);
    uint64_t offset;

    build->gathered = facts;
    build->gathered.address = 256 * (place + 1);
    build->home = home_create();

    bool has_room = chunks_take_room(&chunks, &list, build, size, pointers, &offset);

    ck_assert(has_room == (build->gathered.level != LEVEL_UNKNOWN));
    structures_build(&structures, &(struct launch_list){.builds = &build}, 0, 1);
    build_drop(build);
    return has_room ? build : NULL;
}

static const struct scene_build mesh = {0}, refit = {.action = ACTION_UPDATE},
                                top = {.level = LEVEL_TOP, .is_top = true};

static void
finish(void)
{
    open_chunks_release(&list);
    structures_release(&structures);
    chunks_release(&chunks);
    ck_assert_uint_eq(chunks.bytes, 0);
}

START_TEST(past_the_budget_only_top_levels_have_room)
{
    open_quiet_channel();
    ck_assert(built(0, 60 * MIB, mesh, 0));
    ck_assert(!built(1, 5 * MIB, mesh, 0));
    ck_assert(built(2, 19 * MIB, top, 0));
    ck_assert(!built(3, 2 * MIB, top, 0));
    finish();
}

START_TEST(a_released_level_makes_room_for_the_next)
{
    struct home *home = built(0, 60 * MIB, mesh, 0)->home;

    open_chunks_release(&list);
    home->holders++;
    home_end(home);
    ck_assert(built(1, 10 * MIB, mesh, 0));
    ck_assert_uint_eq(chunks.bytes, 10 * MIB);
    finish();
}

START_TEST(a_streamed_mesh_does_not_pin_the_refits_of_its_frame)
{
    for (uint64_t frame = 0; frame < 200; frame++) {
        for (uint64_t i = 0; i < 30; i++)
            ck_assert(built(i, 100 * KIB, refit, 0));
        ck_assert(built(100 + frame, KIB, mesh, 0));
        open_chunks_release(&list);
    }
    ck_assert_uint_le(chunks.bytes, 24 * MIB);
    finish();
}

START_TEST(the_builds_of_each_frame_create_nothing)
{
    size_t by_third_frame = 0;

    for (int frame = 0; frame < 20; frame++) {
        ck_assert(built(0, 3 * MIB, refit, 0) && built(1, 6400, top, 100));
        open_chunks_release(&list);
        by_third_frame = frame < 3 ? created : by_third_frame;
    }
    ck_assert_uint_eq(created, by_third_frame);
    finish();
}

void
chunks_tests(TCase *tests)
{
    tcase_add_test(tests, past_the_budget_only_top_levels_have_room);
    tcase_add_test(tests, a_released_level_makes_room_for_the_next);
    tcase_add_test(tests, a_streamed_mesh_does_not_pin_the_refits_of_its_frame);
    tcase_add_test(tests, the_builds_of_each_frame_create_nothing);
}
