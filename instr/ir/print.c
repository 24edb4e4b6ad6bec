/* Text for people, close to LLVM's. */
#include "instr/ir/ir.h"

struct printer {
    struct ir_module *module;
    blob *out;
    VEC(const struct ir_md *) nodes; /* given a number, and yet to be printed */
    struct map node_numbers;
};

#define print(printer, ...) blob_print((printer)->module->cx, (printer)->out, __VA_ARGS__)

static const char *const mnemonics[IR_OP_COUNT] = {
    [IR_NOTE] = "note",
    [IR_CONSTANT_GEP] = "getelementptr",
#define OP(name, mnemonic, code, layout) [IR_##name] = mnemonic,
#include "instr/ir/ops.def"
#undef OP
};

static void
print_text(struct printer *printer, const char *before, struct span text, const char *after)
{
    print(printer, "%s", before);
    for (size_t i = 0; i < text.size; i++) {
        uint8_t c = text.bytes[i];

        print(printer, c < ' ' || c > '~' || c == '"' || c == '\\' ? "\\%02X" : "%c", c);
    }
    print(printer, "%s", after);
}

static void
print_type(struct printer *printer, const struct ir_type *type)
{
    if (type->name) {
        print_text(printer, "%", string_span(type->name), "");
    } else if (type->kind == IR_INTEGER) {
        print(printer, "i%u", type->count);
    } else if (type->kind == IR_FLOAT) {
        print(printer, "%s", type->count == 16 ? "half" : type->count == 32 ? "float" : "double");
    } else if (type->kind == IR_POINTER) {
        print_type(printer, type->element);
        print(printer, type->count ? " addrspace(%u)*" : "*", type->count);
    } else if (type->kind == IR_ARRAY || type->kind == IR_VECTOR) {
        print(printer, "%c%u x ", type->kind == IR_ARRAY ? '[' : '<', type->count);
        print_type(printer, type->element);
        print(printer, "%c", type->kind == IR_ARRAY ? ']' : '>');
    } else if (type->kind == IR_STRUCT || type->kind == IR_FUNCTION_TYPE) {
        if (type->element)
            print_type(printer, type->element);
        print(printer, "%s", type->element ? " (" : "{");
        for (size_t i = 0; i < type->member_count; i++) {
            print(printer, "%s", i ? ", " : "");
            print_type(printer, type->members[i]);
        }
        print(printer, "%s", type->element ? ")" : "}");
    } else {
        print(printer, "%s",
              type->kind == IR_VOID    ? "void"
              : type->kind == IR_LABEL ? "label"
                                       : "metadata");
    }
}

static const char *
mnemonic_of(const struct ir_value *value)
{
    static const char *const integer[] = {"add", "sub",  "mul",  "udiv", "sdiv", "urem", "srem",
                                          "shl", "lshr", "ashr", "and",  "or",   "xor"};
    static const char *const real[] = {"fadd", "fsub", "fmul", "?", "fdiv", "?", "frem"};
    static const char *const casts[] = {"trunc",    "zext",    "sext",         "fptoui", "fptosi",
                                        "uitofp",   "sitofp",  "fptrunc",      "fpext",  "ptrtoint",
                                        "inttoptr", "bitcast", "addrspacecast"};
    static const char *const integer_tests[] = {"icmp eq",  "icmp ne",  "icmp ugt", "icmp uge",
                                                "icmp ult", "icmp ule", "icmp sgt", "icmp sge",
                                                "icmp slt", "icmp sle"};
    static const char *const real_tests[] = {"fcmp false", "fcmp oeq", "fcmp ogt", "fcmp oge",
                                             "fcmp olt",   "fcmp ole", "fcmp one", "fcmp ord",
                                             "fcmp uno",   "fcmp ueq", "fcmp ugt", "fcmp uge",
                                             "fcmp ult",   "fcmp ule", "fcmp une", "fcmp true"};
    uint64_t code = value->literal_count ? value->literals[0] : UINT64_MAX;
    const struct ir_type *scalar =
        value->type->kind == IR_VECTOR ? value->type->element : value->type;

#define PICK(names, index) ((index) < COUNT_OF(names) ? (names)[index] : "?")
    switch (value->op) {
    case IR_BINARY: return scalar->kind == IR_FLOAT ? PICK(real, code) : PICK(integer, code);
    case IR_CAST:
    case IR_CONSTANT_CAST: return PICK(casts, code);
    case IR_COMPARE:
        return code < IR_EQ ? PICK(real_tests, code) : PICK(integer_tests, code - IR_EQ);
    default: return mnemonics[value->op];
    }
#undef PICK
}

static void
print_number(struct printer *printer, const struct ir_type *type, uint64_t bits)
{
    uint64_t sign = UINT64_C(1) << ((type->count - 1) & 63);
    double wide;

    memcpy(&wide, &bits, sizeof wide);
    if (type->kind == IR_INTEGER)
        print(printer, "%lld", (long long)(type->count == 1 ? bits : (bits ^ sign) - sign));
    else if (type->count == 16)
        print(printer, "0xH%04X", (unsigned)bits);
    else if (type->count == 32)
        print(printer, "%.9g", (double)float_from_bits((uint32_t)bits));
    else
        print(printer, "%.17g", wide);
}

static void print_operands(struct printer *printer, const struct ir_value *value);

static void
print_value(struct printer *printer, const struct ir_value *value)
{
    if (value->op == IR_NUMBER) {
        print_number(printer, value->type, value->bits);
    } else if (value->op == IR_GLOBAL || value->op == IR_FUNCTION) {
        print_text(printer, "@", string_span(value->name), "");
    } else if (value->op == IR_ZERO || value->op == IR_UNDEF) {
        print(printer, "%s", value->op == IR_ZERO ? "zeroinitializer" : "undef");
    } else if (value->op == IR_DATA) {
        for (size_t i = 0; i < value->literal_count; i++) {
            print(printer, "%s", i ? ", " : "[");
            print_number(printer, value->type->element, value->literals[i]);
        }
        print(printer, "]");
    } else if (ir_is_constant(value)) {
        print(printer, "%s(", value->op == IR_AGGREGATE ? "" : mnemonic_of(value));
        print_operands(printer, value);
        print(printer, ")");
    } else {
        print(printer, "%%%u", value->id);
    }
}

static void
print_typed(struct printer *printer, const struct ir_value *value)
{
    print_type(printer, value->type);
    print(printer, " ");
    print_value(printer, value);
}

static void
print_operands(struct printer *printer, const struct ir_value *value)
{
    for (size_t i = 0; i < value->operand_count; i++) {
        print(printer, "%s", i ? ", " : "");
        print_typed(printer, value->operands[value->op == IR_SELECT  ? (i + 2) % 3
                                             : value->op == IR_STORE ? 1 - i
                                                                     : i]);
        if (value->op == IR_PHI)
            print(printer, " from b%u", value->targets[i]->id);
    }
}

static void
print_instr(struct printer *printer, const struct ir_value *instr)
{
    if (ir_has_result(instr))
        print(printer, "%%%u = ", instr->id);
    print(printer, "%s ", mnemonic_of(instr));
    if (instr->op == IR_CALL || instr->op == IR_ALLOCA) {
        print_type(printer, instr->op == IR_CALL ? instr->type : instr->type->element);
        print_text(printer, instr->function ? " @" : "",
                   string_span(instr->function ? instr->function->value.name : ""),
                   instr->function ? "(" : ", ");
    }
    print_operands(printer, instr);
    print(printer, "%s", instr->op == IR_CALL ? ")" : "");
    if (instr->op == IR_CAST) {
        print(printer, " to ");
        print_type(printer, instr->type);
    }
    for (size_t i = 0; i < instr->literal_count; i++) {
        if (instr->op == IR_EXTRACT_VALUE || instr->op == IR_INSERT_VALUE)
            print(printer, ", %u", (unsigned)instr->literals[i]);
    }
    for (size_t i = 0; instr->op != IR_PHI && i < instr->target_count; i++)
        print(printer, "%sb%u", i || instr->operand_count ? ", " : "", instr->targets[i]->id);
}

const char *
ir_instr_text(struct ir_module *module, const struct ir_value *instr)
{
    blob text = {0};

    print_instr(&(struct printer){.module = module, .out = &text}, instr);
    return blob_string(&text);
}

static void
print_function(struct printer *printer, struct ir_function *function)
{
    ir_number_locals(function);
    print(printer, "\n%s ", function->entry ? "define" : "declare");
    print_value(printer, &function->value);
    print(printer, ": ");
    print_type(printer, function->type);
    print(printer, "%s\n", function->entry ? " {" : "");
    ir_for_instrs (instr, function) {
        if (!instr->previous)
            print(printer, "b%u:\n", instr->block->id);
        print(printer, "  ");
        print_instr(printer, instr);
        if (instr->location)
            print(printer, "  ; line %u:%u", instr->location->line, instr->location->column);
        print(printer, "\n");
    }
    print(printer, "%s", function->entry ? "}\n" : "");
}

static void
print_nodes(struct printer *printer, struct ir_md *const *nodes, size_t count)
{
    struct context *cx = printer->module->cx;

    print(printer, " = !{");
    for (size_t i = 0; i < count; i++) {
        const struct ir_md *node = nodes[i];

        print(printer, "%s", i ? ", " : "");
        if (!node || node->kind == IR_MD_DEBUG) {
            print(printer, "%s", node ? "debug" : "null");
        } else if (node->kind == IR_MD_STRING) {
            print_text(printer, "!\"", node->string, "\"");
        } else if (node->kind == IR_MD_VALUE) {
            print_typed(printer, node->value);
        } else {
            struct map_entry *entry = cx_map_entry(cx, &printer->node_numbers, KEY_OF(node));

            if (entry->is_new) {
                entry->number = printer->nodes.count;
                vec_push(cx, &printer->nodes, node);
            }
            print(printer, "!%u", (unsigned)entry->number);
        }
    }
    print(printer, "}\n");
}

void
ir_print(struct ir_module *module, blob *out)
{
    struct printer printer = {.module = module, .out = out};

    vec_for (struct ir_value *, global, &module->globals) {
        print_typed(&printer, *global);
        print(&printer, " = %s", (*global)->operand_count ? "" : "external");
        print_operands(&printer, *global);
        print(&printer, "\n");
    }
    ir_for_functions (function, module)
        print_function(&printer, function);
    print(&printer, "\n");
    vec_for (const struct ir_named_md, named, &module->named_metadata) {
        print_text(&printer, "!", string_span(named->name), "");
        print_nodes(&printer, named->nodes.items, named->nodes.count);
    }
    for (size_t i = 0; i < printer.nodes.count; i++) {
        print(&printer, "!%u", (unsigned)i);
        print_nodes(&printer, printer.nodes.items[i]->operands, printer.nodes.items[i]->count);
    }
}
