#include "instr/passes/identity.h"

#include "instr/dxil/signature.h"

static uint64_t
launch_of(const struct dxil_shader *shader, const struct dxil_entry *entry)
{
    return dxil_tagged_number(shader->module, dxil_properties(entry), PROPERTY_NODE_LAUNCH, 0);
}

bool
identity_exists(const struct dxil_shader *shader, const struct ir_function *function)
{
    const struct dxil_entry *entry = dxil_entry_of(shader, function);

    return entry && entry->stage != STAGE_LIBRARY && launch_of(shader, entry) != LAUNCH_THREAD;
}

static struct ir_value *
read_input(struct ir_builder *b, uint32_t id, struct ir_type *type, uint8_t column)
{
    struct ir_module *module = b->module;

    return dxop_call(b, DXOP_LOAD_INPUT, type,
                     VALUES(ir_u32(module, id), ir_u32(module, 0),
                            ir_number(module, module->i8, column), ir_undef(module, module->i32)));
}

/* One that is declared with 16 bits must be read with 16. */
static struct ir_value *
read_id(struct dxil_shader *shader, struct ir_builder *b, struct dxil_entry *entry,
        enum dxil_semantic semantic)
{
    uint32_t id = dxil_need_input(shader, entry, semantic, 1, PIXLOG_ANY_ROW);
    struct dxil_signature inputs = dxil_signature(shader, entry, DXIL_INPUTS);
    bool is_short = dxil_find_element(&inputs, semantic)->component == COMPONENT_U16;
    struct ir_type *type = ir_type_of(b->module, IR_INTEGER, is_short ? 16 : 32, NULL);

    return ir_cast(b, IR_ZEXT, read_input(b, id, type, 0), b->module->i32);
}

static struct ir_value *
read_value(struct ir_builder *b, enum dxop op)
{
    return dxop_call(b, op, b->module->i32, NULL, 0);
}

static void
read_vector(struct ir_builder *b, enum dxop op, struct ir_type *index_type,
            struct ir_value *axes[3])
{
    for (unsigned axis = 0; axis < 3; axis++)
        axes[axis] =
            dxop_call(b, op, b->module->i32, VALUES(ir_number(b->module, index_type, axis)));
}

void
identity_read_launch_index(struct ir_builder *b, struct ir_value *axes[3])
{
    read_vector(b, DXOP_DISPATCH_RAYS_INDEX, b->module->i8, axes);
}

static void
read_pixel(struct dxil_shader *shader, struct ir_builder *b, struct dxil_entry *entry, uint32_t row,
           struct ir_value *axes[3])
{
    enum { X_AND_Y = 3 };
    uint32_t position = dxil_need_input(shader, entry, SV_POSITION, X_AND_Y, row);
    struct dxil_signature inputs = dxil_signature(shader, entry, DXIL_INPUTS);

    for (uint8_t axis = 0; axis < 2; axis++)
        axes[axis] =
            ir_cast(b, IR_FPTOUI, read_input(b, position, b->module->f32, axis), b->module->i32);
    /* In any other shader, asking for the sample would make it run once for each. */
    if (dxil_runs_per_sample(&inputs)) {
        dxil_need_input(shader, entry, SV_SAMPLE_INDEX, 0, PIXLOG_ANY_ROW);
        axes[2] = read_value(b, DXOP_SAMPLE_INDEX);
    }
}

void
identity_read(struct dxil_shader *shader, struct ir_builder *b, uint32_t position_row,
              struct ir_value *axes[3])
{
    enum { GS_INSTANCES = 4 };
    struct ir_module *module = b->module;
    struct ir_function *function = b->before->block->function;
    struct dxil_entry *entry = dxil_entry_of(shader, function);

    axes[0] = axes[1] = axes[2] = NULL;
    if (!identity_exists(shader, function))
        return;
    if (shader->is_vulkan) {
        for (unsigned axis = 0; axis < entry->thread_axes; axis++)
            axes[axis] = dxop_call(b, DXOP_THREAD_ID, module->i32, VALUES(ir_u32(module, axis)));
        return;
    }
    switch (entry->stage) {
    case STAGE_PIXEL: read_pixel(shader, b, entry, position_row, axes); break;
    case STAGE_VERTEX:
        axes[0] = read_id(shader, b, entry, SV_VERTEX_ID);
        axes[1] = read_id(shader, b, entry, SV_INSTANCE_ID);
        break;
    case STAGE_GEOMETRY:
        dxil_need_input(shader, entry, SV_PRIMITIVE_ID, 0, PIXLOG_ANY_ROW);
        axes[0] = read_value(b, DXOP_PRIMITIVE_ID);
        if (ir_md_number_at(module, dxil_property(shader, entry, PROPERTY_GEOMETRY), GS_INSTANCES) >
            1)
            axes[1] = read_value(b, DXOP_GS_INSTANCE_ID);
        break;
    case STAGE_HULL:
    case STAGE_DOMAIN:
        axes[0] = read_value(b, DXOP_PRIMITIVE_ID);
        if (entry->stage == STAGE_HULL && function == entry->function)
            axes[1] = read_value(b, DXOP_CONTROL_POINT_ID);
        break;
    default:
        if (stage_is_ray(entry->stage))
            identity_read_launch_index(b, axes);
        else
            read_vector(b,
                        launch_of(shader, entry) == LAUNCH_COALESCING ? DXOP_THREAD_ID_IN_GROUP
                                                                      : DXOP_THREAD_ID,
                        module->i32, axes);
    }
}
