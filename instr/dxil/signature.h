/* An entry point's inputs and outputs. */
#ifndef PIXLOG_DXIL_SIGNATURE_H
#define PIXLOG_DXIL_SIGNATURE_H

#include "instr/dxil/shader.h"

enum dxil_direction { DXIL_INPUTS, DXIL_OUTPUTS, DXIL_PATCH_CONSTANTS, DXIL_DIRECTIONS };

enum dxil_semantic {
    SV_NONE = 0,
    SV_VERTEX_ID = 1,
    SV_INSTANCE_ID = 2,
    SV_POSITION = 3,
    SV_TARGET_INDEX = 4,
    SV_VIEWPORT_INDEX = 5,
    SV_CLIP_DISTANCE = 6,
    SV_CULL_DISTANCE = 7,
    SV_PRIMITIVE_ID = 10,
    SV_SAMPLE_INDEX = 12,
    SV_TARGET = 16,
    SV_DEPTH = 17,
    SV_DEPTH_LESS_EQUAL = 18,
    SV_DEPTH_GREATER_EQUAL = 19,
    SV_STENCIL_REFERENCE = 20,
    SV_TESS_FACTOR = 25,
    SV_INSIDE_TESS_FACTOR = 26,
    SV_BARYCENTRICS = 28,
    SV_SHADING_RATE = 29,
    SV_COUNT = 31,
};

enum { DXIL_MAX_ROWS = 32, DXIL_STREAMS = 4 };

/* The metadata of an element. */
enum dxil_element_field {
    ELEMENT_ID,
    ELEMENT_NAME,
    ELEMENT_COMPONENT,
    ELEMENT_SEMANTIC,
    ELEMENT_INDICES,
    ELEMENT_INTERPOLATION,
    ELEMENT_ROWS,
    ELEMENT_COLUMNS,
    ELEMENT_ROW,
    ELEMENT_COLUMN,
    ELEMENT_TAGS,
};

enum { ELEMENT_TAG_STREAM = 0, ELEMENT_TAG_DYNAMIC_MASK = 2, ELEMENT_TAG_USAGE_MASK = 3 };

enum dxil_component { COMPONENT_U16 = 3, COMPONENT_U32 = 5, COMPONENT_F32 = 9 };

enum dxil_interpolation {
    INTERPOLATE_CONSTANT = 1,
    INTERPOLATE_NO_PERSPECTIVE = 4,
    INTERPOLATE_NO_PERSPECTIVE_CENTROID = 5,
    INTERPOLATE_PER_SAMPLE = 6,
    INTERPOLATE_NO_PERSPECTIVE_PER_SAMPLE = 7,
};

struct dxil_element {
    uint32_t id;
    const char *name;
    uint8_t component, semantic, interpolation;
    uint8_t rows, columns, row, column; /* row and column are 0 unless it is placed */
    bool placed;
    uint8_t stream, dynamic_mask, usage_mask;
    VEC(uint32_t) indices; /* of its semantic: one for each row */
};

struct dxil_signature {
    VEC(struct dxil_element) elements;
};

struct dxil_signature dxil_signature(const struct dxil_shader *shader,
                                     const struct dxil_entry *entry, enum dxil_direction direction);

/* NULL if there is none. */
const struct dxil_element *dxil_find_element(const struct dxil_signature *signature,
                                             enum dxil_semantic semantic);

uint8_t dxil_rows_used(const struct dxil_signature *signature, unsigned stream);
bool dxil_writes_depth(const struct dxil_signature *outputs);
bool dxil_runs_per_sample(const struct dxil_signature *inputs);

/* inputs.c: declares that the entry reads these components of a system value, adding the input if
 * need be, and returns its ID.  With PIXLOG_ANY_ROW, SV_Position goes where the previous stages
 * have it, and any other input in the first free row. */
uint32_t dxil_need_input(struct dxil_shader *shader, struct dxil_entry *entry,
                         enum dxil_semantic semantic, uint8_t components, uint32_t row);

/* signature_part.c: ISG1, OSG1 or PSG1. */

/* One row of an element, as such a part has it. */
struct dxil_part_row {
    const char *name;
    uint32_t stream, index, row;
    uint8_t columns; /* a bit for each */
};

/* A part that is missing has none. */
size_t dxil_part_row_count(struct context *cx, struct span part);
struct dxil_part_row dxil_part_row_at(struct context *cx, struct span part, size_t index);

struct span dxil_signature_part(const struct dxil_shader *shader, enum dxil_direction direction);
uint8_t dxil_part_component(const struct dxil_shader *shader, uint8_t component);

/* pipeline_state.c: PSV0. */
struct span dxil_pipeline_state_part(const struct dxil_shader *shader);

#endif
