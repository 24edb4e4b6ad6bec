#include "instr/dxil/linkage.h"

struct outputs {
    enum dxil_stage stage;
    struct span vertices, primitives; /* signature parts; only a mesh shader has the second */
};

static char
lower(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? (char)(letter - 'A' + 'a') : letter;
}

static bool
same_semantic(const char *a, const char *b)
{
    while (*a && lower(*a) == lower(*b))
        a++, b++;
    return !*a && !*b;
}

/* Its name is NULL if there is none. */
static struct dxil_part_row
find_output(struct context *cx, struct span part, uint32_t stream, const char *name, uint32_t index)
{
    for (size_t i = 0, count = dxil_part_row_count(cx, part); i < count; i++) {
        struct dxil_part_row output = dxil_part_row_at(cx, part, i);

        if (output.stream == stream && output.index == index && same_semantic(output.name, name))
            return output;
    }
    return (struct dxil_part_row){0};
}

static struct dxil_part_row
find_position(struct context *cx, const struct outputs *outputs, uint32_t stream)
{
    return find_output(cx, outputs->vertices, stream, "SV_Position", 0);
}

/* There are none for a stage that never feeds the rasterizer. */
static struct outputs
read_outputs(struct context *cx, struct span file)
{
    struct dxbc container = dxbc_read(cx, file);
    uint32_t stage = dxil_program_stage(cx, dxil_find_program(cx, &container));

    if (stage != STAGE_VERTEX && stage != STAGE_DOMAIN && stage != STAGE_GEOMETRY &&
        stage != STAGE_MESH)
        return (struct outputs){0};
    return (struct outputs){(enum dxil_stage)stage, dxbc_find(&container, PART_OUTPUTS),
                            stage == STAGE_MESH ? dxbc_find(&container, PART_PATCH_CONSTANTS)
                                                : (struct span){0}};
}

static bool
has_position(struct context *cx, const struct outputs *outputs)
{
    bool found = false;

    for (uint32_t stream = 0; stream < DXIL_STREAMS; stream++)
        found |= find_position(cx, outputs, stream).name != NULL;
    return found;
}

struct span
dxil_extract_outputs(struct context *cx, struct span file)
{
    struct outputs outputs = read_outputs(cx, file);
    struct dxbc container = {0};
    blob program = {0};

    if (!has_position(cx, &outputs))
        return (struct span){0};
    blob_add_words(cx, &program, WORDS((uint32_t)outputs.stage << PROGRAM_STAGE_SHIFT));
    dxbc_set(cx, &container, PART_PROGRAM, blob_span(&program));
    dxbc_set(cx, &container, PART_OUTPUTS, outputs.vertices);
    if (outputs.primitives.bytes)
        dxbc_set(cx, &container, PART_PATCH_CONSTANTS, outputs.primitives);
    return dxbc_write(cx, &container);
}

bool
dxil_must_be_written(const struct dxil_element *input)
{
    return input->semantic == SV_NONE || input->semantic == SV_CLIP_DISTANCE ||
           input->semantic == SV_CULL_DISTANCE;
}

static bool
feeds_row(struct context *cx, const struct outputs *outputs, uint32_t stream,
          const struct dxil_element *input, uint32_t row)
{
    uint32_t index = input->indices.items[row];
    uint32_t columns = ((1U << input->columns) - 1) << input->column;
    struct dxil_part_row output = find_output(cx, outputs->vertices, stream, input->name, index);

    if (!output.name)
        output = find_output(cx, outputs->primitives, stream, input->name, index);
    if (!output.name)
        return !dxil_must_be_written(input);
    return outputs->stage == STAGE_MESH ||
           (output.row == input->row + row && !(columns & ~(uint32_t)output.columns));
}

static bool
feeds(struct context *cx, const struct outputs *outputs, uint32_t stream,
      const struct dxil_signature *inputs)
{
    vec_for (const struct dxil_element, input, &inputs->elements) {
        for (uint32_t row = 0; input->placed && row < input->indices.count; row++) {
            if (!feeds_row(cx, outputs, stream, input, row))
                return false;
        }
    }
    return true;
}

struct vote {
    bool any_fits;
    uint32_t row;
    const char *name; /* of the first stage that gave the row */
};

#define LACKS_POSITION "needs SV_Position in the row where the stage before writes it, but "

/* Any stream of a geometry shader may be the one that is rasterized. */
static void
count_votes(struct context *cx, const struct pixlog_shader *stage,
            const struct dxil_signature *inputs, struct vote *vote)
{
    const char *name = stage->name ? stage->name : "a previous stage";

    cx_blame(cx, name);

    struct outputs outputs = stage->size
                                 ? read_outputs(cx, (struct span){stage->bytes, stage->size})
                                 : (struct outputs){0};

    for (uint32_t stream = 0; stream < DXIL_STREAMS; stream++) {
        struct dxil_part_row position = find_position(cx, &outputs, stream);

        if (!position.name || !feeds(cx, &outputs, stream, inputs))
            continue;
        vote->any_fits = true;
        if (outputs.stage == STAGE_MESH || position.row == vote->row)
            continue;
        if (vote->name) {
            cx_blame(cx, NULL);
            cx_fail(cx, CONFLICT,
                    LACKS_POSITION "that is row %u in %.150s and row %u in %.150s; name the right "
                                   "one with --previous-stage, or give --position-row",
                    vote->row, vote->name, position.row, name);
        }
        *vote = (struct vote){true, position.row, name};
    }
    cx_blame(cx, NULL);
}

uint32_t
dxil_position_row(const struct dxil_shader *shader, const struct dxil_signature *inputs)
{
    struct vote vote = {.row = PIXLOG_ANY_ROW};

    for (size_t i = 0; i < shader->previous_stage_count; i++)
        count_votes(shader->cx, &shader->previous_stages[i], inputs, &vote);
    if (!vote.any_fits)
        cx_fail(shader->cx, CONFLICT,
                LACKS_POSITION "%s; give that shader with --previous-stage, give --position-row, "
                               "or declare SV_Position in this one",
                shader->previous_stage_count ? "no shader given has outputs that fit its inputs"
                                             : "that stage is not given");
    return vote.row;
}
