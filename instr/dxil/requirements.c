/* Merges functions' needs through the call graph and into the module's flags. */
#include "instr/dxil/requirements.h"

static const struct flag {
    unsigned bit;
    int feature;
    unsigned model;
    const char *name;
} all_flags[] = {
#define X(name, bit, feature, model, text) {bit, feature, model, text},
    DXIL_FLAGS(X)
#undef X
};

/* The 16-bit flag only says which kind of low precision a module would use. */
static uint64_t
in_use(uint64_t flags)
{
    if (!(flags & FLAG(LOW_PRECISION)))
        return flags & ~FLAG(NATIVE_16_BIT);
    return flags & FLAG(NATIVE_16_BIT) ? flags & ~FLAG(LOW_PRECISION) : flags;
}

uint64_t
dxil_features(uint64_t flags)
{
    uint64_t features = 0;

    for (const struct flag *flag = all_flags; flag < all_flags + COUNT_OF(all_flags); flag++) {
        if (in_use(flags) >> flag->bit & 1 && flag->feature >= 0)
            features |= UINT64_C(1) << flag->feature;
    }
    return features;
}

const char *
dxil_feature_names(struct context *cx, uint64_t flags)
{
    blob names = {0};

    for (const struct flag *flag = all_flags; flag < all_flags + COUNT_OF(all_flags); flag++) {
        if (in_use(flags) >> flag->bit & 1 && flag->feature >= 0)
            blob_print(cx, &names, "%s%s", names.count ? " " : "", flag->name);
    }
    return blob_string(&names);
}

static void
need_model(struct dxil_requirements *needs, unsigned model)
{
    needs->model = model > needs->model ? model : needs->model;
}

struct call {
    uint32_t caller, callee;
};

static void
merge_callees(struct ir_module *module, struct dxil_requirements *all)
{
    VEC(struct call) calls = {0};

    ir_for_functions (function, module) {
        ir_for_instrs (instr, function) {
            if (instr->op == IR_CALL && instr->function->entry)
                vec_push(module->cx, &calls,
                         (struct call){function->index, instr->function->index});
        }
    }
    for (bool changed = true; changed;) {
        changed = false;
        vec_for (const struct call, call, &calls) {
            struct dxil_requirements *caller = &all[call->caller], callee = all[call->callee];

            changed |= callee.flags & ~caller->flags || callee.model > caller->model ||
                       caller->stages & ~callee.stages;
            caller->flags |= callee.flags;
            caller->stages &= callee.stages;
            need_model(caller, callee.model);
        }
    }
}

static void
apply_entry_rules(const struct dxil_shader *shader, const struct dxil_entry *entry,
                  struct dxil_requirements *needs)
{
    bool is_mesh = entry->stage == STAGE_MESH || entry->stage == STAGE_AMPLIFICATION;
    uint32_t waves[2];

    if (needs->flags & FLAG(DERIVATIVES) && (is_mesh || entry->stage == STAGE_COMPUTE)) {
        needs->flags |= is_mesh ? FLAG(MESH_DERIVATIVES) : 0;
        need_model(needs, 6);
    }
    dxil_wave_size(shader, entry, waves);
    if (waves[0])
        need_model(needs, waves[0] == waves[1] ? 6 : 8);
    need_model(needs, is_mesh                      ? 5
                      : stage_is_ray(entry->stage) ? 3
                      : entry->stage == STAGE_NODE ? 8
                                                   : 0);
}

static void
apply_flag_rules(const struct dxil_shader *shader, struct dxil_requirements *needs)
{
    for (const struct flag *flag = all_flags; flag < all_flags + COUNT_OF(all_flags); flag++) {
        if (in_use(needs->flags) >> flag->bit & 1 &&
            (shader->validator >= VALIDATOR(8) || flag->model <= 2))
            need_model(needs, flag->model);
    }
}

static unsigned
known_stages(const struct dxil_shader *shader)
{
    if (shader->validator < VALIDATOR(5))
        return STAGE(MESH) - 1;
    return shader->validator < VALIDATOR(8) ? STAGE(NODE) - 1 : ALL_STAGES;
}

static bool
subobjects_need_raytracing_1_1(const struct dxil_shader *shader)
{
    enum { PIPELINE_CONFIG_1 = 12, ALLOWS_ADDITIONS = 4 };

    vec_for (const struct dxil_subobject, subobject, &shader->subobjects) {
        if (subobject->kind == PIPELINE_CONFIG_1 ||
            (subobject->kind == SUBOBJECT_CONFIG && subobject->numbers[0] & ALLOWS_ADDITIONS))
            return shader->validator >= VALIDATOR(5) && shader->validator < VALIDATOR(8);
    }
    return false;
}

struct dxil_requirements *
dxil_requirements(struct dxil_shader *shader)
{
    struct ir_module *module = shader->module;
    struct dxil_requirements *all =
        cx_array(shader->cx, struct dxil_requirements, ir_index_functions(module));
    uint64_t everywhere = (shader->flags & FLAG(NATIVE_16_BIT)) |
                          (subobjects_need_raytracing_1_1(shader) ? FLAG(RAYTRACING_1_1) : 0);

    ir_for_functions (function, module) {
        if (function->entry) {
            all[function->index] = dxil_own_needs(shader, function);
            all[function->index].flags |= everywhere;
        }
    }
    if (shader->validator >= VALIDATOR(8))
        merge_callees(module, all);
    ir_for_functions (function, module) {
        struct dxil_requirements *needs = &all[function->index];
        const struct dxil_entry *entry = dxil_entry_of(shader, function);
        bool is_entry = entry && entry->function == function;

        needs->stages &= is_entry ? 1U << entry->stage : known_stages(shader);
        if (is_entry && shader->validator >= VALIDATOR(8))
            apply_entry_rules(shader, entry, needs);
        apply_flag_rules(shader, needs);
    }
    return all;
}

static uint64_t
resource_flags(const struct dxil_shader *shader)
{
    enum { FEW_UAVS = 8 };
    unsigned every_stage = shader->validator < VALIDATOR(8)
                               ? ~(STAGE(COMPUTE) | STAGE(PIXEL))
                               : STAGE(VERTEX) | STAGE(HULL) | STAGE(DOMAIN) | STAGE(GEOMETRY);
    uint64_t flags = 0, uavs = 0;

    for (enum dxil_class class = CLASS_SRV; class <= CLASS_UAV; class ++) {
        vec_for (struct dxil_resource *, at, &shader->resources[class]) {
            const struct dxil_resource *resource = *at;

            if (resource->kind == KIND_RAW_BUFFER || resource->kind == KIND_STRUCTURED_BUFFER)
                flags |= FLAG(RAW_BUFFERS);
            if (resource->flags & RESOURCE_ORDERED)
                flags |= FLAG(ORDERED_VIEWS);
            if (class == CLASS_UAV)
                uavs += shader->validator < VALIDATOR(6) ? 1 : resource->count;
        }
    }
    return flags | (uavs > FEW_UAVS ? FLAG(MANY_UAVS) : 0) |
           (uavs && every_stage >> shader->stage & 1 ? FLAG(UAVS_AT_EVERY_STAGE) : 0);
}

uint64_t
dxil_module_flags(struct dxil_shader *shader)
{
    const struct dxil_requirements *all = dxil_requirements(shader);
    uint64_t flags = shader->flags;

    for (const struct flag *flag = all_flags; flag < all_flags + COUNT_OF(all_flags); flag++)
        flags &= ~(UINT64_C(1) << flag->bit) | FLAG(NATIVE_16_BIT);
    ir_for_functions (function, shader->module)
        flags |= all[function->index].flags;
    if (flags & FLAG(DERIVATIVES) &&
        (shader->stage == STAGE_MESH || shader->stage == STAGE_AMPLIFICATION))
        flags |= FLAG(MESH_DERIVATIVES);
    return (flags & ~(FLAG(DERIVATIVES) | FLAG(NEEDS_GROUP))) | resource_flags(shader);
}
