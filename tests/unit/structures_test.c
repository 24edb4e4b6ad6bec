/* Which top level the hook ties a launch to.  Parts are read as doc/formats.md lays them out. */
#include <check.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "instr/capture/hook/structures.h"
#include "instr/format/bytes.h"
#include "tests/unit/channel.h"

enum { A = 0x100, B = 0x200, C = 0x300 };

static struct structures structures;

static struct build *
run(struct build *build)
{
    structures_build(&structures, &(struct launch_list){.builds = &build}, 0, 1);
    return build;
}

/* It lasts for as long as its structure. */
static struct build *
built_from(struct scene_build inputs, uint64_t source)
{
    static const struct receipt receipt = {.has_run = 1};
    struct build *build = build_create(0);

    build->gathered = inputs;
    build->gathered.is_top = inputs.level == LEVEL_TOP;
    build->source = source;
    build->gathered.receipt = &receipt;
    build->home = home_create();
    build_drop(run(build));
    return build;
}

static struct build *
built(uint64_t address, enum build_level level)
{
    return built_from((struct scene_build){address, level}, 0);
}

static void
release_resource(struct build *build)
{
    build->home->holders++;
    home_end(build->home);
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

/* The builds that are written, each as its level and those that it had seen, and the words of
 * any fault as an update; and then the ties. */
static const char *
tie_of(struct launch launch)
{
    static const char *const doubts[] = {"build", "unrecorded", "several", "unordered", "null"};
    static char text[256];
    struct written written = {0};
    int used = 0;

    open_quiet_channel();
    structures_put(&structures, &launch, &(struct dump_writer){append, &written});
    for (const uint8_t *part = written.bytes; part < written.bytes + written.size;
         part += 16 + load_le32(part + 8)) {
        if (memcmp(part, "SBLD", 4) == 0)
            used += snprintf(text + used, 32, "%c%u ", "bt?"[part[16]], load_le32(part + 40));
        if (memcmp(part, "STIE", 4) == 0)
            used += snprintf(text + used, 64, "%s%.*s%s%s %u", part[8] > 16 ? "; " : "",
                             part[8] - 16, part + 32, part[8] > 16 ? " " : "", doubts[part[20]],
                             load_le32(part + 24));
        if (memcmp(part, "SUPD", 4) == 0)
            used += snprintf(text + used, 32, "(%u %u %u) ", part[16], part[20], part[24]);
    }
    return text;
}

#define assert_tie(expected, ...) ck_assert_str_eq(tie_of((struct launch){__VA_ARGS__}), expected)

#define BINDS(...)                                                                                 \
    .bindings = {(struct binding[]){__VA_ARGS__}, COUNT_OF(((struct binding[]){__VA_ARGS__}))}

START_TEST(several_tops_need_a_binding)
{
    built(A, LEVEL_BOTTOM);
    built(B, LEVEL_TOP);
    assert_tie("b0 t1 build 2", 0);
    assert_tie("unrecorded 0; x null 0", BINDS({"x", 0}));
    assert_tie("unordered 0", .spans_builds = true, BINDS({"x", B}));
    built(C, LEVEL_TOP);
    assert_tie("t2 several 0; x unrecorded 0", BINDS({"x", A}));
    assert_tie("build 3; x build 3; y several 0", BINDS({"x", C}, {"y", ADDRESS_UNKNOWN}));
    assert_tie("several 0; x build 2; y build 3", BINDS({"x", B}, {"y", C}));
    assert_tie("several 0; address[0] null 0; address[3] build 3; address[2] build 2",
               .bindings.has_addresses = true);
}

START_TEST(a_top_ends_with_its_resource_or_at_its_address)
{
    release_resource(built(A, LEVEL_TOP));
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
    assert_tie("unrecorded 0; x unrecorded 0", BINDS({"x", B}));
    structures.has_lost = true;
    assert_tie("unrecorded 0", BINDS({"x", A}));
}

START_TEST(a_copy_has_seen_what_its_original_had)
{
    built(A, LEVEL_TOP);
    built(B, LEVEL_BOTTOM);
    copied(C, A);
    assert_tie("t0 b1 t0 build 3; x build 3", BINDS({"x", C}));
}

START_TEST(a_copy_loses_inputs_that_were_gathered_over)
{
    struct build *original = built(A, LEVEL_TOP);

    copied(B, A);
    run(original);
    assert_tie("?0 t1 unrecorded 0; x unrecorded 0", BINDS({"x", B}));
}

START_TEST(only_the_latest_build_at_each_address_is_kept)
{
    for (uint64_t i = 0; i < 10000; i++)
        built(A * (1 + i % 1000), LEVEL_BOTTOM);
    ck_assert_uint_eq(structures.count, 1000);
    for (uint64_t i = 1000; i < 10000; i++)
        release_resource(built(A * (1 + i), LEVEL_BOTTOM));
    ck_assert_uint_le(structures.count, 1200);
    structures_release(&structures);
}

START_TEST(a_released_source_waits_for_its_copy)
{
    struct build *source = built(A, LEVEL_TOP), *copy = build_create(0);

    copy->gathered = (struct scene_build){B, .action = ACTION_COMPACT};
    build_set_source(copy, A, source->home);
    release_resource(source);
    structures_sweep(&structures);
    build_drop(run(copy));
    assert_tie("t0 build 1", 0);
}

START_TEST(a_build_ends_those_that_start_within_it)
{
    built(B, LEVEL_TOP);
    built(C, LEVEL_TOP);
    built_from((struct scene_build){A, LEVEL_BOTTOM, .extent = C - A}, 0);
    assert_tie("t0 b1 build 1", 0);

    /* Again, though the same was there before; and the dump is told of what it has. */
    built(B, LEVEL_BOTTOM);
    assert_tie("b2 build 1", 0);
    built_from((struct scene_build){A, LEVEL_BOTTOM, .extent = C - A}, 0);
    assert_tie("?0 b4 build 1", 0);
    built_from((struct scene_build){B, LEVEL_BOTTOM, .extent = 1 << 30}, 0);
    assert_tie("?0 b6 unrecorded 0", 0);
}

START_TEST(the_dump_is_told_of_a_release)
{
    struct build *only = built(A, LEVEL_TOP);

    assert_tie("t0 build 1", 0);
    release_resource(only);
    assert_tie("?0 unrecorded 0; x unrecorded 0", BINDS({"x", A}));
}

/* The faults of an update in A, after a legal one, and after a copy from where both were made. */
static const char *
faults_of(struct scene_build before, struct scene_build after)
{
    before.address = B;
    built_from(before, 0);
    before.action = after.action = ACTION_UPDATE;
    built_from(before, B);
    copied(A, B);
    built(B, LEVEL_BOTTOM);
    after.address = A;
    built_from(after, A);

    const char *faults = strchr(tie_of((struct launch){0}), '(');
    static char text[32];

    snprintf(text, sizeof text, "%.*s", faults ? (int)strcspn(faults + 1, ")") : 0,
             faults ? faults + 1 : "");
    return text;
}

#define BYTES(array)                                                                               \
    {                                                                                              \
        (const uint8_t *)(array), sizeof(array)                                                    \
    }

START_TEST(an_update_may_move_instances_and_no_more)
{
    static const uint64_t both[2][8] = {{[7] = 1}, {[7] = 2}},
                          moved[2][8] = {{5, [7] = 3}, {[7] = 1}}, first[2][8] = {{[7] = 1}};
    struct scene_build top = {.level = LEVEL_TOP, .instances = BYTES(both), .allows_update = true},
                       other = top;

    other.instances = (struct gathered)BYTES(moved);
    ck_assert_str_eq(faults_of(top, other), "");
    other.instances = (struct gathered)BYTES(first);
    ck_assert_str_eq(faults_of(top, other), "7 0 1");
    ck_assert_str_eq(faults_of(other, top), "6 0 1");
    other.instances.size /= 2;
    ck_assert_str_eq(faults_of(top, other), "3 0 0");
    top.allows_update = false;
    ck_assert_str_eq(faults_of(top, top), "2 0 0");
    top.action = ACTION_UPDATE;
    top.address = A;
    built_from(top, C);
    assert_tie("t10 (1 0 0) build 11", 0);
}

START_TEST(an_update_may_move_vertices_and_no_more)
{
    enum { HALF_NAN = 0xFE00, HALF_INFINITY = 0x7C00 };
    static const uint16_t corners[4][2] = {{0}}, moved[4][2] = {{HALF_INFINITY, HALF_NAN}},
                          torn[4][2] = {[3] = {HALF_NAN}}, indices[] = {0, 1, 2, 1, 2, 3},
                          turned[] = {0, 2, 1, 1, 2, 3};
    static const float hiding[12] = {[3] = NAN}, showing[12] = {[4] = NAN};
    const struct gathered_geometry plain = {{SHAPE_TRIANGLES, 0, VERTEX_FLOAT16, 2, 2},
                                            {BYTES(corners), BYTES(indices)},
                                            4,
                                            BYTES(indices)};
    static struct gathered_geometry before[2], after[2];
    const struct scene_build built = {.geometries = before,
                                      .geometry_count = 2,
                                      .allows_update = true},
                             updated = {.geometries = after, .geometry_count = 2};

    before[0] = before[1] = after[0] = after[1] = plain;
    after[1].buffers[0] = (struct gathered)BYTES(moved);
    ck_assert_str_eq(faults_of(built, updated), "");
    before[1].buffers[2] = (struct gathered)BYTES(hiding);
    after[1].buffers[2] = (struct gathered)BYTES(showing);
    ck_assert_str_eq(faults_of(built, updated), "6 1 0");
    before[1] = after[1] = plain;
    after[1].buffers[0] = (struct gathered)BYTES(torn);
    ck_assert_str_eq(faults_of(built, updated), "7 1 1");
    after[1].given_indices = (struct gathered)BYTES(turned);
    ck_assert_str_eq(faults_of(built, updated), "5 1 0");
    after[0].words[GEOMETRY_FLAGS] = GEOMETRY_IS_OPAQUE;
    ck_assert_str_eq(faults_of(built, updated), "4 0 1");
    after[0] = plain;
    after[0].vertex_count++;
    ck_assert_str_eq(faults_of(built, updated), "4 0 3");
}

void
structures_tests(TCase *tests)
{
    tcase_add_test(tests, several_tops_need_a_binding);
    tcase_add_test(tests, a_top_ends_with_its_resource_or_at_its_address);
    tcase_add_test(tests, what_was_deserialized_may_be_a_top);
    tcase_add_test(tests, a_copy_has_seen_what_its_original_had);
    tcase_add_test(tests, a_copy_loses_inputs_that_were_gathered_over);
    tcase_add_test(tests, a_released_source_waits_for_its_copy);
    tcase_add_test(tests, the_dump_is_told_of_a_release);
    tcase_add_test(tests, a_build_ends_those_that_start_within_it);
    tcase_add_test(tests, an_update_may_move_instances_and_no_more);
    tcase_add_test(tests, an_update_may_move_vertices_and_no_more);
    tcase_add_test(tests, only_the_latest_build_at_each_address_is_kept);
}
