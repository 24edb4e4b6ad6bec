#include "instr/capture/d3d12/hook/commands/recording.h"

#include "instr/capture/d3d12/hook/com/attached.h"
#include "instr/capture/d3d12/hook/com/intercept.h"
#include "instr/capture/d3d12/hook/commands/root_binder.h"
#include "instr/capture/hook/session.h"

void
recording_clear(struct recording *recording)
{
    launch_list_clear(&recording->launches);
    for (enum bind_point point = 0; point < BIND_POINTS; point++)
        launch_list_clear(&recording->inheriting[point]);
    open_chunks_release(&recording->chunks);
    device_log_release(recording->log);
    *recording = (struct recording){0};
}

void
recording_use_log(struct recording *recording, struct device_log *log)
{
    if (recording->log || !log)
        return;
    recording->log = device_log_hold(log);
    recording->launches.tickets = &log->tickets;
    for (enum bind_point point = 0; point < BIND_POINTS; point++)
        recording->inheriting[point].tickets = &log->tickets;
}

void
recording_set_signature(struct recording *recording, enum bind_point point,
                        ID3D12RootSignature *signature)
{
    struct bound_signature *bound = &recording->signatures[point];

    arguments_set_signature(&recording->arguments[point], signature);
    bound->is_set = true;
    bound->has_log = root_signature_has_log(signature, &bound->log_parameter);
}

void
recording_set_pipeline(struct recording *recording, enum pipeline_kind kind,
                       const struct logging_pipeline *facts, void *object)
{
    recording->pipeline.kind = kind;
    recording->pipeline.is_set = true;
    recording->pipeline.logs = facts;
    recording->pipeline.object = object;
    if (facts) {
        recording->pipeline.facts = *facts;
        recording_use_log(recording, facts->log);
    }
}

/* In whole pixels.  A height may be negative. */
static void
reach(uint32_t *edge, float start, float length)
{
    float end = length > 0 ? start + length : start;

    if (end > (float)*edge && end <= D3D12_VIEWPORT_BOUNDS_MAX)
        *edge = (uint32_t)end + ((float)(uint32_t)end < end);
}

void
recording_set_viewports(struct recording *recording, const D3D12_VIEWPORT *viewports, UINT count)
{
    memset(recording->viewport, 0, sizeof recording->viewport);
    for (UINT i = 0; viewports && i < count; i++) {
        reach(&recording->viewport[0], viewports[i].TopLeftX, viewports[i].Width);
        reach(&recording->viewport[1], viewports[i].TopLeftY, viewports[i].Height);
    }
}

static void
bind_ticket(const struct recording *recording, ID3D12GraphicsCommandList *list,
            enum bind_point point, uint32_t ticket)
{
    UINT parameter = recording->signatures[point].log_parameter;
    D3D12_GPU_VIRTUAL_ADDRESS address =
        recording->log->pool.address + (UINT64)ticket * TICKET_BYTES;

    if (point == BIND_GRAPHICS)
        COM_CALL(list, SetGraphicsRootUnorderedAccessView, parameter, address);
    else
        COM_CALL(list, SetComputeRootUnorderedAccessView, parameter, address);
}

static bool
add(struct recording *recording, struct launch_list *launches, const struct launch *launch,
    const char *owner)
{
    struct launch sized = *launch;

    if (sized.fills_viewport) {
        sized.size.width = recording->viewport[0];
        sized.size.height = recording->viewport[1];
    }

    bool added = launch_list_add(launches, &sized, &recording->markers, owner);

    if (!added)
        session_list_no_memory();
    return added;
}

/* Gives the launches one new ticket between them, and binds it. */
static void
add_with_ticket(struct recording *recording, ID3D12GraphicsCommandList *list, enum bind_point point,
                const struct launch *launches, size_t count, const char *owner)
{
    static struct omission no_tickets = {
        .what = "some launches",
        .reason = "the program's command lists held more launches that log at once than "
                  "pixlog can tell apart"};

    if (!recording->signatures[point].has_log)
        return;

    uint32_t ticket = ticket_take(&recording->log->tickets);
    bool added = ticket != IDLE_TICKET;
    struct binder *binder =
        root_binder_create(recording, point, count == 1 && launches->fills_viewport);

    if (!added)
        session_list(&no_tickets);
    for (size_t i = 0; added && i < count; i++) {
        struct launch launch = launches[i];

        launch.ticket = ticket;
        launch.binder = binder;
        added = add(recording, &recording->launches, &launch, owner);
    }
    binder_drop(binder);
    bind_ticket(recording, list, point, added ? ticket : IDLE_TICKET);
    ticket_drop(&recording->log->tickets, ticket, USE_RECORDED);
}

void
recording_launch(struct recording *recording, ID3D12GraphicsCommandList *list, struct launch launch)
{
    struct bound_pipeline *pipeline = &recording->pipeline;
    enum bind_point point = pipeline->facts.is_graphics ? BIND_GRAPHICS : BIND_COMPUTE;
    char name[NAME_BYTES], owner[NAME_BYTES];

    launch.is_named = pipeline->object && object_name(pipeline->object, name, sizeof name);
    if (launch.is_named)
        launch.name = name;
    else if (*pipeline->facts.entry)
        launch.name = pipeline->facts.entry;
    launch.fills_viewport = pipeline->facts.logs_only_pixels;
    if (launch.fills_viewport)
        launch.size.depth = !pipeline->facts.is_multisampled; /* it may run for each sample */
    object_name(list, owner, sizeof owner);
    if (recording->signatures[point].is_set)
        add_with_ticket(recording, list, point, &launch, 1, owner);
    else
        add(recording, &recording->inheriting[point], &launch, owner);
}

static void
add_bundle_launches(struct recording *recording, ID3D12GraphicsCommandList *list,
                    const struct recording *bundle)
{
    char owner[NAME_BYTES];

    recording_use_log(recording, bundle->log);
    object_name(list, owner, sizeof owner);
    for (enum bind_point point = 0; point < BIND_POINTS; point++) {
        const struct launch_list *inheriting = &bundle->inheriting[point];

        if (inheriting->count)
            add_with_ticket(recording, list, point, inheriting->items, inheriting->count, owner);
    }
    for (size_t i = 0; i < bundle->launches.count; i++) {
        struct launch launch = bundle->launches.items[i];

        launch.binder = root_binder_inherit(launch.binder, recording);
        add(recording, &recording->launches, &launch, owner);
        binder_drop(launch.binder);
    }
}

/* What a bundle sets stays set in its caller. */
void
recording_execute_bundle(struct recording *recording, ID3D12GraphicsCommandList *list,
                         const struct recording *bundle)
{
    if (bundle->log)
        add_bundle_launches(recording, list, bundle);
    for (enum bind_point point = 0; point < BIND_POINTS; point++) {
        arguments_follow(&recording->arguments[point], &bundle->arguments[point]);
        if (bundle->signatures[point].is_set)
            recording->signatures[point] = bundle->signatures[point];
    }
    if (bundle->pipeline.is_set)
        recording->pipeline = bundle->pipeline;
    markers_follow(&recording->markers, &bundle->markers);
}
