/* ISG1, OSG1 and PSG1: a count, an offset, a record for each row of each element, and names. */
#include "instr/dxil/requirements.h"
#include "instr/dxil/signature.h"

enum { HEADER_BYTES = 8, ROW_BYTES = 32, DOMAIN_LINE = 1, DOMAIN_TRIANGLE = 2, DOMAIN_QUAD = 3 };
enum { STREAM_AT = 0, NAME_AT = 4, INDEX_AT = 8, REGISTER_AT = 20, MASK_AT = 24 };
enum { LINE_DETAIL = 15, LINE_DENSITY = 16 };

struct row {
    uint32_t stream, name, index, semantic, component, reg, masks, precision;
    size_t stored_place;
};

static const char what[] = "a signature";

size_t
dxil_part_row_count(struct context *cx, struct span part)
{
    uint32_t count = part.bytes ? span_word(cx, part, 0, what) : 0;

    cx_require(cx, count <= DXIL_STREAMS * UINT8_MAX, "%s claims %u rows", what, count);
    return count;
}

struct dxil_part_row
dxil_part_row_at(struct context *cx, struct span part, size_t index)
{
    uint64_t at = span_word(cx, part, 4, what) + (uint64_t)index * ROW_BYTES;
    const uint8_t *bytes = span_slice(cx, part, at, ROW_BYTES, what).bytes;

    return (struct dxil_part_row){span_string(cx, part, load_le32(bytes + NAME_AT), what),
                                  load_le32(bytes + STREAM_AT), load_le32(bytes + INDEX_AT),
                                  load_le32(bytes + REGISTER_AT), bytes[MASK_AT]};
}

uint8_t
dxil_part_component(const struct dxil_shader *shader, uint8_t component)
{
    /* i1, i16, u16, i32, u32, i64, u64, f16, f32, f64 */
    static const uint8_t codes[] = {0, 1, 5, 4, 2, 1, 8, 7, 6, 3, 9};

    if (component >= COUNT_OF(codes) || (component == 1 && shader->validator < VALIDATOR(5)))
        return 0;
    return codes[component];
}

static uint32_t
minimum_precision(const struct dxil_shader *shader, uint8_t component)
{
    static const uint8_t codes[] = {[2] = 4, [3] = 5, [8] = 1}; /* i16, u16, f16 */

    return component < COUNT_OF(codes) && !(shader->flags & FLAG(NATIVE_16_BIT)) ? codes[component]
                                                                                 : 0;
}

static uint32_t
part_semantic(uint8_t semantic, uint64_t domain)
{
    static const uint8_t codes[SV_COUNT] = {
        0,  6,  8, 1,  4,  5,  2,  3,  0,  0,  7,
        0,  10, 9, 66, 70, 64, 65, 68, 67, 69, [SV_BARYCENTRICS] = 23,
        24, 25};

    if (semantic == SV_TESS_FACTOR)
        return domain == DOMAIN_LINE       ? LINE_DENSITY
               : domain == DOMAIN_TRIANGLE ? 13
               : domain == DOMAIN_QUAD     ? 11
                                           : 0;
    if (semantic == SV_INSIDE_TESS_FACTOR)
        return domain == DOMAIN_TRIANGLE ? 14 : domain == DOMAIN_QUAD ? 12 : 0;
    return codes[semantic];
}

static uint64_t
domain_of(const struct dxil_shader *shader)
{
    const struct dxil_entry *entry = shader->entries.items;

    if (shader->stage == STAGE_HULL)
        return ir_md_number_at(shader->module, dxil_property(shader, entry, PROPERTY_HULL), 3);
    if (shader->stage == STAGE_DOMAIN)
        return ir_md_number_at(shader->module, dxil_property(shader, entry, PROPERTY_DOMAIN), 0);
    return 0;
}

/* Its components, and above them those that an input always reads or an output never writes. */
static uint32_t
masks_of(const struct dxil_shader *shader, const struct dxil_element *element, bool is_input)
{
    uint32_t mask = ((1U << element->columns) - 1) << element->column;
    uint32_t used = (uint32_t)element->usage_mask << element->column;

    if (shader->validator < VALIDATOR(5))
        return mask | (is_input ? 0 : (~mask & 0xFF) << 8);
    return mask | (is_input ? used & 0xFF : ~used & 0xF) << 8;
}

/* Older validators share only the names of system values. */
static size_t
name_offset(const struct dxil_shader *shader, const struct dxil_element *element, blob *names,
            struct map *known)
{
    struct map_entry *entry = cx_map_entry(shader->cx, known, string_span(element->name));

    if (entry->is_new || (shader->validator < VALIDATOR(7) && element->semantic == SV_NONE)) {
        entry->number = names->count;
        blob_add(shader->cx, names, string_span(element->name));
        blob_add_zeros(shader->cx, names, 1);
    }
    return entry->number;
}

static bool
comes_before(const struct row *a, const struct row *b)
{
    if (a->stream != b->stream)
        return a->stream < b->stream;
    if (a->reg != b->reg)
        return a->reg < b->reg;
    return a->name != b->name ? a->name < b->name : a->stored_place < b->stored_place;
}

/* DXC's sort is not stable, so rows that tie keep the order that it happened to give them. */
static size_t
stored_place(struct span stored, const struct row *row)
{
    size_t at = HEADER_BYTES;

    for (; at + ROW_BYTES <= stored.size && at < ROW_BYTES * UINT8_MAX; at += ROW_BYTES) {
        if (load_le32(stored.bytes + at + STREAM_AT) == row->stream &&
            load_le32(stored.bytes + at + INDEX_AT) == row->index &&
            load_le32(stored.bytes + at + REGISTER_AT) == row->reg &&
            stored.bytes[at + MASK_AT] == (uint8_t)row->masks)
            break;
    }
    return at;
}

struct span
dxil_signature_part(const struct dxil_shader *shader, enum dxil_direction direction)
{
    static const uint32_t tags[] = {PART_INPUTS, PART_OUTPUTS, PART_PATCH_CONSTANTS};
    struct context *cx = shader->cx;
    struct dxil_signature signature = dxil_signature(shader, shader->entries.items, direction);
    bool is_input = direction == DXIL_INPUTS ||
                    (direction == DXIL_PATCH_CONSTANTS && shader->stage == STAGE_DOMAIN);
    VEC(struct row) rows = {0};
    struct map known_names = {0};
    blob names = {0}, out = {0};

    vec_for (const struct dxil_element, element, &signature.elements) {
        struct row row = {
            .stream = element->stream,
            .name = (uint32_t)name_offset(shader, element, &names, &known_names),
            .semantic = part_semantic(element->semantic, domain_of(shader)),
            .component = dxil_part_component(shader, element->component),
            .reg = element->placed ? element->row : UINT32_MAX,
            .masks = masks_of(shader, element, is_input),
            .precision = minimum_precision(shader, element->component),
        };

        vec_for (const uint32_t, index, &element->indices) {
            size_t at = rows.count;

            row.index = *index;
            row.stored_place = stored_place(dxbc_find(&shader->container, tags[direction]), &row);
            vec_push(cx, &rows, row);
            for (; at > 0 && comes_before(&row, &rows.items[at - 1]); at--)
                rows.items[at] = rows.items[at - 1];
            rows.items[at] = row;
            row.reg += element->placed;
            row.semantic = row.semantic == LINE_DENSITY ? LINE_DETAIL : row.semantic;
        }
    }

    uint32_t names_at = (uint32_t)(HEADER_BYTES + rows.count * ROW_BYTES);

    blob_add_words(cx, &out, WORDS((uint32_t)rows.count, HEADER_BYTES));
    vec_for (const struct row, row, &rows)
        blob_add_words(cx, &out,
                       WORDS(row->stream, names_at + row->name, row->index, row->semantic,
                             row->component, row->reg, row->masks, row->precision));
    blob_add(cx, &out, blob_span(&names));
    if (shader->validator >= VALIDATOR(7))
        blob_align(cx, &out);
    return blob_span(&out);
}
