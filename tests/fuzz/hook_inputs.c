/* What an application gives the hook: a shader, a root signature or a pipeline's stream.  A
 * container that the hook extended must read back. */
#include <stdlib.h>

#include "instr/capture/d3d12/hook/pipelines/description.h"
#include "instr/capture/d3d12/hook/shaders/roots.h"
#include "instr/capture/d3d12/hook/shaders/survey.h"
#include "tests/fuzz/fuzz.h"

static void *
read_nothing(void *user, const char *path, size_t *size)
{
    (void)user, (void)path;
    *size = 0;
    return NULL;
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span input = {data, size};
    struct pixlog_options options = PIXLOG_DEFAULT_OPTIONS;
    struct pixlog_result result, again;
    struct description description;
    struct survey survey;

    if (roots_extend(input, &options, &(struct root_summary){0}, &result)) {
        roots_extend((struct span){result.bytes, result.size}, &options, &(struct root_summary){0},
                     &again);
        if (*again.message)
            abort();
        pixlog_result_free(&again);
    }
    pixlog_result_free(&result);
    roots_extract(input, size % 2 ? "First" : NULL, &result);
    pixlog_result_free(&result);
    roots_restore(input, &options, &(struct root_summary){0}, &result);
    pixlog_result_free(&result);
    roots_remove(input, &result);
    pixlog_result_free(&result);
    pixlog_find_pdb(data, size,
                    &(struct pixlog_pdb_search){(const char *[]){"."}, 1, read_nothing, NULL},
                    &result);
    pixlog_result_free(&result);
    survey_shader(input, &options, &survey);
    description_copy(&description, FORM_STREAM,
                     &(D3D12_PIPELINE_STATE_STREAM_DESC){size, (void *)data});
    description_release(&description);
    return 0;
}
