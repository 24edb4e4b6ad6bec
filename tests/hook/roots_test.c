/* Root signatures, wherever they come from. */
#include "instr/capture/d3d12/hook/pipelines/pipelines.h"
#include "instr/capture/d3d12/hook/shaders/roots.h"
#include "instr/capture/hook/session.h"
#include "tests/hook/mock.h"

/* As data/shaders/library.hlsl has them.  Of a table, only the first register shows. */
#define FIRST "t0 t1 u0 b0"
#define SECOND "t0 b0"
#define LOG " u3:900000"

enum { DIGEST_AT = 4, DIGEST_SIZE = 16 };

static struct span
extended(struct span container, struct root_summary *summary)
{
    struct pixlog_options options = hook_shader_options();
    struct pixlog_result result;

    *summary = (struct root_summary){0};
    roots_extend(container, &options, summary, &result);
    return (struct span){result.bytes, result.size};
}

static struct span
bytes_of(void *object)
{
    return ((struct mock *)object)->bytes;
}

static void
ignore_row(void *user, const char *section, const struct pixlog_field *fields, size_t count)
{
}

/* The library's own route reads the code, and dxv accepts what it writes. */
START_TEST(subobjects_are_laid_out_as_the_validator_demands)
{
    struct span library = span_of(shader("dxil/roots-subobjects"));
    struct pixlog_options options = hook_shader_options();
    struct root_summary summary;
    struct pixlog_result result;

    options.space = FIRST_LOG_SPACE;
    ck_assert_int_eq(pixlog_instrument(library.bytes, library.size, &options, &result), PIXLOG_OK);
    ck_assert(span_equal(extended(library, &summary), (struct span){result.bytes, result.size}));

    struct span both = extended(span_of(shader("dxil/library")), &summary);

    ck_assert_str_eq(registers(both), FIRST LOG " | " SECOND LOG);
    ck_assert_int_eq(pixlog_inspect(both.bytes, both.size,
                                    &(struct pixlog_inspector){ignore_row, NULL, true}, &result),
                     PIXLOG_OK);
    ck_assert(!result.changed);
}
END_TEST

START_TEST(a_taken_space_is_passed_over)
{
    struct root_summary first, second, both = {0};
    struct span once = extended(span_of(shader("dxil/roots-subobjects")), &first);

    ck_assert_str_eq(registers(extended(once, &second)), FIRST LOG " u3:900001");
    ck_assert(first.first_parameter == 4 && second.first_parameter == 5);
    root_summary_add(&both, &first);
    root_summary_add(&both, &(struct root_summary){0});
    ck_assert(!root_summary_obstacle(&both));
    root_summary_add(&both, &second);
    ck_assert(strstr(root_summary_obstacle(&both), "no free register space in common"));
}
END_TEST

START_TEST(the_last_two_words_are_room_enough)
{
    struct root_summary summary;
    struct span full = extended(span_of(shader("dxil/roots-full")), &summary);

    ck_assert_str_eq(registers(full), "b0" LOG);
    ck_assert_uint_eq(extended(full, &summary).size, 0);
    ck_assert(strstr(root_summary_obstacle(&summary), "no room"));
}
END_TEST

START_TEST(an_unsigned_shader_stays_unsigned)
{
    static const uint8_t zeros[DIGEST_SIZE];
    struct span code = span_of(shader("dxil/roots-full"));
    struct root_summary summary;

    ck_assert(memcmp(extended(code, &summary).bytes + DIGEST_AT, zeros, DIGEST_SIZE) != 0);
    memset((uint8_t *)code.bytes + DIGEST_AT, 0, DIGEST_SIZE);
    ck_assert_mem_eq(extended(code, &summary).bytes + DIGEST_AT, zeros, DIGEST_SIZE);
}
END_TEST

START_TEST(a_subobject_is_chosen_by_its_name)
{
    device14 *device = (device14 *)mock_intercepted_device();
    struct span library = span_of(shader("dxil/library"));
    void *named, *unnamed;
    UINT parameter;

    COM_CALL(device, CreateRootSignatureFromSubobjectInLibrary, 0, library.bytes, library.size,
             (LPCWSTR)u"Second", &IID_ID3D12RootSignature, &named);
    ck_assert_str_eq(registers(bytes_of(named)), SECOND LOG);
    ck_assert(root_signature_has_log(named, &parameter) && parameter == 2);

    /* There are two, so which one Direct3D took is not known. */
    COM_CALL(device, CreateRootSignatureFromSubobjectInLibrary, 0, library.bytes, library.size,
             NULL, &IID_ID3D12RootSignature, &unnamed);
    ck_assert(!root_signature_has_log(unnamed, &parameter));
    ck_assert_int_eq(world.alive, 3);
}
END_TEST

static void *
new_root(ID3D12Device7 *device, struct span bytes)
{
    void *root;

    COM_CALL(device, CreateRootSignature, 0, bytes.bytes, bytes.size, &IID_ID3D12RootSignature,
             &root);
    return root;
}

static const char *
registers_given_back(signature1 *root)
{
    uint8_t bytes[512];
    SIZE_T size = COM_GET(root, GetSerializedSize);

    ck_assert_int_eq(COM_CALL(root, GetSerializedData, bytes, size - 1), E_INVALIDARG);
    ck_assert_int_eq(COM_CALL(root, GetSerializedData, bytes, size), S_OK);
    return registers((struct span){bytes, size});
}

START_TEST(the_application_reads_back_its_own_signature)
{
    void *root = new_root(mock_intercepted_device(), span_of(shader("dxil/roots-subobjects")));

    ck_assert_str_eq(registers(bytes_of(root)), FIRST LOG);
    ck_assert_str_eq(registers_given_back(root), FIRST);
}
END_TEST

START_TEST(a_signature_that_direct3d_made_is_recognized)
{
    ID3D12Device7 *device = mock_intercepted_device();
    struct root_summary summary;
    struct pixlog_result plain;
    UINT parameter;

    ck_assert(roots_extract(span_of(shader("dxil/library")), "First", &plain));

    struct span bytes = {plain.bytes, plain.size};
    void *with = mock_root(device, extended(bytes, &summary)), *without = mock_root(device, bytes);

    ck_assert(root_signature_has_log(with, &parameter) && parameter == 4);
    ck_assert_str_eq(registers_given_back(with), FIRST);
    ck_assert(!root_signature_has_log(without, &parameter));
    ck_assert_str_eq(registers_given_back(without), FIRST);
}
END_TEST

START_TEST(a_layer_and_what_it_wraps_extend_once)
{
    ID3D12Device7 *layer = mock_intercepted_device();

    ((struct mock *)layer)->inner = (struct mock *)mock_intercepted_device();
    ck_assert_str_eq(registers(bytes_of(new_root(layer, span_of(shader("dxil/roots-subobjects"))))),
                     FIRST LOG);
}
END_TEST

void
roots_tests(TCase *tests)
{
    tcase_add_test(tests, subobjects_are_laid_out_as_the_validator_demands);
    tcase_add_test(tests, a_taken_space_is_passed_over);
    tcase_add_test(tests, the_last_two_words_are_room_enough);
    tcase_add_test(tests, an_unsigned_shader_stays_unsigned);
    tcase_add_test(tests, a_subobject_is_chosen_by_its_name);
    tcase_add_test(tests, the_application_reads_back_its_own_signature);
    tcase_add_test(tests, a_signature_that_direct3d_made_is_recognized);
    tcase_add_test(tests, a_layer_and_what_it_wraps_extend_once);
}
