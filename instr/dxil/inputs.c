/* Adds system values to an entry point's inputs. */
#include "instr/dxil/linkage.h"

/* Those that are not placed take no row: they only tell the driver that the shader reads them. */
static const struct {
    const char *name;
    uint8_t component, interpolation, columns;
    bool placed;
} system_values[] = {
    [SV_VERTEX_ID] = {"SV_VertexID", COMPONENT_U32, 0, 1, true},
    [SV_INSTANCE_ID] = {"SV_InstanceID", COMPONENT_U32, 0, 1, true},
    [SV_POSITION] = {"SV_Position", COMPONENT_F32, INTERPOLATE_NO_PERSPECTIVE, 4, true},
    [SV_PRIMITIVE_ID] = {"SV_PrimitiveID", COMPONENT_U32, 0, 1, false},
    [SV_SAMPLE_INDEX] = {"SV_SampleIndex", COMPONENT_U32, INTERPOLATE_CONSTANT, 1, false},
};

static struct ir_md *
input_node(const struct dxil_entry *entry, size_t place)
{
    return ir_md_at(ir_md_at(ir_md_at(*entry->node, ENTRY_SIGNATURES), DXIL_INPUTS), place);
}

static void
set_input_node(struct dxil_shader *shader, struct dxil_entry *entry, size_t place,
               struct ir_md *node)
{
    const struct ir_md *signatures = ir_md_at(*entry->node, ENTRY_SIGNATURES);
    struct ir_md *list = ir_md_with(shader->module, ir_md_at(signatures, DXIL_INPUTS), place, node);

    dxil_set_field(shader, entry, ENTRY_SIGNATURES,
                   ir_md_tuple(shader->module, NODES(list, ir_md_at(signatures, DXIL_OUTPUTS),
                                                     ir_md_at(signatures, DXIL_PATCH_CONSTANTS))));
}

/* dx.viewIdState starts with the counts of input and output scalars, and ends, for vertex and
 * pixel shaders, with a mask of outputs for each input.  This moves the masks of row `from` to row
 * `to`, and has at least `scalars` of them.  No output depends on an added input. */
static void
update_dependencies(struct dxil_shader *shader, uint32_t scalars, uint32_t from, uint32_t to)
{
    struct ir_module *module = shader->module;
    const struct ir_md *node = ir_md_first(module, "dx.viewIdState");
    size_t count = 0;
    const uint32_t *state = node ? ir_md_words_at(module, node, 0, &count) : NULL;

    if (count < 2 || shader->stage == STAGE_LIBRARY)
        return;

    size_t mask_words = ((size_t)state[1] + 31) / 32, row_words = 4 * mask_words;

    cx_require(shader->cx, (uint64_t)state[0] * mask_words <= count - 2,
               "dx.viewIdState is too short");
    scalars = scalars > state[0] ? scalars : state[0];

    size_t masks_at = count - state[0] * mask_words, longer = masks_at + scalars * mask_words;
    struct ir_value array = {
        .op = IR_DATA,
        .type = ir_type_of(module, IR_ARRAY, (uint32_t)longer, module->i32),
        .literals = cx_array(shader->cx, uint64_t, longer),
        .literal_count = longer,
    };

    for (size_t i = 0; i < count; i++) {
        bool moves = i >= masks_at && (i - masks_at) / row_words == from;
        size_t place = moves ? i + (to - from) * row_words : i;

        if (place < longer)
            array.literals[place] = i ? state[i] : scalars;
    }

    struct ir_md *value = ir_md_value(module, ir_constant(module, array));

    ir_md_set_first(module, "dx.viewIdState", ir_md_tuple(module, &value, 1));
}

/* The compiler puts a value such as SV_IsFrontFace in the first row that this shader leaves free,
 * whatever the stage before writes there.  Those move to a new last row. */
static void
clear_row(struct dxil_shader *shader, struct dxil_entry *entry, uint32_t row, const char *name)
{
    struct ir_module *module = shader->module;
    struct dxil_signature inputs = dxil_signature(shader, entry, DXIL_INPUTS);
    uint32_t spare = dxil_rows_used(&inputs, 0), columns = 0;

    if (row >= DXIL_MAX_ROWS)
        cx_fail(shader->cx, CONFLICT,
                "there is no input row %u for %s; declare that input in the shader", row, name);
    vec_for (const struct dxil_element, input, &inputs.elements) {
        size_t place = (size_t)(input - inputs.elements.items);

        if (!input->placed || row < input->row || row - input->row >= input->rows)
            continue;
        if (dxil_must_be_written(input) || spare >= DXIL_MAX_ROWS)
            cx_fail(
                shader->cx, CONFLICT,
                "input row %u holds %s, so %s cannot go there; change --position-row, or declare "
                "that input in the shader",
                row, input->name, name);
        set_input_node(shader, entry, place,
                       ir_md_with(module, input_node(entry, place), ELEMENT_ROW,
                                  ir_md_number(module, module->i32, spare)));
        if (columns < (uint32_t)input->column + input->columns)
            columns = (uint32_t)input->column + input->columns;
    }
    if (columns)
        update_dependencies(shader, 4 * spare + columns, row, spare);
}

static uint32_t
take_row(struct dxil_shader *shader, struct dxil_entry *entry, const struct dxil_signature *inputs,
         enum dxil_semantic semantic, uint32_t row)
{
    if (row == PIXLOG_ANY_ROW && semantic == SV_POSITION)
        row = dxil_position_row(shader, inputs);
    if (row == PIXLOG_ANY_ROW)
        row = dxil_rows_used(inputs, 0);
    clear_row(shader, entry, row, system_values[semantic].name);
    update_dependencies(shader, 4 * row + system_values[semantic].columns, row, row);
    return row;
}

static struct ir_md *
make_input(struct dxil_shader *shader, struct dxil_entry *entry,
           const struct dxil_signature *inputs, enum dxil_semantic semantic, uint32_t row)
{
    struct ir_module *module = shader->module;
    struct ir_md *zero = ir_md_number(module, module->i32, 0);
    bool placed = system_values[semantic].placed;
    struct dxil_signature outputs = dxil_signature(shader, entry, DXIL_OUTPUTS);
    uint8_t interpolation = system_values[semantic].interpolation;

    /* The validator demands this with conservative depth.  A centroid is in the same pixel. */
    if (semantic == SV_POSITION && (dxil_find_element(&outputs, SV_DEPTH_LESS_EQUAL) ||
                                    dxil_find_element(&outputs, SV_DEPTH_GREATER_EQUAL)))
        interpolation = INTERPOLATE_NO_PERSPECTIVE_CENTROID;
    row = placed ? take_row(shader, entry, inputs, semantic, row) : UINT32_MAX;
    return ir_md_tuple(
        module,
        NODES(ir_md_number(module, module->i32, inputs->elements.count),
              ir_md_string(module, system_values[semantic].name),
              ir_md_number(module, module->i8, system_values[semantic].component),
              ir_md_number(module, module->i8, semantic), ir_md_tuple(module, &zero, 1),
              ir_md_number(module, module->i8, interpolation), ir_md_number(module, module->i32, 1),
              ir_md_number(module, module->i8, system_values[semantic].columns),
              ir_md_number(module, module->i32, row),
              ir_md_number(module, module->i8, placed ? 0 : UINT8_MAX), NULL));
}

uint32_t
dxil_need_input(struct dxil_shader *shader, struct dxil_entry *entry, enum dxil_semantic semantic,
                uint8_t components, uint32_t row)
{
    struct ir_module *module = shader->module;
    struct dxil_signature inputs = dxil_signature(shader, entry, DXIL_INPUTS);
    const struct dxil_element *known = dxil_find_element(&inputs, semantic);
    size_t place = known ? (size_t)(known - inputs.elements.items) : inputs.elements.count;
    struct ir_md *node =
        known ? input_node(entry, place) : make_input(shader, entry, &inputs, semantic, row);

    if (components && shader->validator >= VALIDATOR(5)) {
        struct ir_md *usage =
            ir_md_number(module, module->i32, components | (known ? known->usage_mask : 0));

        node = ir_md_with(
            module, node, ELEMENT_TAGS,
            dxil_with_tag(module, ir_md_at(node, ELEMENT_TAGS), ELEMENT_TAG_USAGE_MASK, usage));
    }
    set_input_node(shader, entry, place, node);
    return known ? known->id : (uint32_t)place;
}
