/* The library's public functions, and the tools buffer helper under them. */
#include "instr/container/checksum.h"
#include "instr/dxil/embedded_roots.h"
#include "instr/dxil/requirements.h"
#include "instr/dxil/tools_buffer.h"
#include "instr/passes/record_builder.h"
#include "tests/unit/shader_support.h"

START_TEST(md5_of_the_rfc)
{
    static const char *const cases[][2] = {
        {"", "d41d8cd98f00b204e9800998ecf8427e"},
        {"abc", "900150983cd24fb0d6963f7d28e17f72"},
        {"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789",
         "d174ab98d277d9f5a5611c2c9f419d9f"},
    };
    uint8_t digest[DIGEST_BYTES];
    char text[2 * DIGEST_BYTES + 1];

    dxbc_md5(string_span(cases[_i][0]), digest);
    for (size_t i = 0; i < DIGEST_BYTES; i++)
        snprintf(text + 2 * i, 3, "%02x", digest[i]);
    ck_assert_str_eq(text, cases[_i][1]);
}
END_TEST

SHADER_TEST(two_requests_share_one_buffer, "bindings-array")
{
    struct span original = dxbc_find(&shader->container, PART_ROOT_SIGNATURE);
    struct root_signature signature = root_signature_read(shader->cx, original);

    ck_assert(span_equal(root_signature_write(shader->cx, &signature), original));
    ck_assert_ptr_eq(tools_buffer_add(shader, 6, 3, false), tools_buffer_add(shader, 6, 3, false));
    ck_assert(dxil_extend_root_signatures(shader, &(struct root_uavs){3, {6}, 1}));
    shader = dxil_read(shader->cx, dxil_write(shader));
    tools_buffer_add(shader, 6, 3, false);
    ck_assert(!dxil_extend_root_signatures(shader, &(struct root_uavs){3, {6}, 1}));
    ck_assert(!shader->modified);
    ck_assert_uint_eq(shader->resources[CLASS_UAV].count, 2);

    signature = root_signature_read(shader->cx, dxbc_find(&shader->container, PART_ROOT_SIGNATURE));
    ck_assert_uint_eq(signature.parameters.count, 3);
    ck_assert_uint_eq(root_binding_at(&signature, &signature.parameters.items[1], 0).flags, 2);
    ck_assert_uint_eq(root_binding_at(&signature, &signature.parameters.items[2], 0).flags, 0);
}

SHADER_TEST(early_depth_survives_new_flags, "extras-early")
{
    tools_buffer_add(shader, 0, 1, false);
    ck_assert_uint_eq(dxil_read(shader->cx, dxil_write(shader))->flags, 24);
}

SHADER_TEST(unused_declarations_go, "extras-indexless")
{
    struct ir_builder b = ir_at_start(shader->entries.items[0].function);

    ck_assert(!dxil_remove_unused_declarations(shader));
    ir_remove(dxop_call(&b, DXOP_PRIMITIVE_ID, shader->module->i32, NULL, 0));
    ck_assert(!shader->modified && dxil_remove_unused_declarations(shader) && shader->modified);
    shader = dxil_read(shader->cx, dxil_write(shader));
    ck_assert_ptr_null(ir_find_symbol(shader->module, "dx.op.primitiveID.i32"));
    ck_assert_ptr_null(ir_find_symbol(shader->module, "dx.op.emitIndices"));
}

SHADER_TEST(unknown_parts_are_kept, "wrap")
{
    dxbc_set(shader->cx, &shader->container, FOURCC('M', 'I', 'N', 'E'), string_span("mine"));
    tools_buffer_add(shader, 0, 1, false);
    shader = dxil_read(shader->cx, dxil_write(shader));
    ck_assert(
        span_equal(dxbc_find(&shader->container, FOURCC('M', 'I', 'N', 'E')), string_span("mine")));
}

SHADER_TEST(a_barrier_with_unknown_operands_narrows_nothing, "needs-1.8")
{
    struct ir_function *function =
        ir_find_symbol(shader->module, "\1?NodeBarrier@@YAXXZ")->function;
    struct ir_value *barrier = ir_first_instr(function);

    ck_assert_int_eq(dxop_of(barrier), DXOP_BARRIER_BY_TYPE);
    barrier->operands[1] = ir_undef(shader->module, shader->module->i32);
    ck_assert_uint_eq(dxil_own_needs(shader, function).stages, ALL_STAGES);
    ck_assert_uint_eq(dxil_own_needs(shader, function).model, 8);
}

/* Version 1.1: one root UAV, u0 with DATA_VOLATILE, and one static sampler. */
static bytes
small_signature(uint32_t flags)
{
    bytes signature = {0};

    bytes_add_words(&signature, WORDS(2, 1, 24, 1, 48, flags, 4, 0, 36, 0, 0, 2));
    bytes_add_words(&signature, WORDS(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13));
    return signature;
}

START_TEST(serialized_root_signatures_extend_once)
{
    struct pixlog_options options = PIXLOG_DEFAULT_OPTIONS;
    struct pixlog_result once, twice;
    bytes signature = small_signature(1), expected = {0};

    bytes_add_words(&expected, WORDS(2, 3, 24, 1, 96, 1, 4, 0, 60, 4, 0, 72, 4, 0, 84));
    bytes_add_words(&expected, WORDS(0, 0, 2, 2, 9000, 0, 3, 9000, 0));
    bytes_add(&expected, signature.items + 48, 52);
    options.candidates = false;
    ck_assert_int_eq(
        pixlog_extend_root_signature(signature.items, signature.count, &options, &once), PIXLOG_OK);
    ck_assert(span_equal((struct span){once.bytes, once.size},
                         (struct span){expected.items, expected.count}));
    ck_assert_int_eq(pixlog_extend_root_signature(once.bytes, once.size, &options, &twice),
                     PIXLOG_OK);
    ck_assert(once.changed && !twice.changed && twice.size == once.size);
    pixlog_result_free(&once);
    pixlog_result_free(&twice);

    ck_assert_int_eq(pixlog_extend_root_signature(signature.items, 60, &options, &once),
                     PIXLOG_MALFORMED);
    options.space = 0xFFFFFFF0;
    ck_assert_int_eq(
        pixlog_extend_root_signature(signature.items, signature.count, &options, &once),
        PIXLOG_CONFLICT);
    store_le32(signature.items + 20, ROOT_IS_LOCAL);
    ck_assert_int_eq(
        pixlog_extend_root_signature(signature.items, signature.count, &options, &once),
        PIXLOG_BAD_OPTION);
    free(signature.items);
    free(expected.items);
}
END_TEST

/* Each failure must leave no result and no leak, and the input as it was. */
START_TEST(memory_can_run_out_anywhere)
{
    bytes shader = read_file(data_path("dxil/library.dxil")),
          original = read_file(data_path("dxil/library.dxil"));
    struct pixlog_options options = PIXLOG_DEFAULT_OPTIONS;
    struct pixlog_result result;
    enum pixlog_status status = PIXLOG_NO_MEMORY;

    options.passes |= PIXLOG_PASS_DEBUG;
    for (options.memory_limit = 1; status == PIXLOG_NO_MEMORY; options.memory_limit += 4999) {
        status = pixlog_instrument(shader.items, shader.count, &options, &result);
        require(status == PIXLOG_OK || (!result.bytes && result.message[0]), "%s", result.message);
        pixlog_result_free(&result);
    }
    ck_assert_int_eq(status, PIXLOG_OK);
    ck_assert_uint_gt(options.memory_limit, 100000);
    ck_assert_mem_eq(shader.items, original.items, shader.count);
    free(shader.items);
    free(original.items);
}
END_TEST

START_TEST(damaged_bitcode_is_refused_or_survives)
{
    bytes shader = read_file(data_path(_i ? "dxil/library.dxil" : "dxil/stages-ps-sample.dxil"));
    const struct pixlog_options options = PIXLOG_DEFAULT_OPTIONS;
    uint64_t seed = 7;
    size_t refused = 0;

    for (int i = 0; i < 1500; i++) {
        size_t at = shader.count - 1 - random_below(&seed, 1500);
        uint8_t flip = (uint8_t)(1 << random_below(&seed, 8));
        struct pixlog_result result;

        shader.items[at] ^= flip;

        enum pixlog_status status =
            pixlog_instrument(shader.items, shader.count, &options, &result);

        require(status != PIXLOG_BUG, "byte %zu: %s", at, result.message);
        refused += status != PIXLOG_OK;
        pixlog_result_free(&result);
        shader.items[at] ^= flip;
    }
    ck_assert_uint_gt(refused, 300);
    free(shader.items);
}
END_TEST

START_TEST(public_registers_are_those_of_the_logs)
{
    ck_assert_uint_eq(log_kinds[QUERIES].counter_register, PIXLOG_U_QUERY_COUNTERS);
    ck_assert_uint_eq(log_kinds[QUERIES].record_register, PIXLOG_U_QUERIES);
    ck_assert_uint_eq(log_kinds[CANDIDATES].counter_register, PIXLOG_U_CANDIDATE_COUNTERS);
    ck_assert_uint_eq(log_kinds[CANDIDATES].record_register, PIXLOG_U_CANDIDATES);
    for (enum record_kind kind = 0; kind < RECORD_KINDS; kind++)
        ck_assert_uint_le(record_size(kind), sizeof(uint32_t) * RECORD_MAX_WORDS);
}
END_TEST

static void
set_two_fields_in_one_place(struct dxil_shader *shader)
{
    struct ir_builder b = ir_at_start(shader->entries.items[0].function);
    struct record record = record_begin(&b, QUERIES);

    record_set_number(&record, FIELD_T_MAX, 1);
    record_set_number(&record, FIELD_T_HIT, 2);
}

START_TEST(fields_cannot_overlap)
{
    ck_assert_ptr_nonnull(strstr(with_shader("wrap", set_two_fields_in_one_place), "no room"));
}
END_TEST

/* Those of 0.1.0 end with the memory limit. */
START_TEST(shorter_options_keep_their_meaning)
{
    bytes shader = read_file(data_path("dxil/wrap.dxil"));
    struct pixlog_options options = PIXLOG_DEFAULT_OPTIONS;
    struct pixlog_result result;

    options.size = offsetof(struct pixlog_options, previous_stages);
    options.other_passes = UINT32_MAX;
    options.no_detail = true;
    ck_assert_int_eq(pixlog_instrument(shader.items, shader.count, &options, &result), PIXLOG_OK);
    ck_assert_ptr_nonnull(strstr(result.text, " detail=1"));
    pixlog_result_free(&result);
    options.memory_limit = 1000;
    ck_assert_int_eq(pixlog_instrument(shader.items, shader.count, &options, &result),
                     PIXLOG_NO_MEMORY);
    free(shader.items);
}
END_TEST

static enum pixlog_status
instrument_after(bytes pixel, struct pixlog_shader previous, struct pixlog_result *result)
{
    struct pixlog_options options = PIXLOG_DEFAULT_OPTIONS;

    options.previous_stages = &previous;
    options.previous_stage_count = 1;
    return pixlog_instrument(pixel.items, pixel.count, &options, result);
}

START_TEST(a_whole_shader_can_be_the_previous_stage)
{
    bytes pixel = read_file(data_path("dxil/shared_root-ps.dxil")),
          vertex = read_file(data_path("dxil/shared_root-vs.dxil"));
    struct pixlog_options options = PIXLOG_DEFAULT_OPTIONS;
    struct pixlog_result by_row, by_stage;

    ck_assert_int_eq(pixlog_instrument(pixel.items, pixel.count, &options, &by_row),
                     PIXLOG_CONFLICT);
    options.position_row = 2;
    ck_assert_int_eq(pixlog_instrument(pixel.items, pixel.count, &options, &by_row), PIXLOG_OK);
    ck_assert_int_eq(instrument_after(pixel,
                                      (struct pixlog_shader){vertex.items, vertex.count, NULL},
                                      &by_stage),
                     PIXLOG_OK);
    ck_assert(span_equal((struct span){by_row.bytes, by_row.size},
                         (struct span){by_stage.bytes, by_stage.size}));
    pixlog_result_free(&by_row);
    pixlog_result_free(&by_stage);

    instrument_after(pixel, (struct pixlog_shader){vertex.items, 100, "cut"}, &by_stage);
    ck_assert_ptr_nonnull(strstr(by_stage.message, "cut: the container is damaged"));
    free(pixel.items);
    free(vertex.items);
}
END_TEST

START_TEST(a_damaged_previous_stage_is_refused_or_survives)
{
    bytes pixel = read_file(data_path("dxil/shared_root-ps.dxil")),
          vertex = read_file(data_path("dxil/shared_root-vs.dxil"));
    struct pixlog_result outputs, result;
    size_t refused = 0;

    ck_assert_int_eq(pixlog_extract_outputs(vertex.items, vertex.count, &outputs), PIXLOG_OK);
    for (size_t at = 0; at < outputs.size; at++) {
        uint8_t *byte = (uint8_t *)outputs.bytes + at;

        *byte ^= 0x81;

        enum pixlog_status status = instrument_after(
            pixel, (struct pixlog_shader){outputs.bytes, outputs.size, NULL}, &result);

        require(status != PIXLOG_BUG, "byte %zu: %s", at, result.message);
        refused += status != PIXLOG_OK;
        pixlog_result_free(&result);
        *byte ^= 0x81;
    }
    ck_assert(refused > 50 && refused < outputs.size);
    pixlog_result_free(&outputs);
    free(pixel.items);
    free(vertex.items);
}
END_TEST

void
instr_tests(TCase *tests)
{
    tcase_add_loop_test(tests, md5_of_the_rfc, 0, 3);
    tcase_add_test(tests, two_requests_share_one_buffer);
    tcase_add_test(tests, early_depth_survives_new_flags);
    tcase_add_test(tests, unused_declarations_go);
    tcase_add_test(tests, unknown_parts_are_kept);
    tcase_add_test(tests, a_barrier_with_unknown_operands_narrows_nothing);
    tcase_add_test(tests, serialized_root_signatures_extend_once);
    tcase_add_test(tests, memory_can_run_out_anywhere);
    tcase_add_loop_test(tests, damaged_bitcode_is_refused_or_survives, 0, 2);
    tcase_add_test(tests, public_registers_are_those_of_the_logs);
    tcase_add_test(tests, fields_cannot_overlap);
    tcase_add_test(tests, shorter_options_keep_their_meaning);
    tcase_add_test(tests, a_whole_shader_can_be_the_previous_stage);
    tcase_add_test(tests, a_damaged_previous_stage_is_refused_or_survives);
}
