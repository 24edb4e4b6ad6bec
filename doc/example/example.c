/* Renders two frames of a fence and a pillar in three passes, and saves every ray.  The manual's
 * header.md walks through it and says how to build it.
 *
 *     example paths.dxil shadows.dxil occlusion.dxil dump.bin [mask|mirror|missing|transform]
 *
 * The last word plants a mistake in the scene, for why.md.
 */
#include "renderer.h"

#define PIXLOG_D3D12_IMPLEMENTATION
#include <pixlog_d3d12.h>
#include <pixlog_instr.h>

enum { WIDTH = 64, HEIGHT = 36, FRAMES = 2, PASSES = 3 };

struct pass {
    const char *name;
    UINT width, height;
    ID3D12PipelineState *pipeline;
    const pixlog_d3d12_shader *logged;
};

static void
check_pixlog(enum pixlog_status status, const struct pixlog_result *result)
{
    if (status != PIXLOG_OK)
        give_up(result->message);
}

static void
check_log(HRESULT result, const pixlog_d3d12 *log)
{
    if (FAILED(result))
        give_up(pixlog_d3d12_error(log));
}

/* So that the dump holds the scene. */
static void
log_build(void *log, ID3D12GraphicsCommandList *list, const build_desc *build, const char *name)
{
    check_log(pixlog_d3d12_build((pixlog_d3d12 *)log, list, build, name), (pixlog_d3d12 *)log);
}

static enum mistake
find_mistake(const char *word)
{
    static const char *const words[] = {"none", "mask", "mirror", "missing", "transform"};

    for (int i = 0; i <= TRANSPOSED; i++) {
        if (strcmp(word, words[i]) == 0)
            return (enum mistake)i;
    }
    give_up("the mistakes are mask, mirror, missing and transform");
    return NO_MISTAKE;
}

/* The log's buffers follow the renderer's own root parameters. */
static void
set_root_signature(struct renderer *renderer, const struct pixlog_options *options)
{
    struct bytes plain = renderer_root_signature();
    struct pixlog_result result;

    check_pixlog(pixlog_extend_root_signature(plain.data, plain.size, options, &result), &result);
    renderer_set_root_signature(renderer, result.bytes, result.size);
    pixlog_result_free(&result);
}

/* Instruments a shader.  Its side table tells the log what it will write. */
static void
load_pass(struct pass *pass, const char *path, const struct renderer *renderer,
          struct pixlog_options *options, pixlog_d3d12 *log)
{
    struct bytes plain = read_file(path);
    struct pixlog_result result;

    check_pixlog(pixlog_instrument(plain.data, plain.size, options, &result), &result);
    check_log(pixlog_d3d12_add_shader(log, result.text, &pass->logged), log);
    pass->pipeline = renderer_make_pipeline(renderer, result.bytes, result.size);
    options->site_base += result.site_count;
    pixlog_result_free(&result);
    free(plain.data);
}

static void
run_pass(const struct pass *pass, UINT frame, const struct renderer *renderer, pixlog_d3d12 *log)
{
    ID3D12GraphicsCommandList *list = renderer->list;

    check_log(pixlog_d3d12_bind_compute(pass->logged, list, RENDERER_PARAMETERS), log);
    renderer_launch(renderer, pass->pipeline, pass->width, pass->height, frame);
    check_log(pixlog_d3d12_mark_launch(log, list, pass->name, pass->width, pass->height, 1), log);
}

int
main(int argc, char **argv)
{
    if (argc != 2 + PASSES && argc != 3 + PASSES)
        give_up("usage: example paths.dxil shadows.dxil occlusion.dxil dump.bin [MISTAKE]");

    struct renderer renderer = renderer_create(WIDTH, HEIGHT);
    struct pass passes[PASSES] = {{"paths", WIDTH, HEIGHT, NULL, NULL},
                                  {"shadows", WIDTH, HEIGHT, NULL, NULL},
                                  {"occlusion", WIDTH / 2, HEIGHT / 2, NULL, NULL}};

    /* 1. Create the log, and pipelines that write to it.  The two defaults match. */
    struct pixlog_options options = PIXLOG_DEFAULT_OPTIONS;
    pixlog_d3d12_desc desc = PIXLOG_D3D12_DEFAULT_DESC;
    pixlog_d3d12 *log;

    if (FAILED(pixlog_d3d12_create(renderer.device, &desc, &log)))
        give_up("cannot create the log's buffers");
    renderer.after_build = log_build;
    renderer.user = log;
    renderer_build_scene(&renderer,
                         argc > 2 + PASSES ? find_mistake(argv[2 + PASSES]) : NO_MISTAKE);
    set_root_signature(&renderer, &options);
    for (int i = 0; i < PASSES; i++)
        load_pass(&passes[i], argv[1 + i], &renderer, &options, log);

    /* 2. Render.  The begin starts frame 1. */
    check_log(pixlog_d3d12_begin(log, renderer.list), log);
    for (UINT frame = 1; frame <= FRAMES; frame++) {
        if (frame > 1)
            check_log(pixlog_d3d12_next_frame(log, renderer.list), log);
        for (int i = 0; i < PASSES; i++)
            run_pass(&passes[i], frame, &renderer, log);
    }
    check_log(pixlog_d3d12_end(log, renderer.list), log);

    /* 3. Once the GPU is done, save. */
    const char *dump = argv[1 + PASSES];
    pixlog_d3d12_counts counts;

    renderer_submit_and_wait(&renderer);
    check_log(pixlog_d3d12_write(log, dump, 0), log);
    check_log(pixlog_d3d12_count(log, &counts), log);
    printf("%s: %u rays and %u values; a capacity of %u is enough\n", dump, counts.queries,
           counts.values, counts.capacity_needed);
    pixlog_d3d12_destroy(log);
    return 0;
}
