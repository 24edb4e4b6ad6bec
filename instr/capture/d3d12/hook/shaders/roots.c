#include "instr/capture/d3d12/hook/shaders/roots.h"

#include "instr/api.h"
#include "instr/dxil/carried_roots.h"
#include "instr/passes/passes.h"

struct request {
    struct span input;
    const struct pixlog_options *options;
    const char *name;
    struct root_summary summary;
    struct pixlog_result *result;
};

void
root_summary_add(struct root_summary *all, const struct root_summary *more)
{
    uint32_t local_spaces = all->local_spaces | more->local_spaces;

    if (!all->has_any || (more->obstacle && !all->obstacle))
        *all = *more;
    else if (more->has_any && !all->obstacle && all->space != more->space)
        all->obstacle = "its root signatures have no free register space in common";
    all->flags |= more->flags;
    all->local_spaces = local_spaces;
}

static uint32_t
space_bit(uint32_t space)
{
    return space - FIRST_LOG_SPACE < 32 ? UINT32_C(1) << (space - FIRST_LOG_SPACE) : 0;
}

const char *
root_summary_obstacle(const struct root_summary *roots)
{
    if (roots->local_spaces & space_bit(roots->space))
        return "a local root signature uses the log's register space";
    return roots->has_any ? roots->obstacle : NO_ROOT;
}

static struct map
spaces_of(struct context *cx, const struct root_signature *signature)
{
    struct map used = {0};

    vec_for (const struct root_parameter, parameter, &signature->parameters) {
        for (size_t i = 0; i < root_binding_count(signature, parameter); i++) {
            uint32_t taken = root_binding_at(signature, parameter, i).space;

            cx_map_entry(cx, &used, KEY_OF(taken));
        }
    }
    return used;
}

static uint32_t
free_space(struct context *cx, const struct root_signature *signature)
{
    struct map used = spaces_of(cx, signature);
    uint32_t space = FIRST_LOG_SPACE;

    while (cx_map_find(&used, KEY_OF(space)))
        space++;
    return space;
}

static void
note_local(struct context *cx, struct request *request, const struct root_signature *signature)
{
    struct map used = spaces_of(cx, signature);

    for (uint32_t space = FIRST_LOG_SPACE; space_bit(space); space++) {
        if (cx_map_find(&used, KEY_OF(space)))
            request->summary.local_spaces |= space_bit(space);
    }
}

static bool
extend_one(struct context *cx, struct request *request, struct span *bytes, bool is_local)
{
    struct root_signature signature = root_signature_read(cx, *bytes);
    struct root_uavs uavs = passes_buffers(request->options);

    if (is_local || signature.flags & ROOT_IS_LOCAL) {
        note_local(cx, request, &signature);
        return false;
    }

    struct root_summary summary = {
        .has_any = true,
        .space = uavs.space = free_space(cx, &signature),
        .flags = signature.flags,
        .first_parameter = (uint32_t)signature.parameters.count,
    };

    if (root_signature_add_uavs(cx, &signature, &uavs, "it"))
        summary.obstacle = "its root signature has no room for the log in its 64 words";
    else
        *bytes = root_signature_write(cx, &signature);
    root_summary_add(&request->summary, &summary);
    return !summary.obstacle;
}

/* Windows refuses a container with a wrong digest, and must go on refusing it. */
static void
return_container(struct context *cx, const struct request *request, const struct dxbc *container)
{
    api_return(cx, request->result, dxbc_write(cx, container), &(blob){0});
    if (container->file.bytes && !dxbc_digest_is_right(container))
        dxbc_copy_digest(request->result->bytes, container->file.bytes);
}

static void
extend(struct context *cx, void *data)
{
    struct request *request = data;
    struct dxbc container = dxbc_read(cx, request->input);
    carried_roots roots = carried_roots_find(cx, &container);
    bool any_grew = false;

    vec_for (struct carried_root, root, &roots)
        any_grew |= extend_one(cx, request, &root->bytes, root->is_local_subobject);
    if (any_grew) {
        carried_roots_replace(cx, &container, &roots);
        return_container(cx, request, &container);
    }
}

bool
roots_extend(struct span container, const struct pixlog_options *options,
             struct root_summary *summary, struct pixlog_result *result)
{
    struct request request = {.input = container, .options = options, .result = result};
    bool is_read = api_run(extend, &request, container.size, 0, result) == PIXLOG_OK;

    root_summary_add(summary, is_read ? &request.summary : &(struct root_summary)UNKNOWN_ROOT);
    return result->size;
}

static void
restore(struct context *cx, void *data)
{
    struct request *request = data;
    struct dxbc container = dxbc_read(cx, request->input);
    struct root_signature signature =
        root_signature_read(cx, dxbc_find(&container, PART_ROOT_SIGNATURE));
    struct span given = root_signature_write(cx, &signature);
    size_t added = passes_buffers(request->options).count;

    if (signature.parameters.count < added)
        return;
    signature.parameters.count -= added;

    struct span plain = root_signature_write(cx, &signature), again = plain;

    if (extend_one(cx, request, &again, false) && span_equal(again, given)) {
        dxbc_set(cx, &container, PART_ROOT_SIGNATURE, plain);
        return_container(cx, request, &container);
    }
}

bool
roots_restore(struct span extended, const struct pixlog_options *options,
              struct root_summary *summary, struct pixlog_result *result)
{
    struct request request = {.input = extended, .options = options, .result = result};

    api_run(restore, &request, extended.size, 0, result);
    *summary = request.summary;
    return result->size;
}

static const struct carried_root *
choose(const carried_roots *roots, const char *name)
{
    const struct carried_root *chosen = NULL;

    if (!name && roots->count && !roots->items[0].name)
        return roots->items;
    vec_for (const struct carried_root, root, roots) {
        if (name ? !root->name || strcmp(root->name, name) != 0 : root->is_local_subobject)
            continue;
        if (chosen && !span_equal(chosen->bytes, root->bytes))
            return NULL;
        chosen = root;
    }
    return chosen;
}

static void
extract(struct context *cx, void *data)
{
    const struct request *request = data;
    struct dxbc container = dxbc_read(cx, request->input), alone = {0};
    carried_roots roots = carried_roots_find(cx, &container);
    const struct carried_root *root = choose(&roots, request->name);

    if (root && !root->is_local_subobject) {
        dxbc_set(cx, &alone, PART_ROOT_SIGNATURE, root->bytes);
        return_container(cx, request, &alone);
    }
}

bool
roots_extract(struct span container, const char *name, struct pixlog_result *result)
{
    struct request request = {.input = container, .name = name, .result = result};

    api_run(extract, &request, container.size, 0, result);
    return result->size;
}

static void
remove_own(struct context *cx, void *data)
{
    const struct request *request = data;
    struct dxbc container = dxbc_read(cx, request->input);

    if (dxbc_find(&container, PART_ROOT_SIGNATURE).bytes) {
        dxbc_remove(&container, PART_ROOT_SIGNATURE);
        return_container(cx, request, &container);
    }
}

bool
roots_remove(struct span shader, struct pixlog_result *result)
{
    struct request request = {.input = shader, .result = result};

    api_run(remove_own, &request, shader.size, 0, result);
    return result->size;
}
