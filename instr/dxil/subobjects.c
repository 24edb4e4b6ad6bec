/* A library's subobjects, out of RDAT and into it again.  A record is a kind, a name and four
 * words. */
#include "instr/dxil/runtime_data.h"

enum { ASSOCIATION = 8, HIT_GROUP = 11, LAST_KIND = 12 };

static const char what[] = "the runtime data";

static struct dxil_subobject
read_subobject(struct context *cx, const struct span *parts, const uint8_t *record)
{
    struct span strings = parts[RDAT_STRINGS];
    uint32_t words[RDAT_SUBOBJECT_WORDS];

    for (size_t i = 0; i < RDAT_SUBOBJECT_WORDS; i++)
        words[i] = load_le32(record + 4 * i);

    struct dxil_subobject subobject = {.kind = words[0],
                                       .numbers = {words[2], words[3]},
                                       .name = span_string(cx, strings, words[1], what)};

    if (subobject.kind == SUBOBJECT_GLOBAL_ROOT || subobject.kind == SUBOBJECT_LOCAL_ROOT) {
        subobject.root_signature = span_slice(cx, parts[RDAT_BYTES], words[2], words[3], what);
    } else if (subobject.kind == HIT_GROUP) {
        for (size_t i = 3; i < RDAT_SUBOBJECT_WORDS; i++)
            vec_push(cx, &subobject.strings, span_string(cx, strings, words[i], what));
    } else if (subobject.kind == ASSOCIATION) {
        uint64_t list = 4 * (uint64_t)words[3],
                 count = span_word(cx, parts[RDAT_LISTS], list, what);

        vec_push(cx, &subobject.strings, span_string(cx, strings, words[2], what));
        for (uint64_t i = 1; i <= count; i++)
            vec_push(cx, &subobject.strings,
                     span_string(cx, strings, span_word(cx, parts[RDAT_LISTS], list + 4 * i, what),
                                 what));
    } else if (subobject.kind > LAST_KIND ||
               (subobject.kind != SUBOBJECT_CONFIG && subobject.kind < ASSOCIATION)) {
        cx_fail(cx, UNSUPPORTED, "the subobject %s is of unknown kind %u", subobject.name,
                subobject.kind);
    }
    return subobject;
}

void
dxil_read_subobjects(struct dxil_shader *shader, struct span runtime_data)
{
    struct context *cx = shader->cx;
    rdat_raw_parts raw = rdat_split(cx, runtime_data);
    struct span parts[RDAT_PART_COUNT] = {{0}};

    vec_for (const struct rdat_raw_part, part, &raw) {
        if (part->type >= RDAT_PART_COUNT ||
            (part->type > RDAT_NODES && part->type < RDAT_ELEMENTS))
            cx_fail(cx, UNSUPPORTED, "%s has a table of unknown type %u", what, part->type);
        parts[part->type] = part->bytes;
    }

    struct span table = parts[RDAT_SUBOBJECTS];

    for (uint64_t i = 0; table.size && i < span_word(cx, table, 0, what); i++) {
        cx_require(cx, span_word(cx, table, 4, what) == 4 * RDAT_SUBOBJECT_WORDS,
                   "subobjects have an unknown size");
        vec_push(cx, &shader->subobjects,
                 read_subobject(cx, parts,
                                span_slice(cx, table,
                                           RDAT_TABLE_HEADER_BYTES + 4 * RDAT_SUBOBJECT_WORDS * i,
                                           4 * RDAT_SUBOBJECT_WORDS, what)
                                    .bytes));
    }
}

void
rdat_add_subobjects(struct rdat *rdat)
{
    vec_for (const struct dxil_subobject, subobject, &rdat->shader->subobjects) {
        uint32_t words[RDAT_SUBOBJECT_WORDS] = {subobject->kind, rdat_string(rdat, subobject->name),
                                                subobject->numbers[0], subobject->numbers[1]};
        size_t count = subobject->strings.count;
        uint32_t *strings = cx_array(rdat->shader->cx, uint32_t, count);

        for (size_t i = 0; i < count; i++)
            strings[i] = rdat_string(rdat, subobject->strings.items[i]);
        if (subobject->kind == HIT_GROUP) {
            memcpy(words + 3, strings, count * sizeof *strings);
        } else if (subobject->kind == ASSOCIATION) {
            words[2] = strings[0];
            words[3] = rdat_list(rdat, strings + 1, count - 1);
        } else if (subobject->root_signature.bytes) {
            words[2] = rdat_bytes(rdat, subobject->root_signature);
            words[3] = (uint32_t)subobject->root_signature.size;
        }
        rdat_record(rdat, RDAT_SUBOBJECTS, words, RDAT_SUBOBJECT_WORDS);
    }
}
