#include "instr/passes/annotate.h"

#include "instr/format/demangle.h"
#include "instr/passes/notes.h"
#include "instr/passes/query_state.h"
#include "instr/passes/table.h"

enum { MAX_NAMED_LEAVES = 1 << 16 };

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

static const variable_leaves *
leaves_of(struct annotation *annotation, const struct ir_md *variable)
{
    struct context *cx = annotation->shader->cx;
    struct map_entry *entry = cx_map_entry(cx, &annotation->variables, KEY_OF(variable));

    if (entry->is_new) {
        variable_leaves leaves = variable_describe(annotation->shader, variable);

        entry->pointer = cx_copy(cx, &leaves, 1, sizeof leaves);
    }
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
    return variable_find(annotation->shader->module, leaves_of(annotation, note->variable), note,
                         index, type->leaves, leaf_type(type, index));
}

uint32_t
annotation_variable(struct annotation *annotation, const struct ir_value *note, uint32_t lane)
{
    const struct variable_leaf *leaf =
        leaf_of(annotation, note->note, note->operands[0]->type, lane);
    const void *const key[] = {leaf, note->note->call};

    if (!leaf)
        return NO_REGISTER;

    struct map_entry *entry =
        cx_map_entry(annotation->shader->cx, &annotation->variable_registers, KEY_OF(key));

    if (entry->is_new)
        entry->number = annotation_add_registers(annotation, 1);
    name_register(annotation, (uint32_t)entry->number, leaf);
    return (uint32_t)entry->number;
}

static void
name_memory(struct annotation *annotation, const struct ir_value *memory,
            const struct ir_note *note)
{
    uint32_t first = annotation_register(annotation, memory);
    uint32_t count = first == NO_REGISTER ? 0 : memory->type->element->leaves;

    for (uint32_t i = 0; i < count && count <= MAX_NAMED_LEAVES; i++) {
        const struct variable_leaf *leaf = leaf_of(annotation, note, memory->type->element, i);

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

    const struct map_entry *described =
        memory->op == IR_GLOBAL ? cx_map_find(&annotation->statics, string_span(memory->name))
                                : NULL;

    if (described && described->pointer &&
        leaves_of(annotation, described->pointer)->count == type->leaves)
        name_memory(annotation, memory, &(struct ir_note){.variable = described->pointer});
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
sift_notes(struct annotation *annotation, struct ir_function *function)
{
    ir_for_instrs (instr, function) {
        /* A handle is made at the start, but has the line of its use. */
        if (instr->type->name && strcmp(instr->type->name, "dx.types.Handle") == 0)
            instr->location = NULL;
        if (instr->op != IR_NOTE)
            continue;
        if (instr->note->is_address && instr->operands[0]->op == IR_ALLOCA)
            name_memory(annotation, instr->operands[0], instr->note);
        if (instr->note->is_address || !is_useful(annotation, instr))
            ir_remove(instr);
    }
}

static void
number_instrs(struct annotation *annotation, struct ir_function *function)
{
    struct annotated_function range = {function, (uint32_t)annotation->instrs.count, 0};

    ir_for_instrs (instr, function) {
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
    variable_list_statics(shader, &annotation->statics);
    find_handles(annotation);
    ir_for_functions (function, shader->module) {
        if (!function->entry)
            continue;
        assign_registers(annotation, function);
        sift_notes(annotation, function);
        notes_settle(shader, function);
        number_instrs(annotation, function);
    }
    return annotation;
}
