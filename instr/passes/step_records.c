#include "instr/passes/step_records.h"

struct planner {
    struct context *cx;
    struct annotation *annotation;
    uint32_t number;
    struct step_record record; /* of this instruction alone */
    blob entries;
};

/* Where a value is copied to. */
struct target {
    uint32_t first, offset, count;
    struct ir_value *pointer; /* if the offset is only known when it runs */
};

static char
type_letter(const struct ir_type *type)
{
    type = type->kind == IR_VECTOR ? type->element : type;
    if (type->kind == IR_FLOAT)
        return type->count == 64 ? STEP_DOUBLE : STEP_FLOAT;
    return type->count == 64 ? STEP_INT_64 : STEP_INT_32;
}

static void
add_value(struct planner *planner, struct ir_value *value, uint32_t lane, uint32_t bytes)
{
    vec_push(planner->cx, &planner->record.values, (struct step_value){value, lane});
    planner->record.bytes += bytes;
}

static void
add_assignment(struct planner *planner, struct ir_value *value, uint32_t lane, uint32_t reg)
{
    char type = type_letter(value->type);

    blob_print(planner->cx, &planner->entries, "%u,%c,%u,a;", planner->number, type, reg);
    add_value(planner, value, lane, step_value_bytes(type));
}

static void
add_copy(struct planner *planner, struct ir_value *value, uint32_t lane, struct target target)
{
    struct ir_value *element =
        ir_constant_element(planner->annotation->shader->module, value, lane);
    struct ir_value *known = element ? element : value;
    uint32_t source = annotation_register(planner->annotation, value);

    /* A half goes through the stream, since the table's bits would not say that it is one. */
    bool constant =
        known->op == IR_NUMBER && (known->type->kind != IR_FLOAT || known->type->count != 16);

    if (known->op == IR_UNDEF)
        return;
    if (constant) {
        source = 0;
    } else if (source == NO_REGISTER) {
        source = annotation_add_registers(planner->annotation, 1);
        add_assignment(planner, known, lane, source);
    } else {
        source += lane;
    }
    blob_print(planner->cx, &planner->entries,
               target.pointer ? "%u,%c,%u,d,%u-%u" : "%u,%c,%u,s,%u+%u", planner->number,
               type_letter(value->type), source, target.first,
               target.pointer ? target.count : target.offset);
    blob_print(planner->cx, &planner->entries, constant ? ",%llu;" : ";",
               (unsigned long long)known->bits);
    if (target.pointer)
        add_value(planner, target.pointer, lane, 4);
}

static bool
has_constant_place(const struct ir_value *pointer)
{
    for (; ir_is_gep(pointer); pointer = pointer->operands[0]) {
        for (size_t i = 1; i < pointer->operand_count; i++) {
            if (pointer->operands[i]->op != IR_NUMBER)
                return false;
        }
    }
    return true;
}

static void
add_store(struct planner *planner, struct ir_value *store)
{
    struct ir_value *pointer = store->operands[0], *value = store->operands[1],
                    *root = pointer_root(pointer);
    struct target target = {annotation_register(planner->annotation, root), 0,
                            root->type->element->leaves, pointer};
    struct ir_builder folder = ir_before(store);

    if (target.first == NO_REGISTER || annotation_is_opaque(planner->annotation, value))
        return;
    if (has_constant_place(pointer)) {
        target.offset = (uint32_t)step_leaf(&folder, pointer)->bits;
        target.pointer = NULL;
    }
    for (uint32_t lane = 0; lane < type_lanes(value->type) && target.offset < target.count;
         lane++, target.offset += !target.pointer)
        add_copy(planner, value, lane, target);
}

struct ir_value *
step_leaf(struct ir_builder *b, struct ir_value *pointer)
{
    struct ir_value *leaf = ir_u32(b->module, 0);

    for (; ir_is_gep(pointer); pointer = pointer->operands[0])
        leaf = ir_gep_leaf(b, pointer, leaf);
    return leaf;
}

static void
plan_instr(struct planner *planner, struct ir_value *instr)
{
    struct annotation *annotation = planner->annotation;

    planner->entries.count = planner->record.values.count = planner->record.bytes = 0;
    for (uint32_t lane = 0; instr->op == IR_NOTE && lane < type_lanes(instr->operands[0]->type);
         lane++) {
        struct target target = {.first = annotation_variable(annotation, instr, lane)};

        if (target.first != NO_REGISTER)
            add_copy(planner, instr->operands[0], lane, target);
    }
    if (instr->op == IR_STORE)
        add_store(planner, instr);
    for (uint32_t lane = 0;
         lane < type_lanes(instr->type) && !annotation_is_opaque(annotation, instr); lane++)
        add_assignment(planner, instr, lane, annotation_register(annotation, instr) + lane);
    if (!planner->entries.count)
        blob_print(planner->cx, &planner->entries,
                   instr->op == IR_RETURN ? "%u,r,0,r;" : "%u,v,0,v;", planner->number);
}

/* After these, the invocation may write nothing more, or another shader may run first. */
static bool
may_not_return(const struct ir_value *instr)
{
    enum { DISCARD = 82, IGNORE_HIT = 155, CALL_SHADER = 159 };
    int op = dxop_of(instr);

    return instr->op == IR_CALL &&
           (op == DXOP_NONE || op == DISCARD || (op >= IGNORE_HIT && op <= CALL_SHADER));
}

static struct ir_value *
past_phis(struct ir_value *instr)
{
    return instr->op == IR_PHI ? ir_after(instr).before : instr;
}

step_records
step_records_plan(struct annotation *annotation, const struct annotated_function *range,
                  uint32_t max_bytes, blob *table)
{
    struct context *cx = annotation->shader->cx;
    struct planner planner = {.cx = cx, .annotation = annotation};
    struct step_record *open = NULL;
    step_records records = {0};

    for (planner.number = range->first; planner.number < range->end; planner.number++) {
        struct ir_value *instr = annotation->instrs.items[planner.number];

        if (instr->op == IR_UNREACHABLE && !open)
            continue;
        plan_instr(&planner, instr);
        if (STEP_HEADER_BYTES + planner.record.bytes > max_bytes)
            cx_fail(cx, BAD_OPTION, "one of its instructions needs a larger buffer size");
        if (open && (open->bytes + planner.record.bytes > max_bytes ||
                     (may_not_return(instr) && planner.record.bytes))) {
            open->before = past_phis(instr);
            open = NULL;
        }
        if (!open) {
            blob_print(cx, table, records.count ? "\nBlock#%u:" : "Block#%u:", planner.number);
            vec_push(cx, &records,
                     (struct step_record){.first = planner.number, .bytes = STEP_HEADER_BYTES});
            open = &records.items[records.count - 1];
        }
        blob_print(cx, table, "%s", blob_string(&planner.entries));
        open->bytes += planner.record.bytes;
        vec_for (const struct step_value, value, &planner.record.values)
            vec_push(cx, &open->values, *value);
        if (ir_is_terminator(instr) || (may_not_return(instr) && !planner.record.bytes)) {
            open->before = instr;
            open = NULL;
        }
    }
    blob_print(cx, table, "\n");
    return records;
}
