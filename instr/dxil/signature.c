#include "instr/dxil/signature.h"

enum field {
    FIELD_ID,
    FIELD_NAME,
    FIELD_COMPONENT,
    FIELD_SEMANTIC,
    FIELD_INDICES,
    FIELD_INTERPOLATION,
    FIELD_ROWS,
    FIELD_COLUMNS,
    FIELD_ROW,
    FIELD_COLUMN,
    FIELD_TAGS,
};

enum { TAG_STREAM = 0, TAG_DYNAMIC_MASK = 2, TAG_USAGE_MASK = 3 };
enum { COMPONENT_U32 = 5, COMPONENT_F32 = 9 };
enum {
    CONSTANT = 1,
    NO_PERSPECTIVE = 4,
    NO_PERSPECTIVE_CENTROID = 5,
    PER_SAMPLE = 6,
    NO_PERSPECTIVE_PER_SAMPLE = 7
};

static struct dxil_element
read_element(struct ir_module *module, const struct ir_md *node)
{
    const struct ir_md *tags = ir_md_at(node, FIELD_TAGS), *indices = ir_md_at(node, FIELD_INDICES);
    uint64_t row = ir_md_number_at(module, node, FIELD_ROW);
    bool placed = row != UINT32_MAX;
    struct dxil_element element = {
        .id = (uint32_t)ir_md_number_at(module, node, FIELD_ID),
        .name = ir_md_string_at(module, node, FIELD_NAME),
        .component = (uint8_t)ir_md_number_at(module, node, FIELD_COMPONENT),
        .semantic = (uint8_t)ir_md_number_at(module, node, FIELD_SEMANTIC),
        .interpolation = (uint8_t)ir_md_number_at(module, node, FIELD_INTERPOLATION),
        .rows = (uint8_t)ir_md_number_at(module, node, FIELD_ROWS),
        .columns = (uint8_t)ir_md_number_at(module, node, FIELD_COLUMNS),
        .row = placed ? (uint8_t)row : 0,
        .column = placed ? (uint8_t)ir_md_number_at(module, node, FIELD_COLUMN) : 0,
        .placed = placed,
        .stream = (uint8_t)dxil_tagged_number(module, tags, TAG_STREAM, 0),
        .dynamic_mask = (uint8_t)dxil_tagged_number(module, tags, TAG_DYNAMIC_MASK, 0),
        .usage_mask = (uint8_t)dxil_tagged_number(module, tags, TAG_USAGE_MASK, 0),
    };

    cx_require(module->cx,
               element.semantic < SV_COUNT && element.stream < DXIL_STREAMS &&
                   element.column + element.columns <= 4 &&
                   element.row + element.rows <= UINT8_MAX && ir_md_count(indices) <= DXIL_MAX_ROWS,
               "the signature element %s is impossible", element.name);
    for (size_t i = 0; i < ir_md_count(indices); i++)
        vec_push(module->cx, &element.indices, (uint32_t)ir_md_number_at(module, indices, i));
    if (!element.indices.count && element.semantic != SV_NONE)
        vec_push(module->cx, &element.indices, 0);
    return element;
}

struct dxil_signature
dxil_signature(const struct dxil_shader *shader, const struct dxil_entry *entry,
               enum dxil_direction direction)
{
    const struct ir_md *list = ir_md_at(ir_md_at(*entry->node, ENTRY_SIGNATURES), direction);
    struct dxil_signature signature = {0};

    cx_require(shader->cx, ir_md_count(list) <= UINT8_MAX, "a signature has too many elements");
    for (size_t i = 0; i < ir_md_count(list); i++)
        vec_push(shader->cx, &signature.elements, read_element(shader->module, ir_md_at(list, i)));
    return signature;
}

const struct dxil_element *
dxil_find_element(const struct dxil_signature *signature, enum dxil_semantic semantic)
{
    vec_for (const struct dxil_element, element, &signature->elements) {
        if (element->semantic == semantic)
            return element;
    }
    return NULL;
}

uint8_t
dxil_rows_used(const struct dxil_signature *signature, unsigned stream)
{
    uint8_t rows = 0;

    vec_for (const struct dxil_element, element, &signature->elements) {
        if (element->placed && element->stream == stream && element->row + element->rows > rows)
            rows = (uint8_t)(element->row + element->rows);
    }
    return rows;
}

bool
dxil_runs_per_sample(const struct dxil_signature *inputs)
{
    vec_for (const struct dxil_element, element, &inputs->elements) {
        if (element->interpolation == PER_SAMPLE ||
            element->interpolation == NO_PERSPECTIVE_PER_SAMPLE ||
            element->semantic == SV_SAMPLE_INDEX)
            return true;
    }
    return false;
}

/* dx.viewIdState starts with the counts of input and output scalars, and ends, for vertex and
 * pixel shaders, with a mask of outputs for each input.  No output depends on an added input. */
static void
extend_dependencies(struct dxil_shader *shader, uint32_t input_scalars)
{
    struct ir_module *module = shader->module;
    const struct ir_md *node = ir_md_first(module, "dx.viewIdState");
    size_t count = 0;
    const uint32_t *state = node ? ir_md_words_at(module, node, 0, &count) : NULL;

    if (count < 2 || state[0] >= input_scalars)
        return;

    size_t longer = count + (input_scalars - state[0]) * (((size_t)state[1] + 31) / 32);
    struct ir_value array = {
        .op = IR_DATA,
        .type = ir_type_of(module, IR_ARRAY, (uint32_t)longer, module->i32),
        .literals = cx_array(shader->cx, uint64_t, longer),
        .literal_count = longer,
    };

    for (size_t i = 0; i < count; i++)
        array.literals[i] = i ? state[i] : input_scalars;

    struct ir_md *value = ir_md_value(module, ir_constant(module, array));

    ir_md_set_first(module, "dx.viewIdState", ir_md_tuple(module, &value, 1));
}

static uint32_t
choose_row(struct dxil_shader *shader, const struct dxil_signature *inputs, const char *name,
           uint32_t row)
{
    row = row == PIXLOG_ANY_ROW ? dxil_rows_used(inputs, 0) : row;
    if (row >= DXIL_MAX_ROWS)
        cx_fail(shader->cx, CONFLICT,
                "there is no input row %u for %s; declare that input in the shader", row, name);
    vec_for (const struct dxil_element, element, &inputs->elements) {
        if (element->placed && row >= element->row && row - element->row < element->rows)
            cx_fail(
                shader->cx, CONFLICT,
                "input row %u holds %s, so %s cannot go there; change --position-row, or declare "
                "that input in the shader",
                row, element->name, name);
    }
    return row;
}

static struct ir_md *
make_input(struct dxil_shader *shader, const struct dxil_entry *entry,
           const struct dxil_signature *inputs, enum dxil_semantic semantic, uint32_t row)
{
    static const struct {
        const char *name;
        uint8_t component, interpolation, columns;
    } kinds[] = {
        [SV_VERTEX_ID] = {"SV_VertexID", COMPONENT_U32, 0, 1},
        [SV_INSTANCE_ID] = {"SV_InstanceID", COMPONENT_U32, 0, 1},
        [SV_POSITION] = {"SV_Position", COMPONENT_F32, NO_PERSPECTIVE, 4},
        [SV_SAMPLE_INDEX] = {"SV_SampleIndex", COMPONENT_U32, CONSTANT, 1},
    };
    struct ir_module *module = shader->module;
    struct ir_md *zero = ir_md_number(module, module->i32, 0);
    bool placed = semantic != SV_SAMPLE_INDEX;
    struct dxil_signature outputs = dxil_signature(shader, entry, DXIL_OUTPUTS);
    uint8_t interpolation = kinds[semantic].interpolation;

    /* The validator demands this with conservative depth.  A centroid is in the same pixel. */
    if (semantic == SV_POSITION && (dxil_find_element(&outputs, SV_DEPTH_LESS_EQUAL) ||
                                    dxil_find_element(&outputs, SV_DEPTH_GREATER_EQUAL)))
        interpolation = NO_PERSPECTIVE_CENTROID;
    if (placed) {
        row = choose_row(shader, inputs, kinds[semantic].name, row);
        if (shader->stage != STAGE_LIBRARY)
            extend_dependencies(shader, 4 * row + kinds[semantic].columns);
    }
    return ir_md_tuple(
        module,
        NODES(ir_md_number(module, module->i32, inputs->elements.count),
              ir_md_string(module, kinds[semantic].name),
              ir_md_number(module, module->i8, kinds[semantic].component),
              ir_md_number(module, module->i8, semantic), ir_md_tuple(module, &zero, 1),
              ir_md_number(module, module->i8, interpolation), ir_md_number(module, module->i32, 1),
              ir_md_number(module, module->i8, kinds[semantic].columns),
              ir_md_number(module, module->i32, placed ? row : UINT32_MAX),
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
    const struct ir_md *signatures = ir_md_at(*entry->node, ENTRY_SIGNATURES);
    const struct ir_md *list = ir_md_at(signatures, DXIL_INPUTS);
    struct ir_md *node =
        known ? ir_md_at(list, place) : make_input(shader, entry, &inputs, semantic, row);

    if (components && shader->validator >= VALIDATOR(5)) {
        struct ir_md *usage =
            ir_md_number(module, module->i32, components | (known ? known->usage_mask : 0));

        node = ir_md_with(module, node, FIELD_TAGS,
                          dxil_with_tag(module, ir_md_at(node, FIELD_TAGS), TAG_USAGE_MASK, usage));
    }
    dxil_set_field(shader, entry, ENTRY_SIGNATURES,
                   ir_md_tuple(module, NODES(ir_md_with(module, list, place, node),
                                             ir_md_at(signatures, DXIL_OUTPUTS),
                                             ir_md_at(signatures, DXIL_PATCH_CONSTANTS))));
    return known ? known->id : (uint32_t)place;
}
