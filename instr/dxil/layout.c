/* Sizes in memory.  DXIL aligns a vector as its element, and widens minimum-precision types. */
#include "instr/dxil/shader.h"

static uint32_t
round_up(uint32_t size, uint32_t align)
{
    return (size + align - 1) / align * align;
}

static uint32_t
scalar_size(const struct dxil_shader *shader, const struct ir_type *type)
{
    uint32_t bits = type->kind == IR_POINTER ? 32 : type->count;
    const char *own_size = cx_format(shader->cx, "-i%u:%u-", bits, bits);

    if (bits > 32)
        return 8;
    return bits >= 8 && strstr(shader->module->layout, own_size) ? bits / 8 : 4;
}

uint32_t
dxil_size_of(const struct dxil_shader *shader, struct ir_type *type)
{
    if (type->align)
        return type->size;
    if (type->kind == IR_ARRAY || type->kind == IR_VECTOR) {
        type->size = type->count * dxil_size_of(shader, type->element);
        type->align = type->element->align;
    } else if (type->kind == IR_STRUCT) {
        type->align = 1;
        for (size_t i = 0; i < type->member_count; i++) {
            uint32_t size = dxil_size_of(shader, type->members[i]);
            uint32_t align = type->count ? 1 : type->members[i]->align;

            type->size = round_up(type->size, align) + size;
            type->align = align > type->align ? align : type->align;
        }
        type->size = round_up(type->size, type->align);
    } else {
        type->size = type->align = scalar_size(shader, type);
    }
    return type->size;
}

uint32_t
dxil_shared_size(const struct dxil_shader *shader, const struct ir_value *global)
{
    return global->type->count == ADDRESS_SPACE_SHARED ? dxil_size_of(shader, global->type->element)
                                                       : 0;
}
