/* The size of an entry point's workgroups, once it is specialized. */
#include "instr/api.h"
#include "instr/spirv/module.h"
#include "instr/spirv/survey.h"

struct measurement {
    struct span input;
    const char *entry;
    const struct spirv_specialization *specialization;
    uint32_t size[3];
};

/* Leaves 0 for one that is worked out from others. */
static void
read_constant(const struct spv_module *module, const struct measurement *measurement, uint32_t id,
              uint32_t *value)
{
    const struct spv_instr *constant = spv_definition(module, id);
    const struct spirv_specialization *given = measurement->specialization;
    uint32_t constant_id = spv_decoration(module, id, SpvDecorationSpecId);

    if (constant->op == SpvOpConstant || constant->op == SpvOpSpecConstant)
        *value = spv_word(module, constant, 3);
    if (constant->op == SpvOpSpecConstant && constant_id != SPV_NONE && given)
        given->read(given->user, constant_id, value);
}

/* It overrides the execution modes. */
static const struct spv_instr *
find_workgroup_size(const struct spv_module *module)
{
    spv_for_globals (instr, module) {
        if (spv_decoration(module, instr->result, SpvDecorationBuiltIn) == SpvBuiltInWorkgroupSize)
            return instr;
    }
    return NULL;
}

static void
measure(struct context *cx, void *data)
{
    enum { FIRST_AXIS = 3 };
    struct measurement *measurement = data;
    const struct spv_module *module = spv_read(cx, measurement->input);
    const struct spv_instr *source = find_workgroup_size(module);

    vec_for (const struct spv_entry, entry, &module->entries) {
        if (!source && strcmp(entry->name, measurement->entry) == 0)
            source = spv_execution_mode(module, entry, SpvExecutionModeLocalSize);
        if (!source && strcmp(entry->name, measurement->entry) == 0)
            source = spv_execution_mode(module, entry, SpvExecutionModeLocalSizeId);
    }
    for (uint32_t axis = 0; source && axis < 3; axis++) {
        uint32_t word = spv_word(module, source, FIRST_AXIS + axis);

        if (source->op == SpvOpExecutionMode)
            measurement->size[axis] = word;
        else
            read_constant(module, measurement, word, &measurement->size[axis]);
    }
}

bool
spirv_group_size(struct span module, const char *entry,
                 const struct spirv_specialization *specialization, uint32_t size[3])
{
    struct measurement measurement = {module, entry, specialization, {0, 0, 0}};
    struct pixlog_result result;

    if (api_run(measure, &measurement, module.size, 0, &result) != PIXLOG_OK)
        return false;
    memcpy(size, measurement.size, sizeof measurement.size);
    return size[0] && size[1] && size[2];
}
