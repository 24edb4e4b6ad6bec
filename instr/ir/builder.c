#include "instr/ir/builder.h"

enum { ALIGN_4 = 3, EXPLICIT_ALLOCA_TYPE = 1 << 6, EXPLICIT_CALL_TYPE = 1 << 15 };

#define OPERANDS(...)                                                                              \
    .operands = (struct ir_value *[]){__VA_ARGS__},                                                \
    .operand_count = COUNT_OF(((struct ir_value *[]){__VA_ARGS__}))
#define LITERALS(...)                                                                              \
    .literals = (uint64_t[]){__VA_ARGS__}, .literal_count = COUNT_OF(((uint64_t[]){__VA_ARGS__}))

struct ir_builder
ir_before(struct ir_value *instr)
{
    return (struct ir_builder){instr->block->function->module, instr};
}

struct ir_builder
ir_after(struct ir_value *instr)
{
    do
        instr = instr->next;
    while (instr->op == IR_PHI);
    return ir_before(instr);
}

struct ir_builder
ir_at_start(struct ir_function *function)
{
    struct ir_value *instr = function->entry->first;

    while (instr->op == IR_ALLOCA)
        instr = instr->next;
    return ir_before(instr);
}

static struct ir_value *
make_instr(struct ir_module *module, struct ir_value shape)
{
    struct context *cx = module->cx;

    shape.type = shape.type ? shape.type : ir_result_type(module, &shape);
    shape.operands = cx_copy(cx, shape.operands, shape.operand_count, sizeof *shape.operands);
    shape.literals = cx_copy(cx, shape.literals, shape.literal_count, sizeof *shape.literals);
    shape.targets = cx_copy(cx, shape.targets, shape.target_count, sizeof *shape.targets);
    return cx_copy(cx, &shape, 1, sizeof shape);
}

struct ir_value *
ir_emit(struct ir_builder *b, struct ir_value shape)
{
    struct ir_value *instr = make_instr(b->module, shape);

    ir_insert(b->before->block, b->before, instr);
    return instr;
}

static bool
fold(enum ir_binary op, uint64_t left, uint64_t right, uint64_t *result)
{
    switch (op) {
    case IR_ADD: *result = left + right; return true;
    case IR_SUB: *result = left - right; return true;
    case IR_MUL: *result = left * right; return true;
    case IR_SHL: *result = left << (right & 63); return true;
    case IR_LSHR: *result = left >> (right & 63); return true;
    case IR_AND: *result = left & right; return true;
    case IR_OR: *result = left | right; return true;
    case IR_XOR: *result = left ^ right; return true;
    default: return false;
    }
}

static bool
is_neutral(enum ir_binary op, const struct ir_value *value)
{
    if (value->op != IR_NUMBER)
        return false;
    if (op == IR_AND)
        return value->bits == UINT64_MAX >> (64 - value->type->count);
    return op != IR_UREM && op != IR_REM && value->bits == (op >= IR_MUL && op <= IR_DIV);
}

struct ir_value *
ir_binary(struct ir_builder *b, enum ir_binary op, struct ir_value *left, struct ir_value *right)
{
    bool commutes = op == IR_ADD || op == IR_MUL || op >= IR_AND;
    uint64_t folded;

    if (left->type->kind == IR_INTEGER) {
        if (left->op == IR_NUMBER && right->op == IR_NUMBER &&
            fold(op, left->bits, right->bits, &folded))
            return ir_number(b->module, left->type, folded);
        if (is_neutral(op, right))
            return left;
        if (commutes && is_neutral(op, left))
            return right;
    }
    return ir_emit(b, (struct ir_value){.op = IR_BINARY, OPERANDS(left, right), LITERALS(op)});
}

static struct ir_value *
number_like(struct ir_builder *b, const struct ir_value *model, uint64_t bits)
{
    cx_require(b->module->cx, ir_is_scalar(model->type), "an operand is not a number");
    return ir_number(b->module, model->type, bits);
}

struct ir_value *
ir_binary_imm(struct ir_builder *b, enum ir_binary op, struct ir_value *left, uint64_t right)
{
    return ir_binary(b, op, left, number_like(b, left, right));
}

struct ir_value *
ir_compare(struct ir_builder *b, enum ir_predicate predicate, struct ir_value *left,
           struct ir_value *right)
{
    uint64_t x = left->bits, y = right->bits;
    const bool folded[] = {x == y, x != y, x > y, x >= y, x < y, x <= y};

    if (left->op == IR_NUMBER && right->op == IR_NUMBER && predicate >= IR_EQ)
        return ir_number(b->module, b->module->i1, folded[predicate - IR_EQ]);
    return ir_emit(b,
                   (struct ir_value){.op = IR_COMPARE, OPERANDS(left, right), LITERALS(predicate)});
}

struct ir_value *
ir_compare_imm(struct ir_builder *b, enum ir_predicate predicate, struct ir_value *left,
               uint64_t right)
{
    return ir_compare(b, predicate, left, number_like(b, left, right));
}

struct ir_value *
ir_cast(struct ir_builder *b, enum ir_cast op, struct ir_value *value, struct ir_type *type)
{
    if (value->type == type)
        return value;
    if (value->op == IR_NUMBER && (op == IR_TRUNC || op == IR_ZEXT || op == IR_BITCAST))
        return ir_number(b->module, type, value->bits);
    return ir_emit(b,
                   (struct ir_value){.op = IR_CAST, .type = type, OPERANDS(value), LITERALS(op)});
}

struct ir_value *
ir_select(struct ir_builder *b, struct ir_value *condition, struct ir_value *if_true,
          struct ir_value *if_false)
{
    if (condition->op == IR_NUMBER || if_true == if_false)
        return condition->bits ? if_true : if_false;
    return ir_emit(b, (struct ir_value){.op = IR_SELECT, OPERANDS(if_true, if_false, condition)});
}

struct ir_value *
ir_call(struct ir_builder *b, struct ir_function *callee, struct ir_value **arguments, size_t count)
{
    uint64_t convention = callee->value.literals[IR_FUNCTION_CONVENTION] << 1 | EXPLICIT_CALL_TYPE;

    return ir_emit(b, (struct ir_value){.op = IR_CALL,
                                        .type = callee->type->element,
                                        .function = callee,
                                        .operands = arguments,
                                        .operand_count = count,
                                        LITERALS(0, convention)});
}

struct ir_value *
ir_alloca(struct ir_function *function, struct ir_type *type)
{
    struct ir_builder b = ir_before(function->entry->first);
    struct ir_value *one = ir_u32(b.module, 1);

    return ir_emit(&b, (struct ir_value){.op = IR_ALLOCA,
                                         .type = ir_type_of(b.module, IR_POINTER, 0, type),
                                         OPERANDS(one),
                                         LITERALS(ALIGN_4 | EXPLICIT_ALLOCA_TYPE)});
}

struct ir_value *
ir_element(struct ir_builder *b, struct ir_value *array, struct ir_value *index)
{
    struct ir_value *zero = ir_u32(b->module, 0);

    return ir_emit(b,
                   (struct ir_value){.op = IR_GEP, OPERANDS(array, zero, index), LITERALS(true)});
}

struct ir_value *
ir_load(struct ir_builder *b, struct ir_value *pointer)
{
    return ir_emit(b,
                   (struct ir_value){.op = IR_LOAD, OPERANDS(pointer), LITERALS(ALIGN_4, false)});
}

void
ir_store(struct ir_builder *b, struct ir_value *pointer, struct ir_value *value)
{
    ir_emit(b,
            (struct ir_value){.op = IR_STORE, OPERANDS(pointer, value), LITERALS(ALIGN_4, false)});
}

struct ir_value *
ir_gep_leaf(struct ir_builder *b, const struct ir_value *gep, struct ir_value *base_leaf)
{
    const struct ir_type *type = gep->operands[0]->type;
    struct ir_value *leaf = base_leaf;

    for (size_t i = 1; i < gep->operand_count; i++) {
        struct ir_value *index = gep->operands[i];

        if (type->kind == IR_STRUCT) {
            leaf = ir_binary_imm(b, IR_ADD, leaf, ir_leaf_offset(type, index->bits));
            type = type->members[index->bits];
            continue;
        }
        type = type->element;
        index = ir_cast(b, index->type->count > 32 ? IR_TRUNC : IR_ZEXT, index, b->module->i32);
        leaf = ir_binary(b, IR_ADD, leaf, ir_binary_imm(b, IR_MUL, index, type->leaves));
    }
    return leaf;
}

static struct ir_value *
add_jump(struct ir_block *from, struct ir_block *to)
{
    struct ir_value *jump =
        make_instr(from->function->module,
                   (struct ir_value){.op = IR_BRANCH, .targets = &to, .target_count = 1});

    ir_insert(from, NULL, jump);
    return jump;
}

static void
rename_predecessor(struct ir_block *block, const struct ir_block *old, struct ir_block *renamed)
{
    for (struct ir_value *phi = block->first; phi && phi->op == IR_PHI; phi = phi->next) {
        for (size_t i = 0; i < phi->target_count; i++)
            phi->targets[i] = phi->targets[i] == old ? renamed : phi->targets[i];
    }
}

struct ir_value *
ir_split_before(struct ir_value *instr)
{
    struct ir_block *head = instr->block, *tail = ir_add_block(head->function, head);

    tail->first = instr;
    tail->last = head->last;
    head->last = instr->previous;
    *(head->last ? &head->last->next : &head->first) = NULL;
    instr->previous = NULL;
    for (struct ir_value *moved = instr; moved; moved = moved->next)
        moved->block = tail;
    for (size_t i = 0; i < tail->last->target_count; i++)
        rename_predecessor(tail->last->targets[i], head, tail);
    return add_jump(head, tail);
}

/* An alloca outside the entry block would allocate anew each time that it ran. */
static void
hoist_allocas(struct ir_value *from)
{
    struct ir_block *block = from->block;

    for (struct ir_value *instr = from, *next; instr && block == block->function->entry;
         instr = next) {
        next = instr->next;
        if (instr->op == IR_ALLOCA) {
            ir_remove(instr);
            ir_insert(block, block->first, instr);
        }
    }
}

struct ir_if
ir_if(struct ir_builder *b, struct ir_value *condition)
{
    while (b->before->op == IR_ALLOCA)
        b->before = b->before->next;
    hoist_allocas(b->before);

    struct ir_if branch = {.resume = b->before, .branch = ir_split_before(b->before)};
    struct ir_block *head = branch.branch->block, *join = branch.resume->block;
    struct ir_block *targets[] = {ir_add_block(head->function, head), join};

    branch.branch->operands = cx_copy(b->module->cx, &condition, 1, sizeof condition);
    branch.branch->operand_count = 1;
    branch.branch->targets = cx_copy(b->module->cx, targets, 2, sizeof *targets);
    branch.branch->target_count = 2;
    branch.else_exit = branch.branch;
    b->before = branch.then_exit = add_jump(targets[0], join);
    return branch;
}

void
ir_else(struct ir_builder *b, struct ir_if *branch)
{
    struct ir_block *then_end = branch->then_exit->block;
    struct ir_block *otherwise = ir_add_block(then_end->function, then_end);

    branch->branch->targets[1] = otherwise;
    b->before = branch->else_exit = add_jump(otherwise, branch->then_exit->targets[0]);
}

void
ir_endif(struct ir_builder *b, const struct ir_if *branch)
{
    b->before = branch->resume;
}

struct ir_value *
ir_if_phi(struct ir_builder *b, const struct ir_if *branch, struct ir_value *from_then,
          struct ir_value *from_else)
{
    struct ir_block *sources[] = {branch->then_exit->block, branch->else_exit->block};
    struct ir_builder top = {b->module, branch->then_exit->targets[0]->first};

    return ir_emit(&top, (struct ir_value){.op = IR_PHI,
                                           .type = from_then->type,
                                           OPERANDS(from_then, from_else),
                                           .targets = sources,
                                           .target_count = 2});
}
