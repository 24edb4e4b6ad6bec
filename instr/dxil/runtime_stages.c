/* What RDAT says of a library's entry points that are neither nodes nor for ray tracing.  Only a
 * shader model in preview has these tables. */
#include "instr/dxil/runtime_data.h"
#include "instr/dxil/signature.h"

enum { WRITES_POSITION = 2, WRITES_DEPTH = 4, RUNS_PER_SAMPLE = 8 };

struct stage_writer {
    struct rdat *rdat;
    const struct dxil_entry *entry;
    rdat_words record;
};

static void
put(struct stage_writer *writer, uint32_t word)
{
    vec_push(writer->rdat->shader->cx, &writer->record, word);
}

/* DXC leaves them empty: an offset and a size for each. */
static void
put_masks(struct stage_writer *writer, unsigned count)
{
    for (unsigned i = 0; i < 2 * count; i++)
        put(writer, 0);
}

static struct dxil_signature
put_signature(struct stage_writer *writer, enum dxil_direction direction)
{
    struct rdat *rdat = writer->rdat;
    struct dxil_signature signature = dxil_signature(rdat->shader, writer->entry, direction);
    rdat_words records = {0};

    vec_for (const struct dxil_element, element, &signature.elements) {
        uint32_t name = rdat_string(rdat, element->name);
        uint32_t indices = rdat_list(rdat, element->indices.items, element->indices.count);
        uint32_t place = ((element->columns - 1U) & 3) |
                         (element->placed ? element->column & 3U : 3) << 2 |
                         (element->stream & 3U) << 4;
        uint32_t masks = (element->usage_mask & 15U) | (element->dynamic_mask & 15U) << 4;
        uint32_t record =
            rdat_record(rdat, RDAT_ELEMENTS,
                        WORDS(name, indices,
                              FOURCC(element->semantic, element->component, element->interpolation,
                                     element->placed ? element->row : UINT8_MAX),
                              FOURCC(place, masks, 0, 0)));

        vec_push(rdat->shader->cx, &records, record);
    }
    put(writer, rdat_list(rdat, records.items, records.count));
    return signature;
}

static uint32_t
state(const struct stage_writer *writer, enum dxil_property tag, size_t index)
{
    const struct dxil_shader *shader = writer->rdat->shader;

    return (uint32_t)ir_md_number_at(shader->module, dxil_property(shader, writer->entry, tag),
                                     index);
}

static uint8_t
small_state(const struct stage_writer *writer, enum dxil_property tag, size_t index)
{
    return (uint8_t)state(writer, tag, index);
}

static void
put_group(struct stage_writer *writer, uint32_t shared_bytes)
{
    uint32_t size[3];

    dxil_group_size(writer->rdat->shader, writer->entry, size);
    put(writer, rdat_list(writer->rdat, size, COUNT_OF(size)));
    put(writer, shared_bytes);
}

static uint8_t
streams_of(const struct dxil_signature *outputs)
{
    uint8_t streams = 0;

    vec_for (const struct dxil_element, element, &outputs->elements)
        streams |= (uint8_t)(1U << element->stream % DXIL_STREAMS);
    return streams;
}

/* What follows the signatures.  Returns the stage's table. */
static enum rdat_part
put_rest(struct stage_writer *writer, const struct dxil_signature *outputs, uint32_t shared_bytes)
{
    switch (writer->entry->stage) {
    case STAGE_VERTEX: put_masks(writer, 1); return RDAT_VERTEX;
    case STAGE_HULL: /* control points in and out, domain, primitive */
        put_masks(writer, 4);
        put(writer,
            FOURCC(small_state(writer, PROPERTY_HULL, 1), small_state(writer, PROPERTY_HULL, 2),
                   small_state(writer, PROPERTY_HULL, 3), small_state(writer, PROPERTY_HULL, 5)));
        return RDAT_HULL;
    case STAGE_DOMAIN: /* control points, domain */
        put_masks(writer, 3);
        put(writer, FOURCC(small_state(writer, PROPERTY_DOMAIN, 1),
                           small_state(writer, PROPERTY_DOMAIN, 0), 0, 0));
        return RDAT_DOMAIN;
    case STAGE_GEOMETRY: /* primitive, the first stream's topology, vertices, streams */
        put_masks(writer, 2);
        put(writer, FOURCC(small_state(writer, PROPERTY_GEOMETRY, 0),
                           state(writer, PROPERTY_GEOMETRY, 2) & 1
                               ? small_state(writer, PROPERTY_GEOMETRY, 3)
                               : 0,
                           small_state(writer, PROPERTY_GEOMETRY, 1), streams_of(outputs)));
        return RDAT_GEOMETRY;
    case STAGE_COMPUTE: put_group(writer, shared_bytes); return RDAT_COMPUTE;
    case STAGE_MESH: /* shared bytes that depend on the view, payload, counts, topology */
        put_masks(writer, 2);
        put_group(writer, shared_bytes);
        put(writer, 0);
        put(writer, state(writer, PROPERTY_MESH, 4));
        put(writer, (state(writer, PROPERTY_MESH, 1) & 0xFFFF) | state(writer, PROPERTY_MESH, 2)
                                                                     << 16);
        put(writer, small_state(writer, PROPERTY_MESH, 3));
        return RDAT_MESH;
    case STAGE_AMPLIFICATION:
        put_group(writer, shared_bytes);
        put(writer, state(writer, PROPERTY_AMPLIFICATION, 1));
        return RDAT_AMPLIFICATION;
    default: return RDAT_PIXEL;
    }
}

uint32_t
rdat_add_stage(struct rdat *rdat, const struct dxil_entry *entry, uint32_t shared_bytes,
               uint8_t *flags)
{
    struct stage_writer writer = {rdat, entry, {0}};
    unsigned stage = 1U << entry->stage;
    struct dxil_signature inputs = {0}, outputs = {0};

    if (!(stage & GROUP_STAGES))
        inputs = put_signature(&writer, DXIL_INPUTS);
    if (!(stage & GROUP_STAGES) || stage == STAGE(MESH))
        outputs = put_signature(&writer, DXIL_OUTPUTS);
    if (stage & (STAGE(HULL) | STAGE(DOMAIN) | STAGE(MESH)))
        put_signature(&writer, DXIL_PATCH_CONSTANTS);
    if (stage == STAGE(PIXEL))
        *flags |= (uint8_t)((dxil_runs_per_sample(&inputs) ? RUNS_PER_SAMPLE : 0) |
                            (dxil_writes_depth(&outputs) ? WRITES_DEPTH : 0));
    else if (stage != STAGE(HULL) && dxil_find_element(&outputs, SV_POSITION))
        *flags |= WRITES_POSITION;

    enum rdat_part table = put_rest(&writer, &outputs, shared_bytes);

    return rdat_record(rdat, table, writer.record.items, writer.record.count);
}
