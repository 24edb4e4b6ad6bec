#include "decode/scene/structure.h"

#include <stdlib.h>

#define LOPSIDED_GAIN (4096 * ROUNDOFF)

static bool
enlist(struct structure *structure, uint32_t index)
{
    struct instance *instance = &structure->instances.items[index];
    struct item item = {.index = index};
    double gain;

    if (instance->mesh && placement_invert(&instance->placement) != PLACEMENT_SOUND) {
        instance->mesh = NULL;
        instance->is_unknown = true;
    }
    if (instance->mesh && bounds_are_empty(&instance->mesh->bounds)) {
        instance->is_unknown = instance->mesh->is_partial;
        instance->mesh = NULL;
    }
    if (!instance->mesh)
        return true;
    placement_enclose(&instance->placement, &instance->mesh->bounds, instance->mesh->slack,
                      &item.bounds, &gain);

    struct instance_group *group = &structure->groups[gain > LOPSIDED_GAIN];

    group->gain = greater(group->gain, gain);
    return array_push(&group->items, item);
}

bool
structure_arrange(struct structure *structure, error_report *error)
{
    for (uint32_t i = 0; i < structure->instances.count; i++) {
        if (!enlist(structure, i))
            return fail_memory(error);
    }
    for (size_t i = 0; i < COUNT_OF(structure->groups); i++) {
        struct instance_group *group = &structure->groups[i];

        group->hierarchy.count = (uint32_t)group->items.count;
        if (structure->source->is_for_many &&
            !hierarchy_build(&group->hierarchy, group->items.items, group->hierarchy.count, 1))
            return fail_memory(error);
    }
    return true;
}

void
structure_release(struct structure *structure)
{
    for (size_t i = 0; i < COUNT_OF(structure->groups); i++) {
        free(structure->groups[i].hierarchy.nodes.items);
        free(structure->groups[i].items.items);
    }
    free(structure->instances.items);
    *structure = (struct structure){0};
}

static void
aim_at(struct probe *probe, const struct line *line, const struct instance *instance)
{
    probe_aim(probe, line, &instance->placement, &instance->mesh->bounds, instance->mesh->slack);
}

static struct encounter
encounter_of(uint32_t instance, const struct primitive *primitive, const struct crossing *crossing)
{
    return (struct encounter){.name = {instance, primitive->geometry, primitive->index},
                              .crossing = *crossing,
                              .is_box = primitive->is_box,
                              .is_opaque = primitive->is_opaque};
}

static bool
cross_instance(const struct structure *structure, uint32_t index, const struct line *line,
               encounter_list *found, error_report *error)
{
    const struct instance *instance = &structure->instances.items[index];
    struct mesh *mesh = instance->mesh;
    struct crossing crossing;
    struct probe probe;
    struct beam beam;
    struct walk walk;

    aim_at(&probe, line, instance);
    if (!structure->source->is_for_many && !probe_may_cross(&probe, &mesh->bounds))
        return true;
    if (!mesh_prepare(mesh, structure->source, error))
        return false;
    beam_aim(&beam, probe.line.origin, probe.line.direction, line->from, line->to, probe.margin);
    walk_start(&walk, &mesh->hierarchy, &beam);
    for (struct branch leaf; walk_next(&walk, &leaf);) {
        const struct primitive *primitive = &mesh->primitives.items[leaf.first];

        for (const struct primitive *end = primitive + leaf.count; primitive < end; primitive++) {
            if (probe_cross(&probe, primitive, &crossing) && crossing.last_out >= line->from &&
                crossing.earliest <= line->to &&
                !array_push(found, encounter_of(index, primitive, &crossing)))
                return fail_memory(error);
        }
    }
    return true;
}

FLATTEN bool
structure_cross(const struct structure *structure, const struct line *line, encounter_list *found,
                error_report *error)
{
    double place = fabs(line->origin[longest_axis(line->origin)]);

    for (size_t i = 0; i < COUNT_OF(structure->groups); i++) {
        const struct instance_group *group = &structure->groups[i];
        struct beam beam;
        struct walk walk;

        if (!group->items.count)
            continue;
        beam_aim(&beam, line->origin, line->direction, line->from, line->to, group->gain * place);
        walk_start(&walk, &group->hierarchy, &beam);
        for (struct branch leaf; walk_next(&walk, &leaf);) {
            for (uint32_t item = leaf.first; item < leaf.first + leaf.count; item++) {
                if (!cross_instance(structure, group->items.items[item].index, line, found, error))
                    return false;
            }
        }
    }
    return true;
}

bool
structure_cross_one(const struct structure *structure, const struct line *line,
                    struct primitive_name name, struct encounter *found, enum presence *presence,
                    error_report *error)
{
    const struct instance *instance = name.instance < structure->instances.count
                                          ? &structure->instances.items[name.instance]
                                          : NULL;
    struct crossing crossing = {0};
    struct probe probe;

    *found = (struct encounter){.name = name};
    *presence = instance && instance->is_unknown ? PRESENCE_UNKNOWN : PRESENCE_ABSENT;
    if (!instance || !instance->mesh)
        return true;
    if (!mesh_prepare(instance->mesh, structure->source, error))
        return false;

    const struct primitive *primitive = mesh_find(instance->mesh, name.geometry, name.primitive);

    if (!primitive) {
        *presence = instance->mesh->is_partial ? PRESENCE_UNKNOWN : PRESENCE_ABSENT;
        return true;
    }
    aim_at(&probe, line, instance);
    *presence = probe_cross(&probe, primitive, &crossing) ? PRESENCE_CROSSED : PRESENCE_OFF_LINE;
    *found = encounter_of(name.instance, primitive, &crossing);
    return true;
}

bool
instance_is_entered(const struct instance *instance, const struct line *line)
{
    struct probe probe;

    aim_at(&probe, line, instance);
    probe.line.to = probe.line.from;
    return !probe_may_cross(&probe, &instance->mesh->bounds);
}
