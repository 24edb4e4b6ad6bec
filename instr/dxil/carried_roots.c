#include "instr/dxil/carried_roots.h"

#include "instr/dxil/runtime_data.h"

enum { KIND_AT = 0, NAME_AT = 4, OFFSET_AT = 8, SIZE_AT = 12 }; /* in a subobject's record */

static const char what[] = "the runtime data";

static rdat_raw_parts
runtime_parts(struct context *cx, const struct dxbc *container)
{
    struct span runtime_data = dxbc_find(container, PART_RUNTIME_DATA);

    return runtime_data.bytes ? rdat_split(cx, runtime_data) : (rdat_raw_parts){0};
}

/* One that is missing is empty. */
static struct span *
part_of(struct context *cx, const rdat_raw_parts *parts, enum rdat_part type)
{
    vec_for (struct rdat_raw_part, part, parts) {
        if (part->type == type)
            return &part->bytes;
    }
    return cx_new(cx, struct span);
}

carried_roots
carried_roots_find(struct context *cx, const struct dxbc *container)
{
    rdat_raw_parts parts = runtime_parts(cx, container);
    struct span own = dxbc_find(container, PART_ROOT_SIGNATURE);
    struct span table = *part_of(cx, &parts, RDAT_SUBOBJECTS);
    struct span bytes = *part_of(cx, &parts, RDAT_BYTES);
    struct span strings = *part_of(cx, &parts, RDAT_STRINGS);
    carried_roots roots = {0};

    if (own.bytes)
        vec_push(cx, &roots, (struct carried_root){.bytes = own});
    for (uint64_t i = 0; table.size && i < span_word(cx, table, 0, what); i++) {
        uint32_t stride = span_word(cx, table, 4, what);
        uint64_t at = RDAT_TABLE_HEADER_BYTES + i * stride;

        cx_require(cx, stride >= 4 * RDAT_SUBOBJECT_WORDS, "subobjects have an unknown size");

        const uint8_t *record = span_slice(cx, table, at, stride, what).bytes;
        uint32_t kind = load_le32(record + KIND_AT);

        if (kind == SUBOBJECT_GLOBAL_ROOT || kind == SUBOBJECT_LOCAL_ROOT)
            vec_push(cx, &roots,
                     (struct carried_root){
                         .bytes = span_slice(cx, bytes, load_le32(record + OFFSET_AT),
                                             load_le32(record + SIZE_AT), what),
                         .name = span_string(cx, strings, load_le32(record + NAME_AT), what),
                         .is_local_subobject = kind == SUBOBJECT_LOCAL_ROOT,
                         .record_at = (size_t)at,
                     });
    }
    return roots;
}

/* Lays the signatures out as DXC does, which the validator demands: in order, and equal ones once.
 * Returns them, and with `table` points its records at them. */
static struct span
lay_out(struct context *cx, const carried_roots *roots, struct span before, uint8_t *table)
{
    struct map known = {0};
    blob bytes = {0};

    blob_add(cx, &bytes, before);
    vec_for (const struct carried_root, root, roots) {
        if (!root->name)
            continue;

        struct map_entry *entry = cx_map_entry(cx, &known, root->bytes);

        if (entry->is_new) {
            entry->number = bytes.count;
            blob_add(cx, &bytes, root->bytes);
        }
        if (table) {
            store_le32(table + root->record_at + OFFSET_AT, (uint32_t)entry->number);
            store_le32(table + root->record_at + SIZE_AT, (uint32_t)root->bytes.size);
        }
    }
    blob_align(cx, &bytes);
    return blob_span(&bytes);
}

static void
replace_subobjects(struct context *cx, struct dxbc *container, const carried_roots *roots)
{
    carried_roots old = carried_roots_find(cx, container);
    rdat_raw_parts parts = runtime_parts(cx, container);
    struct span *table = part_of(cx, &parts, RDAT_SUBOBJECTS);
    struct span *bytes = part_of(cx, &parts, RDAT_BYTES);
    uint8_t *records = cx_copy(cx, table->bytes, table->size, 1);
    /* A later format may keep other things there, which must not move. */
    bool has_only_roots = span_equal(*bytes, lay_out(cx, &old, (struct span){0}, NULL));

    *bytes = lay_out(cx, roots, has_only_roots ? (struct span){0} : *bytes, records);
    table->bytes = records;
    dxbc_set(cx, container, PART_RUNTIME_DATA, rdat_join(cx, &parts));
}

void
carried_roots_replace(struct context *cx, struct dxbc *container, const carried_roots *roots)
{
    if (roots->count && roots->items[roots->count - 1].name)
        replace_subobjects(cx, container, roots);
    if (roots->count && !roots->items[0].name)
        dxbc_set(cx, container, PART_ROOT_SIGNATURE, roots->items[0].bytes);
}
