#include "instr/dxil/debug_info.h"

#include "instr/bitcode/bitcode.h"
#include "instr/format/demangle.h"

enum { SUBPROGRAM_NAME = 2, SUBPROGRAM_MANGLED_NAME, SUBPROGRAM_FILE, FILE_NAME = 1 };

uint64_t
debug_number(const struct ir_md *node, size_t field)
{
    return node && node->kind == IR_MD_DEBUG && field < node->count ? node->fields[field] : 0;
}

const struct ir_md *
debug_node(const struct dxil_shader *shader, const struct ir_md *node, size_t field)
{
    uint64_t number = debug_number(node, field);

    if (!number || !shader->debug || number > shader->debug->numbered_metadata.count)
        return NULL;
    return shader->debug->numbered_metadata.items[number - 1];
}

const char *
debug_string(const struct dxil_shader *shader, const struct ir_md *node, size_t field)
{
    const struct ir_md *string = debug_node(shader, node, field);

    return string && string->kind == IR_MD_STRING ? (const char *)string->string.bytes : "";
}

/* Returns the number by which other nodes refer to it. */
static uint64_t
add_node(struct dxil_shader *shader, struct ir_md *node)
{
    vec_push(shader->cx, &shader->debug->numbered_metadata, node);
    return shader->debug->numbered_metadata.count;
}

static struct ir_md *
make_record(struct context *cx, enum debug_code code, const uint64_t *fields, size_t count)
{
    struct ir_md node = {.kind = IR_MD_DEBUG,
                         .code = code,
                         .fields = cx_copy(cx, fields, count, sizeof *fields),
                         .count = count};

    return cx_copy(cx, &node, 1, sizeof node);
}

const struct ir_md *
debug_add_scope(struct dxil_shader *shader, const char *function, const char *file)
{
    uint64_t of_file[FILE_NAME + 1] = {0}, of_scope[SUBPROGRAM_FILE + 1] = {0};

    shader->debug = shader->module;
    of_file[FILE_NAME] = add_node(shader, ir_md_string(shader->module, file));
    of_scope[SUBPROGRAM_NAME] = add_node(shader, ir_md_string(shader->module, function));
    of_scope[SUBPROGRAM_FILE] =
        add_node(shader, make_record(shader->cx, DEBUG_FILE, of_file, COUNT_OF(of_file)));
    return make_record(shader->cx, DEBUG_SUBPROGRAM, of_scope, COUNT_OF(of_scope));
}

const char *
debug_file(const struct dxil_shader *shader, const struct ir_location *location)
{
    enum { BLOCK_FILE = 2 };
    const struct ir_md *scope = location ? location->scope : NULL;

    if (!scope)
        return "";
    return debug_string(
        shader,
        debug_node(shader, scope, scope->code == DEBUG_SUBPROGRAM ? SUBPROGRAM_FILE : BLOCK_FILE),
        FILE_NAME);
}

static const struct ir_md *
subprogram_of(const struct dxil_shader *shader, const struct ir_location *location)
{
    enum { PARENT = 1 };
    const struct ir_md *scope = location ? location->scope : NULL;

    for (unsigned depth = 0; scope && scope->code != DEBUG_SUBPROGRAM; depth++)
        scope = depth < IR_MAX_NESTING ? debug_node(shader, scope, PARENT) : NULL;
    return scope;
}

const char *
debug_function(const struct dxil_shader *shader, const struct ir_location *location)
{
    return debug_string(shader, subprogram_of(shader, location), SUBPROGRAM_NAME);
}

static const char *
quotable(char *text)
{
    for (char *c = text; *c; c++) {
        if (*c == '"' || (*c > 0 && *c < ' '))
            *c = '?';
    }
    return text;
}

const char *
debug_place(const struct dxil_shader *shader, const struct ir_location *location)
{
    if (!location || !location->line)
        return "";
    if (shader->is_vulkan && !location->column) /* as with all of glslang's */
        return quotable(
            cx_format(shader->cx, "%s:%u", debug_file(shader, location), location->line));
    return quotable(cx_format(shader->cx, "%s:%u:%u", debug_file(shader, location), location->line,
                              location->column));
}

/* Only the mangled name has the scopes, and only the plain one a template's arguments. */
static const char *
scoped_function(const struct dxil_shader *shader, const struct ir_location *location)
{
    const char *name = debug_function(shader, location);
    const char *mangled =
        debug_string(shader, subprogram_of(shader, location), SUBPROGRAM_MANGLED_NAME);
    char readable[DEMANGLED_MAX];

    demangle(mangled, strlen(mangled), readable);

    const char *colon = strrchr(readable, ':');

    return quotable(cx_format(shader->cx, "%.*s%s", colon ? (int)(colon + 1 - readable) : 0,
                              readable, *name ? name : "unknown"));
}

static const char *
describe_calls(const struct dxil_shader *shader, const struct ir_location *location,
               const char *(*describe)(const struct dxil_shader *, const struct ir_location *))
{
    const char *separator = "";
    blob chain = {0};

    for (; location && (location = location->inlined_at); separator = " < ")
        blob_print(shader->cx, &chain, "%s%s", separator, describe(shader, location));
    return blob_string(&chain);
}

const char *
debug_call_chain(const struct dxil_shader *shader, const struct ir_location *location)
{
    return describe_calls(shader, location, debug_place);
}

const char *
debug_callers(const struct dxil_shader *shader, const struct ir_location *location)
{
    return describe_calls(shader, location, scoped_function);
}

/* DXC writes an included file's name with and without a leading "./". */
static const char *
plain_path(const char *path)
{
    return path[0] == '.' && (path[1] == '/' || path[1] == '\\') ? path + 2 : path;
}

struct span
debug_source(const struct dxil_shader *shader, const char *file)
{
    const struct ir_named_md *sources =
        shader->debug ? ir_md_named(shader->debug, "dx.source.contents") : NULL;

    for (size_t i = 0; sources && i < sources->nodes.count; i++) {
        const struct ir_md *name = ir_md_at(sources->nodes.items[i], 0),
                           *text = ir_md_at(sources->nodes.items[i], 1);

        if (name && text && name->kind == IR_MD_STRING &&
            strcmp(plain_path((const char *)name->string.bytes), plain_path(file)) == 0)
            return text->string;
    }
    return (struct span){0};
}

bool
debug_is_optimized(const struct dxil_shader *shader)
{
    const struct ir_md *arguments =
        shader->debug ? ir_md_first(shader->debug, "dx.source.args") : NULL;
    bool optimized = shader->debug;

    for (size_t i = 0; i < ir_md_count(arguments); i++) {
        const struct ir_md *argument = ir_md_at(arguments, i);
        struct span text =
            argument && argument->kind == IR_MD_STRING ? argument->string : (struct span){0};

        if (text.size == 3 && strchr("-/", text.bytes[0]) && text.bytes[1] == 'O')
            optimized = !strchr("d0", text.bytes[2]);
    }
    return optimized;
}

static bool
is_intrinsic(const struct ir_value *instr)
{
    return instr->op == IR_CALL && strncmp(instr->function->value.name, "llvm.dbg.", 9) == 0;
}

/* Returns the function's values by the IDs of their twins, or NULL if the two differ. */
static struct ir_value **
match(struct ir_function *function, struct ir_function *twin)
{
    struct ir_value **own =
        cx_array(function->module->cx, struct ir_value *, ir_number_locals(twin));
    struct ir_value *instr = ir_first_instr(function);

    if (function->type->member_count != twin->type->member_count)
        return NULL;
    for (size_t i = 0; i < twin->type->member_count; i++)
        own[i] = function->arguments[i];
    ir_for_instrs (other, twin) {
        if (is_intrinsic(other))
            continue;
        if (!instr || instr->op != other->op || instr->operand_count != other->operand_count ||
            dxop_of(instr) != dxop_of(other))
            return NULL;
        own[other->id] = instr;
        instr = ir_next_instr(instr);
    }
    return instr ? NULL : own;
}

/* A number, or a vector of them, from the debug module; NULL for any other constant. */
static struct ir_value *
import_constant(const struct dxil_shader *shader, const struct ir_value *value)
{
    enum { MAX_LANES = 1024 };
    struct ir_module *module = shader->module;
    bool is_vector = value->type->kind == IR_VECTOR;
    const struct ir_type *foreign = is_vector ? value->type->element : value->type;
    uint32_t count = is_vector ? value->type->count : 1;

    if (!ir_is_scalar(foreign) || count > MAX_LANES || value->op < IR_NUMBER || value->op > IR_DATA)
        return NULL;

    struct ir_type *type = ir_type_of(module, foreign->kind, foreign->count, NULL);
    struct ir_value **lanes = cx_array(module->cx, struct ir_value *, count);

    for (uint32_t i = 0; i < count; i++) {
        const struct ir_value *lane =
            is_vector ? ir_constant_element(shader->debug, value, i) : value;

        lanes[i] = lane && lane->op == IR_NUMBER ? ir_number(module, type, lane->bits)
                                                 : ir_undef(module, type);
    }
    if (!is_vector)
        return lanes[0];
    return ir_constant(module, (struct ir_value){.op = IR_AGGREGATE,
                                                 .type = ir_type_of(module, IR_VECTOR, count, type),
                                                 .operands = lanes,
                                                 .operand_count = count});
}

/* dbg.declare(address, variable, expression) or dbg.value(value, offset, variable, expression) */
static void
add_note(struct dxil_shader *shader, const struct ir_value *call, struct ir_value **own,
         struct ir_value *before)
{
    enum { BIT_PIECE = 157 };
    size_t count = call->operand_count;
    const struct ir_md *subject = count >= 3 ? call->operands[0]->metadata : NULL;
    struct ir_value *value = subject ? subject->value : NULL;

    if (value && ir_is_constant(value))
        value = import_constant(shader, value);
    else if (value)
        value = value->op == IR_ARGUMENT || value->op > IR_NOTE ? own[value->id] : NULL;
    if (!value || before->op == IR_PHI)
        return;

    const struct ir_md *expression = call->operands[count - 1]->metadata;
    struct ir_note note = {
        .variable = call->operands[count - 2]->metadata,
        .is_address = count == 3,
        .bit_offset = debug_number(expression, 1) == BIT_PIECE ? debug_number(expression, 2) : 0,
        .bit_size = debug_number(expression, 1) == BIT_PIECE ? debug_number(expression, 3) : 0,
        .layout = ir_md_attached(shader->debug, call, "dx.dbg.varlayout"),
    };
    struct ir_builder b = ir_before(before);

    ir_emit(&b, (struct ir_value){.op = IR_NOTE,
                                  .operands = &value,
                                  .operand_count = 1,
                                  .location = call->location,
                                  .note = cx_copy(shader->cx, &note, 1, sizeof note)});
}

static void
copy_information(struct dxil_shader *shader, struct ir_function *function, struct ir_function *twin,
                 bool notes)
{
    struct ir_value **own = match(function, twin), *next = ir_first_instr(function);

    if (!own)
        return;
    ir_for_instrs (other, twin) {
        if (!is_intrinsic(other)) {
            next->location = other->location;
            next = ir_next_instr(next);
        } else if (notes) {
            add_note(shader, other, own, next);
        }
    }
}

void
dxil_load_debug(struct dxil_shader *shader, bool notes)
{
    struct span part = dxbc_find(&shader->container, PART_DEBUG_PROGRAM);

    if (part.bytes)
        shader->debug = bitcode_read(shader->cx, dxil_bitcode(shader->cx, part));
    if (!shader->debug)
        return;
    ir_for_functions (function, shader->module) {
        const struct ir_value *twin = ir_find_symbol(shader->debug, function->value.name);

        if (function->entry && twin && twin->op == IR_FUNCTION && twin->function->entry)
            copy_information(shader, function, twin->function, notes);
    }
}
