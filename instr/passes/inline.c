#include "instr/passes/passes.h"
#include "instr/passes/table.h"

enum progress { UNSEEN, OPEN, FLAT };

struct inliner {
    struct context *cx;
    struct ir_module *module;
    enum progress *progress; /* by function index */
    struct map results;      /* what takes the place of each call */
};

/* One call's copy of its callee. */
struct copy {
    struct context *cx;
    const struct ir_location *call_site;
    struct ir_value **values; /* by the original's ID */
    struct ir_block **blocks;
    struct map call_sites;
};

static bool
is_local(const struct ir_value *value)
{
    return value->op == IR_ARGUMENT || value->op >= IR_NOTE;
}

static bool
calls_helper(const struct ir_value *instr)
{
    return instr->op == IR_CALL && instr->function->entry;
}

/* Code of one inlined call must keep sharing its `inlined_at`. */
static const struct ir_location *
copy_call_site(struct copy *copy, const struct ir_location *site)
{
    const struct ir_location *first = NULL, **link = &first;

    for (; site; site = site->inlined_at) {
        struct map_entry *entry = cx_map_entry(copy->cx, &copy->call_sites, KEY_OF(site));

        if (!entry->is_new) {
            *link = entry->pointer;
            return first;
        }

        struct ir_location *own = entry->pointer = cx_copy(copy->cx, site, 1, sizeof *site);

        *link = own;
        link = &own->inlined_at;
    }
    *link = copy->call_site;
    return first;
}

static struct ir_value *
copy_instr(struct copy *copy, const struct ir_value *original)
{
    struct ir_value *instr = cx_copy(copy->cx, original, 1, sizeof *original);

    instr->name = NULL;
    instr->operands = cx_copy(copy->cx, instr->operands, instr->operand_count, sizeof(void *));
    instr->targets = cx_copy(copy->cx, instr->targets, instr->target_count, sizeof(void *));
    for (size_t i = 0; i < instr->target_count; i++)
        instr->targets[i] = copy->blocks[instr->targets[i]->id];
    if (original->location) {
        struct ir_location *location = cx_copy(copy->cx, original->location, 1, sizeof *location);

        location->inlined_at = copy_call_site(copy, location->inlined_at);
        instr->location = location;
    }
    return copy->values[original->id] = instr;
}

static void
copy_body(struct copy *copy, struct ir_function *callee, struct ir_block *after)
{
    struct ir_block *entry = after->function->entry;

    ir_for_blocks (block, callee)
        after = copy->blocks[block->id] = ir_add_block(after->function, after);
    ir_for_instrs (original, callee) {
        if (original->op == IR_ALLOCA)
            ir_insert(entry, entry->first, copy_instr(copy, original));
        else
            ir_insert(copy->blocks[original->block->id], NULL, copy_instr(copy, original));
    }
    ir_for_instrs (original, callee) {
        struct ir_value *instr = copy->values[original->id];

        for (size_t i = 0; i < instr->operand_count; i++) {
            if (is_local(instr->operands[i]))
                instr->operands[i] = copy->values[instr->operands[i]->id];
        }
    }
}

/* Turns each return into a jump to the call, and gives the value that arrives there. */
static struct ir_value *
join_returns(struct copy *copy, struct ir_value *call)
{
    VEC(struct ir_block *) sources = {0};
    struct ir_builder b = ir_before(call);
    ir_values returned = {0};

    ir_for_blocks (block, call->function) {
        struct ir_value *last = copy->blocks[block->id]->last;

        if (last->op != IR_RETURN)
            continue;
        if (last->operand_count)
            vec_push(copy->cx, &returned, last->operands[0]);
        vec_push(copy->cx, &sources, last->block);
        last->op = IR_BRANCH;
        last->operand_count = 0;
        last->targets = cx_copy(copy->cx, &call->block, 1, sizeof call->block);
        last->target_count = 1;
    }
    if (!ir_has_result(call))
        return NULL;
    if (returned.count <= 1)
        return returned.count ? returned.items[0] : ir_undef(b.module, call->type);
    return ir_emit(&b, (struct ir_value){.op = IR_PHI,
                                         .type = call->type,
                                         .operands = returned.items,
                                         .operand_count = returned.count,
                                         .targets = sources.items,
                                         .target_count = sources.count});
}

static void
inline_call(struct inliner *inliner, struct ir_value *call)
{
    struct context *cx = inliner->cx;
    struct ir_function *callee = call->function;
    uint32_t values = ir_number_locals(callee);
    struct copy copy = {
        .cx = cx,
        .call_site = call->location ? cx_copy(cx, call->location, 1, sizeof *call->location) : NULL,
        .values = cx_array(cx, struct ir_value *, values),
        .blocks = cx_array(cx, struct ir_block *, values),
    };
    struct ir_value *jump = ir_split_before(call);

    memcpy(copy.values, call->operands, call->operand_count * sizeof *call->operands);
    copy_body(&copy, callee, jump->block);
    jump->targets[0] = copy.blocks[callee->entry->id];
    jump->location = call->location;

    struct ir_value *result = join_returns(&copy, call);

    cx_map_entry(cx, &inliner->results, KEY_OF(call))->pointer = result;
    ir_remove(call);
}

static void
replace_results(const struct inliner *inliner, struct ir_function *function)
{
    ir_for_instrs (instr, function) {
        for (size_t i = 0; i < instr->operand_count; i++) {
            const struct map_entry *result;

            /* In unreachable code, a call may take its own result. */
            for (size_t hops = 0;
                 hops <= inliner->results.count && calls_helper(instr->operands[i]) &&
                 (result = cx_map_find(&inliner->results, KEY_OF(instr->operands[i])));
                 hops++)
                instr->operands[i] = result->pointer;
        }
    }
}

/* Callees first, so that each is copied once for each call.  A recursive call stays. */
static void
flatten(struct inliner *inliner, struct ir_function *function, unsigned depth)
{
    ir_values calls = {0};

    inliner->progress[function->index] = OPEN;
    ir_for_instrs (instr, function) {
        if (!calls_helper(instr))
            continue;
        if (inliner->progress[instr->function->index] == UNSEEN && depth < IR_MAX_NESTING)
            flatten(inliner, instr->function, depth + 1);
        if (inliner->progress[instr->function->index] == FLAT)
            vec_push(inliner->cx, &calls, instr);
    }
    /* A split moves the rest of its block, so going backwards stays linear. */
    for (size_t i = calls.count; i-- > 0;)
        inline_call(inliner, calls.items[i]);
    replace_results(inliner, function);
    inliner->progress[function->index] = FLAT;
}

static void
remove_uncalled(struct pass *pass, uint32_t count)
{
    struct dxil_shader *shader = pass->shader;
    bool *keep = cx_array(shader->cx, bool, count);
    VEC(struct ir_function *) reached = {0};

    ir_for_functions (function, shader->module) {
        keep[function->index] = !function->entry || dxil_entry_of(shader, function);
        if (keep[function->index])
            vec_push(shader->cx, &reached, function);
    }
    for (size_t i = 0; i < reached.count; i++) {
        ir_for_instrs (instr, reached.items[i]) {
            if (instr->op != IR_CALL || keep[instr->function->index])
                continue;
            keep[instr->function->index] = true;
            vec_push(shader->cx, &reached, instr->function);
            blob_print(shader->cx, &pass->survivors, "UninlinedFunction:%s\n",
                       table_word(shader->cx, instr->function->value.name));
        }
    }
    if (reached.count < count)
        dxil_keep_functions(shader, keep);
}

void
pass_inline_helpers(struct pass *pass)
{
    struct dxil_shader *shader = pass->shader;

    if (shader->stage == STAGE_LIBRARY)
        return;

    uint32_t count = ir_index_functions(shader->module);
    struct inliner inliner = {
        shader->cx, shader->module, cx_array(shader->cx, enum progress, count), {0}};

    ir_for_functions (function, shader->module) {
        if (function->entry && dxil_entry_of(shader, function) &&
            inliner.progress[function->index] == UNSEEN)
            flatten(&inliner, function, 0);
    }
    remove_uncalled(pass, count);
}
