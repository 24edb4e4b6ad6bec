/* A top level, and all that a line crosses in it, whatever a ray's mask and flags. */
#ifndef PIXLOG_SCENE_STRUCTURE_H
#define PIXLOG_SCENE_STRUCTURE_H

#include "decode/scene/crossing.h"
#include "decode/scene/mesh.h"

struct instance {
    struct placement placement;
    struct mesh *mesh; /* NULL if it has nothing that can be crossed */
    uint32_t id;
    uint8_t mask, flags;
    bool is_unknown; /* what a driver finds in it cannot be judged */
};

/* Lines must pass further from instances with a lopsided transform, so those are kept apart. */
struct instance_group {
    struct hierarchy hierarchy;
    ARRAY(struct item) items;
    double gain; /* the greatest, as placement_enclose() gives it */
};

/* Zero it, set the source, and add instances with their transforms.  Then arrange it. */
struct structure {
    const struct mesh_source *source;
    ARRAY(struct instance) instances;
    struct instance_group groups[2];
    uint32_t unknown_count; /* of instances whose bottom level was not recorded, or is partial */
    enum update_fault update_fault; /* the greatest of its own and its bottom levels' */
};

bool structure_arrange(struct structure *structure, error_report *error);
void structure_release(struct structure *structure);

struct primitive_name {
    uint32_t instance, geometry, primitive;
};

struct encounter {
    struct primitive_name name;
    struct crossing crossing;
    bool is_box, is_opaque; /* as its geometry has it */

    /* For replay.h. */
    uint8_t cause;
    bool is_front;
    double t; /* NaN if the line does not cross it */
};

static inline bool
encounter_has_t(const struct encounter *met)
{
    return !isnan((float)met->t);
}

typedef ARRAY(struct encounter) encounter_list;

/* Adds what may lie between the line's ends, in no order.  The
 * line is finite and has a direction.  Threads may share the structure. */
bool structure_cross(const struct structure *structure, const struct line *line,
                     encounter_list *found, error_report *error);

enum presence { PRESENCE_CROSSED, PRESENCE_OFF_LINE, PRESENCE_ABSENT, PRESENCE_UNKNOWN };

/* The same for one primitive, anywhere on the line. */
bool structure_cross_one(const struct structure *structure, const struct line *line,
                         struct primitive_name name, struct encounter *found,
                         enum presence *presence, error_report *error);

/* Whether the line starts outside the box of an instance's mesh. */
bool instance_is_entered(const struct instance *instance, const struct line *line);

#endif
