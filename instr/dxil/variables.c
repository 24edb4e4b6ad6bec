#include "instr/dxil/variables.h"

/* Fields of the debug records */
enum { VARIABLE_NAME = 3, VARIABLE_TYPE = 6, GLOBAL_NAME = 2, GLOBAL_LINKAGE_NAME };
enum { BASIC_SIZE = 3, BASIC_ENCODING = 5, SUBRANGE_COUNT = 1 };
enum {
    TYPE_TAG = 1,
    TYPE_NAME,
    TYPE_BASE = 6,
    TYPE_SIZE,
    TYPE_OFFSET = 9,
    TYPE_FLAGS,
    TYPE_ELEMENTS
};

/* From DWARF and LLVM */
enum { TAG_ARRAY = 1, TAG_ENUMERATION = 4, TAG_MEMBER = 0xD, TAG_INHERITANCE = 0x1C };
enum { ENCODING_BOOL = 2, ENCODING_FLOAT = 4, ENCODING_SIGNED = 5, FLAG_STATIC = 1 << 12 };

enum { MAX_LEAVES = 1 << 16, MAX_VISITS = 8 * MAX_LEAVES, MAX_DEPTH = 64 };

struct walk {
    const struct dxil_shader *shader;
    variable_leaves leaves;
    size_t visits;
    uint64_t member_bits; /* less than its type's, for a bit field */
    unsigned depth;
    bool gave_up;
};

static void walk_type(struct walk *walk, const struct ir_md *type, const char *name,
                      uint64_t offset);

static void
add_leaf(struct walk *walk, const struct ir_md *type, const char *name, uint64_t offset)
{
    uint64_t encoding = debug_number(type, BASIC_ENCODING);
    struct variable_leaf leaf = {name, offset, (uint32_t)debug_number(type, BASIC_SIZE),
                                 encoding == ENCODING_FLOAT    ? LEAF_FLOAT
                                 : encoding == ENCODING_SIGNED ? LEAF_INT
                                 : encoding == ENCODING_BOOL   ? LEAF_BOOL
                                                               : LEAF_UINT};

    const struct variable_leaf *last =
        walk->leaves.count ? &walk->leaves.items[walk->leaves.count - 1] : NULL;
    bool overlaps = last && last->bit_offset + last->bits > offset;

    if (walk->member_bits && walk->member_bits < leaf.bits)
        leaf.name = NULL;
    walk->gave_up |= walk->leaves.count == MAX_LEAVES || (overlaps && last->name);
    if (!overlaps)
        vec_push(walk->shader->cx, &walk->leaves, leaf);
}

static void
walk_array(struct walk *walk, const struct ir_md *array, const char *name, uint64_t offset)
{
    const struct ir_md *ranges = debug_node(walk->shader, array, TYPE_ELEMENTS);
    uint64_t total = 1;

    for (size_t i = 0; i < ir_md_count(ranges) && !walk->gave_up; i++) {
        uint64_t count = debug_number(ir_md_at(ranges, i), SUBRANGE_COUNT);

        total *= count;
        walk->gave_up = !count || count > MAX_LEAVES || total > MAX_LEAVES || i == MAX_DEPTH;
    }
    for (uint64_t element = 0; element < total && !walk->gave_up; element++) {
        const char *path = name;
        uint64_t inner = total;

        for (size_t i = 0; i < ir_md_count(ranges); i++) {
            uint64_t count = debug_number(ir_md_at(ranges, i), SUBRANGE_COUNT);

            inner /= count;
            path = cx_format(walk->shader->cx, "%s[%u]", path, (unsigned)(element / inner % count));
        }
        walk_type(walk, debug_node(walk->shader, array, TYPE_BASE), path,
                  offset + element * (debug_number(array, TYPE_SIZE) / total));
    }
}

/* Its members are listed by rows even if it is stored by columns, and nothing says which. */
static bool
is_matrix(const struct dxil_shader *shader, const struct ir_md *type)
{
    const char *name = debug_string(shader, type, TYPE_NAME);

    return strncmp(name, "matrix<", 7) == 0 && !strstr(name, ", 1,") && !strstr(name, ", 1>");
}

static void
walk_members(struct walk *walk, const struct ir_md *type, const char *name, uint64_t offset)
{
    const struct dxil_shader *shader = walk->shader;
    const struct ir_md *members = debug_node(shader, type, TYPE_ELEMENTS);

    for (size_t i = 0; i < ir_md_count(members) && !walk->gave_up; i++) {
        const struct ir_md *member = ir_md_at(members, i);
        uint64_t tag = debug_number(member, TYPE_TAG);
        const char *path = name;

        if (!member || member->code != DEBUG_DERIVED_TYPE ||
            (tag != TAG_MEMBER && tag != TAG_INHERITANCE) ||
            debug_number(member, TYPE_FLAGS) & FLAG_STATIC)
            continue;
        walk->member_bits = debug_number(member, TYPE_SIZE);
        if (is_matrix(shader, type))
            path = cx_format(shader->cx, "%s{%u}", name, (unsigned)i);
        else if (tag == TAG_MEMBER)
            path = cx_format(shader->cx, "%s.%s", name, debug_string(shader, member, TYPE_NAME));
        walk_type(walk, debug_node(shader, member, TYPE_BASE), path,
                  offset + debug_number(member, TYPE_OFFSET));
    }
}

static void
walk_type(struct walk *walk, const struct ir_md *type, const char *name, uint64_t offset)
{
    uint64_t tag = debug_number(type, TYPE_TAG);

    walk->gave_up |= walk->depth == MAX_DEPTH || walk->visits++ == MAX_VISITS;
    if (!type || type->kind != IR_MD_DEBUG || walk->gave_up)
        return;
    walk->depth++;
    if (type->code == DEBUG_BASIC_TYPE)
        add_leaf(walk, type, name, offset);
    else if (type->code == DEBUG_DERIVED_TYPE || tag == TAG_ENUMERATION)
        walk_type(walk, debug_node(walk->shader, type, TYPE_BASE), name, offset);
    else if (type->code == DEBUG_COMPOSITE_TYPE)
        (tag == TAG_ARRAY ? walk_array : walk_members)(walk, type, name, offset);
    walk->depth--;
}

variable_leaves
variable_describe(const struct dxil_shader *shader, const struct ir_md *variable)
{
    static const char static_prefix[] = "global."; /* DXC's, on a static that it made local */
    const char *name = debug_string(
        shader, variable, variable && variable->code == DEBUG_GLOBAL ? GLOBAL_NAME : VARIABLE_NAME);
    struct walk walk = {.shader = shader};

    if (strncmp(name, static_prefix, sizeof static_prefix - 1) == 0)
        name += sizeof static_prefix - 1;
    if (*name)
        walk_type(&walk, debug_node(shader, variable, VARIABLE_TYPE), name, 0);
    return walk.gave_up ? (variable_leaves){0} : walk.leaves;
}

void
variable_list_statics(const struct dxil_shader *shader, struct map *map)
{
    for (size_t i = 0; shader->debug && i < shader->debug->numbered_metadata.count; i++) {
        struct ir_md *node = shader->debug->numbered_metadata.items[i];

        if (!node || node->kind != IR_MD_DEBUG || node->code != DEBUG_GLOBAL)
            continue;

        const char *symbol = debug_string(shader, node, GLOBAL_LINKAGE_NAME);
        struct map_entry *entry =
            cx_map_entry(shader->cx, map,
                         string_span(*symbol ? symbol : debug_string(shader, node, GLOBAL_NAME)));

        entry->pointer = entry->is_new ? node : NULL;
    }
}

/* An array that DXC split off a struct is runs of neighbouring leaves, repeated at each of the
 * layout's strides.  Gives the offset of the run that has `index`, which becomes a place in it. */
static bool
find_run(struct ir_module *module, const struct ir_md *layout, uint32_t *index, uint32_t count,
         uint64_t *offset)
{
    size_t dimensions = ir_md_count(layout) / 2;
    uint64_t above = UINT64_MAX;

    *offset = ir_md_number_at(module, layout, 0);
    for (size_t done = 0; done < dimensions && dimensions <= MAX_DEPTH;) {
        uint64_t stride = 0, below = above;

        for (size_t i = 0; i < dimensions; i++) {
            uint64_t other = ir_md_number_at(module, layout, 1 + 2 * i);

            stride = other < below && other > stride ? other : stride;
        }
        if (!stride)
            return false;
        for (size_t i = 0; i < dimensions; i++) {
            uint64_t repeats = ir_md_number_at(module, layout, 2 + 2 * i);

            if (ir_md_number_at(module, layout, 1 + 2 * i) != stride)
                continue;
            if (!repeats || count % repeats)
                return false;
            count /= (uint32_t)repeats;
            *offset += *index / count * stride;
            *index %= count;
            done++;
        }
        above = stride;
    }
    return dimensions <= MAX_DEPTH;
}

const struct variable_leaf *
variable_find(struct ir_module *module, const variable_leaves *leaves, const struct ir_note *note,
              uint32_t index, uint32_t count, const struct ir_type *type)
{
    uint64_t offset = note->bit_offset;
    size_t low = 0, high = leaves->count;

    if (ir_md_count(note->layout) && !find_run(module, note->layout, &index, count, &offset))
        return NULL;
    while (low < high) {
        size_t middle = (low + high) / 2;

        if (leaves->items[middle].bit_offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    if (low + index >= leaves->count || leaves->items[low].bit_offset != offset)
        return NULL;

    const struct variable_leaf *leaf = &leaves->items[low + index];

    /* DXC gives some split arrays no layout, and only their first piece is then known. */
    if (note->bit_size && leaf->bit_offset - offset >= note->bit_size)
        return NULL;
    if (!leaf->name || !ir_is_scalar(type) ||
        (leaf->kind == LEAF_FLOAT) != (type->kind == IR_FLOAT) ||
        (leaf->bits == 64) != (type->count == 64))
        return NULL;
    return leaf;
}
