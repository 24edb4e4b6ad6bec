#include "instr/spirv/survey.h"

#include <stdio.h>

#include "instr/api.h"
#include "instr/spirv/instrument.h"
#include "instr/spirv/lift.h"

bool
spirv_may_log(struct span module)
{
    static const char values[] = SPIRV_VALUE_SET;
    size_t at = SPV_HEADER_WORDS * sizeof(uint32_t);

    while (spv_has_magic(module) && at + 2 * sizeof(uint32_t) <= module.size) {
        uint32_t first = load_le32(module.bytes + at), op = first & SpvOpCodeMask;
        uint32_t operand = load_le32(module.bytes + at + sizeof first);
        size_t size = (first >> SpvWordCountShift) * sizeof first, name_at = 2 * sizeof first;

        if (!size || size > module.size - at || op == SpvOpMemoryModel)
            break;
        if (op == SpvOpCapability &&
            (operand == SpvCapabilityRayQueryKHR || operand == SpvCapabilityRayTracingKHR ||
             operand == SpvCapabilityRayTracingNV))
            return true;
        if (op == SpvOpExtInstImport && size >= name_at + sizeof values &&
            memcmp(module.bytes + at + name_at, values, sizeof values) == 0)
            return true;
        at += size;
    }
    return false;
}

struct examination {
    struct span input;
    struct pixlog_options options;
    struct spirv_survey *survey;
    bool changes;
};

static void
set_title(const struct spv_module *module, struct spirv_survey *survey)
{
    const struct spv_entry *first = module->entries.items;
    const char *file = spirv_source_file(module);
    enum dxil_stage stage = first ? spirv_stage(first->model) : STAGE_COUNT;
    blob title = {0};

    if (module->entries.count == 1 && stage != STAGE_COUNT)
        blob_print(module->cx, &title, "%s shader %.60s", dxil_stage_name(stage), first->name);
    else if (first)
        blob_print(module->cx, &title, "module of %.60s", first->name);
    else
        blob_print(module->cx, &title, "module");
    if (*file)
        blob_print(module->cx, &title, ", from %s", file);
    else
        blob_print(module->cx, &title, ", of %u bytes", (unsigned)module->file.size);
    snprintf(survey->title, sizeof survey->title, "%s", blob_string(&title));
}

/* Only a whole run shows all that could stand in the way. */
static void
examine(struct context *cx, void *data)
{
    struct examination *examination = data;
    const struct spv_module *module = spv_read(cx, examination->input);

    set_title(module, examination->survey);
    spv_for (instr, module->functions, module->end)
        examination->survey->traces |= instr->op == SpvOpRayQueryInitializeKHR ||
                                       instr->op == SpvOpTraceRayKHR || instr->op == SpvOpTraceNV;

    struct spirv_product product = spirv_instrument(cx, examination->input, &examination->options);

    if (product.omission && product.why_unchanged) /* so that it is listed */
        cx_fail(cx, UNSUPPORTED, "%s", product.omission);
    examination->survey->id_count = product.site_count;
    examination->survey->stages = product.stages;
    examination->changes = !product.why_unchanged;
}

bool
spirv_survey(struct span module, const struct pixlog_options *options, struct spirv_survey *survey)
{
    struct examination examination = {module, *options, survey, true};
    struct pixlog_result result;

    *survey = (struct spirv_survey){.title = "SPIR-V module"};
    if (!spirv_may_log(module))
        return false;
    examination.options.ticket_address = sizeof(uint32_t); /* any will do */
    if (api_run(examine, &examination, module.size, 0, &result) != PIXLOG_OK)
        snprintf(survey->unreadable, sizeof survey->unreadable, "%.*s", SPIRV_TEXT_SIZE - 1,
                 result.message);
    return examination.changes;
}
