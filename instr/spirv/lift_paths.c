/* DXC inlines every function, so each way to a trace is a site of its own, with its callers and its
 * structure.  SPIR-V keeps its functions, and one cannot be copied without knowing every
 * instruction in it.  So each call says which way it came, and only the trace is copied:
 *
 *   path = the caller's path + the paths through earlier calls;    // before each call
 *   ...
 *   if (path == 0) Trace(); else if (path == 1) Trace(); else Trace();
 *
 * A driver inlines the calls, and is left with one.
 */
#include "instr/spirv/lift.h"

enum { MAX_PATHS = 16, MAX_DEPTH = 64 };

static struct lifted_function *
caller_of(const struct lifted *lifted, const struct ir_value *call)
{
    return lifted_function_of(lifted, call->block->function);
}

static size_t
depth_of(const struct call_path *path)
{
    size_t depth = 0;

    for (; path->call; path = path->caller)
        depth++;
    return depth;
}

/* Of a path with at least one call. */
static struct ir_function *
start_of(const struct call_path *path)
{
    while (path->caller->call)
        path = path->caller;
    return path->call->block->function;
}

/* Its callers have theirs.  One that no stage runs adds none. */
static void
find_paths(struct lifted *lifted, struct lifted_function *function)
{
    bool too_many = false;

    cx_require(lifted->cx, !function->entry || !function->calls.count,
               "a function calls an entry point");
    if (function->entry)
        vec_push(lifted->cx, &function->paths, (struct call_path){0});
    vec_for (struct ir_value *, call, &function->calls) {
        const struct lifted_function *caller = caller_of(lifted, *call);

        function->stages |= caller->stages;
        too_many |= (caller->stages && !caller->paths.count) ||
                    function->paths.count + caller->paths.count > MAX_PATHS;
        for (size_t i = 0; !too_many && i < caller->paths.count; i++) {
            vec_push(lifted->cx, &function->paths,
                     (struct call_path){*call, &caller->paths.items[i]});
            too_many = depth_of(&caller->paths.items[i]) == MAX_DEPTH;
        }
    }
    if (too_many)
        function->paths.count = 0;
}

void
lift_paths(struct lifted *lifted)
{
    size_t *waiting = cx_array(lifted->cx, size_t, ir_index_functions(lifted->shader->module));
    VEC(struct lifted_function *) ready = {0};

    vec_for (struct lifted_function *, function, &lifted->functions) {
        waiting[(*function)->ir->index] = (*function)->calls.count;
        if (!(*function)->calls.count)
            vec_push(lifted->cx, &ready, *function);
    }
    for (size_t i = 0; i < ready.count; i++) {
        find_paths(lifted, ready.items[i]);
        ir_for_instrs (instr, ready.items[i]->ir) {
            if (instr->op == IR_CALL && !--waiting[instr->function->index])
                vec_push(lifted->cx, &ready, lifted_function_of(lifted, instr->function));
        }
    }
    cx_require(lifted->cx, ready.count == lifted->functions.count,
               "a function calls itself, which Vulkan does not allow");
}

const entry_points *
lift_runners(const struct lifted *lifted, struct lifted_function *function)
{
    VEC(const struct lifted_function *) pending = {0};

    if (function->runners.count || !function->stages)
        return &function->runners;
    vec_push(lifted->cx, &pending, function);
    while (pending.count) {
        const struct lifted_function *callee = pending.items[--pending.count];

        for (size_t i = 0; callee->entry && i < callee->runners.count; i++)
            vec_push(lifted->cx, &function->runners, callee->runners.items[i]);
        vec_for (struct ir_value *, call, &callee->calls) {
            struct lifted_function *caller = caller_of(lifted, *call);

            if (caller->reached_from != function)
                vec_push(lifted->cx, &pending, caller);
            caller->reached_from = function;
        }
    }
    return &function->runners;
}

/* Its place in the function's `paths`. */
static struct ir_value *
read_path_number(struct lifted *lifted, struct lifted_function *function, struct ir_builder *b)
{
    struct ir_module *module = b->module;
    size_t earlier = 0;

    if (function->paths.count < 2)
        return ir_u32(module, 0);
    if (function->path_number)
        return ir_load(b, function->path_number);
    function->path_number = ir_add_global(module, "pixlog.path", module->i32, true);
    vec_for (struct ir_value *, call, &function->calls) {
        struct lifted_function *caller = caller_of(lifted, *call);
        struct ir_builder before = ir_before(*call);
        struct ir_value *so_far = read_path_number(lifted, caller, &before);

        ir_store(&before, function->path_number, ir_binary_imm(&before, IR_ADD, so_far, earlier));
        earlier += caller->paths.count;
    }
    return ir_load(b, function->path_number);
}

ir_values
lift_for_each_path(struct lifted *lifted, struct ir_value *instr)
{
    struct lifted_function *function = caller_of(lifted, instr);
    struct ir_builder b = ir_before(instr);
    ir_values copies = {0};

    if (function->paths.count < 2) {
        vec_push(lifted->cx, &copies, instr);
        return copies;
    }

    struct ir_value *number = read_path_number(lifted, function, &b);
    struct origin *origin = origin_of(lifted, instr), alone = *origin;

    alone.first = alone.last;
    for (size_t i = 0; i < function->paths.count; i++) {
        bool is_last = i + 1 == function->paths.count;
        struct ir_if mine =
            is_last ? (struct ir_if){0} : ir_if(&b, ir_compare_imm(&b, IR_EQ, number, i));

        vec_push(lifted->cx, &copies,
                 ir_emit(&b, (struct ir_value){.op = IR_FOREIGN, .type = instr->type}));
        *origin_add(lifted, copies.items[i]) = alone;
        cx_map_entry(lifted->cx, &lifted->shader->entry_function_of_call, KEY_OF(copies.items[i]))
            ->pointer = start_of(&function->paths.items[i]);
        if (!is_last)
            ir_else(&b, &mine);
    }

    /* The original stays for the debug instructions before it. */
    origin->is_dropped = true;
    instr->type = lifted->opaque;
    return copies;
}
