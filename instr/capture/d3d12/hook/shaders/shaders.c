#include "instr/capture/d3d12/hook/shaders/shaders.h"

#include <stdlib.h>

#include "instr/capture/hook/listed.h"
#include "instr/capture/hook/output.h"
#include "instr/capture/hook/session.h"
#include "instr/capture/hook/settings.h"
#include "instr/capture/hook/site_ids.h"

struct variant {
    struct variant *next;
    uint32_t space;
    bool keeps_own_roots, alpha_covers;
    struct kept *previous_outputs; /* NULL unless the code depends on them */

    struct pixlog_result result;
    char obstacle[SURVEY_TEXT_SIZE];
};

/* Of a shader with something to log, which is then kept for good.  Its lock guards all but the
 * survey. */
struct notes {
    struct survey survey;
    bool has_ids;
    uint32_t site_base;
    struct variant *variants;

    const char *side_table; /* that of any variant */
    bool is_reported;
    char why_no_lines[sizeof(struct pixlog_result){0}.message];
};

static void
examine(struct kept *shader)
{
    struct pixlog_options options = hook_shader_options();
    struct survey survey;

    shader->is_examined = true;
    if (!survey_shader(kept_span(shader), &options, &survey))
        return;

    struct notes *notes = calloc(1, sizeof *notes);

    shader->is_examined = notes != NULL;
    if (notes) {
        notes->survey = survey;
        kept_hold(shader)->notes = notes;
        hook_count(survey.traces ? SEEN_RAY_SHADERS : SEEN_OTHER_SHADERS, survey.id_count > 0);
    }
}

const struct survey *
shader_survey(struct kept *shader)
{
    if (!shader)
        return NULL;
    system_lock(&shader->lock);
    if (!shader->is_examined)
        examine(shader);

    struct notes *notes = shader->notes;

    system_unlock(&shader->lock);
    return notes ? &notes->survey : NULL;
}

static void *
read_pdb(void *user, const char *path, size_t *size)
{
    (void)user;
    return system_read_file(path, PIXLOG_MAX_SHADER_BYTES, size);
}

static void
find_pdb(const struct kept *shader, struct pixlog_result *pdb)
{
    const struct hook_settings *settings = hook_settings();
    const char *folders[CHANNEL_MAX_FOLDERS];
    struct pixlog_pdb_search search = {folders, settings->pdb_folder_count, read_pdb, NULL};

    for (size_t i = 0; i < search.folder_count; i++)
        folders[i] = settings->pdb_folders[i];
    if (search.folder_count)
        pixlog_find_pdb(shader->bytes, shader->size, &search, pdb);
}

static void
make_code(struct kept *shader, struct variant *variant)
{
    struct notes *notes = shader->notes;
    struct pixlog_options options = hook_shader_options();
    struct pixlog_result rooted, pdb = {0};
    struct pixlog_shader previous = {0};
    bool is_rerooted = variant->keeps_own_roots ? roots_extend(kept_span(shader), &options,
                                                               &(struct root_summary){0}, &rooted)
                                                : roots_remove(kept_span(shader), &rooted);

    find_pdb(shader, &pdb);
    memcpy(notes->why_no_lines, pdb.message, sizeof pdb.message);
    if (variant->previous_outputs)
        previous = (struct pixlog_shader){variant->previous_outputs->bytes,
                                          variant->previous_outputs->size, NULL};
    options.space = variant->space;
    options.keeps_early_depth = !variant->alpha_covers;
    options.site_base = notes->site_base;
    options.previous_stages = &previous;
    options.previous_stage_count = previous.size > 0;
    options.pdb = (struct pixlog_shader){pdb.bytes, pdb.size, pdb.text};

    if (pixlog_instrument(is_rerooted ? rooted.bytes : shader->bytes,
                          is_rerooted ? rooted.size : shader->size, &options,
                          &variant->result) != PIXLOG_OK ||
        !variant->result.site_count) {
        survey_copy_cause(variant->obstacle, variant->result.message);
        pixlog_result_free(&variant->result);
    } else {
        notes->side_table = variant->result.text;
        if (!notes->survey.is_signed)
            dxbc_copy_digest(variant->result.bytes, shader->bytes);
    }
    pixlog_result_free(&rooted);
    pixlog_result_free(&pdb);
}

/* Stages with equal outputs give the same copy. */
static struct kept *
keep_outputs(const struct kept *stage)
{
    struct pixlog_result outputs;

    pixlog_extract_outputs(stage->bytes, stage->size, &outputs);

    struct kept *kept = outputs.size ? kept_copy(outputs.bytes, outputs.size) : NULL;

    pixlog_result_free(&outputs);
    return kept;
}

static const struct variant *
variant_for(struct kept *shader, const struct placement *placement, struct kept *outputs)
{
    struct notes *notes = shader->notes;
    struct variant *variant = notes->variants;

    while (variant && (variant->space != placement->space || variant->previous_outputs != outputs ||
                       variant->keeps_own_roots != placement->keeps_own_roots ||
                       variant->alpha_covers != placement->alpha_covers))
        variant = variant->next;
    if (variant || !(variant = malloc(sizeof *variant)))
        return variant;
    *variant = (struct variant){
        .next = notes->variants,
        .space = placement->space,
        .keeps_own_roots = placement->keeps_own_roots,
        .alpha_covers = placement->alpha_covers,
        .previous_outputs = kept_hold(outputs),
    };
    notes->variants = variant;
    make_code(shader, variant);
    return variant;
}

struct instrumented
shader_instrument(struct kept *shader, const struct placement *placement)
{
    struct notes *notes = shader->notes;
    struct kept *outputs = notes->survey.lacks_position && placement->previous
                               ? keep_outputs(placement->previous)
                               : NULL;
    struct instrumented made = {.obstacle = SITE_IDS_USED_UP};

    system_lock(&shader->lock);
    notes->has_ids = notes->has_ids || site_ids_take(notes->survey.id_count, &notes->site_base);
    if (notes->has_ids) {
        const struct variant *variant = variant_for(shader, placement, outputs);

        if (variant && variant->result.size)
            made = (struct instrumented){{variant->result.bytes, variant->result.size}, NULL};
        else
            made.obstacle = variant ? variant->obstacle : "out of memory";
    }
    system_unlock(&shader->lock);
    kept_release(outputs);
    return made;
}

void
shader_report_logging(struct kept *shader)
{
    struct notes *notes = shader->notes;

    system_lock(&shader->lock);
    if (!notes->is_reported) {
        hook_output_side_table(notes->side_table);
        if (*notes->why_no_lines)
            hook_count_lineless(notes->survey.title, notes->why_no_lines);
    }
    notes->is_reported = true;
    system_unlock(&shader->lock);
}

void
shader_report_unlogged(struct kept *shader, const char *reason)
{
    list_once(((const struct notes *)shader->notes)->survey.title, reason);
}
