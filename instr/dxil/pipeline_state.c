/* PSV0: what the runtime checks a pipeline against.  Each version adds to the one before.
 *
 *   size of the information, the information
 *   resource count [, size of one, the resources]
 *   from version 1: strings, semantic indices, [size of one element, the elements], dependencies
 */
#include "instr/dxil/requirements.h"
#include "instr/dxil/signature.h"

struct writer {
    const struct dxil_shader *shader;
    struct context *cx;
    unsigned version;
    struct dxil_signature signatures[DXIL_DIRECTIONS];
    blob out, strings, elements;
    VEC(uint32_t) indices;
};

static uint32_t
state(const struct writer *writer, enum dxil_property tag, size_t index)
{
    const struct dxil_shader *shader = writer->shader;

    return (uint32_t)ir_md_number_at(shader->module,
                                     dxil_property(shader, shader->entries.items, tag), index);
}

static uint32_t
shared_bytes(const struct dxil_shader *shader)
{
    uint32_t bytes = 0;

    vec_for (struct ir_value *, global, &shader->module->globals)
        bytes += dxil_shared_size(shader, *global);
    return bytes;
}

static void
write_stage_words(struct writer *writer)
{
    const struct dxil_signature *outputs = &writer->signatures[DXIL_OUTPUTS];
    uint32_t position = dxil_find_element(outputs, SV_POSITION) != NULL, words[4] = {0};

    switch (writer->shader->stage) {
    case STAGE_VERTEX: words[0] = position; break;
    case STAGE_HULL: /* control points in and out, domain, primitive */
        words[0] = state(writer, PROPERTY_HULL, 1);
        words[1] = state(writer, PROPERTY_HULL, 2);
        words[2] = state(writer, PROPERTY_HULL, 3);
        words[3] = state(writer, PROPERTY_HULL, 5);
        break;
    case STAGE_DOMAIN: /* control points, position, domain */
        words[0] = state(writer, PROPERTY_DOMAIN, 1);
        words[1] = position;
        words[2] = state(writer, PROPERTY_DOMAIN, 0);
        break;
    case STAGE_GEOMETRY: /* primitive, topology, streams, position */
        words[0] = state(writer, PROPERTY_GEOMETRY, 0);
        words[1] = state(writer, PROPERTY_GEOMETRY, 3);
        words[2] = state(writer, PROPERTY_GEOMETRY, 2) ? state(writer, PROPERTY_GEOMETRY, 2) : 1;
        words[3] = position;
        break;
    case STAGE_PIXEL:
        words[0] = dxil_writes_depth(outputs) |
                   (uint32_t)dxil_runs_per_sample(&writer->signatures[DXIL_INPUTS]) << 8;
        break;
    case STAGE_MESH: /* shared bytes, those that depend on the view, payload, vertices and
                        primitives */
        words[0] = shared_bytes(writer->shader);
        words[2] = state(writer, PROPERTY_MESH, 4);
        words[3] = (state(writer, PROPERTY_MESH, 1) & 0xFFFF) | state(writer, PROPERTY_MESH, 2)
                                                                    << 16;
        break;
    case STAGE_AMPLIFICATION: words[0] = state(writer, PROPERTY_AMPLIFICATION, 1); break;
    default: break;
    }
    blob_add_words(writer->cx, &writer->out, words, COUNT_OF(words));
}

static void
write_counts(struct writer *writer)
{
    const struct dxil_shader *shader = writer->shader;
    const struct dxil_signature *all = writer->signatures;
    uint32_t special = dxil_rows_used(&all[DXIL_PATCH_CONSTANTS], 0);

    if (shader->stage == STAGE_GEOMETRY)
        special = state(writer, PROPERTY_GEOMETRY, 1);
    if (shader->stage == STAGE_MESH)
        special |= state(writer, PROPERTY_MESH, 3) << 8;
    blob_add_words(
        writer->cx, &writer->out,
        WORDS(
            FOURCC(shader->stage, (shader->flags & FLAG(VIEW_ID)) != 0, 0, 0) | special << 16,
            FOURCC(all[DXIL_INPUTS].elements.count, all[DXIL_OUTPUTS].elements.count,
                   all[DXIL_PATCH_CONSTANTS].elements.count, dxil_rows_used(&all[DXIL_INPUTS], 0)),
            FOURCC(dxil_rows_used(&all[DXIL_OUTPUTS], 0), dxil_rows_used(&all[DXIL_OUTPUTS], 1),
                   dxil_rows_used(&all[DXIL_OUTPUTS], 2), dxil_rows_used(&all[DXIL_OUTPUTS], 3))));
}

static uint32_t
add_string(struct writer *writer, const char *string)
{
    uint32_t offset = (uint32_t)writer->strings.count;

    blob_add(writer->cx, &writer->strings,
             (struct span){(const uint8_t *)string, strlen(string) + 1});
    return offset;
}

static void
write_information(struct writer *writer)
{
    static const uint32_t sizes[] = {24, 36, 48, 52, 56};
    const struct dxil_shader *shader = writer->shader;
    const struct dxil_entry *entry = shader->entries.items;
    uint32_t waves[2], threads[3];

    dxil_group_size(shader, entry, threads);
    dxil_wave_size(shader, entry, waves);
    blob_add_words(writer->cx, &writer->out, &sizes[writer->version], 1);
    write_stage_words(writer);
    blob_add_words(writer->cx, &writer->out, WORDS(waves[0], waves[0] ? waves[1] : UINT32_MAX));
    write_counts(writer);
    blob_add_words(writer->cx, &writer->out, threads, COUNT_OF(threads));

    uint32_t name = writer->version >= 3 ? add_string(writer, entry->name) : 0;

    blob_add_words(writer->cx, &writer->out, WORDS(name, threads[0] ? shared_bytes(shader) : 0));
    writer->out.count = 4 + sizes[writer->version];
}

static uint32_t
binding_type(const struct dxil_resource *resource)
{
    enum { SAMPLER = 1, CBV, TYPED, RAW, STRUCTURED, UAV_OFFSET = 3, UAV_WITH_COUNTER = 9 };
    uint32_t offset = resource->class == CLASS_UAV ? UAV_OFFSET : 0;

    switch (resource->kind) {
    case KIND_SAMPLER: return SAMPLER;
    case KIND_CBUFFER: return CBV;
    case KIND_ACCELERATION_STRUCTURE:
    case KIND_RAW_BUFFER: return RAW + offset;
    case KIND_STRUCTURED_BUFFER:
        return resource->flags & RESOURCE_HAS_COUNTER ? UAV_WITH_COUNTER : STRUCTURED + offset;
    default: return TYPED + offset;
    }
}

static void
write_resources(struct writer *writer)
{
    uint32_t words = writer->version >= 2 ? 6 : 4, count = 0;

    for (size_t i = 0; i < CLASS_COUNT; i++)
        count += (uint32_t)writer->shader->resources[i].count;
    blob_add_words(writer->cx, &writer->out, (const uint32_t[]){count, 4 * words}, count ? 2 : 1);
    for (size_t i = 0; i < CLASS_COUNT; i++) {
        vec_for (struct dxil_resource *, at, &writer->shader->resources[dxil_class_order[i]]) {
            const struct dxil_resource *resource = *at;
            const uint32_t record[] = {
                binding_type(resource), resource->space,
                resource->first,        resource_last(resource),
                resource->kind,         (resource->flags & RESOURCE_ATOMIC_64) != 0};

            blob_add_words(writer->cx, &writer->out, record, words);
        }
    }
}

/* Elements share any run that matches. */
static uint32_t
add_indices(struct writer *writer, const struct dxil_element *element)
{
    size_t count = element->indices.count, start = writer->indices.count;

    for (size_t at = 0; count && at + count <= start; at++) {
        if (memcmp(writer->indices.items + at, element->indices.items, count * sizeof(uint32_t)) ==
            0)
            return (uint32_t)at;
    }
    vec_for (const uint32_t, index, &element->indices)
        vec_push(writer->cx, &writer->indices, *index);
    return (uint32_t)start;
}

static void
add_element(struct writer *writer, const struct dxil_element *element)
{
    enum { PLACED = 0x40 };
    uint32_t name =
        element->semantic == SV_NONE && *element->name ? add_string(writer, element->name) : 0;
    uint32_t indices = add_indices(writer, element);

    blob_add_words(
        writer->cx, &writer->elements,
        WORDS(name, indices,
              FOURCC(element->rows, element->row,
                     element->columns | (element->placed ? PLACED | element->column << 4 : 0),
                     element->semantic),
              FOURCC(dxil_part_component(writer->shader, element->component),
                     element->interpolation, element->stream << 4 | (element->dynamic_mask & 0xF),
                     0)));
}

/* dx.viewIdState: the input count, then for each set of outputs their count, a mask of those that
 * depend on the view, and a mask for each input.  PSV0 has all view masks first, and pads each
 * table to whole rows of inputs. */
struct dependencies {
    const uint32_t *words;
    size_t count, at;
    blob view_masks, tables;
};

static uint32_t
take_word(struct dependencies *from)
{
    return from->at < from->count ? from->words[from->at++] : 0;
}

static void
copy_masks(struct writer *writer, struct dependencies *from, blob *to, uint32_t masks,
           uint32_t padded, uint32_t output_rows)
{
    uint32_t words = (output_rows + 7) / 8;

    for (uint32_t i = 0; i < padded * words; i++)
        blob_add_words(writer->cx, to, WORDS(i / words < masks ? take_word(from) : 0));
}

static void
write_dependencies(struct writer *writer)
{
    const struct dxil_shader *shader = writer->shader;
    const struct ir_md *node = ir_md_first(shader->module, "dx.viewIdState");
    uint32_t views = (shader->flags & FLAG(VIEW_ID)) != 0;
    uint32_t input_room = 4U * dxil_rows_used(&writer->signatures[DXIL_INPUTS], 0);
    uint32_t constant_rows = dxil_rows_used(&writer->signatures[DXIL_PATCH_CONSTANTS], 0);
    struct dependencies from = {0};

    from.words = node ? ir_md_words_at(shader->module, node, 0, &from.count) : NULL;

    uint32_t inputs = take_word(&from);

    for (unsigned stream = 0; stream < (shader->stage == STAGE_GEOMETRY ? DXIL_STREAMS : 1);
         stream++) {
        uint32_t rows = dxil_rows_used(&writer->signatures[DXIL_OUTPUTS], stream);

        take_word(&from);
        copy_masks(writer, &from, &from.view_masks, views, views, rows);
        copy_masks(writer, &from, &from.tables, inputs, input_room, rows);
    }

    uint32_t constants = take_word(&from);

    if (shader->stage == STAGE_DOMAIN) {
        copy_masks(writer, &from, &from.tables, constants, 4 * constant_rows,
                   dxil_rows_used(&writer->signatures[DXIL_OUTPUTS], 0));
    } else {
        copy_masks(writer, &from, &from.view_masks, views, views, constant_rows);
        copy_masks(writer, &from, &from.tables, inputs, input_room, constant_rows);
    }
    blob_add(writer->cx, &writer->out, blob_span(&from.view_masks));
    blob_add(writer->cx, &writer->out, blob_span(&from.tables));
}

struct span
dxil_pipeline_state_part(const struct dxil_shader *shader)
{
    enum { ELEMENT_BYTES = 16 };
    static const unsigned since[] = {VALIDATOR(1), VALIDATOR(6), VALIDATOR(8), VALIDATOR(10)};
    struct writer writer = {.shader = shader, .cx = shader->cx};

    while (writer.version < COUNT_OF(since) && shader->validator >= since[writer.version])
        writer.version++;
    add_string(&writer, "");
    for (enum dxil_direction direction = 0; direction < DXIL_DIRECTIONS; direction++) {
        writer.signatures[direction] = dxil_signature(shader, shader->entries.items, direction);
        vec_for (const struct dxil_element, element, &writer.signatures[direction].elements)
            add_element(&writer, element);
    }
    write_information(&writer);
    write_resources(&writer);
    if (writer.version == 0)
        return blob_span(&writer.out);

    blob_align(writer.cx, &writer.strings);
    blob_add_words(writer.cx, &writer.out, WORDS((uint32_t)writer.strings.count));
    blob_add(writer.cx, &writer.out, blob_span(&writer.strings));
    blob_add_words(writer.cx, &writer.out, WORDS((uint32_t)writer.indices.count));
    blob_add_words(writer.cx, &writer.out, writer.indices.items, writer.indices.count);
    if (writer.elements.count)
        blob_add_words(writer.cx, &writer.out, WORDS(ELEMENT_BYTES));
    blob_add(writer.cx, &writer.out, blob_span(&writer.elements));
    write_dependencies(&writer);
    return blob_span(&writer.out);
}
