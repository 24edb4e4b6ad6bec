/* Runs commands, and checks the state that each launch finds. */
#include "tests/capture/standin/commands.h"

static void
play(struct gpu *gpu, const struct recording *recording)
{
    demand(!recording->is_discarded, "a bundle's allocator was reset while it was still needed");
    for (size_t i = 0; i < recording->count; i++)
        recording->commands[i].run(gpu, &recording->commands[i]);
}

void
gpu_execute(const struct submission *submission, struct recording **recordings, size_t count)
{
    struct gpu gpu = {submission};

    for (size_t i = 0; i < count; i++) {
        gpu.state = (struct list_state){0};
        play(&gpu, recordings[i]);
        recordings[i]->is_pending = false;
    }
    demand(!gpu.is_suspended, "a suspended render pass was not resumed in its submission");
}

uint8_t *
gpu_access(struct gpu *gpu, const void *buffer, uint64_t offset, uint64_t size,
           D3D12_RESOURCE_STATES state)
{
    const struct buffer_object *used = object_as(buffer, &buffer_class);

    return buffer_access(gpu->submission, used->address + offset, size, state,
                         state == D3D12_RESOURCE_STATE_COPY_DEST);
}

/* False if predication turns the work off. */
static bool
starts_work(const struct gpu *gpu)
{
    demand(!gpu->is_suspended, "work came between a suspended render pass and its resumption");
    return !gpu->state.is_predicated_off;
}

void
gpu_clear_state(struct gpu *gpu, const struct command *command)
{
    gpu->state = (struct list_state){0};
}

void
gpu_set_pipeline(struct gpu *gpu, const struct command *command)
{
    gpu->state.pipeline = command->objects[0];
}

/* Another root signature leaves no argument set. */
void
gpu_set_root(struct gpu *gpu, const struct command *command)
{
    struct bindings *bindings = &gpu->state.bindings[command->point];

    if (bindings->root != command->objects[0])
        *bindings = (struct bindings){command->objects[0]};
}

static struct argument *
set_argument(struct gpu *gpu, const struct command *command, uint64_t type, uint64_t words)
{
    struct bindings *bindings = &gpu->state.bindings[command->point];
    const struct layout *layout = &((struct root *)object_as(bindings->root, &root_class))->layout;
    unsigned index = (unsigned)command->numbers[0];

    demand(index < layout->parameter_count && layout->parameters[index].type == type &&
               layout->parameters[index].words >= words,
           "the root signature has no such parameter %u", index);
    bindings->arguments[index].is_set = true;
    return &bindings->arguments[index];
}

void
gpu_set_address(struct gpu *gpu, const struct command *command)
{
    demand(command->numbers[2] % 4 == 0, "a root descriptor is not aligned");
    set_argument(gpu, command, command->numbers[1], 0)->address = command->numbers[2];
}

void
gpu_set_constants(struct gpu *gpu, const struct command *command)
{
    uint64_t first = command->numbers[1], count = command->numbers[2];
    struct argument *argument =
        set_argument(gpu, command, D3D12_ROOT_PARAMETER_TYPE_32BIT_CONSTANTS, first + count);

    memcpy(argument->constants + first, command->words, count * sizeof *command->words);
}

void
gpu_set_heap(struct gpu *gpu, const struct command *command)
{
    gpu->state.heap = object_as(command->objects[0], &descriptor_heap_class);
}

void
gpu_set_viewport(struct gpu *gpu, const struct command *command)
{
    for (size_t axis = 0; axis < 2; axis++)
        gpu->state.viewport[axis] = (uint32_t)command->numbers[axis];
}

void
gpu_set_topology(struct gpu *gpu, const struct command *command)
{
    gpu->state.has_topology = true;
}

void
gpu_set_predicate(struct gpu *gpu, const struct command *command)
{
    const void *buffer = command->objects[0];
    uint64_t predicate = 0;

    if (buffer)
        memcpy(&predicate,
               gpu_access(gpu, buffer, command->numbers[0], sizeof predicate,
                          D3D12_RESOURCE_STATE_PREDICATION),
               sizeof predicate);
    gpu->state.is_predicated_off =
        buffer && !predicate == (command->numbers[1] == D3D12_PREDICATION_OP_EQUAL_ZERO);
}

void
gpu_begin_pass(struct gpu *gpu, const struct command *command)
{
    bool resumes = command->numbers[0] & D3D12_RENDER_PASS_FLAG_RESUMING_PASS;

    demand(resumes == gpu->is_suspended, "a render pass must resume just if one was suspended");
    gpu->is_suspended = false;
    gpu->state.forbids_writes = !(command->numbers[0] & D3D12_RENDER_PASS_FLAG_ALLOW_UAV_WRITES);
}

void
gpu_end_pass(struct gpu *gpu, const struct command *command)
{
    gpu->is_suspended = command->numbers[0] & D3D12_RENDER_PASS_FLAG_SUSPENDING_PASS;
    gpu->state.forbids_writes = false;
}

void
gpu_transition(struct gpu *gpu, const struct command *command)
{
    starts_work(gpu);
    buffer_transition(gpu->submission, object_as(command->objects[0], &buffer_class),
                      command->numbers[0], command->numbers[1]);
}

void
gpu_copy(struct gpu *gpu, const struct command *command)
{
    const uint64_t *offsets = command->numbers, size = command->numbers[2];

    if (starts_work(gpu))
        memcpy(
            gpu_access(gpu, command->objects[0], offsets[0], size, D3D12_RESOURCE_STATE_COPY_DEST),
            gpu_access(gpu, command->objects[1], offsets[1], size,
                       D3D12_RESOURCE_STATE_COPY_SOURCE),
            size);
}

/* `launch` has its code and its layout. */
static void
run_shader(struct gpu *gpu, enum bind_point point, struct launch launch, const uint64_t size[3])
{
    const struct bindings *bindings = &gpu->state.bindings[point];

    demand(bindings->root, "a launch has no root signature");
    object_as(bindings->root, &root_class);
    demand(memcmp(&bindings->root->layout, launch.layout, sizeof *launch.layout) == 0,
           "the list's root signature is not the pipeline's");
    launch.submission = gpu->submission;
    launch.arguments = bindings->arguments;
    launch.heap = gpu->state.heap;
    launch.may_write = !gpu->state.forbids_writes;
    for (size_t axis = 0; axis < 3; axis++)
        launch.size[axis] = (uint32_t)size[axis];
    if (starts_work(gpu))
        launch_run(launch);
}

static void
run_stage(struct gpu *gpu, enum stage stage, const uint64_t size[3])
{
    const struct pipeline *pipeline = object_as(gpu->state.pipeline, &pipeline_class);
    struct launch launch = {.code = pipeline->shaders[stage], .layout = &pipeline->layout};

    demand(launch.code.size || stage == PS, "the pipeline is of another kind than the launch");
    if (launch.code.size)
        run_shader(gpu, stage == CS ? COMPUTE : GRAPHICS, launch, size);
}

void
gpu_dispatch(struct gpu *gpu, const struct command *command)
{
    run_stage(gpu, CS, command->numbers);
}

void
gpu_dispatch_mesh(struct gpu *gpu, const struct command *command)
{
    run_stage(gpu, MS, command->numbers);
}

void
gpu_draw(struct gpu *gpu, const struct command *command)
{
    demand(gpu->state.has_topology, "a draw has no topology");
    run_stage(gpu, VS, (uint64_t[]){command->numbers[0], command->numbers[1], 1});
    run_stage(gpu, PS, (uint64_t[]){gpu->state.viewport[0], gpu->state.viewport[1], 1});
}

void
gpu_dispatch_rays(struct gpu *gpu, const struct command *command)
{
    const struct state_object *object = object_as(gpu->state.pipeline, &state_object_class);
    D3D12_DISPATCH_RAYS_DESC desc;
    struct launch launch = {gpu->submission, .object = object, .tables = &desc,
                            .stack_bytes = object->stack_bytes};

    memcpy(&desc, command->words, sizeof desc);
    launch.record = table_record(
        &launch,
        &(D3D12_GPU_VIRTUAL_ADDRESS_RANGE_AND_STRIDE){desc.RayGenerationShaderRecord.StartAddress,
                                                      desc.RayGenerationShaderRecord.SizeInBytes},
        0);
    demand(launch.record.export, "a launch has no ray generation shader");
    launch.layout = &launch.record.export->layout;
    run_shader(gpu, COMPUTE, launch, (uint64_t[]){desc.Width, desc.Height, desc.Depth});
}

/* A bundle inherits neither pipeline nor topology, but what it sets stays set. */
void
gpu_call_bundle(struct gpu *gpu, const struct command *command)
{
    struct list_state *state = &gpu->state;
    const void *pipeline = state->pipeline;
    bool has_topology = state->has_topology;

    state->pipeline = NULL;
    state->has_topology = false;
    play(gpu, command->objects[0]);
    state->pipeline = state->pipeline ? state->pipeline : pipeline;
    state->has_topology |= has_topology;
}
