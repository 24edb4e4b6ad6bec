/* The book of builds, with the test as the GPU.  It cannot include support.h, whose `struct
 * outcome` is another. */
#include <check.h>
#include <stdio.h>
#include <stdlib.h>

#include "instr/capture/scene/parts.h"
#include "instr/format/bytes.h"

void builds_tests(TCase *tests);

enum { TOP = 0x100, BOTTOM = 0x200, MOST_BUILDS = 5000, UNPLACED = -1, OFFERED = 1 << 30 };

static struct receipt receipts[MOST_BUILDS];
static size_t added, released;
static struct build_book book;
static char ties[256];

static void
count_release(void *storage)
{
    ck_assert(storage);
    released++;
}

/* Addresses below BOTTOM are top levels. */
static struct receipt *
add(uint64_t address, uint32_t segment, int queries)
{
    struct receipt *receipt = &receipts[added++];
    struct scene_build *build;

    book.release_storage = count_release;
    ck_assert_int_eq(book_draft(&book, 0, NULL, &build).code, FAILURE_NONE);
    *receipt = (struct receipt){1, OFFERED + (uint32_t)queries};
    build->address = address;
    build->is_top = address < BOTTOM;
    build->level = build->is_top ? LEVEL_TOP : LEVEL_BOTTOM;
    build->segment = segment;
    build->has_place = queries != UNPLACED;
    build->receipt = build->storage = receipt;
    book_add(&book, build, 0);
    return receipt;
}

/* A tie's words come one at a time. */
static bool
note_word(void *user, const void *bytes, size_t size)
{
    size_t length = strlen(ties);

    (void)user;
    snprintf(ties + length, sizeof ties - length, size == 4 ? " %u" : ";", load_le32(bytes));
    return true;
}

/* For three segments of ten rays: each tie's start, doubt, build and builds seen. */
static const char *
tie(uint64_t said_in_second)
{
    const struct traced_segment segments[] = {{10, 0}, {20, said_in_second}, {30, 0}};
    struct dump_writer writer = {note_word, NULL, false};
    struct build_list list;

    book_end_capture(&book);
    list.builds = book_list(&book, &list.count);
    ties[0] = 0;
    ck_assert(put_ties(&writer, list, &(struct timeline){&book, segments, 3, OFFERED}));
    free(list.builds);
    return ties;
}

static void
release_all(void)
{
    book_release(&book);
    ck_assert_uint_eq(released, added);
    memset(&book, 0, sizeof book);
    added = released = 0;
}

START_TEST(a_build_takes_effect_where_the_counter_was)
{
    add(TOP, 0, UNPLACED);
    add(TOP, 0, UNPLACED);
    book_begin_capture(&book);
    add(TOP, 0, 4);
    add(BOTTOM, 2, 25);
    ck_assert_str_eq(tie(0), "; 0 0 1 1; 4 0 2 2; 25 0 2 3");
    release_all();
}

START_TEST(another_queue_leaves_its_segment_in_doubt)
{
    add(TOP, 0, UNPLACED);
    book_begin_capture(&book);
    add(BOTTOM, 0, UNPLACED);
    add(TOP, 1, UNPLACED);
    ck_assert_str_eq(tie(0), "; 0 0 1 2; 10 3 0 2; 20 0 3 3");
    release_all();
}

START_TEST(so_do_lists_that_ran_in_another_order)
{
    add(TOP, 0, UNPLACED);
    book_begin_capture(&book);
    add(TOP, 0, 17);
    add(TOP, 0, 6);
    ck_assert_str_eq(tie(0), "; 0 0 1 1; 6 3 0 1; 17 0 3 3");
    release_all();
}

START_TEST(only_the_application_can_choose_between_top_levels)
{
    add(TOP, 0, UNPLACED);
    add(TOP + 1, 0, UNPLACED);
    book_begin_capture(&book);
    ck_assert_str_eq(tie(TOP + 1), "; 0 2 0 2; 10 0 2 2; 20 2 0 2");
    book_forget(&book, TOP);
    book_begin_capture(&book);
    ck_assert_str_eq(tie(TOP), "; 0 0 1 1; 10 1 0 1; 20 0 1 1");
    release_all();
}

START_TEST(a_copy_of_something_unknown_may_be_a_top_level)
{
    struct scene_build *build;

    add(TOP, 0, UNPLACED);
    ck_assert_int_eq(book_draft(&book, 0, NULL, &build).code, FAILURE_NONE);
    build->address = BOTTOM;
    build->level = LEVEL_UNKNOWN;
    build->action = ACTION_COPY;
    build->receipt = receipts;
    book_add(&book, build, 0);
    book_begin_capture(&book);
    ck_assert_str_eq(tie(TOP), "; 0 2 0 2; 10 0 1 2; 20 2 0 2");
    release_all();
}

START_TEST(what_has_not_run_or_was_lost_is_unrecorded)
{
    struct receipt *receipt = add(TOP, 0, UNPLACED);

    receipt->has_run = 0;
    book_begin_capture(&book);
    ck_assert_str_eq(tie(0), "; 0 1 0 1");
    receipt->has_run = book.has_lost = 1;
    ck_assert_str_eq(tie(0), "; 0 1 0 1");
    release_all();
}

/* The GPU is three frames behind, and never runs the first build. */
START_TEST(memory_follows_what_is_alive)
{
    enum { EACH_FRAME = 100 };

    for (size_t i = 0; i < MOST_BUILDS; i++) {
        add(BOTTOM + i % EACH_FRAME, 0, UNPLACED)->has_run = 0;
        if (i > 3 * EACH_FRAME)
            receipts[i - 3 * EACH_FRAME].has_run = 1;
        ck_assert_uint_le(released + 3 * EACH_FRAME * (i > 3 * EACH_FRAME), added);
    }
    ck_assert_uint_lt(added - released, 5 * EACH_FRAME);
    release_all();
}

START_TEST(a_capture_keeps_what_later_builds_replace)
{
    add(TOP, 0, UNPLACED);
    book_begin_capture(&book);
    book_end_capture(&book);
    for (int i = 0; i < 20; i++)
        add(TOP, 0, UNPLACED);

    size_t count;
    struct scene_build **list = book_list(&book, &count);

    ck_assert_uint_eq(count, 1);
    ck_assert(list[0]->receipt == receipts);
    ck_assert_uint_eq(released, 19);
    free(list);
    release_all();
}

void
builds_tests(TCase *tests)
{
    tcase_add_test(tests, a_build_takes_effect_where_the_counter_was);
    tcase_add_test(tests, another_queue_leaves_its_segment_in_doubt);
    tcase_add_test(tests, so_do_lists_that_ran_in_another_order);
    tcase_add_test(tests, only_the_application_can_choose_between_top_levels);
    tcase_add_test(tests, a_copy_of_something_unknown_may_be_a_top_level);
    tcase_add_test(tests, what_has_not_run_or_was_lost_is_unrecorded);
    tcase_add_test(tests, memory_follows_what_is_alive);
    tcase_add_test(tests, a_capture_keeps_what_later_builds_replace);
}
