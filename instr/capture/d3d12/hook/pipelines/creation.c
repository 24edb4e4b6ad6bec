#include "instr/capture/d3d12/hook/pipelines/creation.h"

#include <stdio.h>

#include "instr/capture/d3d12/hook/memory/device_log.h"
#include "instr/capture/hook/output.h"
#include "instr/capture/hook/session.h"
#include "instr/capture/hook/settings.h"
#include "instr/dxil/embedded_roots.h"

bool
creation_add(struct creation *creation, D3D12_SHADER_BYTECODE *slot, enum slot_content content)
{
    if (!slot || !slot->pShaderBytecode || !slot->BytecodeLength)
        return true;

    struct shader_use *use = &creation->uses[creation->use_count++];

    *use = (struct shader_use){
        .slot = slot,
        .original = kept_copy(slot->pShaderBytecode, slot->BytecodeLength),
    };
    use->survey = content == HOLDS_CODE ? shader_survey(use->original) : NULL;
    if (use->original && creation->uses_own_roots) {
        struct pixlog_options options = hook_shader_options();

        roots_extend(kept_span(use->original), &options, &creation->roots, &use->rooted);
    }
    return use->original;
}

bool
creation_is_rerooted(const struct creation *creation)
{
    for (size_t i = 0; i < creation->use_count; i++) {
        if (creation->uses[i].rooted.size)
            return true;
    }
    return false;
}

static const char *
obstacle_of(const struct creation *creation, const struct survey *survey)
{
    if (*survey->unreadable)
        return survey->unreadable;
    if (root_summary_obstacle(&creation->roots))
        return root_summary_obstacle(&creation->roots);
    if (creation->roots.flags & root_flag_denying(survey->stage))
        return "its root signature denies this stage access to the root";
    return hook_output_claim() ? NULL : "another process has the dump";
}

/* Returns whether it can log. */
static bool
instrument(const struct creation *creation, struct shader_use *use)
{
    const struct survey *survey = use->survey;
    struct placement placement = {
        creation->roots.space, creation->uses_own_roots, creation->before_rasterizer,
        creation->has_alpha_to_coverage && survey && survey->stage == STAGE_PIXEL};

    if (survey && !use->obstacle && !(use->obstacle = obstacle_of(creation, survey))) {
        struct instrumented made = shader_instrument(use->original, &placement);

        use->logging = made.code;
        use->obstacle = made.obstacle;
    }
    return use->logging.size;
}

static HRESULT
create(const struct creation *creation)
{
    for (size_t i = 0; i < creation->use_count; i++) {
        const struct shader_use *use = &creation->uses[i];

        if (use->logging.size)
            *use->slot = (D3D12_SHADER_BYTECODE){use->logging.bytes, use->logging.size};
        else if (use->rooted.size)
            *use->slot = (D3D12_SHADER_BYTECODE){use->rooted.bytes, use->rooted.size};
        else
            *use->slot = (D3D12_SHADER_BYTECODE){use->original->bytes, use->original->size};
    }
    return creation->create(creation->user);
}

static void
give_up_logging(struct creation *creation, const char *obstacle)
{
    for (struct shader_use *use = creation->uses; use < creation->uses + creation->use_count;
         use++) {
        if (use->logging.size)
            use->obstacle = obstacle;
        use->logging = (struct span){0};
    }
}

static void
report(const struct shader_use *use)
{
    if (use->logging.size)
        shader_report_logging(use->original);
    if (use->obstacle)
        shader_report_unlogged(use->original, use->obstacle);
}

HRESULT
creation_run(struct creation *creation, struct device_log **log)
{
    char refusal[SURVEY_TEXT_SIZE];
    bool any_logs = false;

    for (size_t i = 0; i < creation->use_count; i++)
        any_logs |= instrument(creation, &creation->uses[i]);
    *log = any_logs ? device_log_acquire(creation->device) : NULL;
    if (!*log)
        give_up_logging(creation, "the GPU has no memory for the log");

    HRESULT result = create(creation);

    if (FAILED(result) && *log) {
        device_log_release(*log);
        *log = NULL;
        snprintf(refusal, sizeof refusal,
                 "Direct3D refused the instrumented pipeline, with error 0x%08X", (unsigned)result);
        give_up_logging(creation, refusal);
        result = create(creation);
    }
    for (size_t i = 0; i < creation->use_count; i++) {
        if (SUCCEEDED(result))
            report(&creation->uses[i]);
        creation->uses[i].obstacle = NULL; /* `refusal` ends here */
    }
    hook_count(SEEN_PIPELINES, SUCCEEDED(result));
    return result;
}

void
creation_release(struct creation *creation)
{
    for (size_t i = 0; i < creation->use_count; i++) {
        kept_release(creation->uses[i].original);
        pixlog_result_free(&creation->uses[i].rooted);
    }
}
