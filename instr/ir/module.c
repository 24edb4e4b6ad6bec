#include "instr/ir/ir.h"

struct ir_module *
ir_module_create(struct context *cx)
{
    struct ir_module *module = cx_new(cx, struct ir_module);

    module->cx = cx;
    module->triple = module->layout = "";
    module->void_type = ir_type_of(module, IR_VOID, 0, NULL);
    module->i1 = ir_type_of(module, IR_INTEGER, 1, NULL);
    module->i8 = ir_type_of(module, IR_INTEGER, 8, NULL);
    module->i32 = ir_type_of(module, IR_INTEGER, 32, NULL);
    module->i64 = ir_type_of(module, IR_INTEGER, 64, NULL);
    module->f32 = ir_type_of(module, IR_FLOAT, 32, NULL);
    return module;
}

struct ir_value *
ir_constant(struct ir_module *module, struct ir_value shape)
{
    struct context *cx = module->cx;
    const uint64_t head[] = {shape.op, (uintptr_t)shape.type, shape.bits, shape.operand_count};

    module->key.count = 0;
    blob_add(cx, &module->key, KEY_OF(head));
    for (size_t i = 0; i < shape.operand_count; i++)
        blob_add(cx, &module->key, KEY_OF(shape.operands[i]));
    for (size_t i = 0; i < shape.literal_count; i++)
        blob_add(cx, &module->key, KEY_OF(shape.literals[i]));

    struct map_entry *entry = cx_map_entry(cx, &module->constants, blob_span(&module->key));

    if (entry->is_new) {
        shape.operands = cx_copy(cx, shape.operands, shape.operand_count, sizeof *shape.operands);
        shape.literals = cx_copy(cx, shape.literals, shape.literal_count, sizeof *shape.literals);
        entry->pointer = cx_copy(cx, &shape, 1, sizeof shape);
    }
    return entry->pointer;
}

struct ir_value *
ir_number(struct ir_module *module, struct ir_type *type, uint64_t bits)
{
    bits &= UINT64_MAX >> (64 - type->count);
    return ir_constant(module, (struct ir_value){.op = IR_NUMBER, .type = type, .bits = bits});
}

struct ir_value *
ir_u32(struct ir_module *module, uint32_t value)
{
    return ir_number(module, module->i32, value);
}

struct ir_value *
ir_zero(struct ir_module *module, struct ir_type *type)
{
    return ir_constant(
        module, (struct ir_value){.op = ir_is_scalar(type) ? IR_NUMBER : IR_ZERO, .type = type});
}

struct ir_value *
ir_undef(struct ir_module *module, struct ir_type *type)
{
    return ir_constant(module, (struct ir_value){.op = IR_UNDEF, .type = type});
}

struct ir_value *
ir_find_symbol(const struct ir_module *module, const char *name)
{
    const struct map_entry *entry = cx_map_find(&module->symbols, string_span(name));

    return entry ? entry->pointer : NULL;
}

struct ir_value *
ir_constant_element(struct ir_module *module, const struct ir_value *value, uint32_t index)
{
    if ((value->type->kind != IR_VECTOR && value->type->kind != IR_ARRAY) ||
        index >= value->type->count)
        return NULL;
    switch (value->op) {
    case IR_ZERO: return ir_zero(module, value->type->element);
    case IR_UNDEF: return ir_undef(module, value->type->element);
    case IR_AGGREGATE: return value->operands[index];
    case IR_DATA: return ir_number(module, value->type->element, value->literals[index]);
    default: return NULL;
    }
}

void
ir_name_symbol(struct ir_module *module, struct ir_value *symbol, const char *name)
{
    symbol->name = name;
    for (size_t suffix = module->symbols.count; ir_find_symbol(module, symbol->name); suffix++)
        symbol->name = cx_format(module->cx, "%s.%u", name, (unsigned)suffix);
    cx_map_entry(module->cx, &module->symbols, string_span(symbol->name))->pointer = symbol;
}

struct ir_value *
ir_add_global(struct ir_module *module, const char *name, struct ir_type *type, bool defined)
{
    enum { ALIGN_4 = 3 };
    const uint64_t literals[] = {!defined, defined ? IR_INTERNAL : IR_EXTERNAL, ALIGN_4, 0};
    struct ir_value *global = cx_new(module->cx, struct ir_value);

    *global = (struct ir_value){
        .op = IR_GLOBAL,
        .type = ir_type_of(module, IR_POINTER, 0, type),
        .operands = cx_array(module->cx, struct ir_value *, 1),
        .operand_count = defined,
        .literals = cx_copy(module->cx, literals, COUNT_OF(literals), sizeof *literals),
        .literal_count = COUNT_OF(literals),
    };
    if (defined)
        global->operands[0] = ir_zero(module, type);
    ir_name_symbol(module, global, name);
    vec_push(module->cx, &module->globals, global);
    return global;
}

struct ir_function *
ir_add_function(struct ir_module *module, struct ir_type *type)
{
    enum { LITERALS = 13 };
    struct ir_function *function = cx_new(module->cx, struct ir_function);

    function->type = type;
    function->module = module;
    function->value = (struct ir_value){
        .op = IR_FUNCTION,
        .type = ir_type_of(module, IR_POINTER, 0, type),
        .name = "",
        .literals = cx_array(module->cx, uint64_t, LITERALS),
        .literal_count = LITERALS,
        .function = function,
    };
    *(module->functions ? &module->last_function->next : &module->functions) = function;
    module->last_function = function;
    return function;
}

uint32_t
ir_index_functions(struct ir_module *module)
{
    uint32_t count = 0;

    ir_for_functions (function, module)
        function->index = count++;
    return count;
}

void
ir_keep_functions(struct ir_module *module, const bool *keep)
{
    module->last_function = NULL;
    for (struct ir_function **link = &module->functions; *link;) {
        struct ir_function *function = *link;

        if (keep[function->index]) {
            module->last_function = function;
            link = &function->next;
        } else {
            cx_map_entry(module->cx, &module->symbols, string_span(function->value.name))->pointer =
                NULL;
            *link = function->next;
        }
    }
}

static bool
record_is(struct ir_record record, size_t from, const uint64_t *fields, size_t count)
{
    return record.count == count &&
           memcmp(record.fields + from, fields + from, (count - from) * sizeof *fields) == 0;
}

uint64_t
ir_attributes(struct ir_module *module, enum ir_effect effect)
{
    enum { NO_UNWIND = 18 };
    struct context *cx = module->cx;
    uint64_t group[] = {0, UINT32_MAX, 0, NO_UNWIND, 0, effect}, unused = 1;
    size_t count = effect == IR_WRITES ? 4 : 6;

    vec_for (const struct ir_record, known, &module->attribute_groups) {
        group[0] = record_is(*known, 1, group, count) ? known->fields[0] : group[0];
        unused = known->fields[0] >= unused ? known->fields[0] + 1 : unused;
    }
    if (!group[0]) {
        group[0] = unused;
        vec_push(cx, &module->attribute_groups,
                 (struct ir_record){cx_copy(cx, group, count, sizeof *group), count});
    }
    for (size_t i = 0; i < module->attribute_lists.count; i++) {
        if (record_is(module->attribute_lists.items[i], 0, group, 1))
            return i + 1;
    }
    vec_push(cx, &module->attribute_lists,
             (struct ir_record){cx_copy(cx, group, 1, sizeof *group), 1});
    return module->attribute_lists.count;
}

struct ir_block *
ir_add_block(struct ir_function *function, struct ir_block *after)
{
    struct ir_block *block = cx_new(function->module->cx, struct ir_block);
    struct ir_block **link = after ? &after->next : &function->entry;

    block->function = function;
    block->next = *link;
    *link = block;
    return block;
}

void
ir_insert(struct ir_block *block, struct ir_value *before, struct ir_value *instr)
{
    instr->block = block;
    instr->next = before;
    instr->previous = before ? before->previous : block->last;
    *(instr->previous ? &instr->previous->next : &block->first) = instr;
    *(before ? &before->previous : &block->last) = instr;
}

void
ir_remove(struct ir_value *instr)
{
    *(instr->previous ? &instr->previous->next : &instr->block->first) = instr->next;
    *(instr->next ? &instr->next->previous : &instr->block->last) = instr->previous;
}

uint32_t
ir_number_locals(struct ir_function *function)
{
    uint32_t blocks = 0, values = 0;

    ir_for_blocks (block, function)
        block->id = blocks++;
    for (; function->entry && values < function->type->member_count; values++)
        function->arguments[values]->id = values;
    ir_for_instrs (instr, function)
        instr->id = values++;
    return values;
}
