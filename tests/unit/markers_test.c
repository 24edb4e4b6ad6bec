/* From what an application gives BeginEvent(), to a launch's label. */
#include "instr/capture/d3d12/hook/commands/marker_text.h"
#include "instr/capture/hook/launches.h"
#include "tests/unit/support.h"

enum { WIDE, NARROW, FIRST_BLOB, SECOND_BLOB = 6345127 };

#define DESCRIBES_WIDE UINT64_C(0x0400000000000000)
#define DESCRIBES_NARROW UINT64_C(0x0440000000000000)

static const char *
text_of(uint32_t metadata, const void *data, size_t size)
{
    static char text[NAME_BYTES];

    return marker_text(metadata, data, size, text);
}

static void
add_word(bytes *blob, uint64_t word)
{
    bytes_add(blob, &word, sizeof word);
}

static void
add_padded(bytes *blob, const void *string, size_t size)
{
    bytes_add(blob, string, size);
    while (blob->count % 8)
        bytes_add(blob, "\xAA", 1); /* PIX copies whole words, with whatever follows the zero */
}

static bytes
first_blob(const char *format)
{
    bytes blob = {0};

    add_word(&blob, 1 << 10);
    add_word(&blob, 0xFF00FF00);
    add_word(&blob, DESCRIBES_NARROW);
    add_padded(&blob, format, strlen(format) + 1);
    return blob;
}

static void
assert_blob(uint32_t metadata, bytes blob, const char *expected)
{
    ck_assert_str_eq(text_of(metadata, blob.items, blob.count), expected);
    free(blob.items);
}

START_TEST(plain_strings_need_no_zero_and_are_no_formats)
{
    ck_assert_str_eq(text_of(NARROW, "50%d more", 4), "50%d");
    ck_assert_str_eq(text_of(NARROW, "one\0two", 8), "one");
    ck_assert_str_eq(text_of(WIDE, u"Schatten \u00FC\U0001F311!", 25), "Schatten \u00FC\U0001F311");
    ck_assert_str_eq(text_of(7, "unknown", 8), "");
    ck_assert_str_eq(text_of(NARROW, NULL, 8), "");
}

START_TEST(a_long_name_is_cut_between_characters)
{
    char name[900];

    for (size_t i = 0; i < sizeof name; i++)
        name[i] = "\u00FC"[i % 2];
    ck_assert_uint_eq(strlen(text_of(NARROW, name, sizeof name)), 254);
}

START_TEST(a_blob_is_formatted)
{
    bytes blob = first_blob("%s %ls: %d/%03u %llx %.1f%% [%-3c] %s.");
    double fraction = 12.54;

    add_word(&blob, DESCRIBES_NARROW);
    add_padded(&blob, "cascades", sizeof "cascades");
    add_word(&blob, DESCRIBES_WIDE);
    add_padded(&blob, u"near", sizeof u"near");
    add_word(&blob, (uint64_t)-2);
    add_word(&blob, 7);
    add_word(&blob, UINT64_C(0xABC00000000));
    bytes_add(&blob, &fraction, sizeof fraction);
    add_word(&blob, 'z');
    add_word(&blob, 0);
    assert_blob(FIRST_BLOB, blob, "cascades near: -2/007 abc00000000 12.5% [z  ] .");
}

START_TEST(what_cannot_be_formatted_stays)
{
    bytes blob = first_blob("%d of %d, %s");

    add_word(&blob, 1);
    assert_blob(FIRST_BLOB, blob, "1 of %d, %s");
    blob = first_blob("%n%");
    add_word(&blob, 1);
    assert_blob(FIRST_BLOB, blob, "%n%");
}

START_TEST(the_second_blob_has_optional_words)
{
    bytes full = {0}, bare = {0};

    add_word(&full, 0xF1 << 12 | 1 << 7);
    add_word(&full, 0xFF00FF00);
    add_word(&full, 0x7FFE12345678);
    add_padded(&full, u"tile %u", sizeof u"tile %u");
    add_word(&full, 4);
    assert_blob(SECOND_BLOB, full, "tile 4");
    add_word(&bare, 0x32 << 12 | 2 << 7);
    add_padded(&bare, "sun", sizeof "sun");
    assert_blob(SECOND_BLOB, bare, "sun");
}

START_TEST(a_marker_lasts_until_the_next_event)
{
    struct markers markers = {0};

    markers_begin_event(&markers, "frame");
    markers_set(&markers, "first");
    markers_set(&markers, "second");
    ck_assert_str_eq(markers.path, "frame / second");
    markers_begin_event(&markers, "");
    markers_begin_event(&markers, "pass");
    ck_assert_str_eq(markers.path, "frame / pass");
    markers_end_event(&markers);
    markers_end_event(&markers);
    ck_assert_str_eq(markers.path, "frame");
}

START_TEST(events_that_do_not_fit_still_balance)
{
    struct markers markers = {0}, queue = {0};
    char name[NAME_BYTES] = "";

    markers_begin_event(&markers, "frame");
    for (int i = 0; i < 1000; i++)
        markers_begin_event(&markers, memset(name, 'x', sizeof name - 1));
    ck_assert_uint_eq(strlen(markers.path), 5 + 3 * (3 + 255));
    markers_follow(&queue, &markers);
    for (int i = 0; i < 1000; i++)
        markers_end_event(&queue);
    ck_assert_str_eq(queue.path, "frame");
}

static struct launch_list
new_list(void)
{
    static struct tickets tickets;

    return (struct launch_list){.tickets = &tickets};
}

static const char *
label_of(const struct launch_list *list, size_t place)
{
    static char label[LAUNCH_LABEL_BYTES];

    launch_label(&list->items[place], label);
    return label;
}

START_TEST(events_span_lists)
{
    struct markers queue = {0}, first = {0}, second = {0};
    struct launch_list recorded = new_list(), submitted = new_list();
    const struct launch launch = {.ticket = 1, .count = 1, .name = "Dispatch"};

    markers_begin_event(&queue, "frame");
    markers_begin_event(&first, "lighting");
    markers_begin_event(&first, "sun");
    markers_follow(&queue, &first);
    launch_list_add(&recorded, &launch, &second, "");
    markers_end_event(&second);
    markers_begin_event(&second, "lamps");
    launch_list_add(&recorded, &launch, &second, "");
    for (size_t i = 0; i < recorded.count; i++)
        launch_list_add(&submitted, &recorded.items[i], &queue, "");
    ck_assert_str_eq(label_of(&submitted, 0), "frame / lighting / sun");
    ck_assert_str_eq(label_of(&submitted, 1), "frame / lighting / lamps");
    launch_list_clear(&recorded);
    launch_list_clear(&submitted);
}

START_TEST(names_stand_in_for_markers)
{
    static const struct {
        struct launch launch;
        const char *label;
    } cases[] = {
        {{.count = 1, .name = "main"}, "queue / main"},
        {{.count = 1, .name = "main", .owner = "list"}, "list / main"},
        {{.count = 1, .name = "main", .owner = "list", .path = "sun"}, "sun"},
        {{.count = 1, .name = "soft", .is_named = true, .path = "sun"}, "sun / soft"},
        {{.count = 9, .is_indirect = true, .path = "sun"}, "sun (up to 9 launches)"},
    };
    struct launch_list list = new_list();

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        launch_list_add(&list, &cases[i].launch, &(struct markers){0}, "queue");
        ck_assert_str_eq(label_of(&list, i), cases[i].label);
    }
    launch_list_clear(&list);
}

START_TEST(launches_with_one_ticket_keep_what_is_true_of_all)
{
    static const struct launch launches[] = {
        {.ticket = 5, .size = {8, 8, 1}, .count = 1, .path = "frame / sun"},
        {.ticket = 2, .size = {4, 4, 1}, .count = 1, .path = "frame / sky"},
        {.ticket = 5, .size = {9, 8, 1}, .count = 1, .path = "frame / sunset"},
        {.ticket = 2, .size = {4, 4, 1}, .count = 2, .path = "frame / sky / far"},
        {.ticket = 3, .size = {4, 4, 1}, .count = 1, .path = "alone"},
    };
    struct launch_list list = new_list();

    for (size_t i = 0; i < COUNT_OF(launches); i++)
        launch_list_add(&list, &launches[i], &(struct markers){0}, "");
    ck_assert(launch_list_merge(&list));
    ck_assert_uint_eq(list.count, 3);
    ck_assert_str_eq(label_of(&list, 0), "frame (2 launches)");
    ck_assert_str_eq(label_of(&list, 1), "frame / sky (3 launches)");
    ck_assert_str_eq(label_of(&list, 2), "alone");
    ck_assert_uint_eq(list.items[0].size.height, 0);
    ck_assert_uint_eq(list.items[1].size.height, 4);
    launch_list_clear(&list);
    ck_assert(!ticket_is_used(list.tickets, 5, USE_RECORDED));
}

void
markers_tests(TCase *tests)
{
    tcase_add_test(tests, plain_strings_need_no_zero_and_are_no_formats);
    tcase_add_test(tests, a_long_name_is_cut_between_characters);
    tcase_add_test(tests, a_blob_is_formatted);
    tcase_add_test(tests, what_cannot_be_formatted_stays);
    tcase_add_test(tests, the_second_blob_has_optional_words);
    tcase_add_test(tests, a_marker_lasts_until_the_next_event);
    tcase_add_test(tests, events_that_do_not_fit_still_balance);
    tcase_add_test(tests, events_span_lists);
    tcase_add_test(tests, names_stand_in_for_markers);
    tcase_add_test(tests, launches_with_one_ticket_keep_what_is_true_of_all);
}
