#include "instr/passes/annotate.h"

#include "instr/format/demangle.h"
#include "instr/ir/flow.h"
#include "instr/passes/query_state.h"
#include "instr/passes/table.h"

enum { MAX_NAMED_LEAVES = 1 << 16 };

struct variable {
    variable_leaves leaves;
    uint32_t first; /* of the registers for values that live in no alloca */
};

uint32_t
annotation_add_registers(struct annotation *annotation, uint32_t count)
{
    if (count >= NO_REGISTER - annotation->register_count)
        cx_fail(annotation->shader->cx, UNSUPPORTED, "has locals too large to number");
    annotation->register_count += count;
    return annotation->register_count - count;
}

uint32_t
annotation_register(const struct annotation *annotation, const struct ir_value *value)
{
    const struct map_entry *entry = cx_map_find(&annotation->registers, KEY_OF(value));

    return entry ? (uint32_t)entry->number : NO_REGISTER;
}

static uint32_t
give_registers(struct annotation *annotation, const struct ir_value *value, uint32_t count)
{
    uint32_t first = annotation_add_registers(annotation, count);

    cx_map_entry(annotation->shader->cx, &annotation->registers, KEY_OF(value))->number = first;
    return first;
}

/* Ray query handles */

static bool
is_handle(const struct annotation *annotation, const struct ir_value *value)
{
    return cx_map_find(&annotation->handles, KEY_OF(value));
}

/* Memory that holds a handle is marked by its root. */
static bool
spread_handle(struct annotation *annotation, struct ir_value *from, struct ir_value *to)
{
    from = pointer_root(from);
    to = pointer_root(to);
    return (query_is_allocation(from) || is_handle(annotation, from)) &&
           cx_map_entry(annotation->shader->cx, &annotation->handles, KEY_OF(to))->is_new;
}

static bool
spread_through(struct annotation *annotation, struct ir_value *instr)
{
    bool spread = query_is_allocation(instr) && spread_handle(annotation, instr, instr);

    if (instr->op == IR_STORE)
        return spread_handle(annotation, instr->operands[1], instr->operands[0]);
    for (size_t i = 0; i < instr->operand_count; i++) {
        if (instr->op == IR_PHI || instr->op == IR_SELECT || instr->op == IR_LOAD) {
            spread |= spread_handle(annotation, instr->operands[i], instr);
        } else if (instr->op == IR_RETURN) {
            spread |= spread_handle(annotation, instr->operands[i], &instr->block->function->value);
        } else if (instr->op == IR_CALL && instr->function->entry) {
            spread |= spread_handle(annotation, instr->operands[i], instr->function->arguments[i]);
            spread |= spread_handle(annotation, instr->function->arguments[i], instr->operands[i]);
        }
    }
    return (instr->op == IR_CALL && spread_handle(annotation, &instr->function->value, instr)) ||
           spread;
}

static void
find_handles(struct annotation *annotation)
{
    for (unsigned round = 0, spread = true; spread; round++) {
        if (round == IR_MAX_NESTING)
            cx_fail(annotation->shader->cx, UNSUPPORTED,
                    "passes a RayQuery through too many copies");
        spread = false;
        ir_for_functions (function, annotation->shader->module) {
            ir_for_instrs (instr, function)
                spread |= spread_through(annotation, instr);
        }
    }
}

bool
annotation_is_opaque(const struct annotation *annotation, const struct ir_value *value)
{
    const struct ir_value *source = value->op == IR_LOAD ? pointer_root(value->operands[0]) : value;

    return is_handle(annotation, value) ||
           (source->op == IR_GLOBAL && strncmp(source->name, "dx.nothing", 10) == 0);
}

/* Names */

static void
name_register(struct annotation *annotation, uint32_t reg, const struct variable_leaf *leaf)
{
    static const char *const kinds[] = {"float", "int", "uint", "bool"};
    struct context *cx = annotation->shader->cx;

    if (cx_map_entry(cx, &annotation->named, KEY_OF(reg))->is_new)
        blob_print(cx, &annotation->table, "variable %u %s%u %s\n", reg, kinds[leaf->kind],
                   leaf->bits, table_word(cx, leaf->name));
}

static struct variable *
variable_of(struct annotation *annotation, const struct ir_note *note)
{
    struct context *cx = annotation->shader->cx;
    struct map_entry *entry = cx_map_entry(cx, &annotation->variables, KEY_OF(note->variable));

    if (entry->is_new)
        entry->pointer = cx_copy(
            cx,
            &(struct variable){variable_describe(annotation->shader, note->variable), NO_REGISTER},
            1, sizeof(struct variable));
    return entry->pointer;
}

static const struct ir_type *
leaf_type(const struct ir_type *type, uint32_t leaf)
{
    while (type->kind == IR_STRUCT || type->kind == IR_ARRAY || type->kind == IR_VECTOR) {
        struct ir_type *const *member = type->kind == IR_STRUCT ? type->members : &type->element;

        while (type->kind == IR_STRUCT && leaf >= (*member)->leaves)
            leaf -= (*member++)->leaves;
        type = *member;
        leaf %= type->leaves;
    }
    return type;
}

static const struct variable_leaf *
leaf_of(struct annotation *annotation, const struct ir_note *note, const struct ir_type *type,
        uint32_t index)
{
    return variable_find(annotation->shader->module, &variable_of(annotation, note)->leaves, note,
                         index, type->leaves, leaf_type(type, index));
}

uint32_t
annotation_variable(struct annotation *annotation, const struct ir_value *note, uint32_t lane)
{
    const struct variable_leaf *leaf =
        leaf_of(annotation, note->note, note->operands[0]->type, lane);
    struct variable *variable = variable_of(annotation, note->note);

    if (!leaf)
        return NO_REGISTER;
    if (variable->first == NO_REGISTER)
        variable->first = annotation_add_registers(annotation, (uint32_t)variable->leaves.count);

    uint32_t reg = variable->first + (uint32_t)(leaf - variable->leaves.items);

    name_register(annotation, reg, leaf);
    return reg;
}

static void
name_alloca(struct annotation *annotation, const struct ir_value *note)
{
    const struct ir_value *alloca = note->operands[0];
    uint32_t first =
        alloca->op == IR_ALLOCA ? annotation_register(annotation, alloca) : NO_REGISTER;
    uint32_t count = first == NO_REGISTER ? 0 : alloca->type->element->leaves;

    for (uint32_t i = 0; i < count && count <= MAX_NAMED_LEAVES; i++) {
        const struct variable_leaf *leaf =
            leaf_of(annotation, note->note, alloca->type->element, i);

        if (leaf)
            name_register(annotation, first + i, leaf);
    }
}

/* Registers */

static void
add_memory(struct annotation *annotation, const struct ir_value *memory)
{
    const struct ir_type *type = memory->type->element;
    struct context *cx = annotation->shader->cx;
    uint32_t offset = 0;
    char name[DEMANGLED_MAX];

    blob_print(cx, &annotation->table, "memory first=%u count=%u",
               give_registers(annotation, memory, type->leaves), type->leaves);
    for (size_t i = 0; type->kind == IR_STRUCT && i < type->member_count; i++) {
        blob_print(cx, &annotation->table, i ? ",%u" : " members=%u", offset);
        offset += type->members[i]->leaves;
    }
    if (memory->op == IR_GLOBAL) {
        demangle(memory->name, strlen(memory->name), name);
        blob_print(cx, &annotation->table, " static=%s", table_word(cx, name));
    }
    blob_print(cx, &annotation->table, "\n");
}

static void
assign_registers(struct annotation *annotation, struct ir_function *function)
{
    ir_for_instrs (instr, function) {
        const struct ir_value *target =
            instr->op == IR_STORE ? pointer_root(instr->operands[0]) : instr;

        if (instr->op == IR_ALLOCA && instr->type->element->leaves)
            add_memory(annotation, instr);
        else if (type_lanes(instr->type))
            give_registers(annotation, instr, type_lanes(instr->type));
        else if (target->op == IR_GLOBAL && !target->type->count &&
                 annotation_register(annotation, target) == NO_REGISTER)
            add_memory(annotation, target);
    }
}

/* Notes */

/* A note's own location is the variable's declaration.  The assignment is the code before it. */
static const struct ir_location *
place_of_assignment(const struct ir_value *note, const struct ir_location *before)
{
    /* A phi only restates what an earlier block assigned. */
    if (!before && note->operands[0]->op == IR_PHI && note->operands[0]->block == note->block)
        return NULL;
    for (; before && note->location; before = before->inlined_at) {
        if (before->inlined_at == note->location->inlined_at)
            return before->line >= note->location->line ? before : note->location;
    }
    return note->location;
}

static bool
is_useful(struct annotation *annotation, const struct ir_value *note)
{
    const struct ir_value *value = note->operands[0];

    if (value->op == IR_UNDEF || annotation_is_opaque(annotation, value))
        return false;
    for (uint32_t lane = 0; lane < type_lanes(value->type); lane++) {
        if (leaf_of(annotation, note->note, value->type, lane))
            return true;
    }
    return false;
}

static void
settle_notes(struct annotation *annotation, struct ir_function *function)
{
    const struct ir_flow_node *flow = ir_flow(function);
    ir_values notes = {0};

    ir_for_instrs (instr, function) {
        if (instr->op == IR_NOTE)
            vec_push(annotation->shader->cx, &notes, instr);
    }
    vec_for (struct ir_value *, item, &notes) {
        struct ir_value *note = *item, *value = note->operands[0];
        bool is_instr = value->op > IR_NOTE;

        if (note->note->is_address)
            name_alloca(annotation, note);
        if (note->note->is_address || !is_useful(annotation, note) ||
            (is_instr && !ir_dominates(&flow[value->block->id], &flow[note->block->id]))) {
            ir_remove(note);
        } else if (is_instr && value->block == note->block && value->id > note->id) {
            ir_remove(note);
            ir_insert(value->block, ir_after(value).before, note);
        }
    }
}

static void
number_instrs(struct annotation *annotation, struct ir_function *function)
{
    struct annotated_function range = {function, (uint32_t)annotation->instrs.count, 0};
    const struct ir_location *latest = NULL;

    ir_for_instrs (instr, function) {
        latest = instr->previous ? latest : NULL;
        if (instr->op == IR_NOTE)
            instr->location = place_of_assignment(instr, latest);
        else if (instr->type->name && strcmp(instr->type->name, "dx.types.Handle") == 0)
            instr->location = NULL; /* It is made at the start, but has the line of its use. */
        else if (instr->location && instr->location->line)
            latest = instr->location;
        if (instr->op != IR_ALLOCA || annotation_register(annotation, instr) == NO_REGISTER)
            vec_push(annotation->shader->cx, &annotation->instrs, instr);
    }
    range.end = (uint32_t)annotation->instrs.count;
    vec_push(annotation->shader->cx, &annotation->functions, range);
}

struct annotation *
annotate(struct dxil_shader *shader)
{
    struct annotation *annotation = cx_new(shader->cx, struct annotation);

    annotation->shader = shader;
    find_handles(annotation);
    ir_for_functions (function, shader->module) {
        if (!function->entry)
            continue;
        assign_registers(annotation, function);
        settle_notes(annotation, function);
        number_instrs(annotation, function);
    }
    return annotation;
}
