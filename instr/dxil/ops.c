#include "instr/dxil/ops.h"

#define PREFIX "dx.op."
#define IS_EXPERIMENTAL UINT64_C(0x80000000)

#define ANY ALL_STAGES
#define GROUPS GROUP_STAGES
#define QUADS (GROUP_STAGES | STAGE(LIBRARY) | STAGE(PIXEL))
#define RASTER (STAGE(VERTEX) | STAGE(HULL) | STAGE(DOMAIN) | STAGE(GEOMETRY) | STAGE(PIXEL))
#define HITS (STAGE(LIBRARY) | STAGE(INTERSECTION) | STAGE(ANY_HIT) | STAGE(CLOSEST_HIT))
#define SURFACE_HITS (HITS & ~STAGE(INTERSECTION))
#define TRACERS (STAGE(LIBRARY) | STAGE(RAY_GENERATION) | STAGE(CLOSEST_HIT) | STAGE(MISS))
#define RAYS (HITS | TRACERS | STAGE(CALLABLE))
#define BRACED(...)                                                                                \
    {                                                                                              \
        __VA_ARGS__                                                                                \
    }

static const struct row {
    int opcode;
    struct dxop_needs needs;
    const char *class, *signature;
    enum ir_effect effect;
} rows[] = {
#define OP(name, opcode, needs, class, signature, effect)                                          \
    {opcode, BRACED needs, class, signature, effect},
#define NAMED(name, opcode, needs) REST(opcode, needs)
#define REST(opcode, needs) {opcode, BRACED needs, NULL, NULL, IR_WRITES},
#include "instr/dxil/ops.def"
};

const char *
dxil_stage_name(enum dxil_stage stage)
{
    static const char *const names[STAGE_COUNT] = {
        "ps",           "vs",     "gs",         "hs",   "ds",       "cs", "lib", "raygeneration",
        "intersection", "anyhit", "closesthit", "miss", "callable", "ms", "as",  "node"};

    return names[stage];
}

static const struct row *
row_of(enum dxop op)
{
    const struct row *row = rows;

    for (size_t count = COUNT_OF(rows); count > 1; count -= count / 2)
        row += row[count / 2].opcode <= op ? count / 2 : 0;
    return row;
}

struct dxop_needs
dxop_needs(enum dxop op)
{
    return row_of(op)->needs;
}

bool
dxop_is_function(const struct ir_function *function)
{
    return strncmp(function->value.name, PREFIX, strlen(PREFIX)) == 0;
}

enum dxop
dxop_of(const struct ir_value *value)
{
    if (value->op != IR_CALL || !value->operand_count || value->operands[0]->op != IR_NUMBER ||
        value->operands[0]->bits & ~(IS_EXPERIMENTAL | INT16_MAX) ||
        !dxop_is_function(value->function))
        return DXOP_NONE;

    int number = (int)(value->operands[0]->bits & INT16_MAX);

    return (enum dxop)(value->operands[0]->bits & IS_EXPERIMENTAL ? EXPERIMENTAL(number) : number);
}

struct ir_value *
dxop_argument(const struct ir_value *call, size_t index)
{
    cx_require(call->function->module->cx, index < call->operand_count, "%s has too few arguments",
               call->function->value.name);
    return call->operands[index];
}

struct ir_type *
dxop_type(struct ir_module *module, char letter)
{
    struct ir_type *i32 = module->i32, *words[] = {i32, i32, i32, module->i8};

    switch (letter) {
    case 'v': return module->void_type;
    case 'p': return module->i1;
    case 'b': return module->i8;
    case 'f': return module->f32;
    case 'B': return ir_struct_named(module, "dx.types.ResBind", words, 4);
    case 'P': return ir_struct_named(module, "dx.types.ResourceProperties", words, 2);
    case 'S': return ir_struct_named(module, "dx.types.splitdouble", words, 2);
    case 'R':
        return ir_struct_named(module, "dx.types.ResRet.i32",
                               (struct ir_type *[]){i32, i32, i32, i32, i32}, 5);
    case 'h':
    case 'H':
        words[0] = ir_type_of(module, IR_POINTER, 0, module->i8);
        return ir_struct_named(module, letter == 'h' ? "dx.types.Handle" : "dx.types.HitObject",
                               words, 1);
    default: return module->i32;
    }
}

/* Linking can add a number to a struct's name, so structs go by shape. */
static bool
fits(struct ir_module *module, char letter, const struct ir_type *type)
{
    const struct ir_type *wanted = dxop_type(module, letter);

    return letter == 'o' || letter == 'O' || type == wanted ||
           (letter == 'I' && type->kind == IR_VECTOR) ||
           (wanted->kind == IR_STRUCT && type->kind == IR_STRUCT &&
            type->member_count == wanted->member_count);
}

static bool
call_fits(struct ir_module *module, const struct ir_value *call, const char *signature)
{
    bool ok = call->operand_count == strlen(signature) && fits(module, signature[0], call->type);

    for (size_t i = 1; ok && i < call->operand_count; i++)
        ok = fits(module, signature[i], call->operands[i]->type);
    return ok;
}

void
dxop_check_calls(struct ir_module *module)
{
    ir_for_functions (function, module) {
        ir_for_instrs (instr, function) {
            const struct row *row = row_of(dxop_of(instr));

            cx_require(module->cx,
                       row->opcode != dxop_of(instr) || !row->signature ||
                           call_fits(module, instr, row->signature),
                       "%s does not have the type of operation %d", instr->function->value.name,
                       row->opcode);
        }
    }
}

static struct ir_type *
function_type(struct ir_module *module, const char *signature, struct ir_type *overload)
{
    struct ir_type *types[16] = {0};
    size_t count = strlen(signature);

    for (size_t i = 0; i < count; i++)
        types[i] = signature[i] == 'o'   ? overload
                   : signature[i] == 'O' ? ir_type_of(module, IR_POINTER, 0, overload)
                                         : dxop_type(module, signature[i]);

    struct ir_type shape = {
        .kind = IR_FUNCTION_TYPE, .element = types[0], .members = types, .member_count = count};

    types[0] = module->i32;
    return ir_type_intern(module, shape);
}

static const char *
function_name(struct context *cx, const char *class, const struct ir_type *overload)
{
    if (!overload)
        return cx_format(cx, PREFIX "%s", class);
    if (overload->name)
        return cx_format(cx, PREFIX "%s.%s", class, overload->name);
    return cx_format(cx, PREFIX "%s.%c%u", class, overload->kind == IR_FLOAT ? 'f' : 'i',
                     overload->count);
}

struct ir_value *
dxop_call(struct ir_builder *b, enum dxop op, struct ir_type *overload, struct ir_value **arguments,
          size_t count)
{
    struct ir_module *module = b->module;
    const struct row *row = row_of(op);
    const char *name = function_name(module->cx, row->class, overload);
    struct ir_type *type = function_type(module, row->signature, overload);
    struct ir_value *callee = ir_find_symbol(module, name),
                    *all[16] = {ir_u32(module, (uint32_t)op)};

    if (!callee) {
        callee = &ir_add_function(module, type)->value;
        callee->literals[IR_FUNCTION_ATTRIBUTES] = ir_attributes(module, row->effect);
        ir_name_symbol(module, callee, name);
    }
    cx_require(module->cx, callee->op == IR_FUNCTION && callee->function->type == type,
               "%s is declared with the wrong type", name);
    for (size_t i = 0; i < count; i++)
        all[i + 1] = arguments[i];
    return ir_call(b, callee->function, all, count + 1);
}
