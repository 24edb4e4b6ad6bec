/* Patched vtables, attached data, and what else the device half stands on. */
#include "instr/capture/d3d12/hook/com/attached.h"
#include "instr/capture/hook/kept.h"
#include "instr/capture/hook/site_ids.h"
#include "instr/capture/hook/wide_text.h"
#include "tests/hook/mock.h"

static UINT (*before_other_tool)(ID3D12Device *);

static UINT
one_node(ID3D12Device *device)
{
    return 1;
}

static UINT
two_nodes(ID3D12Device *device)
{
    return 2;
}

static UINT
add_ten(ID3D12Device *device)
{
    com_descend();

    UINT count = 10 + COM_REAL(device, GetNodeCount)(device);

    com_ascend();
    return count;
}

static UINT
other_tool(ID3D12Device *device)
{
    return 100 + before_other_tool(device);
}

static UINT
third_tool(ID3D12Device *device)
{
    return 1000 + before_other_tool(device);
}

static void
remove_nothing(ID3D12Device5 *device)
{
}

static const struct com_method methods[] = {
    COM_METHOD(ID3D12Device, GetNodeCount, add_ten),
    COM_METHOD(ID3D12Device5, RemoveDevice, remove_nothing),
};

static ID3D12Device *
patched_device(UINT (*count_nodes)(ID3D12Device *))
{
    ID3D12Device *device = (ID3D12Device *)mock_device(NULL);

    device->lpVtbl->GetNodeCount = count_nodes;
    device->lpVtbl->SetName =
        (void *)count_nodes; /* so that vtables differ where we do not patch */
    ck_assert(COM_INTERCEPT(device, methods));
    return device;
}

START_TEST(each_vtable_keeps_its_originals)
{
    ID3D12Device *first = patched_device(one_node), *second = patched_device(two_nodes);

    ck_assert(COM_INTERCEPT(first, methods));
    ck_assert_uint_eq(COM_GET(first, GetNodeCount), 11);
    ck_assert_uint_eq(COM_GET(second, GetNodeCount), 12);
    ck_assert_uint_eq(COM_GET(first, Release), 0);
}
END_TEST

START_TEST(a_missing_interface_is_not_patched)
{
    ID3D12Device7 *old = mock_device(&IID_ID3D12Device5), *other = mock_device(&IID_ID3D12Device);

    ck_assert(COM_INTERCEPT(old, methods));
    ck_assert(old->lpVtbl->GetNodeCount && !old->lpVtbl->RemoveDevice);
    ck_assert(!COM_INTERCEPT(other, methods));
    ck_assert(!other->lpVtbl->RemoveDevice);
}
END_TEST

START_TEST(another_tool_may_patch_after_us)
{
    ID3D12Device *device = patched_device(one_node);

    before_other_tool = device->lpVtbl->GetNodeCount;
    device->lpVtbl->GetNodeCount = other_tool;
    ck_assert(COM_INTERCEPT(device, methods));
    ck_assert_uint_eq(COM_GET(device, GetNodeCount), 111);
}
END_TEST

START_TEST(another_tool_may_copy_a_vtable)
{
    static device14Vtbl copies[2];
    ID3D12Device *devices[] = {patched_device(one_node), patched_device(two_nodes)};

    for (UINT i = 0; i < 2; i++) {
        devices[i]->lpVtbl = memcpy(&copies[i], devices[i]->lpVtbl, sizeof copies[i]);
        ck_assert_uint_eq(COM_GET(devices[i], GetNodeCount), 11 + i);
        ck_assert(COM_INTERCEPT(devices[i], methods));
        ck_assert_uint_eq(COM_GET(devices[i], GetNodeCount), 11 + i);
    }
}
END_TEST

static const struct com_method not_first[] = {
    COM_METHOD(ID3D12Device5, RemoveDevice, remove_nothing),
    COM_METHOD(ID3D12Device, GetNodeCount, add_ten),
};

START_TEST(a_slot_that_is_filled_again_is_patched_again)
{
    ID3D12Device *device = patched_device(one_node);

    for (UINT turn = 1; turn < 12; turn++) {
        device->lpVtbl->GetNodeCount = turn % 2 ? two_nodes : one_node;
        ck_assert(COM_REINTERCEPT(device, not_first));
        ck_assert_uint_eq(COM_GET(device, GetNodeCount), 11 + turn % 2);
    }
}
END_TEST

/* The hook runs before and after each tool, and the method once. */
START_TEST(tools_that_were_taken_for_originals_do_not_loop)
{
    ID3D12Device *device = patched_device(one_node);

    before_other_tool = device->lpVtbl->GetNodeCount;
    for (int turn = 0; turn < 2; turn++) {
        device->lpVtbl->GetNodeCount = other_tool;
        ck_assert(COM_REINTERCEPT(device, not_first));
        ck_assert_uint_eq(COM_GET(device, GetNodeCount), 121);
    }
    device->lpVtbl->GetNodeCount = third_tool;
    ck_assert(COM_REINTERCEPT(device, not_first));
    ck_assert_uint_eq(COM_GET(device, GetNodeCount), 1131);
}
END_TEST

START_TEST(a_reloaded_library_is_patched_again)
{
    ID3D12Device *device = patched_device(one_node);

    device->lpVtbl->GetNodeCount = one_node;
    ck_assert(COM_INTERCEPT(device, methods));
    ck_assert_uint_eq(COM_GET(device, GetNodeCount), 11);
}
END_TEST

static void
count_death(void *deaths)
{
    ++*(int *)deaths;
}

START_TEST(data_dies_with_its_object)
{
    static const struct attached_kind red = {count_death}, blue = {count_death};
    struct mock *root = (struct mock *)mock_root(mock_device(NULL), (struct span){0});
    int first = 0, second = 0, third = 0;

    ck_assert(!attached(root, &red) && !attached(NULL, &red));
    ck_assert_ptr_eq(attach(root, &red, &first), &first);
    ck_assert_ptr_eq(attach(root, &red, &second), &first);
    ck_assert_int_eq(second, 1);
    ck_assert(!attached(root, &blue));
    ck_assert_ptr_eq(attach(root, &blue, &third), &third);
    ck_assert_ptr_eq(attached(root, &red), &first);
    ck_assert_int_eq(first + third, 0);

    /* As when it dies, and another object gets its address. */
    com_release(root->data[0].value);
    com_release(root->data[1].value);
    memset(root->data, 0, sizeof root->data);
    ck_assert(first == 1 && third == 1);
    ck_assert(!attached(root, &red) && !attached(root, &blue));
}
END_TEST

START_TEST(more_objects_than_are_remembered_keep_their_data)
{
    enum { COUNT = 40000 };
    static const struct attached_kind kind = {count_death};
    static void *roots[COUNT];
    static int deaths[COUNT];
    void *device = mock_device(NULL);
    int right = 0;

    for (size_t i = 0; i < COUNT; i++)
        attach(roots[i] = mock_root(device, (struct span){0}), &kind, &deaths[i]);
    for (size_t i = 0; i < COUNT; i++) {
        right += attached(roots[i], &kind) == &deaths[i];
        com_release(roots[i]);
        right += deaths[i];
    }
    ck_assert_int_eq(right, 2 * COUNT);
}
END_TEST

START_TEST(names_need_no_end)
{
    struct mock *object = (struct mock *)mock_device(NULL);
    char name[16];

    ck_assert(!object_name(object, name, sizeof name) && !*name);
    object->name = "sunlight";
    object->name_size = 3;
    ck_assert(object_name(object, name, sizeof name));
    ck_assert_str_eq(name, "sun");
    object->name = u"\u00E9t\u00E9s";
    object->name_size = 6;
    object->name_is_wide = true;
    ck_assert(object_name(object, name, sizeof name));
    ck_assert_str_eq(name, u8"\u00E9t\u00E9");
}
END_TEST

START_TEST(text_is_cut_between_characters)
{
    char text[16];

    utf8_from_wide(text, sizeof text, u"a\u00E9\u20AC\U0001F526");
    ck_assert_str_eq(text, u8"a\u00E9\u20AC\U0001F526");
    utf8_from_wide(text, 10, u"a\u00E9\u20AC\U0001F526");
    ck_assert_str_eq(text, u8"a\u00E9\u20AC");
    utf8_from_wide(text, sizeof text, (const uint16_t[]){0xDC00, 0xD800, 0});
    ck_assert_str_eq(text, u8"\uFFFD\uFFFD");
    utf8_from_narrow(text, 6, u8"a\u00E9\u20AC");
    ck_assert_str_eq(text, u8"a\u00E9");
}
END_TEST

START_TEST(equal_bytes_are_kept_once)
{
    struct kept *first = kept_copy("eight by+", 9), *other = kept_copy("eight by-", 9);

    ck_assert_ptr_ne(first, other);
    ck_assert_ptr_eq(kept_copy("eight by+", 9), first);
    first->is_examined = true;
    kept_release(first);
    ck_assert(kept_copy("eight by+", 9)->is_examined);
    kept_release(first);
    kept_release(first);
    ck_assert(!kept_copy("eight by+", 9)->is_examined);
    ck_assert_ptr_eq(kept_copy("eight by-", 9), other);
}
END_TEST

START_TEST(site_ids_end_at_16_bits)
{
    uint32_t first;

    ck_assert(site_ids_take(65530, &first) && first == 0);
    ck_assert(!site_ids_take(7, &first));
    ck_assert(site_ids_take(6, &first) && first == 65530);
    ck_assert(!site_ids_take(1, &first));
}
END_TEST

void
com_tests(TCase *tests)
{
    tcase_add_test(tests, each_vtable_keeps_its_originals);
    tcase_add_test(tests, a_missing_interface_is_not_patched);
    tcase_add_test(tests, another_tool_may_patch_after_us);
    tcase_add_test(tests, another_tool_may_copy_a_vtable);
    tcase_add_test(tests, a_slot_that_is_filled_again_is_patched_again);
    tcase_add_test(tests, tools_that_were_taken_for_originals_do_not_loop);
    tcase_add_test(tests, a_reloaded_library_is_patched_again);
    tcase_add_test(tests, data_dies_with_its_object);
    tcase_add_test(tests, more_objects_than_are_remembered_keep_their_data);
    tcase_add_test(tests, names_need_no_end);
    tcase_add_test(tests, text_is_cut_between_characters);
    tcase_add_test(tests, equal_bytes_are_kept_once);
    tcase_add_test(tests, site_ids_end_at_16_bits);
}
