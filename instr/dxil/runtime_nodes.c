/* RDAT's description of a work graph node: lists of attributes, each a kind and a word. */
#include "instr/dxil/runtime_data.h"

enum port_tag {
    PORT_ID,
    PORT_FLAGS,
    PORT_RECORD,
    PORT_MAX_RECORDS,
    PORT_SHARED_WITH,
    PORT_ARRAY_SIZE,
    PORT_SPARSE
};
enum record_tag { RECORD_SIZE, RECORD_GRID, RECORD_ALIGNMENT };
enum { PORT_IS_INPUT = 1, PORT_IS_OUTPUT = 2, PORT_GRANULARITY = 0x60 };

enum node_attribute {
    NODE_ID = 1,
    NODE_THREADS,
    NODE_SHARES_INPUT,
    NODE_GRID,
    NODE_RECURSION,
    NODE_ROOT_INDEX,
    NODE_MAX_GRID
};
enum port_attribute {
    ATTRIBUTE_ID = 1,
    ATTRIBUTE_MAX_RECORDS,
    ATTRIBUTE_SHARED_WITH,
    ATTRIBUTE_SIZE,
    ATTRIBUTE_GRID,
    ATTRIBUTE_ARRAY_SIZE,
    ATTRIBUTE_SPARSE,
    ATTRIBUTE_ALIGNMENT
};

struct attributes {
    struct rdat *rdat;
    struct ir_module *module;
    enum rdat_part table;
    rdat_words list;
};

static void
add(struct attributes *to, uint32_t kind, uint32_t value)
{
    vec_push(to->module->cx, &to->list, rdat_record(to->rdat, to->table, WORDS(kind, value)));
}

/* Returns whether the tag has a value other than `absent`. */
static bool
add_tagged(struct attributes *to, uint32_t kind, const struct ir_md *list, unsigned tag,
           uint32_t absent)
{
    uint32_t value = (uint32_t)dxil_tagged_number(to->module, list, tag, absent);

    if (value != absent)
        add(to, kind, value);
    return value != absent;
}

static void
add_id(struct attributes *to, uint32_t kind, const struct ir_md *id, bool even_if_empty)
{
    const char *name = id ? ir_md_string_at(to->module, id, 0) : "";
    uint32_t index = id ? (uint32_t)ir_md_number_at(to->module, id, 1) : 0;

    if (*name || even_if_empty)
        add(to, kind,
            rdat_record(to->rdat, RDAT_NODE_IDS, WORDS(rdat_string(to->rdat, name), index)));
}

static void
add_triple(struct attributes *to, uint32_t kind, const struct ir_md *triple)
{
    uint32_t words[3] = {0};

    for (size_t i = 0; triple && i < COUNT_OF(words); i++)
        words[i] = (uint32_t)ir_md_number_at(to->module, triple, i);
    if (words[0] || words[1] || words[2])
        add(to, kind, rdat_list(to->rdat, words, COUNT_OF(words)));
}

static void
add_record_type(struct attributes *to, const struct ir_md *record)
{
    const struct ir_md *grid =
        dxil_tagged(to->module, record, RECORD_GRID); /* offset, type, components */

    if (!add_tagged(to, ATTRIBUTE_SIZE, record, RECORD_SIZE, 0))
        return;
    if (grid && ir_md_number_at(to->module, grid, 1))
        add(to, ATTRIBUTE_GRID,
            (uint32_t)((ir_md_number_at(to->module, grid, 0) & 0xFFFF) |
                       (ir_md_number_at(to->module, grid, 2) & 3) << 16 |
                       ir_md_number_at(to->module, grid, 1) << 18));
    add_tagged(to, ATTRIBUTE_ALIGNMENT, record, RECORD_ALIGNMENT, 0);
}

static uint32_t
add_port(struct rdat *rdat, const struct ir_md *port)
{
    struct ir_module *module = rdat->shader->module;
    struct attributes to = {rdat, module, RDAT_NODE_PORT_ATTRIBUTES, {0}};
    uint32_t flags = (uint32_t)dxil_tagged_number(module, port, PORT_FLAGS, 0);

    if (flags & PORT_IS_OUTPUT && !(flags & PORT_GRANULARITY)) {
        add_id(&to, ATTRIBUTE_ID, dxil_tagged(module, port, PORT_ID), true);
        add(&to, ATTRIBUTE_ARRAY_SIZE,
            (uint32_t)dxil_tagged_number(module, port, PORT_ARRAY_SIZE, 0));
        if (!add_tagged(&to, ATTRIBUTE_MAX_RECORDS, port, PORT_MAX_RECORDS, 0))
            add_tagged(&to, ATTRIBUTE_SHARED_WITH, port, PORT_SHARED_WITH, UINT32_MAX);
        add_tagged(&to, ATTRIBUTE_SPARSE, port, PORT_SPARSE, 0);
    } else if (flags & PORT_IS_INPUT) {
        add_tagged(&to, ATTRIBUTE_MAX_RECORDS, port, PORT_MAX_RECORDS, 0);
    }
    add_record_type(&to, dxil_tagged(module, port, PORT_RECORD));
    return rdat_record(rdat, RDAT_NODE_PORTS,
                       WORDS(flags, rdat_list(rdat, to.list.items, to.list.count)));
}

static uint32_t
add_ports(struct rdat *rdat, const struct ir_md *ports)
{
    rdat_words list = {0};

    for (size_t i = 0; i < ir_md_count(ports); i++)
        vec_push(rdat->shader->cx, &list, add_port(rdat, ir_md_at(ports, i)));
    return rdat_list(rdat, list.items, list.count);
}

uint32_t
rdat_add_node(struct rdat *rdat, const struct dxil_entry *entry, uint32_t shared_bytes)
{
    struct ir_module *module = rdat->shader->module;
    const struct ir_md *all = dxil_properties(entry);
    struct attributes to = {rdat, module, RDAT_NODE_ATTRIBUTES, {0}};

    add_id(&to, NODE_ID, dxil_tagged(module, all, PROPERTY_NODE_ID), false);
    add_triple(&to, NODE_THREADS, dxil_tagged(module, all, PROPERTY_THREADS));
    add_tagged(&to, NODE_ROOT_INDEX, all, PROPERTY_NODE_ROOT_INDEX, UINT32_MAX);
    add_id(&to, NODE_SHARES_INPUT, dxil_tagged(module, all, PROPERTY_NODE_SHARES_INPUT), false);
    add_triple(&to, NODE_GRID, dxil_tagged(module, all, PROPERTY_NODE_GRID));
    add_tagged(&to, NODE_RECURSION, all, PROPERTY_NODE_RECURSION, 0);
    add_triple(&to, NODE_MAX_GRID, dxil_tagged(module, all, PROPERTY_NODE_MAX_GRID));

    uint32_t launch = (uint32_t)dxil_tagged_number(module, all, PROPERTY_NODE_LAUNCH, 0);
    uint32_t attributes = rdat_list(rdat, to.list.items, to.list.count);
    uint32_t inputs = add_ports(rdat, dxil_tagged(module, all, PROPERTY_NODE_INPUTS));
    uint32_t outputs = add_ports(rdat, dxil_tagged(module, all, PROPERTY_NODE_OUTPUTS));

    return rdat_record(rdat, RDAT_NODES, WORDS(launch, shared_bytes, attributes, outputs, inputs));
}
