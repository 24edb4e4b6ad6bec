/* The builder, the verifier and the opcode table. */
#include "instr/ir/flow.h"
#include "tests/unit/shader_support.h"

static struct ir_value *
first_of(const struct dxil_shader *shader, enum ir_op op)
{
    ir_for_instrs (instr, shader->entries.items[0].function) {
        if (instr->op == op)
            return instr;
    }
    abort();
}

/* The verifier fails if a split leaves a phi with its old predecessor. */
SHADER_TEST(branches_go_anywhere, "courtyard-release")
{
    struct ir_function *function = shader->entries.items[0].function;
    ir_values places = {0};
    uint64_t seed = 3;

    ir_for_instrs (instr, function) {
        if (instr->op != IR_PHI)
            vec_push(shader->cx, &places, instr);
    }

    if (!places.items)
        abort();

    uint32_t before = ir_number_locals(function);

    for (int i = 0; i < 200; i++) {
        struct ir_builder b = ir_before(places.items[random_below(&seed, (uint32_t)places.count)]);
        struct ir_value *condition = ir_undef(b.module, b.module->i1);
        struct ir_if outer = ir_if(&b, condition), inner = ir_if(&b, condition);

        ir_endif(&b, &inner);

        struct ir_value *value = ir_if_phi(&b, &inner, ir_u32(b.module, 1), ir_u32(b.module, 2));

        ir_else(&b, &outer);
        ir_endif(&b, &outer);
        ir_if_phi(&b, &outer, value, ir_u32(b.module, 3));
    }
    /* Each round adds five branches and two phis. */
    shader = dxil_read(shader->cx, dxil_write(shader));
    ck_assert_uint_eq(ir_number_locals(shader->entries.items[0].function), before + 200 * 7);
}

static bool
reaches_without(const struct ir_block *from, const struct ir_block *to,
                const struct ir_block *avoided, bool *seen)
{
    if (from == avoided || seen[from->id])
        return false;
    seen[from->id] = true;
    for (size_t i = 0; i < from->last->target_count; i++) {
        if (reaches_without(from->last->targets[i], to, avoided, seen))
            return true;
    }
    return from == to;
}

SHADER_TEST(dominators_are_as_defined, "courtyard-unoptimized")
{
    struct ir_function *function = shader->entries.items[0].function;
    const struct ir_flow_node *flow = ir_flow(function);

    ir_for_blocks (a, function) {
        ir_for_blocks (b, function) {
            bool seen[1024] = {0};

            require(ir_dominates(&flow[a->id], &flow[b->id]) !=
                        reaches_without(function->entry, b, a, seen),
                    "blocks %u and %u", a->id, b->id);
        }
    }
}

static int breakage;

static void
break_and_write(struct dxil_shader *shader)
{
    struct ir_value *phi = first_of(shader, IR_PHI), *sum = first_of(shader, IR_BINARY);

    switch (breakage) {
    case 0: phi->targets[0] = phi->targets[1]; break;
    case 1: sum->operands[0] = sum; break;
    case 2: sum->operands[1] = ir_undef(shader->module, shader->module->i8); break;
    case 3: ir_remove(phi->block->last); break;
    default: ir_remove(phi), ir_insert(phi->block, phi->block->last, phi);
    }
    dxil_write(shader);
}

START_TEST(the_verifier_names_the_rule)
{
    static const char *const rules[] = {"one value for each edge", "does not dominate",
                                        "types do not fit", "only terminator",
                                        "phis must come first"};

    breakage = _i;
    assert_contains(with_shader("stepping-inline", break_and_write), rules[_i]);
}
END_TEST

SHADER_TEST(constants_fold, "wrap")
{
    struct ir_builder b = ir_after(first_of(shader, IR_BINARY));
    struct ir_value *value = b.before->previous;

    ck_assert_ptr_eq(ir_binary_imm(&b, IR_ADD, ir_u32(b.module, UINT32_MAX), 3),
                     ir_u32(b.module, 2));
    ck_assert_ptr_eq(ir_binary_imm(&b, IR_OR, value, 0), value);
    ck_assert_ptr_eq(b.before->previous, value);
    ck_assert_ptr_ne(ir_binary(&b, IR_SUB, ir_zero(b.module, value->type), value), value);
}

void
ir_tests(TCase *tests)
{
    tcase_add_test(tests, branches_go_anywhere);
    tcase_add_test(tests, dominators_are_as_defined);
    tcase_add_loop_test(tests, the_verifier_names_the_rule, 0, 5);
    tcase_add_test(tests, constants_fold);
}
