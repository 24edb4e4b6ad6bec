#include "instr/passes/sites.h"

#include "instr/passes/identity.h"

struct reach {
    const struct dxil_entry *entry;
    bool several, mixed, identified;
};

static bool
merge(struct reach *into, struct reach from)
{
    struct reach before = *into;

    if (!from.entry)
        return false;
    into->entry = into->entry ? into->entry : from.entry;
    into->several |= from.several || into->entry != from.entry;
    into->mixed |= from.mixed || into->entry->stage != from.entry->stage;
    into->identified |= from.identified;
    return before.entry != into->entry || before.several != into->several ||
           before.mixed != into->mixed || before.identified != into->identified;
}

/* Which entry points reach each function, by index. */
static struct reach *
find_reach(struct dxil_shader *shader)
{
    struct reach *reach = cx_array(shader->cx, struct reach, ir_index_functions(shader->module));
    VEC(const struct ir_function *) pending = {0};

    ir_for_functions (function, shader->module) {
        reach[function->index].entry = dxil_entry_of(shader, function);
        reach[function->index].identified = identity_exists(shader, function);
        vec_push(shader->cx, &pending, function);
    }
    while (pending.count) {
        const struct ir_function *caller = pending.items[--pending.count];

        ir_for_instrs (instr, caller) {
            if (instr->op == IR_CALL && instr->function->entry &&
                merge(&reach[instr->function->index], reach[caller->index]))
                vec_push(shader->cx, &pending, instr->function);
        }
    }
    return reach;
}

static struct trace_site
site_at(const struct dxil_shader *shader, const struct reach *all, struct ir_value *call)
{
    const struct map_entry *only = cx_map_find(&shader->entry_function_of_call, KEY_OF(call));
    const struct ir_function *function = only ? only->pointer : call->block->function;
    struct reach reach = all[function->index];

    return (struct trace_site){.call = call,
                               .entry = reach.mixed ? NULL : reach.entry,
                               .entry_is_unique = reach.entry && !reach.several,
                               .has_identity = reach.identified && !reach.mixed};
}

trace_sites
sites_find(struct dxil_shader *shader)
{
    const struct reach *all = find_reach(shader);
    trace_sites sites = {0};

    ir_for_functions (function, shader->module) {
        ir_for_instrs (instr, function) {
            if (dxop_of(instr) != DXOP_TRACE_INLINE)
                continue;

            struct trace_site site = site_at(shader, all, instr);

            site.structure = dxil_trace_handle(shader, instr->operands[TRACE_STRUCTURE]);
            vec_push(shader->cx, &sites, site);
        }
    }
    return sites;
}

trace_sites
sites_find_values(struct dxil_shader *shader, const struct value_markers *markers)
{
    const struct reach *all = find_reach(shader);
    trace_sites sites = {0};

    ir_for_functions (function, shader->module) {
        ir_for_instrs (instr, function) {
            if (!value_marked_by(markers, instr))
                continue;

            struct trace_site site = site_at(shader, all, instr);

            site.value = value_marked_by(markers, instr);
            vec_push(shader->cx, &sites, site);
        }
    }
    return sites;
}

trace_sites
sites_find_in_pipeline(struct dxil_shader *shader, bool (*is_site)(const struct ir_value *instr))
{
    const struct reach *all = find_reach(shader);
    trace_sites sites = {0};

    ir_for_functions (function, shader->module) {
        ir_for_instrs (instr, function) {
            if (!is_site(instr))
                continue;

            struct trace_site site = site_at(shader, all, instr);

            site.has_identity = site.is_in_pipeline = true;
            vec_push(shader->cx, &sites, site);
        }
    }
    return sites;
}

enum dxil_stage
site_stage(const struct trace_site *site)
{
    return site->entry ? site->entry->stage : STAGE_LIBRARY;
}

bool
site_has_dynamic_index(const struct trace_site *site)
{
    const struct dxil_handle *structure = &site->structure;

    if (structure->index)
        return structure->index->op != IR_NUMBER && (structure->resource || structure->from_heap);
    for (size_t i = 1; structure->resource && structure->element->op == IR_GEP &&
                       i < structure->element->operand_count;
         i++) {
        if (structure->element->operands[i]->op != IR_NUMBER)
            return true;
    }
    return false;
}

uint32_t
site_register(const struct dxil_shader *shader, const struct trace_site *site)
{
    const struct dxil_handle *structure = &site->structure;
    struct ir_builder folder = {.module = shader->module};

    if (site_has_dynamic_index(site))
        return structure->resource->first;
    if (structure->index)
        return (uint32_t)structure->index->bits;
    return structure->resource->first +
           (ir_is_gep(structure->element)
                ? (uint32_t)ir_gep_leaf(&folder, structure->element, ir_u32(shader->module, 0))
                      ->bits
                : 0);
}

const char *
site_binding(const struct dxil_shader *shader, const struct trace_site *site)
{
    const struct dxil_handle *structure = &site->structure;
    const struct dxil_resource *resource = structure->resource;
    bool dynamic = site_has_dynamic_index(site);

    if (structure->from_heap)
        return dynamic ? "heap[as_index]"
                       : cx_format(shader->cx, "heap[%u]", (unsigned)structure->index->bits);
    if (!resource || resource->first == UINT32_MAX)
        return "";
    if (shader->is_vulkan && resource->count == 1)
        return resource->name;
    if (shader->is_vulkan)
        return dynamic
                   ? cx_format(shader->cx, "%s[as_index]", resource->name)
                   : cx_format(shader->cx, "%s[%u]", resource->name, site_register(shader, site));
    return cx_format(shader->cx, "t%u%s,space%u", site_register(shader, site),
                     dynamic ? "+as_index" : "", resource->space);
}
