/* Scenarios of one frame, about what a command list can hold. */
#include "tests/capture/app/app.h"

static List *
new_direct_list(void)
{
    return new_list(D3D12_COMMAND_LIST_TYPE_DIRECT, NULL);
}

static void
call_bundle(List *list, List *bundle)
{
    CALL(list, ExecuteBundle, (ID3D12GraphicsCommandList *)bundle);
}

/* Launches 1, 2, 3, 4, 4, 5, then 6 and 7 in one bundle, and 4 from another list. */
void
run_bundles(void)
{
    ID3D12RootSignature *other = new_padded_root(20);
    ID3D12PipelineState *compute = new_compute(app.root, "compute");
    List *list = new_direct_list();
    List *inherits = new_list(D3D12_COMMAND_LIST_TYPE_BUNDLE, compute);
    List *only_sets = new_list(D3D12_COMMAND_LIST_TYPE_BUNDLE, NULL);
    List *draws = new_list(D3D12_COMMAND_LIST_TYPE_BUNDLE, new_graphics(other, "cover", "pixel"));
    List *own_root = new_list(D3D12_COMMAND_LIST_TYPE_BUNDLE, NULL);
    List *pair = new_list(D3D12_COMMAND_LIST_TYPE_BUNDLE, NULL);

    CALL(inherits, Dispatch, 1, 1, 1);
    set_root(only_sets, COMPUTE, other);
    CALL(only_sets, SetPipelineState, new_compute(other, "stripped"));
    set_root(draws, GRAPHICS, other);
    CALL(draws, SetGraphicsRoot32BitConstant, ROOT_LAUNCH, 3, 0);
    CALL(draws, DrawInstanced, 3, 1, 0, 0);
    dispatch_with(own_root, app.root, compute, 4);
    dispatch_with(pair, app.root, compute, 6);
    dispatch(pair, 7);
    for (List **bundle = (List *[]){inherits, only_sets, draws, own_root, pair, NULL}; *bundle;
         bundle++)
        MUST(CALL(*bundle, Close));

    set_root(list, COMPUTE, app.root);
    CALL(list, SetComputeRoot32BitConstant, ROOT_LAUNCH, 1, 0);
    call_bundle(list, inherits);
    call_bundle(list, only_sets);
    dispatch(list, 2); /* with what that bundle left */
    set_viewport(list, 3);
    call_bundle(list, draws);
    call_bundle(list, own_root);
    call_bundle(list, own_root);
    dispatch(list, 5);
    call_bundle(list, pair);
    submit(&app.direct, list);

    list = new_direct_list();
    call_bundle(list, own_root);
    submit(&app.direct, list);
}

/* Launches 1 to 9, of which 7 has no rays. */
void
run_roots(void)
{
    ID3D12RootSignature *other =
        new_root((struct root_plan){{{D3D12_ROOT_PARAMETER_TYPE_CBV, .Descriptor = {5, 0}},
                                     {D3D12_ROOT_PARAMETER_TYPE_UAV, .Descriptor = {1, 0}}},
                                    2});
    ID3D12PipelineState *compute = new_compute(app.root, "compute");
    ID3D12PipelineState *other_compute = new_compute(other, "compute");
    List *list = new_list(D3D12_COMMAND_LIST_TYPE_DIRECT, compute);

    set_root(list, COMPUTE, app.root);
    dispatch(list, 1);
    CALL(list, SetComputeRootSignature, app.root); /* the same again keeps its arguments */
    dispatch(list, 2);

    CALL(list, SetPipelineState, other_compute); /* before its root signature */
    set_root(list, COMPUTE, other);
    dispatch(list, 3);
    draw_with(list, app.root, new_graphics(app.root, "cover", "pixel"), 4);
    CALL(list, SetPipelineState, other_compute); /* the draw left compute's arguments alone */
    dispatch(list, 5);

    set_root(list, COMPUTE, app.root);
    set_root(list, COMPUTE, other); /* there and back, with no launch between */
    dispatch(list, 6);
    dispatch_with(list, app.root, new_compute(app.root, "rayless"), 7);
    CALL(list, SetPipelineState, compute);
    dispatch(list, 8);

    CALL(list, ClearState, compute);
    set_root(list, COMPUTE, app.root);
    dispatch(list, 9);
    submit(&app.direct, list);
}

/* With `root`, each command also sets the launch's number. */
static ID3D12CommandSignature *
new_signature(D3D12_INDIRECT_ARGUMENT_TYPE type, UINT stride, ID3D12RootSignature *root)
{
    D3D12_INDIRECT_ARGUMENT_DESC arguments[] = {
        {D3D12_INDIRECT_ARGUMENT_TYPE_CONSTANT, .Constant = {ROOT_LAUNCH, 0, 1}}, {type}};
    D3D12_COMMAND_SIGNATURE_DESC desc = {stride, root ? 2 : 1, arguments + !root};
    void *signature;

    MUST(CALL(app.device, CreateCommandSignature, &desc, root, &IID_ID3D12CommandSignature,
              &signature));
    return keep("command signature", signature);
}

/* Launch 1; 2 and 3 in one call, whose count leaves out 4; then 5 directly, and the draw 6. */
void
run_indirect(void)
{
    static const UINT groups[] = {1, 1, 1}, vertices[] = {3, 1, 0, 0}, count = 2;
    static const UINT numbered[][4] = {{2, 2, 1, 1}, {3, 3, 1, 1}, {4, 4, 1, 1}};
    List *list = new_list(D3D12_COMMAND_LIST_TYPE_DIRECT, new_compute(app.root, "compute"));

    set_root(list, COMPUTE, app.root);
    CALL(list, SetComputeRoot32BitConstant, ROOT_LAUNCH, 1, 0);
    CALL(list, ExecuteIndirect,
         new_signature(D3D12_INDIRECT_ARGUMENT_TYPE_DISPATCH, sizeof groups, NULL), 1,
         new_upload(groups, sizeof groups), 0, NULL, 0);
    CALL(list, ExecuteIndirect,
         new_signature(D3D12_INDIRECT_ARGUMENT_TYPE_DISPATCH, sizeof *numbered, app.root),
         COUNT(numbered), new_upload(numbered, sizeof numbered), 0,
         new_upload(&count, sizeof count), 0);
    dispatch(list, 5);

    set_root(list, GRAPHICS, app.root);
    set_viewport(list, 6);
    CALL(list, SetPipelineState, new_graphics(app.root, "cover", "pixel"));
    CALL(list, SetGraphicsRoot32BitConstant, ROOT_LAUNCH, 6, 0);
    CALL(list, ExecuteIndirect,
         new_signature(D3D12_INDIRECT_ARGUMENT_TYPE_DRAW, sizeof vertices, NULL), 1,
         new_upload(vertices, sizeof vertices), 0, NULL, 0);
    submit(&app.direct, list);
}

/* Launches 1 to 4, but 2 is predicated off. */
void
run_predication(void)
{
    static const UINT64 predicates[] = {0, 1};
    ID3D12Resource *buffer = new_upload(predicates, sizeof predicates);
    List *list = new_direct_list();

    dispatch_with(list, app.root, new_compute(app.root, "compute"), 1);
    for (UINT i = 0; i < COUNT(predicates); i++) {
        CALL(list, SetPredication, buffer, i * sizeof *predicates, D3D12_PREDICATION_OP_EQUAL_ZERO);
        dispatch(list, 2 + i);
    }
    CALL(list, SetPredication, NULL, 0, 0);
    dispatch(list, 4);
    submit(&app.direct, list);
}

static void
draw_in_pass(List *list, D3D12_RENDER_PASS_FLAGS flags, ID3D12PipelineState *pipeline, UINT first,
             UINT last)
{
    CALL(list, BeginRenderPass, 0, NULL, NULL, flags);
    for (UINT launch = first; launch <= last; launch++)
        draw_with(list, app.root, pipeline, launch);
    CALL(list, EndRenderPass);
}

/* Draws 1 and 2 share a pass.  The pass of 3 does not allow UAV writes, so 3 keeps no tally.  That
 * of 4 is suspended, and the next list resumes it for 5.  Then comes the dispatch 6. */
void
run_passes(void)
{
    const D3D12_RENDER_PASS_FLAGS writes = D3D12_RENDER_PASS_FLAG_ALLOW_UAV_WRITES;
    ID3D12PipelineState *pixel = new_graphics(app.root, "cover", "pixel");
    List *lists[] = {new_direct_list(), new_direct_list()};

    draw_in_pass(lists[0], writes, pixel, 1, 2);
    draw_in_pass(lists[0], 0, new_graphics(app.root, "cover", "pure"), 3, 3);
    draw_in_pass(lists[0], writes | D3D12_RENDER_PASS_FLAG_SUSPENDING_PASS, pixel, 4, 4);
    draw_in_pass(lists[1], writes | D3D12_RENDER_PASS_FLAG_RESUMING_PASS, pixel, 5, 5);
    dispatch_with(lists[1], app.root, new_compute(app.root, "compute"), 6);
    MUST(CALL(lists[0], Close));
    MUST(CALL(lists[1], Close));
    execute(&app.direct, lists, COUNT(lists));
}

struct worker {
    UINT first_launch;
    List *list;
};

static void
record_in_thread(void *data)
{
    struct worker *worker = data;

    worker->list = new_direct_list();
    for (UINT launch = worker->first_launch; launch < worker->first_launch + 2; launch++) {
        ID3D12RootSignature *root = new_padded_root(10 + launch);

        dispatch_with(worker->list, root, new_compute(root, launch % 2 ? "compute" : "stripped"),
                      launch);
    }
    MUST(CALL(worker->list, Close));
}

/* Launches 1 to 8, from four threads, are submitted in order. */
void
run_threads(void)
{
    struct worker workers[] = {{1}, {3}, {5}, {7}};
    List *lists[COUNT(workers)];

    run_together(record_in_thread, workers, COUNT(workers), sizeof *workers);
    for (size_t i = 0; i < COUNT(workers); i++)
        lists[i] = workers[i].list;
    execute(&app.direct, lists, COUNT(lists));
}

enum { EVENT_UTF16, EVENT_BYTES, EVENT_PIX3 };

#define BYTES(text) EVENT_BYTES, text, sizeof text
#define UTF16(text) EVENT_UTF16, u##text, sizeof u##text

/* As WinPixEventRuntime's first versions write it: a header, a colour, and a string in words. */
static void
begin_pix3_event(List *list, const char *text)
{
    enum { TYPE_SHIFT = 10, BEGIN_WITHOUT_ARGUMENTS = 2, CHUNK_SHIFT = 55, ANSI_SHIFT = 54 };
    UINT64 words[8] = {BEGIN_WITHOUT_ARGUMENTS << TYPE_SHIFT, 0xFF00FF00,
                       (UINT64)8 << CHUNK_SHIFT | (UINT64)1 << ANSI_SHIFT};

    memcpy(words + 3, text, strlen(text) + 1);
    CALL(list, BeginEvent, EVENT_PIX3, words, sizeof words);
}

/* Launches 1 to 7, each under other labels. */
void
run_markers(void)
{
    ID3D12PipelineState *named = new_compute(app.root, "stripped");
    List *list = new_list(D3D12_COMMAND_LIST_TYPE_DIRECT, new_compute(app.root, "compute"));
    List *next = new_direct_list();

    set_root(list, COMPUTE, app.root);
    CALL(list, BeginEvent, BYTES("Lighting"));
    dispatch(list, 1);
    CALL(list, BeginEvent, UTF16("Schatten \u00e4\u5f71\U0001F600"));
    dispatch(list, 2);
    CALL(list, EndEvent);
    CALL(list, EndEvent);
    begin_pix3_event(list, "Reflections");
    dispatch(list, 3);
    CALL(list, EndEvent);
    CALL(list, BeginEvent, EVENT_BYTES, "Unended text", 7);
    dispatch(list, 4);
    CALL(list, EndEvent);
    MUST(CALL(named, SetName, (const WCHAR *)u"Probe pipeline"));
    CALL(list, SetPipelineState, named);
    dispatch(list, 5);
    CALL(list, SetMarker, BYTES("Occlusion"));
    dispatch(list, 6);
    submit(&app.direct, list);

    dispatch_with(next, app.root, new_compute(app.root, "compute"), 7);
    CALL(app.direct.queue, BeginEvent, BYTES("Whole frame"));
    submit(&app.direct, next);
    CALL(app.direct.queue, EndEvent);
}
