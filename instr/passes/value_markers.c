/*   tag = pixlog_value_NAME[ReadFirstLane(0)];
 *   link = ReadLane(type, tag);
 *   Barrier();
 *   link = ReadLane(components, link);
 *   link = ReadLane(word, link);        // four times
 *   ReadLane(link, tag);
 */
#include "instr/passes/value_markers.h"

#define NAME_PREFIX "\1?pixlog_value_"
#define CALLEE_PREFIX "pixlog.value."

enum { READ_VALUE = 1, READ_LANE };
enum { LINK_TYPE, LINK_COMPONENTS, LINK_WORDS, LINKS = LINK_WORDS + VALUE_WORDS };

struct lowering {
    struct dxil_shader *shader;
    struct value_markers markers;
    struct map removed; /* instructions */
    ir_values indices;  /* of the tags; markers may share one */
};

/* Linking puts a library's name before the prefix. */
static bool
is_name(const struct ir_value *global)
{
    return global && global->name && strstr(global->name, NAME_PREFIX);
}

/* The array that it reads, or NULL. */
static const struct ir_value *
name_of_tag(const struct ir_value *tag)
{
    if (tag->op != IR_LOAD || tag->operands[0]->op != IR_GEP)
        return NULL;

    const struct ir_value *global = dxil_base_global(tag->operands[0]);

    return is_name(global) ? global : NULL;
}

static bool
is_link(const struct ir_value *value)
{
    return dxop_of(value) == DXOP_READ_LANE &&
           value->operands[READ_VALUE]->type == value->function->module->i32;
}

static void
require_whole(const struct dxil_shader *shader, bool holds)
{
    if (!holds)
        cx_fail(shader->cx, UNSUPPORTED,
                "has a PIXLOG_VALUE that this pixlog cannot read; compile it with the pixlog.hlsli "
                "of this version, or without PIXLOG_VALUES");
}

static void
remove_part(struct lowering *lowering, struct ir_value *instr)
{
    require_whole(lowering->shader,
                  cx_map_entry(lowering->shader->cx, &lowering->removed, KEY_OF(instr))->is_new);
    ir_remove(instr);
}

static struct user_value
describe(const struct dxil_shader *shader, const char *symbol, struct ir_value *const *links)
{
    static const char *const types[] = {"float", "int", "uint", "bool"};
    const struct ir_value *type = links[LINK_TYPE]->operands[READ_VALUE],
                          *components = links[LINK_COMPONENTS]->operands[READ_VALUE];
    const char *name = strstr(symbol, NAME_PREFIX) + strlen(NAME_PREFIX);

    require_whole(shader, type->op == IR_NUMBER && type->bits < COUNT_OF(types) &&
                              components->op == IR_NUMBER && components->bits - 1 < VALUE_WORDS);
    return (struct user_value){cx_format(shader->cx, "%.*s", (int)strcspn(name, "@"), name),
                               types[type->bits], (uint32_t)components->bits};
}

static struct ir_function *
declare(struct value_markers *markers, struct ir_module *module, struct user_value value)
{
    struct ir_type *words[VALUE_WORDS] = {module->i32, module->i32, module->i32, module->i32};
    struct ir_function *callee = ir_add_function(
        module, ir_type_intern(module, (struct ir_type){.kind = IR_FUNCTION_TYPE,
                                                        .element = module->void_type,
                                                        .members = words,
                                                        .member_count = VALUE_WORDS}));
    struct map *known = &markers->value_of_callee;

    ir_name_symbol(module, &callee->value,
                   cx_format(module->cx, CALLEE_PREFIX "%u", (unsigned)known->count));
    cx_map_entry(module->cx, known, KEY_OF(callee))->pointer =
        cx_copy(module->cx, &value, 1, sizeof value);
    return callee;
}

void
value_markers_add(struct value_markers *markers, struct ir_builder *b, struct user_value value,
                  struct ir_value *const *components, const struct ir_location *location)
{
    struct ir_value *words[VALUE_WORDS];

    for (size_t i = 0; i < VALUE_WORDS; i++)
        words[i] = i < value.components ? components[i] : ir_u32(b->module, 0);
    ir_call(b, declare(markers, b->module, value), words, VALUE_WORDS)->location = location;
}

static void
remove_barrier(struct lowering *lowering, struct ir_value *const *links)
{
    struct ir_value *instr = links[LINK_TYPE];

    while (instr && instr != links[LINK_COMPONENTS] && dxop_of(instr) != DXOP_BARRIER &&
           dxop_of(instr) != DXOP_BARRIER_BY_TYPE)
        instr = instr->next;
    require_whole(lowering->shader, instr && instr != links[LINK_COMPONENTS]);
    remove_part(lowering, instr);
}

static void
lower_marker(struct lowering *lowering, struct ir_value *last)
{
    struct ir_value *tag = last->operands[READ_LANE], *address = tag->operands[0];
    struct ir_value *links[LINKS], *words[VALUE_WORDS], *link = last->operands[READ_VALUE];

    for (size_t i = LINKS; i-- > 0; link = link->operands[READ_LANE]) {
        require_whole(lowering->shader, is_link(link));
        links[i] = link;
    }
    require_whole(lowering->shader, link == tag);
    for (size_t i = 0; i < VALUE_WORDS; i++)
        words[i] = links[LINK_WORDS + i]->operands[READ_VALUE];

    struct user_value value = describe(lowering->shader, name_of_tag(tag)->name, links);
    struct ir_builder b = ir_before(last);

    value_markers_add(&lowering->markers, &b, value, words, last->location);
    remove_barrier(lowering, links);
    for (size_t i = 0; i < LINKS; i++)
        remove_part(lowering, links[i]);
    remove_part(lowering, last);
    remove_part(lowering, tag);
    remove_part(lowering, address);
    vec_push(lowering->shader->cx, &lowering->indices,
             address->operands[address->operand_count - 1]);
}

/* The shader's own code may share an index too. */
static void
remove_unused_indices(struct lowering *lowering)
{
    struct context *cx = lowering->shader->cx;
    struct map kept = {0};

    ir_for_functions (function, lowering->shader->module) {
        ir_for_instrs (instr, function) {
            for (size_t i = 0; instr->op != IR_NOTE && i < instr->operand_count; i++) {
                if (dxop_of(instr->operands[i]) == DXOP_READ_FIRST_LANE)
                    cx_map_entry(cx, &kept, KEY_OF(instr->operands[i]));
            }
        }
    }
    vec_for (struct ir_value *, index, &lowering->indices) {
        if (dxop_of(*index) == DXOP_READ_FIRST_LANE &&
            cx_map_entry(cx, &kept, KEY_OF(*index))->is_new)
            remove_part(lowering, *index);
    }
}

static bool
uses_a_marker(const struct lowering *lowering, const struct ir_value *instr)
{
    for (size_t i = 0; i < instr->operand_count; i++) {
        if (cx_map_find(&lowering->removed, KEY_OF(instr->operands[i])) ||
            is_name(dxil_base_global(instr->operands[i])))
            return true;
    }
    return false;
}

/* Only debug information may still speak of a marker's parts. */
static void
remove_notes(const struct lowering *lowering)
{
    ir_for_functions (function, lowering->shader->module) {
        ir_for_instrs (instr, function) {
            if (uses_a_marker(lowering, instr)) {
                require_whole(lowering->shader, instr->op == IR_NOTE);
                ir_remove(instr);
            }
        }
    }
}

/* Returns whether there were any. */
static bool
remove_names(ir_values *globals)
{
    size_t before = globals->count;

    globals->count = 0;
    for (size_t i = 0; i < before; i++) {
        if (!is_name(globals->items[i]))
            globals->items[globals->count++] = globals->items[i];
    }
    return globals->count < before;
}

struct value_markers
value_markers_lower(struct dxil_shader *shader)
{
    struct lowering lowering = {.shader = shader};

    if (!remove_names(&shader->module->globals))
        return lowering.markers;
    shader->modified = true;
    ir_for_functions (function, shader->module) {
        ir_for_instrs (instr, function) {
            if (is_link(instr) && is_link(instr->operands[READ_VALUE]) &&
                name_of_tag(instr->operands[READ_LANE]))
                lower_marker(&lowering, instr);
        }
    }
    remove_unused_indices(&lowering);
    remove_notes(&lowering);
    return lowering.markers;
}

bool
value_marker_is_callee(const struct ir_function *function)
{
    return strncmp(function->value.name, CALLEE_PREFIX, strlen(CALLEE_PREFIX)) == 0;
}

const struct user_value *
value_marked_by(const struct value_markers *markers, const struct ir_value *instr)
{
    const struct map_entry *found =
        instr->op == IR_CALL ? cx_map_find(&markers->value_of_callee, KEY_OF(instr->function))
                             : NULL;

    return found ? found->pointer : NULL;
}

void
value_markers_remove(struct dxil_shader *shader, const struct value_markers *markers)
{
    if (!markers->value_of_callee.count)
        return;
    ir_for_functions (function, shader->module) {
        ir_for_instrs (instr, function) {
            if (value_marked_by(markers, instr))
                ir_remove(instr);
        }
    }
}
