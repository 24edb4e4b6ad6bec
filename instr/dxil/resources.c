/* The resources that a shader declares, and the handles that reach them. */
#include "instr/dxil/shader.h"

enum field {
    FIELD_ID,
    FIELD_SYMBOL,
    FIELD_NAME,
    FIELD_SPACE,
    FIELD_FIRST,
    FIELD_COUNT,
    FIELD_KIND,
    UAV_COHERENT,
    UAV_HAS_COUNTER,
    UAV_ORDERED,
    UAV_TAGS,
    CBV_TAGS = FIELD_KIND + 1,
};

enum { TAG_IS_TBUFFER = 0, TAG_ATOMIC_64 = 3, TAG_REORDER_COHERENT = 4 };

const enum dxil_class dxil_class_order[CLASS_COUNT] = {CLASS_CBV, CLASS_SAMPLER, CLASS_SRV,
                                                       CLASS_UAV};

struct ir_value *
dxil_base_global(const struct ir_value *pointer)
{
    for (unsigned depth = 0; depth < IR_MAX_NESTING; depth++) {
        if (!ir_is_gep(pointer) && pointer->op != IR_CONSTANT_CAST && pointer->op != IR_CAST)
            break;
        pointer = pointer->operands[0];
    }
    return pointer->op == IR_GLOBAL ? (struct ir_value *)pointer : NULL;
}

static uint32_t
uav_flags(struct ir_module *module, const struct ir_md *node)
{
    const struct ir_md *tags = ir_md_at(node, UAV_TAGS);

    return (ir_md_number_at(module, node, UAV_COHERENT) ? RESOURCE_COHERENT : 0U) |
           (ir_md_number_at(module, node, UAV_HAS_COUNTER) ? RESOURCE_HAS_COUNTER : 0U) |
           (ir_md_number_at(module, node, UAV_ORDERED) ? RESOURCE_ORDERED : 0U) |
           (dxil_tagged_number(module, tags, TAG_ATOMIC_64, 0) ? RESOURCE_ATOMIC_64 : 0U) |
           (dxil_tagged_number(module, tags, TAG_REORDER_COHERENT, 0) ? RESOURCE_REORDER_COHERENT
                                                                      : 0U);
}

static uint32_t
kind_of(struct ir_module *module, enum dxil_class class, const struct ir_md *node)
{
    if (class == CLASS_SAMPLER)
        return KIND_SAMPLER;
    if (class == CLASS_CBV)
        return dxil_tagged_number(module, ir_md_at(node, CBV_TAGS), TAG_IS_TBUFFER, 0)
                   ? KIND_TBUFFER
                   : KIND_CBUFFER;
    return (uint32_t)ir_md_number_at(module, node, FIELD_KIND);
}

struct dxil_resource *
dxil_add_resource(struct dxil_shader *shader, enum dxil_class class, const struct ir_md *node)
{
    struct ir_module *module = shader->module;
    struct dxil_resource *resource = cx_new(shader->cx, struct dxil_resource);
    const struct ir_value *symbol = ir_md_value_at(node, FIELD_SYMBOL);

    *resource = (struct dxil_resource){
        .class = class,
        .id = (uint32_t)ir_md_number_at(module, node, FIELD_ID),
        .kind = kind_of(module, class, node),
        .space = (uint32_t)ir_md_number_at(module, node, FIELD_SPACE),
        .first = (uint32_t)ir_md_number_at(module, node, FIELD_FIRST),
        .count = (uint32_t)ir_md_number_at(module, node, FIELD_COUNT),
        .flags = class == CLASS_UAV ? uav_flags(module, node) : 0,
        .name = ir_md_string_at(module, node, FIELD_NAME),
        .global = symbol ? dxil_base_global(symbol) : NULL,
        .type = symbol ? symbol->type->element : NULL,
    };
    vec_push(shader->cx, &shader->resources[class], resource);
    if (resource->global)
        cx_map_entry(shader->cx, &shader->resource_of_global, KEY_OF(resource->global))->pointer =
            resource;
    return resource;
}

void
dxil_read_resources(struct dxil_shader *shader)
{
    const struct ir_md *lists = ir_md_at(*shader->entries.items[0].node, ENTRY_RESOURCES);

    for (enum dxil_class class = 0; class < CLASS_COUNT; class ++) {
        const struct ir_md *list = ir_md_at(lists, class);

        for (size_t i = 0; i < ir_md_count(list); i++)
            dxil_add_resource(shader, class, ir_md_at(list, i));
    }
}

static const struct dxil_resource *
resource_by_id(const struct dxil_shader *shader, const struct ir_value *class,
               const struct ir_value *id)
{
    bool known = class->op == IR_NUMBER && class->bits < CLASS_COUNT && id->op == IR_NUMBER &&
                 id->bits < shader->resources[class->bits].count;

    return known ? shader->resources[class->bits].items[id->bits] : NULL;
}

/* A binding is the first and last register, the space and the class. */
static const struct dxil_resource *
resource_by_binding(const struct dxil_shader *shader, const struct ir_value *binding)
{
    uint64_t words[4] = {0};

    for (size_t i = 0; binding->op == IR_AGGREGATE && i < binding->operand_count && i < 4; i++)
        words[i] = binding->operands[i]->bits;
    for (size_t i = 0; words[3] < CLASS_COUNT && i < shader->resources[words[3]].count; i++) {
        const struct dxil_resource *resource = shader->resources[words[3]].items[i];

        if (resource->first == words[0] && resource_last(resource) == words[1] &&
            resource->space == words[2])
            return resource;
    }
    return NULL;
}

struct dxil_handle
dxil_trace_handle(const struct dxil_shader *shader, const struct ir_value *handle)
{
    struct dxil_handle found = {0};

    for (unsigned depth = 0; dxop_of(handle) == DXOP_ANNOTATE_HANDLE && depth < IR_MAX_NESTING;
         depth++) {
        found.properties = found.properties ? found.properties : handle->operands[2];
        handle = handle->operands[1];
    }

    struct ir_value *const *operands = handle->operands;
    enum dxop op = dxop_of(handle);

    if (op == DXOP_CREATE_HANDLE) {
        found.resource = resource_by_id(shader, operands[1], operands[2]);
        found.index = operands[3];
    } else if (op == DXOP_HANDLE_FROM_BINDING) {
        found.resource = resource_by_binding(shader, operands[1]);
        found.index = operands[2];
    } else if (op == DXOP_HANDLE_FROM_HEAP) {
        found.from_heap = true;
        found.index = operands[1];
    } else if (op == DXOP_CREATE_HANDLE_FOR_LIB && operands[1]->op == IR_LOAD) {
        found.element = operands[1]->operands[0];

        const struct ir_value *global = dxil_base_global(found.element);
        const struct map_entry *entry = cx_map_find(&shader->resource_of_global, KEY_OF(global));

        found.resource = entry ? entry->pointer : NULL;
    }
    return found;
}
