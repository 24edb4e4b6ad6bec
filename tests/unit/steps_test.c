/* Step streams made by hand, and what of the debug passes no compiled shader shows. */
#include "instr/passes/annotate.h"
#include "instr/passes/passes.h"
#include "tests/unit/shader_support.h"

enum { WORDS_IN_BUFFER = 256, COUNTER = WORDS_IN_BUFFER / 2 - 1 };

#define ALL "SELECT invocation, instruction, register, value FROM steps"

static sqlite3 *
decode_stream(const char *blocks, const uint32_t *words, size_t count)
{
    uint32_t buffer[WORDS_IN_BUFFER] = {[COUNTER] = 4 * (uint32_t)count};
    bytes dump = dump_begin(), stream = {0};
    char report[512];

    memcpy(buffer, words, count * sizeof *words);
    bytes_add_words(&stream, buffer, WORDS_IN_BUFFER);
    snprintf(report, sizeof report, "InterestingCounterOffset:508\nOverflowThreshold:255\n%s\n",
             blocks);
    dump_add_text(&dump, "SITE", report);
    dump_add(&dump, "STEP", stream.items, stream.count);
    free(stream.items);
    return decode_dump(&dump);
}

START_TEST(interleaved_invocations_stay_apart)
{
    sqlite3 *db = decode_stream("Block#4:4,f,9,a;\nBlock#6:6,f,9,s,2+1;7,r,0,r;",
                                WORDS(0, 0, 0, 8, 0x1F900, 0, 4, 0x3F800000, 0x1F900, 8, 4,
                                      0x40000000, 0xF900, 8, 6, 0xF900, 0, 6));

    assert_rows(db, ALL,
                "0 4 9 1.0; 0 6 3 1.0; 0 7 NULL NULL; 1 4 9 2.0; 1 6 3 2.0; 1 7 NULL NULL");
    sqlite3_close(db);
}
END_TEST

/* Main reserves four bytes too many for such a store, and the fork does not. */
START_TEST(wide_dynamic_stores_with_and_without_slack)
{
    const char *blocks = "Block#0:0,6,1,a;1,6,1,d,4-2;\nBlock#2:2,r,0,r;";
    sqlite3 *db =
        _i ? decode_stream(blocks, WORDS(0, 0, 0x2F900, 0, 0, 1, 0x80000000, 1, 0, 0xF900, 0, 2))
           : decode_stream(blocks, WORDS(0, 0, 0x2F900, 0, 0, 1, 0x80000000, 1, 0xF900, 0, 2));

    assert_rows(db, ALL, "0 0 1 9223372036854775809; 0 1 5 9223372036854775809; 0 2 NULL NULL");
    sqlite3_close(db);
}
END_TEST

START_TEST(what_is_not_known_is_null)
{
    sqlite3 *db = decode_stream("Block#0:0,f,1,a;1,3,8,s,2+0;2,3,0,d,2-4,7;3,f,0,s,2+0,15360;",
                                WORDS(0, 0, 0x2F900, 0, 0, 0x7FC00000, 4));

    assert_rows(db, "SELECT register, value, is_nan FROM steps",
                "1 NULL 1; 2 NULL 0; NULL 7 0; 2 NULL 0");
    sqlite3_close(db);
}
END_TEST

static struct ir_function *
function_like(const struct dxil_shader *shader, const char *part)
{
    ir_for_functions (function, shader->module) {
        if (strstr(function->value.name, part))
            return function;
    }
    abort();
}

SHADER_TEST(a_recursive_helper_survives, "stepping")
{
    struct ir_function *helper = function_like(shader, "Collatz");
    struct ir_builder b = ir_at_start(helper);
    struct pass pass = {.shader = shader};

    ir_call(&b, helper, helper->arguments, 1);
    pass_inline_helpers(&pass);
    ck_assert_str_eq(blob_string(&pass.survivors), "UninlinedFunction:?Collatz@@YAII@Z\n");
    ir_verify(shader->module, PIXLOG_BUG);
}

SHADER_TEST(inlining_alone_is_a_change, "stepping")
{
    size_t defined = 0;

    pass_inline_helpers(&(struct pass){.shader = shader});
    ck_assert(shader->modified);
    shader = dxil_read(shader->cx, dxil_write(shader));
    ir_for_functions (function, shader->module)
        defined += function->entry != NULL;
    ck_assert_uint_eq(defined, 1);
}

SHADER_TEST(registers_count_leaves, "stepping-6.2")
{
    struct ir_module *module = shader->module;
    struct ir_function *main_function = shader->entries.items[0].function;
    struct ir_type *f32 = module->f32, *float3 = ir_type_of(module, IR_VECTOR, 3, f32);
    struct ir_type *ray =
        ir_struct_named(module, "Ray", (struct ir_type *[]){float3, f32, float3, f32}, 4);
    struct ir_type *rays = ir_type_of(module, IR_ARRAY, 2, ray);

    ir_alloca(main_function,
              ir_struct_named(module, "Outer", (struct ir_type *[]){float3, rays, ray, f32}, 4));
    ir_alloca(main_function, ir_type_of(module, IR_VECTOR, 3, module->i32));
    ir_alloca(main_function, ray);

    const struct annotation *annotation = annotate(shader);

    assert_contains(blob_string(&annotation->table),
                    "memory first=0 count=8 members=0,3,4,7\nmemory first=8 count=3\n"
                    "memory first=11 count=28 members=0,3,19,27\n");
    ck_assert_int_ne(annotation->instrs.items[0]->op, IR_ALLOCA);
    ck_assert_uint_eq(annotation_register(annotation, annotation->instrs.items[1]), 39);
}

void
steps_tests(TCase *tests)
{
    tcase_add_test(tests, interleaved_invocations_stay_apart);
    tcase_add_loop_test(tests, wide_dynamic_stores_with_and_without_slack, 0, 2);
    tcase_add_test(tests, what_is_not_known_is_null);
    tcase_add_test(tests, a_recursive_helper_survives);
    tcase_add_test(tests, inlining_alone_is_a_change);
    tcase_add_test(tests, registers_count_leaves);
}
