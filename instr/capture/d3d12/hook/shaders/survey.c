#include "instr/capture/d3d12/hook/shaders/survey.h"

#include "instr/api.h"
#include "instr/capture/hook/wide_text.h"
#include "instr/dxil/requirements.h"
#include "instr/dxil/signature.h"
#include "instr/format/demangle.h"
#include "instr/passes/passes.h"
#include "instr/passes/pipeline_code.h"

struct request {
    struct span input;
    const struct pixlog_options *options;
    struct survey *survey;
    bool may_log;
};

static void
set_title(struct context *cx, struct survey *survey, const struct dxbc *container)
{
    const char *hash = dxbc_hash_text(cx, container);
    blob title = {0};

    if (survey->stage == STAGE_LIBRARY)
        blob_print(cx, &title, "%s", *survey->entry ? "library of" : "library");
    else
        blob_print(cx, &title, "%s shader", dxil_stage_name(survey->stage));
    if (*survey->entry)
        blob_print(cx, &title, " %s", survey->entry);
    if (hash)
        blob_print(cx, &title, ", hash %s", hash);
    utf8_from_narrow(survey->title, sizeof survey->title, blob_string(&title));
}

static void
read_entries(struct dxil_shader *shader, struct survey *survey)
{
    const struct dxil_entry *first = shader->entries.items;

    dxil_group_size(shader, first, survey->group_size);
    survey->has_only_ray_stages = true;
    vec_for (const struct dxil_entry, entry, &shader->entries) {
        char name[DEMANGLED_MAX];

        if (!entry->function)
            continue;
        survey->has_only_ray_stages &= stage_is_ray(entry->stage);
        demangle(entry->name, strlen(entry->name), name);
        if (!*survey->entry)
            utf8_from_narrow(survey->entry, sizeof survey->entry, name);
    }
    if (shader->stage == STAGE_PIXEL) {
        struct dxil_signature inputs = dxil_signature(shader, first, DXIL_INPUTS);

        survey->lacks_position = !dxil_find_element(&inputs, SV_POSITION);
    }
}

/* Values need wave operations, and DebugBreak() a model.  Any shader may index resources. */
static bool
may_log_values(const struct request *request, uint64_t features, uint32_t model)
{
    return features & dxil_features(FLAG(WAVE_OPS)) ||
           model >= dxop_needs(DXOP_DEBUG_BREAK).model ||
           request->options->passes & PIXLOG_PASS_NONUNIFORM;
}

/* Ray queries need a feature, and the rays of pipelines a library. */
static void
examine(struct context *cx, void *data)
{
    struct request *request = data;
    struct survey *survey = request->survey;
    struct dxbc container = dxbc_read(cx, request->input);
    struct span program = dxbc_find(&container, PART_PROGRAM);
    struct span part = dxbc_find(&container, PART_FEATURES);
    uint64_t features = part.size >= sizeof features ? load_le64(part.bytes) : UINT64_MAX;

    if (!program.bytes || dxil_program_stage(cx, program) >= STAGE_COUNT)
        return;
    survey->stage = (enum dxil_stage)dxil_program_stage(cx, program);
    request->may_log =
        survey->stage == STAGE_LIBRARY || features & dxil_features(FLAG(RAYTRACING_1_1));
    if (!request->may_log && !may_log_values(request, features, dxil_program_model(cx, program)))
        return;
    set_title(cx, survey, &container); /* in case the code cannot be read */

    struct dxil_shader *shader = dxil_read(cx, request->input);

    survey->traces = sites_find(shader).count || pipeline_code_find(shader, false).calls.count;
    survey->id_count = (uint32_t)passes_count_ids(shader, request->options);
    request->may_log = survey->id_count;
    if (request->may_log) {
        read_entries(shader, survey);
        set_title(cx, survey, &container);
        survey->is_signed = dxbc_digest_is_right(&container);
    }
}

bool
survey_shader(struct span shader, const struct pixlog_options *options, struct survey *survey)
{
    struct request request = {shader, options, survey, false};
    struct pixlog_result result;

    *survey = (struct survey){0};
    if (api_run(examine, &request, shader.size, 0, &result) != PIXLOG_OK)
        utf8_from_narrow(survey->unreadable, sizeof survey->unreadable, result.message);
    return request.may_log;
}

void
survey_copy_cause(char cause[SURVEY_TEXT_SIZE], const char *message)
{
    utf8_from_narrow(cause, SURVEY_TEXT_SIZE, message);
    cause[strcspn(cause, ";")] = '\0';
}
