/* Which top level the hook ties a launch to.  Parts are read as doc/formats.md lays them out. */
#include <check.h>
#include <stdio.h>
#include <stdlib.h>

#include "instr/capture/hook/settings.h"
#include "instr/capture/hook/structures.h"
#include "instr/format/bytes.h"

enum { A = 0x100, B = 0x200, C = 0x300 };

static struct structures structures;

static void
open_channel(void)
{
    static const struct channel channel = {.version = CHANNEL_VERSION};
    FILE *file = fopen("channel", "wb");

    ck_assert(file && fwrite(&channel, sizeof channel, 1, file) == 1 && fclose(file) == 0);
    setenv(CHANNEL_VARIABLE, "channel", 1);
}

static struct build *
run(struct build *build)
{
    structures_build(&structures, &(struct launch_list){.builds = &build}, 0, 1);
    return build;
}

/* It lasts for as long as its structure. */
static struct build *
built(uint64_t address, enum build_level level)
{
    static const struct receipt receipt = {.has_run = 1};
    struct build *build = build_create(0);

    build->gathered = (struct scene_build){address, level, .is_top = level == LEVEL_TOP};
    build->gathered.receipt = &receipt;
    build->home = home_create();
    build_drop(run(build));
    return build;
}

static void
copied(uint64_t address, uint64_t source)
{
    struct build *build = build_create(0);

    build->gathered.address = address;
    build->gathered.action = ACTION_COPY;
    build->source = source;
    build_drop(run(build));
}

struct written {
    uint8_t bytes[4096];
    size_t size;
};

static bool
append(void *user, const void *bytes, size_t size)
{
    struct written *written = user;

    memcpy(written->bytes + written->size, bytes, size);
    written->size += size;
    return true;
}

/* The builds that are written, each as its level and those that it had seen, and then the tie. */
static const char *
tie_of(struct launch launch)
{
    static const char *const doubts[] = {"build", "unrecorded", "several", "unordered"};
    static char text[256];
    struct written written = {0};
    int used = 0;

    open_channel();
    structures_put(&structures, &launch, &(struct dump_writer){append, &written});
    for (const uint8_t *part = written.bytes; part < written.bytes + written.size;
         part += 16 + load_le32(part + 8)) {
        if (memcmp(part, "SBLD", 4) == 0)
            used += snprintf(text + used, 32, "%c%u ", "bt?"[part[16]], load_le32(part + 40));
        if (memcmp(part, "STIE", 4) == 0)
            snprintf(text + used, 32, "%s %u", doubts[part[20]], load_le32(part + 24));
    }
    return text;
}

#define assert_tie(expected, ...) ck_assert_str_eq(tie_of((struct launch){__VA_ARGS__}), expected)

START_TEST(several_tops_need_a_root_argument)
{
    built(A, LEVEL_BOTTOM);
    built(B, LEVEL_TOP);
    assert_tie("b0 t1 build 2", 0);
    assert_tie("unrecorded 0", .has_null_view = true);
    assert_tie("unordered 0", .spans_builds = true);
    built(C, LEVEL_TOP);
    assert_tie("t2 several 0", .views = {A});
    assert_tie("build 3", .views = {A, C, C});
    assert_tie("several 0", .views = {B, C});
}

START_TEST(a_top_ends_with_its_resource_or_at_its_address)
{
    built(A, LEVEL_TOP)->home->is_gone = true;
    built(B, LEVEL_TOP);
    built(C, LEVEL_TOP);
    built(B, LEVEL_BOTTOM);
    assert_tie("t0 b1 build 1", 0);
}

START_TEST(what_was_deserialized_may_be_a_top)
{
    built(A, LEVEL_TOP);
    copied(B, 0);
    assert_tie("t0 ?1 several 0", 0);
    assert_tie("unrecorded 0", .views = {B});
    structures.has_lost = true;
    assert_tie("unrecorded 0", .views = {A});
}

START_TEST(a_copy_has_seen_what_its_original_had)
{
    built(A, LEVEL_TOP);
    built(B, LEVEL_BOTTOM);
    copied(C, A);
    assert_tie("t0 b1 t0 build 3", .views = {C});
}

START_TEST(a_copy_loses_inputs_that_were_gathered_over)
{
    struct build *original = built(A, LEVEL_TOP);

    copied(B, A);
    run(original);
    assert_tie("?0 t1 unrecorded 0", .views = {B});
}

START_TEST(only_the_latest_build_at_each_address_is_kept)
{
    for (uint64_t i = 0; i < 10000; i++)
        built(A * (1 + i % 1000), LEVEL_BOTTOM);
    ck_assert_uint_eq(structures.count, 1000);
    for (uint64_t i = 1000; i < 10000; i++)
        built(A * (1 + i), LEVEL_BOTTOM)->home->is_gone = true;
    ck_assert_uint_le(structures.count, 1200);
    structures_release(&structures);
}

void
structures_tests(TCase *tests)
{
    tcase_add_test(tests, several_tops_need_a_root_argument);
    tcase_add_test(tests, a_top_ends_with_its_resource_or_at_its_address);
    tcase_add_test(tests, what_was_deserialized_may_be_a_top);
    tcase_add_test(tests, a_copy_has_seen_what_its_original_had);
    tcase_add_test(tests, a_copy_loses_inputs_that_were_gathered_over);
    tcase_add_test(tests, only_the_latest_build_at_each_address_is_kept);
}
