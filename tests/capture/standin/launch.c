/* Runs one shader for all its threads.  Operations on resources are here, and tests/runtime has the
 * others. */
#include "instr/dxil/signature.h"
#include "tests/capture/standin/shader.h"

enum { CBUFFER_LOAD = 59, BUFFER_LOAD = 68 };

struct machine machine;

struct running {
    struct launch launch;
    struct dxil_shader *shader;
    struct view *views[CLASS_COUNT]; /* by the resource's ID */
    const struct dxil_entry *entry;
    struct interpreter *interpreter;

    const struct ray *ray; /* that invoked it, or NULL */
    struct running *callees, *next;
};

void
require(bool holds, const char *what)
{
    demand(holds, "thread %u,%u: %s", machine.thread[0], machine.thread[1], what);
}

static void
bind_resources(struct running *running)
{
    const struct launch *launch = &running->launch;
    const struct dxil_shader *shader = running->shader;

    for (size_t class = 0; class < CLASS_COUNT; class ++) {
        running->views[class] = cx_array(shader->cx, struct view, shader->resources[class].count);
        vec_for (struct dxil_resource *, resource, &shader->resources[class]) {
            if (launch->record.export && is_local(&launch->record.export->local, *resource)) {
                running->views[class][(*resource)->id].constants = launch->record.constants;
                continue;
            }

            uint32_t index = parameter_of(shader, launch->layout, *resource);
            const struct argument *argument = &launch->arguments[index];
            bool is_constants =
                launch->layout->parameters[index].type == D3D12_ROOT_PARAMETER_TYPE_32BIT_CONSTANTS;

            demand(argument->is_set, "root argument %u is not set, and a shader declares it",
                   index);
            running->views[class][(*resource)->id] =
                (struct view){argument->address, 0, is_constants ? argument->constants : NULL,
                              class == CLASS_UAV};
        }
    }
}

/* Of a handle from a binding. */
static struct view *
view_in_table(const struct running *running, const struct dxil_resource *resource,
              const union value *in)
{
    const struct descriptor_heap *heap = running->launch.heap;
    uint64_t table = running->views[resource->class][resource->id].address - GPU_HANDLE_BIT;
    uint32_t reg = in[2].slot.word;
    const struct range *range = layout_find(running->launch.layout, "tubs"[resource->class],
                                            resource -> space, reg, reg, 0);
    uint64_t index =
        (table - (uintptr_t)heap->views) / sizeof *heap->views + range->offset + reg - range->first;

    demand(index < heap->count, "a table runs past its heap");
    return &heap->views[index];
}

static struct view *
view_of(const struct running *running, const struct ir_value *call, const union value *in)
{
    const struct dxil_resource *resource = dxil_trace_handle(running->shader, call).resource;
    const struct descriptor_heap *heap = running->launch.heap;

    if (resource && running->views[resource->class][resource->id].address & GPU_HANDLE_BIT)
        return view_in_table(running, resource, in);
    if (resource)
        return &running->views[resource->class][resource->id];
    demand(heap && in[1].bits < heap->count &&
               running->launch.layout->flags &
                   D3D12_ROOT_SIGNATURE_FLAG_CBV_SRV_UAV_HEAP_DIRECTLY_INDEXED,
           "a shader cannot reach descriptor %u of the heap", in[1].slot.word);
    return &heap->views[in[1].bits];
}

static uint32_t *
word_at(const struct running *running, const struct view *view, uint64_t offset, bool writes)
{
    D3D12_RESOURCE_STATES state = view->is_uav    ? D3D12_RESOURCE_STATE_UNORDERED_ACCESS
                                  : machine.pixel ? D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE
                                                  : D3D12_RESOURCE_STATE_NON_PIXEL_SHADER_RESOURCE;

    demand(!writes || running->launch.may_write,
           "a UAV was written in a render pass that forbids it");
    demand(offset % 4 == 0 && (!view->size || offset < view->size), "a shader missed its view");
    shader_writes += writes;
    return (uint32_t *)buffer_access(running->launch.submission, view->address + offset, 4, state,
                                     writes);
}

static uint32_t
atomic(uint32_t *word, uint32_t op, uint32_t operand)
{
    enum { ADD, AND, OR, UMIN = 6, UMAX, EXCHANGE };
    uint32_t old = *word;

    switch (op) {
    case ADD: *word += operand; break;
    case AND: *word &= operand; break;
    case OR: *word |= operand; break;
    case UMIN: *word = old < operand ? old : operand; break;
    case UMAX: *word = old > operand ? old : operand; break;
    case EXCHANGE: *word = operand; break;
    default: refuse("atomic operation %u is not supported", op);
    }
    return old;
}

static void
pass_to_runtime(const struct ir_value *call, union value *values)
{
    values[CALLER_SLOT].pointer = (void *)call;
    dx_operation(&values->slot);
    if (call->type->kind == IR_INTEGER || call->type->kind == IR_FLOAT)
        values->bits = values->slot.word;
}

/* BufferLoad has no mask, and loads only what the code goes on to take. */
static uint64_t
words_used(const struct ir_value *call)
{
    uint64_t mask = 0;

    for (const struct ir_value *instr = call; instr; instr = instr->next) {
        if (instr->op == IR_EXTRACT_VALUE && instr->operands[0] == call)
            mask |= UINT64_C(1) << instr->literals[0];
    }
    return mask;
}

static void
operate(void *data, const struct ir_value *call, union value *out)
{
    struct running *running = data;
    const union value *in = out + 1;

    switch (in[0].bits) {
    case DXOP_CREATE_HANDLE:
    case DXOP_CREATE_HANDLE_FOR_LIB:
    case DXOP_HANDLE_FROM_BINDING:
    case DXOP_HANDLE_FROM_HEAP: out->pointer = view_of(running, call, in); break;
    case DXOP_ANNOTATE_HANDLE: *out = in[1]; break;
    case CBUFFER_LOAD:
        demand(((struct view *)in[1].pointer)->constants, "only root constants are supported");
        memcpy(out, ((struct view *)in[1].pointer)->constants + 4 * in[2].bits, sizeof *out);
        break;
    case BUFFER_LOAD:
    case DXOP_RAW_BUFFER_LOAD:
        for (uint64_t i = 0; i < 4; i++) {
            if ((in[0].bits == BUFFER_LOAD ? words_used(call) : in[4].bits) >> i & 1)
                out->slot.words[i] = *word_at(running, in[1].pointer, in[2].bits + 4 * i, false);
        }
        break;
    case DXOP_BUFFER_STORE:
    case DXOP_RAW_BUFFER_STORE:
        for (uint64_t i = 0; i < 4; i++) {
            if (in[8].bits >> i & 1)
                *word_at(running, in[1].pointer, in[2].bits + 4 * i, true) = in[4 + i].slot.word;
        }
        break;
    case DXOP_ATOMIC:
        out->bits = atomic(word_at(running, in[1].pointer, in[3].bits, true), in[2].slot.word,
                           in[6].slot.word);
        break;
    case DXOP_TRACE_INLINE:
        if (((struct view *)in[2].pointer)->address)
            buffer_access(running->launch.submission, ((struct view *)in[2].pointer)->address, 1,
                          D3D12_RESOURCE_STATE_RAYTRACING_ACCELERATION_STRUCTURE, false);
        pass_to_runtime(call, out);
        break;
    case DXOP_TRACE_RAY: ray_trace(running, &running->launch, in); break;
    default:
        if (!ray_operation(running->ray, in, out))
            pass_to_runtime(call, out);
    }
}

static const struct dxil_entry *
find_entry(const struct running *running)
{
    const struct export *export = running->launch.record.export;
    const char *wanted = export ? export->function.text : NULL;

    vec_for (const struct dxil_entry, entry, &running->shader->entries) {
        if (entry->function && (!wanted || strcmp(entry_name(entry).text, wanted) == 0))
            return entry;
    }
    refuse("a shader has no entry point");
}

static void
count_threads(const struct dxil_shader *shader, const struct dxil_entry *entry, uint32_t size[3])
{
    const struct ir_md *group = entry->stage == STAGE_MESH
                                    ? ir_md_at(dxil_property(shader, entry, PROPERTY_MESH), 0)
                                    : dxil_property(shader, entry, PROPERTY_THREADS);

    for (size_t axis = 0; group && axis < 3; axis++)
        size[axis] *= (uint32_t)ir_md_number_at(shader->module, group, axis);
}

static void
prepare_machine(const struct dxil_shader *shader, const struct dxil_entry *entry)
{
    if (!machine.scale)
        scene_build();
    machine.scale = 1;
    machine.pixel = entry->stage == STAGE_PIXEL;
    if (machine.pixel) {
        struct dxil_signature inputs = dxil_signature(shader, entry, DXIL_INPUTS);
        const struct dxil_element *position = dxil_find_element(&inputs, SV_POSITION);

        machine.position_id = position ? position->id : UINT32_MAX;
    }
}

static void
load(struct context *cx, struct running *running)
{
    struct launch *launch = &running->launch;
    const struct export *export = launch->record.export;

    if (export) {
        demand(export->stack_bytes <= launch->stack_bytes, "a pipeline's stack overflowed");
        launch->stack_bytes -= export->stack_bytes;
    }
    running->shader = dxil_read(cx, export ? export->library : launch->code);
    running->entry = find_entry(running);
    running->interpreter = interpreter_new(running->shader->module, operate, running);
    bind_resources(running);
}

void
launch_invoke(struct running *caller, struct record record, const struct ray *ray,
              const union value *arguments)
{
    struct running *callee = caller->callees;

    if (!record.export)
        return;
    demand(!record.export->layout.parameter_count ||
               memcmp(&record.export->layout, caller->launch.layout, sizeof(struct layout)) == 0,
           "%s has another global root signature than its caller", record.export->name.text);
    while (callee && memcmp(&callee->launch.record, &record, sizeof record) != 0)
        callee = callee->next;
    if (!callee) {
        callee = cx_new(caller->shader->cx, struct running);
        *callee = (struct running){caller->launch, .next = caller->callees};
        callee->launch.record = record;
        caller->callees = callee;
        load(caller->shader->cx, callee);
    }
    callee->ray = ray;
    interpreter_invoke(callee->interpreter, callee->entry->function, arguments);
}

static void
run_threads(struct context *cx, void *data)
{
    struct running *running = data;
    uint32_t *size = running->launch.size, *thread = machine.thread;

    load(cx, running);
    count_threads(running->shader, running->entry, size);
    prepare_machine(running->shader, running->entry);
    for (thread[2] = 0; thread[2] < size[2]; thread[2]++) {
        for (thread[1] = 0; thread[1] < size[1]; thread[1]++) {
            for (thread[0] = 0; thread[0] < size[0]; thread[0]++) {
                wave_begin_lane(NULL);
                interpreter_invoke(running->interpreter, running->entry->function, NULL);
            }
        }
    }
}

void
launch_run(struct launch launch)
{
    if (launch.size[0] && launch.size[1] && launch.size[2])
        demand(with_context(run_threads, &(struct running){launch}), "a shader could not be run");
}
