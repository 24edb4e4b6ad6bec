/* Source lines and callers, from OpLine and from NonSemantic.Shader.DebugInfo. */
#include "instr/dxil/debug_info.h"
#include "instr/spirv/lift.h"

#define DEBUG(name) NonSemanticShaderDebugInfo100Debug##name

enum { MAX_DEPTH = 64 };

uint32_t
spirv_debug_number(const struct spv_module *module, const struct spv_instr *instr)
{
    return spv_extended(module, instr, "NonSemantic.Shader.DebugInfo.");
}

bool
source_place_follow(const struct spv_module *module, struct source_place *place,
                    const struct spv_instr *instr)
{
    uint32_t number = spirv_debug_number(module, instr);

    if (instr->op == SpvOpLine || number == DEBUG(Line))
        place->line = instr;
    else if (instr->op == SpvOpNoLine || number == DEBUG(NoLine))
        place->line = NULL;
    else if (number == DEBUG(Scope))
        place->scope = instr;
    else if (number == DEBUG(NoScope))
        place->scope = NULL;
    else
        return number != SPV_NONE || instr->op == SpvOpNop;
    return true;
}

/* Debug information that is not as it should be says nothing.  It never fails the shader. */
static const struct spv_instr *
operand(const struct spv_module *module, const struct spv_instr *instr, uint32_t index)
{
    index += SPV_EXTENDED_OPERANDS;
    return spv_definition(module, index < instr->count ? instr->words[index] : 0);
}

static uint32_t
number_at(const struct spv_module *module, const struct spv_instr *instr, uint32_t index)
{
    uint32_t number = 0;

    spv_constant(module, operand(module, instr, index)->result, &number);
    return number;
}

static const char *
text_of(const struct spv_module *module, const struct spv_instr *string)
{
    return string->op == SpvOpString ? spv_string(module, string, 2) : "";
}

static const char *
file_of_source(const struct spv_module *module, const struct spv_instr *source)
{
    return spirv_debug_number(module, source) == DEBUG(Source)
               ? text_of(module, operand(module, source, 0))
               : "";
}

static const char *
file_of_scope(const struct spv_module *module, const struct spv_instr *scope)
{
    bool is_function = spirv_debug_number(module, scope) == DEBUG(Function);

    return file_of_source(module, operand(module, scope, is_function ? 2 : 0));
}

static const char *
function_of_scope(const struct spv_module *module, const struct spv_instr *scope,
                  const char *otherwise)
{
    for (unsigned depth = 0; depth < MAX_DEPTH; depth++) {
        switch (spirv_debug_number(module, scope)) {
        case DEBUG(Function): return text_of(module, operand(module, scope, 0));
        case DEBUG(LexicalBlock): scope = operand(module, scope, 3); break;
        case DEBUG(LexicalBlockDiscriminator): scope = operand(module, scope, 2); break;
        default: return otherwise;
        }
    }
    return otherwise;
}

static struct ir_location *
make_location(struct lifted *lifted, const char *function, const char *file, uint32_t line,
              uint32_t column)
{
    struct ir_location *location = cx_new(lifted->cx, struct ir_location);

    *location = (struct ir_location){
        .line = line, .column = column, .scope = debug_add_scope(lifted->shader, function, file)};
    return location;
}

static struct ir_location *
locate_line(struct lifted *lifted, const char *function, const struct spv_instr *line)
{
    const struct spv_module *module = lifted->module;

    if (line->op == SpvOpLine)
        return make_location(lifted, function, text_of(module, spv_operand(module, line, 1)),
                             spv_word(module, line, 2), spv_word(module, line, 3));
    return make_location(lifted, function, file_of_source(module, operand(module, line, 0)),
                         number_at(module, line, 1), number_at(module, line, 3));
}

/* Returns the outermost of the calls that it adds to `location`. */
static struct ir_location *
add_inlined_calls(struct lifted *lifted, struct ir_location *location, const struct spv_instr *call)
{
    enum { LINE, SCOPE, OUTER };
    const struct spv_module *module = lifted->module;

    for (unsigned depth = 0;
         depth < MAX_DEPTH && spirv_debug_number(module, call) == DEBUG(InlinedAt); depth++) {
        const struct spv_instr *scope = operand(module, call, SCOPE);
        struct ir_location *outer =
            make_location(lifted, function_of_scope(module, scope, ""),
                          file_of_scope(module, scope), number_at(module, call, LINE), 0);

        location->inlined_at = outer;
        location = outer;
        call = operand(module, call, OUTER);
    }
    return location;
}

const struct ir_location *
lift_location(struct lifted *lifted, const struct ir_value *instr, const struct call_path *path)
{
    const struct spv_module *module = lifted->module;
    struct source_place place = origin_of(lifted, instr)->place;
    const char *function = instr->block->function->value.name;

    if (!place.line)
        return NULL;
    if (place.scope)
        function = function_of_scope(module, operand(module, place.scope, 0), function);

    struct ir_location *location = locate_line(lifted, function, place.line), *outermost = location;

    if (place.scope)
        outermost = add_inlined_calls(lifted, location, operand(module, place.scope, 1));
    if (path && path->call)
        outermost->inlined_at = lift_location(lifted, path->call, path->caller);
    return location;
}

const char *
spirv_source_file(const struct spv_module *module)
{
    enum { SOURCE_FILE = 3, UNIT_SOURCE = 2 };

    spv_for_globals (instr, module) {
        if (instr->op == SpvOpSource && instr->count > SOURCE_FILE)
            return text_of(module, spv_operand(module, instr, SOURCE_FILE));
        if (spirv_debug_number(module, instr) == DEBUG(CompilationUnit))
            return file_of_source(module, operand(module, instr, UNIT_SOURCE));
    }
    return "";
}
