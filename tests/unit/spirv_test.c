/* What only the Vulkan layer asks of SPIR-V.  Numbers are those of the specification. */
#include "instr/spirv/survey.h"
#include "tests/unit/support.h"

enum { OP_EXECUTION_MODE = 16, OP_DECORATE = 71, EARLY_FRAGMENT_TESTS = 9, DESCRIPTOR_SET = 34 };

static struct span
module_named(const char *name)
{
    bytes file = read_file(data_path(name));

    return (struct span){file.items, file.count};
}

static struct pixlog_options
layer_options(void)
{
    struct pixlog_options options = PIXLOG_DEFAULT_OPTIONS;

    options.passes |= PIXLOG_PASS_TRACERAY | PIXLOG_PASS_DEBUGBREAK;
    options.pooled = options.keeps_early_depth = true;
    options.ticket_address = UINT64_C(0x1234500000);
    return options;
}

static int
count_instrs(const uint8_t *code, size_t size, uint32_t opcode, uint32_t second_operand)
{
    int count = 0;

    for (size_t at = 20; at < size; at += 4 * (load_le32(code + at) >> 16))
        count +=
            (load_le32(code + at) & 0xFFFF) == opcode && load_le32(code + at + 8) == second_operand;
    return count;
}

static int
count_gained(const char *name, struct pixlog_options options, uint32_t opcode, uint32_t operand)
{
    struct span module = module_named(name);
    struct pixlog_result result;

    ck_assert_int_eq(pixlog_instrument(module.bytes, module.size, &options, &result), PIXLOG_OK);

    int gained = count_instrs(result.bytes, result.size, opcode, operand) -
                 count_instrs(module.bytes, module.size, opcode, operand);

    pixlog_result_free(&result);
    free((void *)module.bytes);
    return gained;
}

START_TEST(tests_are_made_early_only_where_that_changes_nothing)
{
    static const char *const late[] = {"spirv/tests-demotes.spv", "spirv/tests-depth.spv",
                                       "spirv/tests-reads.spv", "spirv/tests-stores.spv"};
    struct pixlog_options options = layer_options();

    ck_assert_int_eq(
        count_gained("spirv/tests.spv", options, OP_EXECUTION_MODE, EARLY_FRAGMENT_TESTS), 1);
    for (size_t i = 0; i < COUNT_OF(late); i++)
        ck_assert_int_eq(count_gained(late[i], options, OP_EXECUTION_MODE, EARLY_FRAGMENT_TESTS),
                         0);
    options.keeps_early_depth = false;
    ck_assert_int_eq(
        count_gained("spirv/tests.spv", options, OP_EXECUTION_MODE, EARLY_FRAGMENT_TESTS), 0);
}
END_TEST

START_TEST(the_pool_takes_an_address_and_no_descriptor)
{
    struct pixlog_options options = layer_options(), bound = PIXLOG_DEFAULT_OPTIONS;
    struct span module = module_named("spirv/shapes.spv");
    struct pixlog_result result;

    ck_assert_int_eq(count_gained("spirv/shapes.spv", bound, OP_DECORATE, DESCRIPTOR_SET), 4);
    ck_assert_int_eq(count_gained("spirv/shapes.spv", options, OP_DECORATE, DESCRIPTOR_SET), 0);
    options.ticket_address = 0;
    ck_assert_int_eq(pixlog_instrument(module.bytes, module.size, &options, &result),
                     PIXLOG_BAD_OPTION);
    free((void *)module.bytes);
}
END_TEST

static const char *
surveyed(const char *name)
{
    static char text[3 * SPIRV_TEXT_SIZE];
    struct span module = module_named(name);
    struct pixlog_options options = layer_options();
    struct spirv_survey survey;

    if (spirv_survey(module, &options, &survey))
        snprintf(text, sizeof text, "%s: %u 0x%x %d %s", survey.title, survey.id_count,
                 survey.stages, survey.traces, survey.unreadable);
    else
        strcpy(text, "nothing");
    free((void *)module.bytes);
    return text;
}

START_TEST(a_survey_says_what_would_log)
{
    ck_assert_str_eq(surveyed("spirv/structures.spv"),
                     "cs shader main, from structures.comp: 4 0x20 1 ");
    ck_assert_str_eq(surveyed("vulkan/any_hit.spv"),
                     "anyhit shader main, from pipeline.glsl: 1 0x200 0 ");
    ck_assert_ptr_nonnull(strstr(surveyed("spirv/values-hlsl.spv"), " bytes: 2 0x20 0 "));
    ck_assert_ptr_nonnull(
        strstr(surveyed("spirv/unlogged-hit-object.spv"), "hit objects are not logged"));
    ck_assert_str_eq(surveyed("vulkan/cover.spv"), "nothing");
}
END_TEST

static void
specialize(const void *user, uint32_t constant_id, uint32_t *value)
{
    if (constant_id == 7)
        *value = *(const uint32_t *)user;
}

static uint32_t
digits_of_group(const char *name, const char *entry, uint32_t width)
{
    struct span module = module_named(name);
    uint32_t size[3];
    bool known =
        spirv_group_size(module, entry, &(struct spirv_specialization){specialize, &width}, size);

    free((void *)module.bytes);
    return known ? 100 * size[0] + 10 * size[1] + size[2] : 0;
}

START_TEST(a_group_has_its_specialized_size)
{
    ck_assert_int_eq(digits_of_group("spirv/shapes.spv", "main", 5), 881);
    ck_assert_int_eq(digits_of_group("spirv/shapes.spv", "other", 5), 111);
    ck_assert_int_eq(digits_of_group("spirv/shapes.spv", "missing", 5), 0);
    ck_assert_int_eq(digits_of_group("spirv/group-built-in.spv", "main", 5), 523);
    ck_assert_int_eq(digits_of_group("spirv/group-mode.spv", "main", 6), 623);
}
END_TEST

void
spirv_tests(TCase *tests)
{
    tcase_add_test(tests, tests_are_made_early_only_where_that_changes_nothing);
    tcase_add_test(tests, the_pool_takes_an_address_and_no_descriptor);
    tcase_add_test(tests, a_survey_says_what_would_log);
    tcase_add_test(tests, a_group_has_its_specialized_size);
}
