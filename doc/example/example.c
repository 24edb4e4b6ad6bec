/* Renders a fence and its shadow for two frames, and saves every ray.  The manual's capture.md
 * walks through it.
 *
 *     dxc -T cs_6_5 -E main fence.hlsl -Zi -Qembed_debug -Fo fence.dxil
 *     example fence.dxil dump.bin
 */
#include "renderer.h"

#define PIXLOG_D3D12_IMPLEMENTATION
#include <pixlog_d3d12.h>
#include <pixlog_instr.h>

enum { WIDTH = 320, HEIGHT = 180 };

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

int
main(int argc, char **argv)
{
    if (argc != 3)
        give_up("usage: example fence.dxil dump.bin");

    struct renderer renderer = renderer_create(WIDTH, HEIGHT);
    struct bytes shader = read_file(argv[1]), signature = renderer_root_signature();

    /* 1. Instrument the shader, and give its root signature the log's buffers. */
    struct pixlog_options options = PIXLOG_DEFAULT_OPTIONS;
    struct pixlog_result logged, extended;

    check_pixlog(pixlog_instrument(shader.data, shader.size, &options, &logged), &logged);
    check_pixlog(pixlog_extend_root_signature(signature.data, signature.size, &options, &extended),
                 &extended);
    renderer_set_pipeline(&renderer, logged.bytes, logged.size, extended.bytes, extended.size);

    /* 2. Create the log.  The side table tells it what the shader will write. */
    pixlog_d3d12_desc desc = PIXLOG_D3D12_DEFAULT_DESC;
    const pixlog_d3d12_shader *fence;
    pixlog_d3d12 *log;

    if (FAILED(pixlog_d3d12_create(renderer.device, &desc, &log)))
        give_up("cannot create the log's buffers");
    check_log(pixlog_d3d12_add_shader(log, logged.text, &fence), log);

    /* 3. Render, with a mark after each launch. */
    check_log(pixlog_d3d12_begin(log, renderer.list), log);
    check_log(pixlog_d3d12_bind_compute(fence, renderer.list, RENDERER_PARAMETERS), log);
    for (UINT frame = 0; frame < 2; frame++) {
        renderer_draw(&renderer, frame);
        check_log(pixlog_d3d12_mark(log, renderer.list, frame ? "frame 1" : "frame 0"), log);
    }
    check_log(pixlog_d3d12_end(log, renderer.list), log);

    /* 4. Once the GPU is done, save. */
    pixlog_d3d12_counts counts;

    renderer_submit_and_wait(&renderer);
    check_log(pixlog_d3d12_write(log, argv[2], 0), log);
    check_log(pixlog_d3d12_count(log, &counts), log);
    printf("%s: %u rays; a capacity of %u is enough\n", argv[2], counts.queries,
           counts.capacity_needed);

    pixlog_d3d12_destroy(log);
    pixlog_result_free(&logged);
    pixlog_result_free(&extended);
    free(shader.data);
    return 0;
}
