#include "instr/dxil/signature.h"

static struct dxil_element
read_element(struct ir_module *module, const struct ir_md *node)
{
    const struct ir_md *tags = ir_md_at(node, ELEMENT_TAGS),
                       *indices = ir_md_at(node, ELEMENT_INDICES);
    uint64_t row = ir_md_number_at(module, node, ELEMENT_ROW);
    bool placed = row != UINT32_MAX;
    struct dxil_element element = {
        .id = (uint32_t)ir_md_number_at(module, node, ELEMENT_ID),
        .name = ir_md_string_at(module, node, ELEMENT_NAME),
        .component = (uint8_t)ir_md_number_at(module, node, ELEMENT_COMPONENT),
        .semantic = (uint8_t)ir_md_number_at(module, node, ELEMENT_SEMANTIC),
        .interpolation = (uint8_t)ir_md_number_at(module, node, ELEMENT_INTERPOLATION),
        .rows = (uint8_t)ir_md_number_at(module, node, ELEMENT_ROWS),
        .columns = (uint8_t)ir_md_number_at(module, node, ELEMENT_COLUMNS),
        .row = placed ? (uint8_t)row : 0,
        .column = placed ? (uint8_t)ir_md_number_at(module, node, ELEMENT_COLUMN) : 0,
        .placed = placed,
        .stream = (uint8_t)dxil_tagged_number(module, tags, ELEMENT_TAG_STREAM, 0),
        .dynamic_mask = (uint8_t)dxil_tagged_number(module, tags, ELEMENT_TAG_DYNAMIC_MASK, 0),
        .usage_mask = (uint8_t)dxil_tagged_number(module, tags, ELEMENT_TAG_USAGE_MASK, 0),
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
        if (element->interpolation == INTERPOLATE_PER_SAMPLE ||
            element->interpolation == INTERPOLATE_NO_PERSPECTIVE_PER_SAMPLE ||
            element->semantic == SV_SAMPLE_INDEX)
            return true;
    }
    return false;
}

bool
dxil_writes_depth(const struct dxil_signature *outputs)
{
    vec_for (const struct dxil_element, element, &outputs->elements) {
        if (element->semantic >= SV_DEPTH && element->semantic <= SV_DEPTH_GREATER_EQUAL)
            return true;
    }
    return false;
}
